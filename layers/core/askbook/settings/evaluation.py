from askbook.settings.base import Group


class EvaluationSettings(Group):
    """Quality gate"""

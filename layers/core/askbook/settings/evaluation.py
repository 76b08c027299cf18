from pydantic import Field

from askbook.settings.base import Group


class EvaluationSettings(Group):
    """Quality gate"""

    gate_allowed_losses: int = Field(
        0, ge=0, description="How many of the question file's answers a new edition may lose and still go live."
    )

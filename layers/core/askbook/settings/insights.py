from pydantic import Field

from askbook.settings.base import Group


class InsightSettings(Group):
    """Question log"""

    question_log: bool = Field(True, description="Keep readers' questions and feedback for `askbook insights`.")
    question_log_days: int = Field(90, ge=1, le=3650, description="Days until a logged question expires.")
    insights_similarity: float = Field(
        0.6, gt=0, le=1, description="The cosine at which `askbook insights` groups two unanswered questions."
    )

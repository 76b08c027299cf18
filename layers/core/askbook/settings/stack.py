from pydantic import Field

from askbook.settings.base import CommaList, Group


class StackSettings(Group):
    """AWS"""

    keys_path: str | None = Field(None, description="The SSM path that holds the keys. Set by the stack.")
    key_names: CommaList = Field((), description="The keys that a function reads from that path. Set by the stack.")
    source_bucket: str | None = Field(None, description="The S3 bucket that books are uploaded to. Set by the stack.")
    state_machine: str | None = Field(None, description="The ARN of the publishing flow. Set by the stack.")
    site_url: str | None = Field(None, description="The site that the schedule crawls. Set by the stack.")
    base_url: str | None = Field(None, description="Where uploaded books are read, for links. Set by the stack.")
    quiet_seconds: int = Field(
        60, ge=0, description="On AWS, how long loose files must stop arriving before they are published."
    )

from pydantic import Field

from askbook.settings.base import Group


class StackSettings(Group):
    """AWS"""

    state_machine: str | None = Field(None, description="The ARN of the publishing flow. Set by the stack.")
    site_url: str | None = Field(None, description="The site that the schedule crawls. Set by the stack.")
    upload_base_url: str | None = Field(
        None, description="Where an uploaded book is read, for its links. Set by the stack."
    )
    max_upload_mb: int = Field(400, ge=1, description="The largest upload, in MiB. Set by the stack from `MemorySize`.")
    index_mib: int = Field(
        4096,
        ge=1,
        description="Without a Qdrant server, the largest index that may be published, and the most that a process "
        "keeps open of all its books' indexes, in MiB. Set by the stack from `MemorySize`.",
    )
    # Longer than the AWS CLI waits for a stalled transfer, so that a sync is not published while it still runs.
    quiet_seconds: int = Field(
        600, ge=0, description="On AWS, how long synced files must stop arriving before they are published."
    )

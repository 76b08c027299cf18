"""Where things are kept, and what a stack tells its functions."""

from pathlib import Path

from pydantic import Field

from askbook.models.editions import BOOK_ID
from askbook.settings.base import Group
from askbook.settings.providers import ApiKey, Endpoint


class StorageSettings(Group):
    """Storage"""

    home: Path = Field(Path(".askbook"), description="The folder for local editions, vectors and sessions.")
    book: str | None = Field(
        None, pattern=f"^{BOOK_ID}$", description="The book that commands work on. Absent: `default`, or the only book."
    )
    qdrant_url: Endpoint | None = Field(
        None, validation_alias="QDRANT_URL", description="Use a Qdrant server. Absent: Qdrant Edge, in this process."
    )
    qdrant_api_key: ApiKey | None = Field(None, validation_alias="QDRANT_API_KEY", description="That server's key.")
    qdrant_read_api_key: ApiKey | None = Field(
        None, validation_alias="QDRANT_READ_API_KEY", description="A read-only key of that server, used to answer."
    )
    table: str | None = Field(None, description="Keep state in this DynamoDB table. Absent: SQLite. Set by the stack.")
    work_bucket: str | None = Field(
        None, description="Keep blobs in this S3 bucket. Absent: a folder. Set by the stack."
    )


class StackSettings(Group):
    """AWS"""

    state_machine: str | None = Field(None, description="The ARN of the publishing flow. Set by the stack.")
    trigger_function: str | None = Field(None, description="The function that starts a publish. Set by the stack.")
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

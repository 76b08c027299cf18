"""Where a book's source is in S3."""

import re

from askbook.errors import SourceError
from askbook.models.editions import BOOK_ID, DEFAULT_BOOK
from askbook.reading.sources.kinds import ARCHIVES
from askbook.settings import Settings

# In the source bucket. The book `default` is book/, or one file at the top or in uploads/.
LOOSE_FILES = "book/"
NAMED_BOOKS = "books/"
_WHOLE_BOOK_SUFFIXES = (*ARCHIVES, ".epub", ".pdf")

# In the work bucket, where an upload raises no event and soon expires.
EXPLICIT_UPLOADS = "runs/uploads/"


def source_of(key: str) -> tuple[str, str] | None:
    """The book that an object is, or is part of, and the key of its source. That of a folder ends with a slash."""
    if key.startswith(LOOSE_FILES):
        return DEFAULT_BOOK, LOOSE_FILES
    if named := re.match(rf"{NAMED_BOOKS}({BOOK_ID})(/|\.\w+$)", key):
        return (named[1], named[0]) if named[2].lower() in ("/", *_WHOLE_BOOK_SUFFIXES) else None
    is_in_place = key.startswith("uploads/") or "/" not in key
    return (DEFAULT_BOOK, key) if is_in_place and key.lower().endswith(_WHOLE_BOOK_SUFFIXES) else None


def is_upload(source: str) -> bool:
    return source.startswith("s3://")


def is_synced(source: str) -> bool:
    """Whether the source is a folder of the bucket, whose files arrive one by one."""
    return is_upload(source) and source.endswith("/")


def join_source(bucket: str, key: str) -> str:
    return f"s3://{bucket}/{key}"


def split_source(source: str) -> tuple[str, str]:
    bucket, _, key = source.removeprefix("s3://").partition("/")
    return bucket, key


def require_small_enough(name: str, size: int, settings: Settings) -> None:
    """The Clean function holds an upload in memory."""
    if size > settings.max_upload_mb << 20:
        raise SourceError(
            f"{name} is {size >> 20} MiB, and an upload may be at most {settings.max_upload_mb}. Leave out what is not "
            f"text, sync the files to {LOOSE_FILES} or {NAMED_BOOKS}ID/ in the source bucket, or raise the stack's "
            "MemorySize."
        )

"""Where a book lies in S3."""

from askbook.errors import SourceError

# In the source bucket.
LOOSE_FILES = "book/"
_WHOLE_BOOK_FOLDERS = ("uploads", "")
_WHOLE_BOOK_SUFFIXES = (".zip", ".epub", ".pdf")

# In the work bucket, where an upload raises no event and soon expires.
EXPLICIT_UPLOADS = "runs/uploads/"

# The Clean function holds an upload in memory.
MAX_UPLOAD_MIB = 400


def join_source(bucket: str, key: str) -> str:
    return f"s3://{bucket}/{key}"


def split_source(source: str) -> tuple[str, str]:
    bucket, _, key = source.removeprefix("s3://").partition("/")
    return bucket, key


def is_whole_book(key: str) -> bool:
    folder, slash, _ = key.partition("/")
    return (folder if slash else "") in _WHOLE_BOOK_FOLDERS and key.lower().endswith(_WHOLE_BOOK_SUFFIXES)


def require_small_enough(name: str, size: int) -> None:
    if size > MAX_UPLOAD_MIB << 20:
        raise SourceError(
            f"{name} is {size >> 20} MiB, and an upload may be at most {MAX_UPLOAD_MIB}. "
            f"Leave out what is not text, or sync the files to {LOOSE_FILES} in the source bucket."
        )

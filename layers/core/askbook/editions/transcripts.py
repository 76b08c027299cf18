"""A book's transcripts of scans, by the hash of each page's picture. They outlive editions, to be paid for once."""

from contextlib import suppress

from askbook.editions import stored
from askbook.errors import EditionError
from askbook.models.base import Frozen
from askbook.ports import Blobs

TRANSCRIPTS = "editions/transcripts/"


class Transcript(Frozen):
    """What the `run` that last tried a page got: its `text`, or a `failure`."""

    run: str
    text: str = ""
    failure: str = ""


def load_transcript(blobs: Blobs, name: str) -> Transcript | None:
    with suppress(EditionError):  # A damaged one is made again.
        return stored.load_if_there(blobs, TRANSCRIPTS + name, Transcript)
    return None


def save_transcript(blobs: Blobs, name: str, transcript: Transcript) -> None:
    stored.save(blobs, TRANSCRIPTS + name, [transcript])

"""Published editions, and the record that says which one is live."""

from datetime import datetime
from functools import partial

from pydantic import Field

from askbook.models.base import Frozen, Stored
from askbook.models.book import Rules

DEFAULT_BOOK = "default"
BOOK_ID = r"[A-Za-z0-9_-]{1,64}"


class BookFacts(Frozen):
    """What chunking finds out about a book, which a run carries to its edition. The defaults describe format 1.

    `site` is the address that all its pages are under, if they have one. `analysis` is the version of the text
    analysis.
    """

    title: str = ""
    site: str = ""
    language: str = "en"
    analysis: int = 1
    multilingual: bool = False


class Edition(BookFacts, Stored):
    """One immutable collection. `version` is a digest of everything that it was made from.

    The defaults describe a format 1 edition.
    """

    id: str
    ticket: int
    collection: str
    embedder: str
    dimensions: int
    version: str
    source: str
    pages: int
    chunks: int
    published_at: datetime
    book: str = DEFAULT_BOOK
    provider: str = ""
    index: str = ""
    index_version: str = ""
    lexicon_crc: int | None = None

    @property
    def lexicon_key(self) -> str:
        """Where Blobs holds this edition's `askbook.languages.Lexicon`."""
        return lexicon_key(self.id)


class Omissions(Frozen):
    """What an edition and those before it have hidden from readers, and by which `rules`.

    `files` were excluded or held back, and `read` were read. Both give a digest by path, which is empty if unknown.
    `sentences` has the date until which each is hidden, by its fingerprint. `with_notes` are the decks whose speaker
    notes were left out, and `skipped` the files that were not read for any other reason, such as `draft: true`.
    `ignore_marks` counts the uses of `askbook-ignore` in each file that has any. `samples` has hashes of some phrases
    of a hidden file, by its digest. `with_unseen` are the pages whose markup hides some of their text.
    `pictures` has a digest of each picture file that a page shows, by path.
    """

    rules: Rules = Rules()
    files: dict[str, str] = Field(default_factory=dict)
    read: dict[str, str] = Field(default_factory=dict)
    pictures: dict[str, str] = Field(default_factory=dict)
    sentences: dict[str, datetime | None] = Field(default_factory=dict)
    reads_notes: bool = False
    with_notes: tuple[str, ...] = ()
    with_unseen: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    ignore_marks: dict[str, int] = Field(default_factory=dict)
    samples: dict[str, tuple[int, ...]] = Field(default_factory=dict)


def edition_prefix(edition: str) -> str:
    return f"editions/{edition}/"


def _file_key(name: str, edition: str) -> str:
    return edition_prefix(edition) + name


# Where Blobs holds each file of an edition, given the edition's id.
chunks_key = partial(_file_key, "chunks.jsonl.gz")
config_key = partial(_file_key, "config.json.gz")
lexicon_key = partial(_file_key, "lexicon.json")
notes_key = partial(_file_key, "instructor-notes.json.gz")
notes_page_key = partial(_file_key, "instructor-notes-page.json.gz")  # The notes as `/read` shows them.
omissions_key = partial(_file_key, "omissions.json.gz")
outline_key = partial(_file_key, "outline.json.gz")
pages_key = partial(_file_key, "pages.jsonl.gz")
reading_key = partial(_file_key, "reading.json.gz")


class Requested(Frozen):
    """When the newest request was made, in epoch seconds, and the events of that second, oldest first."""

    at: float = 0
    events: tuple[str, ...] = ()


class Pointer(Stored):
    """Which edition of a book is live. Each publish takes the next `ticket`, and only the newest may go live.

    `installation` starts the name of each collection, so that many books can share one Qdrant cluster.
    """

    installation: str
    ticket: int = 0
    live: Edition | None = None
    previous: Edition | None = None
    paused: bool = False
    requested: Requested = Requested()


# The (group, name) of the pointer in State. On AWS the query function may read this group but not write it.
POINTER_KEY = ("editions", "pointer")

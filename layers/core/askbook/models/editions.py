"""Published editions, and the record that says which one is live."""

from datetime import datetime

from askbook.models.base import FORMAT, Frozen


class Edition(Frozen):
    """One immutable collection. `version` is a digest of its chunks, links, embedder and format."""

    format: int = FORMAT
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

    @property
    def lexicon_key(self) -> str:
        """Where Blobs holds this edition's `askbook.text.lexicon.Lexicon`."""
        return f"editions/{self.id}/lexicon.json"


class Pointer(Frozen):
    """`installation` prefixes collection names, so that several books can share one Qdrant cluster."""

    format: int = FORMAT
    installation: str
    ticket: int = 0
    live: Edition | None = None
    previous: Edition | None = None
    paused: bool = False


# The (group, name) of the pointer in State. On AWS the query function may read this group but not write it.
POINTER_KEY = ("editions", "pointer")

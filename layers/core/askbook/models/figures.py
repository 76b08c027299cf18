"""A picture of the book, and the words that it goes with."""

from askbook.models.base import Frozen

# Left, top, right and bottom, as shares of a picture's width and height.
Area = tuple[float, float, float, float]
WHOLE: Area = (0, 0, 1, 1)

# The address of every chunk that has a figure.
HAS_FIGURE = "picture"


class Origin(Frozen):
    """Where a reader found a picture: `source` is a link, a `data:` address or a member of the file's zip.

    The page shows only its `crop`, and hides what is under the `covers`. In a PDF there is a `page` instead of a
    `source`, and `crop` is in the PDF's own coordinates.
    """

    source: str = ""
    page: int = 0
    crop: Area = WHOLE
    covers: tuple[Area, ...] = ()


class Figure(Frozen):
    """A picture. It has an `origin` while it is being read, and a `name`, which is a hash, once it is stored.

    It goes with one block: its caption, or else the text beside it. In a chunk, that is the text from `start` to `end`.
    The picture stands before those words unless it `follows` them. `description` is its alternative text.
    """

    name: str = ""
    book: str = ""
    caption: str = ""
    description: str = ""
    follows: bool = False
    start: int = 0
    end: int = 0
    origin: Origin | None = None

    @property
    def is_described(self) -> bool:
        """A PDF has no alternative text. Its figures have only a mark in brackets, with any labels."""
        return bool(self.description) and not self.description.startswith("[")

    @property
    def address(self) -> str:
        return f"{HAS_FIGURE} {self.name}"

    @property
    def url(self) -> str:
        """Relative to the API."""
        return f"/figures/{self.name}?book={self.book}"


class Picture(Frozen):
    """A stored figure's bytes, which are PNG or JPEG."""

    data: bytes

    @property
    def media_type(self) -> str:
        return "image/png" if self.data.startswith(b"\x89PNG") else "image/jpeg"


def figure_key(edition: str, name: str = "") -> str:
    return f"editions/{edition}/figures/{name}"

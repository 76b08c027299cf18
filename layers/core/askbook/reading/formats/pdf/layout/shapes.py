"""What stands on a page. Positions are in points, with `y` down from the top."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

# Chinese, Japanese and Korean characters start here.
FIRST_CJK = "\u2e80"


class Box(NamedTuple):
    """A drawn line, or the bounds of anything else."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def body(self) -> "Box":
        """Of a page: the part between its header and its footer."""
        return self._replace(top=0.12 * self.bottom, bottom=0.88 * self.bottom)

    def mirrored(self, page_width: float) -> "Box":
        return self._replace(left=page_width - self.right, right=page_width - self.left)

    def holds(self, x: float, y: float, margin: float = 0) -> bool:
        return self.left - margin <= x <= self.right + margin and self.top - margin <= y <= self.bottom + margin

    def touches(self, other: "Box", margin: float = 0) -> bool:
        across = self.left - margin <= other.right and other.left <= self.right + margin
        return across and self.top - margin <= other.bottom and other.top <= self.bottom + margin


class Font(NamedTuple):
    """`tex_set` names the layout of a TeX math font, whose codes are not Unicode. `signs` names a font of signs."""

    tex_set: str = ""
    is_math: bool = False
    is_mono: bool = False
    is_bold: bool = False
    is_italic: bool = False
    is_bitmap: bool = False
    signs: str = ""


@dataclass(slots=True, eq=False)
class Word:
    """Characters in one font on one baseline, `y`. `order` is its place among all that the page draws.

    A fraction, a root or a matrix is one word too, which `is_tex`.
    """

    text: str
    left: float
    right: float
    y: float
    top: float
    bottom: float
    size: float
    font: Font
    order: int
    follows_space: bool = False
    is_tex: bool = False

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Line(NamedTuple):
    """A line as it is read. One that `is_formula` has a relation and no word of prose."""

    text: str
    left: float
    right: float
    y: float
    size: float
    kind: Literal["prose", "code", "math", "table", "figure", "heading"] = "prose"
    page: int = 0
    is_bold: bool = False
    has_math: bool = False
    is_formula: bool = False
    pitch: float = 0  # Of code: the width of a character.
    cells: tuple[tuple[str, ...], ...] = ()  # Of a table's row: the lines of each cell.
    table: int = 0  # Tells the tables of a page apart.
    box: Box | None = None  # Of a figure, with its labels.
    level: int = 0  # Of a heading.


@dataclass(slots=True, eq=False)
class Phrase:
    """Words that follow each other with no wide gap. `y` and `size` are those of the words that are not scripts.

    A table or a figure takes its place in the order of the page as one phrase, which has its finished `lines`.
    """

    left: float
    right: float
    y: float
    size: float
    words: list[Word] = field(default_factory=list)
    lines: tuple[Line, ...] = ()

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.y - 0.3 * self.size

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)

    @property
    def is_code(self) -> bool:
        return all(word.font.is_mono for word in self.words)

    @property
    def word_count(self) -> int:
        """In a script that has no spaces, two characters count as a word."""
        plain = (word.text for word in self.words if not word.font.is_math and not word.is_tex)
        return sum(len(text) // 2 if text[0] >= FIRST_CJK else any(map(str.isalpha, text[1:])) for text in plain)


Row = list[Phrase]
_EDGES = attrgetter("left", "top", "right", "bottom")


def bounds(items: Iterable[Word | Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*map(_EDGES, items), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))

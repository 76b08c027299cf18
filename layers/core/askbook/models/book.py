"""A book as it is read (pages of blocks) and as it is indexed (chunks)."""

from functools import lru_cache
from typing import Literal

from pydantic import Field

from askbook.models.base import Frozen
from askbook.models.figures import Figure

BlockKind = Literal["heading", "paragraph", "list", "code", "table", "math"]
MarkTag = Literal["a", "em", "strong"]
BoxKind = Literal["", "quote", "note"]

# The longest heading path. A byte is at most one token, so the smallest embedder (256 tokens) has room left for text.
_PATH_BYTES = 200


class Mark(Frozen):
    """A link or emphasis on some `words` of a block. `before` is the end of the text before them on their line."""

    tag: MarkTag
    words: str
    before: str = ""
    href: str = ""


class Block(Frozen):
    """One unit of a page, as Markdown of a small dialect.

    Prose is the words a reader sees, with `code` in backticks and $TeX$ in dollars, and no emphasis marks, link
    targets or escapes. A heading has no `#`, and includes its number. A paragraph is one line, except at a forced
    break. A list has one line an item, led by `- ` or `1. ` and indented two spaces a level. Code is fenced, with
    its language. A table is a pipe table with a header row and a rule. Math is TeX between lines of `$$`.
    The one escape is `\\$`, for a dollar sign in prose that would otherwise be taken for math.

    A `footnote` is placed at the end of the section that cites it. A `scan` has no text: it holds the place of a
    scanned page, whose picture is its figure, until blocks that a model has `transcribed` replace it.
    """

    kind: BlockKind
    text: str
    level: int = 0
    anchor: str | None = None
    footnote: bool = False
    marks: tuple[Mark, ...] = ()
    box: BoxKind = ""
    figures: tuple[Figure, ...] = ()
    scan: bool = False
    transcribed: bool = False


class Page(Frozen):
    """`place` holds the numbers that the book shows for the page, such as ("Module 1", "Chapter 3").

    `language` is the tag that the source declares, in lower case, if any. `version` and `locale` are empty for the
    current version and the default locale. `links` holds the paths of the other pages that its text links to.
    """

    path: str
    url: str
    title: str
    blocks: tuple[Block, ...]
    place: tuple[str, ...] = ()
    language: str = ""
    locale: str = ""
    version: str = ""
    links: tuple[str, ...] = ()


class Skipped(Frozen):
    """A file that is not in the book. It `failed` if it may be a page but could not be read.

    It is `suspect` if a server sent an error page or another page instead. That stops a publish only for a live page.
    It is `held_back` if it looks private; `reason` then ends with the line that would let it in.
    """

    path: str
    reason: str
    failed: bool = False
    suspect: bool = False
    held_back: bool = False


class LeftOut(Frozen):
    """Something in a file that was not read, such as 3 of "scanned page". `where` locates it: "pages 2, 5-6".

    A reader need not set `path`, which is filled in when the book is assembled.
    """

    what: str
    count: int = 1
    where: str = ""
    path: str = ""


class Rule(Frozen):
    """One pattern, name or selector of a setting that chooses what is read."""

    setting: Literal["include", "exclude", "content_selector", "ignore_selector", "versions", "locales"]
    value: str


class Rules(Frozen):
    """The settings by which an author leaves text out."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    content_selector: str | None = None
    ignore_selector: str | None = None


class Revealed(Frozen):
    """A page of the book that an earlier `rule` would have left out, wholly or in part."""

    rule: Rule
    path: str


class Book(Frozen):
    """Pages in reading order, one version and locale after another. `unmatched` rules matched nothing."""

    pages: tuple[Page, ...]
    skipped: tuple[Skipped, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()
    unmatched: tuple[Rule, ...] = ()
    revealed: tuple[Revealed, ...] = ()


class Passage(Frozen):
    """A piece of one section of the book."""

    chunk_id: str
    text: str = Field(description="Markdown, without the heading path.")
    path: str = Field(description="The page's file, relative to the source.")
    title: str = Field(description="The page's title.")
    section: tuple[str, ...] = Field(description="Headings, outermost first.")
    anchor: str | None = Field(description="The id that leads to the nearest heading.")
    url: str = Field(description="Relative when no base URL is known.")
    label: str = Field(description="How a citation names this place.")


class Chunk(Passage):
    """A passage with what the index needs to find it by place.

    `position` counts chunks through the whole book. `addresses` are lower-case keys such as "section 3.2",
    "listing 4-1", "page /docs/kinematics" and "footnote". `opens` counts the headings that begin with this chunk:
    the last ones of `section`.
    """

    position: int
    addresses: tuple[str, ...] = ()
    opens: int = 0
    figures: tuple[Figure, ...] = ()
    transcribed: bool = False

    def __hash__(self) -> int:
        """By id alone. Pydantic's hash would walk every field, and a request hashes hundreds of chunks."""
        return hash(self.chunk_id)

    @property
    def visible_figures(self) -> list[Figure]:
        """When the end of a chunk's text is hidden, so are the figures that go with it."""
        return [figure for figure in self.figures if figure.end <= len(self.text)]

    @property
    def document(self) -> str:
        """What is embedded: the heading path, then the text."""
        return f"{heading_path(self.title, self.section)}\n{self.text}"

    def passage(self) -> Passage:
        return Passage(**{name: getattr(self, name) for name in Passage.model_fields})


@lru_cache(maxsize=1024)
def heading_path(title: str, section: tuple[str, ...]) -> str:
    """The title and headings on one line. A long path loses its middle first."""
    path = list(dict.fromkeys((title, *section)))
    while len(path) > 2 and len(" > ".join(path).encode()) > _PATH_BYTES:
        del path[1]
    return " > ".join(path).encode()[-_PATH_BYTES:].decode(errors="ignore")

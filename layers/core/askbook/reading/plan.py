"""What passes between the three steps of reading. Each value can be stored as JSON."""

import math
from datetime import datetime
from itertools import pairwise
from typing import Literal

from pydantic import Field

from askbook.models.base import Frozen, Stored
from askbook.models.book import Block, LeftOut, Revealed, Rule, Rules, Skipped
from askbook.reading.sources.kinds import MIB

_MIN_BATCH = 20
# Every batch opens the source again and costs the state machine some history, so a long book gets larger ones.
_USUAL_BATCHES = 50
_BATCH_BYTES = 8 * MIB

SiteTool = Literal[
    "docusaurus", "mkdocs", "mdbook", "vitepress", "starlight", "quarto", "bookdown", "jupyter-book", "gitbook", "hugo"
]
PANDOC_TOOLS = ("quarto", "bookdown")


class NotAPage(Exception):
    """The file was understood, and is no part of the book. The message says why."""


class Withdrawn(NotAPage):
    """The author has marked the page to be left out."""


class SiteLayout(Frozen):
    """How the site of a folder of sources would be built. `root` is where its paths start from."""

    tool: SiteTool | None = None
    root: str = ""
    # For VitePress, whose `root` is the folder of pages: the folder of the configuration and the theme.
    theme: str = ""
    pretty_urls: bool = False
    number_prefixes: bool = False
    trailing_slash: bool | None = None
    language: str = ""
    # What `{{ name }}` and its like stand for, and the author and year of each entry of the bibliography.
    variables: dict[str, str] = Field(default_factory=dict)
    citations: dict[str, str] = Field(default_factory=dict)
    # For Quarto and bookdown: whether headings are numbered, the first appendix, and the headings that start a page.
    numbered: bool = False
    chapter_name: str = ""
    first_appendix: str = ""
    split_by: str = ""
    # For Hugo: URL patterns by names such as `page.docs`, and the folders that have an `_index.md`.
    permalinks: dict[str, str] = Field(default_factory=dict)
    sections: tuple[str, ...] = ()
    keeps_case: bool = False


class Variant(Frozen):
    """A version and a locale of the book. Each is empty for the one that readers get by default."""

    version: str = ""
    locale: str = ""


class CourseItem(Frozen):
    """What an LMS export says of a file. `trail` holds its titles in the modules, outermost first.

    It is `loose` unless the instructor plainly put it before every student.
    """

    trail: tuple[str, ...] = ()
    loose: bool = False
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None


class SourceFile(Frozen):
    """A file to read. `source` is its path from the folder that is served under `route`.

    It is `loose` unless it was given alone, was crawled, or is a page of a generator's project.
    """

    path: str
    format: str
    source: str
    route: str = ""
    url: str | None = None
    size: int = 0
    variant: Variant = Variant()
    loose: bool = False
    # For a release or a translation, the path of its working copy, which is what the author's patterns name.
    alias: str | None = None


class MenuItem(Frozen):
    """A line of the book's navigation: the page it leads to, if any, and the labels down to it."""

    target: str
    trail: tuple[str, ...]


class Plan(Stored):
    """`former` holds the rules of the live edition, and `matched` the present patterns that some file matches."""

    entries: tuple[SourceFile, ...]
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    base_url: str | None = None
    questions: str | None = None
    former: Rules | None = None
    matched: tuple[Rule, ...] = ()
    site: SiteLayout = SiteLayout()
    menu: tuple[MenuItem, ...] = ()
    # The position and label that `_category_.json` gives a folder.
    folders: dict[str, tuple[float | None, str]] = Field(default_factory=dict)
    # From an LMS export: the course's name, and its items by path.
    title: str = ""
    course: dict[str, CourseItem] = Field(default_factory=dict)

    @property
    def batches(self) -> list[tuple[int, int]]:
        """The start and stop in `entries` of each part that one call can read in its time."""
        most_files = max(_MIN_BATCH, math.ceil(len(self.entries) / _USUAL_BATCHES))
        starts: list[int] = []
        size = 0
        for index, entry in enumerate(self.entries):
            size += entry.size
            if not starts or index - starts[-1] == most_files or size > _BATCH_BYTES:
                starts.append(index)
                size = entry.size
        return list(pairwise([*starts, len(self.entries)]))


class ParsedPage(Frozen):
    """A page read from one file, before the book is put in order.

    `route` is its URL below the book's root, unquoted. `trail` holds its labels in the navigation, outermost first.
    `name` is the id by which a sidebar refers to it. `links` are as the page writes them. `margins` holds the lines of
    its headers, footers, watermarks and raw cells, which are not read but may show that it is private.
    """

    path: str
    format: str
    route: str
    title: str
    blocks: tuple[Block, ...]
    url: str | None = None
    trail: tuple[str, ...] = ()
    position: float | None = None
    name: str = ""
    language: str = ""
    other_version: str = ""
    noindex: bool = False
    root_guessed: bool = False
    links: tuple[str, ...] = ()
    margins: tuple[str, ...] = ()
    ignore_selector_matched: bool = False
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()


class Batch(Stored):
    """`following` maps a page to the next one, also for pages that are skipped, so that the chain stays whole."""

    pages: tuple[ParsedPage, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    following: dict[str, str] = Field(default_factory=dict)
    menus: tuple[tuple[MenuItem, ...], ...] = ()
    matched: tuple[Rule, ...] = ()
    revealed: tuple[Revealed, ...] = ()

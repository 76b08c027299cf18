"""What the live edition lets the preview show of a built site. After a rollback the two differ."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from operator import attrgetter

from askbook.editions.files import load_omissions
from askbook.editions.stored import chunks_of
from askbook.models.book import Block, Chunk, Page, Rules
from askbook.pages.content import open_pages, visible_page
from askbook.reading.sources.kinds import format_of
from askbook.serving.live import OpenEdition

# In a script with no spaces, each character counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


@dataclass(frozen=True, eq=False)
class Shown:
    """`closed` pages are not shown at all, and `replaced` ones have these blocks from the edition instead of their own.

    `left_out` files hold text that the edition lacks: all of it, or speaker notes. `with_unseen` pages hide some text.
    """

    closed: frozenset[str] = frozenset()
    replaced: Mapping[str, tuple[Block, ...]] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    rules: Rules = field(default_factory=Rules)
    with_unseen: frozenset[str] = frozenset()

    @property
    def hidden_files(self) -> frozenset[str]:
        return self.closed.union(self.replaced, self.left_out)

    def pages(self, pages: Iterable[Page]) -> list[Page]:
        return [
            page.model_copy(update={"blocks": self.replaced[page.path]}) if page.path in self.replaced else page
            for page in pages
            if page.path not in self.closed
        ]


def shown_by(live: OpenEdition, read_source: Callable[[], Sequence[Page]] | None) -> Shown:
    """`read_source` is None if the edition was published from the source as it stands."""
    omissions = load_omissions(live.ports.blobs, live.edition)
    source = {page.path: page for page in read_source()} if read_source else {}
    opened = {page.path: page for page in open_pages(live, datetime.now(UTC))}
    closed = {page.path for page in live.contents.unopened()} | (source.keys() - opened.keys())
    # A deck in HTML has its speaker notes in its markup.
    replaced = {path for path in omissions.with_notes if format_of(path) == "html"}
    replaced |= {path for path, page in opened.items() if page.hints_only}
    for path, chunks in groupby(chunks_of(live.ports.blobs, live.edition.id) if source else (), key=attrgetter("path")):
        if path in source and not _has_words_of(source[path], list(chunks)):
            replaced.add(path)
    return Shown(
        frozenset(closed),
        {path: visible_page(live, opened[path]).blocks for path in replaced & opened.keys()},
        frozenset([*omissions.files, *omissions.with_notes]),
        Rules.model_validate(live.config, from_attributes=True),
        frozenset(omissions.with_unseen),
    )


def _has_words_of(page: Page, chunks: Sequence[Chunk]) -> bool:
    published = Counter(word for chunk in chunks for word in WORD.findall(" ".join([*chunk.section, chunk.text])))
    return Counter(word for block in page.blocks for word in WORD.findall(block.text)) <= published

"""What the live edition lets the preview show of a source. After a rollback the two differ."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from askbook.editions.outline import load_omissions
from askbook.editions.stored import chunks_of
from askbook.editions.visibility import WHEN_ALL_IS_OPEN
from askbook.models.book import Block, BlockKind, Chunk, Page, Rules
from askbook.reading.sources.kinds import format_of
from askbook.serving.live import OpenEdition
from askbook.text.spans import SpanKind

# In a script with no spaces, each character counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_BLOCK_KINDS: dict[SpanKind, BlockKind] = {"code": "code", "math": "math", "header": "table", "item": "list"}
_HINTS_NOTE = "This page is set for hints only, so it is shortened here to its opening and its questions."


@dataclass(frozen=True, eq=False)
class Shown:
    """`closed` pages are not shown at all, and `replaced` ones have these blocks from the edition instead of their own.

    `left_out` files hold text that the edition lacks: all of it, or speaker notes.
    """

    closed: frozenset[str] = frozenset()
    replaced: Mapping[str, tuple[Block, ...]] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    rules: Rules = field(default_factory=Rules)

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
    visibility, omissions = live.contents.visibility, load_omissions(live.ports.blobs, live.edition)
    source = {page.path: page for page in read_source()} if read_source else {}
    closed = {page.path for page in live.contents.unopened()}
    closed |= source.keys() - {page.path for page in visibility.outline.pages}
    # A deck in HTML has its speaker notes in its markup.
    decks = {path for path in omissions.with_notes if format_of(path) == "html"}
    replaced = {}
    chunks = list(chunks_of(live.ports.blobs, live.edition.id)) if source or visibility.exercise_pages or decks else []
    texts = zip(chunks, visibility.divide(chunks, WHEN_ALL_IS_OPEN), strict=True)
    for path, group in groupby(texts, key=lambda pair: pair[0].path):
        own = [chunk.model_copy(update={"text": text}) for chunk, (_, text, _) in group]
        if divided := visibility.exercise_pages.get(path):
            asked = [*(statement.text for statement in divided.statements), _HINTS_NOTE]
            replaced[path] = (*_blocks(own, live), *(Block(kind="paragraph", text=text) for text in asked))
        elif path in decks or (path in source and not _has_words_of(source[path], own)):
            replaced[path] = tuple(_blocks(own, live))
    return Shown(
        frozenset(closed),
        {path: blocks for path, blocks in replaced.items() if path not in closed},
        frozenset([*omissions.files, *omissions.with_notes]),
        Rules.model_validate(live.config, from_attributes=True),
    )


def _has_words_of(page: Page, chunks: Sequence[Chunk]) -> bool:
    published = Counter(word for chunk in chunks for word in WORD.findall(" ".join([*chunk.section, chunk.text])))
    return Counter(word for block in page.blocks for word in WORD.findall(block.text)) <= published


def _blocks(chunks: Sequence[Chunk], live: OpenEdition) -> Iterator[Block]:
    heading = chunks[0].title
    yield Block(kind="heading", text=heading, level=1)
    for chunk in chunks:
        if chunk.text and chunk.section[-1] != heading:
            heading = chunk.section[-1]
            yield Block(kind="heading", text=heading, level=max(len(chunk.section), 2), anchor=chunk.anchor)
        for _, group in groupby(live.lexicon.analyzer.spans(chunk.text), key=lambda span: span.block):
            spans = list(group)
            yield Block(
                kind=_BLOCK_KINDS.get(spans[0].kind, "paragraph"), text=chunk.text[spans[0].start : spans[-1].end]
            )

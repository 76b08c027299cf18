"""Finds a page of the live edition, and what the visibility policy lets a reader see of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import unquote

from askbook.editions.files import StoredPage, load_page
from askbook.editions.stored import chunks_of
from askbook.editions.visibility import WHEN_ALL_IS_OPEN, is_open
from askbook.languages import Analyzer
from askbook.models.book import Block, Chunk
from askbook.models.outline import OutlinePage
from askbook.serving.live import OpenEdition
from askbook.serving.scope import route_of
from askbook.text.spans import as_blocks


def open_pages(live: OpenEdition, now: datetime) -> list[OutlinePage]:
    """In every version and locale."""
    return [page for page in live.contents.visibility.outline.pages if is_open(page, now)]


def page_named(pages: Sequence[OutlinePage], name: str) -> OutlinePage | None:
    """By its path, or else by the path of its URL. `name` may be percent-encoded. An empty one is the first page."""
    for spelling in (name, unquote(name), unquote(unquote(name))):
        for page in pages:
            if unquote(page.path).strip("/") == spelling.strip("/"):
                return page
    route = route_of(name)
    return next((page for page in pages if not name or route_of(page.url) == route), None)


def visible_page(live: OpenEdition, page: OutlinePage) -> StoredPage:
    """Of an open page. One that is for hints only has its opening and the statements of its exercises."""
    blobs, visibility = live.ports.blobs, live.contents.visibility
    if not page.hints_only and (whole := load_page(blobs, live.edition.id, page.path)):
        return whole
    own = [chunk for chunk in chunks_of(blobs, live.edition.id) if chunk.path == page.path]
    texts = (text for _, text, _ in visibility.divide(own, WHEN_ALL_IS_OPEN))
    shown = [chunk.model_copy(update={"text": text}) for chunk, text in zip(own, texts, strict=True) if text]
    blocks = [Block(kind="heading", text=page.title, level=1), *_blocks(shown, live.lexicon.analyzer)]
    if divided := visibility.exercise_pages.get(page.path):
        blocks += [Block(kind="paragraph", text=statement.text) for statement in divided.statements]
    return StoredPage(path=page.path, blocks=tuple(blocks))


def sheets_of(page: StoredPage) -> dict[int, list[Block]]:
    """The blocks that start on each sheet, without what the printed sheet shows anyway. The title is under 0."""
    sheets, number = defaultdict(list), 0
    for block in page.blocks:
        number = int(block.anchor.removeprefix("page=")) if block.anchor else number
        sheets[number].append(block.model_copy(update={"anchor": None, "figures": ()}))
    return sheets


def _blocks(chunks: Sequence[Chunk], analyzer: Analyzer) -> Iterator[Block]:
    """A page put together again from its chunks, which have no links or emphasis."""
    section: tuple[str, ...] = ()
    before = ""
    for chunk in chunks:
        trail = chunk.section[1:] if chunk.section[:1] == (chunk.title,) else chunk.section
        for depth, text in enumerate(trail, start=1):
            if trail[:depth] != section[:depth]:
                before = ""
                yield Block(kind="heading", text=text, level=depth + 1, anchor=chunk.anchor)
        # The chunker gives a heading with nothing under it as its own text.
        spans = [] if chunk.text in chunk.section[-1:] else analyzer.spans(chunk.text)
        # Earlier releases began a chunk with the last sentences of the one before.
        repeated = max((span.end for span in spans if before.endswith(chunk.text[: span.end])), default=0)
        yield from as_blocks(chunk, (span for span in spans if span.end > repeated))
        section, before = trail, chunk.text

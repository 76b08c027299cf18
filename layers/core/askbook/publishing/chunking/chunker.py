"""Turns pages into chunks that follow headings and blocks, keep the text as written, and fit the embedder."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from askbook.languages import Analyzer, analyzer_for
from askbook.models.book import Block, Chunk, Page, heading_path
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.figures import HAS_FIGURE, Figure
from askbook.models.language import language_code
from askbook.ports import EmbedderSpec
from askbook.publishing.chunking.sections import block_addresses, sections_of
from askbook.publishing.chunking.splitting import pack, split_block
from askbook.settings import Settings
from askbook.text.addresses import FOOTNOTE
from askbook.text.spans import leads_in

_ID_SPACE = uuid.uuid5(uuid.NAMESPACE_URL, "askbook:chunk")
# A provider's tokenizer may count a little more than ours.
_MARGIN = 0.9


@dataclass(frozen=True)
class _Piece:
    """A block, or part of one. `bond` is how much it belongs with the piece before it."""

    text: str
    size: int
    bond: int
    anchor: str | None
    addresses: Sequence[str]
    transcribed: bool
    figures: Sequence[Figure] = ()


def chunk_book(
    pages: Iterable[Page], settings: Settings, spec: EmbedderSpec, language: str = "en", book: str = DEFAULT_BOOK
) -> list[Chunk]:
    """The chunks of the pages, in reading order. A page of another locale is cut by its own language's rules."""
    capacity = int(spec.max_tokens * (1 if spec.provider == "local" else _MARGIN)) - 2
    chunks: list[Chunk] = []
    seen: Counter[str] = Counter()
    for page in pages:
        analyzer = analyzer_for(language_code(page.locale) or language)
        before: tuple[str, ...] = ()
        for section in sections_of(page, analyzer.language.code):
            room = capacity - analyzer.count_tokens(heading_path(page.title, section.headings))
            for run in _runs(section.blocks, min(settings.chunk_tokens, room), analyzer):
                text, anchor = "\n\n".join(piece.text for piece in run), run[0].anchor or section.anchor
                figures = tuple(_figures(run, book))
                addresses = [address for piece in run for address in piece.addresses]
                addresses += [address for figure in figures for address in (HAS_FIGURE, figure.address)]
                identity = "\0".join([page.path, *section.headings, text])
                seen[identity] += 1
                chunk = Chunk(
                    chunk_id=str(uuid.uuid5(_ID_SPACE, f"{identity}\0{seen[identity]}")),
                    text=text,
                    path=page.path,
                    title=page.title,
                    section=section.headings,
                    anchor=anchor,
                    url=f"{page.url}#{anchor}" if anchor else page.url,
                    label=section.label,
                    position=len(chunks),
                    addresses=tuple(dict.fromkeys([*section.addresses, *addresses])),
                    opens=_headings_opened(section.headings, before),
                    figures=figures,
                    transcribed=any(piece.transcribed for piece in run),
                )
                chunks.append(chunk)
                before = section.headings
    return chunks


def _headings_opened(headings: tuple[str, ...], before: tuple[str, ...]) -> int:
    return sum(headings[:depth] != before[:depth] for depth in range(1, len(headings) + 1))


def _runs(blocks: Sequence[Block], limit: int, analyzer: Analyzer) -> list[list[_Piece]]:
    """Group blocks into chunks, keeping apart one block's pieces, a PDF's pages, and footnotes from main text."""
    groups: list[list[_Piece]] = [[]]
    for block, addresses in zip(blocks, block_addresses(blocks, analyzer.language.code), strict=True):
        before = groups[-1][-1] if groups[-1] else None
        anchor = block.anchor or (before.anchor if before else None)
        if before and (anchor != before.anchor or block.footnote != (FOOTNOTE in before.addresses)):
            groups.append([])
            before = None
        bond, texts = _cut(block, addresses, before, limit, analyzer)
        pieces = [_Piece(text, size, bond, anchor, addresses, block.transcribed) for text, size in texts]
        for figure in block.figures:
            at = -1 if figure.follows and not figure.caption else 0
            pieces[at] = replace(pieces[at], figures=(*pieces[at].figures, figure))
        groups[-1].append(pieces[0])
        groups += [[piece] for piece in pieces[1:]]
    return [
        group[run.start : run.stop]
        for group in groups
        for run in pack([p.text for p in group], [p.size for p in group], limit, [p.bond for p in group])
    ]


def _cut(
    block: Block, addresses: Sequence[str], before: _Piece | None, limit: int, analyzer: Analyzer
) -> tuple[int, list[tuple[str, int]]]:
    """The block's bond with the piece before it, and its texts with their sizes."""
    numbers = set(addresses) - {FOOTNOTE}
    is_introduced = before is not None and (leads_in(before.text) or not numbers.isdisjoint(before.addresses))
    is_described = before is not None and any(figure.description == before.text for figure in block.figures)
    bond = 2 if is_introduced or is_described else int(block.kind != "paragraph" or bool(numbers))
    room = limit - before.size if before and is_introduced and before.size <= limit / 3 else limit
    size = analyzer.count_tokens(block.text)
    if size <= room:
        return bond, [(block.text, size)]
    return bond, [(text, analyzer.count_tokens(text)) for text in split_block(block.kind, block.text, room, analyzer)]


def _figures(run: Sequence[_Piece], book: str) -> Iterator[Figure]:
    """Each with the place of its words in the chunk, and with the book that its URL names."""
    start = 0
    for piece in run:
        end = start + len(piece.text)
        yield from (figure.model_copy(update={"start": start, "end": end, "book": book}) for figure in piece.figures)
        start = end + len("\n\n")

"""Turns pages into chunks that follow headings and blocks, keep the text as written, and fit the embedder."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from askbook.errors import SourceError
from askbook.languages import Analyzer, analyzer_for
from askbook.models.book import Block, BlockKind, Chunk, Page, heading_path
from askbook.models.language import language_code
from askbook.models.providers import EmbedderSpec
from askbook.publishing.chunking.captions import block_addresses
from askbook.publishing.chunking.packing import pack
from askbook.publishing.chunking.sections import Section, sections_of
from askbook.publishing.chunking.splitting import split_block
from askbook.settings import Settings
from askbook.text.addresses import FIRST_PAGE, FOOTNOTE
from askbook.text.spans import SpanKind, leads_in

_ID_SPACE = uuid.uuid5(uuid.NAMESPACE_URL, "askbook:chunk")
_BLOCK_KINDS: dict[SpanKind, BlockKind] = {"code": "code", "math": "math", "header": "table"}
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


def chunk_book(pages: Iterable[Page], settings: Settings, spec: EmbedderSpec, language: str = "en") -> list[Chunk]:
    """The chunks of the pages, in reading order. A page of another locale is cut by its own language's rules."""
    chunks: list[Chunk] = []
    seen: Counter[str] = Counter()
    variants: set[tuple[str, str]] = set()
    for page in pages:
        analyzer = analyzer_for(language_code(page.locale) or language)
        if_first = () if (page.version, page.locale) in variants else (FIRST_PAGE,)
        before: tuple[str, ...] = ()
        for section in sections_of(page, analyzer.language.code):
            for text, anchor, addresses in _passages(page, section, settings, spec, analyzer):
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
                    addresses=tuple(dict.fromkeys([*section.addresses, *addresses, *if_first])),
                    opens=_headings_opened(section.headings, before),
                )
                chunks.append(chunk)
                variants.add((page.version, page.locale))
                before = section.headings
    return chunks


def split_chunk(chunk: Chunk, language: str = "en") -> list[Chunk]:
    """Smaller chunks in the same position, for one that the embedder refused."""
    analyzer = analyzer_for(language)
    limit = max(analyzer.count_tokens(chunk.text) * 2 // 3, 1)
    blocks = []
    for _, group in groupby(analyzer.spans(chunk.text), key=lambda span: span.block):
        spans = list(group)
        kind = _BLOCK_KINDS.get(spans[0].kind, "paragraph")
        blocks.append(Block(kind=kind, text=chunk.text[spans[0].start : spans[-1].end]))
    texts = [_joined(run) for run in _runs(blocks, limit, analyzer)]
    if len(texts) < 2:
        raise SourceError(f"The embedder refuses even a tiny passage of {chunk.path}. Check the embedding model.")
    return [
        chunk.model_copy(
            update={
                "text": text,
                "chunk_id": str(uuid.uuid5(_ID_SPACE, f"{chunk.chunk_id}\0{number}")),
                "opens": 0 if number else chunk.opens,
            }
        )
        for number, text in enumerate(texts)
    ]


def _headings_opened(headings: tuple[str, ...], before: tuple[str, ...]) -> int:
    return sum(headings[:depth] != before[:depth] for depth in range(1, len(headings) + 1))


def _passages(
    page: Page, section: Section, settings: Settings, spec: EmbedderSpec, analyzer: Analyzer
) -> Iterator[tuple[str, str | None, list[str]]]:
    capacity = int(spec.max_tokens * (1 if spec.provider == "local" else _MARGIN)) - 2
    limit = min(settings.chunk_tokens, capacity - analyzer.count_tokens(heading_path(page.title, section.headings)))
    for run in _runs(section.blocks, limit, analyzer):
        yield _joined(run), run[0].anchor or section.anchor, [address for piece in run for address in piece.addresses]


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
        first, *others = (_Piece(text, size, bond, anchor, addresses) for text, size in texts)
        groups[-1].append(first)
        groups += [[piece] for piece in others]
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
    bond = 2 if is_introduced else int(block.kind != "paragraph" or bool(numbers))
    room = limit - before.size if before and is_introduced and before.size <= limit / 3 else limit
    size = analyzer.count_tokens(block.text)
    if size <= room:
        return bond, [(block.text, size)]
    return bond, [(text, analyzer.count_tokens(text)) for text in split_block(block.kind, block.text, room, analyzer)]


def _joined(run: Sequence[_Piece]) -> str:
    return "\n\n".join(piece.text for piece in run)

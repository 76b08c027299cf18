"""Cuts a passage into the smallest pieces that can be read alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from askbook.answering.citations import Quote, Supported
from askbook.languages import Analyzer
from askbook.models.book import Chunk
from askbook.text.spans import Span, SpanKind, by_block, leads_in

# Lists, tables and code are read in runs of lines of about this many characters.
_RUN = 300

Range = tuple[int, int]


@dataclass(frozen=True)
class Excerpt:
    """A sentence, or lines of a list, table or code block, as a slice of the chunk's text.

    The first excerpt of a block begins with the line that introduces it; later ones have that line as `lead`. `opening`
    and `closing` are the table header or code fences that the slice lacks.
    """

    chunk: Chunk
    kind: SpanKind
    block: int
    start: int
    end: int
    lead: str = ""
    opening: str = ""
    closing: str = ""

    @property
    def quote(self) -> str:
        return self.chunk.text[self.start : self.end]

    @property
    def text(self) -> str:
        return self.opening + self.quote + self.closing

    def shares_block(self, other: "Excerpt") -> bool:
        return (self.chunk, self.block) == (other.chunk, other.block)


@lru_cache(maxsize=256)
def excerpts_of(chunk: Chunk, analyzer: Analyzer) -> Sequence[Excerpt]:
    """The chunk's excerpts in reading order. A heading is never one."""
    excerpts: list[Excerpt] = []
    lead: Range | None = None
    blocks = by_block(analyzer.spans(chunk.text))
    # A sentence with no full stop runs on into the code or formula under it.
    running_on = [
        before[-1]
        for before, after in pairwise(blocks)
        if after[0].kind in ("code", "math") and before[-1].text[-1] not in ".!?。！？।؟"
    ]
    for spans in blocks:
        if spans[0].kind != "sentence":
            excerpts += _lines(chunk, spans, lead)
            lead = None
            continue
        for span in spans:
            start = lead[0] if lead else span.start
            introduces = span in running_on or _only_introduces(span.text)
            lead = (start, span.end) if introduces and span.end - start < _RUN else None
            if not lead:
                excerpts.append(Excerpt(chunk, "sentence", span.block, start, span.end))
    if lead and chunk.text[lead[0] : lead[1]] not in chunk.section and (not excerpts or lead[1] - lead[0] > 40):
        excerpts.append(Excerpt(chunk, "sentence", -1, *lead))
    return excerpts


def _only_introduces(sentence: str) -> bool:
    """A line such as "Payload: 5 kg" has no full stop either, but says something."""
    return leads_in(sentence) and (sentence.endswith((":", "：")) or ": " not in sentence)


def _lines(chunk: Chunk, spans: Sequence[Span], lead: Range | None) -> Iterator[Excerpt]:
    first = spans[0]
    start = lead[0] if lead else first.start
    introduction = chunk.text[lead[0] : lead[1]] if lead else ""
    if first.kind == "code" and len(runs := _code_runs(first)) > 1:
        opening, closing = first.text[: first.text.index("\n") + 1], first.text[first.text.rindex("\n") :]
        for run in runs:
            yield Excerpt(chunk, "code", first.block, *run, lead=introduction, opening=opening, closing=closing)
        return
    kind: SpanKind = "row" if first.kind == "header" else first.kind
    header = first.text + "\n" if kind == "row" else ""
    if kind == "row" and spans[-1].end - first.start > _RUN:
        head, *rest = _runs([(row.start, row.end) for row in spans[1:] or spans], _RUN // 3)
    else:
        head, *rest = _item_runs(chunk.text, spans) if kind == "item" else [(first.start, spans[-1].end)]
    yield Excerpt(chunk, kind, first.block, start, head[1])
    for run in rest:
        yield Excerpt(chunk, kind, first.block, *run, lead=introduction, opening=header)


def _item_runs(text: str, spans: Sequence[Span]) -> list[Range]:
    """Whole items, each with the items under it. Only a long one is read in parts."""
    items: list[list[Range]] = []
    for span in spans:
        if not items or (span.kind == "item" and text[span.start - 1] == "\n"):
            items.append([])
        items[-1].append((span.start, span.end))
    runs: list[Range] = []
    for is_long, group in groupby(items, key=lambda item: item[-1][1] - item[0][0] > _RUN * 4 // 3):
        alike = list(group)
        stretches = alike if is_long else [[(item[0][0], item[-1][1]) for item in alike]]
        runs += [run for pieces in stretches for run in _runs(pieces, _RUN)]
    return runs


def _code_runs(code: Span) -> list[Range]:
    """Runs of the code's paragraphs, or of its lines where a paragraph is long."""
    paragraphs: list[list[Range]] = [[]]
    position = code.start + code.text.index("\n") + 1
    for line in code.text.split("\n")[1:-1]:
        if line.strip():
            paragraphs[-1].append((position, position + len(line)))
        else:
            paragraphs.append([])
        position += len(line) + 1
    pieces = [run for lines in paragraphs if lines for run in _runs(lines, _RUN)]
    return _runs(pieces, _RUN) if pieces else []


def _runs(pieces: Sequence[Range], limit: int) -> list[Range]:
    """Neighbouring pieces joined up to the limit, or a little past it rather than leave a scrap alone."""
    runs = [pieces[0]]
    for start, end in pieces[1:]:
        is_scrap = min(runs[-1][1] - runs[-1][0], pieces[-1][1] - start) < limit / 4
        if end - runs[-1][0] <= limit or is_scrap:
            runs[-1] = (runs[-1][0], end)
        else:
            runs.append((start, end))
    return runs


def excerpts_in(chunks: Iterable[Chunk], analyzer: Analyzer) -> list[Excerpt]:
    return [excerpt for chunk in chunks for excerpt in excerpts_of(chunk, analyzer)]


def within(excerpts: Sequence[Excerpt], characters: int) -> list[Excerpt]:
    """The first excerpts that fit in that many characters, and at least one."""
    totals = accumulate(len(excerpt.quote) for excerpt in excerpts)
    return list(excerpts[: max(sum(total <= characters for total in totals), 1)])


def as_claims(excerpts: Sequence[Excerpt]) -> list[Supported]:
    """Neighbours in one block become one claim. Lines cut off from their introduction get it back, cited too."""
    merged: list[Excerpt] = []
    for excerpt in excerpts:
        last = merged[-1] if merged and merged[-1].shares_block(excerpt) else None
        if last and last.end <= excerpt.start and not excerpt.chunk.text[last.end : excerpt.start].strip():
            merged[-1] = replace(last, end=excerpt.end)
        else:
            merged.append(replace(excerpt, lead="") if last else excerpt)
    return [
        Supported(
            f"{excerpt.lead}\n\n{excerpt.text}" if excerpt.lead else excerpt.text,
            tuple(Quote(excerpt.chunk, text) for text in (excerpt.lead, excerpt.quote) if text),
        )
        for excerpt in merged
    ]

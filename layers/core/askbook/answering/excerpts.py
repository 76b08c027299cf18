"""Cuts a passage into the smallest pieces that can be read alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from askbook.models.book import Chunk
from askbook.text.spans import Span, SpanKind, leads_in, spans_of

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


def excerpts_of(chunk: Chunk) -> list[Excerpt]:
    """In reading order. A heading is never one, and neither is a line that introduces something that is not here."""
    excerpts: list[Excerpt] = []
    lead: Range | None = None
    for _, group in groupby(spans_of(chunk.text), key=lambda span: span.block):
        spans = list(group)
        if spans[0].kind != "sentence":
            excerpts += _lines(chunk, spans, lead)
            lead = None
            continue
        for span in spans:
            start = lead[0] if lead else span.start
            lead = (start, span.end) if _only_introduces(span.text) and span.end - start < _RUN else None
            if not lead:
                excerpts.append(Excerpt(chunk, "sentence", span.block, start, span.end))
    if lead and chunk.text[lead[0] : lead[1]] not in chunk.section and (not excerpts or lead[1] - lead[0] > 40):
        excerpts.append(Excerpt(chunk, "sentence", -1, *lead))
    return excerpts


def _only_introduces(sentence: str) -> bool:
    """A line such as "Payload: 5 kg" has no full stop either, but says something."""
    return leads_in(sentence) and (sentence.endswith(":") or ": " not in sentence)


def _lines(chunk: Chunk, spans: Sequence[Span], lead: Range | None) -> Iterator[Excerpt]:
    first = spans[0]
    start = lead[0] if lead else first.start
    introduction = chunk.text[lead[0] : lead[1]] if lead else ""
    if first.kind == "code" and first.end - start > _RUN and (runs := _code_runs(first)):
        opening, closing = first.text[: first.text.index("\n") + 1], first.text[first.text.rindex("\n") :]
        for run in runs:
            yield Excerpt(chunk, "code", first.block, *run, lead=introduction, opening=opening, closing=closing)
        return
    is_table = first.kind == "header"
    pieces = [(span.start, span.end) for span in spans[is_table:]] or [(first.start, first.end)]
    head, *rest = _runs([(start, pieces[0][1]), *pieces[1:]], whole=_RUN, part=_RUN // 2 if is_table else _RUN)
    yield Excerpt(chunk, "row" if is_table else first.kind, first.block, *head)
    for run in rest:
        header = first.text + "\n" if is_table else ""
        yield Excerpt(chunk, "row" if is_table else "item", first.block, *run, lead=introduction, opening=header)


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
    pieces = [run for lines in paragraphs if lines for run in _runs(lines, whole=_RUN, part=_RUN)]
    return _runs(pieces, whole=_RUN, part=_RUN * 2 // 3) if pieces else []


def _runs(pieces: Sequence[Range], whole: int, part: int) -> list[Range]:
    """All the pieces as one run if they fit in `whole` characters; else runs of up to `part`."""
    limit = whole if pieces[-1][1] - pieces[0][0] <= whole else part
    runs = [pieces[0]]
    for start, end in pieces[1:]:
        if end - runs[-1][0] <= limit:
            runs[-1] = (runs[-1][0], end)
        else:
            runs.append((start, end))
    return runs

"""Splits a block that is too long for one chunk, and groups small pieces into runs that fit."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from zlib import crc32

from askbook.languages import Analyzer
from askbook.models.book import BlockKind
from askbook.text.markup import INLINE

Cutter = Callable[[str], list[str]]

# Equations in rows, of which any few are a formula too. Half of a matrix is not.
_EQUATIONS = re.compile(
    r"(\$\$\n\\begin(\{(?:align|gather|split|eqnarray)(?:ed|\*)?\})\s?)(.*?)(\s?\\end\2\n\$\$)", re.DOTALL
)


def split_block(kind: BlockKind, text: str, limit: int, analyzer: Analyzer) -> list[str]:
    """Pieces of at most `limit` tokens. Code and math repeat their fence, and a table its header."""
    lines = text.split("\n")
    coarsest = _lines
    if kind == "math" and (rows := _EQUATIONS.fullmatch(text)):
        head, body, foot, coarsest = rows[1], [rows[3]], rows[4], _rows
    elif kind in ("code", "math") and len(lines) > 2:
        head, body, foot = lines[0] + "\n", lines[1:-1], "\n" + lines[-1]
    elif kind == "table" and len(lines) > 2:
        head, body, foot = "\n".join(lines[:2]) + "\n", lines[2:], ""
    else:
        head, body, foot = "", lines, ""
    room = limit - analyzer.count_tokens(head + foot)
    if room < limit / 4:
        head, body, foot, room = "", lines, "", limit
    pieces = _fit("\n".join(body), room, (coarsest, partial(_sentences, analyzer), _words, _halves), analyzer)
    trim = "\n" if foot else "\n "
    return [head + piece.rstrip(trim).lstrip("\n") + foot for piece in pieces if piece.strip()]


def _fit(text: str, limit: int, cutters: Sequence[Cutter], analyzer: Analyzer) -> list[str]:
    """Cut by the coarsest means that works. The pieces add up to the text."""
    parts = cutters[0](text)
    sizes = [analyzer.count_tokens(part) for part in parts]
    bonds = _line_bonds(parts) if cutters[0] is _lines else ()
    if cutters[0] is _halves:
        runs = [range(number, number + 1) for number in range(len(parts))]
    else:
        runs = pack(parts, sizes, limit, bonds)
    pieces = []
    for run in runs:
        piece = "".join(parts[run.start : run.stop])
        fits = sum(sizes[run.start : run.stop]) <= limit or len(piece) == 1
        pieces += [piece] if fits else _fit(piece, limit, cutters[1:] or cutters, analyzer)
    return pieces


def _line_bonds(lines: Sequence[str]) -> list[int]:
    """Cut code after a blank line, and a list before an outer item, where that can be done."""
    has_gaps = any(not line.strip() for line in lines)
    follows_gap = [True, *(not line.strip() for line in lines[:-1])]
    return [
        int(not line.strip() or not gap if has_gaps else line.startswith("  "))
        for line, gap in zip(lines, follows_gap, strict=True)
    ]


def _cut_at(text: str, starts: Sequence[int]) -> list[str]:
    edges = [0, *(start for start in starts if 0 < start < len(text)), len(text)]
    return [text[edges[number] : edges[number + 1]] for number in range(len(edges) - 1)]


def _lines(text: str) -> list[str]:
    return _cut_at(text, [match.end() for match in re.finditer("\n", text)])


def _rows(text: str) -> list[str]:
    return _cut_at(text, [match.end() for match in re.finditer(r"(?:\\\\)+(?:\[.*?\])?\s*", text)])


def _sentences(analyzer: Analyzer, text: str) -> list[str]:
    return _cut_at(text, [start for start, _ in analyzer.sentence_ranges(text)[1:]])


def _words(text: str) -> list[str]:
    masked = INLINE.sub(lambda match: "_" * len(match[0]), text)
    return _cut_at(text, [match.end() for match in re.finditer(r"(?<=\S) +", masked)])


def _halves(text: str) -> list[str]:
    middle = len(text) // 2
    return _cut_at(text, [text.rfind(" ", middle // 2, middle) + 1 or middle])


def pack(texts: Sequence[str], sizes: Sequence[int], limit: int, bonds: Sequence[int] = ()) -> list[range]:
    """Runs that cover the texts in order. Only a run of one text can be over the limit.

    `bonds[i]` says how much text `i` belongs with the one before it; weaker bonds are cut first.
    Where to cut is decided by the words at each cut, not by how much came before it. An edit therefore changes only
    its own run, and the vectors of the others, which are already paid for, stay valid.
    """
    totals = [0, *accumulate(sizes)]
    bonds = bonds or [0] * len(texts)
    marks = [crc32(text.lstrip()[:12].encode()) for text in texts]

    def cost(cut: int, run: range) -> tuple[int, bool, int, int]:
        smaller_side = min(totals[cut] - totals[run.start], totals[run.stop] - totals[cut])
        # The second bound keeps the time n log n when many texts start alike.
        is_lopsided = smaller_side < max(limit / 3, (totals[run.stop] - totals[run.start]) / 50)
        return bonds[cut], is_lopsided, marks[cut], abs(2 * cut - run.start - run.stop)

    runs = []
    waiting = [range(len(texts))] if texts else []
    while waiting:
        run = waiting.pop()
        if len(run) == 1 or totals[run.stop] - totals[run.start] <= limit:
            runs.append(run)
        else:
            cut = min((cost(cut, run), cut) for cut in run[1:])[1]
            waiting += [range(cut, run.stop), range(run.start, cut)]
    return runs

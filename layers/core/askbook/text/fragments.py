"""Links that make a browser highlight a quote: https://wicg.github.io/scroll-to-text-fragment/

A browser looks for `start,end` in the rendered page. Each term must be whole words inside one block, and the first
match on the page wins. So terms are cut from runs: stretches of a quote that look the same once rendered. Math, list
markers, fences and the bars of a table are drawn differently, and end a run.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote as percent_encode

from askbook.text.markup import inline_parts

Run = list[str]

# Shorter terms match too early on a page; longer ones meet more of what reading leaves out, such as footnote marks.
_START_CHARS = 32
_END_CHARS = 16
_DISTINCT_CHARS = 12

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_LIST_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_CELL_BAR = re.compile(r"(?<!\\)\|")
# A word that touches math has no boundary of its own, and sites may turn "--" and "..." into other characters.
_GAP = "\0"
_UNSTABLE = re.compile(r"\0|--|\.\.\.")


def link_to_quote(url: str, quote: str, context: str) -> str:
    """`url` with a directive that highlights `quote`, a part of the Markdown in `context`.

    A quote with no words to match, such as a formula, links to the words beside it, or else to `url` alone.
    """
    before, inside, after = _runs_around(quote.strip(), context)
    terms = _terms(inside, before) or _terms(before[-1:], before[:-1]) or _terms(after[:1], before)
    if not terms:
        return url
    return f"{url}{'' if '#' in url else '#'}:~:text={','.join(terms)}"


def _runs_around(quote: str, context: str) -> tuple[list[Run], list[Run], list[Run]]:
    """The runs before, in and after the quote. Its context says whether a line is code, math or prose."""
    if quote not in context:
        context = quote
    begin = context.index(quote)
    end = begin + len(quote)
    bounds = ((0, begin), (begin, end), (end, len(context)))
    lines = list(_lines(context))
    before, inside, after = (
        [run for at, kind, line in lines for run in _runs(kind, line[max(low - at, 0) : max(high - at, 0)])]
        for low, high in bounds
    )
    return before, inside, after


def _lines(markdown: str) -> Iterator[tuple[int, str, str]]:
    """Each line that a reader sees as text, with its offset and its kind."""
    offset, closer = 0, ""
    for line in markdown.split("\n"):
        if closer:
            if line.strip() == closer:
                closer = ""
            elif closer != "$$":
                yield offset, "code", line
        elif fence := _FENCE.match(line):
            closer = fence[1]
        elif line.strip() == "$$":
            closer = "$$"
        else:
            yield offset, "row" if line.lstrip().startswith("|") else "prose", line
        offset += len(line) + 1


def _runs(kind: str, line: str) -> list[Run]:
    if kind == "code":
        runs = [line.split()]
    elif kind == "row":
        runs = [run for cell in _CELL_BAR.split(line) for run in _prose_runs(cell.replace("\\|", "|"))]
    else:
        runs = _prose_runs(_LIST_MARKER.sub("", line))
    return [run for run in runs if any(character.isalnum() for word in run for character in word)]


def _prose_runs(text: str) -> list[Run]:
    runs: list[Run] = [[]]
    for word in "".join(_GAP if kind == "math" else content for kind, content in inline_parts(text)).split():
        if _UNSTABLE.search(word):
            runs.append([])
        else:
            runs[-1].append(word)
    return runs


def _terms(runs: list[Run], earlier: list[Run]) -> list[str]:
    """The encoded terms of a directive that spans `runs`, given the runs that precede them."""
    if not runs:
        return []
    # "Let" in "Let $n$ be the number of joints" would match some earlier sentence, so the highlight starts later.
    first = next((i for i, run in enumerate(runs) if len(_joined([run])) >= _DISTINCT_CHARS), 0)
    earlier, (opening, *rest) = earlier + runs[:first], runs[first:]
    start = opening[: _words_needed(opening, _START_CHARS, _joined(earlier))]
    remainder = [run for run in (opening[len(start) :], *rest) if run]
    if not remainder or (not rest and len(_joined(remainder)) <= _END_CHARS):
        return [_encode(opening)]
    return [_encode(start), _encode(_closing_words(remainder))]


def _words_needed(run: Run, least: int, earlier: str) -> int:
    """How many of a run's first words are long enough, and are not also found earlier."""
    for count in range(1, len(run)):
        term = _joined([run[:count]])
        if len(term) >= least and term not in earlier:
            return count
    return len(run)


def _closing_words(runs: list[Run]) -> Run:
    """The last words, and enough of them that the highlight does not stop short."""
    text, last = _joined(runs), runs[-1]
    for count in range(1, len(last)):
        term = _joined([last[-count:]])
        if len(term) >= _END_CHARS and text.index(term) == len(text) - len(term):
            return last[-count:]
    return last


def _joined(runs: list[Run]) -> str:
    return "\n".join(" ".join(run) for run in runs).casefold()


def _encode(words: Run) -> str:
    # A dash marks a prefix or a suffix, and a final full stop is lost when a terminal or a chat finds the link's end.
    encoded = percent_encode(" ".join(words), safe="", errors="replace").replace("-", "%2D")
    return re.sub(r"\.$", "%2E", encoded)

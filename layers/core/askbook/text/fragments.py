"""Links that make a browser highlight a quote, by a `#:~:text=[prefix-,]start[,end]` directive.

Each term must be whole words inside one block of the rendered page. So the Markdown is first cut into runs: stretches
of words that a site draws unchanged. Math, list markers, fences and the bars of a table end a run, and an empty run
marks a place where the page may show something else. The browser takes the first match, so the start must be unique.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote as percent_encode

from askbook.text.markup import CELL_BAR, inline_parts
from askbook.text.scripts import HAN, UNSPACED, ScriptPattern, count_han

# The lengths to aim for. A shorter term may match earlier on the page, and a longer one may cross something that the
# page has and our text lacks, such as a footnote mark.
_START_CHARS = 56
_END_CHARS = 16
_DISTINCT_CHARS = 12
# Code needs more to be unique, since listings on one page often open with the same import or command.
_DISTINCT_CODE_CHARS = 30

# Each word keeps the space after it, if it has one, since not every script puts spaces between words.
WordRun = list[str]

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_MARKER = re.compile(r"^\s*(?:(?:[-*+]|\d+[.)])\s+|\[\d+\])")
# Browsers differ on how a term matches several spaces in a listing, so a run ends there.
_WIDE_SPACE = re.compile(r"\s{2,}|\t")
# Stands for what the page draws differently, such as math.
_GAP = "\0"
# A word that cannot be in a term: it touches a gap, or has "--" or "...", which sites may turn into other characters.
_UNSTABLE = re.compile(r"\0|(?<=\w)--|^-{2,}$|\.\.\.")
# Browsers find the words of unspaced scripts with a dictionary, so we cut only where every one agrees: after
# punctuation, and beside a gap.
_BOUNDARY = ScriptPattern(
    rf"(?<= )|(?<=[，。、；：！？])(?=[\w\0“「『（《])|(?<=[{UNSPACED}])(?=\0)|(?<=\0)(?=[{UNSPACED}，。、；：！？])"
)
# What may be ruby: a reading that the page draws above its characters, and that our text has in brackets after them.
_RUBY = ScriptPattern(rf"(?<=[{HAN}])\(([^(){HAN}\0]{{1,20}})\)")


def link_to_quote(url: str, quote: str, context: str) -> str:
    """`url` with a directive that highlights `quote`, a part of the Markdown in `context`.

    A quote with no words of its own, such as a formula, links to the words beside it, or else to `url` alone.
    """
    quote = quote.strip()
    context = context if quote in context else quote
    start = context.index(quote)
    end = start + len(quote)
    before, inside = _runs_between(context, 0, start), _runs_between(context, start, end)
    if any(inside):
        terms = _terms(before, inside, _DISTINCT_CODE_CHARS if quote.startswith("```") else _DISTINCT_CHARS)
    else:
        terms = _terms_beside(before, _runs_between(context, end, len(context)))
    return f"{url}{'' if '#' in url else '#'}:~:text={','.join(terms)}" if terms else url


def without_directive(url: str) -> str:
    """The link to the section alone."""
    return url.partition(":~:")[0].removesuffix("#")


def _terms(earlier: list[WordRun], runs: list[WordRun], distinct: int) -> list[str]:
    """The encoded terms that span `runs`."""
    # "Let" in "Let $n$ be the number of joints" would match some earlier sentence, so the highlight starts later.
    lengths = [min(_length(_joined([run])), distinct) for run in runs]
    prefix = earlier[-1] if earlier and 0 < lengths[0] < distinct else []
    first = 0 if prefix else lengths.index(max(lengths))
    opening, rest = runs[first], [run for run in runs[first + 1 :] if run]
    start = _opening_words(opening, _joined(earlier + runs[:first]))
    remainder = [run for run in (opening[len(start) :], *rest) if run]
    is_whole = not rest and _length(_joined(remainder)) <= _END_CHARS
    terms = [_encode(opening)] if is_whole else [_encode(start), _encode(_closing_words(remainder))]
    return [f"{_encode(_closing_words([prefix]))}-", *terms] if prefix else terms


def _terms_beside(before: list[WordRun], after: list[WordRun]) -> list[str]:
    """The words that lead up to a formula, or else those that follow it."""
    nearest = [run for run in (*reversed(before), *after) if _length(_joined([run])) >= _DISTINCT_CHARS]
    return _terms([], nearest[:1], _DISTINCT_CHARS) if nearest else []


def _opening_words(run: WordRun, earlier: str) -> WordRun:
    """The first words of the run, extended until they do not occur in the `earlier` text."""
    for count in range(1, len(run)):
        term = _joined([run[:count]])
        if _length(term) >= _START_CHARS and term not in earlier:
            return run[:count]
    return run


def _closing_words(runs: list[WordRun]) -> WordRun:
    """The last words, extended until they occur only once, since the highlight ends at their first match."""
    text, last = _joined(runs), runs[-1]
    for count in range(1, len(last)):
        term = _joined([last[-count:]])
        if _length(term) >= _END_CHARS and text.index(term) == len(text) - len(term):
            return last[-count:]
    return last


def _joined(runs: list[WordRun]) -> str:
    return "\n".join("".join(run).rstrip() for run in runs).casefold()


def _length(term: str) -> int:
    """The length in letters. A Chinese character counts as three, since it makes a term about that much rarer."""
    return len(term) + 2 * count_han(term)


def _encode(words: WordRun) -> str:
    # A dash marks a prefix, and a final full stop is lost when a terminal or a chat looks for the link's end.
    encoded = percent_encode("".join(words).rstrip(), safe="", errors="replace").replace("-", "%2D")
    return re.sub(r"\.$", "%2E", encoded)


def _runs_between(markdown: str, start: int, end: int) -> list[WordRun]:
    """The runs of `markdown[start:end]`. The rest of the text says whether a line is code, math or prose."""
    runs: list[WordRun] = []
    for offset, kind, line in _lines(markdown):
        if offset < end and offset + len(line) >= start:
            part = line[max(start - offset, 0) : end - offset]
            runs += [run if any(map(str.isalnum, "".join(run))) else [] for run in _runs(kind, part)]
    return runs


def _lines(markdown: str) -> Iterator[tuple[int, str, str]]:
    """Each line with its offset and its kind."""
    offset, closer = 0, ""
    for line in markdown.split("\n"):
        if closer:
            closer = "" if line.strip() == closer else closer
            kind = "code" if closer not in ("", "$$") else "unseen"
        elif (fence := _FENCE.match(line)) or line.strip() == "$$":
            closer, kind = fence[1] if fence else "$$", "unseen"
        else:
            kind = "row" if line.lstrip().startswith("|") else "prose"
        yield offset, kind, line
        offset += len(line) + 1


def _runs(kind: str, line: str) -> list[WordRun]:
    match kind:
        case "code":
            return [_words(part) for part in _WIDE_SPACE.split(line.strip())]
        case "row":
            cells = CELL_BAR.split(line.strip().removeprefix("|").removesuffix("|"))
            return [run for cell in cells for run in _prose_runs(cell.replace("\\|", "|"))]
        case "prose":
            return _prose_runs(_MARKER.sub("", line))
    return [[]]


def _prose_runs(text: str) -> list[WordRun]:
    runs: list[WordRun] = [[]]
    shown = "".join(_GAP if kind == "math" else content for kind, content in inline_parts(text))
    for word in _words(_without_ruby_brackets(shown)):
        if _UNSTABLE.search(word.rstrip()):
            runs += [[], []]
        else:
            runs[-1].append(word)
    return runs


def _without_ruby_brackets(text: str) -> str:
    """Chromium matches ruby without brackets. If there are few, they may be printed on the page, so they end a run."""
    ruby = _RUBY.for_text(text)
    is_surely_ruby = len(ruby.findall(text)) >= max(3, count_han(text) / 2)
    return ruby.sub(r"\1" if is_surely_ruby else _GAP, text)


def _words(text: str) -> WordRun:
    return [word for word in _BOUNDARY.for_text(text).split(" ".join(text.split())) if word]

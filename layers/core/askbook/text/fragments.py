"""Links that make a browser highlight a quote, by a `#:~:text=[prefix-,]start[,end]` directive.

Each term must be whole words inside one block of the rendered page (see `runs`). The browser takes the first match on
the page, so the start must be unique.
"""

import re
from urllib.parse import quote as percent_encode

from askbook.text.runs import Run, runs_between
from askbook.text.scripts import count_han

# A shorter term may match earlier on the page; a longer one may cross text that we don't hold, such as a footnote mark.
_START_CHARS = 56
_END_CHARS = 16
_DISTINCT_CHARS = 12
# Listings on one page often open alike, with the same import or command.
_DISTINCT_CODE_CHARS = 30


def link_to_quote(url: str, quote: str, context: str) -> str:
    """`url` with a directive that highlights `quote`, a part of the Markdown in `context`.

    A quote with no words of its own, such as a formula, links to the words beside it, or else to `url` alone.
    """
    quote = quote.strip()
    context = context if quote in context else quote
    start = context.index(quote)
    end = start + len(quote)
    before, inside = runs_between(context, 0, start), runs_between(context, start, end)
    if any(inside):
        terms = _terms(before, inside, _DISTINCT_CODE_CHARS if quote.startswith("```") else _DISTINCT_CHARS)
    else:
        terms = _terms_beside(before, runs_between(context, end, len(context)))
    return f"{url}{'' if '#' in url else '#'}:~:text={','.join(terms)}" if terms else url


def without_directive(url: str) -> str:
    """The link to the section alone."""
    return url.partition(":~:")[0].removesuffix("#")


def _terms(earlier: list[Run], runs: list[Run], distinct: int) -> list[str]:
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


def _terms_beside(before: list[Run], after: list[Run]) -> list[str]:
    """The words that lead up to a formula, or else those that follow it."""
    nearest = [run for run in (*reversed(before), *after) if _length(_joined([run])) >= _DISTINCT_CHARS]
    return _terms([], nearest[:1], _DISTINCT_CHARS) if nearest else []


def _opening_words(run: Run, earlier: str) -> Run:
    """The first words of the run, extended until they do not occur in the `earlier` text."""
    for count in range(1, len(run)):
        term = _joined([run[:count]])
        if _length(term) >= _START_CHARS and term not in earlier:
            return run[:count]
    return run


def _closing_words(runs: list[Run]) -> Run:
    """The last words, extended until they occur only once, since the highlight ends at their first match."""
    text, last = _joined(runs), runs[-1]
    for count in range(1, len(last)):
        term = _joined([last[-count:]])
        if _length(term) >= _END_CHARS and text.index(term) == len(text) - len(term):
            return last[-count:]
    return last


def _joined(runs: list[Run]) -> str:
    return "\n".join("".join(run).rstrip() for run in runs).casefold()


def _length(term: str) -> int:
    """A Chinese character says about as much as three letters."""
    return len(term) + 2 * count_han(term)


def _encode(words: Run) -> str:
    # A dash marks a prefix, and a final full stop is lost when a terminal or a chat looks for the link's end.
    encoded = percent_encode("".join(words).rstrip(), safe="", errors="replace").replace("-", "%2D")
    return re.sub(r"\.$", "%2E", encoded)

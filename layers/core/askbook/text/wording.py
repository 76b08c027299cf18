"""Compares the wording of two texts, whatever their marks, case and spacing."""

from askbook.text.scripts import MARKS, UNSPACED, ScriptPattern, fold

_WORD = ScriptPattern(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:[{MARKS}]+[^\W_{UNSPACED}]*)*")


def share_found(text: str, within: str) -> float:
    """The share of the text's word trigrams (or of a shorter text, the whole) that occur in `within`."""
    words, others = plain_words(text), plain_words(within)
    length = min(len(words), 3)
    wanted = word_runs(words, length)
    return len(wanted & word_runs(others, length)) / len(wanted) if words else 0.0


def plain_words(text: str) -> list[str]:
    """In lower case and without optional marks. In a script with no spaces, each character is a word."""
    text = fold(text).lower()
    return _WORD.for_text(text).findall(text)


def squeezed(text: str) -> str:
    """Without white space and code marks, which a selection in a browser may not keep."""
    return "".join(text.replace("`", "").split())


def word_runs(words: list[str], length: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}

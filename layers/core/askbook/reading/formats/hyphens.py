"""Rejoins words that were broken at the end of a line, going by how the book spells them elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+)-$")


class Hyphens:
    def __init__(self, lines: Iterable[str]) -> None:
        text = re.sub(r"\b\w+-\n\w+", " ", "\n".join(lines).lower())
        self._words = Counter(part for word in _WORD.finditer(text) for part in word[0].split("-"))
        compounds = (word[0] for word in _WORD.finditer(text) if "-" in word[0])
        self._pairs = Counter(pair for compound in compounds for pair in pairwise(compound.split("-")))

    def join(self, lines: Sequence[str]) -> str:
        pieces = [self._ending(line, following) for line, following in pairwise(lines)]
        return " ".join("".join([*pieces, *lines[-1:]]).split())

    def _ending(self, line: str, following: str) -> str:
        if not re.search(r"[\w/]-$", line[-2:]):
            return line if re.search(r"\w[/–—]$", line[-2:]) else f"{line} "
        head, tail = _BROKEN.search(line[-60:]), _WORD.match(following)
        if not head or not tail or (tail[0][0].isupper() and not head[1].isupper()):
            return line
        return line if self._is_compound(head[1].lower(), tail[0].lower().partition("-")[0]) else line[:-1]

    def _is_compound(self, head: str, tail: str) -> bool:
        joined, hyphenated = self._words[head + tail], self._pairs[head, tail]
        if joined or hyphenated:
            return hyphenated > joined
        return min(len(head), len(tail)) > 3 and self._words[head] > 0 and self._words[tail] > 0

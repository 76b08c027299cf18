"""Counts what a reader leaves out of a file, and finds the words that it lost without saying so."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from askbook.models.book import Block, LeftOut
from askbook.reading.formats.glyphs import LOST_FORMULA, UNREADABLE
from askbook.reading.formats.xml import Element

_WORD = re.compile(r"[^\W_]+")
_MOST_PLACES = 12


class Content(NamedTuple):
    blocks: list[Block]
    left_out: tuple[LeftOut, ...] = ()
    margins: tuple[str, ...] = ()


class LeftOutTally:
    """`place` is the slide or sheet that is being read, and `unit` is the word for one."""

    def __init__(self, unit: str = "") -> None:
        self.place = ""
        self.margins: tuple[str, ...] = ()
        self._unit = unit
        self._counts: Counter[str] = Counter()
        self._places: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, what: str, count: int = 1) -> None:
        if count:
            self._counts[what] += count
            self._places[what][self.place] = None

    def erase(self, what: str, element: Element) -> None:
        """Counts the words in `element` and blanks them, so that no later step reads or counts them."""
        for texts in _texts_by_paragraph(element):
            self.add(what, len("".join(text.text or "" for text in texts).split()))
            for text in texts:
                text.text = None

    def erase_margin(self, element: Element) -> None:
        """Keeps the lines of a header or footer in `margins`. Word draws a watermark there, as a `textpath`."""
        lines = ["".join(text.text or "" for text in texts) for texts in _texts_by_paragraph(element)]
        lines += [path.get("string", "") for path in element.iter("{*}textpath")]
        self.margins = tuple(dict.fromkeys([*self.margins, *lines]))[:_MOST_PLACES]
        self.erase("header or footer word", element)

    def check(self, roots: Iterable[Element], blocks: Sequence[Block]) -> None:
        """Counts the words of `roots` that are neither in `blocks` nor erased, and the marks for unreadable text."""
        output = "\n".join(block.text for block in blocks)
        self.add("unreadable symbol", output.count(UNREADABLE))
        self.add("unreadable formula", output.count(LOST_FORMULA))
        known = set(_words(output))
        vocabulary = " ".join(known)
        for texts in (texts for root in roots for texts in _texts_by_paragraph(root)):
            pieces = [text.text or "" for text in texts]
            # A tab or a formula may part two runs in the output, so a run's words are also looked for alone.
            if not known.issuperset(_words("".join(pieces))):
                words = _words(" ".join(pieces))
                self.add("unread word", sum(word not in known and word not in vocabulary for word in words))

    def listed(self) -> tuple[LeftOut, ...]:
        return tuple(LeftOut(what=what, count=count, where=self._where(what)) for what, count in self._counts.items())

    def _where(self, what: str) -> str:
        places = list(filter(None, self._places[what]))
        shown = ", ".join(places[:_MOST_PLACES]) + ", …" * (len(places) > _MOST_PLACES)
        return f"{self._unit}{'s' * (len(places) > 1)} {shown}" if places else ""


def _words(text: str) -> list[str]:
    """In compatibility form, where a raised digit equals the plain one that the file stores."""
    return _WORD.findall(normalize("NFKC", text))


def _texts_by_paragraph(element: Element) -> list[list[Element]]:
    texts = element.iter("{*}t", "{*}delText")
    return [list(run) for _, run in groupby(texts, key=lambda text: next(text.iterancestors("{*}p"), None))]

"""One sheet of a PDF: its picture, and where the edition's words stand on it.

The file itself is never given out, and neither is its text, which may hold words that are hidden.
"""

import base64
import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from html import unescape

from askbook.editions.files import StoredPage, pdf_name
from askbook.editions.stored import require
from askbook.errors import ReaderLimited
from askbook.models.base import Frozen
from askbook.models.editions import edition_prefix
from askbook.pages.content import sheets_of
from askbook.pages.drawing import WORD, PlacedWord, draw
from askbook.pages.markup import Markup
from askbook.reading.formats.isolation import isolated
from askbook.serving.live import OpenEdition

_TAG = re.compile(r"(</?(?:li|td|th|p|div|h\d|br)\b[^>]*>)|<[^>]*>")
_SECONDS = 20
_DRAWING = threading.Semaphore(2)
# Each request that waits holds one of the threads that questions need too.
_QUEUE = threading.Semaphore(16)


class Sheet(Frozen):
    """`picture` is a `data:` address. `words` is empty if the text could not be placed, as on a scan."""

    picture: str
    words: tuple[PlacedWord, ...]
    sheets: int


def draw_sheet(live: OpenEdition, page: StoredPage, number: int) -> Sheet | None:
    """None if the PDF has no such sheet."""
    if not _QUEUE.acquire(blocking=False):
        raise ReaderLimited("Too many printed pages are being drawn. Try again in a moment.", retry_after=2)
    try:
        with _DRAWING:
            pdf = require(live.ports.blobs, edition_prefix(live.edition.id) + pdf_name(page.path))
            drawn = isolated(partial(draw, number=number), pdf, live.ports.settings.max_parser_mb, _SECONDS)
    finally:
        _QUEUE.release()
    if drawn is None:
        return None
    # The browser looks for a quote in these words, so they are those of the sheet's HTML.
    html = Markup("", lambda _: None).html(sheets_of(page).get(number, ()))
    text = unescape(_TAG.sub(lambda tag: " " if tag[1] else "", html))
    picture = f"data:image/png;base64,{base64.b64encode(drawn.png).decode()}"
    return Sheet(picture=picture, words=tuple(_placed(WORD.findall(text), drawn.words)), sheets=drawn.sheets)


def _placed(words: Sequence[str], printed: Sequence[PlacedWord]) -> Iterator[PlacedWord]:
    """Words that differ from the print, such as a formula's TeX, share the room of what is printed in their place."""
    matcher = SequenceMatcher(None, list(map(_key, words)), [_key(word[0]) for word in printed], autojunk=False)
    if sum(match.size for match in matcher.get_matching_blocks()) < len(words) / 5:
        return
    for _, start, stop, first, last in matcher.get_opcodes():
        # After the last word come the foot of the sheet and the whole of the next one.
        count = stop - start if stop == len(words) else last - first
        for at in range(start, stop):
            place = first + (at - start) * min(count, last - first) // (stop - start)
            _, left, top, width, height = printed[min(place, len(printed) - 1)]
            yield words[at], left, top, width if first < last else 0, height


def _key(word: str) -> str:
    """Sorted, since a PDF may hold the letters of a right-to-left word in either order."""
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))) or word.strip()

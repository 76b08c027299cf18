"""Finds the files of a built site that would give away hidden text.

Withholding a page is not enough: a search index, a page for printing, a script or a download may repeat it, and its
pictures are files of their own.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from html import unescape

from askbook.preview.replies import is_asset
from askbook.preview.shown import WORD
from askbook.reading.routes import is_external, path_of_url
from askbook.reading.sources.kinds import format_of, is_media, suffix_of

_LONG_RUN, _SHORT_RUN, _SHORTEST_WORD = 7, 3, 4
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nt]|&#?\w+;")
_MARKUP = re.compile(r"<(script|style)\b.*?</\1\s*>|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_HEADING = re.compile(r"<(h\d|title)\b.*?</\1\s*>", re.IGNORECASE | re.DOTALL)
# Their text is compressed, so it cannot be looked for.
_PACKED = (".pdf", ".epub", ".docx", ".pptx", ".xlsx", ".odt", ".mobi", ".zip", ".gz", ".tar", ".inv", ".pf_fragment")
# A search index may hold only the stems of words, in no order.
_SEARCH_INDEX = re.compile(r"search[-_.]?(?:index|doc|data)|lunr[-_.]?index|\.pf_(?:index|meta)$", re.IGNORECASE)
# An address in an attribute, a style or a Markdown link. `srcset` holds several.
_REFERENCE = re.compile(r"""(?:\b(?:src|srcset|href|poster|data)=["']?|\]\(|url\(["']?)([^"'<>()]+)""", re.IGNORECASE)


class Leaks:
    """`hidden` and `shown` give the markup or text of each page, with its path. `base` is the site's path."""

    def __init__(self, hidden: Iterable[tuple[str, str]], shown: Iterable[tuple[str, str]], base: str) -> None:
        self._words: set[str] = set()
        self._runs: set[tuple[str, ...]] = set()
        self._attachments: set[str] = set()
        for path, text in hidden:
            self._words.update(_words(_MARKUP.sub(" ", text)))
            # A script may list every page's title for its menu.
            body = _words(_MARKUP.sub(" ", _HEADING.sub(" ", text)))
            self._runs.update(_runs(body, _LONG_RUN), _runs(body, _SHORT_RUN))
            self._attachments.update(name for name in _files_named(path, text, base) if format_of(name) != "html")
        for path, text in shown:
            words = _words(_MARKUP.sub(" ", text))
            self._words.difference_update(words)
            self._runs.difference_update(_runs(words, _LONG_RUN))
            self._attachments.difference_update(_files_named(path, text, base))
        self._words = {word for word in self._words if len(word) >= _SHORTEST_WORD and not word.isdigit()}
        self._runs = {run for run in self._runs if len(run) == _LONG_RUN or not self._words.isdisjoint(run)}

    def would_reveal(self, path: str, content: bytes) -> bool:
        """One word that only hidden text has is enough, except in a script or a style, which has many common words."""
        if path in self._attachments or suffix_of(path) in _PACKED or _SEARCH_INDEX.search(path):
            return True
        if is_media(path) and suffix_of(path) != ".map":
            return False
        text = content.decode(errors="replace")
        words = _words(text)
        if any(not self._runs.isdisjoint(_runs(words, length)) for length in (_SHORT_RUN, _LONG_RUN)):
            return True
        if format_of(path) == "html":
            words = _words(_MARKUP.sub(" ", text))
        return not is_asset(path) and not self._words.isdisjoint(words)


def linked_file(page: str, address: str, base: str) -> str:
    """The path in the site that an address on the page leads to."""
    path = posixpath.join(base, posixpath.dirname(page), path_of_url(unescape(address)))
    return f"{posixpath.normpath(path)}/".removeprefix(base).rstrip("/")


def _files_named(page: str, text: str, base: str) -> Iterator[str]:
    for value in _REFERENCE.findall(text):
        addresses = {value, *re.split(r"[\s,]+", value)}
        yield from (linked_file(page, address, base) for address in addresses if not is_external(address))


def _words(text: str) -> list[str]:
    return WORD.findall(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text).lower())


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)

"""Finds the files of a built site that would give away hidden text.

Withholding a page is not enough: a search index, a page for printing, a script or a download may repeat it, a menu may
name it, and its pictures are files of their own.
"""

import mimetypes
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from html import unescape

from askbook.reading.routes import is_external, path_of_url
from askbook.reading.sources.kinds import format_of, is_media, suffix_of

_LONG_RUN, _SHORT_RUN, _SHORTEST_WORD = 7, 3, 4
# In a script with no spaces, each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nt]|&#?\w+;")
_MARKUP = re.compile(r"<(script|style)\b.*?</\1\s*>|<[^<>]*>", re.IGNORECASE | re.DOTALL)
# Their text is compressed, so it cannot be looked for.
_PACKED = (".pdf", ".epub", ".docx", ".pptx", ".xlsx", ".odt", ".mobi", ".zip", ".gz", ".tar", ".inv", ".pf_fragment")
# A search index may hold only the stems of words, in no order.
_SEARCH_INDEX = re.compile(r"search[-_.]?(?:index|doc|data)|lunr[-_.]?index|\.pf_(?:index|meta)$", re.IGNORECASE)
# An address in an attribute, a style or a Markdown link. `srcset` holds several.
_REFERENCE = re.compile(r"""(?:\b(?:src|srcset|href|poster|data)=["']?|\]\(|url\(["']?)([^"'<>()]+)""", re.IGNORECASE)
# A text between tags, or a tag's label. A script or a style is matched whole, so that nothing inside it is.
_CAPTION = re.compile(
    r"""<(script|style)\b.*?</\1\s*>|(?<=>)[^<>]+|\s(?:aria-label|title)="[^"]*\"""", re.IGNORECASE | re.DOTALL
)


class HiddenText:
    """`hidden` and `shown` give the markup of each page, with its path. `base` is the site's path."""

    def __init__(self, hidden: Iterable[tuple[str, str]], shown: Iterable[tuple[str, str]], base: str) -> None:
        self._words: set[str] = set()
        self._runs: set[tuple[str, ...]] = set()
        self._attachments: set[str] = set()
        for path, markup in hidden:
            words = words_shown(markup.lower())
            self._words.update(words)
            self._runs.update(_runs(words, _LONG_RUN), _runs(words, _SHORT_RUN))
            self._attachments.update(name for name in _files_named(path, markup, base) if format_of(name) != "html")
        for path, markup in shown:
            words = words_shown(markup.lower())
            self._words.difference_update(words)
            self._runs.difference_update(_runs(words, _LONG_RUN))
            self._attachments.difference_update(_files_named(path, markup, base))
        self._words = {word for word in self._words if len(word) >= _SHORTEST_WORD and not word.isdigit()}
        self._runs = {run for run in self._runs if len(run) == _LONG_RUN or not self._words.isdisjoint(run)}

    def is_in(self, path: str, text: str) -> bool:
        """One word that only hidden text has is enough, except in a script or a style, which has many common words."""
        if path in self._attachments or suffix_of(path) in _PACKED or _SEARCH_INDEX.search(path):
            return True
        words = [word.lower() for word in words_in(text)]
        if any(not self._runs.isdisjoint(_runs(words, length)) for length in (_SHORT_RUN, _LONG_RUN)):
            return True
        if format_of(path) == "html":
            words = words_shown(text.lower())
        return not is_asset(path) and not self._words.isdisjoint(words)


class HiddenNames:
    """The `titles` of withheld pages, and the `keys` of their addresses, since a menu may give a page another title."""

    def __init__(self, titles: Collection[str], keys: Collection[str]) -> None:
        self._titles = titles
        key = "|".join(map(re.escape, keys)) or "(?!)"
        self._address = re.compile(rf"""(?<![\w-])(?:{key})(?:/index)?\.html?\b|/(?:{key})/?\\?["'#<]""")

    def is_in(self, text: str) -> bool:
        return bool(self._address.search(text)) or self._has_title(text)

    def without_captions(self, html: str) -> str:
        """A menu may name a group of pages after one that is withheld, and that menu is on every page."""
        return _CAPTION.sub(lambda found: "" if not found[1] and self._has_title(found[0]) else found[0], html)

    def _has_title(self, text: str) -> bool:
        whole = phrase(words_in(text))
        return any(title in whole for title in self._titles)


def has_words(path: str) -> bool:
    return not is_media(path) or suffix_of(path) == ".map"


def is_asset(path: str) -> bool:
    """A picture, a film, a font, a style or a script."""
    kind = mimetypes.guess_type(path)[0] or ""
    return bool(re.match(r"(image|video|audio|font)/|.*/(css|javascript|wasm)$", kind))


def linked_file(page: str, address: str, base: str) -> str:
    """The path in the site that an address on the page leads to."""
    path = posixpath.join(base, posixpath.dirname(page), path_of_url(unescape(address)))
    return f"{posixpath.normpath(path)}/".removeprefix(base).rstrip("/")


def words_in(text: str) -> list[str]:
    return _WORD.findall(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text))


def words_shown(markup: str) -> list[str]:
    return words_in(_MARKUP.sub(" ", markup))


def phrase(words: Iterable[str]) -> str:
    """With a space at each end, so that one phrase is found in another only as whole words."""
    return f" {' '.join(words)} "


def _files_named(page: str, text: str, base: str) -> Iterator[str]:
    for value in _REFERENCE.findall(text):
        addresses = {value, *re.split(r"[\s,]+", value)}
        yield from (linked_file(page, address, base) for address in addresses if not is_external(address))


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)

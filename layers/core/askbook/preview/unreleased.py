"""Finds the files of a built site that would give away a page which is not yet released.

Withholding the page is not enough: a search index, a page for printing, a script or a download may repeat it, and its
pictures are files of their own.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import unescape

from askbook.models.book import Page
from askbook.reading.routes import is_external, path_of_url
from askbook.reading.sources.kinds import format_of, is_media, suffix_of

_RUN_LENGTH = 7
# In a script with no spaces, each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nt]|&#?\w+;")
# Their text is compressed, so it cannot be looked for.
_PACKED = (".pdf", ".epub", ".docx", ".pptx", ".odt", ".mobi", ".zip", ".gz", ".tar", ".pf_fragment")
# An address in an attribute, a style or a Markdown link. `srcset` holds several.
_REFERENCE = re.compile(r"""(?:\b(?:src|srcset|href|poster|data)=["']?|\]\(|url\(["']?)([^"'<>()]+)""", re.IGNORECASE)


class Unreleased:
    def __init__(self, pages: Sequence[Page], withheld: Collection[str]) -> None:
        released = [page for page in pages if page.path not in withheld]
        self._runs = set(_runs_in(page for page in pages if page.path in withheld))
        self._runs.difference_update(_runs_in(released))
        self._known = dict.fromkeys(withheld, True) | {page.path: False for page in released}

    def withhold_attachments(self, pages: Iterable[tuple[str, bytes]], base: str) -> None:
        """Also withholds the pictures and downloads that only withheld `pages` lead to. `base` is the site's path."""
        used: dict[bool, set[str]] = {True: set(), False: set()}
        for path, content in pages:
            used[self.would_reveal(path, content)].update(_files_named(path, content, base))
        attachments = (path for path in used[True] - used[False] if format_of(path) != "html")
        self._known = dict.fromkeys(attachments, True) | self._known

    def would_reveal(self, path: str, content: bytes) -> bool:
        if path in self._known:
            return self._known[path]
        if suffix_of(path) in _PACKED:
            return True
        text = "" if is_media(path) and suffix_of(path) != ".map" else content.decode(errors="replace")
        plain = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)
        return not self._runs.isdisjoint(_runs(plain))


def _files_named(page: str, content: bytes, base: str) -> Iterator[str]:
    for value in _REFERENCE.findall(content.decode(errors="replace")):
        for address in {value, *re.split(r"[\s,]+", value)}:
            if not is_external(address):
                path = posixpath.join(base, posixpath.dirname(page), path_of_url(unescape(address)))
                yield posixpath.normpath(path).removeprefix(base)


def _runs_in(pages: Iterable[Page]) -> Iterator[int]:
    """Headings are left out, since the menu of every page may list them."""
    return (run for page in pages for block in page.blocks if not block.level for run in _runs(block.text))


def _runs(text: str) -> Iterator[int]:
    words = _WORD.findall(text)
    return map(hash, zip(*(words[start:] for start in range(_RUN_LENGTH)), strict=False))

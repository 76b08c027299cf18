"""A built site, served as a static host would serve it, without what readers may not see."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from html import escape
from itertools import chain
from urllib.parse import quote

from lxml import etree

from askbook.errors import SourceError
from askbook.models.book import Page
from askbook.models.config import CONFIG_FILE
from askbook.preview.leaks import Leaks, linked_file
from askbook.preview.replies import is_asset
from askbook.preview.shown import Shown
from askbook.reading.formats.html.clutter import remove_opted_out
from askbook.reading.formats.html.generators import generator_of
from askbook.reading.formats.html.hidden import remove_hidden
from askbook.reading.formats.html.styles import load_style_sheets
from askbook.reading.formats.html.tree import Document, sweep
from askbook.reading.routes import is_external, key_of, path_of_url
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files, is_needed
from askbook.reading.sources.kinds import MIB, format_of
from askbook.reading.sources.limits import Budget
from askbook.reading.sources.selection import build_folder, excluded, is_question_file, left_out
from askbook.settings.reading import ReadingSettings

_SAMPLED_PAGES = 12
_TEXT_FORMATS = ("html", "markdown", "notebook", "text", "captions")
_FROM_ROOT = re.compile(r"""\b(?:href|src)=["']?(/(?!/)[^\s"'>]*)""", re.IGNORECASE)


class FrozenFiles:
    """A source as it was when it was opened. A later edit must not be served until it has been published."""

    def __init__(self, files: Files, settings: ReadingSettings) -> None:
        self._files = files
        self.sizes, self.skipped = dict(files.sizes), files.skipped
        self._kept: dict[str, bytes] = {}
        for path, size in self.sizes.items():
            if is_needed(path) and size <= settings.max_page_mb * MIB:
                with suppress(SourceError):
                    self._kept[path] = zlib.compress(files.read(path), 1)

    def read(self, path: str) -> bytes:
        """A picture or a large file is not kept in memory, and is known by its size."""
        if path in self._kept:
            return zlib.decompress(self._kept[path])
        content = self._files.read(path)
        if len(content) != self.sizes[path]:
            raise SourceError("it has changed since the book was published")
        return content


class SiteFiles:
    """The files of a source that one state of the live edition lets readers have. `formats` lists its pages' files."""

    def __init__(
        self,
        files: Files,
        formats: Mapping[str, str],
        read_pages: Callable[[], Sequence[Page]],
        shown: Shown,
        base: str,
        settings: ReadingSettings,
    ) -> None:
        self._files, self._formats, self._read_pages = files, formats, read_pages
        self._shown, self._base, self._settings = shown, base, settings
        self._hidden = {path for path in shown.hidden_files if path in files.sizes}
        self._hidden |= {path.partition(".epub/")[0] + ".epub" for path in shown.hidden_files if ".epub/" in path}
        self._unlinked = {key_of(path) for path in self._hidden - shown.replaced.keys()} - {""}
        self._may_serve = cache(self._reveals_nothing)

    def read(self, path: str) -> bytes | None:
        return self._trimmed(path) if self._may_serve(path) else None

    def _reveals_nothing(self, path: str) -> bool:
        if path in self._hidden or excluded(path, self._shown.rules):
            return False
        if not (self._hidden or self._with_ignored_parts) or any(page.path == path for page in self._read_pages()):
            return True
        return not self._leaks.would_reveal(path, self._trimmed(path))

    @cached_property
    def _with_ignored_parts(self) -> set[str]:
        html = (path for path, kind in self._formats.items() if kind == "html")
        selector, unseen = self._shown.rules.ignore_selector, self._shown.with_unseen
        return {path for path in html if selector or path in unseen or b"askbook-ignore" in self._files.read(path)}

    @cached_property
    def _leaks(self) -> Leaks:
        pages = self._read_pages()
        readable = [path for path in self._hidden | self._with_ignored_parts if format_of(path) in _TEXT_FORMATS]
        hidden = [(path, self._files.read(path).decode(errors="replace")) for path in readable]
        hidden += [(page.path, _body(page)) for page in pages if page.path in self._shown.hidden_files]
        whole = (page.path for page in pages if page.path not in self._hidden and format_of(page.path) in _TEXT_FORMATS)
        shown = ((path, self._trimmed(path).decode(errors="replace")) for path in whole if path in self._files.sizes)
        return Leaks(hidden, chain(shown, ((page.path, _body(page)) for page in self._shown.pages(pages))), self._base)

    def _trimmed(self, path: str) -> bytes:
        """A page loses what the author hides or leaves out, and its menus' links to pages that are withheld."""
        content = self._files.read(path)
        if format_of(path) != "html" or not (self._unlinked or path in self._with_ignored_parts):
            return content
        document = Document(decode_text(content), Budget(self._settings))
        if path in self._shown.with_unseen:
            load_style_sheets(document, path, self._files)
            body = document.first(generator_of(document).content)
            remove_hidden(document, document.root if body is None else body)
            sweep(document.root)
        for link in list(document.root.iter("a", "link")):
            address = link.get("href", "").partition("#")[0]
            is_withheld = (
                address
                and not is_external(address)
                and key_of(linked_file(path, address, self._base)) in self._unlinked
            )
            if is_withheld and next(link.iterancestors("p"), None) is None:
                link.clear(keep_tail=True)  # type: ignore[call-arg]
                link.set("style", "display: none")
        if path in self._with_ignored_parts:
            remove_opted_out(document, self._shown.rules.ignore_selector)
        return etree.tostring(document.root, method="html", encoding="utf-8", doctype="<!doctype html>")


def _body(page: Page) -> str:
    return "\n".join(escape(block.text) for block in page.blocks if not block.level)


def may_serve(path: str, is_site: bool, settings: ReadingSettings) -> bool:
    """A built site is made to be published, but a folder of Markdown may hold anything beside its HTML demos."""
    kind = format_of(path)
    if excluded(path, settings) or is_question_file(path) or path == CONFIG_FILE:
        return False
    if kind and left_out(path, settings) and path not in ("index.html", "404.html"):
        return False
    if kind == "markdown":
        # It may be a draft, unless a generator put it there.
        return is_site and bool(build_folder(path))
    return is_site or kind == "html" or is_asset(path)


def find_file(paths: Collection[str], route: str) -> str | None:
    """The file for a URL's path below the base. Only listed files are found, so no path leads out of the source."""
    stem = route.rstrip("/")
    folder = f"{stem}/" if stem else ""
    candidates = [route, f"{stem}.html", f"{folder}index.html", f"{folder}index.htm"]
    if route.endswith("/"):
        candidates.reverse()
    return next((path for path in candidates if path in paths), None)


def base_path(files: Files, pages: Sequence[str]) -> str:
    """The path that the site was built to be served under, going by the links of its pages to its own files."""
    keys = {key_of(path) for path in files.sizes} - {""}
    votes: Counter[str] = Counter()
    for page in pages[:: len(pages) // _SAMPLED_PAGES + 1]:
        with suppress(SourceError):
            for link in _FROM_ROOT.findall(files.read(page).decode(errors="replace")):
                votes.update(_bases(key_of(path_of_url(link)), keys))
    return quote(votes.most_common(1)[0][0]) if votes else "/"


def _bases(link: str, keys: set[str]) -> Iterator[str]:
    """What is left of a link without the longest ending that names a file, if any does."""
    parts = link.split("/")
    for cut in range(len(parts)):
        if "/".join(parts[cut:]) in keys:
            yield "/".join(["", *parts[:cut], ""])
            return

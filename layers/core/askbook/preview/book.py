"""One state of a source, whose built site is served as a static host would serve it."""

import mimetypes
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from urllib.parse import quote

from askbook.errors import SourceError
from askbook.models.book import Book
from askbook.models.config import CONFIG_FILE
from askbook.preview.leaks import is_asset
from askbook.preview.site import Hidden, SiteFiles, hidden_by
from askbook.reading.book import read_book, survey
from askbook.reading.routes import key_of, path_of_url
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files, is_needed
from askbook.reading.sources.kinds import MIB, PROJECT_ABOVE, format_of
from askbook.reading.sources.selection import build_folder, excluded, is_question_file, left_out
from askbook.serving.http import HTML, HttpReply, content
from askbook.serving.live import OpenEdition
from askbook.settings import Settings
from askbook.settings.reading import ReadingSettings

_NOTHING = Hidden()
_SAMPLED_PAGES = 12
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


class Preview:
    """`base_url` is what the book must be published with, and `edition` the id that it then got."""

    def __init__(self, files: Files, settings: Settings) -> None:
        self._files = files = FrozenFiles(files, settings)
        self._settings = settings
        self.edition: str | None = None
        plan = survey(files, settings)
        # An LMS export's HTML is no site: it has no navigation, styles or due dates.
        self._formats = {
            entry.path: "text" if entry.format == "html" and entry.path in plan.course else entry.format
            for entry in plan.entries
        }
        counts = Counter(self._formats.values())
        built = [path for path, kind in self._formats.items() if kind == "html"]
        # A few HTML files among the Markdown are demos, and do not make the folder a site.
        is_site = counts["html"] > counts["markdown"]
        self.base_url = _base_path(files, built)
        self._base = path_of_url(self.base_url)
        self._served = {path for path in files.sizes if built and _may_serve(path, is_site, settings)}
        self._hidden: tuple[object, Hidden] = (None, _NOTHING)
        self._site = lru_cache(maxsize=2)(self._site_files)

    @cached_property
    def book(self) -> Book:
        return read_book(self._files, self._settings, self.base_url)

    def hidden_by(self, live: OpenEdition) -> Hidden:
        state, known = (live.edition.id, len(live.contents.unopened())), self._hidden
        if self._served and state != known[0]:
            self._hidden = known = (state, hidden_by(live, () if live.edition.id == self.edition else self.book.pages))
        return known[1]

    def file_at(self, path: str) -> str | None:
        """Only listed files are found, so no path leads out of the source."""
        if not f"{path}/".startswith(self._base):
            return None
        route = path[len(self._base) :]
        stem = route.rstrip("/")
        folder = f"{stem}/" if stem else ""
        candidates = [route, f"{stem}.html", f"{folder}index.html", f"{folder}index.htm"]
        if route.endswith("/"):
            candidates.reverse()
        return next((file for file in candidates if file in self._served), None)

    def is_home(self, path: str) -> bool:
        return path in ("/", self._base)

    def reply(self, path: str, hidden: Hidden = _NOTHING) -> HttpReply | None:
        """None if there is no such file, or readers may not have it."""
        if path == "/" != self._base:
            return self.reply(self._base, hidden) and redirect(self._base)
        try:
            if (file := self.file_at(path)) is None or (data := self._site(hidden).read(file)) is None:
                return None
            reply = content(HTML, decode_text(data)) if format_of(file) == "html" else content(_type_of(file), data)
        except SourceError:
            return None  # The file was changed or deleted after it was listed.
        # A page's relative links work only from the folder that its file is in.
        depth = path.count("/") - self._base.count("/")
        if depth != file.count("/"):
            return redirect(f"{path}/" if depth < file.count("/") else path.rstrip("/") or "/")
        return reply.with_headers({"Cache-Control": "private, no-cache"})

    def missing(self, hidden: Hidden = _NOTHING) -> HttpReply | None:
        own = self.reply(f"{self._base}404.html", hidden) if "404.html" in self._served else None
        return own and own._replace(status=404)

    def _site_files(self, hidden: Hidden) -> SiteFiles:
        return SiteFiles(self._files, self._formats, lambda: self.book.pages, hidden, self._base, self._settings)


def redirect(path: str) -> HttpReply:
    """`path` is not yet percent-encoded."""
    return HttpReply(302, {"Location": quote(path)})


def _type_of(file: str) -> str:
    kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
    return f"{kind}; charset=utf-8" if kind in ("text/plain", "text/vtt") else kind


def _may_serve(path: str, is_site: bool, settings: ReadingSettings) -> bool:
    """A built site is made to be published, but a folder of Markdown may hold anything beside its HTML demos."""
    kind = format_of(path)
    if excluded(path, settings) or is_question_file(path) or path == CONFIG_FILE or path.startswith(PROJECT_ABOVE):
        return False
    if kind and left_out(path, settings) and path not in ("index.html", "404.html"):
        return False
    if kind == "markdown":
        # It may be a draft, unless a generator put it there.
        return is_site and bool(build_folder(path))
    return is_site or kind == "html" or is_asset(path)


def _base_path(files: Files, pages: Sequence[str]) -> str:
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

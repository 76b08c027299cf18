"""One state of a source, and the file of its built site that is at each path."""

from collections import Counter
from functools import cached_property, lru_cache

from askbook.api.server import HttpReply
from askbook.errors import SourceError
from askbook.models.book import Book
from askbook.preview.replies import file_reply, redirect
from askbook.preview.shown import Shown, shown_by
from askbook.preview.site import FrozenFiles, SiteFiles, base_path, find_file, may_serve
from askbook.reading.book import read_book, survey
from askbook.reading.routes import path_of_url
from askbook.reading.sources.files import Files
from askbook.serving.live import OpenEdition
from askbook.settings import Settings

_EVERYTHING = Shown()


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
        self.base_url = base_path(files, built)
        self._base = path_of_url(self.base_url)
        self._served = {path for path in files.sizes if built and may_serve(path, is_site, settings)}
        self._shown: tuple[object, Shown] = (None, _EVERYTHING)
        self._site = lru_cache(maxsize=2)(self._site_files)

    @cached_property
    def book(self) -> Book:
        return read_book(self._files, self._settings, self.base_url)

    def shown_by(self, live: OpenEdition) -> Shown:
        state, known = (live.edition.id, len(live.contents.unopened())), self._shown
        if self._served and state != known[0]:
            read_source = None if live.edition.id == self.edition else lambda: self.book.pages
            self._shown = known = (state, shown_by(live, read_source))
        return known[1]

    def has(self, path: str) -> bool:
        return self._site_file(path) is not None

    def is_home(self, path: str) -> bool:
        return path in ("/", self._base)

    def reply(self, path: str, shown: Shown = _EVERYTHING) -> HttpReply | None:
        """None if there is no such file, or readers may not have it."""
        try:
            return self._from_site(path, shown) or self._to_base(path, shown)
        except SourceError:
            # The file was changed or deleted after it was listed.
            return None

    def missing(self, shown: Shown = _EVERYTHING) -> HttpReply | None:
        own = self.reply(f"{self._base}404.html", shown) if "404.html" in self._served else None
        return own and own._replace(status=404)

    def _site_files(self, shown: Shown) -> SiteFiles:
        return SiteFiles(self._files, self._formats, lambda: self.book.pages, shown, self._base, self._settings)

    def _site_file(self, path: str) -> str | None:
        return find_file(self._served, path[len(self._base) :]) if f"{path}/".startswith(self._base) else None

    def _from_site(self, path: str, shown: Shown) -> HttpReply | None:
        if (found := self._site_file(path)) is None or (content := self._site(shown).read(found)) is None:
            return None
        # A page's relative links work only from the folder that its file is in.
        depth = path.count("/") - self._base.count("/")
        if depth != found.count("/"):
            return redirect(f"{path}/" if depth < found.count("/") else path.rstrip("/") or "/")
        return file_reply(found, content)

    def _to_base(self, path: str, shown: Shown) -> HttpReply | None:
        return redirect(self._base) if path == "/" != self._base and self._from_site(self._base, shown) else None

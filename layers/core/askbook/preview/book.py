"""One state of a source, and what it shows at each path: a file of a built site, or a plain page."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

from askbook.api.server import HttpReply
from askbook.errors import SourceError
from askbook.models.book import Book, Page
from askbook.preview.chapters import Article, chapters_of
from askbook.preview.epub import Epub
from askbook.preview.plain import missing_page, plain_page
from askbook.preview.replies import FILES, file_reply, page_reply, redirect
from askbook.preview.shown import Shown, shown_by
from askbook.preview.site import FrozenFiles, SiteFiles, base_path, find_file, may_serve
from askbook.reading.book import read_book, survey
from askbook.reading.routes import key_of, path_of_url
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
        self._formats = {entry.path: entry.format for entry in survey(files, settings).entries}
        counts = Counter(self._formats.values())
        self._built = [path for path, kind in self._formats.items() if kind == "html"]
        # A few HTML files among the Markdown are demos, and do not make the folder a site.
        self._is_site = counts["html"] > counts["markdown"]
        self.base_url = base_path(files, self._built)
        self._base = path_of_url(self.base_url)
        self._served = {path for path in files.sizes if self._built and may_serve(path, self._is_site, settings)}
        self._shown: tuple[object, Shown] = (None, _EVERYTHING)
        self._site = lru_cache(maxsize=2)(self._site_files)
        self._chapters = lru_cache(maxsize=1024)(self._chapters_at)

    @cached_property
    def book(self) -> Book:
        return read_book(self._files, self._settings, self.base_url)

    @cached_property
    def _plain(self) -> dict[str, list[Page]]:
        """The pages that are not HTML, by the key of their URL. A site that has none is not read for this."""
        by_key: dict[str, list[Page]] = {}
        for page in self.book.pages if len(self._built) < len(self._formats) else ():
            if self._formats.get(page.path) != "html":
                by_key.setdefault(key_of(path_of_url(page.url)), []).append(page)
        return by_key

    @cached_property
    def _epubs(self) -> dict[str, Epub]:
        """The EPUB of each page that is a chapter of one."""
        paths = [page.path for pages in self._plain.values() for page in pages]
        found: dict[str, Epub] = {}
        for name in (name for name, kind in self._formats.items() if kind == "epub"):
            if chapters := [path for path in paths if path.startswith(f"{name}/")]:
                found |= dict.fromkeys(chapters, Epub(self._files.read(name), name, self._settings))
        return found

    def load(self) -> None:
        """Read the plain pages now: a large file is not kept, and may change."""
        _ = self._plain, self._epubs

    def shown_by(self, live: OpenEdition) -> Shown:
        state, known = (live.edition.id, len(live.contents.unopened())), self._shown
        if state != known[0]:
            read_source = None if live.edition.id == self.edition else lambda: self.book.pages
            self._shown = known = (state, shown_by(live, read_source))
        return known[1]

    def has(self, path: str) -> bool:
        is_own = path in ("/", self._base) or path.startswith(FILES)
        return is_own or key_of(path) in self._plain or self._site_file(path) is not None

    def reply(self, path: str, shown: Shown = _EVERYTHING) -> HttpReply | None:
        try:
            if path.startswith(FILES):
                return self._original(path.removeprefix(FILES), shown)
            return self._from_site(path, shown) or self._plain_page(path, shown) or self._home(path, shown)
        except SourceError:
            # The file was changed or deleted after it was listed.
            return None

    def missing(self, shown: Shown = _EVERYTHING) -> HttpReply:
        own = self.reply(f"{self._base}404.html", shown) if "404.html" in self._served else None
        return (own or page_reply(missing_page(self._plain_pages(shown))))._replace(status=404)

    def _site_files(self, shown: Shown) -> SiteFiles:
        return SiteFiles(self._files, self._formats, lambda: self.book.pages, shown, self._base, self._settings)

    def _site_file(self, path: str) -> str | None:
        return find_file(self._served, path[len(self._base) :]) if f"{path}/".startswith(self._base) else None

    def _from_site(self, path: str, shown: Shown) -> HttpReply | None:
        if (found := self._site_file(path)) is None:
            return None
        if found in shown.replaced and self._formats.get(found) == "html":
            pages = shown.pages(self.book.pages)
            own = [chapter for page in pages if page.path == found for chapter in chapters_of(page, "html")]
            return page_reply(plain_page(own, pages)) if own else None
        if (content := self._site(shown).read(found)) is None:
            return None
        # A page's relative links work only from the folder that its file is in.
        depth = path.count("/") - self._base.count("/")
        if depth != found.count("/"):
            return redirect(f"{path}/" if depth < found.count("/") else path.rstrip("/") or "/")
        return file_reply(found, content)

    def _plain_pages(self, shown: Shown) -> list[Page]:
        return shown.pages(page for pages in self._plain.values() for page in pages)

    def _plain_page(self, path: str, shown: Shown) -> HttpReply | None:
        chapters = self._chapters(key_of(path), shown) if key_of(path) in self._plain else ()
        return page_reply(plain_page(chapters, self._plain_pages(shown))) if chapters else None

    def _chapters_at(self, key: str, shown: Shown) -> Sequence[Article]:
        pages = shown.pages(self._plain[key])
        marked_up = [page for page in pages if page.path in self._epubs and page.path not in shown.replaced]
        own = self._epubs[marked_up[0].path].chapters(marked_up) if marked_up else []
        by_path = {page.path: [chapter] for page, chapter in zip(marked_up, own, strict=True)}
        return [
            chapter
            for page in pages
            for chapter in by_path.get(page.path)
            or chapters_of(page, "pdf" if self._may_give_pdf(page.path, shown) else "text")
        ]

    def _may_give_pdf(self, path: str, shown: Shown) -> bool:
        """The file would give away whatever of its text is hidden."""
        if self._formats.get(path) != "pdf":
            return False
        is_page = any(page.path == path for page in self.book.pages)
        has_invisible = any(part.path == path and "invisible" in part.what for part in self.book.left_out)
        return is_page and not has_invisible and path not in shown.hidden_files

    def _original(self, path: str, shown: Shown) -> HttpReply | None:
        """A PDF of the book, or a picture that a released chapter of an EPUB shows."""
        if self._may_give_pdf(path, shown):
            return file_reply(path, self._files.read(path))
        keys = (key for key, pages in self._plain.items() if pages[0].path in self._epubs)
        for chapter in (chapter for key in keys for chapter in self._chapters(key, shown)):
            if path in chapter.pictures:
                return file_reply(path, chapter.pictures[path]())
        return None

    def _home(self, path: str, shown: Shown) -> HttpReply | None:
        if path not in ("/", self._base):
            return None
        if path != self._base and self._from_site(self._base, shown):
            return redirect(self._base)
        first = next((path_of_url(page.url) for page in shown.pages(self.book.pages)), path)
        return redirect(first) if first != path else None

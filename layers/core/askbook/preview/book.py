"""One state of a source, and what it shows at each path: a file of a built site, or a plain page."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from askbook.api.server import Reply
from askbook.errors import SourceError
from askbook.models.book import Book, Page
from askbook.preview.chapters import Chapter, chapters_of
from askbook.preview.epub import Epub
from askbook.preview.plain import missing_page, plain_page
from askbook.preview.replies import FILES, file_reply, page_reply, redirect
from askbook.preview.site import base_path, find_file, may_serve
from askbook.preview.unreleased import Unreleased
from askbook.reading.book import read_book, survey
from askbook.reading.routes import key_of, path_of_url
from askbook.reading.sources.files import Files
from askbook.settings import Settings

# The paths of the pages whose release date has not come.
Withheld = frozenset[str]


class Preview:
    """`base_url` is what the book must be published with."""

    def __init__(self, files: Files, settings: Settings) -> None:
        self._files, self._settings = files, settings
        self._formats = {entry.path: entry.format for entry in survey(files, settings).entries}
        counts = Counter(self._formats.values())
        self._built = [path for path, kind in self._formats.items() if kind == "html"]
        # A few HTML files among the Markdown are demos, and do not make the folder a site.
        self._is_site = counts["html"] > counts["markdown"]
        self.base_url = base_path(files, self._built)
        self._base = path_of_url(self.base_url)
        self._served = {path for path in files.sizes if self._built and may_serve(path, self._is_site, settings)}
        self._unreleased = cache(self._unreleased_for)
        self._chapters = cache(self._chapters_at)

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
        """Read the plain pages now, while the source is as it was published."""
        _ = self._plain, self._epubs

    def has(self, path: str) -> bool:
        is_own = path in ("/", self._base) or path.startswith(FILES)
        return is_own or key_of(path) in self._plain or self._site_file(path) is not None

    def reply(self, path: str, withheld: Withheld = frozenset()) -> Reply | None:
        try:
            if path.startswith(FILES):
                return self._original(path.removeprefix(FILES), withheld)
            return self._from_site(path, withheld) or self._plain_page(path, withheld) or self._home(path, withheld)
        except SourceError:
            # The file was deleted after it was listed.
            return None

    def missing(self, withheld: Withheld = frozenset()) -> Reply:
        own = self.reply(f"{self._base}404.html", withheld) if "404.html" in self._served else None
        return (own or page_reply(missing_page(self._shown(withheld))))._replace(status=404)

    def _unreleased_for(self, withheld: Withheld) -> Unreleased:
        unreleased = Unreleased(self.book.pages, withheld)
        pages = (path for path, kind in self._formats.items() if kind in ("html", "markdown"))
        unreleased.withhold_attachments(((path, self._files.read(path)) for path in pages), self._base)
        return unreleased

    def _site_file(self, path: str) -> str | None:
        return find_file(self._served, path[len(self._base) :]) if f"{path}/".startswith(self._base) else None

    def _from_site(self, path: str, withheld: Withheld) -> Reply | None:
        if (found := self._site_file(path)) is None:
            return None
        content = self._files.read(found)
        if withheld and self._unreleased(withheld).would_reveal(found, content):
            return None
        # A page's relative links work only from the folder that its file is in.
        depth = path.count("/") - self._base.count("/")
        if depth != found.count("/"):
            return redirect(f"{path}/" if depth < found.count("/") else path.rstrip("/") or "/")
        return file_reply(found, content)

    def _shown(self, withheld: Withheld) -> list[Page]:
        return [page for pages in self._plain.values() for page in pages if page.path not in withheld]

    def _plain_page(self, path: str, withheld: Withheld) -> Reply | None:
        if not any(page.path not in withheld for page in self._plain.get(key_of(path), ())):
            return None
        return page_reply(plain_page(self._chapters(key_of(path), withheld), self._shown(withheld)))

    def _chapters_at(self, key: str, withheld: Withheld) -> Sequence[Chapter]:
        pages = [page for page in self._plain[key] if page.path not in withheld]
        if pages and pages[0].path in self._epubs:
            return self._epubs[pages[0].path].chapters(pages)
        return [chapter for page in pages for chapter in chapters_of(page, self._formats[page.path])]

    def _original(self, path: str, withheld: Withheld) -> Reply | None:
        """A PDF of the book, or a picture that a released chapter of an EPUB shows."""
        if self._formats.get(path) == "pdf" and any(page.path == path for page in self._shown(withheld)):
            return file_reply(path, self._files.read(path))
        keys = (key for key, pages in self._plain.items() if pages[0].path in self._epubs)
        for chapter in (chapter for key in keys for chapter in self._chapters(key, withheld)):
            if path in chapter.pictures:
                return file_reply(path, chapter.pictures[path]())
        return None

    def _home(self, path: str, withheld: Withheld) -> Reply | None:
        if path not in ("/", self._base):
            return None
        if path != self._base and self._from_site(self._base, withheld):
            return redirect(self._base)
        first = next((path_of_url(page.url) for page in self.book.pages if page.path not in withheld), path)
        return redirect(first) if first != path else None

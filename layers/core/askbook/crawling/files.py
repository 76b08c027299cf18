"""A finished crawl, as files for the readers."""

from collections import defaultdict
from functools import partial

from askbook.crawling.state import Crawl, Saved
from askbook.crawling.urls import Alias, page_key, path_of
from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.ports import Blobs
from askbook.reading.formats.html.styles import file_of_sheet

# If this many different pages name one page as canonical, the site's template is at fault, and all of them are kept.
_FALSE_CLAIMS = 3


class CrawledFiles:
    """`urls` says where readers find each file: where it was downloaded, or else under `base_url`."""

    def __init__(self, crawl: Crawl, blobs: Blobs, prefix: str, base_url: str | None) -> None:
        self._blobs, self._prefix = blobs, prefix
        copies = _copies(crawl)
        self._saved = {name: page for name, page in crawl.pages.items() if page.url not in copies} | crawl.others
        public = Alias(crawl.top, f"{base_url.rstrip('/')}/" if base_url else crawl.top)
        self.urls = {name: public.apply(saved.url) for name, saved in self._saved.items()}
        for url, sheet in crawl.style_sheets.items():
            self._saved[file_of_sheet(url.removeprefix(crawl.top)).lstrip("/")] = sheet
        self.sizes = {name: saved.size for name, saved in self._saved.items()}
        # An exact copy is suspect, since some hosts answer for a missing page with their front page. A page that
        # names another as canonical is not, since the author wrote that link.
        digests = {page.url: page.digest for page in crawl.pages.values()}
        identical = {
            url for url, kept in copies.items() if digests[url] == digests[kept] and page_key(url) != page_key(kept)
        }
        copied = [
            Skipped(path=url, reason=f"it is a copy of {path_of(kept)}", suspect=url in identical)
            for url, kept in copies.items()
        ]
        self.skipped = tuple(
            skip.model_copy(update={"path": path_of(public.apply(skip.path))}) for skip in (*crawl.skipped, *copied)
        )

    def read(self, path: str) -> bytes:
        data = self._blobs.get(self._prefix + self._saved[path].digest)
        if data is None:
            raise SourceError("its downloaded copy is gone; publish again")
        return data


def _copies(crawl: Crawl) -> dict[str, str]:
    """Maps the address of each copy to the address of the page that is kept."""
    distinct: dict[str, Saved] = {}
    for page in sorted(crawl.pages.values(), key=partial(_preference, crawl)):
        distinct.setdefault(page.digest, page)
    copies = {page.url: distinct[page.digest].url for page in crawl.pages.values() if distinct[page.digest] != page}
    originals = {page_key(page.url): page for page in distinct.values() if _is_canonical(crawl, page)}
    claims: defaultdict[str, list[Saved]] = defaultdict(list)
    for page in distinct.values():
        if not _is_canonical(crawl, page):
            claims[_canonical_key(crawl, page)].append(page)
    for key, pages in claims.items():
        if key in originals and len(pages) < _FALSE_CLAIMS:
            copies.update((page.url, originals[key].url) for page in pages)
    return copies


def _preference(crawl: Crawl, page: Saved) -> tuple[bool, bool]:
    """Among equal pages, the canonical one; then one with a name of its own, which is what a book's menu lists."""
    name = path_of(page.url).rpartition("/")[2]
    return not _is_canonical(crawl, page), name == "index.html" or not name.endswith(".html")


def _is_canonical(crawl: Crawl, page: Saved) -> bool:
    return _canonical_key(crawl, page) == page_key(page.url)


def _canonical_key(crawl: Crawl, page: Saved) -> str:
    url = page.canonical or page.url
    return page_key(crawl.alias.apply(url) if crawl.alias else url)

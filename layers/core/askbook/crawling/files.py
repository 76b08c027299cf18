"""A finished crawl, as files for the readers."""

from collections import defaultdict

from askbook.crawling.state import Crawl, Saved
from askbook.crawling.urls import Alias, page_key, path_of
from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.ports import Blobs

# When this many different pages call one page canonical, the site's template is wrong and they are not copies.
_FALSE_CLAIMS = 3


class CrawledFiles:
    """`urls` says where readers find each file: where it was downloaded, or else under `base_url`."""

    def __init__(self, crawl: Crawl, blobs: Blobs, prefix: str, base_url: str | None) -> None:
        self._blobs, self._prefix = blobs, prefix
        copies = _copies(crawl)
        self._saved = {name: page for name, page in crawl.pages.items() if page.url not in copies} | crawl.others
        self.sizes = {name: saved.size for name, saved in self._saved.items()}
        public = Alias(crawl.top, f"{base_url.rstrip('/')}/" if base_url else crawl.top)
        self.urls = {name: public.apply(saved.url) for name, saved in self._saved.items()}
        copied = [Skipped(path=url, reason=f"it is a copy of {path_of(kept)}") for url, kept in copies.items()]
        self.skipped = tuple(
            skip.model_copy(update={"path": path_of(public.apply(skip.path))}) for skip in (*crawl.skipped, *copied)
        )

    def read(self, path: str) -> bytes:
        data = self._blobs.get(self._prefix + self._saved[path].digest)
        if data is None:
            raise SourceError("its downloaded copy is gone; publish again")
        return data


def _copies(crawl: Crawl) -> dict[str, str]:
    """The address of each page that repeats another, with that other's."""
    copies: dict[str, str] = {}
    originals: dict[str, Saved] = {}
    for page in sorted(crawl.pages.values(), key=lambda page: path_of(page.url) != path_of(page.canonical or "")):
        first = originals.setdefault(page_key(page.url), page)
        if first is not page and first.digest == page.digest:
            copies[page.url] = first.url
    claims: defaultdict[str, list[Saved]] = defaultdict(list)
    for page in crawl.pages.values():
        if page.url not in copies and (key := _canonical_key(crawl, page)) != page_key(page.url):
            claims[key].append(page)
    for key, pages in claims.items():
        original = originals.get(key)
        if original and _canonical_key(crawl, original) == key and len({page.digest for page in pages}) < _FALSE_CLAIMS:
            copies.update((page.url, original.url) for page in pages)
    return copies


def _canonical_key(crawl: Crawl, page: Saved) -> str:
    url = page.canonical or page.url
    return page_key(crawl.alias.apply(url) if crawl.alias else url)

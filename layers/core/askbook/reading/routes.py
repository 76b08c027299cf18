"""Paths, the URLs that a site gives them, and the links between them."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import quote, unquote, urlsplit

from askbook.errors import SourceError

_PAGE_SUFFIX = re.compile(r"\.(x?html?|mdx?|markdown|mdown|mkd|qmd|rmd|ipynb)$", re.IGNORECASE)
# Like Docusaurus, this leaves dates and versions such as `2024-05-notes` and `1.2-setup` alone.
_NUMBER_PREFIX = re.compile(r"(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")


def without_number_prefix(name: str) -> str:
    match = _NUMBER_PREFIX.match(name)
    return name[match.end() :] if match else name


def file_of(page: str) -> str:
    """The file that holds the page. It differs from the page's path only for an EPUB's chapter."""
    return re.split(r"(?i)(?<=\.epub)/", page)[0]


def is_index(path: str) -> bool:
    return posixpath.basename(path).lower().partition(".")[0] in ("index", "_index", "readme")


def key_of(path: str) -> str:
    """The same for `a/b.html`, `a/b/index.html`, `a/b.md` and `/a/b/`."""
    return re.sub(r"(^|/)(_?index|README)$", "", _PAGE_SUFFIX.sub("", path)).strip("/")


def path_of_url(url: str) -> str:
    try:
        return unquote(urlsplit(url).path)
    except ValueError:
        return ""


def target_of(href: str, page: str) -> str:
    """The key of the page that a link on `page` leads to."""
    path = path_of_url(href)
    if not path:
        return key_of(page)
    return key_of(posixpath.normpath(posixpath.join("/", posixpath.dirname(page), path)))


def is_external(href: str) -> bool:
    return bool(re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//", href))


class Locator:
    """Finds the page that a link means, though only one of the two may carry the site's base path."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """`names` pairs each key with the path of its page."""
        self._exact: dict[str, str] = {}
        self._endings: dict[str, set[str]] = {}
        for key, path in names:
            self._exact.setdefault(key, path)
            for ending in _endings(key)[1:]:
                self._endings.setdefault(ending, set()).add(path)

    def find(self, key: str) -> str | None:
        for ending in _endings(key):
            if ending in self._exact:
                return self._exact[ending]
            if len(paths := self._endings.get(ending, ())) == 1 and (ending == key or "/" in ending):
                return next(iter(paths))
        return None


def _endings(key: str) -> list[str]:
    parts = key.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def route_of_html(path: str, canonical: str) -> str:
    """The file's URL, spelt as its canonical link spells it if that is a link to this file."""
    route = re.sub(r"(^|/)index\.html?$", r"\1", path)
    key, spelt = key_of(path), path_of_url(canonical)
    for form in (key, f"{key}/", path):
        if key and canonical.startswith(("http", "/")) and spelt.endswith(f"/{form}"):
            return form
    return route


def file_of_route(route: str) -> str:
    """The file that a static site would serve a page from."""
    path = f"{route}index.html" if route.endswith("/") or not route else route
    return path if path.lower().endswith((".html", ".htm", ".xhtml")) else f"{path}.html"


def shown_path(path: str, url: str | None) -> str:
    """A downloaded file goes by the path of its URL."""
    return urlsplit(url).path if url else path


def checked_base_url(base_url: str | None) -> str | None:
    if not base_url:
        return None
    if not re.fullmatch(r"(https?://[^/\s?#]+|(?=/))[^\s?#]*", base_url, re.IGNORECASE):
        raise SourceError(f"The base URL {base_url!r} is not an address such as https://example.org/book/. Correct it.")
    return base_url.rstrip("/") + "/"


def url_of(route: str, base_url: str | None) -> str:
    return (base_url or "/") + quote(route, safe="/@:+,=")


def natural_key(path: str) -> list[tuple[int, int, str]]:
    """Sorts `ch2` before `ch10`."""
    parts = re.findall(r"(\d{1,18})|(\D+)", path.lower())
    return [(0, int(number), "") if number else (1, 0, text) for number, text in parts]

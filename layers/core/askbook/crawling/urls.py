"""Addresses: one spelling for each, and whether one is within a site."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

from askbook.reading.routes import file_of_route

_DEFAULT_PORTS = {"http": 80, "https": 443}
_LONGEST = 2000
_INDEX = re.compile(r"(/index)?(\.x?html?)?/?$", re.IGNORECASE)
_HIDDEN_STEP_UP = re.compile(r"(^|[/\\])\.\.([/\\;]|$)")


@dataclass(frozen=True)
class Alias:
    """Two names for one folder: what is under `named` is found under `served`."""

    named: str
    served: str

    def apply(self, url: str) -> str:
        inside = within(self.named, url)
        return self.served + inside[len(self.named) :] if inside else url


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def normalise(reference: str, base: str = "") -> str | None:
    """The absolute address without its fragment. None unless it is plain HTTP(S), with no user name."""
    try:
        parts = urlsplit(urljoin(base, reference.strip()))
        port, host = parts.port, parts.hostname
        path, query = _plain_path(parts.path), quote(parts.query, safe="%=&+/:,;@?")
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not host or "@" in parts.netloc or path is None:
        return None
    host = f"[{host}]" if ":" in host else host
    netloc = host if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{host}:{port}"
    url = urlunsplit((parts.scheme, netloc, path, query, ""))
    return url if len(url) <= _LONGEST else None


def _plain_path(path: str) -> str | None:
    """Resolves "." and "..". Otherwise /book/../admin would pass as being under /book/."""
    steps = [
        quote(unquote(step, errors="surrogateescape"), "!$&'()*+,;=:@", errors="surrogateescape")
        for step in path.split("/")
    ]
    plain = posixpath.normpath("/" + "/".join(filter(None, steps)))
    plain += "/" if plain != "/" and steps[-1] in ("", ".", "..") else ""
    return None if _HIDDEN_STEP_UP.search(unquote(plain)) else plain


def origin_of(url: str) -> str:
    """Scheme, host and port, with a closing slash."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/"


def path_of(url: str) -> str:
    return urlsplit(url).path


def without_query(url: str) -> str:
    return url.partition("?")[0]


def folder_of(url: str) -> str:
    return without_query(url).rpartition("/")[0] + "/"


def secured(url: str) -> str:
    return re.sub("^http:", "https:", url)


def within(top: str, url: str) -> str | None:
    """The address, if it is at or under the folder `top`. A plain-HTTP link to a secure site counts, made secure."""
    url = secured(url) if top.startswith("https:") else url
    return url if url.startswith(top) or without_query(url) == top.removesuffix("/") else None


def page_key(url: str) -> str:
    """The same for `/a`, `/a/`, `/a.html` and `/a/index.html`, on any host."""
    parts = urlsplit(url)
    return f"{_INDEX.sub('', parts.path, count=1)}?{parts.query}"


def file_name(top: str, url: str) -> str:
    """The file that a static site would serve the page from, so that relative links mean what they did."""
    address, _, query = url.partition("?")
    path = unquote(address[len(top) :])
    if query:
        path = f"{file_of_route(path) if path.endswith('/') or not path else path}@{quote(query, safe='=&')}"
    return file_of_route(path)

"""Where an HTML page leads."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lxml import etree

from askbook.crawling.urls import normalise, without_query

_REFRESH_TARGET = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Links:
    """`parts` are the targets of frames and meta refreshes. No sitemap lists them, so they are always followed."""

    canonical: str | None
    pages: tuple[str, ...]
    parts: tuple[str, ...]
    styles: tuple[str, ...]


class _Collector:
    """A parser's target. Unlike a tree, it sees tags at any depth and after the closing `</html>`."""

    def __init__(self) -> None:
        self.found: defaultdict[str, list[str]] = defaultdict(list)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        relations = attributes.get("rel", "").lower().split() if tag == "link" else []
        if tag in ("a", "area") or "next" in relations:
            self._add("pages", attributes.get("href"))
        elif tag == "base" or "canonical" in relations:
            self._add("base" if tag == "base" else "canonical", attributes.get("href"))
        elif "stylesheet" in relations and "alternate" not in relations and attributes.get("media") != "print":
            self._add("styles", attributes.get("href"))
        elif tag in ("iframe", "frame"):
            self._add("parts", attributes.get("src"))
        elif tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            self._add("parts", match[1] if (match := _REFRESH_TARGET.search(attributes.get("content", ""))) else None)

    def close(self) -> None:
        """lxml requires this method of a target."""

    def _add(self, kind: str, reference: str | None) -> None:
        if reference:
            self.found[kind].append(reference)


def links_of(html: str, url: str) -> Links:
    collector = _Collector()
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, target=collector)  # type: ignore[arg-type]
    etree.fromstring(html.encode() or b" ", parser)
    found = collector.found
    base = next((normalise(href, url) for href in found["base"]), None) or url
    canonical = next((normalise(href, base) for href in found["canonical"]), None)
    return Links(canonical, *(_addresses(found[kind], base) for kind in ("pages", "parts", "styles")))


def _addresses(references: Iterable[str], base: str) -> tuple[str, ...]:
    """Queries are dropped: on a book's site they choose a tab, a search or a theme, and are endless in number."""
    distinct = dict.fromkeys(reference.partition("#")[0] for reference in references)
    return tuple(dict.fromkeys(without_query(url) for reference in distinct if (url := normalise(reference, base))))

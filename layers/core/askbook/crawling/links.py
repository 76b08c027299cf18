"""Where an HTML page leads."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree

from askbook.crawling.urls import normalise, without_query

_REFRESH_TARGET = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Links:
    """`parts` are frames and meta refreshes: no sitemap lists them, but the page is not whole without them."""

    title: str = ""
    canonical: str | None = None
    pages: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


def links_of(html: str, url: str) -> Links:
    root = (
        etree.fromstring(html.encode(), etree.HTMLParser(encoding="utf-8", no_network=True)) if html.strip() else None
    )
    if root is None:
        return Links()

    def values(attribute: str, *tags: str, rel: str | None = None) -> list[str]:
        return [
            value
            for element in root.iter(*tags)
            if (value := element.get(attribute)) and (rel is None or rel in element.get("rel", "").lower().split())
        ]

    base = next((normalise(href, url) for href in values("href", "base")), None) or url
    refreshes = [
        match[1]
        for meta in root.iter("meta")
        if meta.get("http-equiv", "").lower() == "refresh"
        and (match := _REFRESH_TARGET.search(meta.get("content", "")))
    ]
    return Links(
        title=(root.findtext(".//title") or "").strip()[:200],
        canonical=next((normalise(href, base) for href in values("href", "link", rel="canonical")), None),
        pages=_addresses([*values("href", "a", "area"), *values("href", "link", rel="next")], base),
        parts=_addresses([*values("src", "iframe", "frame"), *refreshes], base),
    )


def _addresses(references: Iterable[str], base: str) -> tuple[str, ...]:
    """Without queries, which on a book's site choose a tab, a search or a theme and have no end."""
    distinct = dict.fromkeys(reference.partition("#")[0] for reference in references)
    return tuple(dict.fromkeys(without_query(url) for reference in distinct if (url := normalise(reference, base))))

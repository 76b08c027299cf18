"""The URL that Hugo gives a page."""

import posixpath
import re

from askbook.reading.plan import SiteLayout

_TOKEN = re.compile(r":([a-z]+)(?:\[(\w*)(:?)(\w*)\])?")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_KNOWN = re.compile(r"year|month|day|sections?|title|slug|(slugor)?(filename|contentbasename)")


def unknown_tokens(pattern: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(pattern) if not _KNOWN.fullmatch(token[1])]


def hugo_route(source: str, site: SiteLayout, fields: dict[str, str]) -> str:
    """`source` is the page's path from the content folder."""
    *folders, name = posixpath.splitext(source)[0].split("/")
    is_section = name == "_index"
    if name == "index" and folders:
        name = folders.pop()
    elif is_section:
        name = "".join(folders[-1:])
    values = _values(folders, name, site, fields)
    if (url := fields.get("url")) and not unknown_tokens(url):
        route = _filled_in(url, values).lstrip("/")
        return route + "/" * bool(route and not route.endswith("/") and not posixpath.splitext(route)[1])
    top = folders[0].lower() if folders else "/"
    pattern = site.permalinks.get(f"{'section' if is_section else 'page'}.{top}")
    if pattern and (folders or not is_section):
        parts = _filled_in(pattern, values).split("/")
    else:
        own = [] if is_section or name == "index" else [fields.get("slug") or name]
        parts = [_urlized(part, site) for part in (*folders, *own)]
    route = "/".join(filter(None, parts))
    return route + ("/" if site.pretty_urls or is_section else ".html") * bool(route)


def _values(folders: list[str], name: str, site: SiteLayout, fields: dict[str, str]) -> dict[str, list[str]]:
    """What each token stands for. A folder below the top ones is a section only if it has an `_index.md`."""
    depth = max((end for end in range(1, len(folders) + 1) if "/".join(folders[:end]) in site.sections), default=1)
    slug, title = fields.get("slug"), fields.get("title", "")
    date = _DATE.match(fields.get("date", ""))
    words = {"title": title, "slug": slug or title, "filename": name, "contentbasename": name}
    words |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name)
    words |= zip(("year", "month", "day"), date.groups() if date else ("1", "01", "01"), strict=True)
    values = {token: [word] for token, word in words.items()} | {"section": folders[:1], "sections": folders[:depth]}
    return {token: [_urlized(part, site) for part in parts] for token, parts in values.items()}


def _filled_in(pattern: str, values: dict[str, list[str]]) -> str:
    def value(token: re.Match[str]) -> str:
        parts = values[token[1]]
        start, end = _index(token[2]), _index(token[4])
        return "/".join(parts[start:end] if token[3] or start is None else parts[start:][:1])

    return _TOKEN.sub(value, pattern)


def _index(text: str | None) -> int | None:
    return -1 if text == "last" else int(text[:9]) if text and text.isdecimal() else None


def _urlized(text: str, site: SiteLayout) -> str:
    text = "-".join(re.sub(r"[^\w\s./~@-]", "", text).split())
    return text if site.keeps_case else text.lower()

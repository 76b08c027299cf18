"""The URL that each generator gives a page, and the id that it makes from a heading's text."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from askbook.reading.plan import SiteLayout, SiteTool, SourceFile
from askbook.reading.routes import is_index, without_number_prefix

# In Hugo's permalinks.
_TOKEN = re.compile(r":([a-z]+)(?:\[(\w*)(:?)(\w*)\])?")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_KNOWN = re.compile(r"year|month|day|sections?|title|slug|(slugor)?(filename|contentbasename)")


def _parts(entry: SourceFile, site: SiteLayout, fields: dict[str, str]) -> list[str]:
    parts = posixpath.splitext(entry.source)[0].split("/")
    if site.number_prefixes and fields.get("parse_number_prefixes", "").lower() != "false":
        return [without_number_prefix(part) for part in parts]
    if site.tool == "starlight":
        return [re.sub(r"[^\w-]", "", part.lower().replace(" ", "-")) for part in parts]
    return parts


def document_id(entry: SourceFile, site: SiteLayout, fields: dict[str, str]) -> str:
    """The name by which a sidebar refers to the page."""
    *folders, name = _parts(entry, site, fields)
    return "/".join([*folders, fields.get("id") or name])


def route_of_source(entry: SourceFile, site: SiteLayout, fields: dict[str, str]) -> str:
    if site.tool == "hugo":
        return entry.route + _hugo_route(entry.source, site, fields)
    *folders, name = _parts(entry, site, fields)
    like_docusaurus = site.tool in (None, "docusaurus")
    written = posixpath.splitext(entry.source)[0].lower().split("/")
    is_folder_page = is_index(entry.source) or (like_docusaurus and written[-2:-1] == written[-1:])
    if (slug := fields.get("slug")) and site.tool in (None, "docusaurus", "starlight"):
        route = posixpath.join("/", *(folders if like_docusaurus else []), slug)
        route = posixpath.normpath(route).lstrip("/") + "/" * route.endswith("/")
    elif is_folder_page and not (site.tool == "vitepress" and name.lower() == "readme"):
        route = "".join(f"{folder}/" for folder in folders)
    else:
        route = "/".join([*folders, (like_docusaurus and fields.get("id")) or name]) + ".html" * (not site.pretty_urls)
    route = entry.route + route.lstrip("/")
    if site.trailing_slash is None or not route.strip("/") or not site.pretty_urls:
        return route
    return route.rstrip("/") + "/" * site.trailing_slash


def unknown_tokens(pattern: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(pattern) if not _KNOWN.fullmatch(token[1])]


def _hugo_route(source: str, site: SiteLayout, fields: dict[str, str]) -> str:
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


def _github(text: str) -> str:
    kept = (letter for letter in text.lower() if letter in " -_" or unicodedata.category(letter)[0] in "LNM")
    return "".join(letter for letter in kept if unicodedata.category(letter) != "No").replace(" ", "-")


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower()


def _python_markdown(text: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _unaccented(text), flags=re.ASCII).strip())


def _vitepress(text: str) -> str:
    slug = re.sub(r"""[\s~`!@#$%^&*()\-_+=[\]{}|\\;:"'“”‘’<>,.?/]+""", "-", _unaccented(text)).strip("-")
    return f"_{slug}" if slug[:1].isdigit() else slug


def _pandoc(text: str) -> str:
    return re.sub(r"^[\W\d_]+", "", "-".join(re.sub(r"[^\w\s.-]", "", text.lower()).split())) or "section"


def _docutils(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", _unaccented(text)).lstrip("-0123456789").rstrip("-")


_STYLES: dict[SiteTool | None, Callable[[str], str]] = {
    "mkdocs": _python_markdown,
    "vitepress": _vitepress,
    "quarto": _pandoc,
    "bookdown": _pandoc,
    "jupyter-book": _docutils,
}


def slug_of(heading: str, tool: SiteTool | None, used: Counter[str]) -> str:
    """`used` counts the slugs of the page so far. A repeated one gets a number."""
    slug = base = _STYLES.get(tool, _github)(heading)
    while slug in used:
        slug = f"{base}{'_' if tool == 'mkdocs' else '-'}{used[base]}"
        used[base] += 1
    used[slug] = 1
    return slug

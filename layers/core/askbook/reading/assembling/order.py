"""How pages follow and refer to each other: reading order, from next links, menus and names, and their links."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import urlsplit

from askbook.reading.plan import MenuItem, ParsedPage, Plan
from askbook.reading.routes import (
    Locator,
    file_of,
    is_external,
    is_index,
    key_of,
    natural_key,
    target_of,
    without_number_prefix,
)

_OPENING = re.compile(r"intro(duction)?|preface|foreword|welcome|overview", re.IGNORECASE)
_CLOSING = re.compile(r"appendi(x|ces).*|glossary|bibliography|references|colophon", re.IGNORECASE)


def locator_for(plan: Plan, pages: Sequence[ParsedPage]) -> Locator:
    """Knows a page by its id, by its file and by its route."""
    names = [(key_of(page.name), page.path) for page in pages if page.name]
    names += [(key_of(entry.source), entry.path) for entry in plan.entries]
    return Locator([*names, *((key_of(page.route), page.path) for page in pages)])


def merged_menu(menus: Iterable[Sequence[MenuItem]], locator: Locator) -> dict[str, tuple[str, ...]]:
    """Each page's menu labels, in order. A sidebar may show only its open part, so all pages' menus are merged."""
    trails: dict[str, tuple[str, ...]] = {}
    order: list[str] = []
    for menu in sorted(menus, key=len, reverse=True):
        items = [(path, item.trail) for item in menu if (path := locator.find(item.target))]
        last_known = max((index for index, (path, _) in enumerate(items) if path in trails), default=0)
        for index, (path, trail) in enumerate(items):
            if path not in trails:
                # A new page that this menu lists before a known one goes after its predecessor. Any other goes last.
                order.insert(order.index(items[index - 1][0]) + 1 if 0 < index < last_known else len(order), path)
                trails[path] = trail
    return {path: trails[path] for path in order}


def in_reading_order(
    pages: Sequence[ParsedPage], plan: Plan, menu: Iterable[str], following: Mapping[str, str]
) -> list[ParsedPage]:
    by_path = {page.path: page for page in pages}
    order_in_file = {page.path: index for index, page in enumerate(pages)}
    rank = {path: index for index, path in enumerate(menu)}
    folder_ranks, files = _folder_ranks(plan), {entry.path for entry in plan.entries}

    def sort_key(path: str) -> tuple[object, ...]:
        page, position = by_path.get(path), order_in_file.get(path, 0)
        # The later pages of a file go with its first.
        path = path if path in files else path.rpartition("#")[0] or path
        is_home = is_index(path) and "/" not in path
        listed = rank.get(path, next((at for name, at in folder_ranks if name in _plain_folder(path)), len(rank)))
        return (not is_home, listed, _name_key(path, page, plan), position)

    paths = sorted({*by_path, *following}, key=sort_key)
    followers = {after for before, after in following.items() if after != before}
    starts = [path for path in paths if path not in followers and (path in following or path in rank or is_index(path))]
    ordered: dict[str, None] = {}
    for start in [*starts, *paths] if following else paths:
        step: str | None = start
        while step is not None and step not in ordered:
            ordered[step], step = None, following.get(step)
    return [by_path[path] for path in ordered if path in by_path]


def _plain_folder(path: str) -> str:
    return "/" + "".join(f"{without_number_prefix(name)}/" for name in path.split("/")[:-1])


def _folder_ranks(plan: Plan) -> list[tuple[str, float]]:
    """A sidebar may name a whole folder, to be filled in by the generator."""
    folders = {_plain_folder(entry.source) for entry in plan.entries}
    ranks: list[tuple[str, float]] = []
    for index, name in enumerate(_plain_folder(f"{item.target}/") for item in plan.menu):
        if name in folders and name != "/":
            ranks.append((name, index - len(ranks) - 0.5))  # Between the pages that the menu lists on either side.
    return ranks


def _name_key(path: str, page: ParsedPage | None, plan: Plan) -> list[tuple[object, ...]]:
    """At each level: the folder's own page, then by position or number prefix, then by name."""
    names = file_of(path).split("/")
    key: list[tuple[object, ...]] = []
    for depth, name in enumerate(names, 1):
        is_file = depth == len(names)
        folder_position, _ = plan.folders.get("/".join(names[:depth]), (None, ""))
        position = page.position if page and is_file else folder_position
        stem = posixpath.splitext(name)[0] if is_file else name
        if position is None and (prefix := re.match(r"\d{1,9}", stem)):
            position = float(prefix[0])
        if is_file and (is_index(name) or [stem] == names[-2:-1]):
            group = 0
        elif position is not None:
            group = 2
        else:
            group = 1 if _OPENING.fullmatch(stem) else 4 if _CLOSING.fullmatch(stem) else 3
        key.append((group, position or 0, natural_key(stem)))
    return key


def links_between(pages: Sequence[ParsedPage], base_url: str | None) -> dict[str, list[str]]:
    """For each page, the paths of the other pages that its text links to, in the order of first mention."""
    locator = Locator((key_of(getattr(page, name)), page.path) for name in ("path", "route") for page in pages)

    def find(href: str, page: ParsedPage) -> str | None:
        if is_external(href) and not _same_host(href, page.url or base_url or ""):
            return None
        return locator.find(target_of(href, page.path)) or locator.find(target_of(href, page.route))

    found = {page.path: dict.fromkeys(find(href, page) for href in page.links) for page in pages}
    return {path: [target for target in targets if target and target != path] for path, targets in found.items()}


def _same_host(href: str, site: str) -> bool:
    try:
        return urlsplit(href).netloc.lower() == urlsplit(site).netloc.lower() != ""
    except ValueError:
        return False

"""Whether students may see an item of an LMS export, and from when.

A state or a date that is not understood hides its item.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from askbook.reading.formats.xml import Element, name_of, number, text_of
from askbook.reading.sources.course import ALWAYS

FILES, PAGES = "web_resources/", "wiki_content/"
# The folders of Canvas's own tabs, by each tab's id.
_TABS = {"2": PAGES, "11": FILES}
_PUBLISHED = {"active", "published", "available", "locked", "post_delayed"}

# The values of the elements, attributes or <meta> tags that describe an item, by name.
Facts = defaultdict[str, list[str]]


@dataclass(frozen=True, order=True)
class Access:
    """Why students may not see something, or else when they may. The least of several is the first to open."""

    hidden: str = ""
    opens_at: datetime = ALWAYS

    def __and__(self, other: "Access") -> "Access":
        return Access(self.hidden or other.hidden, max(self.opens_at, other.opens_at))


class Placement(NamedTuple):
    """A resource's place in a module. It `is_gated` if a student must first do other work to reach it."""

    access: Access
    is_gated: bool
    resource: str
    trail: tuple[str, ...]


def placements(manifest: Element, modules: Element) -> Iterator[Placement]:
    """From Canvas's own list of modules, and then from the manifest for the resources that this list lacks."""
    known: dict[str, Access] = {}
    named, filled = set(), set()
    for module in _in_order(modules, "module"):
        facts = facts_of(*(part for part in module if not len(part)))
        access = access_of(facts)
        if access.hidden or (is_set(facts, "locked") and not facts["unlock_at"]):
            access = Access("its module is unpublished or locked")
        before = [known.get(text_of(one, "identifierref"), Access()) for one in module.iter("{*}prerequisite")]
        access &= Access(opens_at=max((one.opens_at for one in before), default=ALWAYS))
        known[module.get("identifier", "")] = access
        is_gated = bool(before) or is_set(facts, "require_sequential_progress")
        for item in _in_order(module, "item"):
            named.add(name := text_of(item, "identifierref"))
            filled.add(module.get("identifier"))
            trail = text_of(module, "title"), text_of(item, "title")
            yield Placement(access & access_of(facts_of(item)), is_gated, name, trail)
    for item in manifest.iterfind("{*}organizations//{*}item[@identifierref]"):
        line, access = [*reversed(list(item.iterancestors("{*}item"))), item], Access()
        for part in line:
            access &= known.get(part.get("identifier", ""), Access())
            if part.get("isvisible", "").lower() in ("false", "0"):
                access &= Access("it or its module is hidden")
        # Canvas goes by its own list of a module's items, so one that only the manifest puts there is not in it.
        is_stray = access.hidden and any(part.get("identifier") in filled for part in line)
        if (name := item.get("identifierref", "")) not in named and not is_stray:
            titles = tuple(filter(None, (text_of(part, "title") for part in line)))
            yield Placement(access, False, name, titles or ("",))


def _in_order(holder: Element, name: str) -> list[Element]:
    return sorted(holder.iter(f"{{*}}{name}"), key=lambda element: number(text_of(element, "position")))


def access_of(facts: Facts, ends_at_lock: bool = False) -> Access:
    """A file or a page `ends_at_lock`: it is gone once it locks. An assignment only stops taking work."""
    dates = [date_of(value) for name in ("unlock_at", "delayed_post_at", "publish_at") for value in facts[name]]
    states = set(facts["workflow_state"])
    if not states <= _PUBLISHED or any(value not in ("true", "1") for value in facts["available"]):
        return Access("it is unpublished")
    if is_set(facts, "only_visible_to_overrides"):
        return Access("it is assigned to some students only")
    if None in dates or ("post_delayed" in states and not dates):
        return Access("it opens at a date that cannot be read")
    if ends_at_lock and any((date_of(value) or ALWAYS) <= datetime.now(UTC) for value in facts["lock_at"]):
        return Access("it is no longer available")
    return Access(opens_at=max(filter(None, dates), default=ALWAYS))


def facts_of(*roots: Element) -> Facts:
    facts: Facts = defaultdict(list)
    for part in (part for root in roots for part in root.iter("{*}*")):
        # Some students may have a date of their own, and the page waits for the last of them.
        for name, value in [(name_of(part), part.text), ("unlock_at", part.get("unlock_at"))]:
            if value and value.strip():
                facts[name].append(value.strip())
    return facts


def is_set(facts: Facts, name: str) -> bool:
    return any(value.lower() not in ("false", "0") for value in facts[name])


def closed_folders(options: Element) -> tuple[str, ...]:
    """Instructors often keep answers in Files, and take that tab out of the course's menu."""
    try:
        tabs = json.loads(text_of(options, "tab_configuration") or "[]")
        return tuple(_TABS[str(tab["id"])] for tab in tabs if tab.get("hidden") and str(tab["id"]) in _TABS)
    except (ValueError, TypeError, KeyError, AttributeError):
        return tuple(_TABS.values())


def date_of(text: str) -> datetime | None:
    """Canvas writes UTC without saying so."""
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC) if 1 < moment.year < 9999 else None

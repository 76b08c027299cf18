"""Turns an LMS export (IMS Common Cartridge, with Canvas's additions) into the files that students can see.

Only what the manifest lists and nothing hides is let through. A state or a date that is not understood hides its item.
"""

import hashlib
import html
import json
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.models.config import CONFIG_FILE
from askbook.reading.formats.html.tree import Document, Element
from askbook.reading.plan import CourseItem
from askbook.reading.routes import is_external
from askbook.reading.sources.course import ALWAYS, CourseExport
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MANIFEST, MIB, format_of, is_media, is_picture
from askbook.reading.sources.limits import Budget, size_error
from askbook.reading.sources.selection import is_question_file
from askbook.settings.reading import ReadingSettings

_SYLLABUS = "course_settings/syllabus.html"
_FILES, _PAGES = "web_resources/", "wiki_content/"
# The folders of Canvas's own tabs, by each tab's id.
_TABS = {"2": _PAGES, "11": _FILES}
# By the root element of an activity's XML: what it is called, and the folder for its page.
_ACTIVITIES = {
    "assignment": ("Assignment", "assignments"),
    "quiz": ("Quiz", "quizzes"),
    "topic": ("Discussion", "discussions"),
}
_PUBLISHED = {"active", "published", "available", "locked", "post_delayed"}
_OPENING = ("unlock_at", "delayed_post_at", "publish_at")
_LINK = re.compile(r"""\b(href|src)\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_TOKEN = re.compile(r"(?:\.\./)*\$([A-Z_-]+)\$/?(.*)")
_EQUATION = re.compile(r'<img\b(?:[^<>"]|"[^"]*")*?\sdata-equation-content="([^"]*)"(?:[^<>"]|"[^"]*")*>')

# The values of the elements, attributes or <meta> tags that describe an item, by name.
_Facts = defaultdict[str, list[str]]


@dataclass(frozen=True, order=True)
class _Access:
    """Why students may not see something, or else when they may. The least of several is the first to open."""

    hidden: str = ""
    opens_at: datetime = ALWAYS

    def __and__(self, other: "_Access") -> "_Access":
        return _Access(self.hidden or other.hidden, max(self.opens_at, other.opens_at))


@dataclass
class _Item:
    """A page or a file. `text` replaces the bytes of `origin`, which its links start from."""

    origin: str
    access: _Access = field(default_factory=_Access)
    text: str | None = None
    entry: CourseItem = field(default_factory=lambda: CourseItem(loose=True))
    links: set[str] = field(default_factory=set)
    needs_link: bool = False


class Cartridge:
    def __init__(self, files: Files, settings: ReadingSettings) -> None:
        self._files, self._settings, self._room = files, settings, settings.max_book_mb * MIB
        self._items: dict[str, _Item] = {}
        self._paths: defaultdict[str, list[str]] = defaultdict(list)  # By the identifier of their resource.
        self._unread: dict[str, Skipped] = {}
        try:
            course = self._course(self._xml(MANIFEST))
        except SourceError as error:
            raise SourceError(f"The LMS export cannot be read: {error}. Export the course again.") from None
        listing = course.model_dump_json().encode()
        self._made = {path: text.encode() for path in course.items if (text := self._items[path].text) is not None}
        self._made[f"askbook-course-{hashlib.sha256(listing).hexdigest()[:12]}.json"] = listing
        own = [path for path in files.sizes if path in course.items or _is_the_authors(path)]
        self.sizes = {path: files.sizes[path] for path in own} | {path: len(data) for path, data in self._made.items()}
        self.skipped = files.skipped

    def read(self, path: str) -> bytes:
        return self._made[path] if path in self._made else self._files.read(path)

    def _course(self, manifest: Element) -> CourseExport:
        resources = list(manifest.iter("{*}resource"))
        listed = {path for resource in resources for path in self._files_of(resource)}
        modules, file_rules, options = (
            self._canvas_xml(name, listed) for name in ("module_meta", "files_meta", "course_settings")
        )
        self._add_resources(resources)
        for rule in file_rules.iter("{*}file", "{*}folder"):
            folder = f"{_FILES}{unicodedata.normalize('NFC', rule.get('path', '')).strip('/')}/".replace("//", "/")
            inside = (path for path in self._items if path.startswith(folder))
            for path in self._paths[rule.get("identifier", "")] if _name(rule) == "file" else inside:
                self._restrict_file(path, _facts(rule))
        placed = self._place(manifest, modules)
        self._follow_links(_closed_folders(options))
        for path in self._files.sizes:
            if path not in listed and not (_is_the_authors(path) or path == MANIFEST or "course_settings/" in path):
                self._unread[path] = Skipped(path=path, reason="the export's manifest does not list it")
        items, skipped = {}, [skip for path, skip in self._unread.items() if path not in self._items]
        for path in dict.fromkeys([*self._items.keys() & {_SYLLABUS}, *placed, *self._items]):
            access, entry = self._items[path].access, self._items[path].entry
            if access.hidden:
                skipped.append(Skipped(path=path, reason=f"in the LMS, {access.hidden}", held_back=not is_media(path)))
            else:
                items[path] = entry.model_copy(update={"opens_at": access.opens_at} if access.opens_at > ALWAYS else {})
        title = _text(options, "title") or _text(manifest, "metadata/{*}lom/{*}general/{*}title")
        return CourseExport(title=title, items=items, skipped=tuple(skipped))

    def _bytes(self, path: str) -> bytes:
        if path not in self._files.sizes:
            raise SourceError(f"{path} is missing")
        if fault := size_error(self._files.sizes[path], "html", self._settings):
            raise SourceError(f"{path}: {fault}")
        return self._files.read(path)

    def _xml(self, path: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self._bytes(path).lstrip(), parser)
        except etree.XMLSyntaxError as error:
            raise SourceError(f"{path} is damaged at line {error.lineno}") from None
        # An entity that is left unresolved may stand for the very word that hides an item.
        dtd: Any = root.getroottree().docinfo.internalDTD
        if next(root.iter(etree.Entity), None) is not None or (dtd is not None and dtd.entities()):
            raise SourceError(f"{path} has XML entities, which are never resolved")
        return root

    def _canvas_xml(self, name: str, listed: set[str]) -> Element:
        """Empty if the export has none. One that hides things must be there if the manifest lists it."""
        path = f"course_settings/{name}.xml"
        is_needed = path in self._files.sizes or (path in listed and name != "course_settings")
        return self._xml(path) if is_needed else etree.Element(name)

    def _files_of(self, resource: Element) -> list[str]:
        """Exporters differ on whether an `href` is a path or a URL."""
        paths = []
        for part in (resource, *resource.iterfind("{*}file")):
            if (href := part.get("href")) and not is_external(href):
                path = _joined(resource.base or "", href.replace("\\", "/"))
                paths.append(path if path in self._files.sizes else _joined("", unquote(path)))
        return list(dict.fromkeys(paths))

    def _add_resources(self, resources: list[Element]) -> None:
        by_id = {resource.get("identifier", ""): resource for resource in resources}
        needs = {
            one: [by_id[ref] for part in one.iterfind("{*}dependency") if (ref := part.get("identifierref")) in by_id]
            for one in resources
        }
        needed, fallbacks = {other for others in needs.values() for other in others}, {}
        for resource in resources:
            name, paths = resource.get("identifier", ""), self._files_of(resource)
            preferred = by_id.get(next((one.get("identifierref", "") for one in resource.iter("{*}variant")), ""))
            count = len(self._items)
            try:
                if preferred is not None and preferred.get("type", "").startswith("assignment"):
                    fallbacks[name] = preferred.get("identifier", "")
                elif resource.get("type") == "webcontent" or _SYLLABUS in paths:
                    self._paths[name] += [self._add_file(path) for path in paths if self._is_page_or_file(path)]
                elif resource not in needed:
                    own = [other for other in needs[resource] if other.get("type") != "webcontent"]
                    paths += [path for other in own for path in self._files_of(other)]
                    self._paths[name] += self._add_activity(resource.get("type", ""), paths)
            except SourceError as error:
                # No module could hide the files of a resource that is half read.
                self._items = dict(islice(self._items.items(), count))
                first = next(iter(paths), name)
                self._unread[first] = Skipped(path=first, reason=str(error), failed=True)
            if self._room < 0:
                raise SourceError(f"it has more than {self._settings.max_book_mb} MiB of text (ASKBOOK_MAX_BOOK_MB)")
        for name, preferred_name in fallbacks.items():
            self._paths[name] = self._paths[preferred_name]
        self._apply_roles(needs, needed)

    def _apply_roles(self, needs: dict[Element, list[Element]], needed: set[Element]) -> None:
        """Whom each resource is for, and which are only parts of another."""
        for resource, others in needs.items():
            roles = {_text(role, "value") for role in resource.iter("{*}intendedEndUserRole")}
            is_for_staff = (roles and "Learner" not in roles) or resource.get("intendeduse") == "lessonplan"
            for path in self._paths[resource.get("identifier", "")]:
                item = self._items[path]
                item.links.update(path for other in others for path in self._paths[other.get("identifier", "")])
                item.needs_link |= resource in needed
                # Two resources may have one identifier, so the role goes by the resource's own files.
                if is_for_staff and (resource.get("type") != "webcontent" or path in self._files_of(resource)):
                    item.access &= _Access("it is for instructors only")

    def _is_page_or_file(self, path: str) -> bool:
        if path not in self._files.sizes and format_of(path):
            self._unread[path] = Skipped(path=path, reason="the export lists it, but does not have it")
        return path in self._files.sizes and (path == _SYLLABUS or not path.startswith("course_settings/"))

    def _add_file(self, path: str) -> str:
        if path in self._items:
            return path
        item = _Item(path)
        if format_of(path) == "html":
            item.text = decode_text(self._bytes(path))
            self._room -= len(item.text)
            document = Document(item.text, Budget(self._settings))
            facts: _Facts = defaultdict(list)
            for meta in document.root.iter("meta"):
                facts[meta.get("name", "")] += filter(None, [meta.get("content", "").strip()])
            item.access = _access(facts) & _until(facts)
            # Canvas shows a page's title above it, but exports it only as <title>.
            if (title := document.root.findtext(".//title")) and (path.startswith(_PAGES) or path == _SYLLABUS):
                item.text = _page(title, _body(item.text))
            if path == _SYLLABUS or _is_set(facts, "front_page"):
                item.entry = CourseItem(trail=(title or "",))
        self._items[path] = item
        return path

    def _add_activity(self, kind: str, paths: list[str]) -> list[str]:
        """An assignment, a discussion or the cover of a quiz, as one page. A quiz's questions are only listed."""
        questions = [path for path in paths if path.endswith(".qti") or ("qti" in kind and "_meta.xml" not in path)]
        for path in filter(self._files.sizes.get, questions):
            self._items[path] = _Item(path, _Access("it holds a quiz's questions and answers"))
            with suppress(SourceError):  # Its text is wanted only for the files that it links to.
                self._items[path].text = html.unescape(self._bytes(path).decode(errors="replace"))
        paths = [path for path in paths if path not in questions]
        is_activity = re.match("assignment|imsdt|imsqti|associatedcontent", kind)
        xml = [path for path in paths if is_activity and path.endswith(".xml") and "course_settings/" not in path]
        roots = {path: self._xml(path) for path in xml}
        origin = next((path for path, root in roots.items() if _name(root) in _ACTIVITIES), None)
        if origin is None:
            for path in filter(self._files.sizes.get, paths):
                if not path.startswith("course_settings/"):
                    self._unread[path] = Skipped(path=path, reason="a link, a tool or other data of the LMS")
            return []
        return [self._add_page(origin, roots[origin], _facts(*roots.values()), paths[0])]

    def _add_page(self, origin: str, root: Element, facts: _Facts, first_file: str) -> str:
        label, folder = _ACTIVITIES[_name(root)]
        if "announcement" in facts["type"]:
            label, folder = "Announcement", "announcements"
        title, body = _text(root, "title") or label, _text(root, "text") or _text(root, "description")
        if any(part.get("texttype") == "text/plain" for part in root.iterfind("{*}text")):
            body = "".join(f"<p>{html.escape(line)}</p>" for line in body.splitlines())
        if not body and format_of(first_file) == "html":
            body = _body(decode_text(self._bytes(first_file)))
        if facts["access_code"]:
            body = ""
        points = re.sub(r"\.0+$", "", next(iter(facts["points_possible"]), "0"))
        label += f", worth {html.escape(points)} point{'s' * (points != '1')}" * (points != "0")
        due, closes = (_date(next(iter(facts[name]), "")) for name in ("due_at", "lock_at"))
        text = _page(title, f"<p>{label}.</p>{body}")
        item = _Item(origin, _access(facts), text, CourseItem(due_at=due, closes_at=closes))
        self._room -= len(text)
        name = "-".join(re.findall(r"\w+", title.lower()))[:80] or "untitled"
        if (path := f"{folder}/{name}.html") in self._items or path in self._files.sizes:
            path = f"{folder}/{name}-{hashlib.sha256(origin.encode()).hexdigest()[:6]}.html"
        self._items[path] = item
        for attachment in root.iter("{*}attachment"):
            if (file := self._target(attachment.get("href", ""), origin)) in self._files.sizes:
                item.links.add(self._add_file(file))
                if attachment.get("role", "All") not in ("All", "Learner"):
                    self._items[file].access &= _Access("it is for instructors only")
        return path

    def _restrict_file(self, path: str, facts: _Facts) -> None:
        item = self._items[path]
        item.access &= _access(facts) & _until(facts)
        # A picture would be shown with any open page that has it, whatever its own date.
        if _is_set(facts, "locked") or (is_picture(path) and item.access.opens_at > datetime.now(UTC)):
            item.access &= _Access("the file or its folder is locked")
        # Canvas puts the pictures of pages in a hidden folder, and students see them on those pages.
        if _is_set(facts, "hidden") and is_picture(path):
            item.needs_link = True
        elif _is_set(facts, "hidden"):
            item.access &= _Access("the file or its folder is hidden")

    def _place(self, manifest: Element, modules: Element) -> list[str]:
        """Apply the modules to their items, and give those in order. Any one module that shows an item opens it."""
        ways = defaultdict(list)
        for name, access, trail, is_gated in _placements(manifest, modules):
            for path in self._paths[name]:
                ways[path].append((access, is_gated, trail))
        for path, own in ways.items():
            item, (access, is_gated, trail) = self._items[path], min(own, key=lambda way: way[:2])
            item.access &= access
            item.entry = item.entry.model_copy(update={"trail": trail, "loose": is_gated and item.entry.loose})
        return list(ways)

    def _follow_links(self, closed: tuple[str, ...]) -> None:
        """What no module has, and students reach by a link, opens with the first page that links to it."""
        for path, item in self._items.items():
            if item.text is not None:
                item.text = self._with_links(path, item, _EQUATION.sub(r"\\(\1\\)", item.text))
        linked = {path for item in self._items.values() for path in item.links if not path.startswith(_PAGES)}
        own = {
            path: item.access
            for path, item in self._items.items()
            if item.entry.loose and not item.entry.trail
            if item.needs_link or path in linked or path.startswith(closed)
        }
        for path in own:
            self._items[path].access &= _Access("no module or page that students can see leads to it")
        waiting = list(self._items.values())
        while waiting:
            item = waiting.pop()
            for path in item.links & own.keys():
                target, access = self._items[path], own[path] & item.access
                if not access.hidden and access < target.access:
                    target.access = access
                    waiting.append(target)

    def _with_links(self, path: str, item: _Item, text: str) -> str:
        def relative(link: re.Match[str]) -> str:
            href = html.unescape(link[2] or link[3] or "")
            target = self._target(href, item.origin)
            item.links |= {target} - {path, ""}
            if not _TOKEN.match(unquote(href)) and (path == item.origin or not target):
                return link[0]
            fragment = html.escape("".join(href.partition("#")[1:]))
            return f'{link[1]}="{"../" * path.count("/")}{quote(target)}{fragment}"' if target else ""

        return _LINK.sub(relative, text)

    def _target(self, href: str, origin: str) -> str:
        """The path that a link leads to, if the export has it."""
        link = unquote(re.split("[?#]", href)[0])
        if not link or is_external(link):
            return ""
        if not (token := _TOKEN.match(link)):
            paths = [_joined(origin, link)]
        elif "FILEBASE" in token[1]:
            paths = [_joined(base, token[2]) for base in (_FILES, origin, "")]
        else:
            name = posixpath.basename(token[2])
            paths = [*self._paths.get(name, ()), f"{_PAGES}{name}.html"]
        return next((path for path in paths if path in self._items or path in self._files.sizes), "")


def _placements(manifest: Element, modules: Element) -> Iterator[tuple[str, _Access, tuple[str, ...], bool]]:
    """Each resource of each module, with its titles, and whether a student must first do other work to reach it."""
    known: dict[str, _Access] = {}
    named, listing = set(), set()
    for module in sorted(modules.iter("{*}module"), key=_position):
        facts = _facts(*(part for part in module if not len(part)))
        access = _access(facts)
        if access.hidden or (_is_set(facts, "locked") and not facts["unlock_at"]):
            access = _Access("its module is unpublished or locked")
        before = [known.get(_text(one, "identifierref"), _Access()) for one in module.iter("{*}prerequisite")]
        access = replace(access, opens_at=max(one.opens_at for one in (access, *before)))
        known[module.get("identifier", "")] = access
        is_gated = bool(before) or _is_set(facts, "require_sequential_progress")
        for item in sorted(module.iter("{*}item"), key=_position):
            named.add(name := _text(item, "identifierref"))
            listing.add(module.get("identifier"))
            yield name, access & _access(_facts(item)), (_text(module, "title"), _text(item, "title")), is_gated
    for item in manifest.iterfind("{*}organizations//{*}item[@identifierref]"):
        line = [*reversed(list(item.iterancestors("{*}item"))), item]
        access = _Access()
        for part in line:
            access &= known.get(part.get("identifier", ""), _Access())
            if part.get("isvisible", "").lower() in ("false", "0"):
                access &= _Access("it or its module is hidden")
        # Canvas goes by its own list of a module's items, so one that only the manifest puts there is not in it.
        is_stray = access.hidden and any(part.get("identifier") in listing for part in line)
        if (name := item.get("identifierref", "")) not in named and not is_stray:
            yield name, access, tuple(filter(None, (_text(part, "title") for part in line))) or ("",), False


def _access(facts: _Facts) -> _Access:
    dates = [_date(value) for name in _OPENING for value in facts[name]]
    states = set(facts["workflow_state"])
    if not states <= _PUBLISHED or any(value not in ("true", "1") for value in facts["available"]):
        return _Access("it is unpublished")
    if _is_set(facts, "only_visible_to_overrides"):
        return _Access("it is assigned to some students only")
    if None in dates or ("post_delayed" in states and not dates):
        return _Access("it opens at a date that cannot be read")
    return _Access(opens_at=max(filter(None, dates), default=ALWAYS))


def _until(facts: _Facts) -> _Access:
    """A file or a page is gone once it locks. An assignment only stops taking work."""
    has_ended = any((_date(value) or ALWAYS) <= datetime.now(UTC) for value in facts["lock_at"])
    return _Access("it is no longer available" * has_ended)


def _facts(*roots: Element) -> _Facts:
    facts: _Facts = defaultdict(list)
    for part in (part for root in roots for part in root.iter("{*}*")):
        # Some students may have a date of their own, and the page waits for the last of them.
        for name, value in [(_name(part), part.text), ("unlock_at", part.get("unlock_at"))]:
            if value and value.strip():
                facts[name].append(value.strip())
    return facts


def _is_set(facts: _Facts, name: str) -> bool:
    return any(value.lower() not in ("false", "0") for value in facts[name])


def _closed_folders(options: Element) -> tuple[str, ...]:
    """Instructors often keep answers in Files, and take that tab out of the course's menu."""
    try:
        tabs = json.loads(_text(options, "tab_configuration") or "[]")
        return tuple(_TABS[str(tab["id"])] for tab in tabs if tab.get("hidden") and str(tab["id"]) in _TABS)
    except (ValueError, TypeError, KeyError, AttributeError):
        return tuple(_TABS.values())


def _date(text: str) -> datetime | None:
    """Canvas writes UTC without saying so."""
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC) if 1 < moment.year < 9999 else None


def _page(title: str, body: str) -> str:
    """The script tells the reader that TeX in the running text is math, as it is on every page of an LMS."""
    title = html.escape(title)
    return f'<html><head><title>{title}</title><script id="mathjax"></script></head><body><h1>{title}</h1>{body}'


def _body(page: str) -> str:
    return re.split(r"(?i)<body\b[^<>]*>", page, maxsplit=1)[-1]


def _is_the_authors(path: str) -> bool:
    return "/" not in path and (path.lower() == CONFIG_FILE or is_question_file(path))


def _joined(beside: str, link: str) -> str:
    return unicodedata.normalize("NFC", posixpath.normpath(posixpath.join(posixpath.dirname(beside), link)))


def _name(element: Element) -> str:
    return etree.QName(element).localname


def _text(element: Element, child: str) -> str:
    found = element.find(f"{{*}}{child}")
    return "" if found is None else "".join(map(str, found.itertext())).strip()


def _position(element: Element) -> int:
    return int(position) if re.fullmatch(r"[0-9]{1,9}", position := _text(element, "position")) else 0

"""Turns an LMS export (IMS Common Cartridge, with Canvas's additions) into the files that students can see.

Only what the manifest lists and nothing hides is let through.
"""

import hashlib
import html
import posixpath
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.models.config import CONFIG_FILE
from askbook.reading.formats.html.tree import Document
from askbook.reading.formats.xml import Element, name_of, text_of
from askbook.reading.plan import CourseItem
from askbook.reading.routes import is_external
from askbook.reading.sources import lms
from askbook.reading.sources.course import ALWAYS, CourseExport
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MANIFEST, MIB, format_of, is_media, is_picture
from askbook.reading.sources.limits import Budget, read_member
from askbook.reading.sources.lms import FILES, PAGES, Access, Facts, access_of, facts_of, is_set
from askbook.reading.sources.selection import is_question_file
from askbook.settings.reading import ReadingSettings

_SETTINGS = "course_settings/"
_SYLLABUS = "course_settings/syllabus.html"
_FOR_STAFF = Access("it is for instructors only")
# What an activity is called, by the root element of its XML, and the folder for its page.
_ACTIVITIES = {
    "assignment": ("Assignment", "assignments"),
    "quiz": ("Quiz", "quizzes"),
    "topic": ("Discussion", "discussions"),
}
_LINK = re.compile(r"""\b(href|src)\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_TOKEN = re.compile(r"(?:\.\./)*\$([A-Z_-]+)\$/?(.*)")
_EQUATION = re.compile(r'<img\b(?:[^<>"]|"[^"]*")*?\sdata-equation-content="([^"]*)"(?:[^<>"]|"[^"]*")*>')


@dataclass
class _Item:
    """A page or a file. `text` replaces the bytes of `origin`, which its `links` start from.

    One that `needs_link` is only a part of other items, and is seen only through them.
    """

    origin: str
    access: Access = field(default_factory=Access)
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
        # The lists that hide things must be there if the manifest names them.
        modules, file_rules = self._canvas_xml("module_meta", listed), self._canvas_xml("files_meta", listed)
        options = self._canvas_xml("course_settings", set())
        self._add_resources(resources)
        self._restrict_files(file_rules)
        placed = self._place(manifest, modules)
        self._follow_links(lms.closed_folders(options))
        for path in self._files.sizes:
            if path not in listed and not (_is_the_authors(path) or path == MANIFEST or _SETTINGS in path):
                self._skip(path, "the export's manifest does not list it")
        items, skipped = {}, [skip for path, skip in self._unread.items() if path not in self._items]
        for path in dict.fromkeys([*self._items.keys() & {_SYLLABUS}, *placed, *self._items]):
            access, entry = self._items[path].access, self._items[path].entry
            if access.hidden:
                skipped.append(Skipped(path=path, reason=f"in the LMS, {access.hidden}", held_back=not is_media(path)))
            else:
                items[path] = entry.model_copy(update={"opens_at": access.opens_at} if access.opens_at > ALWAYS else {})
        title = text_of(options, "title") or text_of(manifest, "metadata/lom/general/title")
        return CourseExport(title=title, items=items, skipped=tuple(skipped))

    def _skip(self, path: str, reason: str, failed: bool = False) -> None:
        self._unread[path] = Skipped(path=path, reason=reason, failed=failed)

    def _bytes(self, path: str) -> bytes:
        return read_member(self._files, path, self._settings)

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

    def _canvas_xml(self, name: str, required: set[str]) -> Element:
        path = f"{_SETTINGS}{name}.xml"
        return self._xml(path) if path in self._files.sizes or path in required else etree.Element(name)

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

        def named(resource: Element, link: str) -> list[Element]:
            return [by_id[name] for part in resource.iter(link) if (name := part.get("identifierref")) in by_id]

        needs = {resource: named(resource, "{*}dependency") for resource in resources}
        parts = {part for needed in needs.values() for part in needed}
        for resource in resources:
            name = resource.get("identifier", "")
            # An assignment also comes as a plain page, for programs that do not know assignments.
            if fuller := [one for one in named(resource, "{*}variant") if one.get("type", "").startswith("assignment")]:
                self._paths[name] = self._paths[fuller[0].get("identifier", "")]
            else:
                self._paths[name] += self._add_resource(resource, needs[resource], resource in parts)
            if self._room < 0:
                raise SourceError(f"it has more than {self._settings.max_book_mb} MiB of text (ASKBOOK_MAX_BOOK_MB)")
        for resource in resources:
            own = [path for part in needs[resource] for path in self._paths[part.get("identifier", "")]]
            for path in self._paths[resource.get("identifier", "")]:
                self._items[path].links.update(own)
                self._items[path].needs_link |= resource in parts

    def _add_resource(self, resource: Element, parts: list[Element], is_part: bool) -> list[str]:
        """The paths of the items that it makes. `parts` are the resources that it depends on."""
        paths, count, added = self._files_of(resource), len(self._items), []
        try:
            if resource.get("type") == "webcontent" or _SYLLABUS in paths:
                added = [self._add_file(path) for path in paths if self._is_page_or_file(path)]
            elif not is_part:
                paths += [path for part in parts if part.get("type") != "webcontent" for path in self._files_of(part)]
                added = self._add_activity(resource.get("type", ""), paths)
        except SourceError as error:
            # No module could hide the files of a resource that is half read, so they are taken out again.
            self._items = dict(islice(self._items.items(), count))
            self._skip(next(iter(paths), resource.get("identifier", "")), str(error), failed=True)
        roles = {text_of(role, "value") for role in resource.iter("{*}intendedEndUserRole")}
        if (roles and "Learner" not in roles) or resource.get("intendeduse") == "lessonplan":
            for path in added:
                self._items[path].access &= _FOR_STAFF
        return added

    def _is_page_or_file(self, path: str) -> bool:
        if path not in self._files.sizes and format_of(path):
            self._skip(path, "the export lists it, but does not have it")
        return path in self._files.sizes and (path == _SYLLABUS or not path.startswith(_SETTINGS))

    def _add_file(self, path: str) -> str:
        if path in self._items:
            return path
        item = _Item(path)
        if format_of(path) == "html":
            item.text = decode_text(self._bytes(path))
            self._room -= len(item.text)
            document = Document(item.text, Budget(self._settings))
            facts: Facts = defaultdict(list)
            for meta in document.root.iter("meta"):
                facts[meta.get("name", "")] += filter(None, [meta.get("content", "").strip()])
            item.access = access_of(facts, ends_at_lock=True)
            # Canvas shows a page's title above it, but exports it only as <title>.
            if (title := document.root.findtext(".//title")) and (path.startswith(PAGES) or path == _SYLLABUS):
                item.text = _page(title, _body(item.text))
            if path == _SYLLABUS or is_set(facts, "front_page"):
                item.entry = CourseItem(trail=(title or "",))
        self._items[path] = item
        return path

    def _add_activity(self, kind: str, paths: list[str]) -> list[str]:
        """An assignment, a discussion or the cover of a quiz, as one page. A quiz's questions are only listed."""
        questions = [path for path in paths if path.endswith(".qti") or ("qti" in kind and "_meta.xml" not in path)]
        for path in filter(self._files.sizes.get, questions):
            self._items[path] = _Item(path, Access("it holds a quiz's questions and answers"))
            with suppress(SourceError):  # Its text is wanted only for the files that it links to.
                self._items[path].text = html.unescape(self._bytes(path).decode(errors="replace"))
        paths = [path for path in paths if path not in questions]
        is_activity = re.match("assignment|imsdt|imsqti|associatedcontent", kind)
        xml = [path for path in paths if is_activity and path.endswith(".xml") and _SETTINGS not in path]
        roots = {path: self._xml(path) for path in xml}
        origin = next((path for path, root in roots.items() if name_of(root) in _ACTIVITIES), None)
        if origin is None:
            for path in filter(self._files.sizes.get, paths):
                if not path.startswith(_SETTINGS):
                    self._skip(path, "a link, a tool or other data of the LMS")
            return []
        return [self._add_page(origin, roots[origin], facts_of(*roots.values()), paths[0])]

    def _add_page(self, origin: str, root: Element, facts: Facts, first_file: str) -> str:
        label, folder = _ACTIVITIES[name_of(root)]
        if "announcement" in facts["type"]:
            label, folder = "Announcement", "announcements"
        title, body = text_of(root, "title") or label, text_of(root, "text") or text_of(root, "description")
        if any(part.get("texttype") == "text/plain" for part in root.iterfind("{*}text")):
            body = "".join(f"<p>{html.escape(line)}</p>" for line in body.splitlines())
        if not body and format_of(first_file) == "html":
            body = _body(decode_text(self._bytes(first_file)))
        if facts["access_code"]:
            body = ""
        points = re.sub(r"\.0+$", "", next(iter(facts["points_possible"]), "0"))
        label += f", worth {html.escape(points)} point{'s' * (points != '1')}" * (points != "0")
        due, closes = (lms.date_of(next(iter(facts[name]), "")) for name in ("due_at", "lock_at"))
        text = _page(title, f"<p>{label}.</p>{body}")
        item = _Item(origin, access_of(facts), text, CourseItem(due_at=due, closes_at=closes))
        self._room -= len(text)
        name = "-".join(re.findall(r"\w+", title.lower()))[:80] or "untitled"
        if (path := f"{folder}/{name}.html") in self._items or path in self._files.sizes:
            path = f"{folder}/{name}-{hashlib.sha256(origin.encode()).hexdigest()[:6]}.html"
        self._items[path] = item
        for attachment in root.iter("{*}attachment"):
            if (file := self._target(attachment.get("href", ""), origin)) in self._files.sizes:
                item.links.add(self._add_file(file))
                if attachment.get("role", "All") not in ("All", "Learner"):
                    self._items[file].access &= _FOR_STAFF
        return path

    def _restrict_files(self, file_rules: Element) -> None:
        for rule in file_rules.iter("{*}file", "{*}folder"):
            facts, folder = facts_of(rule), _joined(FILES, rule.get("path", "").strip("/"))
            inside = (path for path in self._items if path.startswith(f"{folder}/"))
            for path in self._paths[rule.get("identifier", "")] if name_of(rule) == "file" else inside:
                item = self._items[path]
                item.access &= access_of(facts, ends_at_lock=True)
                # A picture would be shown with any open page that has it, whatever its own date.
                if is_set(facts, "locked") or (is_picture(path) and item.access.opens_at > datetime.now(UTC)):
                    item.access &= Access("the file or its folder is locked")
                # Canvas puts the pictures of pages in a hidden folder, and students see them on those pages.
                if is_set(facts, "hidden") and is_picture(path):
                    item.needs_link = True
                elif is_set(facts, "hidden"):
                    item.access &= Access("the file or its folder is hidden")

    def _place(self, manifest: Element, modules: Element) -> list[str]:
        """Apply the modules to their items, and give those in order. Any one module that shows an item opens it."""
        ways = defaultdict(list)
        for way in lms.placements(manifest, modules):
            for path in self._paths[way.resource]:
                ways[path].append(way)
        for path, own in ways.items():
            item, way = self._items[path], min(own, key=lambda way: (way.access, way.is_gated))
            item.access &= way.access
            item.entry = item.entry.model_copy(update={"trail": way.trail, "loose": way.is_gated and item.entry.loose})
        return list(ways)

    def _follow_links(self, closed: tuple[str, ...]) -> None:
        """What no module has, and students reach by a link, opens with the first page that links to it."""
        for path, item in self._items.items():
            if item.text is not None:
                item.text = self._with_links(path, item, _EQUATION.sub(r"\\(\1\\)", item.text))
        linked = {path for item in self._items.values() for path in item.links if not path.startswith(PAGES)}
        own = {
            path: item.access
            for path, item in self._items.items()
            if item.entry.loose and not item.entry.trail
            if item.needs_link or path in linked or path.startswith(closed)
        }
        for path in own:
            self._items[path].access &= Access("no module or page that students can see leads to it")
        waiting = list(self._items.values())
        while waiting:
            item = waiting.pop()
            for path in item.links & own.keys():
                target, access = self._items[path], own[path] & item.access
                if not access.hidden and access < target.access:
                    target.access = access
                    waiting.append(target)

    def _with_links(self, path: str, item: _Item, text: str) -> str:
        """The text with its links leading to the paths in the book. Their targets are added to `item.links`."""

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
            paths = [_joined(base, token[2]) for base in (FILES, origin, "")]
        else:
            name = posixpath.basename(token[2])
            paths = [*self._paths.get(name, ()), f"{PAGES}{name}.html"]
        return next((path for path in paths if path in self._items or path in self._files.sizes), "")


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

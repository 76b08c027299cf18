"""Reads an EPUB: each document of its spine is a page."""

import io
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.reading.assembling.titles import titled
from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.clutter import remove_opted_out
from askbook.reading.formats.html.content import clutter_kind
from askbook.reading.formats.html.generators import generator_of
from askbook.reading.formats.html.navigation import menu_of
from askbook.reading.formats.html.page import page_of_document
from askbook.reading.formats.html.styles import load_style_sheets
from askbook.reading.formats.html.tree import Document, Element, without_declarations
from askbook.reading.plan import NotAPage, ParsedPage, SourceFile
from askbook.reading.routes import key_of
from askbook.reading.sources.archive import Archive
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.limits import BookSize, Budget, read_member
from askbook.reading.sources.selection import excluded
from askbook.settings.reading import ReadingSettings

_NOT_TEXT = re.compile(r"\b(cover|toc|index|landmarks|loi|lot)\b")


def read_epub(data: bytes, entry: SourceFile, settings: ReadingSettings) -> list[ParsedPage | Skipped]:
    book = _Package(Archive(io.BytesIO(data), "the EPUB", settings), settings)
    trails = dict(book.trails())
    found: list[ParsedPage | Skipped] = []
    size = BookSize(settings)
    for name in book.spine:
        chapter = entry.model_copy(update={"path": f"{entry.path}/{name}"})
        try:
            found.append(page := _chapter(book, name, chapter, trails.get(key_of(name), ()), settings))
        except (NotAPage, SourceError) as error:
            found.append(Skipped(path=chapter.path, reason=str(error), failed=isinstance(error, SourceError)))
        else:
            size.add([page])
    return found


def _chapter(
    book: "_Package", name: str, entry: SourceFile, trail: tuple[str, ...], settings: ReadingSettings
) -> ParsedPage:
    if reason := book.not_text.get(name) or excluded(entry.path, settings):
        raise NotAPage(reason)
    document = Document(book.text(name), Budget(settings))
    load_style_sheets(document, name, book.archive)
    hint, clutter = trail[-1] if trail else document.title, generator_of(document).clutter
    remove_opted_out(document, settings.ignore_selector)
    title, blocks = titled(blocks_of(document, document.root, clutter), entry.path, hint)
    if kind := clutter_kind(document.root, entry.path, title, searchable=False):
        raise NotAPage(kind)
    route, language = entry.route + entry.source, document.language or book.language
    return page_of_document(
        document, document.root, entry, route=route, title=title, blocks=blocks, trail=trail, language=language
    )


class _Package:
    """The EPUB's list of its documents. `spine` has them in order, and `not_text` says why some are no chapters."""

    def __init__(self, archive: Archive, settings: ReadingSettings) -> None:
        self.archive, self._settings = archive, settings
        self._path = next((path for path in archive.sizes if path.lower().endswith(".opf")), "content.opf")
        if "META-INF/container.xml" in archive.sizes:
            roots = self._xml("META-INF/container.xml").iter("{*}rootfile")
            self._path = next((root.get("full-path", "") for root in roots), self._path)
        package = self._xml(self._path)
        self.language = (package.findtext(".//{*}language") or "").strip().lower()
        self._items = {item.get("id"): item for item in package.iter("{*}item")}
        listed = (self._items.get(reference.get("idref")) for reference in package.iter("{*}itemref"))
        pages = [item for item in listed if item is not None and "image" not in item.get("media-type", "")]
        self.spine = list(dict.fromkeys(map(self._name, pages)))
        if not self.spine:
            raise SourceError("the EPUB lists no chapters; export it again")
        guides = [item for item in package.iter("{*}reference") if _NOT_TEXT.fullmatch(item.get("type", ""))]
        # A guide entry with a fragment points into a page that holds more than that.
        names = [self._name(item) for item in [*guides, *self._having("nav")] if "#" not in item.get("href", "")]
        self.not_text = dict.fromkeys(names, "a cover, contents or index page")
        if "META-INF/encryption.xml" in archive.sizes:
            locked = self._xml("META-INF/encryption.xml").iter("{*}CipherReference")
            if any(unquote(reference.get("URI", "")) in self.spine for reference in locked):
                raise SourceError("the EPUB is locked with DRM; use a copy without it")

    def _name(self, item: Element, base: str | None = None) -> str:
        href = unquote(item.get("href") or item.get("src", "")).partition("#")[0]
        return posixpath.normpath(posixpath.join(posixpath.dirname(base or self._path), href))

    def _having(self, mark: str) -> list[Element]:
        items = self._items.values()
        return [item for item in items if mark in (*item.get("properties", "").split(), item.get("media-type"))]

    def text(self, name: str) -> str:
        return decode_text(read_member(self.archive, name, self._settings))

    def _xml(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, recover=True)
        # Even unresolved, an entity that the file declares would be expanded within attributes.
        xml = without_declarations(re.sub(r"^\s*<\?xml[^>]*>", "", self.text(name)))
        Budget(self._settings).spend(xml.count("<") + xml.count("=") / 2)
        root = etree.fromstring(xml.encode() or b"<", parser)
        if root is None:
            raise SourceError(f"the EPUB's {name} is not XML; export it again")
        return root

    def trails(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The labels down to each document, last first, so that in a dict a document keeps its first."""
        for name in map(self._name, self._having("application/x-dtbncx+xml")):
            points = list(self._xml(name).iter("{*}navPoint")) if name in self.archive.sizes else []
            for point in reversed(points):
                if (content := point.find("{*}content")) is not None:
                    chain = [*reversed(list(point.iterancestors("{*}navPoint"))), point]
                    labels = (" ".join((link.findtext("{*}navLabel/{*}text") or "").split()) for link in chain)
                    yield key_of(self._name(content, name)), tuple(filter(None, labels))
        for name in map(self._name, self._having("nav")):
            html = re.sub(r'(href="[^"#]+)#[^"]*', r"\1", self.text(name)) if name in self.archive.sizes else ""
            if (contents := Document(html, Budget(self._settings)).root.find(".//nav")) is not None:
                yield from ((item.target, item.trail) for item in menu_of(contents, name))

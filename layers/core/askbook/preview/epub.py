"""The chapters of an EPUB in their own markup, with their emphasis, links and pictures but no styles or scripts."""

import io
import posixpath
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import quote, unquote

from lxml import etree

from askbook.models.book import Page
from askbook.preview.chapters import Article
from askbook.preview.replies import FILES, is_asset
from askbook.reading.formats.html.clutter import remove_opted_out
from askbook.reading.formats.html.tree import Document, Element
from askbook.reading.routes import is_external
from askbook.reading.sources.archive import Archive
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.limits import Budget
from askbook.settings.reading import ReadingSettings

_REMOVED = "head title script style link meta base iframe frame object embed form noscript template svg annotation-xml"
_KEPT_ATTRIBUTES = frozenset(
    """id alt title lang dir colspan rowspan start value display mathvariant stretchy accent accentunder linethickness
    columnalign""".split()  # noqa: SIM905
)


class Epub:
    def __init__(self, data: bytes, path: str, settings: ReadingSettings) -> None:
        self._archive = Archive(io.BytesIO(data), path, settings)
        self._path, self._settings = path, settings

    def chapters(self, pages: Sequence[Page]) -> list[Article]:
        names = [page.path.removeprefix(f"{self._path}/") for page in pages]
        bodies = list(map(self._body, names))
        targets = _unique_ids(dict(zip(names, bodies, strict=True)))
        chapters = []
        for page, name, body in zip(pages, names, bodies, strict=True):
            pictures: dict[str, Callable[[], bytes]] = {}
            for element in body.iter("*"):
                href, source = element.get("href", ""), _resolved(element.get("src", ""), name)[0]
                for attribute in set(element.keys()) - _KEPT_ATTRIBUTES:
                    del element.attrib[attribute]
                if element.tag == "a" and href.startswith(("https://", "http://", "mailto:")):
                    element.set("href", href)
                elif element.tag == "a" and href and not is_external(href) and _resolved(href, name) in targets:
                    element.set("href", f"#{targets[_resolved(href, name)]}")
                elif element.tag == "img" and source in self._archive.sizes and is_asset(source):
                    pictures[f"{self._path}/{source}"] = partial(self._archive.read, source)
                    element.attrib.update({"src": quote(f"{FILES}{self._path}/{source}"), "loading": "lazy"})
            html = etree.tostring(body, method="html", encoding="unicode", with_tail=False)
            chapters.append(Article(page.title, page.url, html, pictures))
        return chapters

    def _body(self, name: str) -> Element:
        document = Document(decode_text(self._archive.read(name)), Budget(self._settings))
        remove_opted_out(document, self._settings.ignore_selector)
        etree.strip_elements(document.root, *_REMOVED.split(), etree.Comment, with_tail=False)
        etree.strip_tags(document.root, "body", "main")
        document.root.tag = "div"
        return document.root


def _resolved(href: str, chapter: str) -> tuple[str, str]:
    """The file and the id that a link in a chapter leads to."""
    path, _, fragment = unquote(href).partition("#")
    return posixpath.normpath(posixpath.join(posixpath.dirname(chapter), path)) if path else chapter, fragment


def _unique_ids(bodies: dict[str, Element]) -> dict[tuple[str, str], str]:
    """The chapters share one page, so an id that an earlier one used is renamed. Gives the id for each target."""
    targets: dict[tuple[str, str], str] = {}
    used: set[str] = set()
    for number, (name, body) in enumerate(bodies.items()):
        targets[name, ""] = f"askbook-{number}"
        for element in body.iter("*"):
            if own := element.get("id") or (element.get("name") if element.tag == "a" else None):
                element.set("id", targets.setdefault((name, own), f"askbook-{number}-{own}" if own in used else own))
                used.add(own)
    return targets

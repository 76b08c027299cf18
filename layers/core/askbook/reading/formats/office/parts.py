"""The XML parts in an Office file's zip, and the links between them.

python-docx and python-pptx are not used here: they refuse Strict files, and files with one broken link.
"""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO
from urllib.parse import unquote

from lxml import etree

from askbook.errors import SourceError
from askbook.reading.formats.xml import Element, name_of

# libxml2 reports running out of memory as a syntax error with this code.
_NO_MEMORY = 2
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, etree.XMLSyntaxError)


class Part:
    """A part is unpacked only when it is used."""

    def __init__(self, archive: zipfile.ZipFile, name: str, parts: dict[str, "Part"]) -> None:
        self._archive, self.name, self._parts = archive, name, parts

    @property
    def size(self) -> int:
        return self._archive.getinfo(self.name).file_size

    def open(self) -> IO[bytes]:
        return self._archive.open(self.name)

    @cached_property
    def root(self) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        with self.open() as stream:
            root = etree.parse(stream, parser).getroot()
        # Office adds a simpler copy of a text box or formula for older programs. Only the first form is kept.
        for holder in list(root.iterdescendants("{*}AlternateContent")):
            if (parent := holder.getparent()) is not None:
                for part in list(holder[0]) if len(holder) else ():
                    holder.addprevious(part)
                parent.remove(holder)
        return root

    @cached_property
    def _links(self) -> dict[str | None, tuple[str, "Part"]]:
        folder, name = posixpath.split(self.name.lower())
        listing = self._parts.get(posixpath.join(folder, "_rels", f"{name}.rels"))
        links = {}
        for link in () if listing is None else listing.root:
            path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "").replace("\\", "/"))).lower()
            if target := self._parts.get(path[1:]) or self._parts.get(unquote(path[1:])):
                links[link.get("Id")] = link.get("Type", "").rpartition("/")[2], target
        return links

    def linked(self, element: Element, name: str = "id") -> "Part | None":
        """The part that an attribute such as `r:id` names."""
        link_id = next((str(value) for key, value in element.items() if str(key).endswith(f"}}{name}")), None)
        return self._links[link_id][1] if link_id in self._links else None

    def related(self, *kinds: str) -> list["Part"]:
        return [part for kind, part in self._links.values() if kind in kinds]

    def root_of(self, kind: str) -> Element:
        """The first related part of a kind, such as "styles", or an empty element."""
        return next((part.root for part in self.related(kind)), etree.Element(kind))


@contextmanager
def main_part(path: str, root_name: str, program: str) -> Iterator[Part]:
    damaged = SourceError(f"it is damaged or is not a {program} file; open it in {program} and save it again")
    try:
        with zipfile.ZipFile(path) as archive:
            parts: dict[str, Part] = {}
            parts |= {name.replace("\\", "/").lower(): Part(archive, name, parts) for name in archive.namelist()}
            main = Part(archive, "", parts).related("officeDocument")
            if not main or name_of(main[0].root) != root_name:
                raise damaged
            yield main[0]
    except _DAMAGE as error:
        raise (MemoryError() if getattr(error, "code", None) == _NO_MEMORY else damaged) from None

"""Gets the bytes of a picture that a file names or holds. Only the book's own files and site are looked in."""

import base64
import io
import posixpath
import re
import threading
from collections.abc import Callable
from functools import cached_property
from urllib.parse import unquote_to_bytes

from askbook.errors import SourceError
from askbook.reading.plan import Plan, SourceFile
from askbook.reading.routes import is_external, path_of_url
from askbook.reading.sources.archive import Archive
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB
from askbook.reading.sources.selection import excluded
from askbook.settings.reading import ReadingSettings

# Takes the path of a crawled page, and a link on it. Raises SourceError with the kind of picture that is left out.
PictureFetcher = Callable[[str, str], bytes]

ELSEWHERE = "picture on another site (copy it into the book)"
EXCLUDED = "picture that `exclude` names"
MISSING = "picture that is missing"
TOO_LONG = f"picture of over {MAX_PICTURE_MB} MiB (save it smaller)"

# A notebook's picture is named by where its base64 lies in the file.
_BYTE_RANGE = re.compile(r"bytes:(\d{1,10})-(\d{1,10})")
# Where generators keep the files that they serve from the site's root.
_STATIC_FOLDERS = ("", "static", "public", "docs", "docs/public", "src", "assets")


class Finder:
    """For the pictures of one source file."""

    def __init__(
        self, files: Files, entry: SourceFile, plan: Plan, settings: ReadingSettings, download: PictureFetcher | None
    ) -> None:
        self._files, self._entry, self._plan, self._settings, self._download = files, entry, plan, settings, download
        # Several threads would each load a large file.
        self._opening = threading.Lock()

    @cached_property
    def data(self) -> bytes:
        return self._files.read(self._entry.path)

    @cached_property
    def _archive(self) -> Archive:
        return Archive(io.BytesIO(self.data), "it", self._settings)

    def find(self, source: str, page: str) -> bytes:
        """`page` is the path of the page that shows the picture."""
        if source.startswith("data:"):
            header, _, body = source.partition(",")
            return _decoded(unquote_to_bytes(body)) if header.endswith(";base64") else unquote_to_bytes(body)
        with self._opening:
            if self._entry.format == "notebook" and (place := _BYTE_RANGE.fullmatch(source)):
                return _decoded(self.data[int(place[1]) : int(place[2])].replace(b"\\n", b""))
            if self._entry.format in ("docx", "pptx"):
                return _read(self._archive, [source])
            if self._entry.format == "epub" and not is_external(source):
                return _read(self._archive, [_beside(page.removeprefix(f"{self._entry.path}/"), path_of_url(source))])
        if self._download and self._entry.format == "html":
            return self._download(page, source)
        if self._plan.base_url and source.startswith(self._plan.base_url):
            source = "/" + source.removeprefix(self._plan.base_url)
        if is_external(source):
            raise SourceError(ELSEWHERE)
        paths = [path for path in self._places(path_of_url(source)) if path in self._files.sizes]
        if paths and excluded(paths[0], self._settings):
            raise SourceError(EXCLUDED)
        return _read(self._files, paths)

    def _places(self, link: str) -> list[str]:
        """A link from the site's root may open with a base path that the source has no folder for."""
        page, root = self._entry.path, self._plan.site.root
        link = re.sub(r"^(@site|@|~)/", "/", link)
        if not link.startswith("/"):
            # With pretty URLs a page is served as a folder, and its links may count on that.
            return [_beside(page, link), _beside(f"{posixpath.splitext(page)[0]}/", link), _beside(f"{root}/", link)]
        parts = link.split("/")[1:]
        endings = ["/".join(parts[start:]) for start in range(min(len(parts), 4))]
        folders = [posixpath.join(root, folder) for folder in _STATIC_FOLDERS]
        return [_beside(f"{folder}/", ending) for ending in endings for folder in folders]


def _beside(page: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page).strip("/"), link)).lstrip("/")


def _read(files: Files, paths: list[str]) -> bytes:
    path = next(filter(files.sizes.get, paths), None)
    if path is None:
        raise SourceError(MISSING)
    if files.sizes[path] > MAX_PICTURE_MB * MIB:
        raise SourceError(TOO_LONG)
    try:
        return files.read(path)
    except SourceError:
        raise SourceError("picture that cannot be opened") from None


def _decoded(text: bytes) -> bytes:
    """Empty if it is not base64, which is then reported as a damaged picture."""
    try:
        return base64.b64decode(text + b"==")
    except ValueError:
        return b""

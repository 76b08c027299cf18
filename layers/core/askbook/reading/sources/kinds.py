"""The formats that are read, and what a file is, going by its name."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

MIB = 1 << 20
MAX_PICTURE_MB = 25
# Files that hold a whole source. A Moodle backup is among them so that it is refused by name wherever it is given.
ARCHIVES = (".zip", ".imscc", ".mbz")
MANIFEST = "imsmanifest.xml"
# A Docusaurus `docs` folder that is given alone lists its project's configuration under this path.
PROJECT_ABOVE = "askbook-project/"
MOODLE_BACKUP = (
    "a Moodle backup (.mbz), which is not read, since it can hold students' data. Back up the course with "
    '"IMS Common Cartridge" ticked and give the .imscc, or give the course\'s files'
)


class Format(NamedTuple):
    """`reader` names a function `(data, entry, settings)` that gives a `ParsedPage`, or a list of them and `Skipped`.

    It is imported on first use. Formats without one depend on the other files of the book; `book.py` calls those.
    A format that `holds_pictures` gets the larger size limit.
    """

    suffixes: tuple[str, ...]
    reader: str = ""
    holds_pictures: bool = False


# When a book has the same text in two formats, the one that comes first here is kept.
FORMATS = {
    "html": Format((".html", ".htm", ".xhtml")),
    "markdown": Format((".md", ".mdx", ".markdown", ".mdown", ".mkd", ".qmd", ".rmd")),
    "notebook": Format((".ipynb",), holds_pictures=True),
    "epub": Format((".epub",), "askbook.reading.formats.epub:read_epub", holds_pictures=True),
    "docx": Format((".docx",), "askbook.reading.formats.office.package:read_docx", holds_pictures=True),
    "pptx": Format((".pptx",), "askbook.reading.formats.office.package:read_pptx", holds_pictures=True),
    "pdf": Format((".pdf",), "askbook.reading.formats.pdf.page:read_pdf", holds_pictures=True),
    "text": Format((".txt", ".text"), "askbook.reading.formats.plain:read_text"),
    "captions": Format((".vtt", ".srt"), "askbook.reading.formats.captions:read_captions"),
    "xlsx": Format((".xlsx", ".xlsm"), "askbook.reading.formats.sheets:read_xlsx", holds_pictures=True),
    "csv": Format((".csv", ".tsv"), "askbook.reading.formats.sheets:read_csv"),
}
# As often a book's data as its text.
TABLE_FORMATS = ("csv", "xlsx")
_UNSUPPORTED = re.compile(r"\.(doc|xls|ods|odt|rtf|rst|adoc|asciidoc|tex|ppsx|odp|org|typ|ppt|mobi|azw3|djvu|chm|zip)")
_MEDIA = re.compile(
    r"\.(a?png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|psd|woff2?|[ot]tf|eot|mp[34]|webm|mov|avi|wav|ogg|map|wasm"
    r"|gz|tar|xz|7z|bin|exe|so|pyc|stl|glb|onnx|pt|npy|sqlite3?|db|pack|m4[av]|mkv|flac|eps|emf|wmf|inv|doctree|pickle|pkl|npz|parquet|h5|o|class|jar|dll)"
)
_TOOL_FOLDERS = frozenset({"node_modules", "__MACOSX", "__pycache__", "site-packages", "bower_components"})


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def format_of(path: str) -> str | None:
    suffix = suffix_of(path)
    return next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)


def is_unsupported_document(path: str) -> bool:
    return bool(_UNSUPPORTED.fullmatch(suffix_of(path)))


def is_media(path: str) -> bool:
    return bool(_MEDIA.fullmatch(suffix_of(path)))


def is_picture(path: str) -> bool:
    return bool(re.fullmatch(r"\.(a?png|jpe?g|gif|svg|webp|avif|bmp|tiff?)", suffix_of(path)))


def is_course_file(path: str) -> bool:
    """Whether it is the list of an LMS export's items that `cartridge.py` makes."""
    return bool(re.search(r"(^|/)askbook-course-\w+\.json$", path))


def is_tool_path(path: str) -> bool:
    return any(map(is_tool_name, path.split("/")))


def is_tool_name(name: str) -> bool:
    """Whether a file or folder belongs to a tool or the operating system."""
    holds_configuration = name in (".vitepress", ".gitbook.yaml")
    return name in _TOOL_FOLDERS or (name.startswith((".", "~$")) and not holds_configuration)

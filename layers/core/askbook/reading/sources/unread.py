"""Files in formats that are not read: what is said of each, and the refusal of a book that is mostly those."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress

from askbook.errors import SourceError
from askbook.reading.plan import SourceFile
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB, MOODLE_BACKUP, is_unsupported_document, suffix_of

NESTED_EXPORT = "an LMS export is read only when it is given by itself"
_MARKUP = {
    **dict.fromkeys((".rst", ".rest"), "reStructuredText"),
    **dict.fromkeys((".adoc", ".asciidoc", ".asc"), "AsciiDoc"),
    **dict.fromkeys((".tex", ".ltx", ".latex", ".rnw"), "LaTeX"),
}
_ABOUT_THE_REPOSITORY = re.compile(
    r"(readme|change(s|log)|history|news|contribut(ing|ors)|authors|licen[sc]e|todo|security|translat\w+)\b", re.I
)
_PICTURE_LINE = re.compile(r"^.*(?:includegraphics|image::?|figure::).*", re.MULTILINE)


def unread_reason(path: str) -> str:
    suffix = suffix_of(path)
    if suffix in _MARKUP:
        return f"{_MARKUP[suffix]} is not read; build it as HTML"
    if suffix in (".imscc", ".mbz"):
        return MOODLE_BACKUP if suffix == ".mbz" else NESTED_EXPORT
    if is_unsupported_document(path):
        remedy = "unpack it" if suffix == ".zip" else "export it as HTML, Markdown, EPUB or PDF"
        return f"{suffix} is not read as a page; {remedy}"
    return "it is in no format that is read as a page"


def check_unread_sources(files: Files, unread: Sequence[str], entries: Sequence[SourceFile]) -> list[str]:
    """Refuse a book whose chapters are mostly in an unread markup. If only some are, give a warning."""
    sources = [path for path in unread if suffix_of(path) in _MARKUP and (_is_chapter(path) or not entries)]
    if not sources:
        return []
    texts = {path: _opening(files, path) for path in sorted(sources, key=lambda path: path.count("/"))[:200]}
    pictures = set(re.findall(r"[\w-]+", " ".join(_PICTURE_LINE.findall("\n".join(texts.values())))))
    pages = [entry.size for entry in entries if _is_chapter(entry.path) and _is_prose(files, entry, pictures)]
    size = sum(files.sizes[path] for path in sources)
    largest = max(sources, key=files.sizes.__getitem__)
    markup = _MARKUP[suffix_of(largest)]
    named = f"{largest} and {len(sources) - 1} more" if len(sources) > 1 else largest
    # Among many pages, a few large sources are likelier to be drawings than chapters.
    if size > sum(pages) * (1 if len(sources) >= len(pages) else 4):
        raise SourceError(
            f"This book is written in {markup} ({named}), which askbook does not read. Build its HTML with "
            f"`{_build_command(markup, files, texts)}`, and give that folder. If those files are not the book, "
            "leave them out with ASKBOOK_EXCLUDE."
        )
    return [f"{markup} is not read ({named}). Unless the pages have its text too, build the HTML and give that."]


def _is_chapter(path: str) -> bool:
    return not _ABOUT_THE_REPOSITORY.match(posixpath.basename(path).replace("_", "-"))


def _is_prose(files: Files, entry: SourceFile, pictures: set[str]) -> bool:
    """False for a PDF that the sources show as a figure, and for a text file that is a list of words or data."""
    if entry.format == "pdf":
        return posixpath.splitext(posixpath.basename(entry.path))[0] not in pictures
    if entry.format == "text":
        text = _opening(files, entry.path)
        return len(re.findall(r"[^\W\d] [^\W\d]", text)) > 2 * text.count("\n")
    return True


def _opening(files: Files, path: str) -> str:
    with suppress(SourceError):
        return files.read(path)[:200_000].decode(errors="replace") if files.sizes[path] < 20 * MIB else ""
    return ""


def _build_command(markup: str, files: Files, texts: dict[str, str]) -> str:
    own = [path for path in texts if _MARKUP[suffix_of(path)] == markup] or list(texts)
    if markup == "reStructuredText":
        configs = [path for path in files.sizes if posixpath.basename(path) == "conf.py"]
        return f"sphinx-build -b html {posixpath.dirname(min(configs or own, key=len)) or '.'} html"
    sign = "\\documentclass" if markup == "LaTeX" else "include::"
    main = next((path for path in own if sign in texts[path]), own[0])
    return f"make4ht -d html {main} mathjax" if markup == "LaTeX" else f"asciidoctor -D html {main}"

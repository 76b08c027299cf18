"""Parses an Office file, which is a zip, under the limits on zips and parsers, and makes a page of its content.

Each file is parsed in a new process, which starts sooner because the parsers do not import this module.
"""

import io
from collections.abc import Callable
from functools import partial

from askbook.errors import SourceError
from askbook.reading.assembling.titles import titled
from askbook.reading.formats.isolation import isolated
from askbook.reading.formats.office.omissions import Content
from askbook.reading.formats.office.slides import slides_content
from askbook.reading.formats.office.word import word_content
from askbook.reading.plan import NotAPage, ParsedPage, SourceFile
from askbook.reading.sources.archive import Archive
from askbook.settings.reading import ReadingSettings

# Both a file with a password and one of Office 97 to 2003 start with these bytes.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_docx(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    return page_of(parse_office(word_content, "docx", data, settings), entry)


def read_pptx(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    parse = partial(slides_content, with_notes=bool(settings.speaker_notes))
    return page_of(parse_office(parse, "pptx", data, settings), entry)


def parse_office(parse: Callable[[str], Content], suffix: str, data: bytes, settings: ReadingSettings) -> Content:
    if data.startswith(_COMPOUND_FILE):
        raise SourceError(f"it has a password, or is in the format of Office 2003; save it as a plain .{suffix} file")
    # Archive refuses a zip that has too many entries or unpacks to too much.
    Archive(io.BytesIO(data), "it", settings)
    return isolated(parse, data, settings.max_parser_mb)


def page_of(content: Content, entry: SourceFile, stated_title: str = "") -> ParsedPage:
    if not content.blocks and content.left_out:
        omitted = ", ".join(f"{item.what} ({item.count})" for item in content.left_out)
        raise NotAPage(f"it has no text but what is left out: {omitted}")
    title, blocks = titled(content.blocks, entry.path, stated=stated_title)
    return ParsedPage(
        path=entry.path,
        format=entry.format,
        route=entry.route + entry.source,
        url=entry.url,
        title=title,
        blocks=blocks,
        margins=content.margins,
        left_out=content.left_out,
    )

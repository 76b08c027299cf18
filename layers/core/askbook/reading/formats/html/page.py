"""Reads one HTML page."""

from itertools import takewhile
from typing import Any

from askbook.models.book import Block, LeftOut
from askbook.reading.assembling.copies import is_label_like
from askbook.reading.assembling.titles import titled
from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.clutter import remove_opted_out, settle_speaker_notes
from askbook.reading.formats.html.content import clutter_kind, content_root, refuse_by_markup
from askbook.reading.formats.html.generators import generator_of
from askbook.reading.formats.html.navigation import Navigation, breadcrumbs, links_in
from askbook.reading.formats.html.styles import load_style_sheets
from askbook.reading.formats.html.tree import Document, Element
from askbook.reading.plan import NotAPage, ParsedPage, SourceFile
from askbook.reading.routes import route_of_html
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.limits import Budget
from askbook.settings.reading import ReadingSettings

_SLIDE_SHOW = ".reveal, .slides, .slide, slides, #impress"
_SEARCH_BOX = "input, [id*=search], [class*=search]"


def read_html(files: Files, entry: SourceFile, settings: ReadingSettings, navigation: Navigation) -> ParsedPage:
    document = Document(decode_text(files.read(entry.path)), Budget(settings))
    generator = generator_of(document)
    refuse_by_markup(document, entry.path)
    load_style_sheets(document, entry.path, files, is_crawled=entry.url is not None)
    if document.first(_SLIDE_SHOW) is not None:
        settle_speaker_notes(document, bool(settings.speaker_notes))
    navigation.note(document, generator, entry.path)
    # Taken first, because cleaning removes the head and the navigation.
    hint = document.title
    route = entry.route + route_of_html(entry.source, document.value("link[rel=canonical]", "href"))
    crumbs, language, other_version = breadcrumbs(document), document.language, _other_version(document)
    noindex = "noindex" in document.value("meta[name=robots]", "content").lower()
    searchable = document.first(_SEARCH_BOX) is not None
    remove_opted_out(document, settings.ignore_selector)
    root, guessed = content_root(document, generator, settings.content_selector)
    content = blocks_of(document, root, generator.clutter)
    above = _lines_above_title(content) if root is document.root else []
    title, blocks = titled(content[len(above) :], entry.path, hint, opens_with_title=generator.opens_with_title)
    if not generator.content_required and (kind := clutter_kind(root, entry.source, title, searchable)):
        raise NotAPage(kind)
    return page_of_document(
        document,
        root,
        entry,
        route=route,
        title=title,
        blocks=blocks,
        trail=(*crumbs, *above),
        language=language,
        other_version=other_version,
        noindex=noindex,
        root_guessed=guessed,
    )


def page_of_document(document: Document, root: Element, entry: SourceFile, **fields: Any) -> ParsedPage:
    """For every format that is read as HTML, once `root` has been turned into blocks."""
    return ParsedPage(
        path=entry.path,
        format=entry.format,
        url=entry.url,
        links=links_in(root),
        left_out=tuple(LeftOut(what=what, count=count) for what, count in document.left_out.items() if count),
        ignore_selector_matched=document.ignore_selector_matched,
        **fields,
    )


def _lines_above_title(blocks: list[Block]) -> list[str]:
    """The labels above the title of a page that does not mark its content. One may well say "Chapter 3"."""
    labels = list(
        takewhile(lambda block: block.level != 1 and block.kind != "code" and is_label_like(block.text), blocks)
    )
    return [label.text for label in labels] if [block.level for block in blocks[len(labels) :][:1]] == [1] else []


def _other_version(document: Document) -> str:
    """Docusaurus puts a banner on each version but the one that it serves by default."""
    if document.first(".theme-doc-version-banner") is None:
        return ""
    name = document.value("meta[name=docusaurus_version]", "content")
    return "next" if name == "current" else name or "unnamed"

"""Reads one Markdown or MDX page."""

import re
from collections.abc import Sequence

from askbook.models.book import Block
from askbook.reading.assembling.numbering import division_of
from askbook.reading.assembling.titles import title_from_name, titled
from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.page import page_of_document
from askbook.reading.formats.markdown.addresses import document_id, route_of_source
from askbook.reading.formats.markdown.front_matter import split_front_matter
from askbook.reading.formats.markdown.render import Renderer
from askbook.reading.formats.markdown.slides import page_of_slides
from askbook.reading.plan import NotAPage, ParsedPage, Plan, SiteTool, SourceFile
from askbook.reading.routes import is_index
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import suffix_of
from askbook.settings.reading import ReadingSettings

_YES, _NO = ("true", "yes", "on"), ("false", "no", "off", "ignore")
_SITES_WITHOUT_SLIDES = ("docusaurus", "mdbook", "starlight", "gitbook")
_TOOL_BY_SUFFIX: dict[str, SiteTool] = {".qmd": "quarto", ".rmd": "bookdown"}


def read_markdown(files: Files, entry: SourceFile, plan: Plan, settings: ReadingSettings) -> list[ParsedPage]:
    """One page, except where bookdown makes several of a file."""
    fields, text = split_front_matter(decode_text(files.read(entry.path)))
    refuse_by_front_matter(fields)
    tool = plan.site.tool or _TOOL_BY_SUFFIX.get(suffix_of(entry.path))
    renderer = Renderer(files, plan.site, tool, settings)
    stated = " ".join(fields.get("title", "").split())
    slides = page_of_slides(text, entry.path, fields) if plan.site.tool not in _SITES_WITHOUT_SLIDES else None
    if slides is not None:
        text = slides
    elif tool == "quarto" and plan.site.numbered and stated:
        # In a book, Quarto makes the title the chapter's heading.
        text, stated = f"# {stated}{' {-}' * is_index(entry.source)}\n\n{text}", ""
    document = renderer.document(renderer.page_html(text, entry.path, fields))
    blocks = blocks_of(document, document.root)
    label = fields.get("sidebar_label") or fields.get("sidebar.label") or fields.get("title")
    page = page_of_document(
        document,
        document.root,
        entry,
        route=route_of_source(entry, plan.site, fields),
        title="",
        blocks=(),
        trail=(label,) if label else (),
        position=_position(fields),
        name=document_id(entry, plan.site, fields),
        language=fields.get("lang", "").lower(),
        warnings=tuple(dict.fromkeys(renderer.warnings)),
    )
    if plan.site.split_by:
        return _split_pages(page, blocks, plan.site.split_by, is_first=is_index(entry.source))
    title, titled_blocks = titled(
        blocks, entry.path, stated=stated, opens_with_title=tool == "mdbook" or slides is not None
    )
    return [page.model_copy(update={"title": title, "blocks": titled_blocks})]


def refuse_by_front_matter(fields: dict[str, str]) -> None:
    if fields.get("askbook", "").lower() in _NO:
        raise NotAPage("it opts out")
    if fields.get("draft", "").lower() in _YES or fields.get("published", "").lower() in _NO:
        raise NotAPage("a draft")
    if any(fields.get(name, "").lower() in _YES for name in ("unlisted", "headless")):
        raise NotAPage("it is unlisted")


def _position(fields: dict[str, str]) -> float | None:
    for name in ("sidebar_position", "sidebar.order", "nav_order", "weight", "order"):
        if re.fullmatch(r"-?\d{1,9}(\.\d+)?", fields.get(name, "")):
            return float(fields[name])
    return None


def _split_pages(file: ParsedPage, blocks: Sequence[Block], split_by: str, is_first: bool) -> list[ParsedPage]:
    """Cut a bookdown source into the pages of its site.

    The first page has the file's path, and the others that path with their id, as in `02-arms.Rmd#joints`.
    """
    deepest = {"section": 2, "chapter": 1}.get(split_by.removesuffix("+number"), 0)
    groups: list[list[Block]] = [[]]
    for block in blocks:
        starts_page = division_of(block) or 0 < block.level <= deepest
        if starts_page and any(other.level for other in groups[-1]):
            groups.append([])
        groups[-1].append(block)
    if not blocks:
        raise NotAPage("it has no text")
    pages: list[ParsedPage] = []
    for group in groups:
        heading = next((block for block in group if block.level), None)
        title = heading or Block(kind="heading", text=title_from_name(file.path))
        name = title.anchor or file.route.removesuffix(".html")
        route = file.route if not deepest or not heading or (is_first and not pages) else f"{name}.html"
        own = (title.model_copy(update={"level": 1}), *(block for block in group if block is not heading))
        path = f"{file.path}#{name}" if pages else file.path
        # What was left out of the file is reported once, with its first page.
        own_fields = {"path": path, "route": route, "title": title.text, "left_out": () if pages else file.left_out}
        pages.append(file.model_copy(update={**own_fields, "blocks": own}))
    return pages

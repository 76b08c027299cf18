"""Cuts a bookdown source into the pages of its site, each of which is named after the id of its heading."""

from collections.abc import Sequence

from askbook.models.book import Block
from askbook.reading.assembling.numbering import division_of
from askbook.reading.assembling.titles import title_from_name
from askbook.reading.plan import NotAPage, ParsedPage


def split_pages(file: ParsedPage, blocks: Sequence[Block], split_by: str, is_first: bool) -> list[ParsedPage]:
    """The first page has the file's path, and the others that path with their id, as in `02-arms.Rmd#joints`."""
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

"""Leaves out the pictures that a template puts on nearly every page or slide."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from askbook.models.book import Block, Page

_NEARLY_ALL, _FEWEST = 0.6, 3
_SHEET = re.compile(r"(page|slide)=\d+")


def without_logos(pages: Sequence[Page]) -> list[Page]:
    logos = set(_repeated([page.blocks for page in pages]))
    for page in pages:
        logos.update(_repeated(_sheets(page)))

    def cleared(block: Block) -> Block:
        kept = tuple(figure for figure in block.figures if figure.caption or figure.name not in logos)
        return block if kept == block.figures else block.model_copy(update={"figures": kept})

    return [page.model_copy(update={"blocks": tuple(map(cleared, page.blocks))}) if logos else page for page in pages]


def _sheets(page: Page) -> list[list[Block]]:
    """The blocks of each page of a PDF, or of each slide."""
    sheets, anchor = defaultdict(list), ""
    for block in page.blocks:
        anchor = block.anchor if block.anchor and _SHEET.fullmatch(block.anchor) else anchor
        sheets[anchor].append(block)
    return [blocks for anchor, blocks in sheets.items() if anchor]


def _repeated(sheets: Sequence[Sequence[Block]]) -> Iterator[str]:
    places = defaultdict(set)
    for number, blocks in enumerate(sheets):
        for figure in (figure for block in blocks for figure in block.figures):
            places[figure.name].add(number)
    return (name for name, found in places.items() if len(found) >= max(_FEWEST, _NEARLY_ALL * len(sheets)))

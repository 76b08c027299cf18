"""Finds which blocks a caption such as "Table 3.1: Limits" names, so that each piece of them has its address."""

import re
from collections.abc import Sequence

from askbook.models.book import Block
from askbook.publishing.chunking.sections import named_place
from askbook.text.addresses import FOOTNOTE, place_address

_CAPTIONED = ("listing", "figure", "table", "example", "exercise", "equation", "theorem", "lemma", "definition")
_KIND_NAMED = {"table": "table", "listing": "code", "example": "code", "equation": "math"}
_TAG = re.compile(r"\\tag\*?\{\(?((?:\d+|[A-Z])(?:[.\-]\d+)*)\)?\}")
_CAPTION_START = 80


def caption_address(block: Block, language: str) -> str | None:
    """None for "Figure 9 shows it", which only mentions a figure."""
    match = named_place(block.text[:_CAPTION_START], language)
    if match is None or match.string[match.end() :][:2].islower():
        return None
    return address if (address := place_address(match)).startswith(_CAPTIONED) else None


def block_addresses(blocks: Sequence[Block], language: str) -> list[list[str]]:
    """The addresses of each block of a section."""
    found = [_own_addresses(block) for block in blocks]
    named: set[int] = set()
    for number, block in enumerate(blocks):
        if address := caption_address(block, language):
            found[number].append(address)
            kind = _KIND_NAMED.get(address.split()[0])
            beside = [n for n in (number - 1, number + 1) if 0 <= n < len(blocks) and blocks[n].kind == kind]
            # Between two tables, a caption is for the one above unless that has its own.
            for other in [n for n in beside if n not in named][:1]:
                named.add(other)
                found[other].append(address)
    return found


def _own_addresses(block: Block) -> list[str]:
    tags = _TAG.findall(block.text) if block.kind == "math" else []
    return [*([FOOTNOTE] if block.footnote else []), *(f"equation {tag.lower().replace('-', '.')}" for tag in tags)]

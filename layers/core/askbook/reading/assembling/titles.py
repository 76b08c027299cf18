"""Gives every page its title as the first block, and tells apart loose files that have the same one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from askbook.models.book import Block
from askbook.reading.plan import NotAPage, ParsedPage
from askbook.reading.routes import is_index, without_number_prefix

_SITE_NAME = re.compile(r"\s+[|—·•»]\s+|\s+[-–]\s+(?!.*\s[-–|—]\s)")


def titled(
    blocks: Sequence[Block], path: str, hint: str = "", stated: str = "", opens_with_title: bool = False
) -> tuple[str, tuple[Block, ...]]:
    """The title, and the blocks led by it as a level-1 heading.

    `hint` contains the title, as `<title>` does. `stated` is the title unless the page opens with an h1.
    """
    if all(block.kind == "heading" for block in blocks):
        raise NotAPage("it has no text")
    index = 0 if opens_with_title and blocks[0].kind == "heading" else _title_index(blocks, hint or stated)
    if stated and index is not None and index > 0 and _bare(blocks[index].text) != _bare(stated):
        index = None
    if index is None:
        title = stated or _SITE_NAME.split(hint)[0] or title_from_name(path)
        return title, (Block(kind="heading", text=title, level=1), *blocks)
    heading = blocks[index].model_copy(update={"level": 1})
    return heading.text.replace("`", ""), (heading, *blocks[:index], *blocks[index + 1 :])


def _bare(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())


def _title_index(blocks: Sequence[Block], hint: str) -> int | None:
    headings = [index for index, block in enumerate(blocks) if block.kind == "heading"]
    if not headings:
        return None
    first, top = headings[0], min(blocks[index].level for index in headings)
    highest = [index for index in headings if blocks[index].level == top]
    named = _bare(_SITE_NAME.split(hint)[0])
    if top == 1:
        return next((index for index in highest[:2] if _bare(blocks[index].text) == named), highest[0])
    if hint:
        words = _bare(blocks[first].text.lstrip("0123456789. "))
        return first if first <= 2 and words and words in _bare(hint) else None
    return 0 if highest == [0] else None


def title_from_name(path: str) -> str:
    place = PurePosixPath(path)
    name = place.parent.name if is_index(path) and place.parent.name else place.stem
    words = re.sub(r"[-_\s]+", " ", without_number_prefix(name)).strip() or name
    return words[:1].upper() + words[1:]


def told_apart(pages: Sequence[ParsedPage], loose: Collection[str]) -> list[ParsedPage]:
    """Where `loose` files share a title, each adds the part of its path that differs, as in "Rubric (hw2)"."""
    sharing = defaultdict(list)
    for page in pages:
        if page.path in loose:
            sharing[page.title.casefold()].append(page.path)
    labels = {path: label for paths in sharing.values() if len(paths) > 1 for path, label in _differences(paths)}
    return [_labelled(page, labels[page.path]) if page.path in labels else page for page in pages]


def _differences(paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    parts = {path: PurePosixPath(path).with_suffix("").parts for path in paths}
    if len(set(parts.values())) < len(paths):
        parts = {path: PurePosixPath(path).parts for path in paths}
    shared = set.intersection(*map(set, parts.values())) | {"index"}
    for path, own in parts.items():
        yield path, re.sub(r"[-_\s]+", " ", " ".join(part for part in own if part not in shared)).strip()


def _labelled(page: ParsedPage, label: str) -> ParsedPage:
    if _bare(label) in ("", _bare(page.title)):
        return page
    heading = page.blocks[0].model_copy(update={"text": f"{page.blocks[0].text} ({label})"})
    return page.model_copy(update={"title": f"{page.title} ({label})", "blocks": (heading, *page.blocks[1:])})

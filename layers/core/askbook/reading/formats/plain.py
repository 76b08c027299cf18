"""Reads plain text, where layout is the only markup."""

import re
import textwrap
from collections.abc import Iterator

from askbook.errors import SourceError
from askbook.models.book import Block
from askbook.reading.assembling.titles import titled
from askbook.reading.formats.dialect import code_block
from askbook.reading.formats.glyphs import Hyphens
from askbook.reading.plan import ParsedPage, SourceFile
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.limits import BLOCK_PARTS, Budget
from askbook.settings.reading import ReadingSettings

_RULE = re.compile(r"\s*([=*~^#_-])\1{2,}\s*")
_ITEM = re.compile(r"( *)(?:[-*+•]|(\d{1,3})[.)]) +")
_CHAPTER = re.compile(r"(?i:chapter|part|appendix|module|unit|lesson) (\d+|[IVXL]+|[A-Z])\b")
_NUMBERED = re.compile(r"(\d+(?:\.\d+)*)\.? +[A-Z]")
_LONGEST_HEADING = 80
# The words of a group of lines take twenty times its size in memory.
_LONGEST_GROUP = 2_000_000
# Nobody wraps a line at more than this, so a longer one is a paragraph.
_LONGEST_WRAPPED_LINE = 130


def read_text(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    text = decode_text(data)
    # Any line may become a block.
    Budget(settings).spend(text.count("\n") * BLOCK_PARTS)
    text = textwrap.dedent(text)
    hyphens = Hyphens(text.split("\n"))
    blocks: list[Block] = []
    for group in re.split(r"\n(?:[ \t]*\n)+", text.strip("\n")):
        if len(group) > _LONGEST_GROUP:
            raise SourceError(f"it has over {_LONGEST_GROUP:,} characters with no blank line; add some")
        blocks += _blocks(group.rstrip().split("\n"), hyphens, is_first=not blocks)
    if all(block.kind == "heading" for block in blocks):
        blocks = [Block(kind="paragraph", text=block.text) for block in blocks]
    title, titled_blocks = titled(blocks, entry.path)
    route = entry.route + entry.source
    return ParsedPage(path=entry.path, format="text", route=route, url=entry.url, title=title, blocks=titled_blocks)


def _blocks(lines: list[str], hyphens: Hyphens, is_first: bool) -> Iterator[Block]:
    lines = lines[1:] if _RULE.fullmatch(lines[0]) else lines
    rule = _RULE.fullmatch(lines[1]) if len(lines) > 1 else None
    if lines and (level := _heading_level(lines, rule[1] if rule else "", is_first)):
        yield Block(kind="heading", text=" ".join(lines[0].lstrip("# ").split()), level=level)
        lines = lines[2 if rule else 1 :]
    if not any(map(str.strip, lines)):
        return
    if not _ITEM.match(lines[0]) and _is_laid_out(lines):
        yield from filter(None, [code_block(textwrap.dedent("\n".join(lines)))])
        return
    start = next((index for index, line in enumerate(lines) if _ITEM.match(line)), len(lines))
    if start and sum(bool(_ITEM.match(line)) for line in lines) < 2:
        start = len(lines)
    prose = [line.strip() for line in lines[:start]]
    is_wrapped = all(len(line) <= _LONGEST_WRAPPED_LINE for line in prose)
    for paragraph in [prose] * bool(prose) if is_wrapped else [[line] for line in prose]:
        yield Block(kind="paragraph", text=hyphens.join(paragraph))
    if lines[start:]:
        yield Block(kind="list", text=_list(lines[start:]))


def _heading_level(lines: list[str], rule: str, is_first: bool) -> int:
    line = lines[0].strip()
    if len(line) > _LONGEST_HEADING or not re.search(r"\w", line):
        return 0
    if rule:
        return 1 if is_first else 2 if rule == "=" else 3
    if line.endswith((".", ",", ";", ":")) or not (len(lines) == 1 or _CHAPTER.match(line)):
        return 0
    if is_first:
        return 1
    if lines[0].startswith(("    ", "\t")) and not line.isupper():
        return 0
    if _CHAPTER.match(line) or (line.isupper() and len(line) > 3):
        return 2
    return min(2 + numbered[1].count("."), 6) if (numbered := _NUMBERED.match(line)) else 0


def _is_laid_out(lines: list[str]) -> bool:
    """Indented as a whole or within, or set in columns: its spaces carry meaning."""
    indented = [line.startswith(("  ", "\t")) for line in lines]
    if any(map(_ITEM.match, lines)) and not all(indented):
        return False
    in_columns = sum(bool(re.search(r"\S(   +|\t)\S", line)) for line in lines) > max(1, len(lines) / 2)
    is_prose = lines[-1].endswith((".", "?", "!", "”")) and len(" ".join(lines).split()) > 7 * len(lines)
    return in_columns or ((all(indented) or any(indented[1:])) and not is_prose)


def _list(lines: list[str]) -> str:
    items: list[str] = []
    indents = sorted({len(mark[1]) for mark in map(_ITEM.match, lines) if mark})
    for line in lines:
        if mark := _ITEM.match(line):
            marker = f"{mark[2]}." if mark[2] else "-"
            items.append(f"{'  ' * indents.index(len(mark[1]))}{marker} {line[mark.end() :].strip()}")
        else:
            items[-1] += f" {line.strip()}"
    return "\n".join(items)

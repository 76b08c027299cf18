"""Joins a PDF's lines of prose into paragraphs and lists."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from askbook.models.book import Block
from askbook.reading.formats.glyphs import Hyphens, without_false_spaces
from askbook.reading.formats.pdf.layout.shapes import Line
from askbook.reading.formats.pdf.layout.symbols import BULLETS

BROKEN_ADDRESS = r"(`https?://[^`\s]*[-/._=?&#])"
_BULLET = re.compile(rf"[{BULLETS}]\s*|[-–*∗·] |(\d{{1,2}})[.)] ")
_WORD = re.compile(r"[^\W\d_]{3}")
_SENTENCE_END = re.compile(r"""[.!?:。！？：]["'”’)\]]*$""")
_FIRST_SENTENCE = re.compile(r"""(.*?[.!?]["'”’)]*) (?=[A-Z“"])(.*)""")


def prose_blocks(lines: list[Line], spacing: float, hyphens: Hyphens) -> Iterator[Block]:
    """`spacing` is the usual step from line to line, in ems."""
    paragraphs = [[lines[0]]]
    for index, (previous, line) in enumerate(pairwise(lines)):
        near = lines[max(index - 3, 0) : index + 4]
        following = lines[min(index + 2, len(lines) - 1)]
        if _begins_paragraph(paragraphs[-1], line, following, _has_room(previous, line, near), spacing):
            paragraphs.append([])
        paragraphs[-1].append(line)
    pieces = [(paragraph[0].left, *piece) for paragraph in paragraphs for piece in _by_page(paragraph, hyphens)]
    for (page, is_item), group in groupby(pieces, key=lambda piece: (piece[1], bool(_BULLET.match(piece[2])))):
        texts = [(left, text) for left, _, text in group]
        if is_item:
            yield Block(kind="list", text="\n".join(_items(texts, lines[0].size)), anchor=f"page={page}")
        else:
            yield from (Block(kind="paragraph", text=text, anchor=f"page={page}") for _, text in texts if text)


def _are_words(*lines: Line) -> bool:
    return all(
        len(_WORD.findall(line.text)) > 2 or not (line.has_math or re.search(r"\d", line.text)) for line in lines
    )


def _share_a_column(one: Line, other: Line) -> bool:
    return one.page == other.page and one.left <= other.right and other.left <= one.right


def _items(texts: list[tuple[float, str]], size: float) -> Iterator[str]:
    margins: list[float] = []
    for left, text in texts:
        # An indent of over ten ems means another column, not a nested list.
        margins = [*(outer for outer in margins if size < left - outer < 10 * size), left]
        yield "  " * (len(margins) - 1) + _BULLET.sub(lambda mark: f"{mark[1]}. " if mark[1] else "- ", text, count=1)


def _has_room(previous: Line, line: Line, near: list[Line]) -> bool:
    """Whether `previous` stops short of the margin by more than the breaking of lines explains."""
    ends = [other.right for other in near if _share_a_column(other, previous)]
    spare = (max(ends) - previous.right) / line.size
    is_justified = sum(max(ends) - end < 0.25 * line.size for end in ends) > 2
    if is_justified and _SENTENCE_END.search(previous.text):
        return spare > 1
    return spare > 0.6 * len(line.text.partition(" ")[0]) + 2


def _is_outdented(previous: Line, line: Line) -> bool:
    return line.page == previous.page and line.size < previous.left - line.left < 5 * line.size


def _begins_paragraph(paragraph: list[Line], line: Line, following: Line, has_room: bool, spacing: float) -> bool:
    previous = paragraph[-1]
    ended = bool(_SENTENCE_END.search(previous.text))
    runs_on = not ended and not has_room and line.y - previous.y < 1.1 * spacing * line.size and line.text[0].islower()
    # In a list of terms, each entry starts to the left of the last line of the one before.
    if len(paragraph) > 1 and _is_outdented(previous, line) and not runs_on:
        return True
    # A dash or a number may begin a line by chance, but a bullet does not.
    if _BULLET.match(line.text) and (ended or has_room or line.text[0] in BULLETS or _BULLET.match(previous.text)):
        return True
    if abs(line.size - previous.size) > 0.15 * line.size:
        return True
    is_below = line.page == previous.page and 0 < line.y - previous.y < 10 * line.size
    # A displayed formula is set in from the margin, or is one of several.
    are_formulas = all(one.is_formula or not _WORD.search(one.text) for one in (previous, line))
    if is_below and (
        are_formulas or (abs(line.left - previous.left) > 3.5 * line.size and not _are_words(previous, line))
    ):
        return True
    if not ended and line.text[:1].islower():
        return False
    if line.page != previous.page or line.y < previous.y:
        return ended or has_room or not any(map(str.isalpha, previous.text))
    # An indent starts a paragraph only if the next line returns to the margin. Otherwise it is a hanging indent.
    goes_back = _is_outdented(line, following) and following.y - line.y < 1.1 * spacing * line.size
    is_hanging = _BULLET.match(previous.text) or (
        len(paragraph) == 1 and len(previous.text) > 60 and previous.text[-1] != ":" and not goes_back
    )
    is_indented = line.left - previous.left > line.size and not is_hanging
    return line.y - previous.y > 1.25 * spacing * line.size or has_room or (ended and is_indented)


def _by_page(paragraph: list[Line], hyphens: Hyphens) -> list[tuple[int, str]]:
    """Cuts a paragraph after the sentence that crosses a page break, so that each sentence links to its page."""
    pieces: list[tuple[int, str]] = []
    for page, group in groupby(paragraph, key=lambda line: line.page):
        # Rejoin inline code that a line break split.
        text = re.sub(BROKEN_ADDRESS + "` `", r"\1", hyphens.join([line.text for line in group]))
        text = without_false_spaces(text.replace("` `", " "))
        if pieces:
            head, text = match.groups() if (match := _FIRST_SENTENCE.match(text)) else (text, "")
            pieces[-1] = (pieces[-1][0], hyphens.join([pieces[-1][1], head]))
        if text:
            pieces.append((page, text))
    return pieces

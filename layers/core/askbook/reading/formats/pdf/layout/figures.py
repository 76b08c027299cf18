"""Finds diagrams and pictures, and the labels that belong to them. Lengths are in ems unless they are positions."""

import re
from collections import Counter
from collections.abc import Sequence

from askbook.reading.formats.glyphs import PICTURE
from askbook.reading.formats.pdf.layout.drawing import TOUCH, Drawing
from askbook.reading.formats.pdf.layout.phrases import WORDS_OF_PROSE, rows_of, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Font, Line, Phrase, Word, bounds
from askbook.reading.formats.pdf.layout.text import prose

CAPTION = re.compile(r"(figure|fig\.|table|listing) ?\d", re.IGNORECASE)
_LONGEST_LABEL = 24
_MOST_NODES = 100
# How far apart the parts of one figure may be, and how far outside it the middle of a label may be.
_WIDEST_GAP = 5
_LABEL_REACH = 1.9


def with_figures(phrases: list[Phrase], drawing: Drawing) -> list[Phrase]:
    """The phrases, with one for each figure in place of its labels."""
    grids = list(map(bounds, drawing.grids))
    if not (grids or drawing.curves or drawing.pictures):
        return phrases
    untabled = [phrase for phrase in phrases if not phrase.lines]
    em, words = _usual_size(untabled), words_in(phrases)
    text = _running_text(untabled, em).union(phrase for phrase in phrases if phrase.lines)
    taken = [bounds(phrase.words) for phrase in text]
    # A shape that has text in it is a frame, a background, or an arrow that points into a table.
    curved = [box for box in (*drawing.curves, *drawing.pictures) if not _covers(box, taken)]
    shapes = curved + [box for box in grids if not _covers(box, taken)] + _links(curved, drawing, em)
    free = [phrase for phrase in phrases if phrase not in text]
    for box in _clusters(shapes, [_to_margin(box, taken, em) for box in taken], _WIDEST_GAP * em):
        labels = [phrase for phrase in free if box.holds(*phrase.centre, _LABEL_REACH * em)]
        width, height = (box.right - box.left) / em, (box.bottom - box.top) / em
        # An icon, or a border around a word of a sentence.
        is_beside_text = any(
            box.touches(other, 4 * em) and box.top < other.bottom - em / 3 < box.bottom for other in taken
        )
        if width < 2 or (is_beside_text and (not labels or height < 2)) or (not labels and height < 1.5):
            continue
        # Straight lines alone around words are more likely a table.
        has_words = any(label.word_count or label.is_code for label in labels)
        if (not has_words or any(map(box.touches, curved))) and not _is_frame(box, labels, drawing, em):
            free = [phrase for phrase in free if phrase not in labels]
            phrases = [*(phrase for phrase in phrases if phrase not in labels), _figure_phrase(box, labels, words)]
    return phrases


def _figure_phrase(box: Box, labels: Sequence[Phrase], page_words: Sequence[Word]) -> Phrase:
    """A figure counts as drawn when its labels are, or else when the nearest text is."""
    near, y = words_in(labels) or page_words, box.centre[1]
    order = min(near, key=lambda word: abs(word.left - box.left) + abs(word.y - box.top)).order if near else 0
    text = ", ".join(prose(phrase.words) for row in rows_of(labels) for phrase in row)
    line = Line(text or PICTURE, box.left, box.right, y, 1, "figure", box=bounds([box, *words_in(labels)]))
    word = Word("*", box.left, box.right, y, box.top, box.bottom, 1, Font(), order)
    return Phrase(box.left, box.right, y, 1, [word], (line,))


def _links(curved: Sequence[Box], drawing: Drawing, em: float) -> list[Box]:
    """The straight lines that join one node to another. The rounded corners of a frame are smaller than nodes."""
    nodes = [box for box in curved if min(box.right - box.left, box.bottom - box.top) > em][:_MOST_NODES]
    rules = (*drawing.across, *drawing.down)
    return [rule for rule in rules if sum(rule.touches(node, em / 2) for node in nodes) > 1]


def _usual_size(phrases: Sequence[Phrase]) -> float:
    sizes = Counter([word.size for word in words_in(phrases) for _ in word.text])
    return max(sizes, key=sizes.__getitem__, default=10)


def _running_text(phrases: Sequence[Phrase], em: float) -> set[Phrase]:
    """The phrases that are no labels: long ones, the short lines of their paragraphs, headings and captions."""
    long = {phrase for phrase in phrases if phrase.word_count >= WORDS_OF_PROSE or len(phrase.text) > _LONGEST_LABEL}
    margins = {round(phrase.left) + slack for phrase in long for slack in (-1, 0, 1)}
    worded = (phrase for phrase in phrases if phrase.word_count)
    return long | {
        phrase
        for phrase in worded
        if round(phrase.left) in margins
        or phrase.size > 1.15 * em
        or all(word.font.is_bold for word in phrase.words)
        or CAPTION.match(phrase.text)
    }


def _covers(box: Box, taken: Sequence[Box]) -> bool:
    return any(box.touches(other, -TOUCH) for other in taken)


def _to_margin(line: Box, others: Sequence[Box], em: float) -> Box:
    """Widens a short line of text to its column's margin, so that it separates the figures above and below it."""
    return line._replace(right=max(other.right for other in others if abs(other.left - line.left) < 2 * em))


def _clusters(shapes: Sequence[Box], taken: Sequence[Box], gap: float) -> list[Box]:
    """The bounds of shapes that are near each other, with no text between them."""
    clusters: list[Box] = []
    for shape in sorted(shapes, key=lambda box: box.top):
        while near := next(
            (box for box in clusters if box.touches(shape, gap) and not _covers(bounds((box, shape)), taken)), None
        ):
            clusters.remove(near)
            shape = bounds((near, shape))
        clusters.append(shape)
    return clusters


def _is_frame(box: Box, labels: Sequence[Phrase], drawing: Drawing, em: float) -> bool:
    """A border with nothing but text in it, such as a short listing or a boxed formula, or several below each other."""
    inner = (
        shape
        for shape in (*drawing.across, *drawing.down, *drawing.curves)
        if box.touches(shape) and any(box.left + 1.2 * em < x < box.right - 1.2 * em for x in (shape.left, shape.right))
    )
    has_text = any(box.holds(*label.centre) for label in labels)
    return has_text and not any(inner)

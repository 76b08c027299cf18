"""Finds what a formula stacks (fractions, roots, limits, matrices), and makes each stack one word of TeX.

Inner parts come first, since they are narrower than what holds them. Lengths are in ems unless they are positions.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from askbook.reading.formats.glyphs import UNREADABLE
from askbook.reading.formats.pdf.layout.phrases import in_columns, phrases_of, rows_of, shared_gaps, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Font, Word, bounds
from askbook.reading.formats.pdf.layout.text import main_word, tex

_TAKES_LIMITS = frozenset([*"∑∏∐∫∮∬∭⋃⋂⋀⋁", "lim", "max", "min", "sup", "inf", "argmax", "argmin"])
_TAKES_NOTES = frozenset("=≈∼≤≥→←↔⇒⇔⇌")
_CLOSING = dict(zip("([{⌊⌈⟨|‖", ")]}⌋⌉⟩|‖", strict=True))
_DECIMAL = re.compile(r"(\d*[.,]?\d+)([.,;]?)")
_MATRICES = {"(": "pmatrix", "[": "bmatrix", "{": "Bmatrix", "|": "vmatrix", "‖": "Vmatrix"}
# A fraction bar, and the middle of a large sign, are this far above the baseline.
_AXIS = 0.26
# The columns of a matrix are further apart than this.
_WIDEST_MATH_SPACE = 0.45


def with_formulas(words: list[Word], across: list[Box], down: Sequence[Box]) -> list[Word]:
    """Rules that turn out to be part of a formula are removed from `across`."""
    page = _Page(words, across)
    for word in words:
        if _is_large(word) or (word.text in _TAKES_LIMITS and word.font.tex_set == "extension"):
            word.y = word.middle + _AXIS * word.size
    for word in [word for word in words if word.text in _TAKES_LIMITS and not word.font.is_mono]:
        page.limits(word)
    for before, word, after in zip([*words[:1], *words], words, [*words[1:], *words[-1:]], strict=False):
        if word.text in _TAKES_NOTES and not word.font.is_mono:
            page.stacked_on(word, before, after)
    steps: list[tuple[float, Callable[[], None]]] = []
    walls: dict[int, list[Box]] = defaultdict(list)
    for wall in down:
        for x in range(round(wall.left) - 1, round(wall.left) + 2):
            walls[x].append(wall)
    for rule in across:
        if not any(wall.holds(x, rule.top, 1) for x in (rule.left, rule.right) for wall in walls[round(x)]):
            steps.append((rule.right - rule.left, partial(page.bar, rule)))
    steps += [(right - left.left, partial(page.fence, left, right)) for left, right in _fences(words)]
    steps += [(brace.right - brace.left, partial(page.brace, brace)) for brace in page.braces()]
    for _, step in sorted(steps, key=lambda step: step[0]):
        step()
    for word in [word for word in page.words if word.text in _CLOSING.values() and _is_large(word)]:
        page.with_scripts(word)
    return list(page.words)


def _is_large(word: Word) -> bool:
    return len(word.text) == 1 and word.bottom - word.top > 1.15 * word.size and not word.font.is_mono


def _may_be_math(word: Word) -> bool:
    return word.font.is_math or word.font.is_italic or not any(map(str.isalpha, word.text))


def _before_gap(small: list[Word], sign: Word, following: Word) -> list[Word]:
    """The small words that belong to a sign rather than to the one that follows it."""
    kept: list[Word] = []
    for row in rows_of(phrases_of(small)):
        words = words_in(row)
        gaps = [(b.left - a.right, b.left) for a, b in pairwise(words) if sign.x < b.left and a.right < following.x]
        width, end = max(gaps, default=(0, 0))
        kept += [word for word in words if width < 0.1 * sign.size or word.left < end]
    return kept


def _stack(rows: Sequence[Sequence[Word]]) -> str:
    return tex(rows[0]) if len(rows) == 1 else r"\substack{" + r" \\ ".join(map(tex, rows)) + "}"


def _fences(words: Sequence[Word]) -> Iterator[tuple[Word, float]]:
    """Each tall opening bracket, and how far what it encloses may reach."""
    waiting: list[Word] = []
    for word in sorted(filter(_is_large, words), key=lambda word: word.left):
        alike = (item for item in reversed(waiting) if abs(item.top - word.top) + abs(item.bottom - word.bottom) < 3)
        if opening := next((item for item in alike if _CLOSING[item.text] == word.text), None):
            waiting.remove(opening)
            yield opening, word.right
        elif word.text in _CLOSING:
            waiting.append(word)
    yield from ((word, float("inf")) for word in waiting if word.text == "{")


class _Page:
    """A page's words. Each public method looks for one kind of stack, and puts one word in place of its parts."""

    def __init__(self, words: list[Word], across: list[Box]) -> None:
        # A dict keeps the order, and removes quickly.
        self.words = dict.fromkeys(words)
        self._across = across

    def _replace(self, parts: Sequence[Word], text: str, y: float, size: float) -> Word:
        box, order = bounds(parts), min(part.order for part in parts)
        for part in parts:
            self.words.pop(part, None)
        word = Word(text, box.left, box.right, y, box.top, box.bottom, size, Font(is_math=True), order, is_tex=True)
        self.words[word] = None
        return word

    def _touching(self, box: Box, side: int, reach: float) -> list[Word]:
        """The line of words just above (-1) or below (1) a box, within its width, with their scripts."""
        distances = {
            word: (word.top - box.bottom if side > 0 else box.top - word.bottom)
            for word in self.words
            if box.left < (word.left + word.right) / 2 < box.right
            and side * (word.middle - (box.bottom if side > 0 else box.top)) > 0
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is None or distances[nearest] > reach * nearest.size:
            return []
        close = [
            word
            for word in distances
            if distances[word] < distances[nearest] + nearest.bottom - nearest.top + nearest.size
        ]
        rows = rows_of(phrases_of(close))
        return next(words for words in map(words_in, rows) if nearest in words)

    def _runs_on(self, part: Sequence[Word], box: Box) -> bool:
        """Whether the words belong to a longer line, as they do above an underline or below an overline."""
        main = main_word(part)
        beside = (word for word in self.words if abs(word.y - main.y) < 0.05 * main.size and word.size == main.size)
        return any(
            max(box.left - word.right, word.left - box.right) < 0.5 * main.size
            and word not in part
            and not any(rule.left < word.x < rule.right and abs(rule.top - box.top) < 1 for rule in self._across)
            for word in beside
        )

    def bar(self, rule: Box) -> None:
        """A rule may be the top of a root, an overline or the bar of a fraction."""
        below = self._touching(rule, 1, 0.75)
        if not below:
            self._repeating_digits(rule)
            return
        size, width = main_word(below).size, rule.right - rule.left
        roots = (word for word in self.words if word.text == "√" and abs(word.top - rule.top) < 0.3 * size)
        if root := next((word for word in roots if abs(word.right - rule.left) < 0.3 * size), None):
            self._root(root, below, rule)
        elif not (above := self._touching(rule, -1, 0.75)) or not self._is_fraction(above, below, rule):
            covered = bounds(below)
            is_overline = covered.top - rule.top < 0.3 * size and abs(covered.right - covered.left - width) < 0.2 * size
            if not is_overline or not all(map(_may_be_math, below)):
                self._repeating_digits(rule)
                return
            self._replace(below, rf"\overline{{{tex(below)}}}", main_word(below).y, size)
        else:
            fraction = self._replace([*above, *below], rf"\frac{{{tex(above)}}}{{{tex(below)}}}", 0, size)
            fraction.left, fraction.right, fraction.y = rule.left, rule.right, rule.top + _AXIS * size
        self._across.remove(rule)

    def _repeating_digits(self, rule: Box) -> None:
        """A bar over the last digits of a number that is drawn as one word. Digits are all equally wide."""
        for word in [word for word in self.words if 0.6 < (word.y - rule.top) / word.size < 0.92]:
            number = _DECIMAL.fullmatch(word.text)
            if number and word.left + 1 < rule.left < rule.right < word.right + 1:
                count = round((rule.right - rule.left) / (0.53 * word.size))
                digits, stop = number.groups()
                if 0 < count < len(digits):
                    self._replace([word], rf"{digits[:-count]}\overline{{{digits[-count:]}}}{stop}", word.y, word.size)

    def stacked_on(self, sign: Word, before: Word, after: Word) -> None:
        """An arrow over letters, or a small note over a relation. They are drawn one right after the other."""
        box = bounds([sign])
        if sign not in self.words or not any(
            box.left < word.x < box.right for word in (before, after) if word is not sign
        ):
            return
        below = self._touching(box, 1, 0.3) if sign.text == "→" else []
        if below and main_word(below).size >= sign.size:
            self._replace(
                [sign, *below], rf"\overrightarrow{{{tex(below)}}}", main_word(below).y, main_word(below).size
            )
            return
        text, parts = tex([sign]), [sign]
        for side, name in ((-1, "overset"), (1, "underset")):
            wide = box._replace(left=box.left - sign.size, right=box.right + sign.size)
            note = [word for word in self._touching(wide, side, 0.6) if word.size < 0.9 * sign.size]
            if note and abs(bounds(note).left - box.left + bounds(note).right - box.right) < 0.5 * sign.size:
                text, parts = rf"\{name}{{{tex(note)}}}{{{text}}}", parts + note
        if len(parts) > 1:
            self._replace(parts, text, sign.y, sign.size)

    def _is_fraction(self, above: Sequence[Word], below: Sequence[Word], rule: Box) -> bool:
        """Both parts are centred on the bar, and the wider one fills it. A rule of a table is wider than its text."""
        size, boxes = main_word(below).size, (bounds(above), bounds(below))
        is_centred = all(abs(box.left - rule.left + box.right - rule.right) < 0.7 * size for box in boxes)
        spare = rule.right - rule.left - max(box.right - box.left for box in boxes)
        are_whole = all(len(phrases_of(part)) == 1 and not self._runs_on(part, rule) for part in (above, below))
        return is_centred and abs(spare) < 0.6 * size and are_whole

    def _root(self, sign: Word, under: list[Word], rule: Box) -> None:
        corner = Box(sign.left - 0.2 * sign.size, sign.top, sign.right - 0.2 * sign.size, sign.middle + 0.1 * sign.size)
        degree = [word for word in self.words if word.size < 0.7 * sign.size and corner.holds(word.x, word.middle)]
        main, index, last = main_word(under), f"[{tex(degree)}]" if degree else "", under[-1]
        stop = last.text[-1] if last.text[-1] in ".,;" and last.right > rule.right + 0.1 * last.size else ""
        text = rf"\sqrt{index}{{{tex(under).removesuffix(stop)}}}{stop}"
        self._replace([sign, *degree, *under], text, main.y, main.size).right = max(rule.right, last.right)

    def limits(self, sign: Word) -> None:
        """Limits stand above and below a sign, or beside it at its top and its foot."""
        area = Box(
            sign.left - 6 * sign.size, sign.top - sign.size, sign.right + 6 * sign.size, sign.bottom + 3 * sign.size
        )
        small = [word for word in self.words if word.size < 0.9 * sign.size and area.holds(word.x, word.middle)]
        # The limits of neighbouring signs may almost touch, so split them before they are read as one phrase.
        others = (word for word in self.words if word.text in _TAKES_LIMITS and abs(word.y - sign.y) < 0.5 * sign.size)
        for other in others:
            if 0 < other.left - sign.x < 3 * sign.size and _is_large(other):
                small = _before_gap(small, sign, other)
        found: dict[str, list[list[Word]]] = {}
        for phrase in sorted(phrases_of(small), key=lambda phrase: abs(phrase.y - sign.middle)):
            box = bounds(phrase.words)
            is_centred = abs((box.left + box.right) / 2 - sign.x) < 0.4 * sign.size
            distance = max(sign.top - box.bottom, box.top - sign.bottom) / sign.size
            is_beside = -0.6 < (box.left - sign.right) / sign.size < 0.25 and distance < 0 and _is_large(sign)
            side = "_" if (box.top + box.bottom) / 2 > sign.middle else "^"
            if side not in found and ((is_centred and -0.2 < distance < 0.5) or is_beside):
                found[side] = [phrase.words]
            elif (
                side == "_" and side in found and is_centred and 0 < phrase.y - found[side][-1][0].y < 1.3 * phrase.size
            ):
                found[side].append(phrase.words)
        if found:
            text = tex([sign]) + "".join(f"{side}{{{_stack(found[side])}}}" for side in "_^" if side in found)
            parts = [word for rows in found.values() for row in rows for word in row]
            self._replace([sign, *parts], text, sign.y, sign.size)

    def fence(self, opening: Word, right: float) -> None:
        """Brackets around several rows are a matrix, a binomial coefficient, or the cases of a definition."""
        box = Box(opening.right, opening.top, right, opening.bottom)
        inside = [word for word in self.words if box.holds(word.x, word.middle) and word is not opening]
        closing = [word for word in inside if word.right == right and word.text == _CLOSING[opening.text]]
        rows = rows_of(phrases_of((word for word in inside if word not in closing), widest=_WIDEST_MATH_SPACE))
        if opening not in self.words or not rows:
            return
        if len(rows) == 1 and closing:
            text = rf"\left{tex([opening])} {tex(words_in(rows[0]))} \right{tex(closing)}"
        elif len(rows) == 2 and opening.text == "(" and len(rows[0]) == len(rows[1]) == 1:
            text = rf"\binom{{{tex(rows[0][0].words)}}}{{{tex(rows[1][0].words)}}}"
        else:
            edges = [end for _, end in shared_gaps(phrase for row in rows for phrase in row)]
            lines = (" & ".join(tex(words_in(cell)) if cell else "" for cell in in_columns(row, edges)) for row in rows)
            name = _MATRICES.get(opening.text, UNREADABLE) if closing else "cases"
            text = rf"\begin{{{name}}} " + r" \\ ".join(lines) + rf" \end{{{name}}}"
        self.with_scripts(self._replace([opening, *inside], text, opening.y, opening.size))

    def with_scripts(self, base: Word) -> None:
        """The scripts of something tall are too far from the baseline to be found as those of the line."""
        em, text, parts = base.size, tex([base]), [base]
        sides = {"_": (base.y + 0.2 * em, base.bottom + 0.4 * em), "^": (base.top - 0.3 * em, base.y - 0.3 * em)}
        for side, (top, bottom) in sides.items():
            area = Box(base.right, top, base.right + 6 * em, bottom)
            small = (word for word in self.words if word.size < 0.9 * em and area.holds(word.x, word.y))
            if script := next((item.words for item in phrases_of(small) if item.left < base.right + 0.3 * em), None):
                text, parts = f"{text}{side}{{{tex(script)}}}", parts + script
        if len(parts) > 1:
            self._replace(parts, text, base.y, em)

    def braces(self) -> Iterator[Word]:
        """TeX draws a horizontal brace as four tips, which are joined by rules."""
        tips = [word for word in self.words if set(word.text) == {"⏟"}]
        parts: list[Word] = []
        for tip in tips:
            parts.append(tip)
            if sum(len(part.text) for part in parts) >= 4:
                yield self._replace(parts, UNREADABLE, tip.y, tip.size)
                parts = []

    def brace(self, brace: Word) -> None:
        wide = Box(brace.left - 3 * brace.size, brace.top, brace.right + 3 * brace.size, brace.bottom)
        above, below = (self._touching(bounds([brace]), side, 1) for side in (-1, 1))
        if above and below:
            is_under = main_word(below).size <= main_word(above).size
            body, label = (above, self._touching(wide, 1, 1)) if is_under else (below, self._touching(wide, -1, 1))
            label = next((item.words for item in phrases_of(label) if item.left < brace.x < item.right), label)
            form = r"\underbrace{{{}}}_{{{}}}" if is_under else r"\overbrace{{{}}}^{{{}}}"
            if label:
                main = main_word(body)
                self._replace([brace, *body, *label], form.format(tex(body), tex(label)), main.y, main.size)

"""Writes the words of one line: as prose with raised and lowered text, as TeX, or as code."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from askbook.reading.formats.dialect import DOLLAR, inline_code, subscript, superscript
from askbook.reading.formats.glyphs import LOST_FORMULA, TEX_FUNCTION, UNREADABLE
from askbook.reading.formats.pdf.layout.shapes import Line, Word, bounds

_OPERATORS = frozenset("=+−·⋅×÷±≤≥<>≈≠≡→←⇒⇔∈∉⊂⊆∪∩∧∨⊕\\")
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "{}%&#$_"}
    | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "`": "'", "′": "'", "−": "-", "·": r"\cdot "}
    | {"√": r"\surd ", "∑": r"\sum ", "∏": r"\prod ", "∫": r"\int ", "‖": r"\| "}
)
# A small matrix or binomial coefficient whose brackets are no taller than the text is read as two scripts on a bracket.
_SMALL_STACK = re.compile(r"[(\[] ?(_\([^()]*\)|_\w+|[₀-₉]+)(\^\([^()]*\)|\^\w+|[⁰¹²³⁴-⁹]+) ?[)\]]")


def main_word(words: Sequence[Word]) -> Word:
    """A word on the line's own baseline. Brackets and operators may be larger than the text."""
    if len(words) == 1:
        return words[0]
    plain = [word for word in words if word.text[0].isalnum() and not word.is_tex] or words
    largest = max([word.size for word in plain] + [word.size for word in words if word.is_tex])
    candidates = [word for word in words if word.size > 0.85 * largest]
    baselines = [round(word.y) for word in candidates]
    counts = {y: baselines.count(y) for y in set(baselines)}
    return max(candidates, key=lambda word: (counts[round(word.y)], not word.font.is_mono, len(word.text)))


def line_at(words: Sequence[Word], text: str) -> Line:
    """A line of prose with the place, size and weight of the words."""
    box, main = bounds(words), main_word(words)
    is_bold = main.font.is_bold and all(word.font.is_bold or word.font.is_math or word.font.is_mono for word in words)
    has_math = any(word.font.is_math for word in words)
    return Line(text, box.left, box.right, main.y, main.size, is_bold=is_bold, has_math=has_math)


def _runs(words: Sequence[Word]) -> Iterator[tuple[int, list[Word], bool]]:
    """Each word of the baseline (0) and each raised (-1) or lowered (1) run, and whether a space leads to it."""
    main = main_word(words)

    def level(word: Word) -> int:
        drop = (word.y - main.y) / main.size
        least = 0.08 if word.size < 0.9 * main.size and not word.is_tex else 0.22
        return 0 if abs(drop) < least else 1 if drop > 0 else -1

    last: Word | None = None
    for is_script, group in groupby(sorted(words, key=lambda word: word.left), key=lambda word: level(word) != 0):
        run = list(group)
        if not is_script:
            for word in run:
                yield 0, [word], _is_spaced(last, word, main.size)
                last = word
            continue
        scripts = [piece for side in (1, -1) for piece in _scripts([word for word in run if level(word) == side])]
        for piece in scripts:
            yield level(piece[0]), piece, piece is scripts[0] and _is_spaced(last, piece[0], main.size)
        last = max([*run, last] if last else run, key=lambda word: word.right)


def _scripts(words: Sequence[Word]) -> list[list[Word]]:
    """Words of one size on two baselines are two scripts, as in (X₁)₂, and not the number 12."""
    scripts: list[list[Word]] = []
    for word in words:
        first = scripts[-1][0] if scripts else None
        is_plain = first and not (first.is_tex or word.is_tex) and word.text[0].isalnum() and first.size == word.size
        if not first or (is_plain and abs(first.y - word.y) > 0.08 * word.size):
            scripts.append([])
        scripts[-1].append(word)
    return scripts


def _is_spaced(last: Word | None, word: Word, size: float) -> bool:
    if last is None:
        return False
    gap = max(word.left - last.right, last.left - word.right) / size
    if word.text in ",.;:)" and gap < 0.3:
        return False
    if word.text in "([" and (last.font.is_italic or last.font.is_math) and last.text.isalpha() and len(last.text) == 1:
        return gap > 0.24
    if gap > 0.2:
        return True
    is_sign = any(item.text in _OPERATORS or TEX_FUNCTION.fullmatch(item.text) for item in (last, word))
    if is_sign or last.text[-1] == "," or (word.is_tex and len(last.text) > 1 and last.text.isalpha()):
        return gap > 0.06
    if all(len(item.text) == 1 and item.text.isalpha() and item.font.is_italic for item in (last, word)):
        # TeX leaves a little room after a slanted letter.
        return False
    return gap > 0.16 or (word.follows_space and gap > 0.04 and abs(last.y - word.y) < 0.1 * size)


def prose(words: Sequence[Word], is_script: bool = False) -> str:
    """Scripts are written as from HTML, code in backticks, and what is stacked as TeX between dollars."""
    pieces: list[tuple[str, str]] = []
    last_level = 0
    for level, run, is_spaced in _runs(words):
        if level and not any(word.is_tex for word in run):
            text = prose(run, is_script=True)
            written = subscript(text) if level > 0 else "°" if text in "◦∘" else superscript(text)
            is_second = level == last_level
            kind, text = "script", f"{'_' if level > 0 else '^'}({text})" if is_second else written
        elif level:
            kind, text = "tex", "{}" * (not pieces or pieces[-1][0] != "tex") + _tex_script(level, run)
        else:
            kind, text = "tex" if run[0].is_tex else "code" if run[0].font.is_mono else "text", run[0].text
        if is_script:
            is_spaced, kind = is_spaced and text[0].isalnum() and pieces[-1][1][-1].isalnum(), "script"
        # Without a space, "x^n" and a following "y" would read as "x^ny".
        runs_on = bool(pieces) and pieces[-1][0] in ("script", "tex") and not level and not is_script
        runs_on = runs_on and pieces[-1][1][-1].isascii() and pieces[-1][1][-1] != ")" and text[0].isalnum()
        pieces.append((kind, " " * (is_spaced or runs_on) + text))
        last_level = level
    runs = groupby(pieces, key=lambda piece: piece[0])
    line = _SMALL_STACK.sub(LOST_FORMULA, "".join(_written(kind, [text for _, text in run]) for kind, run in runs))
    return unicodedata.normalize("NFC", line.replace("· · ·", "⋯").replace("◯c", "©"))


def _written(kind: str, pieces: Sequence[str]) -> str:
    space, text = " " * pieces[0].startswith(" "), "".join(pieces).strip()
    if kind == "tex":
        # With one sign missing, the rest of a formula would mislead.
        return space + (LOST_FORMULA if UNREADABLE in text else f"${text}$".replace("$", DOLLAR))
    return space + (inline_code(text).replace("$", DOLLAR) if kind == "code" else text)


def tex(words: Sequence[Word]) -> str:
    text, last_level = "", 0
    for level, run, is_spaced in _runs(words):
        if level:
            text += "{}" * (level == last_level) + _tex_script(level, run)
        else:
            text += " " * is_spaced + _tex_word(run[0], is_spaced)
        last_level = level
    text = re.sub(r" \} ?\\text\{ ?(?=\w)", " ", " ".join(text.split()))
    return text.replace(r"\cdot \cdot \cdot", r"\cdots")


def _tex_script(level: int, run: Sequence[Word]) -> str:
    return f"{'_' if level > 0 else '^'}{{{tex(run)}}}"


def _tex_word(word: Word, is_spaced: bool) -> str:
    if word.is_tex:
        return word.text
    if TEX_FUNCTION.fullmatch(word.text):
        return f"\\{word.text} "
    if word.font.is_mono and word.text.isalpha():
        return rf"\texttt{{{word.text}}}"
    if len(word.text) > 1 and word.text.isalpha() and not (word.font.is_math or word.font.is_italic):
        return rf"\text{{{' ' * is_spaced}{word.text} }}"
    return word.text.translate(_ESCAPES)


@lru_cache(maxsize=256)
def letters_of(text: str) -> str:
    """Letters and digits alone, in a form that is the same whether or not they are raised or carry accents."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).lower())


def pitch_of(words: Sequence[Word]) -> float:
    """The width of one character of monospaced words."""
    longest = max(words, key=lambda word: len(word.text))
    return max((longest.right - longest.left) / len(longest.text), 0.3 * longest.size)


def code(words: Sequence[Word]) -> str:
    """A PDF keeps no runs of spaces, so they are measured."""
    pitch, text, reached = pitch_of(words), "", words[0].left
    for word in words:
        spaces = round((word.left - reached) / pitch)
        text += " " * min(max(spaces, 0), 200) + word.text
        reached = word.right
    # TeX's typewriter font draws a straight quote as a curled one.
    return text.replace("’", "'") if text.replace("’", "").isascii() else text

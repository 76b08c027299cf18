"""Characters as documents store them: fonts that change their meaning, and the marks for what cannot be read."""

import re

UNREADABLE = "\ufffd"
LOST_FORMULA = "[formula not readable]"
PICTURE = "[Picture]"
# The names that TeX has a command for.
TEX_FUNCTION = re.compile(
    r"(arc)?(sin|cos|tan)|(sin|cos|tan|cot)h|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|dim|ker|gcd"
)

# Adobe's Symbol font draws Greek letters and signs at the codes of other characters.
_SYMBOL_RUNS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
# Office moves these codes into the private use area.
PRIVATE_USE = 0xF000
SYMBOL_FONT = {
    offset + code: char
    for start, run in _SYMBOL_RUNS.items()
    for code, char in enumerate(run, start)
    for offset in (0, PRIVATE_USE)
}

_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|(?<!uni)code|(cm|sf|tx|ec)s?[il]?tt|NimbusMon", re.IGNORECASE
)
_BREAK_IN_UNSPACED_TEXT = re.compile("(?<=[\u3001-\u9fff\uff00-\uffef]) (?=[\u3001-\u9fff])")


def without_false_spaces(text: str) -> str:
    """Joining lines puts a space into Chinese or Japanese, which has none."""
    return _BREAK_IN_UNSPACED_TEXT.sub("", text)


def is_monospaced(font_name: str) -> bool:
    return bool(_MONOSPACED.search(font_name))

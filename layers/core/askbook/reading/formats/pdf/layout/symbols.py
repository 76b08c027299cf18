"""What TeX's characters mean. Its fonts have their own codes, and it builds accents and tall brackets from parts."""

import re
import unicodedata
from functools import lru_cache

from askbook.reading.formats.glyphs import UNREADABLE, is_monospaced
from askbook.reading.formats.office.symbols import signs_of
from askbook.reading.formats.pdf.layout.shapes import Font

BULLETS = "•◦▪▫‣●○■□➢▶►"
_ = UNREADABLE
_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# The character at each code, from 0. "⏟" stands for any part of a horizontal brace.
_TEX_SETS = {
    "symbols": (
        f"−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ{_CAPITALS}"
        "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
    ),
    "letters": (
        f"ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁{_}{_}▹◃0123456789.,</>⋆∂{_CAPITALS}"
        f"♭♮♯⌣⌢ℓ{_CAPITALS.lower()}ıȷ℘\u20d7{_}"
    ),
    "extension": (
        "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|⎝⎠⎜⎟⟨⟩"
        f"⊔⊔∮∮⊙⊙⊕⊕⊗⊗∑∏∫⋃⋂⊎⋀⋁∑∏∫⋃⋂⊎⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{{}}√√√√√{_}{_}‖↑↓⏟⏟⏟⏟⇑⇓"
    ),
    "ams-a": (
        "⊡⊞⊠□■⬝◊⧫↻↺⇌⇋⊟⊩⊪⊨↠↞⇇⇉⇈⇊↾⇂↿⇃↣↢⇆⇄↰↱⇝↭↫↬≗≿≳⪆⊸∴∵≑≜≾≲⪅⪕⪖⋞⋟≼≦⩽≶‵"
        f"{_}≓≒≽≧⩾≷⊏⊐⊳⊲⊵⊴★≬▼▶◀{_}{_}△▲▽≖⋚⋛⪋⪌¥⇛⇚✓⊻⊼⩞∠∡∢∝⌣⌢⋐⋑⋓⋒⋏⋎⋋⋌⫅⫆≏≎⋘⋙⌜⌝®Ⓢ⋔∔∽⋍⌞⌟✠∁⊺⊚⊛⊝"
    ),
    "ams-b": (
        "≨≩≰≱≮≯⊀⊁≨≩≰≱⪇⪈⋠⋡⋨⋩⋦⋧≰≱⪵⪶⪹⪺⪉⪊≁≇╱╲⊊⊋⊈⊉⫋⫌⫋⫌⊊⊋⊈⊉∦∤∤∦⊬⊮⊭⊯⋭⋬⋪⋫↚↛⇍⇏⇎↮⋇∅∄"
        f"{_CAPITALS}ˆˆ˜˜{_}Ⅎ⅁{_ * 4}℧ð≂ℶℷℸ⋖⋗⋉⋊|‖\\∼≈≊⪸⪷↶↷ϝϰkℏℏ϶"
    ),
    "other": "",
}
_TEX_FONTS = {
    "symbols": re.compile(r"CMB?SY|Math-?Symbols|[tp]xb?sy$|MTSY", re.IGNORECASE),
    "extension": re.compile(r"CMEX|Math-?Extension|[tp]xex$|MTEX", re.IGNORECASE),
    "letters": re.compile(r"CMMI|Math.*Italic|[tp]xb?mi$|MTMI", re.IGNORECASE),
    "ams-a": re.compile("MSAM", re.IGNORECASE),
    "ams-b": re.compile("MSBM", re.IGNORECASE),
    "other": re.compile(r"[tp]xsy[abc]|stmary|wasy|lasy|Math-?BlackBoard", re.IGNORECASE),
}
# Text fonts without a table of characters: the codes of TeX's two encodings that do not clash.
_TEX_TEXT = {11: "ff", 12: "fi", 13: "fl", 14: "ffi", 15: "ffl", 16: "“", 17: "”", 21: "–", 22: "—"}
_TEX_TEXT |= {27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl", 136: "•"}
_BRACKET_PARTS = dict(zip(range(0xF8EB, 0xF8FF), "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True))
_WHOLE_BRACKETS = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩", "}": "⎫⎬⎭", "": "⎪"}
BRACKET_OF_PART = {part: whole for whole, parts in _WHOLE_BRACKETS.items() for part in parts}
ACCENTS = dict(
    zip(
        "`´ˆ˜¯ˉ˘˙¨˚˝ˇ¸˛\u20d7",
        "\u0300\u0301\u0302\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u20d7",
        strict=True,
    )
)

_BOLD = re.compile(r"bold|black(?!board)|demi|heavy|-medi\b|^(cm|sf|ec)(bx|sx|ssbx|b\d)", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|slant|-it$|^(cm|sf|ec)(ti|sl)", re.IGNORECASE)
_SIGN_FONT = re.compile(r"((?:open)?symbol(?![as])|w(?:ing|eb)dings)[ -]?([23]?)")
_FIXED_PITCH_FLAG = 0x1


def is_accent(text: str) -> bool:
    return text in ACCENTS or text == "\u0338"


@lru_cache(maxsize=1024)
def font_of(name: str, flags: int) -> Font:
    name = name.rpartition("+")[2]
    tex_set = next((kind for kind, pattern in _TEX_FONTS.items() if pattern.search(name)), "")
    if tex_set or "math" in name.lower():
        return Font(tex_set, is_math=True)
    signs = _SIGN_FONT.match(name.lower())
    return Font(
        signs=" ".join(signs.groups()).strip() if signs else "",
        is_mono=bool(flags & _FIXED_PITCH_FLAG or is_monospaced(name)),
        is_bold=bool(_BOLD.search(name)),
        is_italic=bool(_ITALIC.search(name)),
        is_bitmap=not name,
    )


@lru_cache(maxsize=8192)
def character(code: int, font: Font, is_unicode: bool) -> str:
    """`code` is the font's own unless it `is_unicode`."""
    if not is_unicode and font.tex_set in _TEX_SETS:
        # These fonts repeat their first 33 characters from code 161 on, for programs that avoid control codes.
        code = code - 161 if 161 <= code <= 170 else code - 163 if 173 <= code <= 195 else code
        return _TEX_SETS[font.tex_set][code : code + 1] or UNREADABLE
    # These fonts have no Latin letters, so the "m" of "5 mL" is drawn as "μ". OpenSymbol stands in for Symbol.
    if "symbol" in font.signs and code < 0x80 and chr(code).isalpha():
        return signs_of(chr(code), "symbol")
    if "dings" in font.signs and 0x20 < code < 0x100:
        code += 0xF000
    if not is_unicode and "dings" not in font.signs and (code < 32 or code > 126):
        return _TEX_TEXT.get(code, UNREADABLE)
    if code in (0x02, 0xAD, 0xFFFE):
        # PDFium's mark for a hyphen at the end of a line.
        return "-"
    if 0xE000 <= code < 0xF900:
        if code in (0xF0B7, 0xF0A7, 0xF0D8, 0xF076) and font.signs != "symbol":
            return "•"
        return _BRACKET_PARTS.get(code) or signs_of(chr(code), font.signs)
    if code < 0x20:
        return UNREADABLE
    if font.tex_set in ("ams-b", "other") and chr(code) in "CNQRZ":
        return "ℂℕℚℝℤ"["CNQRZ".index(chr(code))]
    if chr(code) in "︷︸":
        return "⏟"
    is_styled = 0xFB00 <= code <= 0xFB06 or 0x1D400 <= code <= 0x1D7FF or chr(code) == "ℎ"
    # Fonts may give a Chinese character as the radical that it looks like, and Arabic or vertical text as its shapes.
    is_variant = (
        0x2F00 <= code <= 0x2FD5 or 0xFB1D <= code <= 0xFDFF or 0xFE10 <= code <= 0xFE48 or 0xFE70 <= code <= 0xFEFC
    )
    return unicodedata.normalize("NFKC", chr(code)) if is_styled or is_variant else chr(code)

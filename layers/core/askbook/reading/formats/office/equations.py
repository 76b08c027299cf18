"""Office Math (OMML) as TeX."""

import re
from collections.abc import Callable
from unicodedata import normalize

from askbook.reading.formats.glyphs import TEX_FUNCTION
from askbook.reading.formats.xml import Element, child, is_on, name_of, value

_ESCAPES = {char: f"\\{char}" for char in "{}%#$_&"} | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim "}
_SIGNS = str.maketrans(_ESCAPES | {"−": "-", "‖": r"\| ", "〈": "⟨", "〉": "⟩", "\u200b": "", "\u2061": "", "`": "'"})
_LARGE_SIGNS = {"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∬": r"\iint", "∭": r"\iiint", "∮": r"\oint"}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_ACCENTS = {
    "\u0300": "grave",
    "\u0301": "acute",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0305": "bar",
    "\u0306": "breve",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030c": "check",
    "\u20d7": "vec",
}


def tex_of(math: Element) -> str:
    return " ".join(_tex(math).split())


def tex_of_text(text: str) -> str:
    return text.translate(_SIGNS)


def _tex(element: Element | None) -> str:
    if element is None or (name := name_of(element)).endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if name in _TEMPLATES:
        return re.sub(r"<(\w+)>", lambda part: _tex(child(element, part[1])), _TEMPLATES[name])
    return _BUILDERS[name](element) if name in _BUILDERS else "".join(map(_tex, element))


def _parts(element: Element, name: str = "e") -> list[str]:
    return [_tex(part) for part in element.iterchildren(f"{{*}}{name}")]


def _run(run: Element) -> str:
    text = "".join(part.text or "" for part in run.iterchildren("{*}t"))
    # PowerPoint stores the italic letters of a formula as characters of their own, which no reader would type.
    text = re.sub("[ℎ\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]", lambda letter: normalize("NFKC", letter[0]), text)
    is_upright = value(run, "rPr/sty") == "p" or any(name_of(outer) == "fName" for outer in run.iterancestors())
    if is_upright and TEX_FUNCTION.fullmatch(text):
        return f"\\{text} "
    if is_on(child(run, "rPr/nor")) or (is_upright and re.fullmatch(r"[A-Za-z ]{2,}", text)):
        return r"\text{" + re.sub(r"[{}%#$_&]", r"\\\g<0>", text) + "}"
    if next(run.iterancestors("{*}eqArr"), None) is not None:
        # In an array of equations, "&" only marks where the rows line up.
        text = text.replace("&", " ")
    alphabet = _ALPHABETS.get(value(run, "rPr/scr") or "")
    return f"\\{alphabet}{{{text.translate(_SIGNS)}}}" if alphabet else text.translate(_SIGNS)


def _scripts(element: Element) -> str:
    base = _tex(child(element, "e"))
    scripts = ((mark, _tex(child(element, name))) for mark, name in (("_", "sub"), ("^", "sup")))
    text = "".join(f"{mark}{{{script}}}" for mark, script in scripts if script)
    if name_of(element) == "nary":
        sign = value(element, "naryPr/chr") or "∫"
        return f"{_LARGE_SIGNS.get(sign, sign)}{text} {base}"
    if name_of(element) == "sPre":
        return f"{{}}{text}{base}"
    return (base if re.fullmatch(r"\w+|\\\w+ |\\left.*\\right.", base) else f"{{{base}}}") + text


def _fraction(element: Element) -> str:
    above, below = _tex(child(element, "num")), _tex(child(element, "den"))
    return rf"{{{above} \atop {below}}}" if value(element, "fPr/type") == "noBar" else rf"\frac{{{above}}}{{{below}}}"


def _root(element: Element) -> str:
    degree = _tex(child(element, "deg"))
    return rf"\sqrt{f'[{degree}]' if degree else ''}{{{_tex(child(element, 'e'))}}}"


def _brackets(element: Element) -> str:
    def sign(name: str, usual: str) -> str:
        stated = value(element, f"dPr/{name}")
        return (usual if stated is None else stated).translate(_SIGNS)

    inside = sign("sepChr", "|").join(_parts(element))
    return rf"\left{sign('begChr', '(') or '.'}{inside}\right{sign('endChr', ')') or '.'}"


def _rows(rows: list[str]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _decorated(element: Element) -> str:
    name, base = name_of(element), _tex(child(element, "e"))
    sign, is_above = value(element, f"{name}Pr/chr"), value(element, f"{name}Pr/pos") == "top"
    if name == "bar":
        command = "overline" if is_above else "underline"
    elif name == "acc":
        command = _ACCENTS.get(sign or "\u0302", f"overset{{{sign}}}")
    else:
        command = ("over" if is_above else "under") + ("brace" if sign in (None, "⏟", "⏞") else f"set{{{sign}}}")
    return f"\\{command}{{{base}}}"


_TEMPLATES = {"func": "<fName> <e>", "limLow": r"\underset{<lim>}{<e>}", "limUpp": r"\overset{<lim>}{<e>}"}
_BUILDERS: dict[str, Callable[[Element], str]] = {
    "r": _run,
    **dict.fromkeys(("sSub", "sSup", "sSubSup", "sPre", "nary"), _scripts),
    **dict.fromkeys(("acc", "bar", "groupChr"), _decorated),
    "f": _fraction,
    "rad": _root,
    "d": _brackets,
    "m": lambda matrix: _rows([" & ".join(_parts(row)) for row in matrix.iterchildren("{*}mr")]),
    "eqArr": lambda array: _rows(_parts(array)),
    "oMathPara": lambda group: _rows(rows) if len(rows := _parts(group, "oMath")) > 1 else "".join(rows),
    "phant": lambda ghost: "" if value(ghost, "phantPr/show") in ("0", "off") else _tex(child(ghost, "e")),
}

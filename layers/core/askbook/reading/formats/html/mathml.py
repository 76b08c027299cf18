"""TeX for presentation MathML that comes without its source, by the mathml-to-latex library."""

import re
from itertools import chain, repeat

from mathml_to_latex.el_to_tex.adapter import MathMLElementToLatexConverterAdapter
from mathml_to_latex.el_to_tex.protocols import GenericMathMLElement, InvalidNumberOfChildrenError

from askbook.reading.formats.glyphs import TEX_FUNCTION
from askbook.reading.formats.html.tree import Element, check_nesting, plain_text

_CONVERTERS = MathMLElementToLatexConverterAdapter()
_SCRIPTS = ("msub", "msup", "msubsup")
_BARS = ("¯", "‾", "―", "\u0304")
_FENCES = {"": ".", "{": r"\{", "}": r"\}", "∥": r"\|", "‖": r"\|", "||": r"\|"}
_FENCES |= dict.fromkeys("<\u2329\u3008⟨", r"\langle") | dict.fromkeys(">\u232a\u3009⟩", r"\rangle")
# What the library writes that KaTeX cannot draw, or that no author would write.
_RESPELLINGS = {
    r"\left{\right.": r"\{",
    r"\left.\right}": r"\}",
    r"\hdots": r"\cdots",
    r"\_{": "{}_{",
    r"\overset{\cdot}": r"\dot",
    r"\overset{\cdot\cdot}": r"\ddot",
    r"\overset{\rightarrow}": r"\vec",
    "\\overset{\u0302}": r"\hat",
    r"\overset{\sim}": r"\tilde",
    r"\overset{―}": r"\overline",
    r"\underset{\underline}": r"\underline",
    **dict.fromkeys("\u2061\u2062\u2063\u2064", " "),
}
_LONE_BRACKET = re.compile(r"\\left([(\[|])\\right\.|\\left\.\\right([)\]|])")
# Some converters give each digit an element of its own. TeX ignores the space between them, but search would not.
_SPLIT_NUMBER = re.compile(r"(\\text\{[^{}]*\})|(?<=\d) (?=\d|\. ?\d)|(?<=\d\.) (?=\d)|(?<=\d \.) (?=\d)")


def tex_of_mathml(mathml: Element) -> str:
    """Empty if the formula is malformed or is content MathML, which says nothing of its layout."""
    check_nesting(mathml)
    try:
        tex: str = _CONVERTERS.to_latex_converter(_node(mathml)).convert()
    except (InvalidNumberOfChildrenError, IndexError):
        return ""
    for written, usual in _RESPELLINGS.items():
        tex = tex.replace(written, usual)
    tex = _LONE_BRACKET.sub(r"\1\2", tex)
    return _SPLIT_NUMBER.sub(lambda match: match[1] or "", " ".join(tex.split()))


def _node(element: Element) -> GenericMathMLElement:
    """The library's form of an element, rewritten where the library would change its meaning."""
    tag, attributes = element.tag, dict(element.items())
    children = [_node(child) for child in element.iterchildren("*") if not child.tag.startswith("annotation")]
    text = "" if children else plain_text(element)
    if tag == "mfenced":
        return _fenced(element, children)
    if tag == "mfrac" and len(children) == 2 and re.fullmatch(r"0(\.0*)?[a-z]*", element.get("linethickness", "")):
        return _row("{", children[0], r"\atop", children[1], "}")
    if tag == "mover" and len(children) == 2 and children[0].children and children[1].value in _BARS:
        # The library's short bar would stand over one symbol of several.
        return _row(r"\overline{", children[0], "}")
    if tag in ("mi", "mo") and TEX_FUNCTION.fullmatch(text):
        return _row(f"\\{text}")
    if tag in _SCRIPTS and children and children[0].children:
        # The library puts brackets round a base of several parts.
        children[0] = _row(_row("{", children[0], "}"))
    elif tag == "mtable":
        # Without this, the library writes a table's rows with no environment around them.
        attributes["innerTable"] = "true"
    return GenericMathMLElement("mtr" if tag == "mlabeledtr" else tag, text, children, attributes)


def _fenced(element: Element, children: list[GenericMathMLElement]) -> GenericMathMLElement:
    """The row that MathML defines `mfenced` to mean."""
    opener, closer = (_FENCES.get(mark, mark) for mark in (element.get("open", "("), element.get("close", ")")))
    marks = list("".join(element.get("separators", ",").split())) or [""]
    parts = [part for pair in zip(children, chain(marks, repeat(marks[-1])), strict=False) for part in pair]
    return _row(rf"\left{opener}", *parts[:-1], rf"\right{closer}")


def _row(*parts: GenericMathMLElement | str) -> GenericMathMLElement:
    """A string is TeX. It goes in as a number, which the library copies unchanged."""
    children = [GenericMathMLElement("mn", part, [], {}) if isinstance(part, str) else part for part in parts]
    return GenericMathMLElement("mrow", "", children, {})

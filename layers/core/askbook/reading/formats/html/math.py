"""Reduces each formula, however it was typeset, to one element that holds its TeX."""

import re
from itertools import chain, repeat

from lxml import etree
from mathml_to_latex.el_to_tex.adapter import MathMLElementToLatexConverterAdapter
from mathml_to_latex.el_to_tex.protocols import GenericMathMLElement, InvalidNumberOfChildrenError

from askbook.models.book import Block
from askbook.reading.formats.dialect import math_block
from askbook.reading.formats.glyphs import LOST_FORMULA, TEX_FUNCTION
from askbook.reading.formats.html.tree import (
    DISPLAY_TEX,
    INLINE_TEX,
    Document,
    Element,
    become,
    check_nesting,
    classes,
    erase,
    plain_text,
    raw_text,
)

# Outer elements are listed first, so that a formula is replaced whole and not one part at a time.
_FORMULAS = """
    .katex-display, .katex-error, .katex, .mwe-math-element, .arithmatex, .math, mjx-container, math,
    script[type*=math]
"""
_DISPLAY_CLASSES = {"katex-display", "display", "math-display", "block"}
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)
_IN_TEXT = re.compile(
    r"`[^`\n]*`|\$\$(?P<dollars>[^$]+)\$\$|\$[^$\s][^$\n]*\$(?!\d)"
    r"|\\\((?P<inline>(?:(?!\\[()]).)+)\\\)|(?<!\\)\\\[(?P<display>(?:(?!(?<!\\)\\[\[\]]).)+)\\\]"
)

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


def mark_formulas(document: Document, root: Element) -> None:
    done: set[Element] = set()
    for copy in document.select(".MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML", root):
        if copy.tag != "mjx-container" and document.mentions("math/tex"):
            erase(copy)
    for error in document.select(".katex-error", root):
        _keep_as_prose(error)
    for element in document.select(_FORMULAS, root):
        if element is root or element in done or not (formula := _formula(element)):
            continue
        done.update(element.iterdescendants("math", "span", "div", "img", "script", "mjx-container"))
        tex, display = formula
        if tex:
            become(element, DISPLAY_TEX if display else INLINE_TEX, tex)
        else:
            become(element, "p" if display else "span", LOST_FORMULA if tex is None else "")


def with_dollar_math(block: Block) -> Block:
    """For pages that have TeX in their running text."""
    if block.kind in ("code", "math") or ("\\" not in block.text and "$$" not in block.text):
        return block
    whole = _IN_TEXT.fullmatch(block.text)
    if block.kind == "paragraph" and whole and (display := math_block(whole["display"] or whole["dollars"] or "")):
        return display

    def dollars(match: re.Match[str]) -> str:
        tex = match["inline"] or match["display"] or match["dollars"]
        return f"${tex.strip()}$" if tex else match[0]

    return block.model_copy(update={"text": _IN_TEXT.sub(dollars, block.text)})


def _keep_as_prose(error: Element) -> None:
    """A formula that was never closed fails with the rest of the page in it, which is shown as it was typed."""
    paragraphs = re.split(r"\n\s*\n", raw_text(error))
    if len(paragraphs) > 1:
        become(error, "div", "")
        for paragraph in paragraphs:
            etree.SubElement(error, "p").text = paragraph


def _formula(element: Element) -> tuple[str | None, bool] | None:
    """The TeX, if it can be recovered, and whether it stands on its own line. None if it is only named like math."""
    display = (
        bool(_DISPLAY_CLASSES.intersection(classes(element)))
        or element.tag == "div"
        or "display" in element.get("type", "")
        or element.get("display") in ("block", "true")
    )
    number = "".join(raw_text(mark) for mark in element.iter("span") if "eqno" in classes(mark))
    tag = rf" \tag{{{number.strip('()#¶ ')}}}" if number else ""
    text = raw_text(element).replace(number, "", 1).strip()
    if (mathml := next(element.iter("math"), None)) is not None and element.find(".//p") is None:
        tex = _tex_in(mathml)
        return None if tex is None else tex + tag, display or mathml.get("display") == "block"
    if element.tag == "mjx-container" or not {"katex", "katex-display"}.isdisjoint(classes(element)):
        # Only its glyphs are left, which would read as "x2" for x².
        return next((part.get("data-latex") for part in element.iter("*") if part.get("data-latex")), None), display
    if (image := next(element.iter("img"), None)) is not None and image.get("alt") and not text:
        return image.get("alt", "") + tag, display
    if match := _DELIMITED.fullmatch(text):
        return match[match.lastindex or 0].strip() + tag, match.lastindex in (2, 3)
    is_bare_tex = len(element) == 0 or text.startswith("\\begin")
    return (text + tag, display) if text and is_bare_tex and "mathjax-config" not in element.get("type", "") else None


def _tex_in(mathml: Element) -> str | None:
    for annotation in mathml.iter("annotation"):
        if re.search(r"tex\b", annotation.get("encoding", "").lower()):
            return raw_text(annotation).strip()
    # `alttext` is as often a placeholder, a file's name or the formula in spoken words.
    if re.search(r"\\[a-zA-Z]", described := mathml.get("alttext", "")):
        return described.strip("$ ")
    return _tex_of_mathml(mathml) or (None if raw_text(mathml).strip() or described else "")


def _tex_of_mathml(mathml: Element) -> str:
    """By the mathml-to-latex library. Empty if it is malformed or is content MathML, which says nothing of layout."""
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

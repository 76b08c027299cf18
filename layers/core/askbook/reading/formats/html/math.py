"""Reduces each formula, however it was typeset, to one element that holds its TeX."""

import re

from lxml import etree

from askbook.models.book import Block
from askbook.reading.formats.dialect import math_block
from askbook.reading.formats.glyphs import LOST_FORMULA
from askbook.reading.formats.html.mathml import tex_of_mathml
from askbook.reading.formats.html.tree import (
    DISPLAY_TEX,
    INLINE_TEX,
    Document,
    Element,
    become,
    classes,
    erase,
    raw_text,
)

# Outer elements are listed first, so that a formula is replaced whole and not one part at a time.
_FORMULAS = """
    .katex-display, .katex-error, .katex, .mwe-math-element, .arithmatex, .math, mjx-container, math,
    script[type*=math]
"""
_DISPLAY_CLASSES = {"katex-display", "display", "math-display", "block"}
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)
_TYPED_FORMULA = re.compile(r"\$\$?([^$]+)\$\$?")
_IN_TEXT = re.compile(
    r"`[^`\n]*`|\$\$(?P<dollars>[^$]+)\$\$|\$[^$\s][^$\n]*\$(?!\d)"
    r"|\\\((?P<inline>(?:(?!\\[()]).)+)\\\)|(?<!\\)\\\[(?P<display>(?:(?!(?<!\\)\\[\[\]]).)+)\\\]"
)


def mark_formulas(document: Document, root: Element) -> None:
    done: set[Element] = set()
    for copy in list(document.select(".MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML", root)):
        if copy.tag != "mjx-container" and document.mentions("math/tex"):
            erase(copy)
    for error in list(document.select(".katex-error", root)):
        _keep_as_prose(error)
    for element in list(document.select(_FORMULAS, root)):
        if element is root or element in done or not (formula := _formula(element)):
            continue
        done.update(element.iterdescendants("math", "span", "div", "img", "script", "mjx-container"))
        tex, display = formula
        if tex:
            become(element, DISPLAY_TEX if display else INLINE_TEX, tex)
        else:
            become(element, "p" if display else "span", LOST_FORMULA if tex is None else "")


def with_dollar_math(block: Block) -> Block:
    """For pages where a script looks for TeX in the running text."""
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
            kept = etree.SubElement(error, "p")
            kept.text, *rest = _TYPED_FORMULA.split(paragraph)
            for tex, after in zip(rest[::2], rest[1::2], strict=True):
                formula = etree.SubElement(kept, INLINE_TEX)
                formula.text, formula.tail = tex, after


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
    return tex_of_mathml(mathml) or (None if raw_text(mathml).strip() or described else "")

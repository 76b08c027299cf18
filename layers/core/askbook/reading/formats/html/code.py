"""Code blocks, with every space."""

import re
from itertools import islice

from askbook.models.book import Block
from askbook.reading.formats.dialect import code_block
from askbook.reading.formats.html.tree import LABEL, Element, classes, erase, holds, plain_text, sweep

_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_LINE_CLASSES = frozenset({"line", "code-line", "token-line", "highlight-line"})
_LINE_NUMBER = re.compile(r"line[-_]?(no|num)|gutter|\bln\b|user-select: ?none", re.IGNORECASE)
_COPY = re.compile(r"cop(y|ied)( code| to clipboard)?!?", re.IGNORECASE)
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|sourceCode |src-|brush: ?)([\w+#.-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext", "plain", "undefined", "txt", "numberSource", "rouge"})


def code_of(element: Element) -> Block | None:
    pieces: list[str] = []
    _gather(element, pieces)
    return code_block("".join(pieces).replace("\xa0", " ").replace("\u200b", ""), _language(element))


def remove_code_toolbars(root: Element) -> None:
    """Remove a box beside a code block that only names its language or offers to copy it, whatever the theme."""
    for code in list(root.iter("pre")):
        is_alone = code.getprevious() is None and code.getnext() is None and code.getparent() is not root
        wrapper = next(code.iterancestors(), code) if is_alone else code
        for box in (wrapper.getprevious(), wrapper.getnext()):
            if box is not None and _is_toolbar(box, code):
                erase(box)
    sweep(root)


def _is_toolbar(box: Element, code: Element) -> bool:
    if box.tag not in ("div", "span", "a") or holds(box, "pre", "p", LABEL):
        return False
    text = plain_text(box)
    says_no_more = bool(text) and _COPY.sub("", text).strip().lower() in ("", _language(code).lower())
    return says_no_more or (len(text) < 20 and not {"lang", "language"}.isdisjoint(classes(box)))


def _gather(element: Element, pieces: list[str]) -> None:
    if element.text:
        pieces.append(element.text)
    for child in element:
        if child.tag == "br":
            pieces.append("\n")
        elif len(child) == 0 and (child.text or "").strip().isdigit() and _is_line_number(child):
            pass
        elif child.tag in _LINE_TAGS or ("line" in child.get("class", "") and _is_unbroken_line(child)):
            _gather_line(child, pieces)
        else:
            _gather(child, pieces)
        if child.tail and not (child.tag in _LINE_TAGS and child.tail == "\n"):
            pieces.append(child.tail)


def _is_line_number(element: Element) -> bool:
    return bool(_LINE_NUMBER.search(f"{element.get('class', '')} {element.get('style', '')}"))


def _is_unbroken_line(element: Element) -> bool:
    """A span that the style sheet shows as a line, with no break after it."""
    if element.tail or _LINE_CLASSES.isdisjoint(classes(element)):
        return False
    following = element.getnext()
    return following is None or following.tag != "br"


def _gather_line(line: Element, pieces: list[str]) -> None:
    if pieces and not pieces[-1].endswith("\n"):
        pieces.append("\n")
    start = len(pieces)
    _gather(line, pieces)
    if pieces[start:] == ["\n", "\n"]:
        # Prism gives an empty line both a newline and a `br`, which show as one.
        pieces.pop()
    elif len(pieces) == start or not pieces[-1].endswith("\n"):
        pieces.append("\n")


def _language(element: Element) -> str:
    if "mermaid" in classes(element):
        return "mermaid"
    for holder in (*islice(element.iter("code"), 1), element, *islice(element.iterancestors(), 3)):
        match = _LANGUAGE.search(holder.get("class", ""))
        name = holder.get("data-language") or holder.get("data-lang") or (match[1] if match else "")
        if name:
            return "" if name in _NO_LANGUAGE else name
    return ""

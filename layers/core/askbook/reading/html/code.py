"""Code blocks, with every space."""

import re
from itertools import islice

from askbook.models.book import Block
from askbook.reading.dialect import code_block
from askbook.reading.html.tree import Element, classes

_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|sourceCode |src-|brush: ?)([\w+#.-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext", "plain", "undefined", "txt", "numberSource", "rouge"})


def code_of(element: Element) -> Block | None:
    pieces: list[str] = []
    _gather(element, pieces)
    return code_block("".join(pieces).replace("\xa0", " ").replace("\u200b", ""), _language(element))


def _gather(element: Element, pieces: list[str]) -> None:
    if element.text:
        pieces.append(element.text)
    for child in element:
        if child.tag == "br":
            pieces.append("\n")
        elif child.tag in _LINE_TAGS or (child.get("class") and _is_unbroken_line(child)):
            _gather_line(child, pieces)
        else:
            _gather(child, pieces)
        if child.tail and not (child.tag in _LINE_TAGS and child.tail == "\n"):
            pieces.append(child.tail)


def _is_unbroken_line(element: Element) -> bool:
    """A span that the style sheet shows as a line, with no newline after it."""
    return not element.tail and classes(element)[:1] in (["line"], ["code-line"], ["token-line"])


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

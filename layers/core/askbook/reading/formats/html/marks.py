"""Notes the links, emphasis and boxes that a block's text leaves out, so that `/read` can show them."""

import re
from collections.abc import Sequence

from askbook.models.book import Box, Mark, MarkTag
from askbook.reading.formats.dialect import DOLLAR
from askbook.reading.formats.html.inline import join_line
from askbook.reading.formats.html.tree import Element, plain_text

MARK_TAGS: dict[str, MarkTag] = {
    **dict.fromkeys(("a", "sup"), "a"),
    **dict.fromkeys(("em", "i", "cite", "dfn", "var"), "em"),
    **dict.fromkeys(("strong", "b"), "strong"),
    **dict.fromkeys(("del", "s", "strike"), "del"),
}
_NOTE = re.compile(
    r"(?:^| )(?:admonition|callout(?:-[a-z]+)?|custom-block|markdown-alert|alert|note|tip|hint|info|important|warning"
    r"|caution|danger)(?: |$)"
)
_CHARACTERS_BEFORE = 12


def mark_of(element: Element, pieces: Sequence[str], start: int) -> Mark | None:
    """The element's text is in the `pieces` of its paragraph, from `start` on."""
    words, tag, href = _text(pieces[start:]), MARK_TAGS[element.tag], element.get("href", "").strip()
    if element.tag == "sup" and element.find("a") is not None:
        href = f"#note-{plain_text(element)}"
    if not words or (tag == "a" and not href):
        return None
    before = _text(pieces[max(start - 3, 0) : start]).rpartition("\n")[2][-_CHARACTERS_BEFORE:].strip()
    return Mark(tag=tag, words=words, before=before, href=href)


def box_of(element: Element) -> Box:
    if element.tag in ("aside", "askbook-box", "div", "section") and _NOTE.search(element.get("class", "")):
        return "note"
    return "quote" if element.tag == "blockquote" else ""


def _text(pieces: Sequence[str]) -> str:
    return join_line(list(pieces)).replace(DOLLAR, "$")

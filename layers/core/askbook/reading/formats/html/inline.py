"""Inline elements that need more than their plain text: code, math, raised text and images."""

import re
from collections.abc import Callable

from askbook.reading.formats.dialect import DOLLAR, inline_code, subscript, superscript
from askbook.reading.formats.html.tree import INLINE_TEX, Element, plain_text, raw_text, squeeze

# Stands for a forced line break while other white space is being collapsed.
BREAK = "\x00"

_NO_DESCRIPTION = re.compile(
    r"(image|img|alt|alt text|logo|icon|picture|figure|png|svg|screenshot)?\W*\d*"
    r"|\S+\.(png|jpe?g|gif|svg|webp)|\[\w+\]",
    re.IGNORECASE,
)
_TEX_COMMENT = re.compile(r"(?<!\\)%.*\n")


def _code(element: Element) -> str:
    text = raw_text(element).replace("\n", " ").replace("\xa0", " ")
    if not (code := text.strip()):
        return text
    return text[: text.index(code[0])] + inline_code(code).replace("$", DOLLAR) + text[len(text.rstrip()) :]


def _tex(element: Element) -> str:
    tex = squeeze(_TEX_COMMENT.sub(" ", element.text or ""))
    return f"${tex}$".replace("$", DOLLAR) if tex else ""


def is_small_print(element: Element) -> bool:
    """`sub` and `sup` are also used to shrink whole sentences."""
    return element.tag in ("sub", "sup") and len(plain_text(element)) > 24


def description_of(image: Element) -> str:
    description = squeeze(image.get("alt") or image.get("title") or image.get("aria-label") or "")
    return "" if _NO_DESCRIPTION.fullmatch(description) else description


def _image(element: Element) -> str:
    description = description_of(element)
    return f" {description} " if description and not _is_duplicate_description(element, description) else ""


def _is_duplicate_description(image: Element, description: str) -> bool:
    """Whether the caption, or the same picture for the other colour scheme, already has this description."""
    previous, figure = image.getprevious(), next(image.iterancestors("figure"), None)
    if previous is not None and previous.get("alt") == image.get("alt") and not (previous.tail or "").strip():
        return True
    return figure is not None and any(description in plain_text(caption) for caption in figure.iter("figcaption"))


def _drawing(element: Element) -> str:
    """The description and the lettering of an SVG. An icon has neither."""
    label = element.get("aria-label", "") if element.get("role") == "img" else ""
    words = [label, *(plain_text(part) for part in element.iter("title", "desc", "text", "foreignobject"))]
    return f" {' '.join(dict.fromkeys(words))} " if any(words) else ""


INLINE: dict[str, Callable[[Element], str]] = {
    **dict.fromkeys(("code", "tt", "samp"), _code),
    INLINE_TEX: _tex,
    "br": lambda _: BREAK,
    "sup": lambda element: superscript(plain_text(element)),
    "sub": lambda element: subscript(plain_text(element)),
    "img": _image,
    "svg": _drawing,
}


def join_line(pieces: list[str]) -> str:
    """Collapse white space as a browser does, keeping forced breaks."""
    return "\n".join(filter(None, map(squeeze, "".join(pieces).split(BREAK))))

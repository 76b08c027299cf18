"""Leaves out the text that a reader of the page cannot see, and counts it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice

from cssselect import SelectorError
from lxml import etree

from askbook.reading.formats.html.tree import Document, Element, classes, erase, raw_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB

_CANDIDATES = "[hidden], [aria-hidden=true], [style], font[color], .hidden, .d-none, [data-visibility=hidden]"
_ZERO = r"0(?:\.0+)?(?:[a-z]+|%)?\s*(?:[;!]|$)"
_HIDING_STYLE = re.compile(
    rf"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:opacity|font-size)\s*:\s*{_ZERO}"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4,}px|mso-hide\s*:\s*all)"
)
_SHOWING_STYLE = re.compile(r"(?<![\w-])(?:display|visibility|opacity|animation)\s*:")
_COLOUR = re.compile(r"(?<![\w-])color\s*:\s*([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?\s*:\s*([^;!]+)")
_WHITE = re.compile(r"white|#f{3}|#f{6}|rgb\(255,255,255\)")
# Themes open these with a control that may be anywhere on the page, or show them only on wider screens.
_SHOWN_BY_THEME = re.compile(r"\btab(?!le)|panel|collaps|accordion|toggle|spoiler|\b(sm|md|lg|xl)[:-]", re.IGNORECASE)
_OPENED_BY_CONTROL = re.compile(r"solution|answer|hint", re.IGNORECASE)
_TARGETS = etree.XPath(
    "//@aria-controls | //@data-target | //@data-bs-target | //@onclick | //@href[starts-with(., '#')]"
)
_CSS_TOKEN = re.compile(r"([^{}]*+)([{}]|\Z)")
_LAST_NAME = re.compile(r"[.#]([\w-]+)[^\s>+~]*$")
# Each selector costs a search of the page.
_MOST_SELECTORS = 300


def remove_hidden(document: Document, root: Element, keep_decorations: bool = False) -> None:
    """A closed tab or a folded answer is only a click away, and stays."""

    @cache
    def targets() -> set[str]:
        return set(re.findall(r"[\w-]+", " ".join(_TARGETS(document.root))))  # type: ignore[arg-type]

    def can_be_opened(element: Element) -> bool:
        return element.get("id") in targets() or _has_control_beside(element)

    hidden = [element for element in _hidden_by_style_sheet(document, root) if not can_be_opened(element)]
    # A slide show or a paged site hides all but one part of itself, for a script to show in turn.
    if (
        hidden
        and document.mentions("<script")
        and 2 * sum(len(raw_text(part)) for part in hidden) > len(raw_text(root))
    ):
        hidden = []
    for element in document.select(_CANDIDATES, root):
        if element.get("aria-hidden") == "true" and _is_decoration(element) and element is not root:
            if not keep_decorations:
                erase(element)
        elif _is_hidden(element, document) and not (
            _OPENED_BY_CONTROL.search(_names(element)) and can_be_opened(element)
        ):
            hidden.append(element)
    for element in hidden:
        if (
            element is not root
            and element.get("hidden") != "until-found"
            and not _SHOWN_BY_THEME.search(_names(element))
        ):
            document.leave_out(element, "hidden word")


def style_sheet(files: Files, path: str) -> str:
    """Empty if the source lacks it. Only its selectors matter, so its encoding does not."""
    return files.read(path).decode(errors="ignore") if 0 < files.sizes.get(path, 0) < 2 * MIB else ""


def _names(element: Element) -> str:
    return " ".join(element.get(name, "") for name in ("role", "class", "id"))


def _has_control_beside(element: Element) -> bool:
    """Just before or after it, at the end of the paragraph before it, or around it."""
    before = list(islice(element.itersiblings("*", preceding=True), 2))
    near = [*before, *islice(element.itersiblings("*"), 1), *islice(element.iterancestors(), 1)]
    near += [part for previous in before[:1] for part in islice(previous.iterchildren("*", reversed=True), 1)]
    return any(map(_is_control, near))


def _is_control(element: Element) -> bool:
    is_script_link = element.get("href") == "#" or element.get("href", "").startswith("javascript:")
    is_button = element.tag in ("button", "label", "input") or element.get("role") == "button"
    return is_button or is_script_link or "onclick" in element.attrib


def _is_decoration(element: Element) -> bool:
    """On larger elements `aria-hidden` hides from screen readers only, and the eye still sees the text."""
    is_small = element.tag in ("span", "i", "a", "svg") or not any(map(str.isalpha, raw_text(element)))
    return is_small and not _SHOWN_BY_THEME.search(_names(element))


def _is_hidden(element: Element, document: Document) -> bool:
    if "hidden" in element.attrib or not {"hidden", "d-none"}.isdisjoint(
        [*classes(element), element.get("data-visibility")]
    ):
        return True
    style = element.get("style", "").lower()
    if hiding := _HIDING_STYLE.search(style):
        # Layouts set a font size of zero on a container, and a real one on each part of it.
        return not (hiding[0].startswith("font-size") and element.find(".//*[@style]") is not None)
    colour = found[1] if (found := _COLOUR.search(style)) else element.get("color", "")
    return bool(colour) and _is_colour_of_background(element, _colour(colour), document)


def _colour(value: str) -> str:
    value = "".join(value.lower().split())
    return "white" if _WHITE.fullmatch(value) else value


def _is_colour_of_background(element: Element, colour: str, document: Document) -> bool:
    if colour == "transparent":
        return "background" not in element.get("style", "")
    holders = [element, *element.iterancestors()]
    # A style sheet may give these a background, and the parts of the element may have colours of their own.
    may_be_painted = "background" in document.css or document.mentions("stylesheet")
    for holder in holders:
        stated = _BACKGROUND.search(holder.get("style", "").lower())
        if background := stated[1] if stated else holder.get("bgcolor"):
            return _colour(background) == colour and element.find(".//*[@style]") is None
        if holder.tag in ("pre", "svg") or (may_be_painted and (classes(holder) or holder.tag == "th")):
            return False
    return colour == "white" and element.find(".//*[@style]") is None


def _hidden_by_style_sheet(document: Document, root: Element) -> Iterator[Element]:
    for selector in hiding_selectors(document.css):
        with suppress(SelectorError, etree.XPathError):
            found = document.select(selector, root)
            yield from (element for element in found if not _SHOWING_STYLE.search(element.get("style", "")))


@lru_cache(maxsize=8)
def hiding_selectors(css: str) -> tuple[str, ...]:
    """Selectors of a class or id that hide it on every screen, and that no other rule shows again."""
    hiding: dict[str, str] = {}
    shown: set[str] = set()
    opened: list[str] = []
    for text, brace in _CSS_TOKEN.findall(re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", css)):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors = [part.strip() for part in opened.pop().split(",") if len(part) < 200]
            if not _HIDING_STYLE.search(text.lower()):
                shown.update(re.findall(r"[.#]([\w-]+)", " ".join(selectors)) if _SHOWING_STYLE.search(text) else ())
            elif not opened:
                hiding |= {part: name[1] for part in selectors if ":" not in part and (name := _LAST_NAME.search(part))}
    return tuple(islice((selector for selector, name in hiding.items() if name not in shown), _MOST_SELECTORS))

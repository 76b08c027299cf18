"""Leaves out the text that a reader of the page cannot see, and counts it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from cssselect import SelectorError
from lxml import etree

from askbook.reading.formats.html.generators import UNKNOWN, generator_of
from askbook.reading.formats.html.styles import HIDING_STYLE, StyleRule, rules_of
from askbook.reading.formats.html.tree import (
    HEADINGS,
    Document,
    Element,
    classes,
    classes_within,
    holds,
    is_inside,
    raw_text,
)

# The classes by which CSS frameworks hide an element. They hold even if the framework's own file is on another host.
_HIDING_CLASSES = ("hidden", "d-none", "is-hidden", "w3-hide", "uk-hidden")
_CANDIDATES = f"[hidden], [style], font[color], [data-visibility=hidden], .{', .'.join(_HIDING_CLASSES)}"
_SHOWING_STYLE = re.compile(r"(?<![\w-])(?:display|visibility|opacity|animation)\s*:")
_COLOUR = re.compile(r"(?<![\w-])color\s*:\s*([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?\s*:\s*([^;!]+)")
_WHITE = re.compile(r"white|#f{3}|#f{6}|rgb\(255,255,255\)")
# Themes open these with a control that may be anywhere on the page.
_OPENED_BY_THEME = re.compile(r"\btab(?!le)|panel|collaps|accordion|toggle|spoiler", re.IGNORECASE)
_ON_WIDER_SCREENS = re.compile(r"\b(sm|md|lg|xl)[:-]")
_CHANGED_BY_SCRIPT = re.compile(r"no-js|closed|folded|\[aria-|\[data-state")
_NAMED_AS_KEY = re.compile(r"solution|answer|hint|instructor|teacher", re.IGNORECASE)
_KEYS = ".solution, .solutions, .answer, .answers, .answer-key, .instructor-only, .teacher-only"
_FOR_STAFF = re.compile(r"instructor|teacher", re.IGNORECASE)
_CONTROL_TARGETS = etree.XPath("//@aria-controls | //@data-target | //@data-bs-target | //@onclick")
_LINK_TARGETS = etree.XPath("//@href[starts-with(., '#')]")


def remove_hidden(document: Document, root: Element) -> None:
    """A closed tab or a folded answer is only a click away, and stays."""

    @cache
    def ids_in(path: etree.XPath) -> set[str]:
        return set(re.findall(r"[\w-]+", " ".join(path(document.root))))  # type: ignore[arg-type]

    def can_be_opened(element: Element) -> bool:
        # A link opens a pop-up note, but a table of contents links to hidden sections too.
        is_linked = element.get("id") in ids_in(_LINK_TARGETS) and not holds(element, *HEADINGS)
        return is_linked or element.get("id") in ids_in(_CONTROL_TARGETS) or _has_control_beside(element)

    by_markup = dict.fromkeys(found for found in document.select(_CANDIDATES, root) if _is_hidden(found, document))
    by_sheets = [found for found in _hidden_by_style_sheets(document, root) if found not in by_markup]
    hidden = _without_slides(document, root, [element for element in by_sheets if not can_be_opened(element)])
    for element in by_markup:
        names = _names(element)
        is_folded = element.get("hidden") == "until-found" or (_NAMED_AS_KEY.search(names) and can_be_opened(element))
        if not (is_folded or is_shown_by_theme(element)):
            hidden.append(element)
    for element in hidden:
        if element is not root:
            document.leave_out(element, "hidden word")
    # A style sheet that could not be read may hide these, and a leaked key is worse than a counted loss.
    for element in document.select(_KEYS, root) if document.has_unread_css else []:
        if not (can_be_opened(element) or is_shown_by_theme(element) or _is_folded(element) or element is root):
            document.leave_out(element, "possibly hidden word")


def is_shown_by_theme(element: Element) -> bool:
    names = _names(element)
    return bool(_OPENED_BY_THEME.search(names) or _ON_WIDER_SCREENS.search(names))


def _names(element: Element) -> str:
    return " ".join(element.get(name, "") for name in ("role", "class", "id"))


def _is_folded(element: Element) -> bool:
    return holds(element, "details") or is_inside(element, "details")


def _without_slides(document: Document, root: Element, hidden: list[Element]) -> list[Element]:
    """A slide show or a paged site hides most of itself, for a script to show one part after another."""
    parts = {element for element in hidden if not _NAMED_AS_KEY.search(_names(element))}
    is_most = bool(parts) and 2 * sum(len(raw_text(part)) for part in parts) > len(raw_text(root))
    if is_most and document.mentions("<script") and generator_of(document) is UNKNOWN:
        return [element for element in hidden if element not in parts]
    return hidden


def _has_control_beside(element: Element) -> bool:
    """Just before or after it, at the end of the paragraph before it, or around it."""
    before = list(islice(element.itersiblings("*", preceding=True), 2))
    near = [*before, *islice(element.itersiblings("*"), 1), *islice(element.iterancestors(), 1)]
    near += [part for previous in before[:1] for part in islice(previous.iterchildren("*", reversed=True), 1)]
    return any(map(_is_control, near))


def _is_control(element: Element) -> bool:
    is_script_link = element.get("href") == "#" or element.get("href", "").startswith("javascript:")
    is_button = element.tag in ("button", "label", "input") or element.get("role") == "button"
    return (is_button or is_script_link or "onclick" in element.attrib) and "copy" not in _names(element).lower()


def _is_hidden(element: Element, document: Document) -> bool:
    """By its own attributes."""
    names = {*classes(element), element.get("data-visibility")}
    if "hidden" in element.attrib or names.intersection(_HIDING_CLASSES):
        return True
    style = element.get("style", "").lower()
    if hiding := HIDING_STYLE.search(style):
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
    if element.find(".//*[@style]") is not None:  # Its parts may have colours of their own.
        return False
    may_be_painted = document.mentions("stylesheet") or any("background" in css for css in document.css)
    for holder in (element, *element.iterancestors()):
        stated = _BACKGROUND.search(holder.get("style", "").lower())
        if background := stated[1] if stated else holder.get("bgcolor"):
            return _colour(background) == colour
        if holder.tag in ("pre", "svg") or (may_be_painted and (classes(holder) or holder.tag == "th")):
            return False
    return colour == "white"


def _hidden_by_style_sheets(document: Document, root: Element) -> Iterator[Element]:
    """The elements in `root` that a rule hides on every screen, and that no other rule can show again."""
    rules = rules_of(tuple(document.css))
    # Most of a theme's rules are for its menus and buttons, which are not in `root`.
    present = {f".{name}" for name in classes_within(root)}
    matches = [
        (place, rule, element)
        for place, rule in enumerate(rules)
        if rule.hides and not rule.is_conditional and all(name in present for name in rule.subject if name[0] == ".")
        for element in _matches(document, root, rule)
    ]
    showing: defaultdict[str, list[tuple[int, StyleRule]]] = defaultdict(list)
    for place, rule in enumerate(rules if matches else []):
        for name in () if rule.hides else rule.subject or rule.names:
            showing[name].append((place, rule))
    for place, hiding, element in matches:
        names = {f"#{element.get('id')}", *(f".{name}" for name in classes(element))}
        rivals = [rival for name in names | hiding.names for rival in showing[name]]
        document.budget.spend(len(rivals) / 100)
        if not any(_can_show(rival, later > place, hiding, names) for later, rival in rivals):
            yield element


def _matches(document: Document, root: Element, hiding: StyleRule) -> list[Element]:
    """What the rule hides in `root`, but for what a theme's script or the element's own style shows."""
    if any(name[0] == "." and name[1:] not in document.classes for name in hiding.names):
        return []
    subject = " ".join(hiding.subject)
    telling = subject if _NAMED_AS_KEY.search(subject) else hiding.selector
    if _OPENED_BY_THEME.search(telling) or _CHANGED_BY_SCRIPT.search(hiding.selector):
        return []
    document.budget.spend(document.size / 1000)
    found: list[Element] = []
    # From the top of the page, since the selector may name something around `root`.
    with suppress(SelectorError, etree.XPathError):
        found = document.select(hiding.selector)
    return [
        element
        for element in found
        if element.tag != "body"
        and root in element.iterancestors()
        and element.get("role") != "tabpanel"
        and (hiding.is_important or not _SHOWING_STYLE.search(element.get("style", "")))
        and not (hiding.property == "font-size" and element.find(".//*[@class]") is not None)
    ]


def _can_show(rule: StyleRule, is_later: bool, hiding: StyleRule, element_names: set[str]) -> bool:
    """Whether a rule may override `hiding` on an element, now or once the reader has done something."""
    if rule.property != hiding.property or rule.is_important < hiding.is_important or _FOR_STAFF.search(rule.selector):
        return False
    if rule.subject & hiding.subject if hiding.subject else hiding.names <= rule.names:
        # As `.answer.open` overrides `.answer`.
        return is_later or rule.is_conditional or not rule.names <= hiding.names
    # As `[data-theme=dark] .dark` overrides `.themed` on an element of both classes.
    has_state = rule.is_conditional or "[" in rule.selector
    return (
        bool(rule.subject)
        and rule.subject <= element_names
        and (has_state or (is_later and rule.names == rule.subject))
    )

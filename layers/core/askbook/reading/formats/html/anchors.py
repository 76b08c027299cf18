"""Links within a page: the id that leads to a heading, and the footnote that a mark leads to."""

import re
from collections import defaultdict
from itertools import islice

from askbook.reading.formats.html.tree import HEADINGS, Element, become, holds, is_inside, plain_text

# For each heading, the notes that the section before it cites, with their marks. None stands for the page's end.
Footnotes = dict[Element | None, list[tuple[Element, str]]]
_NAMED_AS_NOTE = re.compile(r"footnote|endnote|noteref|\b(fn|ftn)(ref)?[\W\d]", re.IGNORECASE)
# markdown-it marks the second mention of note 1 as "[1:1]".
_NUMBER = re.compile(r"\[?(\d+)(?::\d+(?=\]))?\]?")
_BLOCK_TAGS = ("li", "aside", "div", "p", "dt", "table")


def _id_of(element: Element) -> str | None:
    return element.get("id") or (element.get("name") if element.tag == "a" else None)


def anchor_of(heading: Element) -> str | None:
    """On the heading, in it, on the section that it opens, or on an empty element just before it."""
    for element in heading.iter("*"):
        if anchor := _id_of(element):
            return anchor
    opener = heading
    for parent in islice(heading.iterancestors(), 5):
        if parent.tag in ("body", "main", "html") or not _opens(opener, parent):
            break
        if anchor := _id_of(parent):
            return anchor
        opener = parent
    if (previous := heading.getprevious()) is None or _shows_text(previous):
        return None
    return next(filter(None, map(_id_of, previous.iter("a", "span", "div"))), None)


def _opens(child: Element, parent: Element) -> bool:
    return not (parent.text or "").strip() and not any(map(_shows_text, child.itersiblings(preceding=True)))


def _shows_text(element: Element) -> bool:
    return element.tag in HEADINGS or bool((element.tail or "").strip() or plain_text(element))


def take_footnotes(root: Element) -> Footnotes:
    """Remove from the tree each note that an earlier link on the page leads to."""
    references = set(filter(_is_reference, root.iter("a")))
    if not references:
        return {}
    waiting: dict[str, tuple[int, str]] = {}
    headings: list[Element | None] = []
    notes: dict[Element, tuple[int, str]] = {}
    for element in root.iter("*"):
        cited = waiting.get(element.get("id") or element.get("name", ""))
        if element.tag in HEADINGS:
            headings.append(element)
        elif cited and (note := _note_at(element, root)) is not None:
            notes.setdefault(note, cited)
        elif element in references:
            waiting.setdefault(element.get("href", "").partition("#")[2], (len(headings), plain_text(element)))
    headings.append(None)
    for link in references:
        # Written as "[1]", the mark would pass for one of an answer's citations, and as "1" for part of the text.
        mark, is_raised = plain_text(link), is_inside(link, "sup")
        if (number := _NUMBER.fullmatch(mark)) and (mark[0] == "[" or not (is_raised or holds(link, "sup"))):
            become(link, "a" if is_raised else "sup", number[1])
    footnotes: Footnotes = defaultdict(list)
    for note, (section, mark) in notes.items():
        footnotes[headings[section]].append((_detached(note), mark.strip("[]() ")))
    return footnotes


def _is_reference(link: Element) -> bool:
    parent, href = link.getparent(), link.get("href", "")
    if "#" not in href or parent is None:
        return False
    names = [href.partition("#")[2], *(link.get(name, "") for name in ("class", "role", "epub:type"))]
    names += [parent.get("class", "")] * (parent.tag == "sup")
    text = " ".join(names)
    return bool(_NAMED_AS_NOTE.search(text)) and "back" not in text and len(plain_text(link)) <= 20


def _note_at(target: Element, root: Element) -> Element | None:
    """The block that is the link's target or holds it, unless that is a whole section."""
    note = target if target.tag in _BLOCK_TAGS else next(target.iterancestors(*_BLOCK_TAGS), root)
    return None if note is root or holds(note, *HEADINGS) else note


def _detached(note: Element) -> Element:
    """A new element with the note's content. The note is left empty where it was."""
    moved = note.makeelement("li" if note.tag == "li" else "div")
    moved.text, note.text = note.text, None
    moved.extend(note)
    if note.tag == "dt" and (definition := note.getnext()) is not None and definition.tag == "dd":
        moved.append(definition)
    return moved

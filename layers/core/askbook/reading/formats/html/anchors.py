"""Links within a page: the id that leads to a heading, and the footnote that a mark leads to."""

import re
from collections import defaultdict
from itertools import islice

from askbook.reading.formats.html.tree import HEADINGS, Element, become, plain_text

# For each heading, the notes that the section before it cites, with their marks. None stands for the page's end.
Footnotes = dict[Element | None, list[tuple[Element, str]]]
_NAMED_AS_NOTE = re.compile(r"footnote|endnote|noteref|\b(fn|ftn)(ref)?[\W\d]", re.IGNORECASE)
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
    return _marker_before(heading)


def _opens(child: Element, parent: Element) -> bool:
    if (parent.text or "").strip():
        return False
    return not any(_shows_text(earlier) for earlier in child.itersiblings(preceding=True))


def _shows_text(element: Element) -> bool:
    return element.tag in HEADINGS or bool((element.tail or "").strip() or plain_text(element))


def _marker_before(heading: Element) -> str | None:
    previous = heading.getprevious()
    if previous is None or _shows_text(previous):
        return None
    return next(filter(None, map(_id_of, previous.iter("a", "span", "div"))), None)


def take_footnotes(root: Element) -> Footnotes:
    """Remove from the tree each note that an earlier link on the page leads to."""
    references = {link: None for link in root.iter("a") if _is_reference(link)}
    if not references:
        return {}
    waiting: dict[str, tuple[int, str]] = {}
    headings: list[Element | None] = []
    notes: dict[Element, tuple[int, str]] = {}
    for element in root.iter("*"):
        if element.tag in HEADINGS:
            headings.append(element)
        elif (cited := waiting.get(element.get("id") or element.get("name", ""))) and (
            note := _note_at(element, root)
        ) is not None:
            notes.setdefault(note, cited)
        elif element in references:
            waiting.setdefault(element.get("href", "").partition("#")[2], (len(headings), plain_text(element)))
    headings.append(None)
    for link in references:
        # Written as "[1]", the mark would pass for one of an answer's citations.
        if number := re.fullmatch(r"\[(\d+)\]", plain_text(link)):
            become(link, "sup", number[1])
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
    return None if note is root or next(note.iter(*HEADINGS), None) is not None else note


def _detached(note: Element) -> Element:
    """A new element with the note's content. The note is left empty where it was."""
    moved = note.makeelement("li" if note.tag == "li" else "div")
    moved.text, note.text = note.text, None
    moved.extend(note)
    if note.tag == "dt" and (definition := note.getnext()) is not None and definition.tag == "dd":
        moved.append(definition)
    return moved

"""Builds HTML as a tree, so that text is escaped wherever it goes."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, tostring


def tag(name: str, /, *children: Element | str | None, **attributes: object) -> Element:
    """An element. `class_` and `text_anchor` give the attributes `class` and `text-anchor`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def markup(element: Element, server: str = "") -> str:
    """A link by path alone is to a book with no site of its own, so it leads to the `server` that shows the book."""
    for anchor in element.iter("a"):
        if anchor.attrib["href"].startswith("/"):
            anchor.set("href", server + anchor.attrib["href"])
    return tostring(element, encoding="unicode", method="html")


def link(text: str, url: str) -> Element:
    return (
        tag("a", text, href=url, rel="noreferrer")
        if url.startswith(("https://", "http://", "/"))
        else tag("span", text)
    )


def quiet(*content: Element | str) -> Element:
    return tag("span", *content, class_="quiet")


def separated(items: Sequence[Element]) -> list[Element | str]:
    parts: list[Element | str] = []
    for item in items:
        parts += [" · ", item]
    return parts[1:]

"""Builds HTML as a tree, so that text is escaped wherever it goes."""

from xml.etree.ElementTree import Element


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

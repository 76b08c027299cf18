"""Looks into XML by local names, since Office files and LMS exports use the same ones in several namespaces."""

import re
from collections.abc import Iterator

from lxml import etree

Element = etree._Element

TRUE = ("1", "true")


def name_of(element: Element) -> str:
    """Empty for a node that is no element, such as an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def child(element: Element | None, path: str) -> Element | None:
    """lxml may pass over all the children, so look into a table or a paragraph once, and not for each of its parts."""
    for name in path.split("/"):
        if element is None:
            return None
        element = next(element.iterchildren("{*}" + name), None)
    return element


def outermost(element: Element, name: str) -> Iterator[Element]:
    """Such as the rows of a table, which a form field may wrap, without those of the tables in them."""
    for part in element:
        yield from [part] if name_of(part) == name else outermost(part, name)


def attribute(element: Element | None, name: str = "val") -> str | None:
    for key, text in () if element is None else element.items():
        if str(key).rpartition("}")[2] == name:
            return str(text)
    return None


def value(element: Element | None, path: str, name: str = "val") -> str | None:
    return attribute(child(element, path), name)


def text_of(element: Element, path: str) -> str:
    found = child(element, path)
    return "" if found is None else "".join(map(str, found.itertext())).strip()


def properties_of(element: Element | None, holder: str) -> dict[str, Element]:
    """The children of an element's `holder`, such as "rPr", by name."""
    holders = () if element is None else element.iterchildren(f"{{*}}{holder}")
    return {name_of(item): item for found in holders for item in found}


def is_on(switch: Element | None) -> bool:
    """A switch that is present is on, unless it says otherwise."""
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def number(text: str | None, default: int = 0) -> int:
    digits = (text or "").removeprefix("-")
    return int(text or "") if digits.isdecimal() and len(digits) < 10 else default


def share(text: str | None, default: float = 0, whole: int = 100_000) -> float:
    """A number as a part of `whole`. Strict files write "50%", and older drawings 65,536ths, which end in "f"."""
    found = re.fullmatch(r"(-?\d{0,9}\.?\d{1,20})([%f]?)", text or "")
    return float(found[1]) / {"%": 100, "f": 65_536}.get(found[2], whole) if found else default

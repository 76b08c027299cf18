"""What a page's pictures say of themselves, and which of them are figures."""

import re
from copy import deepcopy
from urllib.parse import quote

from lxml import etree

from askbook.models.figures import Figure, Origin
from askbook.reading.formats.html.tree import Document, Element, classes, holds, is_inside, plain_text, squeeze

# MDX components such as <Image> and <Figure> have a `src` too.
_PICTURE_TAGS = ("img", "svg", "object", "askbook-component")
_LINKS = ("data-src", "src", "img", "data", "srcset")
_ORNAMENT = re.compile(r"(?<![a-z])(logos?|(?:fav)?icons?|avatar|badge|emoji|shields|qr.?code)(?![a-z])", re.IGNORECASE)
# The same picture again, for the dark colour scheme.
_DARK_COPY = re.compile(r"--dark|only-dark|dark-(mode-)?only|\bdark-content")
_NO_DESCRIPTION = re.compile(
    r"(image|img|alt|alt text|logo|icon|picture|figure|png|svg|screenshot)?\W*\d*"
    r"|\S+\.(png|jpe?g|gif|svg|webp)|\[\w+\]",
    re.IGNORECASE,
)
_ICON_SIDE = 64
# A longer style sheet is a theme's, and has no rules for an author's drawing.
_LONGEST_OWN_CSS = 50_000
_SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "use")
# The HTML parser writes every name in lower case, and SVG has capitals in these.
_SVG_NAMES = {
    name.lower(): name
    for name in """viewBox preserveAspectRatio linearGradient radialGradient gradientUnits gradientTransform clipPath
    clipPathUnits markerWidth markerHeight markerUnits refX refY patternUnits patternTransform textPath textLength
    startOffset foreignObject""".split()  # noqa: SIM905
} | {"xlink:href": "href"}
_PLAIN_NAME = re.compile(r"(?!xmlns)[a-zA-Z][\w-]*")


def figures_in(document: Document, root: Element) -> dict[Element, Figure]:
    found = {}
    for element in root.iter(*_PICTURE_TAGS):
        source = _drawing(element, document) if element.tag == "svg" else _link(element)
        if not source:
            continue
        caption, description = own_caption(element) or _caption_around(element), _description_of(element)
        if not _is_ornament(element, source, description, caption):
            found[element] = Figure(origin=Origin(source=source), caption=caption, description=description)
    return found


def _description_of(image: Element) -> str:
    description = squeeze(image.get("alt") or image.get("title") or image.get("aria-label") or "")
    return "" if _NO_DESCRIPTION.fullmatch(description) else description


def text_of_image(element: Element) -> str:
    description = _description_of(element)
    return f" {description} " if description and not _is_duplicate_description(element, description) else ""


def _is_duplicate_description(image: Element, description: str) -> bool:
    """Whether the caption, or the same picture for the other colour scheme, already has this description."""
    previous, figure = image.getprevious(), next(image.iterancestors("figure"), None)
    if previous is not None and previous.get("alt") == image.get("alt") and not (previous.tail or "").strip():
        return True
    return figure is not None and any(description in plain_text(caption) for caption in figure.iter("figcaption"))


def text_of_drawing(element: Element) -> str:
    """The description and the lettering of an SVG. An icon has neither."""
    label = element.get("aria-label", "") if element.get("role") == "img" else ""
    words = [label, *(plain_text(part) for part in element.iter("title", "desc", "text", "foreignobject"))]
    return f" {' '.join(dict.fromkeys(words))} " if any(words) else ""


def own_caption(image: Element) -> str:
    """Markdown has no captions, so authors use the picture's title. Galleries put a heading in `data-title`."""
    parent = image.getparent()
    heading = image.get("data-title") or (parent.get("data-title") if parent is not None and len(parent) == 1 else "")
    lines = dict.fromkeys(squeeze(line or "") for line in (heading, image.get("title")))
    return "\n".join(line for line in lines if line and line != _description_of(image)) if image.tag == "img" else ""


def _caption_around(image: Element) -> str:
    for holder in image.iterancestors("figure", "div"):
        if holder.tag == "figure" or "figure" in classes(holder):
            captions = (part for part in holder if part.tag == "figcaption" or "caption" in classes(part))
            return next(map(plain_text, captions), "")
    return ""


def _link(element: Element) -> str:
    name = next((name for name in _LINKS if element.get(name, "").strip()), "")
    link = element.get(name, "").strip() if name else ""
    if element.tag != "img" and not re.search(r"\.(png|jpe?g|gif|svg|webp|avif)$", link, re.IGNORECASE):
        return ""
    return link.split()[0].rstrip(",") if name == "srcset" else link


def _is_ornament(element: Element, source: str, description: str, caption: str) -> bool:
    link = "" if source.startswith("data:") else source
    sides = [int(side[0]) for name in ("width", "height") if (side := re.fullmatch(r"\d{1,5}", element.get(name, "")))]
    if (sides and max(sides) <= _ICON_SIDE) or _DARK_COPY.search(f"{element.get('class')} {link}"):
        return True
    # A long description that mentions a logo is of a real figure.
    names = f"{link} {element.get('class', '')} {description if len(description.split()) < 6 else ''}"
    is_titled = caption and caption != element.get("title")
    return not is_titled and (element.get("role") == "presentation" or bool(_ORNAMENT.search(names)))


def _drawing(svg: Element, document: Document) -> str:
    """The address of an SVG that is written out in the page. An icon has a shape or two, and no lettering."""
    if is_inside(svg, "svg"):
        return ""
    if len(svg) == 1 and svg[0].tag == "image":  # How an EPUB scales a picture to the screen.
        return svg[0].get("xlink:href") or svg[0].get("href") or ""
    if not holds(svg, "text", "foreignobject") and sum(1 for _ in svg.iter(*_SHAPES)) < 3:
        return ""
    copy = deepcopy(svg)
    for element in copy.iter("*"):
        element.tag = _SVG_NAMES.get(element.tag, element.tag) if _PLAIN_NAME.fullmatch(element.tag) else "metadata"
        attributes = {_SVG_NAMES.get(str(name), str(name)): value for name, value in element.items()}
        element.attrib.clear()
        element.attrib.update({name: value for name, value in attributes.items() if _PLAIN_NAME.fullmatch(name)})
    if any(element.get("class") for element in copy.iter("*")):
        css = " ".join(css for css in document.css if len(css) < _LONGEST_OWN_CSS)
        document.budget.spend(len(css) / 1000)
        etree.SubElement(copy, "style").text = css
    copy.set("xmlns", "http://www.w3.org/2000/svg")
    return "data:image/svg+xml," + quote(etree.tostring(copy, with_tail=False), safe="<>=\"'/ :;,()")

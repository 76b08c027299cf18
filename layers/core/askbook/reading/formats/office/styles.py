"""The formatting of a Word paragraph or run: its own, over that of its styles and of the styles they are based on."""

from askbook.reading.formats.xml import TRUE, Element, attribute, number, properties_of, value

Properties = dict[str, Element]

_DEEPEST_STYLE = 20


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(item, "styleId"): item for item in root.iterchildren("{*}style")}
        self._defaults = [*root.iterfind("{*}docDefaults/*")]
        usual = (item for item in self._styles.values() if attribute(item, "default") in TRUE)
        self._usual = next((attribute(item, "styleId") for item in usual if attribute(item, "type") == "paragraph"), "")
        self._merged: dict[tuple[str | None, str], Properties] = {}

    def chain(self, style_id: str | None) -> list[Element]:
        """A style, and those that it is based on."""
        chain: list[Element] = []
        while style_id is not None and style_id in self._styles and len(chain) < _DEEPEST_STYLE:
            chain.append(self._styles[style_id])
            style_id = value(chain[-1], "basedOn")
        return chain

    def names(self, style_id: str | None) -> list[str]:
        return [(value(style, "name") or "").lower() for style in self.chain(style_id)]

    def of_paragraph(self, paragraph: Element) -> Properties:
        return self._of_style(value(paragraph, "pPr/pStyle"), "pPr") | _own(paragraph, "pPr")

    def of_run(self, run: Element | None, paragraph_style: str | None) -> Properties:
        own = _own(run, "rPr")
        return self._of_style(paragraph_style, "rPr") | self._of_style(attribute(own.get("rStyle")), "rPr") | own

    def measure(self, paragraph: Element, path: str, name: str, default: int = 0) -> int:
        """A length such as a paragraph's spacing, wherever it is stated, down to the document's defaults."""
        holders = (paragraph, *self.chain(value(paragraph, "pPr/pStyle") or self._usual), *self._defaults)
        return number(next(filter(None, (value(holder, path, name) for holder in holders)), None), default)

    def _of_style(self, style_id: str | None, holder: str) -> Properties:
        if (style_id, holder) not in self._merged:
            layers = (_own(style, holder) for style in reversed(self.chain(style_id)))
            self._merged[style_id, holder] = {name: item for layer in layers for name, item in layer.items()}
        return self._merged[style_id, holder]


def _own(element: Element | None, holder: str) -> Properties:
    found = properties_of(element, holder)
    # A list and the depth in it are inherited apart, and fonts for other scripts leave the Latin one as it was.
    if "numPr" in found:
        found |= properties_of(found["numPr"].getparent(), "numPr")
    if "rFonts" in found and not (attribute(found["rFonts"], "ascii") or attribute(found["rFonts"], "asciiTheme")):
        del found["rFonts"]
    return found

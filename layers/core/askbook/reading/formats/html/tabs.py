"""Puts each tab's label at the start of its panel, where a page lists all labels first."""

from itertools import islice

from lxml import etree

from askbook.reading.formats.html.tree import LABEL, Document, Element, erase, plain_text

# Each kind of tabs is a list of labels, a label within it, and a panel near it.
_TABS = (
    ("[role=tablist]", "[role=tab]", "[role=tabpanel], .tab-pane"),
    (".tabbed-labels", "label", ".tabbed-block"),
    (".vp-code-group > .tabs", "label", ".blocks > div"),
    (".nav-tabs", "a, button", ".tab-pane"),
)


def label_tabs(document: Document, root: Element) -> None:
    labelled: set[Element] = set()
    for bar_selector, label_selector, panel_selector in _TABS:
        # Innermost first, so that an outer set passes over the panels of one nested in it.
        for bar in reversed(document.select(bar_selector, root)):
            labels = [plain_text(label) for label in document.select(label_selector, bar)]
            panels = _panels_after(document, bar, panel_selector, len(labels), labelled)
            for text, panel in zip(labels, panels, strict=False):
                label = etree.Element(LABEL)
                label.text, label.tail, panel.text = text, panel.text, None
                panel.insert(0, label)
                panel.set("role", "tabpanel")
            labelled.update(panels)
            if panels:
                erase(bar)


def _panels_after(document: Document, bar: Element, selector: str, count: int, taken: set[Element]) -> list[Element]:
    for holder in (bar, *islice(bar.iterancestors(), 2)):
        panels: dict[Element, None] = {}
        for sibling in islice(holder.itersiblings("*"), count + 1):
            panels.update(dict.fromkeys(panel for panel in document.select(selector, sibling) if panel not in taken))
        if panels:
            return list(panels)[:count]
    return []

"""Leaves out what is on a page but is not its text."""

import re

from lxml import etree

from askbook.reading.formats.html.hidden import is_shown_by_theme, remove_hidden
from askbook.reading.formats.html.tree import (
    HEADINGS,
    Document,
    Element,
    become,
    classes,
    erase,
    holds,
    is_inside,
    plain_text,
    raw_text,
    sweep,
)

_NEVER_TEXT = ("head", "title", "script", "style", "noscript", "template", "nav", "select", "textarea", "dialog")
_CLUTTER = r"""
    [role=navigation], [role=search], [role=banner], [role=contentinfo], [role=doc-toc], [role=doc-pagebreak],
    [role=dialog], [role=tooltip], [epub\:type=pagebreak], [epub\:type=index], [epub\:type=toc],
    .sr-only, .visually-hidden, .screen-reader-only, .screen-reader-text, .skip-link, .skip-to-content,
    .breadcrumb, .breadcrumbs, .navbar, .pagination, .pager, .prev-next, div.toc, ul.toc, ol.toc, div#toc, ul#toc,
    .headerlink, .hash-link, .anchorjs-link, .footnote-backref, .footnote-back, [data-footnote-backref],
    .copybtn, .copy-button, .copy-btn, .copy-code, clipboard-copy, .code-lang, .language-label, .code-language,
    .linenos, .lineno, .linenodiv, .line-numbers-rows, span.line-number, td.gutter, .rouge-gutter, .hljs-ln-numbers,
    .lnt, pre span.ln, .edit-link, .edit-this-page, .last-updated, .page-metadata, .share-buttons, .cookie-banner,
    .sponsor-banner, .adsbygoogle, .advertisement, #disqus_thread, .giscus, .material-icons, .MathJax_Preview,
    label.margin-toggle, .nav-panel, table[summary^=Navigation]
"""
_SPEAKER_NOTES = "aside.notes, div.notes, .speaker-notes"
_OPTED_OUT = ".askbook-ignore, [data-askbook-ignore]"
_PERMALINK_TEXT = re.compile(r"[¶#§🔗↩↑⚓\ue000-\uf8ff\ufe0e\ufe0f\s]*|permalink|link", re.IGNORECASE)


def remove_opted_out(document: Document, selector: str | None) -> None:
    """Remove what the author has marked, and what their selector matches."""
    if document.mentions("askbook-ignore-start"):
        _erase_marked_ranges(document.root)
    chosen = document.matches(selector) if selector else []
    for element in [*document.select(_OPTED_OUT), *chosen]:
        erase(element)
    sweep(document.root)
    document.ignore_selector_matched = bool(chosen)


def _erase_marked_ranges(root: Element) -> None:
    """Blank all that lies between the two comments, or from the first to the end, wherever in the tree they are."""
    ignoring = False
    begun_inside: set[Element] = set()
    for event, node in list(etree.iterwalk(root, events=("start", "end", "comment"))):
        if event == "comment":
            mark = (node.text or "").strip()
            ignoring = mark == "askbook-ignore-start" or (ignoring and mark != "askbook-ignore-end")
        if not ignoring:
            continue
        if event == "start":
            node.text = None
            begun_inside.add(node)
        else:
            node.tail = None
            if node in begun_inside:
                erase(node)


def remove_clutter(document: Document, root: Element, of_generator: str) -> None:
    clutter = [
        *document.select(f"{_CLUTTER}, {of_generator}", root),
        *root.iter(*_NEVER_TEXT),
        *filter(_is_search_or_login, root.iter("form")),
        *filter(_is_page_footer, root.iter("footer")),
        *filter(_is_decoration, document.select("[aria-hidden=true]", root)),
    ]
    for element in clutter:
        if element is not root:
            erase(element)
    for link in filter(_is_permalink, list(root.iter("a"))):
        # The link itself stays, as it may carry the heading's id.
        link.text = None
        del link[:]
    for element in list(root.iter("iframe", "canvas", "audio", "video")):
        document.left_out["embedded frame or recording"] += 1
        erase(element)
    # Without its line, struck-out text would read as the book's claim. In code it is the old line of a diff.
    for element in list(root.iter("del", "s", "strike")):
        if not is_inside(element, "pre", "code"):
            document.leave_out(element, "struck-out word")
    for ruby in list(root.iter("ruby")):
        _remove_readings(document, ruby)
    remove_hidden(document, root)
    # Last, since a button shows that the hidden text beside it can be opened. In an accordion it holds the heading.
    for control in list(root.iter("button", "input")):
        # A box with an id is a switch for a label, which folds something away.
        if control.get("type") == "checkbox" and not control.get("id") and is_inside(control, "li", "td"):
            become(control, "span", "☒ " if "checked" in control.attrib else "☐ ")
        elif not ("aria-expanded" in control.attrib and is_inside(control, *HEADINGS)):
            erase(control)
    sweep(root)


def _remove_readings(document: Document, ruby: Element) -> None:
    """A reading after each character would cut a Japanese word into pieces that no search finds."""
    for part in list(ruby.iter("rt", "rp", "rtc")):
        document.left_out["ruby reading"] += part.tag == "rt"
        erase(part)
    ruby.text = (ruby.text or "").strip()
    for part in ruby:
        part.tail = (part.tail or "").strip()


def settle_speaker_notes(document: Document, wanted: bool) -> None:
    """Remove the notes of a slide show, or else make them plain text, which the show's style sheet does not hide."""
    for note in document.select(_SPEAKER_NOTES):
        if wanted:
            note.attrib.clear()
        elif note.tag != "erased":
            document.left_out["speaker note"] += 1
            erase(note)


def _is_search_or_login(form: Element) -> bool:
    """False for a quiz, and for the single form that some servers wrap a whole page in."""
    has_choices = any(field.get("type") in ("radio", "checkbox") for field in form.iter("input"))
    return not has_choices and not holds(form, "h1") and len(plain_text(form)) < 200


def _is_page_footer(footer: Element) -> bool:
    """A quotation's source and a page's footnotes are often in a `footer` too."""
    has_notes = any("footnote" in part.get("class", "") for part in footer.iter("*"))
    return not (has_notes or is_inside(footer, "blockquote", "figure"))


def _is_permalink(link: Element) -> bool:
    if not link.get("href", "").startswith("#"):
        return False
    text = raw_text(link)
    # mdBook puts the whole of a heading in its link, and that heading may be the word "Link".
    if text.strip().isalpha() and (not is_inside(link, *HEADINGS) or "header" in classes(link)):
        return False
    return bool(text and _PERMALINK_TEXT.fullmatch(text))


def _is_decoration(element: Element) -> bool:
    """On larger elements `aria-hidden` hides from screen readers only, and the eye still sees the text."""
    is_small = element.tag in ("span", "i", "a", "svg") or not any(map(str.isalpha, raw_text(element)))
    return is_small and not is_shown_by_theme(element)

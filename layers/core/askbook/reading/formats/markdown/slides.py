"""Rewrites Markdown slides (remark, xaringan, Marp, Slidev, reveal.js) as a page, with their notes marked as such."""

import re
from collections.abc import Mapping

from askbook.reading.formats.markdown.context import sub_outside_code

# Text never has these, since decoding drops control characters.
_SLIDE, _NOTES = "\x02", "\x03"
_PROPERTY = r"(?:class|name|layout|template|count|exclude|hide|disabled|transition|background[\w-]*)[ \t]*:.*"
_PROPERTIES = re.compile(rf"(?:\s*^{_PROPERTY}$)*", re.MULTILINE)
_NOT_SHOWN = re.compile(r"^(?:exclude|hide|disabled)\s*:\s*true", re.MULTILINE)
_REMARK = re.compile(rf"{_NOTES}|(?:\A|{_SLIDE})\s*(?:class|layout|template|exclude)[ \t]*:")
_SLIDE_FORMAT = re.compile(r"marp|reveal|slideoptions|xaringan|beamer|ioslides|slidy|pptx|powerpoint|type slide", re.I)
_SLIDES_IN_PATH = re.compile(r"(?<![a-z])(?:slides?|decks?|presentations?)(?![a-z])", re.IGNORECASE)
_MARP_DIRECTIVE = re.compile(r"\s*(?:_?[a-z]\w*:|fit\b|\.(?:slide|element):|askbook-)")


def page_of_slides(text: str, path: str, fields: Mapping[str, str]) -> str | None:
    """None if the file is no slide show. The page opens with the show's title, if it has one."""
    marked = sub_outside_code(r"^(?:---|\?\?\?)[ \t]*$", lambda rule: _SLIDE if "-" in rule[0] else _NOTES, text)
    is_remark = bool(_REMARK.search(marked))
    formats = (f"{name} {value}" if name in ("format", "output", "type") else name for name, value in fields.items())
    is_declared = any(map(_SLIDE_FORMAT.search, formats))
    if not (is_remark or is_declared or (marked.count(_SLIDE) > 1 and _SLIDES_IN_PATH.search(path))):
        return None
    if not is_remark:
        marked = sub_outside_code(r"^Notes?:", _NOTES, marked)
    slides = [_slide(slide, is_remark) for slide in marked.split(_SLIDE)]
    title = [f"# {' '.join(fields['title'].split())}"] if fields.get("title") else []
    return "\n\n".join([*title, *slides])


def _slide(text: str, is_remark: bool) -> str:
    properties = found[0] if (found := _PROPERTIES.match(text)) else ""
    shown, _, notes = text[len(properties) :].partition(_NOTES)
    shown = sub_outside_code(r"^--[ \t]*$|\{\{content\}\}", "", shown)
    shown = sub_outside_code(r"<!--(?P<said>(?s:.){0,5000}?)-->", _comment, shown)
    shown = _without_content_classes(shown) if is_remark else shown
    page = shown + (_box("speaker-notes", notes.replace(_NOTES, "")) if notes.strip() else "")
    return _box("hidden", page) if _NOT_SHOWN.search(properties) else page


def _box(name: str, markdown: str) -> str:
    """An element of our own, so that a stray end tag in the Markdown cannot close it."""
    return f'\n\n<askbook-part class="{name}">\n\n{markdown}\n\n</askbook-part>\n\n'


def _comment(comment: re.Match[str]) -> str:
    """Marp and Slidev show comments to the speaker."""
    is_alone = comment.string[comment.start() - 1 : comment.start()] in ("", "\n")
    return (
        _box("speaker-notes", comment["said"])
        if is_alone and not _MARP_DIRECTIVE.match(comment["said"])
        else comment[0]
    )


def _without_content_classes(text: str) -> str:
    """remark styles text with `.name[text]`, which may nest and hold links."""
    closers: list[str] = []

    def bracket(match: re.Match[str]) -> str:
        if match[0] == "]":
            return closers.pop() if closers else "]"
        names = match[0][:-1].split(".")
        if "title" in names:
            opener, closer = "\n\n# ", "\n\n"
        elif "hidden" in names:
            opener, closer = '<askbook-part class="hidden">', "</askbook-part>"
        elif re.search("column|pull-", match[0]):
            opener, closer = "\n\n", "\n\n"
        else:
            opener, closer = ("[", "]") if match[0] == "[" else ("", "")
        closers.append(closer)
        return opener

    return sub_outside_code(r"(?<![\w.])(?:\.[a-zA-Z][\w-]*+){1,9}\[|\[|\]", bracket, text)

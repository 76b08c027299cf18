"""Turns a page's blocks into HTML. The book's text is always escaped."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import groupby
from urllib.parse import unquote

from askbook.models.book import Block, Mark
from askbook.models.figures import Figure
from askbook.text.markup import cells_of, inline_parts
from askbook.text.spans import ITEM_MARK

_ADDRESS = re.compile(r"""(https?://[^\s<>"“”\x02\x03]*[A-Za-z0-9/])""")
# While a text is escaped, each tag that is to go into it is held as a number between these control characters.
_HELD_TAG = re.compile("\x02([0-9]+)\x03")
_OPENS_TEXT = re.compile(r"(?:^|\n|\||^ *-|^ *\d+\.) *\Z", re.MULTILINE)
_NOTE_NUMBER = re.compile(r"^(\d+)\. ", re.MULTILINE)
_LOOK_BACK = 80


class Markup:
    """For one page. `link_to` gives the address that a link of the book leads to here, if it leads anywhere."""

    def __init__(self, book: str, link_to: Callable[[str], str | None]) -> None:
        self._book, self._link_to = book, link_to
        self._anchors: set[str | None] = {None}
        self._targets: set[str | None] = set()
        self._levels: list[int] = []

    def html(self, blocks: Sequence[Block]) -> str:
        descriptions = {figure.description for block in blocks for figure in block.figures}
        notes = (number for block in blocks if block.footnote for number in _NOTE_NUMBER.findall(block.text))
        self._targets = {"", *(block.anchor for block in blocks), *(f"note-{number}" for number in notes)}
        parts = []
        for box, own in groupby(blocks, key=lambda block: "footnotes" if block.footnote else block.box):
            html = "\n".join(self._block(block, descriptions) for block in own)
            tag = "blockquote" if box == "quote" else "div"
            parts.append(f'<{tag} class="{box}">{html}</{tag}>' if box else html)
        return "\n".join(parts)

    def _block(self, block: Block, descriptions: set[str]) -> str:
        anchor = "" if block.anchor in self._anchors else f' id="{escape(block.anchor or "")}"'
        self._anchors.add(block.anchor)
        if block.kind == "heading":
            # A screen reader takes a level that is skipped for a missing section.
            self._levels = [*(level for level in self._levels if level < block.level), block.level]
            block = block.model_copy(update={"level": len(self._levels)})
        text, tags = self._marked(block)
        html = _HELD_TAG.sub(lambda held: tags[int(held[1])], _element(block, text, anchor))
        if block.footnote:
            html = re.sub(r'<li value="(\d+)"', r'\g<0> id="note-\1"', html)
        if block.text in descriptions and block.kind == "paragraph":
            # An answer may quote a picture's description, so it stays on the page.
            html = f'<div class="description">{html}</div>'
        before, after = (
            "".join(self._picture(figure) for figure in block.figures if figure.follows is follows)
            for follows in (False, True)
        )
        if any(figure.caption for figure in block.figures):
            return f"<figure>{before}<figcaption>{html}</figcaption>{after}</figure>"
        return before + html + after

    def _picture(self, figure: Figure) -> str:
        source = figure.model_copy(update={"book": self._book}).url
        return f'<img src="{escape(source)}" alt="{escape(figure.description)}" loading="lazy">'

    def _marked(self, block: Block) -> tuple[str, list[str]]:
        """The block's text with a held tag at each end of each mark, and those tags."""
        text = re.sub("[\x02\x03]", " ", block.text)
        places: list[tuple[int, bool, int, str]] = []
        for order, (start, mark) in enumerate(_located(text, block.marks)):
            leads_nowhere = mark.href.startswith("#") and unquote(mark.href[1:]) not in self._targets
            address = None if mark.tag != "a" or leads_nowhere else self._link_to(mark.href)
            if address or mark.tag != "a":
                opening = f'<a href="{escape(address)}">' if address else f"<{mark.tag}>"
                places += [(start, True, order, opening), (start + len(mark.words), False, -order, f"</{mark.tag}>")]
        pieces, done = [], 0
        for number, (at, *_) in enumerate(places := sorted(places)):
            pieces.append(f"{text[done:at]}\x02{number}\x03")
            done = at
        return "".join(pieces) + text[done:], [tag for *_, tag in places]


def inline_html(text: str, with_links: bool = True) -> str:
    """A web address that is written out becomes a link, unless a mark opens just before it."""
    html = []
    for kind, part in inline_parts(text):
        if kind == "text":
            pieces = _ADDRESS.split(part) if with_links else [part]
            for index, piece in enumerate(map(escape, pieces)):
                is_link = index % 2 and not pieces[index - 1].endswith("\x03")
                html.append(f'<a href="{piece}">{piece}</a>' if is_link else piece)
        else:
            content = escape(_HELD_TAG.sub("", part))
            html.append(f"<code>{content}</code>" if kind == "code" else f'<span class="math">{content}</span>')
    return "".join(html).replace("\n", "<br>\n")


def _located(text: str, marks: Sequence[Mark]) -> Iterator[tuple[int, Mark]]:
    """Where each mark starts. One whose words a later step of reading has changed is passed over."""
    start, seen = 0, set()
    for mark in marks:
        at = text.find(mark.words, start)
        while at >= 0:
            lead = text[max(at - _LOOK_BACK, 0) : at]
            follows = lead.rstrip().endswith(mark.before) if mark.before else _OPENS_TEXT.search(lead)
            if follows and (at, mark.tag) not in seen:
                start = at
                seen.add((at, mark.tag))
                yield at, mark
                break
            at = text.find(mark.words, at + 1)


def _element(block: Block, text: str, anchor: str) -> str:
    if block.kind == "heading":
        tag = f"h{min(block.level, 6)}"
        return f"<{tag}{anchor}>{inline_html(text)}</{tag}>"
    if block.kind == "paragraph":
        return f"<p{anchor}>{inline_html(text)}</p>"
    if block.kind == "list":
        return f"<div{anchor}>{_list(text)}</div>"
    opening, *lines = text.split("\n")
    if block.kind == "table":
        inside = _table(opening, lines[1:])
    else:
        source = escape(_HELD_TAG.sub("", "\n".join(lines[:-1])))
        language = escape(opening.strip("`"))
        listing = f'<pre data-language="{language}"><code>{source}</code></pre>'
        inside = listing if block.kind == "code" else f'<div class="math">{source}</div>'
    # What is wider than the page scrolls, also by the keyboard.
    return f'<div{anchor} class="wide" tabindex="0">{inside}</div>'


def _list(text: str) -> str:
    html = []
    around: list[tuple[int, str]] = []
    for line in text.split("\n"):
        if not (mark := ITEM_MARK.match(line)):
            html.append(f"<br>{inline_html(line)}")
            continue
        indent, number = len(line) - len(line.lstrip()), mark[0].strip(" .-")
        tag = "ol" if number else "ul"
        while around and (around[-1][0] > indent or (around[-1][0] == indent and around[-1][1] != tag)):
            html.append(f"</{around.pop()[1]}>")
        if not around or around[-1][0] < indent:
            around.append((indent, tag))
            html.append(f"<{tag}>")
        html += [f'<li value="{number}">' if number else "<li>", inline_html(line[mark.end() :])]
    return "".join(html) + "".join(f"</{tag}>" for _, tag in reversed(around))


def _table(header: str, rows: Sequence[str]) -> str:
    def row(line: str, tag: str) -> str:
        cells = (inline_html(cell.replace(r"\|", "|")) for cell in cells_of(line))
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" if cell else "<td></td>" for cell in cells) + "</tr>"

    return f"<table>{row(header, 'th')}{''.join(row(line, 'td') for line in rows)}</table>"

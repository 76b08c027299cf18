"""Turns a page's blocks into HTML. The book's text is always escaped."""

import re
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from askbook.models.book import Block
from askbook.text.markup import inline_parts

_ADDRESS = re.compile(r"""(https?://[^\s<>"“”]*[\w/])""")


def block_html(block: Block) -> str:
    anchor = f' id="{escape(block.anchor)}"' if block.anchor else ""
    if block.kind == "heading":
        tag = f"h{min(max(block.level, 1), 6)}"
        return f"<{tag}{anchor}>{inline_html(block.text)}</{tag}>"
    if block.kind == "paragraph":
        return f"<p{anchor}>{inline_html(block.text)}</p>"
    if block.kind == "math":
        tex = block.text.strip().removeprefix("$$").removesuffix("$$").strip()
        return f'<div{anchor} class="wide math" tabindex="0">{escape(tex)}</div>'
    if block.kind == "list":
        # CommonMark nests under "1. " only with more than the book's two spaces.
        return f"<div{anchor}>{_structure_html(re.sub(r'(?m)^ +', lambda spaces: spaces[0] * 2, block.text))}</div>"
    return f'<div{anchor} class="wide" tabindex="0">{_structure_html(block.text)}</div>'


def inline_html(text: str, with_links: bool = True) -> str:
    forms = {"text": "{}", "code": "<code>{}</code>", "math": '<span class="math">{}</span>'}
    html = (
        forms[kind].format(_linked(part) if with_links and kind != "math" else escape(part))
        for kind, part in inline_parts(text)
    )
    return "".join(html).replace("\n", "<br>\n")


def _linked(text: str) -> str:
    pieces = enumerate(map(escape, _ADDRESS.split(text)))
    return "".join(f'<a href="{piece}">{piece}</a>' if index % 2 else piece for index, piece in pieces)


def _structure_html(markdown: str) -> str:
    parser = _parser()
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type == "inline":
            token.children = [Token("html_inline", "", 0, content=inline_html(token.content))]
    return str(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    """Blocks only: the book's Markdown has no emphasis, links or HTML."""
    return MarkdownIt("zero", {"maxNesting": 100}).enable(["fence", "list", "table"])

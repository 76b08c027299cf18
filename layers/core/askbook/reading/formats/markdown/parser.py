"""A CommonMark parser with the extensions that books use, and with limits on its time and memory."""

import re
from functools import cache, partial
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from askbook.errors import SourceError
from askbook.reading.formats.html.tree import MAX_NESTING, TOO_DEEP
from askbook.reading.formats.markdown.containers import container_plugin
from askbook.reading.formats.markdown.context import Context, add_inline_rule, code_html, context_of, tex_html
from askbook.reading.formats.markdown.formulas import formula_plugin
from askbook.reading.formats.markdown.mdx import mdx_plugin
from askbook.reading.formats.markdown.myst import myst_plugin
from askbook.reading.formats.markdown.pandoc import chunk_html
from askbook.reading.sources.limits import Budget

_RAISED = r"([~^])(?!\[)((?:\\ |[^\s~^$`]){1,60})\1(?!~)"
_CODE_TITLE = re.compile(r"""(?:title|filename)=(?:"([^"]*)"|'([^']*)'|(\S+))|^[\w+#-]+(?:\{[^}]*\})?\s+\[(.+)\]""")
_HIGHLIGHTING_COMMENT = re.compile(
    r"^[ \t]*(?://|#|/\*|\{/\*|<!--|--|%)\s*highlight-(?:next-line|start|end)\b.*\n|[ \t]*(?://|#) \[!code [^\]]+\]",
    re.MULTILINE,
)
_HIDDEN_RUST = re.compile(r"^[ \t]*#(?: .*)?\n", re.MULTILINE)
# Within a paragraph, the parser's time grows faster than the length.
_LONGEST_PARAGRAPH = 100_000
# The parser stops at each of these to try every rule, whether or not that makes a token.
_MARKS = "[<$\\{&!`"


def render(text: str, context: Context) -> str:
    context.budget.spend(1 + len(text) / 100)
    html: str = _parser(context.is_mdx, context.is_pandoc).render(text, {"context": context})
    return html


@cache
def _parser(is_mdx: bool, is_pandoc: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(deflist_plugin).use(footnote_plugin, inline=is_pandoc).use(formula_plugin)
    parser.use(myst_plugin, is_pandoc).use(container_plugin).use(mdx_plugin)
    if is_pandoc:
        add_inline_rule(parser, _RAISED, _raised)
    parser.add_render_rule("fence", lambda _, tokens, index, __, env: _fence(tokens[index], env["context"]))
    parser.core.ruler.before("block", "count_blocks", _count_blocks)
    parser.core.ruler.after("block", "count_inlines", _count_inlines)
    parser.block.ruler.before("table", "nesting", _check_nesting)
    # MDX has no indented code, so that the content of a component may be indented.
    return parser.disable("code") if is_mdx else parser


def _raised(_: StateInline, match: re.Match[str]) -> str:
    """Pandoc's `H~2~O` and `10^3^`."""
    tag, text = "sub" if match[1] == "~" else "sup", match[2].replace("\\ ", " ").strip("*_") or match[2]
    return f"<{tag}>{escape(text)}</{tag}>"


def _fence(fence: Token, context: Context) -> str:
    info, body = fence.info.strip(), fence.content
    if info == "mdx-code-block":
        return render(body, context)
    if info == "math":
        return tex_html(body, display=True)
    if context.is_pandoc and (chunk := chunk_html(info, body, partial(render, context=context))) is not None:
        return chunk
    language, title = re.split(r"[^\w+#-]", info.lstrip("{. "))[0], _CODE_TITLE.search(info)
    if context.tool == "mdbook" and language == "rust":
        body = _HIDDEN_RUST.sub("", body)
    return code_html(_HIGHLIGHTING_COMMENT.sub("", body), language, title[title.lastindex or 0] if title else "")


class _CountedTokens(list[Token]):
    """A list of tokens that counts each one as it is added, since one rule may add a whole table."""

    __slots__ = ("_budget",)

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self._budget = budget

    def append(self, token: Token) -> None:
        self._budget.spend(1)
        super().append(token)


def _count_blocks(state: StateCore) -> None:
    budget = context_of(state).budget
    budget.spend(state.src.count("\n"))
    state.tokens = _CountedTokens(budget)


def _count_inlines(state: StateCore) -> None:
    budget = context_of(state).budget
    for token in state.tokens:
        if token.type != "inline":
            continue
        if len(token.content) > _LONGEST_PARAGRAPH:
            raise SourceError(f"it has a paragraph of over {_LONGEST_PARAGRAPH:,} characters; add blank lines to it")
        budget.spend(sum(map(token.content.count, _MARKS)))
        token.children = _CountedTokens(budget)


def _check_nesting(state: StateBlock, _line: int, _end: int, _silent: bool) -> bool:
    """markdown-it silently drops what is nested past its limit, so the file fails just before that."""
    if state.level > MAX_NESTING - 10:
        raise SourceError(TOO_DEEP)
    return False

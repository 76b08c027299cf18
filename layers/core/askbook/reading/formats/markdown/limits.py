"""Stops the Markdown parser when a page takes more memory or time than any page may."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from askbook.errors import SourceError
from askbook.reading.formats.html.tree import MAX_NESTING, TOO_DEEP
from askbook.reading.formats.markdown.context import context_of
from askbook.reading.sources.limits import Budget

# Within a paragraph, the parser's time grows faster than the length.
_LONGEST_PARAGRAPH = 100_000
# The parser stops at each of these to try every rule, whether or not that makes a token.
_MARKS = "[<$\\{&!`"


class _CountedTokens(list[Token]):
    """A list of tokens that counts each one as it is added, since one rule may add a whole table."""

    __slots__ = ("_budget",)

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self._budget = budget

    def append(self, token: Token) -> None:
        self._budget.spend(1)
        super().append(token)


def limits_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("block", "count_blocks", _count_blocks)
    parser.core.ruler.after("block", "count_inlines", _count_inlines)
    parser.block.ruler.before("formula", "nesting", _check_nesting)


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

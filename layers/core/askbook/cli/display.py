"""Answers and passages as a terminal shows them."""

import shutil
import sys
import textwrap

import click

from askbook.cli.common import echo
from askbook.models.answers import Answer, SearchResult
from askbook.text.spans import ITEM_MARK

_WIDEST = 100


def show_answer(answer: Answer) -> None:
    """A refusal is its one sentence on stdout, so the sections near it go to stderr."""
    echo(_fitted(answer.answer))
    if answer.citations:
        echo()
    for citation in answer.citations:
        _heading(f"[{citation.n}] {citation.label}")
        # In a quoted answer the quote is the claim, which has just been shown.
        if answer.status == "answered":
            echo(_fitted(citation.quote if "\n" in citation.quote else f'"{citation.quote}"', "    "))
        echo(f"    {citation.url}")
    if answer.related and sys.stdout.isatty():
        echo("\nThe nearest sections:", err=True)
        for section in answer.related:
            echo(f"  {section.label.removeprefix('Source: ')}\n    {section.url}", err=True)
    for claim in answer.claims:
        if claim.uncertain:
            numbers = "".join(f"[{n}]" for n in claim.citations)
            echo(f'\nCheck "{textwrap.shorten(claim.text, 60)}": it has a number or code that {numbers} does not.')
    _show_skipped(answer.degraded)


def show_passages(result: SearchResult) -> None:
    for rank, passage in enumerate(result.passages, 1):
        _heading(f"{rank}. {passage.label.removeprefix('Source: ')} (score {passage.score:.2f})")
        echo(f"   {passage.url}\n\n{_fitted(passage.text, '   ')}\n")
    if not result.passages:
        echo("No passage has any of those words.")
    _show_skipped(result.degraded)


def _show_skipped(degraded: tuple[str, ...]) -> None:
    if "budget" in degraded:
        echo("Note: the day's budget allows no more paid calls, so this was done without them.", err=True)
    elif degraded:
        echo(f"Note: this was done without the {' and '.join(degraded)}. Run `askbook doctor`.", err=True)


def _heading(text: str) -> None:
    click.secho("".join(letter if letter.isprintable() else " " for letter in text), bold=True)


def _fitted(markdown: str, indent: str = "") -> str:
    """Piped output keeps its lines, so that it can be searched."""
    if sys.stdout.isatty():
        markdown = wrapped(markdown, max(20, min(shutil.get_terminal_size().columns, _WIDEST) - len(indent)))
    return textwrap.indent(markdown, indent)


def wrapped(markdown: str, width: int) -> str:
    """Folds prose. Code, tables and math keep their lines."""
    folder = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    lines, fenced = [], False
    for line in markdown.split("\n"):
        is_fence = line.lstrip().startswith(("```", "~~~")) or line.strip() == "$$"
        item = ITEM_MARK.match(line)
        folder.subsequent_indent = " " * item.end() if item else ""
        lines.append(line if fenced or is_fence or line.startswith("|") else folder.fill(line))
        fenced ^= is_fence
    return "\n".join(lines)

"""Answers and passages as a terminal shows them."""

import shutil
import sys
import textwrap
from collections.abc import Iterator

import click

from askbook.cli.common import echo, warn
from askbook.models.answers import Answer, SearchResult
from askbook.text.spans import ITEM_MARK

_WIDEST = 100


def show_answer(answer: Answer) -> None:
    """For a refusal, stdout has only its fixed sentence. Notices and suggestions go to stderr."""
    if answer.notice:
        warn(_fitted(answer.notice))
    # After a greeting, the refusal sentence is printed only for a script, which may test for it.
    if not (answer.small_talk and sys.stdout.isatty()):
        echo(_fitted(answer.answer))
    # A quiz's quotes would give its answers away.
    if answer.citations and answer.task != "quiz":
        _show_citations(answer)
    for mark in _marks(answer):
        echo(f"\n{_fitted(mark)}")
    if answer.related and sys.stdout.isatty() and answer.status != "quoted":
        warn("\nThe nearest sections:" if answer.status == "not_found" else "\nTo read:")
        for section in answer.related:
            warn(f"  {section.label.removeprefix('Source: ')}\n    {section.url}")
    if answer.contact:
        warn(f"\nTo ask a person: {answer.contact}")
    if answer.suggestions:
        warn("\nYou could ask:\n" + "\n".join(f"  {question}" for question in answer.suggestions))
    _show_skipped(answer.degraded)


def _marks(answer: Answer) -> Iterator[str]:
    """What a reader must know before trusting the answer. It goes to stdout, so that it stays with a piped answer."""
    labels = {citation.n: citation.label.removeprefix("Source: ") for citation in answer.citations}
    if answer.closest:
        yield "This may not answer your question. It is the closest passage in the book."
    if worked := [labels[n] for claim in answer.claims if claim.kind == "worked" for n in claim.citations]:
        yield f"Worked from {'; '.join(dict.fromkeys(worked))}."
    for claim in answer.claims:
        numbers, opening = "".join(f"[{n}]" for n in claim.citations), textwrap.shorten(claim.text, 60)
        if claim.support == "doubtful":
            yield f'Doubtful: {numbers} may not support all of "{opening}". Check it.'
        elif claim.support == "unchecked":
            yield f'Unchecked: nothing compared "{opening}" with {numbers}. Check it.'
    if any(item.support == "unchecked" for item in answer.quiz):
        yield "Unchecked: nothing compared this quiz's answers with the book."


def _show_citations(answer: Answer) -> None:
    echo()
    for citation in answer.citations:
        _heading(f"[{citation.n}] {citation.label}")
        # In a quoted answer the quote is the claim, which has just been shown.
        if answer.status == "answered":
            echo(_fitted(citation.quote if "\n" in citation.quote else f'"{citation.quote}"', "    "))
        echo(f"    {citation.url}")


def show_passages(result: SearchResult) -> None:
    for rank, passage in enumerate(result.passages, 1):
        _heading(f"{rank}. {passage.label.removeprefix('Source: ')} (score {passage.score:z.2f})")
        echo(f"   {passage.url}\n\n{_fitted(passage.text, '   ')}\n")
    if not result.passages:
        echo("No passage has any of those words.")
    _show_skipped(result.degraded)


def _show_skipped(degraded: tuple[str, ...]) -> None:
    if "budget" in degraded:
        warn("Note: the day's budget allows no more paid calls, so this was done without them.")
    elif degraded:
        warn(f"Note: this was done without the {' and '.join(degraded)}. Run `askbook doctor`.")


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

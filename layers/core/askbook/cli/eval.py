"""`askbook eval`"""

from pathlib import Path
from typing import Literal

import click

from askbook.cli.common import book_option, echo, json_option, json_text, mode_option, stack_option
from askbook.cli.progress import showing_progress
from askbook.editions.books import choose_book
from askbook.evaluation.as_text import as_text, claims_as_text
from askbook.evaluation.claims import evaluate_claims, read_claims
from askbook.evaluation.drafting import write_draft
from askbook.evaluation.questions import read_questions
from askbook.evaluation.runner import evaluate
from askbook.wiring import Wiring, wiring_for

_PATH = click.Path(path_type=Path)


@click.command
@click.argument("questions", type=_PATH, required=False)
@click.option("--sweep", is_flag=True, help="Also try refusal thresholds, and name the one with the best F1.")
@click.option("--replies", is_flag=True, help="Also print each reply with its quotes, to be read.")
@click.option("--claims", type=_PATH, metavar="FILE", help="Score the check of claims on this file. It needs no book.")
@click.option("--draft", type=_PATH, metavar="FILE", help="Write a first question file from the book, for you to edit.")
@click.option("--from-readers", is_flag=True, help="Draft it from the question log instead. Keep that file private.")
@mode_option
@book_option
@stack_option
@json_option
def eval_command(
    questions: Path | None,
    sweep: bool,
    replies: bool,
    claims: Path | None,
    draft: Path | None,
    from_readers: bool,
    mode: Literal["direct", "agent"],
    book: str | None,
    stack: str | None,
    as_json: bool,
) -> None:
    """Score the live edition on a question file.

    QUESTIONS is a YAML, CSV or JSON lines file, or a book's folder that holds askbook-questions.yaml.
    """
    if bool(questions or claims) == bool(draft):
        raise click.UsageError("Give QUESTIONS, --claims FILE or both; or else --draft FILE.")
    if ((sweep or replies) and not questions) or (from_readers and not draft):
        raise click.UsageError("--sweep and --replies need QUESTIONS, and --from-readers needs --draft.")
    if draft:
        with showing_progress() as tell:
            drafted = write_draft(choose_book(wiring_for(stack), book), draft, from_readers, tell)
        echo(json_text(drafted) if as_json else drafted.summary())
        return
    # Both files are read first, so that a mistake in one costs no calls.
    cases, labelled = read_questions(questions) if questions else (), read_claims(claims) if claims else ()
    ports = checking = wiring_for(stack)
    if labelled and ports.settings.verifier == "auto" and not ports.generators:
        checking = Wiring(ports.settings.model_copy(update={"verifier": "local"}))
    evaluation = scored = None
    with showing_progress() as tell:
        if cases:
            evaluation = evaluate(choose_book(ports, book), cases, mode=mode, sweep=sweep, replies=replies, tell=tell)
        if labelled:
            scored = evaluate_claims(checking, labelled, tell)
    if evaluation:
        evaluation = evaluation.model_copy(update={"verifier": scored})
        echo(json_text(evaluation) if as_json else as_text(evaluation))
    elif scored:
        echo(json_text(scored) if as_json else claims_as_text(scored))

"""`askbook eval`"""

from pathlib import Path

import click

from askbook.cli.common import FILE, book_option, echo, json_option, json_text, mode_option, stack_option
from askbook.cli.progress import showing_progress
from askbook.editions.books import choose_book
from askbook.evaluation.cases import read_questions
from askbook.evaluation.claims import evaluate_claims, read_claims
from askbook.evaluation.drafting import write_draft
from askbook.evaluation.runner import evaluate
from askbook.models.answers import Mode
from askbook.wiring import Wiring, wiring_for


@click.command
@click.argument("questions", type=click.Path(path_type=Path), required=False)
@click.option("--sweep", is_flag=True, help="Also try refusal thresholds, and name the one with the best F1.")
@click.option("--replies", is_flag=True, help="Also print each reply with its quotes, to be read.")
@click.option("--claims", type=FILE, help="Score the check of claims on this file. It needs no book.")
@click.option("--draft", type=FILE, help="Write a first question file from the book, for you to edit.")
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
    mode: Mode,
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
    # Both files are read first, so that a mistake in one costs no calls.
    cases, labelled = read_questions(questions) if questions else [], read_claims(claims) if claims else []
    ports = wiring_for(stack)
    with showing_progress() as tell:
        if draft:
            fields, lines = write_draft(choose_book(ports, book), draft, from_readers, tell)
        elif cases:
            fields, lines = evaluate(choose_book(ports, book), cases, mode, sweep, tell).printout(replies)
        if labelled:
            if ports.settings.verifier == "auto" and not ports.generators:
                ports = Wiring(ports.settings.model_copy(update={"verifier": "local"}))
            scored = evaluate_claims(ports, labelled, tell)
            if cases:
                fields["verifier"] = scored.fields
                lines += ["", *scored.lines]
            else:
                fields, lines = scored
    echo(json_text(fields) if as_json else "\n".join(lines))

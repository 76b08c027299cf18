"""`askbook eval`"""

from pathlib import Path
from typing import Literal

import click

from askbook.cli.ask import mode_option
from askbook.cli.common import echo, echo_json, json_option, stack_option


@click.command("eval")
@click.argument("questions", type=click.Path(path_type=Path))
@click.option("--sweep", is_flag=True, help="Also try refusal thresholds, and name the one with the best F1.")
@mode_option
@stack_option
@json_option
def command(questions: Path, sweep: bool, mode: Literal["direct", "agent"], stack: str | None, as_json: bool) -> None:
    """Score the live edition on a question file.

    QUESTIONS is a YAML, CSV or JSON lines file, or a book's folder that holds askbook-questions.yaml.
    """
    from askbook.cli.progress import showing_progress
    from askbook.evaluation.as_text import as_text
    from askbook.evaluation.questions import read_questions
    from askbook.evaluation.runner import evaluate
    from askbook.wiring import wiring_for

    cases = read_questions(questions)
    with showing_progress() as tell:
        evaluation = evaluate(wiring_for(stack), cases, mode=mode, sweep=sweep, tell=tell)
    if as_json:
        echo_json(evaluation)
    else:
        echo(as_text(evaluation))

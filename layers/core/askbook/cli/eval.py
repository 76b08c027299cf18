"""`askbook eval`"""

from pathlib import Path

import click

from askbook.cli.common import echo, echo_json, json_option, stack_option


@click.command("eval")
@click.argument("questions", type=click.Path(path_type=Path))
@click.option("--sweep", is_flag=True, help="Also try refusal thresholds, and name the one with the best F1.")
@click.option("--agent", is_flag=True, help="Let the model search several times for each question.")
@stack_option
@json_option
def command(questions: Path, sweep: bool, agent: bool, stack: str | None, as_json: bool) -> None:
    """Score the live edition on a question file.

    QUESTIONS is a YAML, CSV or JSON lines file, or a book's folder that holds askbook-questions.yaml.
    """
    from askbook.evaluation.as_text import as_text
    from askbook.evaluation.questions import read_questions
    from askbook.evaluation.runner import evaluate
    from askbook.wiring import wiring_for

    cases = read_questions(questions)
    evaluation = evaluate(wiring_for(stack), cases, mode="agent" if agent else "direct", sweep=sweep)
    if as_json:
        echo_json(evaluation)
    else:
        echo(as_text(evaluation))

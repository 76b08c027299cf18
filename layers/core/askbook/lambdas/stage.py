"""One call of a publishing stage from the state machine."""

from collections.abc import Callable

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.editions.books import for_book
from askbook.lambdas.runtime import logger, ports
from askbook.models.prompts import Json
from askbook.publishing.run import Gate, Job, Run

# One step may take a minute, and the stage must then save its place.
_SPARE_MILLISECONDS = 90_000


def advance(stage: Callable[[Job, Run], Run], event: Json, context: LambdaContext, gate: Gate | None = None) -> Json:
    """Call the stage on the event's run, and return the next state."""
    run = Run.model_validate(event["run"])
    logger.append_keys(run=run.id, book=run.request.book)
    book = for_book(ports(), run.request.book)
    run = stage(Job(book, lambda: context.get_remaining_time_in_millis() < _SPARE_MILLISECONDS, gate), run)
    logger.info("stage returned", extra=run.model_dump(include={"status", "more", "pages", "chunks", "embedded"}))
    return {"run": run.model_dump(mode="json")}

"""The Upsert function: the last stage, and the daily check of the live collection."""

from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.editions.books import for_book
from askbook.lambdas.runtime import logger, metrics, observed, ports
from askbook.lambdas.stage import advance
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.gate import GateReport
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.rebuild import begin_rebuild, rebuild
from askbook.publishing.stages.upsert import upsert

_COUNTED = {"published": "Published", "rebuilt": "Rebuilt"}


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    if "check" in event:
        # The flow passes its own input, which names the book unless someone started it by hand.
        given = event["check"] if isinstance(event["check"], dict) else {}
        return _check_collection(given.get("book", DEFAULT_BOOK))
    state = advance(rebuild if event["run"].get("rebuilds") else upsert, event, context, _gate)
    if metric := _COUNTED.get(state["run"]["status"]):
        metrics.add_metric(metric, MetricUnit.Count, 1)
        metrics.flush_metrics()
    return state


def _check_collection(book: str) -> Json:
    run = begin_rebuild(for_book(ports(), book))
    if run is None:
        return {}
    logger.warning("The live collection is lost or damaged, so it will be rebuilt.", run=run.id, book=book)
    return {"run": run.model_dump(mode="json")}


def _gate(given: Ports, *arguments: Any) -> GateReport | None:
    # Imported late, because only a book with a question file needs the answering code.
    from askbook.evaluation.gate import check_edition

    # The gate only searches, and this function has neither the SDKs nor the keys to write answers.
    return check_edition(given.replace(generators=()), *arguments)

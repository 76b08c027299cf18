"""One structured line for each answer, and CloudWatch metrics where there is CloudWatch."""

import json
import logging
import os
import sys
import time
from collections.abc import Iterator
from functools import cache

from aws_lambda_powertools import Logger

from askbook.serving.trace import Trace

_COUNTS = {"answered": "Answered", "quoted": "Quoted", "not_found": "NotFound"}
_TIMES = {
    "total": "Latency",
    "embed": "EmbedTime",
    "search": "SearchTime",
    "rerank": "RerankTime",
    "generate": "GenerateTime",
}
_CLAIM_OUTCOMES = ("supported", "recited", "dropped")


class Telemetry:
    def __init__(self, metrics: bool) -> None:
        self._service = os.environ.get("POWERTOOLS_SERVICE_NAME", "askbook")
        self._namespace = os.environ.get("POWERTOOLS_METRICS_NAMESPACE", "askbook") if metrics else None
        self._logger = _logger()

    def observe(self, trace: Trace) -> None:
        log = self._logger.warning if trace.faults else self._logger.info
        log(
            "answer" if trace.answer_id else "search",
            service=self._service,
            **trace.model_dump(mode="json", exclude_none=True),
        )
        if self._namespace:
            self._emit(trace)

    def failure(self, route: str, status: int, cause: str) -> None:
        self._logger.error("failure", service=self._service, route=route, http_status=status, cause=cause)

    def _emit(self, trace: Trace) -> None:
        """Prints one line in CloudWatch's embedded metric format."""
        metrics = list(_metrics(trace))
        units = [{"Name": name, "Unit": unit} for name, unit, _ in metrics]
        declared = {"Namespace": self._namespace, "Dimensions": [["service"]], "Metrics": units}
        header = {"Timestamp": int(time.time() * 1000), "CloudWatchMetrics": [declared]}
        line = {"_aws": header, "service": self._service} | {name: [float(value)] for name, _, value in metrics}
        sys.stdout.write(f"{json.dumps(line)}\n")
        sys.stdout.flush()


def _metrics(trace: Trace) -> Iterator[tuple[str, str, float]]:
    """The name, unit and value of each."""
    if trace.status in _COUNTS:
        yield from ((name, "Count", trace.status == status) for status, name in _COUNTS.items())
        yield "Cached", "Count", trace.cached
    yield "Degraded", "Count", bool(trace.degraded)
    yield from ((_TIMES[step], "Milliseconds", taken) for step, taken in trace.milliseconds.items() if step in _TIMES)
    yield "InputTokens", "Count", trace.input_tokens
    yield "OutputTokens", "Count", trace.output_tokens
    yield "Cost", "None", trace.cost
    if trace.valid_citations is not None and not trace.cached:
        yield "ValidCitations", "Percent", trace.valid_citations * 100
    if trace.claims and not trace.cached:
        for outcome in _CLAIM_OUTCOMES:
            yield (
                f"Claims{outcome.capitalize()}",
                "Percent",
                getattr(trace.claims, outcome) / trace.claims.written * 100,
            )


@cache
def _logger() -> Logger:
    # A name of its own, so that it does not take over the `askbook.*` loggers.
    return Logger(service="askbook-api", logger_handler=_Stderr(), location=None)


class _Stderr(logging.Handler):
    """Writes to whatever stderr is now, since the logger outlives any redirection."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(f"{self.format(record)}\n")

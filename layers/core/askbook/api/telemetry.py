"""One structured line for each answer, and CloudWatch metrics where there is CloudWatch."""

import logging
import os
import sys
from collections.abc import Iterator
from functools import cache

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics

from askbook.serving.trace import Trace

_COUNTS = {"answered": "Answered", "quoted": "Quoted", "not_found": "NotFound"}


def log_trace(trace: Trace, with_metrics: bool) -> None:
    log = _logger().warning if trace["faults"] else _logger().info
    log("answer" if "answer_id" in trace else "search", service=_service(), **trace)
    if with_metrics:
        namespace = os.environ.get("POWERTOOLS_METRICS_NAMESPACE", "askbook")
        metrics = EphemeralMetrics(namespace=namespace, service=_service())
        for name, unit, value in _metrics(trace):
            metrics.add_metric(name, unit, value)
        metrics.flush_metrics()


def log_failure(route: str, status: int, cause: str) -> None:
    _logger().error("failure", service=_service(), route=route, http_status=status, cause=cause)


def _metrics(trace: Trace) -> Iterator[tuple[str, str, float]]:
    """The name, unit and value of each."""
    if trace["status"] in _COUNTS:
        yield from ((name, "Count", trace["status"] == status) for status, name in _COUNTS.items())
        yield "Cached", "Count", trace["cached"]
    yield "Degraded", "Count", bool(trace["degraded"])
    yield "Latency", "Milliseconds", trace["milliseconds"]["total"]
    for step in {"embed", "search", "rerank", "generate"} & trace["milliseconds"].keys():
        yield f"{step.title()}Time", "Milliseconds", trace["milliseconds"][step]
    yield "InputTokens", "Count", trace["input_tokens"]
    yield "OutputTokens", "Count", trace["output_tokens"]
    yield "Cost", "None", trace["cost"]
    if "valid_citations" in trace and not trace["cached"]:
        yield "ValidCitations", "Percent", trace["valid_citations"] * 100
    if (claims := trace.get("claims")) and not trace["cached"]:
        for outcome in ("supported", "recited", "dropped"):
            yield f"Claims{outcome.title()}", "Percent", claims[outcome] / claims["written"] * 100


def _service() -> str:
    return os.environ.get("POWERTOOLS_SERVICE_NAME", "askbook")


@cache
def _logger() -> Logger:
    # A name of its own, so that it does not take over the `askbook.*` loggers.
    return Logger(service="askbook-api", logger_handler=_Stderr(), location=None)


class _Stderr(logging.Handler):
    """Writes to whatever stderr is now, since the logger outlives any redirection."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(f"{self.format(record)}\n")

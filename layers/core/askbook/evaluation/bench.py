"""Puts questions to one edition as a reader's request would, but with no limits, session, cache or log."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from askbook.answering.toolkit import Toolkit
from askbook.editions.visibility import WHEN_ALL_IS_OPEN
from askbook.errors import RateLimited
from askbook.models.answers import Question, Result, ScoredPassage
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.publishing.run import ProgressListener
from askbook.publishing.steps import with_retries
from askbook.serving.context import RequestContext
from askbook.serving.guard import Guard, make_toolkit
from askbook.serving.live import load_models, open_edition

T = TypeVar("T")

SEARCH_DEPTH = 10
_OPENING_SECONDS = 60


@dataclass(frozen=True)
class BenchResult(Generic[T]):
    """`faults` holds the error, or the reason, behind each step that failed."""

    value: T
    seconds: float
    cost: float
    faults: dict[str, object]


class Bench:
    def __init__(self, ports: Ports, edition: Edition) -> None:
        # Load the models and the index now, so that the time does not count as the first question's latency.
        load_models(ports.for_edition(edition))
        ports.index.in_order(edition.collection, "chapter 1", None, 1, _OPENING_SECONDS)
        self._ports = ports
        self._edition = open_edition(ports, edition)

    def run(self, work: Callable[[Toolkit], T], without: Collection[str] = ()) -> BenchResult[T]:
        """Raises RateLimited for the caller to retry, since a degraded answer would distort the scores."""
        settings = self._ports.settings
        context = RequestContext(settings)
        context.degraded.update(without)
        # An author checks chapters before their release date too.
        view = self._edition.contents.view(now=WHEN_ALL_IS_OPEN)
        value = work(make_toolkit(self._edition, view, Guard(settings, context, None)))
        faults = {step: fault for step, fault in context.faults.items() if step in context.degraded}
        for error in faults.values():
            if isinstance(error, RateLimited):
                raise error
        if isinstance(value, Result):
            faults = dict(value.faults.items()) | faults
        return BenchResult(value, context.elapsed(), context.usage.cost, faults)

    def search(self, question: Question, without: Collection[str] = ()) -> BenchResult[Sequence[ScoredPassage]]:
        return self.run(lambda toolkit: toolkit.retriever.retrieve(question, SEARCH_DEPTH).passages, without)


class PatientBench(Bench):
    """Waits out rate limits. It adds up what is `spent`, and keeps a reason for each step that was `degraded`."""

    def __init__(self, ports: Ports, edition: Edition, tell: ProgressListener) -> None:
        super().__init__(ports, edition)
        self._tell = tell
        self.spent = 0.0
        self.degraded: dict[str, str] = {}

    def run(self, work: Callable[[Toolkit], T], without: Collection[str] = ()) -> BenchResult[T]:
        outcome = with_retries(partial(super().run, work, without), self._tell)
        self.spent += outcome.cost
        self.degraded |= {step: str(fault) for step, fault in outcome.faults.items()}
        return outcome

"""Decides whether a model may be called, and learns from how the call went."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from askbook.errors import AskbookError, BadReply, QuotaSpent, RateLimited, ServiceError
from askbook.models.providers import Price
from askbook.ports import Model
from askbook.quotas import MINUTE, Step, is_paid
from askbook.serving.limits.budget import Allowance
from askbook.serving.resilience.context import RequestContext
from askbook.settings import Settings

T = TypeVar("T")

# A quota for a day or a month is worth asking about far less often than an outage.
_COOLDOWNS_FOR_A_SPENT_QUOTA = 10


class NotCalled(ServiceError):
    """A limit, the deadline or an earlier failure rules the call out."""


class Guard:
    """Every model call of one request goes through it. With no `allowance` nothing is counted."""

    def __init__(self, settings: Settings, context: RequestContext, allowance: Allowance | None) -> None:
        self._settings = settings
        self.context = context
        self._allowance = allowance

    def _check(self, step: Step, model: Model, amount: int = 1) -> None:
        """Raise NotCalled if the model is cooling down, or time or the budget has run out."""
        if self.context.breakers.is_cooling_down(_service(step, model)):
            raise _cooling_down(model)
        self._seconds_for(step, model)
        if self._allowance and is_paid(model) and not self._allowance.in_budget(step, model, amount):
            raise NotCalled("No paid call is made without budget.")

    def call(self, step: Step, model: Model, work: Callable[[float], T], amount: int = 1) -> T:
        """Run `work` with its timeout, or raise an AskbookError that says why there is no result."""
        self.context.stop_if_cancelled()
        self._check(step, model, amount)
        self._take_minute(step, model, amount)
        seconds, started = self._seconds_for(step, model), time.monotonic()
        try:
            if is_paid(model):
                return self._call_provider(step, model, work, amount, seconds)
            return self.context.compute(step, model.name, partial(work, seconds), seconds)
        finally:
            self.context.seconds[step] += time.monotonic() - started

    def charge(self, model: Model, input_tokens: int, output_tokens: int = 0) -> None:
        if is_paid(model):
            price = Price(*self._settings.prices.get(model.name, model.price))
            self.context.usage.add(price, input_tokens, output_tokens)

    def _call_provider(self, step: Step, model: Model, work: Callable[[float], T], amount: int, seconds: float) -> T:
        service, take_another = _service(step, model), partial(self._take_minute, step, model, amount)
        if not self.context.breakers.admits(service):
            raise _cooling_down(model)
        try:
            result = self.context.attempt(f"model {model.name}", work, seconds, before_retry=take_another)
        except AskbookError as error:
            self._learn(step, service, error)
            raise
        self.context.breakers.succeeded(service)
        return result

    def _take_minute(self, step: Step, model: Model, amount: int) -> None:
        if self._allowance and is_paid(model) and not self._allowance.in_minute(step, model, amount):
            raise NotCalled(
                f"No more calls to {model.name} are allowed this minute. See ASKBOOK_{step.upper()}_PER_MINUTE."
            )

    def _seconds_for(self, step: Step, model: Model) -> float:
        left = self.context.left_for_models()
        if left < self.context.quick_call / 10:
            raise NotCalled(f"No time was left for {model.name}. See ASKBOOK_REQUEST_DEADLINE.")
        if step == "generate":
            return min(left, self._settings.model_timeout)
        # A local model may have a queue, but must leave time for the steps after it.
        return min(left, self.context.quick_call) if is_paid(model) else left * 0.75

    def _learn(self, step: Step, service: str, error: AskbookError) -> None:
        breakers, cooldown = self.context.breakers, self._settings.provider_rest
        if isinstance(error, QuotaSpent):
            breakers.cool_down(service, cooldown * _COOLDOWNS_FOR_A_SPENT_QUOTA)
        elif isinstance(error, RateLimited):
            breakers.cool_down(service, min(error.retry_after or cooldown, MINUTE))
        elif isinstance(error, BadReply) and step == "generate":
            # The question may be what was blocked, and one reader must not turn the model off for the rest.
            breakers.succeeded(service)
        else:
            breakers.failed(service)


def _service(step: Step, model: Model) -> str:
    return f"{model.provider} {step}"


def _cooling_down(model: Model) -> NotCalled:
    return NotCalled(f"{model.name} has been failing, so it is left alone for now. Run `askbook doctor`.")

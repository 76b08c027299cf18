from types import SimpleNamespace

import pytest

from askbook.serving.context import Breakers, RequestContext
from askbook.serving.guard import Guard
from askbook.serving.limits import NotCalled
from askbook.settings import Settings


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def resting(clock):
    breakers = Breakers(clock)
    for _ in range(3):
        assert breakers.admits("model")
        breakers.failed("model")
    return breakers


def test_three_failures_rest_only_that_service(resting, clock):
    clock.now = 29
    assert not resting.admits("model")
    assert resting.admits("other")


def test_a_success_between_failures_starts_the_count_again(clock):
    breakers = Breakers(clock)
    for outcome in (breakers.failed, breakers.failed, breakers.succeeded, breakers.failed, breakers.failed):
        outcome("model")
    assert breakers.admits("model")


def test_after_a_rest_one_caller_tries_for_everyone(resting, clock):
    clock.now = 30
    assert [resting.admits("model") for _ in range(3)] == [True, False, False]
    resting.succeeded("model")
    assert [resting.admits("model") for _ in range(3)] == [True] * 3


def test_a_trial_that_fails_or_never_reports_brings_another_rest(resting, clock):
    clock.now = 30
    assert resting.admits("model")
    clock.now = 60
    assert resting.admits("model")
    clock.now = 68
    resting.failed("model")
    clock.now = 97
    assert not resting.admits("model")


def test_a_reader_with_no_budget_does_not_use_up_the_trial(clock):
    def refuse(*_):
        raise NotCalled("No budget.")

    def call(allowance):
        guard = Guard(Settings(), RequestContext(Settings(), breakers), allowance)
        return guard.call("embed", SimpleNamespace(provider="cohere", name="embed"), lambda seconds: "called")

    breakers = Breakers(lambda: clock.now)
    breakers.cool_down("cohere embed", 30)
    clock.now = 30
    with pytest.raises(NotCalled, match="No budget"):
        call(SimpleNamespace(take=refuse))
    assert call(None) == "called"

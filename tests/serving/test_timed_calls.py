import threading
from concurrent.futures import wait
from functools import partial
from types import SimpleNamespace

import pytest

from askbook.errors import Unavailable
from askbook.serving.context import Breakers, ModelQueue, RequestContext, TimedOut, timed_call


def test_a_call_that_was_given_up_on_while_it_queued_never_starts():
    free, started = threading.Event(), []
    queue = ModelQueue("test", calls_at_once=1)
    queue.submit(free.wait, asked_at=0)
    with pytest.raises(TimedOut):
        timed_call("model", lambda: started.append(1), 0.01, partial(queue.submit, asked_at=1))()
    free.set()
    queue.submit(lambda: started.append(2), asked_at=2).result()
    assert started == [2]


def test_a_local_model_serves_the_oldest_request_first():
    free, served = threading.Event(), []
    queue = ModelQueue("test", calls_at_once=1)
    queue.submit(free.wait, asked_at=0)
    calls = [queue.submit(partial(served.append, asked_at), asked_at) for asked_at in (3, 2, 2, 1)]
    free.set()
    wait(calls)
    assert served == [1, 2, 2, 3]


def test_an_unforeseen_error_is_reported_without_its_message():
    with pytest.raises(Unavailable, match=r"^The model failed with KeyError\.$"):
        timed_call("model", lambda: {}["a key"], 30)()


@pytest.mark.parametrize(("seconds", "resting"), [(0.02, True), (0.001, False)])
def test_a_store_is_blamed_for_a_hang_only_if_it_had_its_full_time(seconds, resting):
    free, breakers = threading.Event(), Breakers()
    for _ in range(3):
        context = RequestContext(SimpleNamespace(request_deadline=300), breakers)
        context.quick_call = 0.02
        with pytest.raises(TimedOut):
            context.start("store", lambda: free.wait(30), seconds)()
    free.set()
    assert breakers.admits("store") is not resting

from concurrent.futures import ThreadPoolExecutor

import pytest

from askbook.editions.pointer import commit
from askbook.errors import Superseded
from askbook.models.editions import POINTER_KEY
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.publishing.run import Request
from askbook.publishing.start import begin_now
from tests.publishing.support import make_ports, pointer


def test_requests_at_once_each_get_their_own_ticket(ports):
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda number: begin_now(ports, Request(source=f"book {number}")), range(24)))

    assert sorted(run.ticket for run in runs) == list(range(1, 25))
    assert all(run.collection.startswith(pointer(ports).installation) for run in runs)
    assert overview(ports).last_publish.ticket == 24


def test_a_request_between_the_read_and_the_write_of_a_commit_wins(ports, book, monkeypatch):
    publish(book, ports)
    live, run = pointer(ports).live, begin_now(ports, Request(source="older"))
    get = ports.state.get

    def get_then_lose_the_race(key):
        record = get(key)
        if key == POINTER_KEY and record.value["ticket"] == run.ticket:
            begin_now(make_ports(), Request(source="newer"))
        return record

    monkeypatch.setattr(ports.state, "get", get_then_lose_the_race)

    with pytest.raises(Superseded):
        commit(ports.state, run.ticket, live.model_copy(update={"id": run.id, "version": "another"}))

    assert (pointer(ports).live, pointer(ports).ticket) == (live, run.ticket + 1)

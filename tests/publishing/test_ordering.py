"""Late, repeated and reordered events, overwritten sources, crashes and rollbacks, through the real handlers.

Each seed is one history of two books. The state machine is played one call at a time, in any order among runs.
"""

import io
import json
import random
import re
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from askbook.editions import stored
from askbook.editions.books import book_ids, for_book
from askbook.editions.files import is_intact
from askbook.errors import EditionError, Superseded
from askbook.lambdas import chunk, clean, embed, stage, trigger, upsert
from askbook.publishing import rebuild, start
from askbook.publishing.removal import remove_book
from askbook.publishing.run import Job
from askbook.reading import plan
from tests.publishing.support import make_ports, pointer

pytestmark = pytest.mark.usefixtures("memory_index")

SEEDS = range(12)
STEPS = 120
PAGES = 3
SOURCES = {"default": ["uploads/a.zip", "uploads/b.zip", "book/"], "arms": ["books/arms.zip", "books/arms/"]}
CONTEXT = SimpleNamespace(
    function_name="f",
    memory_limit_in_mb=512,
    invoked_function_arn="arn",
    aws_request_id="id",
    get_remaining_time_in_millis=lambda: 900_000,
)


class Crash(BaseException):
    """The process dies, with no chance to tidy up."""


class Bucket(dict):
    """Each object is its bytes and its version."""

    def get(self, key):
        return self[key][0] if key in self else None

    def sizes(self, prefix):
        return {key: len(data) for key, (data, _) in sorted(self.items()) if key.startswith(prefix)}

    def versions(self, prefix):
        return {key: (self[key][1], "") for key in self.sizes(prefix)}


class Mortal:
    """A store whose caller can die just after a write."""

    def __init__(self, store, world):
        self._store, self._world = store, world

    def __getattr__(self, name):
        def call(*arguments):
            result = getattr(self._store, name)(*arguments)
            if name in ("put", "replace", "delete") and self._world.draw.random() < self._world.mortality:
                raise Crash
            return result

        return call


class World:
    def __init__(self, monkeypatch, seed=0):
        self.draw, self.mortality, self.now = random.Random(seed), 0.0, 1_800_000_000.0
        self.ports, self.bucket = make_ports(state_machine="arn"), Bucket()
        self.queue, self.delivered, self.flows = [], [], []
        self.version, self.newest = 0, {}
        self.haste = 0.0  # The chance that a source is overwritten just after a batch of it is read.
        mortal = self.ports.replace(state=Mortal(self.ports.state, self), blobs=Mortal(self.ports.blobs, self))
        for module in (trigger, stage, clean):
            monkeypatch.setattr(module, "ports", lambda: mortal)
        monkeypatch.setattr(upsert, "metrics", Mock())
        monkeypatch.setattr(trigger, "_control", lambda: self)
        monkeypatch.setattr(clean.wiring, "bucket", lambda name: self.bucket)
        monkeypatch.setattr(start, "time", SimpleNamespace(time=lambda: self.now))
        monkeypatch.setattr(plan, "_MIN_BATCH", 1)

    def upload(self, book, key, seconds_later=2.0):
        self.now += seconds_later
        self.version += 1
        files = {
            f"{n}.md": f"# Joint {n}\n\nJoint {n} of {book} takes {self.version} A.".encode() for n in range(PAGES)
        }
        objects = {key + name: data for name, data in files.items()} if key.endswith("/") else {key: zipped(files)}
        for name, data in objects.items():
            self.bucket[name] = (data, self.version)
            detail = {"bucket": {"name": "b"}, "object": {"key": name, "sequencer": str(self.version)}}
            time = datetime.fromtimestamp(int(self.now), UTC).isoformat()
            self.queue.append(self._message({"detail-type": "Object Created", "time": time, "detail": detail}))
        self.newest[book] = (key, self.version)

    def repeat(self, message):
        """EventBridge sends the event again, so it is queued with a later time."""
        self.queue.append(self._message(json.loads(message["body"])))

    def deliver(self, messages):
        with suppress(Crash):
            assert trigger.handler({"Records": messages}, CONTEXT) == {"batchItemFailures": []}
            self.queue = [message for message in self.queue if not any(message is sent for sent in messages)]
            self.delivered += messages

    def publish(self, book):
        self.now += 0.1
        with suppress(Crash):
            trigger.handler({"publish": {"source": f"s3://b/{self.newest[book][0]}", "book": book}}, CONTEXT)
            return True

    def roll_back(self, book):
        with suppress(EditionError):
            rebuild.rollback(Job(for_book(self.ports, book)))

    def start_execution(self, state_machine, name, given):
        self.flows.append(self._flow(given))

    def step(self, flow):
        if next(flow, "ended") == "ended":
            self.flows.remove(flow)

    def settle(self):
        self.mortality = self.haste = 0
        while self.queue or self.flows:
            if self.queue:
                self.deliver(self.queue[-1:])
            else:
                self.step(self.draw.choice(self.flows))

    def live_version(self, book):
        """Fails unless the live edition is the whole of one upload of that book."""
        own = for_book(self.ports, book)
        if not (pointer(own) and (live := pointer(own).live)):
            return None
        found = [re.search(r"of (\w+) takes (\d+)", c.text).groups() for c in stored.chunks_of(own.blobs, live.id)]
        assert found == [(book, found[0][1])] * PAGES
        assert self.ports.index.count(live.collection) == PAGES
        return int(found[0][1])

    def _message(self, event):
        return {"messageId": "m", "body": json.dumps(event), "attributes": {"SentTimestamp": int(self.now * 1000)}}

    def _flow(self, state):
        with suppress(Superseded):
            state = yield from self._call(clean, {"run": state["run"]})
            for batch in self.draw.sample(state["batches"], len(state["batches"])):
                yield from self._call(clean, {"run": state["run"], "batch": batch})
                clean._open_source.cache_clear()  # The next batch may go to another instance of the function.
                if self.draw.random() < self.haste:
                    request = state["run"]["request"]
                    self.upload(request["book"], request["source"].removeprefix("s3://b/"))
            for function in (chunk, embed, upsert):
                while (state := (yield from self._call(function, {"run": state["run"]})))["run"]["more"]:
                    pass

    def _call(self, function, event):
        """A call that died is made again, as the state machine's retries do."""
        while True:
            yield
            with suppress(Crash):
                return json.loads(json.dumps(function.handler(event, CONTEXT)))


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_live_edition_is_always_one_whole_source_and_ends_as_the_newest(monkeypatch, seed):
    world = World(monkeypatch, seed)
    draw, live, needs_author = world.draw, dict.fromkeys(SOURCES, 0), set()
    world.mortality, world.haste = draw.choice([0, 0.03, 0.08]), 0.12
    for _ in range(STEPS):
        book = draw.choice(list(SOURCES))
        action = draw.choices(["upload", "deliver", "repeat", "step", "rollback", "publish"], [6, 12, 4, 70, 2, 1])[0]
        if action == "upload":
            world.upload(book, draw.choice(SOURCES[book]), draw.choice([0.01, 0.4, 30]))
        elif action == "deliver" and world.queue:
            world.deliver(draw.sample(world.queue, draw.randint(1, len(world.queue))))
        elif action == "repeat" and world.delivered:
            world.repeat(draw.choice(world.delivered))
        elif action == "rollback" and live[book]:
            world.roll_back(book)
            live[book] = world.live_version(book)
        elif action == "publish" and book in world.newest:
            if not world.publish(book):
                needs_author.add(book)
        elif world.flows:
            world.step(draw.choice(world.flows))
        for name in SOURCES:
            before, live[name] = live[name], world.live_version(name) or 0
            assert live[name] >= before, "only a rollback goes back"
    world.settle()

    for book, (_, version) in world.newest.items():
        own = for_book(world.ports, book)
        # A pause waits for the author, and so does a command that died in front of them.
        if book in needs_author or pointer(own).paused:
            world.publish(book)
            world.settle()
        assert world.live_version(book) == version
        assert is_intact(own, pointer(own).live)


@pytest.mark.parametrize("seconds_later", [0.2, 60])
@pytest.mark.parametrize("in_one_batch", [False, True])
def test_an_old_event_that_comes_again_does_not_bring_its_book_back(monkeypatch, seconds_later, in_one_batch):
    world = World(monkeypatch)
    world.upload("default", "uploads/v1.zip")
    (first,) = world.queue
    if not in_one_batch:
        world.settle()
    world.upload("default", "uploads/v2.zip", seconds_later)
    world.deliver(world.queue)
    world.settle()
    ticket = pointer(world.ports).ticket

    world.now += 5
    world.repeat(first)
    world.settle()

    assert (world.live_version("default"), pointer(world.ports).ticket) == (2, ticket)


@pytest.mark.parametrize("key", ["uploads/a.zip", "book/"])
def test_a_source_overwritten_between_two_batches_stops_the_run(monkeypatch, key):
    world = World(monkeypatch)
    world.upload("default", key)
    world.deliver(world.queue)
    (flow,) = world.flows
    for _ in range(3):
        world.step(flow)
    world.upload("default", key)

    list(flow)

    assert world.live_version("default") is None
    world.settle()
    assert world.live_version("default") == 2


def test_a_late_event_does_not_bring_a_removed_book_back(monkeypatch):
    world = World(monkeypatch)
    world.upload("arms", "books/arms.zip")
    world.settle()
    remove_book(for_book(world.ports, "arms"))

    world.repeat(world.delivered[0])
    world.settle()

    assert (world.live_version("arms"), book_ids(world.ports)) == (None, ["default"])

"""Publishes, rollbacks, rebuilds, crashes and questions, interleaved at every call to a store."""

import random
import re
import threading
from contextlib import suppress

import pytest

from askbook.editions.files import is_intact, require_files
from askbook.editions.pointer import kept_editions
from askbook.errors import EditionError, Superseded, Unavailable
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import begin_rebuild, rebuild, rollback
from askbook.publishing.run import Job
from askbook.publishing.steps import run_stage
from askbook.serving import live as served
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest, SearchRequest
from tests.publishing.support import make_ports, pointer

PAGES = 3
STEPS = 900


class Killed(BaseException):
    """Ends an actor with no chance to tidy up."""


class Actor(threading.Thread):
    """Stops before each call to a store, so that the seed alone decides who goes next and what goes wrong."""

    def __init__(self, shared, work):
        super().__init__(daemon=True)
        self.ports = shared.replace(**{n: Stepped(getattr(shared, n), self) for n in ("state", "blobs", "index")})
        self.work, self.fate, self.error, self.ended = work, None, None, False
        self.go, self.stopped = threading.Semaphore(0), threading.Semaphore(0)
        self.start()
        self.stopped.acquire()

    def run(self):
        try:
            with suppress(Killed, Superseded, Unavailable):
                self.work(self.ports)
        except Exception as error:
            self.error = error
        self.ended = True
        self.stopped.release()

    def call(self, method, *arguments):
        if self.fate != "killed":
            self.stopped.release()
            self.go.acquire()
        if self.fate == "killed":
            raise Killed
        if self.fate == "refused":
            raise Unavailable("The store is down.")
        result = method(*arguments)
        if self.fate == "reply lost":
            raise Unavailable("The store did it, but did not say so.")
        return result

    def step(self, fate=None):
        self.fate = fate
        self.go.release()
        self.stopped.acquire()
        if self.error:
            raise self.error


class Stepped:
    def __init__(self, store, actor):
        self._store, self._actor = store, actor

    def __getattr__(self, name):
        return lambda *arguments: self._actor.call(getattr(self._store, name), *arguments)


class World:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.ports = make_ports()
        self.assistant = Assistant(self.ports)
        self.actors, self.lost, self.seen = [], set(), set()
        self.books = self.answers = 0

    def publisher(self):
        """Every page of a book names its printing, so a mixture of two shows."""
        self.books += self.random.random() < 0.85
        book = self.folder / str(self.books)
        if not book.exists():
            book.mkdir()
            for page in range(PAGES):
                (book / f"{page}.md").write_text(f"# Joint {page}\n\nThe torque limit is in printing{self.books}.")
        return lambda ports: publish(book, ports)

    def start_someone(self):
        now = pointer(self.ports)
        kind = self.random.choices(["publish", "rollback", "lose"], [6, 2, 1])[0]
        if kind == "rollback" and now.previous:
            work = lambda ports: rollback(Job(ports))  # noqa: E731
        elif kind == "lose":
            self.lost.add(now.live.collection)
            self.ports.index.drop(now.live.collection)
            work = repair
        else:
            work = self.publisher()
        self.actors.append(Actor(self.ports, work))

    def step(self):
        if not self.actors or self.random.random() < 0.01:
            self.start_someone()
        actor, before = self.random.choice(self.actors), pointer(self.ports)
        actor.step(self.random.choices([None, "killed", "refused", "reply lost"], [300, 1, 3, 3])[0])
        if actor.ended:
            self.actors.remove(actor)
        self.check_pointer(before, pointer(self.ports))
        if self.random.random() < 0.03:
            self.check_answer()

    def check_pointer(self, before, after):
        assert after.ticket >= before.ticket
        if after.live.id != before.live.id:
            if after.ticket == before.ticket:
                assert after.live.ticket == after.ticket, "an older request beat a newer one"
                assert after.previous == (before.previous if after.live.version == before.live.version else before.live)
            else:
                assert (after.live, after.previous, after.paused) == (before.previous, before.live, True)
            self.seen.add(after.live.id)
        for edition in kept_editions(after):
            if edition.collection not in self.lost:
                # Opening the index is too slow for every step, so that is done when an edition first appears.
                assert edition in kept_editions(before) or is_intact(self.ports, edition)
                assert self.ports.index.count(edition.collection) == PAGES, "live or previous was swept"
                require_files(self.ports.blobs, edition)

    def check_answer(self):
        live = pointer(self.ports).live
        if live.collection in self.lost:
            with pytest.raises(EditionError):
                self.assistant.search(SearchRequest(query="torque limit"))
            return
        found = self.assistant.search(SearchRequest(query="torque limit"))
        answer = self.assistant.ask(AskRequest(question="Where is the torque limit?"))
        texts = [passage.text for passage in found.passages] + [citation.quote for citation in answer.citations]
        assert (found.edition, answer.edition, answer.status) == (live.id, live.id, "quoted")
        assert len(found.passages) == PAGES
        assert set(re.findall(r"printing(\d+)", " ".join(texts))) == {live.source.rpartition("/")[2]}
        self.answers += 1


def repair(ports):
    if run := begin_rebuild(ports):
        run_stage(rebuild, Job(ports), run)


@pytest.mark.parametrize("seed", range(4))
def test_every_answer_comes_from_one_whole_edition(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(served, "POINTER_SECONDS", 0)
    world = World(seed, tmp_path)
    world.publisher()(world.ports)

    for _ in range(STEPS):
        world.step()
    for actor in world.actors:
        actor.step("killed")

    assert len(world.seen) >= 2 and world.answers >= 5, "too little happened to prove anything"
    world.publisher()(world.ports)
    world.check_answer()
    last = pointer(world.ports)
    assert set(world.ports.index.collections()) <= {last.live.collection, last.previous.collection}

"""Pays for a result once: it is reused while its edition is live, and identical requests wait for the first of them.

The request that makes a result is its leader. The others, in any process, poll the result's record, which holds a lease
until the result replaces it. The leader keeps renewing the lease, so if its process dies the lease soon expires and
another request takes over.
"""

import hashlib
import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from askbook.answering.tutor.prompts import PROMPT_VERSION
from askbook.errors import AskbookError
from askbook.models.answers import Question, Result
from askbook.models.base import FORMAT, Stored
from askbook.ports import Key
from askbook.quotas import is_paid
from askbook.serving.context import WAITING, RequestContext
from askbook.serving.live import OpenEdition
from askbook.serving.scope import View
from askbook.settings.providers import AnsweringSettings, ProviderSettings
from askbook.text.fragments import without_directive

T = TypeVar("T")

GROUP = "cache"
_STORE = "answer cache"

_SHAPING = {field for group in (AnsweringSettings, ProviderSettings) for field in group.model_fields}
# Longer than a term. An edition that is replaced sooner leaves its results unread until they expire.
_HOURS_FOR_AN_EDITION = 24 * 180
_LEASE_SECONDS = 3.0
_POLL_SECONDS = 0.1
# Leaders that fail do so one after another, so a request that has waited for this many makes its own result.
_MOST_LEADERS = 3


class Cached(Stored):
    result: Result


class AnswerCache:
    """One request's use of the cache. Every key holds the edition, the view, the models and their settings."""

    def __init__(self, book: OpenEdition, view: View, context: RequestContext) -> None:
        self.was_hit = False
        self._book, self._view, self._context = book, view, context
        self._state, self._hours = book.ports.state, book.ports.settings.cache_hours
        self._writes: list[Callable[[], None]] = []

    def for_question(self, question: Question, make: Callable[[], Result]) -> Result:
        """A follow-up depends on its conversation, so it is never shared."""
        if question.history:
            return make()
        # Case is kept after the first letter: `Self` and `self` are different questions.
        words = " ".join(question.text.split()).rstrip("? ")
        # The model is told the date, and "what is due tomorrow?" changes at the book's midnight.
        today = question.today(self._book.config.timezone).isoformat()
        asked = [words[:1].lower() + words[1:], question.selected_text, question.mode, question.task]
        return self._get_or_make([*asked, without_directive(question.page_url or ""), today], make, self._hours)

    def for_edition(self, name: str, make: Callable[[], Result]) -> Result:
        """For a result, such as a chapter's summary, that does not depend on who asks or when."""
        return self._get_or_make(name, make, _HOURS_FOR_AN_EDITION)

    def finish(self) -> None:
        for written in self._writes:
            self._context.optional("cache", written)

    def _get_or_make(self, name: object, make: Callable[[], Result], hours: float) -> Result:
        ports = self._book.ports
        models = [model for model in (ports.embedder, ports.reranker, *ports.generators) if model]
        # There is no cache where there is no bill to save.
        if not self._hours or not any(map(is_paid, models)):
            return make()
        view = [self._book.edition.id, repr(self._view.within), self._view.is_chosen, len(self._view.unopened)]
        recipe = [ports.settings.model_dump_json(include=_SHAPING), PROMPT_VERSION, [model.name for model in models]]
        key = (GROUP, hashlib.sha256(json.dumps([view, recipe, name]).encode()).hexdigest())
        return self._wait_or_lead(key, make, hours)

    def _wait_or_lead(self, key: Key, make: Callable[[], Result], hours: float) -> Result:
        leaders: set[str] = set()
        while len(leaders) <= _MOST_LEADERS and self._may_wait():
            record = self._try(partial(self._state.get, key))
            value = record.value if record and record.value.get("format") == FORMAT else {}
            if "leader" in value:
                leaders.add(value["leader"])
                time.sleep(_POLL_SECONDS)
            # A result with faults is only for those who waited for it. Whoever comes later tries for a better one.
            elif value and (leaders or not value["result"].get("faults")):
                self.was_hit = True
                return Cached.model_validate(value).result
            elif "cache" in self._context.faults:
                break
            elif result := self._lead(key, record.revision if record else None, make, hours):
                return result
        return make()

    def _lead(self, key: Key, revision: int | None, make: Callable[[], Result], hours: float) -> Result | None:
        """None if another request took the lease first."""
        lease, shared = {"format": FORMAT, "leader": uuid.uuid4().hex}, None
        if not self._try(partial(self._state.replace, key, lease, revision, time.time() + _LEASE_SECONDS)):
            return None
        try:
            with self._renewing(key, lease):
                result = make()
            shared = self._to_share(result)
            return result
        finally:
            if shared:
                until = time.time() + (_LEASE_SECONDS if shared.faults else hours * 3600)
                put = partial(self._state.put, key, Cached(result=shared).model_dump(mode="json"), until)
                self._writes.append(self._context.start(_STORE, put))
            else:
                self._try(partial(self._state.delete, key))

    @contextmanager
    def _renewing(self, key: Key, lease: dict[str, object]) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(_LEASE_SECONDS / 3):
                with suppress(AskbookError):
                    if (record := self._state.get(key)) and record.value == lease:
                        self._state.replace(key, lease, record.revision, time.time() + _LEASE_SECONDS)

        WAITING.submit(renew)
        try:
            yield
        finally:
            done.set()

    def _to_share(self, result: Result) -> Result | None:
        """The result with each step that it went without. None if that was the budget, which others may still have."""
        skipped = {*result.faults, *self._context.skipped()} - {"sessions"}
        if "budget" in skipped:
            return None
        faults = dict.fromkeys(skipped, "The identical request that this one waited for went without it.")
        return result.model_copy(update={"faults": faults})

    def _may_wait(self) -> bool:
        self._context.stop_if_cancelled()
        return self._context.left_for_models() > 0

    def _try(self, work: Callable[[], T]) -> T | None:
        return self._context.optional("cache", self._context.start(_STORE, work))

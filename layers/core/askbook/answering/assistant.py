"""Everything around one answer: the edition, the reader's limit, the session, the cache and the record."""

import uuid
from collections.abc import Callable
from functools import partial
from typing import TypeVar, get_args

from askbook.answering import cache, limits, sessions
from askbook.answering.breaker import Breakers
from askbook.answering.calls import Calls
from askbook.answering.compose import compose_answer
from askbook.answering.editions import LiveEdition, Pinned, load_models
from askbook.answering.question_log import log_answer, log_feedback
from askbook.answering.report import Observer, report_on
from askbook.answering.requests import AskRequest, Conversation, FeedbackRequest, Health, SearchRequest
from askbook.answering.retrieval import retrieve_documents
from askbook.answering.sessions import Session
from askbook.answering.visit import Visit
from askbook.errors import AskbookError, CollectionMissing, ReaderLimited
from askbook.models.answers import Answer, Degraded, Draft, Question, SearchResult, Turn
from askbook.ports import Model
from askbook.quotas import Step, is_paid
from askbook.settings.serving import PUBLIC_DAILY_ANSWERS, PUBLIC_READER_PER_MINUTE
from askbook.wiring import Wiring

T = TypeVar("T")

_LOG = "question log"


class Assistant:
    """Answers any number of readers at once. `public` turns on the default limits; `reader` is a source address."""

    def __init__(self, ports: Wiring, public: bool = False, observe: Observer = lambda report: None) -> None:
        self._ports = ports
        self._settings = settings = ports.settings
        self._state = ports.state
        self._observe = observe
        self._breakers = Breakers(settings.provider_rest)
        self._live = LiveEdition(ports)
        self._cache = cache.cache_for(ports)
        self._daily = _limit(settings.daily_answers, PUBLIC_DAILY_ANSWERS, public)
        per_minute = _limit(settings.reader_per_minute, PUBLIC_READER_PER_MINUTE, public)
        self._readers = limits.Readers(self._state, per_minute) if per_minute else None

    def ask(self, request: AskRequest, reader: str | None = None) -> Answer:
        visit = self._begin()
        question = Question(
            text=request.question.strip(),
            selected_text=(request.selected_text or "").strip() or None,
            page_url=request.page_url or None,
            mode=request.mode,
        )
        admitted = self._admit(visit, reader)
        opened = self._open_session(visit, request.session_id)
        looked_up = self._cache and visit.start(cache.STORE, partial(self._cache.get, question))
        pinned = self._live.pin(visit)
        admitted()
        session = opened()
        hit = _or_none(visit, "cache", looked_up) if looked_up and not session.turns else None
        cached = hit is not None and hit.edition == pinned.edition.id
        if hit and cached:
            edition, draft = hit.edition, hit.draft
            visit.notes.update(hit.notes)
        else:
            question = question.model_copy(update={"history": session.turns})
            edition, draft = self._from_one_edition(visit, pinned, lambda calls: compose_answer(calls, question), True)
        answer = Answer(**dict(draft), answer_id=str(uuid.uuid4()), session_id=session.id, edition=edition)
        answer = self._keep(visit, session, question, answer, None if cached else draft)
        self._observe(report_on(self._settings, visit, answer.status, edition, answer.answer_id, cached))
        return answer

    def search(self, request: SearchRequest, reader: str | None = None) -> SearchResult:
        visit = self._begin()
        admitted = self._admit(visit, reader)
        pinned = self._live.pin(visit)
        admitted()
        history = tuple(Turn(question=earlier, answer="", status="quoted") for earlier in request.history)
        question = Question(text=request.query.strip(), history=history)
        edition, found = self._from_one_edition(
            visit, pinned, lambda calls: retrieve_documents(calls, question, request.k), False
        )
        self._observe(report_on(self._settings, visit, "searched", edition))
        return SearchResult(passages=found.passages, edition=edition, degraded=_degraded(visit))

    def feedback(self, request: FeedbackRequest, reader: str | None = None) -> None:
        visit = self._visit()
        self._admit(visit, reader)()
        visit.start(_LOG, partial(log_feedback, self._state, self._settings, **dict(request)))()

    def conversation(self, session_id: str) -> Conversation | None:
        session = self._visit().start(sessions.STORE, partial(sessions.load_session, self._state, session_id))()
        return Conversation(session_id=session.id, turns=session.turns) if session else None

    def forget(self, session_id: str) -> None:
        self._visit().start(sessions.STORE, partial(sessions.delete_session, self._state, session_id))()

    def health(self) -> Health:
        """Raise unless a question could be answered. It makes no paid call, and loads what the first answer needs."""
        visit = self._begin()
        edition = self._live.pin(visit, afresh=True).edition
        if visit.read_index(partial(self._ports.index.count, edition.collection)) < edition.chunks:
            raise CollectionMissing(f"The index of edition {edition.id} has lost passages. Publish the book again.")
        return Health(edition=edition.id, pages=edition.pages, chunks=edition.chunks, published_at=edition.published_at)

    def _visit(self) -> Visit:
        return Visit(self._settings, self._breakers)

    def _begin(self) -> Visit:
        load_models(self._ports)
        return self._visit()

    def _admit(self, visit: Visit, reader: str | None) -> Callable[[], None]:
        if self._readers is None or reader is None:
            return lambda: None
        return partial(_or_none, visit, "limits", visit.start(limits.STORE, partial(self._readers.admit, reader)))

    def _open_session(self, visit: Visit, session_id: str | None) -> Callable[[], Session]:
        if session_id is None:
            return _new_session
        loaded = visit.start(sessions.STORE, partial(sessions.load_session, self._state, session_id))

        def opened() -> Session:
            try:
                return loaded() or _new_session()
            except AskbookError as error:
                # Keeping the id lets the conversation go on once the store is back.
                visit.skip("sessions", error)
                return Session(session_id)

        return opened

    def _from_one_edition(
        self, visit: Visit, pinned: Pinned, work: Callable[[Calls], T], writes: bool
    ) -> tuple[str, T]:
        """Do the work, and do it all again if the edition was replaced and swept meanwhile."""
        steps: list[tuple[Step, Model | None]] = [("rerank", self._ports.reranker)]
        steps += [("generate", generator) for generator in self._ports.generators[:1] if writes]
        later = [(step, model) for step, model in steps if model and is_paid(model)]
        allowance = limits.Allowance(self._state, self._settings, self._daily, visit, later)
        try:
            return pinned.edition.id, work(Calls(self._ports, pinned, visit, allowance))
        except CollectionMissing:
            newer = self._live.pin(visit, afresh=True)
            if newer.edition == pinned.edition:
                raise
        return newer.edition.id, work(Calls(self._ports, newer, visit, allowance))

    def _keep(self, visit: Visit, session: Session, question: Question, answer: Answer, fresh: Draft | None) -> Answer:
        """Save the turn, the log entry and the cache entry side by side. None of them can fail the answer."""
        answer = answer.model_copy(update={"degraded": _degraded(visit)})
        entry = partial(log_answer, seconds=visit.elapsed(), cost=visit.usage.cost, notes=visit.notes)
        writes = {"question_log": visit.start(_LOG, partial(entry, self._state, self._settings, question, answer))}
        if self._cache and fresh and not session.turns and not visit.degraded:
            put = partial(self._cache.put, question, answer.edition, fresh, visit.notes)
            writes["cache"] = visit.start(cache.STORE, put)
        if "sessions" not in visit.degraded:
            cited = tuple(dict.fromkeys(citation.chunk_id for citation in answer.citations))
            turn = Turn(question=question.text, answer=answer.answer, status=answer.status, chunk_ids=cited)
            try:
                visit.start(sessions.STORE, partial(sessions.save_turn, self._state, self._settings, session, turn))()
            except AskbookError as error:
                visit.skip("sessions", error)
        for name, written in writes.items():
            _or_none(visit, name, written)
        return answer.model_copy(update={"degraded": _degraded(visit)})


def _limit(chosen: int | None, public_default: int, public: bool) -> int | None:
    return public_default if chosen is None and public else chosen


def _new_session() -> Session:
    return Session(str(uuid.uuid4()))


def _degraded(visit: Visit) -> tuple[Degraded, ...]:
    return tuple(step for step in get_args(Degraded) if step in visit.degraded)


def _or_none(visit: Visit, name: str, result: Callable[[], T]) -> T | None:
    """The result of a store that an answer can do without."""
    try:
        return result()
    except ReaderLimited:
        raise
    except AskbookError as error:
        visit.faults.setdefault(name, str(error))
        return None

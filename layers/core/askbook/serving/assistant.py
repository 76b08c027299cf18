"""Everything around one answer: the reader, the book and its scope, the session, the cache and the record."""

import threading
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from askbook.answering.delivering import Delivery
from askbook.answering.pipeline import respond
from askbook.editions.books import for_book
from askbook.errors import CollectionMissing, EditionError
from askbook.models.answers import Answer, Diagnostics, Result, SearchResult
from askbook.models.events import Listener
from askbook.models.outline import OutlinePage
from askbook.models.vectors import Search
from askbook.ports import Model, Ports
from askbook.quotas import Step, is_paid
from askbook.serving import replies, sessions
from askbook.serving.access import AUTHOR, Reader
from askbook.serving.access.sign_in import SignIn
from askbook.serving.cache import AnswerCache
from askbook.serving.limits.budget import Allowance, Budget
from askbook.serving.limits.pseudonyms import Pseudonyms
from askbook.serving.limits.rate import RateLimit
from askbook.serving.live import OpenEdition
from askbook.serving.memory import LOG_STORE, Memory
from askbook.serving.question_log import log_feedback
from askbook.serving.requests import AskRequest, BookRequest, FeedbackRequest, SearchRequest
from askbook.serving.resilience.breaker import Breakers
from askbook.serving.resilience.context import RequestContext
from askbook.serving.resilience.guard import Guard
from askbook.serving.scope.notices import scope_notice
from askbook.serving.shelf import Shelf
from askbook.serving.toolkits import make_toolkit
from askbook.serving.trace import Observer, trace_of
from askbook.settings.serving import PUBLIC_DAILY_ANSWERS, PUBLIC_READER_PER_MINUTE

T = TypeVar("T")

_ANY_BOOK = BookRequest()


class Assistant:
    """Answers any number of readers at once. `public` turns on the default limits."""

    def __init__(self, ports: Ports, public: bool = False, observe: Observer = lambda trace: None) -> None:
        self._ports = ports
        self._settings = settings = ports.settings
        self._state = state = ports.state
        self._observe = observe
        self._breakers = Breakers(settings.provider_rest)
        self._shelf = Shelf(ports)
        pseudonyms = Pseudonyms(state)
        self._sign_in = SignIn(ports, pseudonyms)
        daily = _limit(settings.daily_answers, PUBLIC_DAILY_ANSWERS, public)
        self._budget = Budget(state, pseudonyms, daily, settings.reader_daily_answers)
        per_minute = _limit(settings.reader_per_minute, PUBLIC_READER_PER_MINUTE, public)
        self._rate = RateLimit(state, pseudonyms, per_minute) if per_minute else None

    def sign_in(self, address: str, credential: str | None) -> Reader:
        """The reader behind a request from the network. Raises Unauthorized if sign-in is on and they have not."""
        return self._sign_in.reader(self._context(), address, credential)

    def ask(
        self,
        request: AskRequest,
        reader: Reader = AUTHOR,
        listener: Listener | None = None,
        cancelled: threading.Event | None = None,
    ) -> Answer:
        """`listener` is told of the answer's progress. Setting `cancelled` raises Cancelled, and saves no turn."""
        context, delivery = RequestContext(self._settings, self._breakers, cancelled), Delivery(listener)
        # The reader's count, the session and the pointer are all read at once.
        admitted = self._count(context, reader)
        memory = Memory(self._ports, context, request, reader)
        book = self._shelf.choose(context, reader, request)
        admitted()
        session = memory.session(book)

        def answer_from(live: OpenEdition, guard: Guard) -> tuple[Result, AnswerCache]:
            view = live.contents.view(request.scope, request.page_url)
            question = request.as_question().model_copy(update={"history": session.history(live.edition.id)})
            cache = AnswerCache(live, view.within, context)
            toolkit = make_toolkit(live, view, guard)
            toolkit = replace(toolkit, delivery=delivery, remember=cache.for_edition)
            result = cache.for_question(question, partial(respond, question, toolkit))
            if result.draft.status == "not_found" and not result.draft.notice:
                draft = result.draft.model_copy(update={"notice": scope_notice(view, question.text)})
                result = result.model_copy(update={"draft": draft})
            return result, cache

        live, (result, cache) = self._from_one_edition(context, reader, book, answer_from, writes=True)
        for step, reason in result.faults.items():
            context.skip(step, reason)
        delivery.finish(result.draft)
        context.stop_if_cancelled()
        ids = {"answer_id": str(uuid.uuid4()), "session_id": session.id, "edition": live.edition.id, "book": book}
        contact = live.config.contact if result.draft.status == "not_found" and not result.draft.small_talk else None
        answer = Answer(**dict(result.draft) | ids, contact=contact)
        answer = memory.keep(session, answer, result.diagnostics, live.ports.state)
        cache.finish()
        self._observe(trace_of(self._settings, context, answer, result.diagnostics, cache.was_hit))
        return answer

    def search(self, request: SearchRequest, reader: Reader = AUTHOR) -> SearchResult:
        context, book = self._begin(reader, request)

        def search_in(live: OpenEdition, guard: Guard) -> SearchResult:
            view = live.contents.view(request.scope, request.page_url)
            retriever = make_toolkit(live, view, guard).retriever
            passages = retriever.retrieve(request.as_question(), request.k).passages
            return SearchResult(passages=passages, edition=live.edition.id, book=book, degraded=context.skipped())

        _, found = self._from_one_edition(context, reader, book, search_in, writes=False)
        self._observe(trace_of(self._settings, context, found, Diagnostics()))
        return found

    def outline(self, request: BookRequest = _ANY_BOOK, reader: Reader = AUTHOR) -> replies.BookOutline:
        context, book = self._begin(reader, request)
        live = self._shelf.live(book).pin(context)
        return replies.book_outline(book, live, live.contents.view(page_url=request.page_url))

    def unopened(self, request: BookRequest, reader: Reader) -> list[OutlinePage]:
        """The pages whose release date has not come, for a server of pages to withhold."""
        context = self._context()
        return self._shelf.live(self._shelf.choose(context, reader, request)).pin(context).contents.unopened()

    def books(self, reader: Reader = AUTHOR) -> replies.BookList:
        context = self._context()
        self._count(context, reader)()
        editions = self._shelf.editions(context, list(filter(reader.may_read, self._shelf.ids(context))))
        return replies.BookList(books=tuple(replies.listed_book(*entry) for entry in editions.items()))

    def feedback(self, request: FeedbackRequest, reader: Reader = AUTHOR) -> None:
        context = self._context()
        self._count(context, reader)()
        named = request.book and self._shelf.choose(context, reader, BookRequest(book=request.book))
        verdict = (request.answer_id, request.helpful, request.comment)
        for book in [named] if named else filter(reader.may_read, self._shelf.ids(context)):
            state = for_book(self._ports, book).state
            if context.start(LOG_STORE, partial(log_feedback, state, self._settings, *verdict))():
                return

    def conversation(self, session_id: str, reader: Reader = AUTHOR) -> replies.Conversation | None:
        context = self._context()
        session = self._session(context, session_id, reader)
        if session is None:
            return None
        try:
            edition = self._shelf.live(session.book).edition(context).id
        except EditionError:
            edition = ""
        return replies.conversation(session, edition)

    def forget(self, session_id: str, reader: Reader = AUTHOR) -> None:
        context = self._context()
        if self._session(context, session_id, reader):
            context.start(sessions.STORE, partial(sessions.delete_session, self._state, session_id))()

    def health(self, request: BookRequest = _ANY_BOOK) -> replies.Health:
        """Raise unless a question could be answered. It makes no paid call, and opens the newest edition."""
        context, index = self._context(), self._ports.index
        book = self._shelf.choose(context, AUTHOR, request, any_will_do=True)
        edition = self._shelf.live(book).pin(context, afresh=True).edition
        if context.read_index(partial(index.count, edition.collection)) < edition.chunks:
            raise CollectionMissing(f"The index of edition {edition.id} has lost passages. Publish the book again.")
        context.read_index(partial(index.search, edition.collection, [Search([1.0] * edition.dimensions, limit=1)]))
        return replies.Health(
            edition=edition.id, book=book, pages=edition.pages, chunks=edition.chunks, published_at=edition.published_at
        )

    def _context(self) -> RequestContext:
        return RequestContext(self._settings, self._breakers)

    def _begin(self, reader: Reader, request: BookRequest) -> tuple[RequestContext, str]:
        context = self._context()
        admitted = self._count(context, reader)
        book = self._shelf.choose(context, reader, request)
        admitted()
        return context, book

    def _count(self, context: RequestContext, reader: Reader) -> Callable[[], None]:
        return self._rate.count(context, reader) if self._rate and reader != AUTHOR else lambda: None

    def _session(self, context: RequestContext, session_id: str, reader: Reader) -> sessions.Session | None:
        session = context.start(sessions.STORE, partial(sessions.load_session, self._state, session_id))()
        return session if session and session.owner == reader.id and reader.may_read(session.book) else None

    def _guard(self, context: RequestContext, reader: Reader, ports: Ports, writes: bool) -> Guard:
        steps: list[tuple[Step, Model | None]] = [("rerank", ports.reranker)]
        steps += [("generate", generator) for generator in ports.generators[:1] if writes]
        later = [(step, model) for step, model in steps if model and is_paid(model)]
        allowance = Allowance(self._state, self._settings, self._budget, reader, context, later)
        return Guard(self._settings, context, allowance)

    def _from_one_edition(
        self, context: RequestContext, reader: Reader, book: str, work: Callable[[OpenEdition, Guard], T], writes: bool
    ) -> tuple[OpenEdition, T]:
        """Do the work, and do it all again if the edition was replaced and swept meanwhile."""
        pinned = self._shelf.live(book).pin(context)
        guard = self._guard(context, reader, pinned.ports, writes)
        try:
            return pinned, work(pinned, guard)
        except CollectionMissing:
            newer = self._shelf.live(book).pin(context, afresh=True)
            if newer.edition == pinned.edition:
                raise
        return newer, work(newer, guard)


def _limit(chosen: int | None, public_default: int, public: bool) -> int | None:
    return public_default if chosen is None and public else chosen

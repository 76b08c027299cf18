"""What the API, the command line and Python can ask of a book. `ask` is a question's whole path, top to bottom."""

import threading
import uuid
from dataclasses import replace
from functools import partial

from askbook.answering.pipeline import respond
from askbook.answering.toolkit import Delivery
from askbook.editions.books import for_book
from askbook.editions.instructor_notes import notes_of, notes_url
from askbook.models.answers import Answer, Diagnostics, Question, Result, SearchResult
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.events import Listener
from askbook.models.figures import Picture
from askbook.ports import Ports
from askbook.serving import question_log, replies, requests, sessions
from askbook.serving.access import AUTHOR, Reader, SignIn
from askbook.serving.cache import AnswerCache
from askbook.serving.context import Breakers, RequestContext
from askbook.serving.guard import Guard, make_toolkit
from askbook.serving.http import not_found
from askbook.serving.limits import Allowance, Limits
from askbook.serving.live import OpenEdition, Shelf, is_under
from askbook.serving.requests import AskRequest, BookRequest, SessionRequest
from askbook.serving.scope import View
from askbook.serving.trace import Observer, trace_of

_ANY_BOOK = BookRequest()


class Assistant:
    """Answers any number of readers at once."""

    def __init__(self, ports: Ports, observe: Observer = lambda trace: None) -> None:
        self._ports = ports
        self._settings, self._state = ports.settings, ports.state
        self._observe = observe
        self._breakers = Breakers()
        self._shelf = Shelf(ports)
        self._limits = Limits(self._state, self._settings)
        self._sign_in = SignIn(ports, self._limits)

    def sign_in(self, address: str, credential: str | None, is_public: bool = True) -> Reader:
        """The reader behind a request from the network. Raises Unauthorized if sign-in is on and they have not."""
        return self._sign_in.reader(self._context(), address, credential, is_public)

    def ask(
        self,
        request: AskRequest,
        reader: Reader = AUTHOR,
        listener: Listener | None = None,
        cancelled: threading.Event | None = None,
    ) -> Answer:
        """`listener` is told of the answer's progress. Setting `cancelled` raises Cancelled, and saves no turn."""
        context, delivery = self._context(cancelled), Delivery(listener)
        # The reader's count, the session and the pointer are all read at once.
        admitted = self._limits.count_request(context, reader)
        memory = sessions.Memory(self._state, context, request, reader)
        book = self._shelf.choose(context, reader, request)
        admitted()
        session = memory.session(book)
        allowance = Allowance(self._limits, context, reader, request.browser_id or request.session_id)
        guard = Guard(self._settings, context, allowance)

        def answer_from(live: OpenEdition) -> tuple[OpenEdition, Question, View, Result, AnswerCache]:
            view = live.contents.view(request.scope, request.page_url, reader.as_of)
            question = request.as_question(session.history(live.edition.id)).model_copy(update={"as_of": reader.as_of})
            cache = AnswerCache(live, view, context)
            toolkit = replace(make_toolkit(live, view, guard), delivery=delivery, remember=cache.for_edition)
            result = cache.for_question(question, partial(respond, question, toolkit))
            if result.draft.status == "not_found" and not result.draft.small_talk:
                notice = live.contents.refusal_notice(view, question.text, result.draft.notice, reader.as_of)
                result = result.model_copy(update={"draft": result.draft.model_copy(update={"notice": notice})})
            return live, question, view, result, cache

        live, question, view, result, cache = self._shelf.live(book).use(context, answer_from)
        for step, reason in result.faults.items():
            context.skip(step, reason)
        delivery.finish(result.draft)
        context.stop_if_cancelled()
        ids = {"answer_id": str(uuid.uuid4()), "session_id": session.id, "edition": live.edition.id, "book": book}
        contact = live.config.contact if result.draft.status == "not_found" and not result.draft.small_talk else None
        answer = Answer(**dict(result.draft) | ids, contact=contact, degraded=context.skipped())

        # The writes run side by side. Lambda freezes a function once it has replied, so each is waited for.
        entry = partial(question_log.entry_of, self._settings, context, question, view, answer, result.diagnostics)
        log = partial(question_log.log_answer, live.ports.state, answer.answer_id, entry)
        logged = context.start(question_log.STORE, log) if self._logs_for(reader) else lambda: None
        memory.save(self._settings, session, question, answer)
        context.optional("question_log", logged)
        cache.finish()
        answer = answer.model_copy(update={"degraded": context.skipped()})
        self._observe(trace_of(self._settings, context, answer, result.diagnostics, cache.was_hit))
        return answer

    def search(self, request: requests.SearchRequest, reader: Reader = AUTHOR) -> SearchResult:
        context, book = self._begin(reader, request)
        allowance = Allowance(self._limits, context, reader)

        def search_in(live: OpenEdition) -> SearchResult:
            view = live.contents.view(request.scope, request.page_url, reader.as_of)
            retriever = make_toolkit(live, view, Guard(self._settings, context, allowance)).retriever
            passages = retriever.retrieve(request.as_question(), request.k).passages
            return SearchResult(passages=passages, edition=live.edition.id, book=book, degraded=context.skipped())

        found = self._shelf.live(book).use(context, search_in)
        self._observe(trace_of(self._settings, context, found, Diagnostics()))
        return found

    def outline(self, request: BookRequest = _ANY_BOOK, reader: Reader = AUTHOR) -> replies.BookOutline:
        context, book = self._begin(reader, request)
        live = self._shelf.live(book).use(context, lambda live: live)
        view = live.contents.view(page_url=request.page_url, now=reader.as_of)
        return replies.BookOutline(
            book=book,
            edition=live.edition.id,
            title=live.edition.title or book,
            language=live.edition.language,
            starters=view.starters,
            pages=tuple(replies.ListedPage.model_validate(page, from_attributes=True) for page in view.outline.pages),
            has_model=bool(live.ports.generators),
            logs_questions=self._logs_for(reader),
            contact=live.config.contact,
        )

    def browse(self, request: BookRequest, reader: Reader, is_counted: bool = True) -> OpenEdition:
        """The live edition, if this reader may read it, for a server of the book's pages."""
        context = self._context()
        self._limits.count_request(context, reader if is_counted else AUTHOR, is_page_load=True)()
        return self._shelf.live(self._shelf.choose(context, reader, request)).use(context, lambda live: live)

    def figure(self, name: str, request: BookRequest = _ANY_BOOK, reader: Reader = AUTHOR) -> Picture | None:
        context, book = self._begin(reader, request, is_page_load=True)
        return self._shelf.live(book).use(context, lambda live: live.visible_picture(context, name, reader.as_of))

    def books(self, request: requests.BooksRequest, reader: Reader = AUTHOR) -> replies.BookList:
        context = self._context()
        listed = (
            replies.ListedBook(id=book, title=edition.title or book, language=edition.language)
            for book, edition in self._shelf.editions(context, self._books_of(context, reader)).items()
        )
        return replies.BookList(books=tuple(listed))

    def feedback(self, request: requests.FeedbackRequest, reader: Reader = AUTHOR) -> None:
        context, verdict = self._context(), (request.answer_id, request.helpful, request.comment)
        for book in self._books_of(context, reader, request.book):
            log = partial(question_log.log_feedback, for_book(self._ports, book).state, self._settings, *verdict)
            if context.start(question_log.STORE, log)():
                return

    def handoff(self, request: requests.HandoffRequest, reader: Reader = AUTHOR) -> None:
        """Send an answer's question to the instructor."""
        context = self._context()
        for book in self._books_of(context, reader, request.book):
            state, count = for_book(self._ports, book).state, partial(self._limits.count_handoff, reader, book)
            log = partial(question_log.log_handoff, state, request.answer_id, request.comment, count)
            if context.start(question_log.STORE, log)():
                return
        raise not_found("That question is not in the log, so it cannot be sent. Ask it again.")

    def handoff_notes(self, request: requests.NotesRequest, reader: Reader = AUTHOR) -> replies.InstructorNotes:
        """The live notes that answer those hand-offs."""
        context, book = self._begin(reader, request)
        read = partial(notes_of, for_book(self._ports, book).blobs, self._shelf.live(book).edition(context).id)
        asked, notes = request.answer_ids.split(","), []
        for note in context.start("store of files", read)():
            if answered := tuple(one for one in note.answers if one in asked):
                url = f"{notes_url(book)}#{note.anchor}"
                notes.append(replies.InstructorNote(answer_ids=answered, title=note.title, text=note.text, url=url))
        return replies.InstructorNotes(notes=tuple(notes))

    def get_session(self, request: SessionRequest, reader: Reader = AUTHOR) -> replies.Conversation:
        context = self._context()
        session = sessions.find_session(self._state, context, request.session_id, reader)
        if session is None:
            raise not_found("There is no such session, or it has expired. Ask to start a new one.")
        live = self._shelf.editions(context, [session.book]).get(session.book)
        edition = live.id if live else ""
        turns = (replies.PastTurn(**dict(turn), withheld=turn.edition != edition) for turn in session.history(edition))
        return replies.Conversation(session_id=session.id, book=session.book, turns=tuple(turns))

    def delete_session(self, request: SessionRequest, reader: Reader = AUTHOR) -> None:
        sessions.delete_session(self._state, self._context(), request.session_id, reader)

    def health(self, request: BookRequest = _ANY_BOOK, reader: Reader = AUTHOR) -> replies.Health:
        """Raise unless a question could be answered."""
        context = self._context()
        book = self._shelf.choose(context, AUTHOR, request, any_will_do=True)
        edition = self._shelf.live(book).use(context, lambda live: live.check(context), afresh=True)
        if not reader.may_read(book):
            # The widget must tell a site's books apart before its reader has signed in.
            is_known = book in (request.book, DEFAULT_BOOK) or is_under(request.page_url, edition.site)
            return replies.Health(book=book if is_known else None)
        return replies.Health(
            edition=edition.id, book=book, pages=edition.pages, chunks=edition.chunks, published_at=edition.published_at
        )

    def close_replaced(self) -> None:
        """Close editions that are no longer live. A request does so for its own book, but none may come."""
        context = self._context()
        self._shelf.editions(context, self._shelf.ids(context))

    def _logs_for(self, reader: Reader) -> bool:
        return self._settings.question_log and not reader.as_of

    def _context(self, cancelled: threading.Event | None = None) -> RequestContext:
        return RequestContext(self._settings, self._breakers, cancelled)

    def _begin(self, reader: Reader, request: BookRequest, is_page_load: bool = False) -> tuple[RequestContext, str]:
        context = self._context()
        admitted = self._limits.count_request(context, reader, is_page_load)
        book = self._shelf.choose(context, reader, request)
        admitted()
        return context, book

    def _books_of(self, context: RequestContext, reader: Reader, named: str | None = None) -> list[str]:
        """Count the request, and give the book that it names, or else all that this reader may read."""
        self._limits.count_request(context, reader)()
        if named:
            return [self._shelf.choose(context, reader, BookRequest(book=named))]
        return list(filter(reader.may_read, self._shelf.ids(context)))

"""A reader's last few turns, kept until the conversation has been idle for a while."""

import time
import uuid
from functools import partial

from pydantic import Field

from askbook.answering.citations import cited_chunks
from askbook.errors import AskbookError, Unavailable
from askbook.models.answers import Answer, Question, Turn
from askbook.models.base import FORMAT, Stored
from askbook.models.editions import DEFAULT_BOOK
from askbook.ports import State
from askbook.serving.access import Reader
from askbook.serving.context import RequestContext
from askbook.serving.requests import AskRequest
from askbook.settings import Settings

GROUP = "sessions"
_STORE = "store of sessions"

# Each lost race means that another turn was saved, so this many turns at once all get through.
_MOST_RACES = 64


class SavedTurn(Turn):
    edition: str


class Session(Stored):
    """A conversation with one book. `owner` is a signed-in reader's id. `revision` is None until a turn is saved."""

    id: str = Field(exclude=True)
    book: str = DEFAULT_BOOK
    owner: str | None = None
    turns: tuple[SavedTurn, ...] = ()
    revision: int | None = Field(None, exclude=True)

    def history(self, edition: str) -> tuple[SavedTurn, ...]:
        """An answer from another edition is left out, since it may hold text that the author has removed."""
        return tuple(turn if turn.edition == edition else turn.model_copy(update={"answer": ""}) for turn in self.turns)


class Memory:
    """One question's use of its session. A failure of the store does not fail the answer."""

    def __init__(self, state: State, context: RequestContext, request: AskRequest, reader: Reader) -> None:
        """Starts the read, so that it runs beside the request's other reads."""
        self._state, self._context, self._request, self._owner = state, context, request, reader.id
        load = partial(_load, state, request.session_id or "")
        self._loaded = context.start(_STORE, load) if request.session_id else lambda: None

    def session(self, book: str) -> Session:
        """An unknown id gets a new one, so that a client cannot choose its own. So does another reader's or book's."""
        try:
            session = self._loaded()
        except AskbookError as error:
            # Keeping the id lets the conversation go on once the store is back.
            self._context.skip("sessions", error)
            return Session(id=self._request.session_id or "", book=book, owner=self._owner)
        if session is None or (session.book, session.owner) != (book, self._owner):
            return Session(id=str(uuid.uuid4()), book=book, owner=self._owner)
        if self._request.retry and session.turns and session.turns[-1].question == self._request.question.strip():
            return session.model_copy(update={"turns": session.turns[:-1]})
        return session

    def save(self, settings: Settings, session: Session, question: Question, answer: Answer) -> None:
        if "sessions" in self._context.degraded:
            return
        turn = SavedTurn(
            question=question.text,
            selected_text=question.selected_text,
            answer=answer.answer,
            status=answer.status,
            task=answer.task,
            chunk_ids=cited_chunks(answer),
            edition=answer.edition,
        )
        try:
            self._context.start(_STORE, partial(_add_turn, self._state, settings, session, turn))()
        except AskbookError as error:
            self._context.skip("sessions", error)


def find_session(state: State, context: RequestContext, session_id: str, reader: Reader) -> Session | None:
    """None also if the session is not this reader's."""
    session = context.start(_STORE, partial(_load, state, session_id))()
    return session if session and session.owner == reader.id and reader.may_read(session.book) else None


def delete_session(state: State, context: RequestContext, session_id: str, reader: Reader) -> None:
    if find_session(state, context, session_id, reader):
        context.start(_STORE, partial(state.delete, (GROUP, session_id)))()


def _load(state: State, session_id: str) -> Session | None:
    record = state.get((GROUP, session_id))
    return Session(**record.value, id=session_id, revision=record.revision) if record else None


def _add_turn(state: State, settings: Settings, session: Session, turn: SavedTurn) -> None:
    """Add the turn after any that were saved since `session` was loaded."""
    for _ in range(_MOST_RACES):
        turns = (*session.turns, turn)[-settings.session_turns :]
        value = session.model_copy(update={"turns": turns, "format": FORMAT}).model_dump(mode="json")
        if state.replace((GROUP, session.id), value, session.revision, time.time() + settings.session_minutes * 60):
            return
        newer = _load(state, session.id)
        if newer is None:
            # The reader deleted the session meanwhile, and it must stay deleted.
            return
        session = newer
    raise Unavailable("Too many turns of one session came at once. Ask one question at a time.")

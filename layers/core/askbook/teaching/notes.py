"""The questions that students have handed to the instructor, and the notes that answer them."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain
from operator import itemgetter
from typing import Annotated

from pydantic import Field, StringConstraints

from askbook.editions.books import book_of
from askbook.editions.instructor_notes import NOTEBOOK, Note, Notebook, notes_of, read_notebook
from askbook.editions.pointer import change_record, live_edition
from askbook.errors import RequestError
from askbook.insights.grouping import Meanings
from askbook.insights.tally import wording_of
from askbook.models.base import Frozen
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.run import Request
from askbook.serving.question_log import GROUP, LogEntry
from askbook.serving.requests import Id
from askbook.teaching.changes import Start

# The notebook is one record, and DynamoDB limits that to 400 KB.
_MOST_BYTES = 300_000
_SHOWN = {"question", "about", "earlier", "answer", "handoff", "asked_at"}


class NoteEdit(Frozen):
    """Without an `id` the note is new. `revision` is the one that was edited. `answers` are ids of hand-offs."""

    id: Id | None = None
    revision: int = 0
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    answers: tuple[Id, ...] = Field((), max_length=1000)


class Ids(Frozen):
    ids: tuple[Id, ...] = Field(max_length=1000)


def waiting(ports: Ports) -> list[list[Json]]:
    """The hand-offs that are neither answered nor dismissed, in groups that ask the like. The largest is first."""
    notebook = read_notebook(ports.state)
    done = {*notebook.dismissed, *(name for note in notebook.notes for name in note.answers)}
    meanings, by_wording = Meanings(ports), defaultdict(list)
    for name, entry in _handoffs(ports).items():
        if name not in done:
            shown = {"id": name, **entry.model_dump(mode="json", include=_SHOWN)}
            by_wording[wording_of(entry, meanings.analyzer)].append(shown)
    alike = meanings.grouped(Counter({wording: len(own) for wording, own in by_wording.items()}))
    groups = (sorted(chain(*(by_wording[one] for one in wordings)), key=itemgetter("asked_at")) for wordings in alike)
    return sorted(groups, key=lambda group: (len(group), group[-1]["asked_at"]), reverse=True)


def save_note(ports: Ports, start: Start, edit: NoteEdit) -> None:
    def saved(notebook: Notebook) -> Notebook:
        notes = {note.id: note for note in notebook.notes}
        old = notes.get(edit.id or "")
        if edit.id and (old is None or old.revision != edit.revision):
            raise RequestError("Someone else has changed or withdrawn this note. Copy your text, and open it again.")
        note = Note(
            id=edit.id or secrets.token_hex(4),
            title=" ".join(edit.title.split()),
            text="\n".join(edit.text.splitlines()),
            answers=tuple(dict.fromkeys((*(old.answers if old else ()), *edit.answers))),
            revision=edit.revision + 1,
        )
        notebook = notebook.model_copy(update={"notes": tuple((notes | {note.id: note}).values())})
        if len(notebook.model_dump_json(ensure_ascii=True)) > _MOST_BYTES:
            raise RequestError("There is no room for more notes. Move some into the book, and withdraw them.")
        return notebook

    _change(ports, saved)
    publish_notes(ports, start)


def withdraw(ports: Ports, start: Start, notes: Ids) -> None:
    """The questions that a note answered are waiting again."""

    def without(notebook: Notebook) -> Notebook:
        return notebook.model_copy(update={"notes": tuple(note for note in notebook.notes if note.id not in notes.ids)})

    _change(ports, without)
    publish_notes(ports, start)


def dismiss(ports: Ports, handoffs: Ids) -> None:
    def dismissed(notebook: Notebook) -> Notebook:
        # Those that have left the log are dropped, so that the list does not grow for ever.
        ids = _handoffs(ports).keys() & {*notebook.dismissed, *handoffs.ids}
        return notebook.model_copy(update={"dismissed": tuple(sorted(ids))})

    _change(ports, dismissed)


def publish_notes(ports: Ports, start: Start) -> None:
    """This does nothing while another publish is under way. The page asks again if the notes are not live after it."""
    live = live_edition(ports.state)
    if live and notes_of(ports.blobs, live.id) != read_notebook(ports.state).notes:
        start(Request(source=live.source, book=book_of(ports), notes_only=True))


def _handoffs(ports: Ports) -> dict[str, LogEntry]:
    found = ((name, value) for name, value in ports.state.scan(GROUP) if value.get("handoff") is not None)
    return {name: LogEntry.model_validate(value) for name, value in found}


def _change(ports: Ports, change: Callable[[Notebook], Notebook]) -> None:
    change_record(ports.state, NOTEBOOK, lambda value: change(Notebook.model_validate(value or {})))

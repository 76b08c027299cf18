"""The instructor's answers to what the book lacks. They are kept apart from its source, and each edition has a copy."""

from askbook.editions import stored
from askbook.models.base import Frozen, Stored
from askbook.models.editions import notes_key
from askbook.ports import Blobs, State

NOTEBOOK = ("notes", "notebook")
# The notes are one page of the edition.
NOTES_PATH, NOTES_TITLE = "notes-from-the-instructor", "Notes from the instructor"


class Note(Frozen):
    """`answers` are the ids of the answers whose readers asked for it. `revision` counts its edits."""

    id: str
    title: str
    text: str
    answers: tuple[str, ...] = ()
    revision: int = 1

    @property
    def anchor(self) -> str:
        return f"note-{self.id}"


class Notebook(Stored):
    """`dismissed` are the ids of hand-offs that the instructor will not answer."""

    notes: tuple[Note, ...] = ()
    dismissed: tuple[str, ...] = ()


def read_notebook(state: State) -> Notebook:
    record = state.get(NOTEBOOK)
    return Notebook.model_validate(record.value) if record else Notebook()


def notes_of(blobs: Blobs, edition: str) -> tuple[Note, ...]:
    return (stored.load_if_there(blobs, notes_key(edition), Notebook) or Notebook()).notes


def notes_url(book: str) -> str:
    """Relative to the API, since the book's own site has no such page."""
    return f"/read/{NOTES_PATH}?book={book}"

"""The one record that says which edition is live. The newest request wins, with no lock."""

import secrets
from collections.abc import Callable

from askbook.editions.stored import Value
from askbook.errors import Superseded, Unavailable
from askbook.models.base import FORMAT
from askbook.models.editions import POINTER_KEY, Edition, Pointer
from askbook.models.prompts import Json
from askbook.ports import Key, State

_MAX_ATTEMPTS = 100


def read_pointer(state: State) -> Pointer | None:
    """None until the first request."""
    record = state.get(POINTER_KEY)
    return Pointer.model_validate(record.value) if record else None


def live_edition(state: State) -> Edition | None:
    pointer = read_pointer(state)
    return pointer.live if pointer else None


def change_pointer(state: State, change: Callable[[Pointer], Pointer]) -> Pointer:
    def changed(value: Json | None) -> Pointer:
        old = Pointer.model_validate(value or {"installation": f"askbook-{secrets.token_hex(4)}"})
        new = change(old)
        return new if new == old else new.model_copy(update={"format": FORMAT})

    return change_record(state, POINTER_KEY, changed)


def change_record(state: State, key: Key, change: Callable[[Json | None], Value]) -> Value:
    """Apply `change` to the latest value atomically. It runs again if another writer got in first."""
    for _ in range(_MAX_ATTEMPTS):
        record = state.get(key)
        new = change(record.value if record else None)
        if record and new == new.model_validate(record.value):
            return new
        if state.replace(key, new.model_dump(mode="json"), record.revision if record else None):
            return new
    raise Unavailable("Too many publishes are starting at once. Try again in a moment.")


def require_newest(pointer: Pointer | None, ticket: int) -> None:
    if pointer is None or pointer.ticket != ticket:
        raise Superseded("A newer publish or a rollback took over, so this run stopped. See `askbook status`.")


def commit(state: State, ticket: int, edition: Edition, notes_only: bool = False) -> Pointer:
    """Make the edition live, if `ticket` is still the newest."""

    def make_live(pointer: Pointer) -> Pointer:
        require_newest(pointer, ticket)
        if notes_only and pointer.live:
            # It stands in the live edition's place, so that a note neither uses up a rollback nor ends its pause.
            return pointer.model_copy(update={"live": edition.model_copy(update={"ticket": pointer.live.ticket})})
        # The same text again, after a lost collection or a repeated commit, must not push out the previous edition.
        same_text = pointer.live is not None and pointer.live.version == edition.version
        previous = pointer.previous if same_text else pointer.live
        return pointer.model_copy(update={"live": edition, "previous": previous, "paused": False})

    return change_pointer(state, make_live)


def commit_rebuilt(state: State, ticket: int, rebuilt: Edition) -> Pointer:
    """Put the rebuilt edition, with its new collection, in its own place: live or previous."""

    def move(pointer: Pointer) -> Pointer:
        require_newest(pointer, ticket)
        kept = {"live": pointer.live, "previous": pointer.previous}
        return pointer.model_copy(update={name: rebuilt for name, old in kept.items() if old and old.id == rebuilt.id})

    return change_pointer(state, move)


def kept_editions(pointer: Pointer | None) -> list[Edition]:
    """The live edition and the previous one, if they exist."""
    return [edition for edition in (pointer.live, pointer.previous) if edition] if pointer else []

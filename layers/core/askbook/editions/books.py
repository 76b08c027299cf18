"""Several books in one installation. Each has its own records and files; `default` has the unprefixed ones.

A book's State group is `editions/robots`, and its blobs are under `editions/books/robots/`. The first part of a key
stays the same because AWS grants permissions and expires files by it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from askbook.editions.pointer import change_record, live_edition, read_pointer
from askbook.errors import EditionError, RequestError
from askbook.models.base import Stored
from askbook.models.editions import BOOK_ID, DEFAULT_BOOK, Edition
from askbook.models.prompts import Json
from askbook.ports import Blobs, Key, Ports, Record, State

_REGISTRY_KEY = ("editions", "books")
_SHARED_GROUPS = ("limits",)
_SHARED_FOLDERS = ("vectors",)


class UnknownBook(EditionError):
    """The installation has no book of that id."""


class _Registry(Stored):
    """Every book but `default` for which a publish has begun."""

    books: tuple[str, ...] = ()


def for_book(ports: Ports, book: str) -> Ports:
    """The ports of one book, from those of the installation or of any other book. The book need not exist."""
    if book == book_of(ports):
        return ports
    state = ports.state.shared if isinstance(ports.state, _BookState) else ports.state
    blobs = ports.blobs.shared if isinstance(ports.blobs, _BookBlobs) else ports.blobs
    if checked_id(book) == DEFAULT_BOOK:
        return ports.replace(state=state, blobs=blobs)
    return ports.replace(state=_BookState(state, book), blobs=_BookBlobs(blobs, book))


def book_of(ports: Ports) -> str:
    return ports.state.book if isinstance(ports.state, _BookState) else DEFAULT_BOOK


def stored_key(book: str, key: str) -> str:
    """Where the installation's Blobs hold a blob of the book."""
    folder, _, rest = key.partition("/")
    return key if book == DEFAULT_BOOK or folder in _SHARED_FOLDERS else f"{folder}/books/{book}/{rest}"


def checked_id(book: str) -> str:
    if not re.fullmatch(BOOK_ID, book):
        raise RequestError(f"{book[:80]!r} cannot be a book's id. Use up to 64 letters, digits, - and _.")
    return book


def book_ids(ports: Ports) -> list[str]:
    """`default`, then every other book that is live or that someone has tried to publish."""
    record = for_book(ports, DEFAULT_BOOK).state.get(_REGISTRY_KEY)
    return [DEFAULT_BOOK, *(_Registry.model_validate(record.value).books if record else ())]


def list_books(ports: Ports) -> dict[str, Edition]:
    """The live edition of each book that has one, by id."""
    return {book: live for book in book_ids(ports) if (live := live_edition(for_book(ports, book).state))}


def choose_book(ports: Ports, book: str | None = None) -> Ports:
    """The ports of the book named here or by ASKBOOK_BOOK, else of `default`, else of the only book."""
    book = book or ports.settings.book
    known = book_ids(ports)
    if book and checked_id(book) not in known:
        raise UnknownBook(f"There is no book {book}. `askbook books` lists them.")
    if book or len(known) == 1:
        return for_book(ports, book or DEFAULT_BOOK)
    begun = [name for name in known if read_pointer(for_book(ports, name).state)]
    candidates = list(list_books(ports)) or begun or known
    if DEFAULT_BOOK not in candidates and len(candidates) > 1:
        raise RequestError(f"There are several books: {', '.join(candidates)}. Choose one with --book or ASKBOOK_BOOK.")
    return for_book(ports, candidates[0])


def book_to_publish(ports: Ports, book: str | None = None) -> Ports:
    """Unlike `choose_book`, this never guesses: a publish that names no book must not replace the only one."""
    chosen = (ports.settings.book or book_of(ports)) if book is None else book
    return for_book(ports, chosen)


def register(ports: Ports, is_listed: bool = True) -> None:
    """Put the book in the registry, or take it out."""
    book = book_of(ports)

    def changed(value: Json | None) -> _Registry:
        others = set(_Registry.model_validate(value or {}).books) - {book}
        # Ids that differ only in case would share their files on a disk that ignores case.
        if twin := next((other for other in others | {DEFAULT_BOOK} if other.lower() == book.lower()), None):
            raise RequestError(f"There is already a book {twin}, and ids may not differ only in case. Use {twin}.")
        return _Registry(books=tuple(sorted(others | {book} if is_listed else others)))

    if book != DEFAULT_BOOK:
        change_record(for_book(ports, DEFAULT_BOOK).state, _REGISTRY_KEY, changed)


@dataclass(frozen=True)
class _BookState:
    shared: State
    book: str

    def get(self, key: Key) -> Record | None:
        return self.shared.get(self._key(key))

    def put(self, key: Key, value: Json, expires_at: float | None = None) -> None:
        self.shared.put(self._key(key), value, expires_at)

    def replace(self, key: Key, value: Json, revision: int | None, expires_at: float | None = None) -> bool:
        return self.shared.replace(self._key(key), value, revision, expires_at)

    def delete(self, key: Key) -> None:
        self.shared.delete(self._key(key))

    def take(self, key: Key, amount: int, limit: int, expires_at: float) -> bool:
        return self.shared.take(self._key(key), amount, limit, expires_at)

    def scan(self, group: str) -> Iterator[tuple[str, Json]]:
        return self.shared.scan(self._key((group, ""))[0])

    def _key(self, key: Key) -> Key:
        group, name = key
        return key if group in _SHARED_GROUPS else (f"{group}/{self.book}", name)


@dataclass(frozen=True)
class _BookBlobs:
    shared: Blobs
    book: str

    def get(self, key: str) -> bytes | None:
        return self.shared.get(self._key(key))

    def put(self, key: str, data: bytes) -> None:
        self.shared.put(self._key(key), data)

    def delete(self, keys: Sequence[str]) -> None:
        self.shared.delete([self._key(key) for key in keys])

    def sizes(self, prefix: str) -> dict[str, int]:
        """`prefix` must include the first folder of the keys."""
        stored_prefix = self._key(prefix)
        return {prefix + key[len(stored_prefix) :]: size for key, size in self.shared.sizes(stored_prefix).items()}

    def _key(self, key: str) -> str:
        return stored_key(self.book, key)

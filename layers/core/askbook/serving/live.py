"""Finds the book that a request is for, and opens the edition that it is answered from."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Protocol, TypeVar, runtime_checkable
from urllib.parse import urlsplit

from pydantic import ValidationError

from askbook.editions import pointer
from askbook.editions.books import UnknownBook, book_ids, for_book
from askbook.editions.files import load_config, load_outline
from askbook.editions.migration import read_lexicon
from askbook.editions.stored import chunks_of
from askbook.errors import AskbookError, CollectionMissing, EditionError, RequestError, ServiceError, Unauthorized
from askbook.languages import Lexicon
from askbook.models.config import BookConfig
from askbook.models.editions import DEFAULT_BOOK, Edition
from askbook.models.figures import Figure, Picture, figure_key
from askbook.models.vectors import Search
from askbook.ports import Ports
from askbook.serving.access import COURSE_BOOK, Reader
from askbook.serving.context import RequestContext
from askbook.serving.requests import BookRequest
from askbook.serving.scope import Contents, route_of

T = TypeVar("T")

POINTER_SECONDS = 1.0
_STORE, _FILES = "store of editions", "store of files"
# A book's address seldom changes, and reading every book's for each question would slow a large installation.
_ADDRESS_SECONDS = 60
# The most places in a book that are checked for one figure.
_PLACES = 100


@runtime_checkable
class _Loadable(Protocol):
    def load(self) -> object: ...


@dataclass(frozen=True)
class OpenEdition:
    """`ports` are the book's own, with the models that made this edition."""

    ports: Ports
    edition: Edition
    lexicon: Lexicon
    contents: Contents
    config: BookConfig

    def check(self, context: RequestContext) -> Edition:
        """Raise unless the edition can be searched. This makes no paid call."""
        edition, index = self.edition, self.ports.index
        if context.read_index(partial(index.count, edition.collection)) < edition.chunks:
            raise CollectionMissing(f"The index of edition {edition.id} has lost passages. Publish the book again.")
        context.read_index(partial(index.search, edition.collection, [Search([1.0] * edition.dimensions, limit=1)]))
        return edition

    def visible_picture(self, context: RequestContext, name: str, now: datetime | None) -> Picture | None:
        """A figure, if the words that it goes with may be shown. A hidden one and a missing one both give None."""
        address = Figure(name=name).address
        chunks = context.read_index(partial(self.ports.index.in_order, self.edition.collection, address, None, _PLACES))
        divided = self.contents.visibility.divide(chunks, now or datetime.now(UTC))
        for chunk, (_, shown, _) in zip(chunks, divided, strict=True):
            if any(figure.name == name and figure.end <= len(shown) for figure in chunk.figures):
                return self.stored_picture(context, name)
        return None

    def stored_picture(self, context: RequestContext, name: str) -> Picture | None:
        data = context.start(_FILES, partial(self.ports.blobs.get, figure_key(self.edition.id, name)))()
        return Picture(data=data) if data else None


def live_edition(ports: Ports) -> Edition:
    """The live edition, if these ports can serve it."""
    edition = _published(pointer.live_edition(ports.state))
    _require_embedder(ports, edition)
    return edition


def open_edition(ports: Ports, edition: Edition) -> OpenEdition:
    lexicon, config = load_lexicon(ports, edition), load_config(ports.blobs, edition)
    contents = Contents(
        load_outline(ports.blobs, edition), config, lexicon, partial(chunks_of, ports.blobs, edition.id)
    )
    return OpenEdition(ports.for_edition(edition), edition, lexicon, contents, config)


def load_lexicon(ports: Ports, edition: Edition) -> Lexicon:
    try:
        return read_lexicon(ports.blobs.get(edition.lexicon_key) or b"", edition)
    except ValidationError:
        raise CollectionMissing(
            f"The word list of edition {edition.id} is missing or damaged. Publish the book again."
        ) from None


def load_models(ports: Ports) -> None:
    """Import each SDK, and download and open each local model, side by side. Too slow to count in a deadline."""
    models: tuple[object, ...] = (ports.embedder, ports.reranker, *ports.generators)
    with ThreadPoolExecutor() as threads:
        for loaded in [threads.submit(model.load) for model in models if isinstance(model, _Loadable)]:
            loaded.result()
    # Without its verifier askbook still answers, and each answer says why its claims are unchecked.
    with suppress(ServiceError):
        if ports.generators and isinstance(ports.verifier, _Loadable):
            ports.verifier.load()


class LiveEdition:
    """The live edition as one process knows it: a second old at most, or the last seen while State is unreachable."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self._seen: tuple[float, Edition | None] = (-math.inf, None)
        self._opened: OpenEdition | None = None
        self._seeing = threading.Lock()
        self._loading = threading.Lock()

    def use(self, context: RequestContext, work: Callable[[OpenEdition], T], afresh: bool = False) -> T:
        """Do the work on one edition, and do it all again if that edition was replaced and deleted meanwhile."""
        edition = self.edition(context, afresh)
        try:
            return work(self._open(context, edition))
        except CollectionMissing:
            if self.edition(context, afresh=True) == edition:
                raise
        finally:
            # The work may have opened again an index that was closed under it.
            self._close_unless_live(edition)
        return self.use(context, work)

    def close(self) -> None:
        self._remember(time.monotonic(), None)

    def edition(self, context: RequestContext, afresh: bool = False) -> Edition:
        _, known = self._seen
        return _published(self.start_reading(context, POINTER_SECONDS if known and not afresh else 0)())

    def start_reading(self, context: RequestContext, seconds_old: float) -> Callable[[], Edition | None]:
        """Read the pointer unless it was read within `seconds_old`, and return what waits for its edition."""
        now, (seen_at, known) = time.monotonic(), self._seen
        if now - seen_at < (seconds_old if known else min(seconds_old, POINTER_SECONDS)):
            return lambda: known
        read = context.start(_STORE, partial(pointer.live_edition, self._ports.state))

        def wait() -> Edition | None:
            try:
                self._remember(now, edition := read())
            except ServiceError as error:
                if seen_at == -math.inf:
                    raise
                context.faults["edition"] = error
                return known
            return edition

        return wait

    def _remember(self, read_at: float, edition: Edition | None) -> None:
        with self._seeing:
            seen_at, earlier = self._seen
            # A slow read must not bring back what a later one has replaced.
            if read_at >= seen_at:
                self._seen = (read_at, edition)
        if earlier:
            self._close_unless_live(earlier)

    def _close_unless_live(self, edition: Edition) -> None:
        """An open index takes memory, and keeps the edition's text in the temporary folder."""
        _, live = self._seen
        if not live or live.collection != edition.collection:
            self._ports.index.close(edition.collection)

    def _open(self, context: RequestContext, edition: Edition) -> OpenEdition:
        if (opened := self._opened) and opened.edition == edition:
            return opened
        with context.off_the_clock():
            _require_embedder(self._ports, edition)
            load_models(self._ports.for_edition(edition))
            _ = self._ports.blobs, self._ports.index  # Building these imports their SDKs.
        return context.start(_FILES, partial(self._load, edition), context.left())()

    def _load(self, edition: Edition) -> OpenEdition:
        with self._loading:
            if self._opened is None or self._opened.edition != edition:
                self._opened = open_edition(self._ports, edition)
            return self._opened


class Shelf:
    """The books of one installation."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self._ids: tuple[float, list[str]] = (-math.inf, [])
        self._live: dict[str, LiveEdition] = {}

    def choose(self, context: RequestContext, reader: Reader, request: BookRequest, any_will_do: bool = False) -> str:
        named = request.book or self._ports.settings.book
        ids = self.ids(context, likely=named or DEFAULT_BOOK)
        if named and reader.may_read(named) and named not in ids:
            raise UnknownBook(f"There is no book {named}. `askbook books` and GET /books list them.")
        book = named or (DEFAULT_BOOK if len(ids) == 1 else self._implied(context, reader, request, ids, any_will_do))
        if not reader.may_read(book):
            if COURSE_BOOK.fullmatch(book):
                raise Unauthorized("This book belongs to a course. Open it from the link in that course.", ("token",))
            raise Unauthorized("This token is not for that book.", ("token",))
        return book

    def live(self, book: str) -> LiveEdition:
        return self._live.get(book) or self._live.setdefault(book, LiveEdition(for_book(self._ports, book)))

    def ids(self, context: RequestContext, likely: str | None = None) -> list[str]:
        """The books' ids, a second old at most. The `likely` book's pointer is read meanwhile, to save time."""
        now, (read_at, known) = time.monotonic(), self._ids
        if now - read_at < POINTER_SECONDS:
            return known
        read = context.start(_STORE, partial(book_ids, self._ports))
        if expected := self._live.get(likely or ""):
            with suppress(AskbookError):
                expected.edition(context)
        try:
            known = read()
        except ServiceError:
            if not known:
                raise
        self._ids = (now, known)
        for book in self._live.copy().keys() - known:
            if removed := self._live.pop(book, None):
                removed.close()
        return known

    def editions(self, context: RequestContext, ids: list[str], seconds_old: float = 0) -> dict[str, Edition]:
        """The live edition of each book that has one. Reading them closes any that has been replaced or removed."""
        reads = {book: self.live(book).start_reading(context, seconds_old) for book in ids}
        return {book: edition for book, read in reads.items() if (edition := read())}

    def _implied(
        self, context: RequestContext, reader: Reader, request: BookRequest, ids: list[str], any_will_do: bool
    ) -> str:
        editions = self.editions(context, ids, _ADDRESS_SECONDS)
        holding = _holding(editions, request.page_url)
        books = [book for book in holding or editions if reader.may_read(book)] or holding
        if not books or DEFAULT_BOOK in books:
            return DEFAULT_BOOK
        if len(books) > 1 and not any_will_do:
            raise RequestError(f"There are several books: {', '.join(books)}. Choose one with `book`, or --book.")
        return books[0]


def _holding(editions: Mapping[str, Edition], page_url: str | None) -> list[str]:
    """The books with the longest address that the page is under."""
    lengths = {
        book: len(route_of(edition.site)) for book, edition in editions.items() if is_under(page_url, edition.site)
    }
    return [book for book, length in lengths.items() if length == max(lengths.values())]


def is_under(page_url: str | None, site: str) -> bool:
    if not (page_url and site):
        return False
    try:
        hosts = {urlsplit(url).netloc.lower().removeprefix("www.") for url in (page_url, site)}
    except ValueError:
        return False
    return len(hosts - {""}) < 2 and route_of(page_url).startswith(route_of(site))


def _published(edition: Edition | None) -> Edition:
    if edition is None:
        raise EditionError("No book is published yet. Run `askbook ingest SOURCE`, or `askbook publish` for a stack.")
    return edition


def _require_embedder(ports: Ports, edition: Edition) -> None:
    if edition.embedder != (name := ports.for_edition(edition).embedder.name):
        raise EditionError(
            f"The live edition was embedded with {edition.embedder}, but the embedder now is {name}. "
            "Restore the keys and settings that it was published with, or publish the book again."
        )

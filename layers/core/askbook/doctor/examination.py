"""Runs every check, in the order in which the parts depend on each other. Nothing is written."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from askbook.doctor import configuration, providers
from askbook.doctor.findings import CheckWarning, Finding, NotChecked, finding
from askbook.editions.books import book_of, for_book, list_books
from askbook.editions.files import is_intact
from askbook.editions.pointer import read_pointer
from askbook.errors import AskbookError, EditionError, PublishRefused, SettingsError, Unavailable
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.vectors import Search
from askbook.ports import Embedder, Ports
from askbook.publishing.history import last_report
from askbook.serving.live import live_edition, load_lexicon
from askbook.wiring import Wiring, open_stack, wiring_for

Check = tuple[str, Callable[[], str]]

_LONG_PUBLISH = timedelta(hours=2)


def examine(stack_name: str | None) -> Iterator[Finding]:
    """Each finding as soon as it is known."""
    try:
        stack = open_stack(stack_name) if stack_name else None
        ports = Wiring(stack.settings()) if stack else wiring_for(None)
    except AskbookError as error:
        yield Finding(part="stack" if stack_name else "settings", status="failed", detail=str(error))
        return
    examination = Examination(ports, stack_name)
    if stack is None:
        yield finding("settings", partial(configuration.check_variables, os.environ))
    yield from examination.findings()
    if stack:
        yield finding("api", lambda: _check_api(stack.api_url, partial(stack.call, "GET", "/health")))


def _check_api(url: str, health: Callable[[], object]) -> str:
    """The only check made with the function's own role, packages and network."""
    try:
        health()
    except AskbookError as error:
        cause = str(error).partition(" `askbook doctor")[0]
        raise Unavailable(f"{cause} Mend any failure above; otherwise read the query function's log.") from None
    return f"{url}/health answers."


class Examination:
    """Later checks use what earlier ones learned, and are skipped rather than repeat their failures."""

    def __init__(self, ports: Wiring, stack_name: str | None) -> None:
        self._ports = ports
        self._settings = ports.settings
        self._stack_name = stack_name
        self._publish = f"`askbook publish FOLDER --stack {stack_name}`" if stack_name else "`askbook ingest SOURCE`"
        self._failed: set[str] = set()
        self._dimensions: dict[str, int] = {}
        self._page_urls: dict[str, str | None] = {}

    def findings(self) -> Iterator[Finding]:
        for part, check in self._checks():
            found = finding(part, check)
            if found.status == "failed":
                self._failed.add(part)
            yield found

    def key_checks(self) -> Iterator[Check]:
        """The checks that need no store, and so can be made before a deploy."""
        if self._settings.secrets:
            yield "secrets", partial(configuration.check_secrets, self._ports)
        yield "embedder", self._embedder
        yield "reranker", lambda: providers.check_reranker(self._ports.reranker)
        yield from self._generators()
        yield "sign-in", partial(configuration.check_sign_in, self._ports)

    def _checks(self) -> Iterator[Check]:
        yield from self.key_checks()
        yield "storage", self._storage
        yield "index", partial(configuration.check_index, self._ports)
        for ports in self._books():
            yield "edition", partial(_of_book, ports, self._edition)
            yield "last publish", partial(_of_book, ports, self._last_publish)
            if self._stack_name:
                yield "origins", partial(_of_book, ports, self._origins)

    def _books(self) -> list[Ports]:
        """The live books, or else the default book, whose checks then say what is missing."""
        with suppress(AskbookError):
            if live := list_books(self._ports):
                return [for_book(self._ports, book) for book in live]
        return [self._ports]

    def _origins(self, ports: Ports) -> str:
        return configuration.check_origins(self._settings, self._page_urls.get(book_of(ports)))

    def _embedder(self) -> str:
        embedder = self._ports.embedder
        return f"{providers.named(embedder)} gives {self._dimensions_of(embedder):,} dimensions."

    def _dimensions_of(self, embedder: Embedder) -> int:
        """An edition keeps the embedder that made it, which may not be the one that a new edition would get."""
        if embedder.name not in self._dimensions:
            [vector] = embedder.embed(["book"], "search_query", providers.TIMEOUT).vectors
            self._dimensions[embedder.name] = len(vector)
        return self._dimensions[embedder.name]

    def _generators(self) -> Iterator[Check]:
        try:
            generators, verifier = self._ports.generators, self._ports.verifier
        except SettingsError as error:
            yield "generator", partial(_raise, error)
            return
        if not generators:
            reason = f"None, so answers quote the book. For written ones, set {self._ports.keys['gemini_api_key']}."
            yield "generator", partial(_raise, NotChecked(reason))
        for part, generator in zip(("generator", "fallback"), generators, strict=False):
            yield part, partial(providers.check_generator, generator, self._settings.model_timeout)
        # Check only a local verifier. The judge is the generator, which has just been checked.
        if generators and verifier:
            yield "verifier", partial(providers.check_verifier, verifier)

    def _storage(self) -> str:
        settings = self._settings
        read_pointer(self._ports.state)
        self._ports.blobs.sizes("editions/")
        if settings.table and settings.work_bucket:
            return f"The table {settings.table} and the bucket {settings.work_bucket} can be read."
        home = settings.home.expanduser().absolute()
        nearest = next(folder for folder in (home, *home.parents) if os.access(folder, os.F_OK))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise SettingsError(f"{nearest} is not a folder that you may write to. Set ASKBOOK_HOME to one that is.")
        return f"{home} is writable."

    def _edition(self, ports: Ports) -> str:
        self._needs("storage")
        pointer = read_pointer(ports.state)
        if not (pointer and pointer.live):
            raise EditionError(f"No book is published yet. Run {self._publish}.")
        edition = live_edition(ports)
        dimensions = None if "embedder" in self._failed else self._dimensions_of(ports.for_edition(edition).embedder)
        if dimensions not in (None, edition.dimensions):
            raise EditionError(
                f"The live edition has vectors of {edition.dimensions} dimensions, but {edition.embedder} now gives "
                f"{dimensions}. Restore the endpoint that it was published with."
            )
        self._needs("index")
        if not is_intact(ports, edition):
            raise EditionError(
                f"Edition {edition.id} is gone from the index, or incomplete. Run {self._publish}, which rebuilds it "
                "from the cached vectors."
            )
        load_lexicon(ports, edition)
        [hits] = ports.index.search(edition.collection, [Search([1.0] * edition.dimensions, 1)])
        self._page_urls[book_of(ports)] = hits[0].chunk.url if hits else None
        return f"{edition.id} is whole and can be searched: pages {edition.pages:,}, chunks {edition.chunks:,}."

    def _last_publish(self, ports: Ports) -> str:
        self._needs("storage")
        pointer, report = read_pointer(ports.state), last_report(ports)
        if pointer is None or report is None:
            raise NotChecked("There has been none.")
        started = f"Started {report.started_at:%Y-%m-%d %H:%M} UTC"
        if report.status == "failed":
            # On a laptop the author saw it fail. On AWS it may have failed unseen, leaving readers an old book.
            raise (PublishRefused if self._stack_name else CheckWarning)(f"{started}, and failed. {report.error}")
        if pointer.paused:
            raise CheckWarning(f"A rollback has paused automatic publishing. Run {self._publish} to resume.")
        if report.status == "running" and datetime.now(UTC) - report.started_at > _LONG_PUBLISH:
            raise CheckWarning(f"{started}, and never finished. Run {self._publish}, which reuses what it embedded.")
        return f"{started}: {report.status}."

    def _needs(self, part: str) -> None:
        if part in self._failed:
            raise NotChecked(f"Not checked, because the {part} failed.")


def _of_book(ports: Ports, check: Callable[[Ports], str]) -> str:
    """Put a named book's id before whatever the check says."""
    name = "" if book_of(ports) == DEFAULT_BOOK else f"{book_of(ports)}: "
    try:
        return name + check(ports)
    except (AskbookError, CheckWarning, NotChecked) as error:
        error.args = (f"{name}{error}",)
        raise


def _raise(error: Exception) -> str:
    raise error

"""Runs every check, in the order in which the parts depend on each other. Nothing is written."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from askbook.doctor import checks
from askbook.doctor.checks import CheckWarning, NotChecked
from askbook.editions.books import book_of, for_book, list_books
from askbook.editions.pointer import read_pointer
from askbook.errors import AskbookError, EditionError, PublishRefused, RateLimited, SettingsError
from askbook.models.base import Frozen
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.vectors import Search
from askbook.ports import Embedder, Ports
from askbook.publishing.history import last_report
from askbook.publishing.overview import command_to_publish, overview
from askbook.wiring import Wiring, wiring_and_stack

_LONG_PUBLISH = timedelta(hours=2)


class Finding(Frozen):
    """For a warning or a failure, `detail` gives the cause and the remedy."""

    part: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str


def examine(stack_name: str | None) -> Iterator[Finding]:
    """Each finding as soon as it is known."""
    try:
        ports, stack = wiring_and_stack(stack_name)
    except AskbookError as error:
        yield Finding(part="stack" if stack_name else "settings", status="failed", detail=str(error))
        return
    examination = Examination(ports, stack_name)
    yield from examination.findings()
    if stack:
        yield examination.run("api", checks.api, stack.api_url, stack.call)


class Examination:
    """Later checks use what earlier ones learned, and are skipped rather than repeat their failures."""

    def __init__(self, ports: Wiring, stack_name: str | None) -> None:
        self._ports = ports
        self._stack_name = stack_name
        self._failed: set[str] = set()
        self._dimensions: dict[str, int] = {}
        self._page_url: str | None = None

    def findings(self) -> Iterator[Finding]:
        if not self._stack_name:
            yield self.run("settings", checks.variables)
        yield from self.key_findings()
        yield self.run("storage", self._storage)
        yield self.run("index", checks.index, self._ports)
        if self._stack_name and self._ports.keys["qdrant_api_key"].may_exist():
            yield self.run("qdrant key", checks.qdrant_write_key, self._ports)
        books = [DEFAULT_BOOK]  # If no book is live, the checks of the default one say what is missing.
        with suppress(AskbookError):
            books = list(list_books(self._ports)) or books
        for book in books:
            label, self._page_url = "" if book == DEFAULT_BOOK else f"{book}: ", None
            yield self.run("edition", self._edition, for_book(self._ports, book), label=label)
            yield self.run("last publish", self._last_publish, for_book(self._ports, book), label=label)
            if self._stack_name:
                allowed = self._ports.settings.allowed_origins
                yield self.run("origins", checks.origins, allowed, self._page_url, label=label)

    def key_findings(self) -> Iterator[Finding]:
        """Those that need no store, and so can be had before a deploy."""
        ports = self._ports
        if ports.settings.secrets:
            yield self.run("secrets", checks.stored_keys, ports, ports.settings.secrets)
        yield self.run("embedder", self._embedder)
        yield self.run("reranker", checks.reranker, ports)
        yield self.run("generator", checks.first_generator, ports)
        with suppress(SettingsError):  # The generator's finding has it.
            for fallback in ports.generators[1:]:
                yield self.run("fallback", checks.generator, fallback, ports.settings.model_timeout)
            # The judge is the generator, which has just been checked.
            if ports.generators and ports.settings.verifier == "local":
                yield self.run("verifier", checks.verifier, ports)
        yield self.run("sign-in", checks.sign_in, ports)

    def run(self, part: str, check: Callable[..., str], *arguments: Any, label: str = "") -> Finding:
        try:
            return Finding(part=part, status="ok", detail=label + check(*arguments))
        except NotChecked as reason:
            return Finding(part=part, status="skipped", detail=f"{label}{reason}")
        except (CheckWarning, RateLimited) as warning:
            return Finding(part=part, status="warning", detail=f"{label}{warning}")
        except AskbookError as error:
            self._failed.add(part)
            return Finding(part=part, status="failed", detail=f"{label}{error}")

    def _embedder(self) -> str:
        embedder = self._ports.embedder
        return f"{checks.named(embedder)} gives {self._dimensions_of(embedder):,} dimensions."

    def _storage(self) -> str:
        settings = self._ports.settings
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
        self._needs("index")
        found, publish = overview(ports), command_to_publish(self._stack_name, book_of(ports))
        if (edition := found.live) is None:
            raise EditionError(f"No book is published yet. Run {publish}.")
        if found.problem:
            raise EditionError(f"{found.problem} To publish, run {publish}.")
        # An edition keeps the embedder that made it, which may not be the one that a new edition would get.
        dimensions = None if "embedder" in self._failed else self._dimensions_of(ports.for_edition(edition).embedder)
        if dimensions not in (None, edition.dimensions):
            raise EditionError(
                f"The live edition has vectors of {edition.dimensions} dimensions, but {edition.embedder} now gives "
                f"{dimensions}. Restore the endpoint that it was published with."
            )
        [hits] = ports.index.search(edition.collection, [Search([1.0] * edition.dimensions, 1)])
        self._page_url = hits[0].chunk.url if hits else None
        return f"{edition.id} is whole and can be searched: pages {edition.pages:,}, chunks {edition.chunks:,}."

    def _last_publish(self, ports: Ports) -> str:
        self._needs("storage")
        pointer, report = read_pointer(ports.state), last_report(ports)
        if pointer is None or report is None:
            raise NotChecked("There has been none.")
        publish = command_to_publish(self._stack_name, book_of(ports))
        started = f"Started {report.started_at:%Y-%m-%d %H:%M} UTC"
        if report.status == "failed":
            # On a laptop the author saw it fail. On AWS it may have failed unseen, leaving readers an old book.
            raise (PublishRefused if self._stack_name else CheckWarning)(f"{started}, and failed. {report.error}")
        if pointer.paused:
            raise CheckWarning(f"A rollback has paused automatic publishing. Run {publish} to resume.")
        if report.status == "running" and datetime.now(UTC) - report.started_at > _LONG_PUBLISH:
            raise CheckWarning(f"{started}, and never finished. Run {publish}, which reuses what it embedded.")
        return f"{started}: {report.status}."

    def _dimensions_of(self, embedder: Embedder) -> int:
        """One call for each model, however many books use it."""
        if embedder.name not in self._dimensions:
            self._dimensions[embedder.name] = len(embedder.embed(["book"], "search_query", checks.TIMEOUT).vectors[0])
        return self._dimensions[embedder.name]

    def _needs(self, part: str) -> None:
        if part in self._failed:
            raise NotChecked(f"Not checked, because the {part} failed.")

"""Finds the edition of one book that a request is answered from."""

import threading
import time
from dataclasses import dataclass
from functools import partial

from pydantic import ValidationError

from askbook.editions import pointer
from askbook.editions.outline import load_config, load_outline
from askbook.errors import CollectionMissing, EditionError, ServiceError
from askbook.languages import Lexicon
from askbook.models.config import BookConfig
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.serving.loading import load_models
from askbook.serving.resilience.context import RequestContext
from askbook.serving.scope.view import Contents

POINTER_SECONDS = 1.0
STORE = "store of editions"


@dataclass(frozen=True)
class OpenEdition:
    """`ports` are the book's own, with the models that made this edition."""

    ports: Ports
    edition: Edition
    lexicon: Lexicon
    contents: Contents
    config: BookConfig


def live_edition(ports: Ports) -> Edition:
    """The live edition, if these ports can serve it."""
    edition = _published(ports)
    _require_embedder(ports, edition)
    return edition


def open_edition(ports: Ports, edition: Edition) -> OpenEdition:
    lexicon, config = load_lexicon(ports, edition), load_config(ports.blobs, edition)
    contents = Contents(load_outline(ports.blobs, edition), config)
    return OpenEdition(ports.for_edition(edition), edition, lexicon, contents, config)


def load_lexicon(ports: Ports, edition: Edition) -> Lexicon:
    try:
        return Lexicon.model_validate_json(ports.blobs.get(edition.lexicon_key) or b"")
    except ValidationError:
        raise CollectionMissing(
            f"The word list of edition {edition.id} is missing or damaged. Publish the book again."
        ) from None


class LiveEdition:
    """The live edition as one process knows it: a second old at most, or the last seen while State is unreachable."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self._seen: tuple[float, Edition | None] = (float("-inf"), None)
        self._pinned: OpenEdition | None = None
        self._seeing = threading.Lock()
        self._loading = threading.Lock()

    def pin(self, context: RequestContext, afresh: bool = False) -> OpenEdition:
        edition = self.edition(context, afresh)
        pinned = self._pinned
        if pinned and pinned.edition == edition:
            return pinned
        with context.off_the_clock():
            _require_embedder(self._ports, edition)
            load_models(self._ports.for_edition(edition))
            _ = self._ports.blobs, self._ports.index  # Building these imports their SDKs.
        try:
            return context.start("store of files", partial(self._load, edition), context.left())()
        except CollectionMissing:
            if afresh:
                raise
        # It may have been replaced and swept since the pointer was read.
        return self.pin(context, afresh=True)

    def edition(self, context: RequestContext, afresh: bool = False) -> Edition:
        now, (seen_at, known) = time.monotonic(), self._seen
        if known and not afresh and now - seen_at < POINTER_SECONDS:
            return known
        try:
            edition = context.start(STORE, partial(_published, self._ports))()
        except EditionError:
            self._remember(now, None)
            raise
        except ServiceError as error:
            if known is None:
                raise
            context.faults["edition"] = error
            return known
        self._remember(now, edition)
        return edition

    def _remember(self, read_at: float, edition: Edition | None) -> None:
        with self._seeing:
            # A slow read must not bring back what a later one has replaced.
            if read_at >= self._seen[0]:
                self._seen = (read_at, edition)

    def _load(self, edition: Edition) -> OpenEdition:
        with self._loading:
            if self._pinned is None or self._pinned.edition != edition:
                self._pinned = open_edition(self._ports, edition)
            return self._pinned


def _published(ports: Ports) -> Edition:
    edition = pointer.live_edition(ports.state)
    if edition is None:
        raise EditionError("No book is published yet. Run `askbook ingest SOURCE`, or `askbook publish` for a stack.")
    return edition


def _require_embedder(ports: Ports, edition: Edition) -> None:
    if edition.embedder != (name := ports.for_edition(edition).embedder.name):
        raise EditionError(
            f"The live edition was embedded with {edition.embedder}, but the embedder now is {name}. "
            "Restore the keys and settings that it was published with, or publish the book again."
        )

"""The one place that builds adapters. Each is imported and built on first use."""

import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast

from askbook.adapters.keys import ServiceKey
from askbook.adapters.providers import PROVIDERS
from askbook.errors import SettingsError
from askbook.models.editions import Edition
from askbook.models.verdicts import Verifier
from askbook.ports import Blobs, Embedder, EmbedderSpec, Fetcher, Generator, Index, Overrides, Reranker, State
from askbook.settings import Settings, load_settings
from askbook.wiring import providers, stores
from askbook.wiring.stores import aws_control, bucket, open_stack

if TYPE_CHECKING:
    from askbook.adapters.aws.stack import Stack

__all__ = ["Wiring", "aws_control", "bucket", "open_stack", "wiring_and_stack", "wiring_for"]

T = TypeVar("T")


class Wiring:
    """The ports that the settings choose, except those given: `Wiring(settings, embedder=mine)`."""

    def __init__(self, settings: Settings, **overrides: Unpack[Overrides]) -> None:
        self.settings = settings
        self._overrides = overrides
        self._choose_embedder: Callable[[Settings, providers.Keys], EmbedderSpec] = partial(
            providers.embedder_spec, language=settings.language or "en", multilingual=bool(settings.multilingual)
        )
        self._built: dict[str, Any] = {}
        self._building = threading.RLock()

    def replace(self, **overrides: Unpack[Overrides]) -> "Wiring":
        """A copy with these ports in place of its own. The two share the other ports."""
        other = copy(self)
        other._overrides = self._overrides | overrides
        return other

    def for_language(self, language: str, multilingual: bool = False) -> "Wiring":
        other = copy(self)
        other._choose_embedder = partial(providers.embedder_spec, language=language, multilingual=multilingual)
        return other

    def for_edition(self, edition: Edition) -> "Wiring":
        other = copy(self)
        other._choose_embedder = partial(providers.edition_spec, edition=edition)
        return other

    def secret(self, field: str) -> str | None:
        return self.keys[field].get()

    @property
    def keys(self) -> dict[str, ServiceKey]:
        return self._once("keys", lambda: stores.keys(self.settings))

    @property
    def embedder_spec(self) -> EmbedderSpec:
        spec = self._choose_embedder(self.settings, self.keys)
        return replace(spec, name=(self._overrides.get("embedder") or spec).name)

    @property
    def chunking_spec(self) -> EmbedderSpec:
        """The embedder that chunks must fit. It is chosen without the stored keys, which that stage may not read."""
        keys = stores.keys(self.settings.model_copy(update={"secrets": None}))
        return providers.embedder_spec(self.settings, keys, "en", multilingual=False)

    @property
    def embedder(self) -> Embedder:
        if "embedder" in self._overrides:
            return self._overrides["embedder"]
        spec = self.embedder_spec
        return cast(Embedder, self._model("Embedder", spec.provider, spec.name))

    @property
    def reranker(self) -> Reranker | None:
        if "reranker" in self._overrides:
            return self._overrides["reranker"]
        choice = providers.reranker_for(self.settings, self.keys, self.embedder_spec)
        return self._model("Reranker", *choice) if choice else None

    @property
    def generators(self) -> tuple[Generator, ...]:
        """In order of preference. Read it for each request, since a key may be stored after the process starts."""
        if "generators" in self._overrides:
            return self._overrides["generators"]
        return tuple(self._model("Generator", *each) for each in providers.writers(self.settings, self.keys).items())

    @property
    def verifier(self) -> Verifier | None:
        """The local one, if the settings choose it. The judge is a generator."""
        return self._once("verifier", self._local_verifier)

    @property
    def index(self) -> Index:
        return self._once("index", lambda: stores.index(self.settings, self.keys))

    @property
    def blobs(self) -> Blobs:
        return self._once("blobs", lambda: stores.blobs(self.settings))

    @property
    def state(self) -> State:
        return self._once("state", lambda: stores.state(self.settings))

    @property
    def fetcher(self) -> Fetcher:
        return self._once("fetcher", stores.fetcher)

    def import_sdks(self, every: bool) -> None:
        """Import the SDKs that the keys call for, or else, without reading a key, `every` one that is installed."""
        used = PROVIDERS if every else {self.embedder_spec.provider, *providers.writers(self.settings, self.keys)}
        for provider in used:
            with suppress(SettingsError):  # The first request says how to install it.
                providers.module_of(provider)
        if every or self.keys["qdrant_url"].may_exist():
            import_module("askbook.adapters.index.qdrant_server")
        if every or not self.keys["qdrant_url"].may_exist():
            import_module("askbook.adapters.index.edge.index")

    def _model(self, *choice: str) -> Any:
        return self._once(" ".join(choice), lambda: providers.build(self.settings, self.keys, *choice))

    def _local_verifier(self) -> Verifier | None:
        if self.settings.verifier != "local":
            return None
        if self.settings.deployed:
            raise SettingsError("The local verifier does not run on AWS. Set ASKBOOK_VERIFIER to judge or off.")
        from askbook.adapters.providers.local.verifier import LocalVerifier

        return LocalVerifier()

    def _once(self, name: str, build: Callable[[], T]) -> T:
        """Builds a port once even when threads race, which `cached_property` does not promise."""
        with self._building:
            if name not in self._overrides and name not in self._built:
                self._built[name] = build()
        return cast(T, (self._built | dict(self._overrides))[name])


def wiring_for(stack_name: str | None) -> Wiring:
    """The ports of a deployed stack, or else those that the environment chooses."""
    return wiring_and_stack(stack_name)[0]


def wiring_and_stack(stack_name: str | None) -> tuple[Wiring, "Stack | None"]:
    """For a command that also calls the stack, which is then looked up only once."""
    stack = open_stack(stack_name) if stack_name else None
    return Wiring(stack.settings() if stack else load_settings()), stack

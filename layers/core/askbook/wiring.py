"""The one place that builds adapters. Each is imported and built on first use."""

import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic, TypeVar

from askbook.adapters.keys import Key
from askbook.errors import SettingsError
from askbook.ports import Blobs, Embedder, Fetcher, Generator, Index, Reranker, State
from askbook.settings import Settings, load_settings, variable_name

if TYPE_CHECKING:
    from askbook.adapters.aws_control import Control
    from askbook.adapters.aws_stack import Stack

T = TypeVar("T")

_KEY_FIELDS = ("cohere_api_key", "gemini_api_key", "openai_api_key", "qdrant_url", "qdrant_api_key")


class _Computed(Generic[T]):
    """A property that assignment replaces, so that a caller can bring a port of its own."""

    def __init__(self, build: Callable[["Wiring"], T]) -> None:
        self._build = build

    def __get__(self, wiring: "Wiring", owner: type) -> T:
        return self._build(wiring)


class _Once(_Computed[T]):
    """Built once even when threads race, which `cached_property` does not promise."""

    def __get__(self, wiring: "Wiring", owner: type) -> T:
        name = self._build.__name__
        with wiring._building:
            if name not in vars(wiring):
                vars(wiring)[name] = self._build(wiring)
        built: T = vars(wiring)[name]
        return built


class Wiring:
    """The ports that the settings choose."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._building = threading.RLock()

    @_Once
    def keys(self) -> dict[str, Key]:
        """By the name of the setting."""
        read_stored = None
        if self.settings.secrets:
            from askbook.adapters.aws_secrets import secret_reader

            read_stored = secret_reader(self.settings.secrets)
        return {field: Key(self.settings, field, read_stored) for field in _KEY_FIELDS}

    @_Once
    def embedder(self) -> Embedder:
        spec = self.settings.embedder_spec
        if spec.provider == "cohere":
            from askbook.adapters.cohere_models import CohereEmbedder

            return CohereEmbedder(self.settings, self.keys["cohere_api_key"])
        if spec.provider == "openai":
            _require_openai()
            from askbook.adapters.openai_models import OpenAIEmbedder

            return OpenAIEmbedder(self.settings, self.keys["openai_api_key"])
        if self.settings.deployed:
            raise SettingsError("The local embedder does not run on AWS. Set ASKBOOK_EMBEDDER to cohere or openai.")
        from askbook.adapters.local_embedder import LocalEmbedder

        return LocalEmbedder()

    @_Once
    def reranker(self) -> Reranker | None:
        if not self.settings.rerank:
            return None
        key = self.keys["cohere_api_key"]
        if self.settings.embedder_spec.provider == "cohere" or (self.settings.embedder != "local" and key.may_exist()):
            from askbook.adapters.cohere_models import CohereReranker

            return CohereReranker(self.settings, key)
        if self.settings.deployed:
            return None
        from askbook.adapters.local_reranker import LocalReranker

        return LocalReranker()

    @_Computed
    def generators(self) -> tuple[Generator, ...]:
        """In order of preference. Read it for each request, since a key may be stored after the process starts."""
        gemini = (self._gemini,) if self.keys["gemini_api_key"].may_exist() else ()
        return (*gemini, self._openai) if self.settings.openai_model else gemini

    @_Once
    def _gemini(self) -> Generator:
        from askbook.adapters.gemini import GeminiGenerator

        return GeminiGenerator(self.settings, self.keys["gemini_api_key"])

    @_Once
    def _openai(self) -> Generator:
        _require_openai()
        from askbook.adapters.openai_models import OpenAIGenerator

        return OpenAIGenerator(self.settings, self.keys["openai_api_key"])

    @_Once
    def index(self) -> Index:
        if self.settings.qdrant_url or self.settings.deployed:
            from askbook.adapters.qdrant_server import QdrantServer

            return QdrantServer(self.keys["qdrant_url"], self.keys["qdrant_api_key"])
        from askbook.adapters.embedded_index import EmbeddedIndex

        return EmbeddedIndex(self.settings.home.expanduser() / "index")

    @_Once
    def blobs(self) -> Blobs:
        if self.settings.work_bucket:
            return bucket(self.settings.work_bucket)
        self._refuse_if_deployed("work_bucket")
        from askbook.adapters.folder_blobs import FolderBlobs

        return FolderBlobs(self.settings.home.expanduser() / "blobs")

    @_Once
    def state(self) -> State:
        if self.settings.table:
            from askbook.adapters.dynamo_state import DynamoState

            return DynamoState(self.settings.table)
        self._refuse_if_deployed("table")
        from askbook.adapters.sqlite_state import SqliteState

        return SqliteState(self.settings.home.expanduser() / "state.sqlite")

    @_Once
    def fetcher(self) -> Fetcher:
        from askbook.adapters.web import WebFetcher

        return WebFetcher()

    def _refuse_if_deployed(self, field: str) -> None:
        if self.settings.deployed:
            raise SettingsError(f"{variable_name(field)} is not set, and AWS has no local store. Set it.")


def bucket(name: str) -> Blobs:
    from askbook.adapters.s3_blobs import S3Blobs

    return S3Blobs(name)


def aws_control() -> "Control":
    from askbook.adapters.aws_control import Control

    return Control()


def preload(settings: Settings) -> None:
    """Import the SDKs that answering needs on AWS. Lambda's init has more CPU than its first request."""
    modules = ["aws_secrets", "dynamo_state", "s3_blobs", "qdrant_server", "cohere_models", "gemini"]
    if (settings.openai_model or settings.embedder == "openai") and find_spec("openai"):
        modules.append("openai_models")
    for module in modules:
        import_module(f"askbook.adapters.{module}")


def open_stack(name: str) -> "Stack":
    from askbook.adapters.aws_stack import Stack

    return Stack(name)


def wiring_for(stack_name: str | None) -> Wiring:
    """The ports of a deployed stack, or else those that the environment chooses."""
    return Wiring(open_stack(stack_name).settings() if stack_name else load_settings())


def _require_openai() -> None:
    if find_spec("openai") is None:
        raise SettingsError(
            "An OpenAI-compatible model is configured, but the `openai` package is missing. Install askbook's "
            "`openai` extra; for a stack, see docs/deploy.md."
        )

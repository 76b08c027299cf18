"""One package for each provider of models.

Its `__init__` holds the provider's facts (limits, score scales, prices) and imports no SDK, so every Lambda function
can read them. Prices are as listed in December 2026; ASKBOOK_PRICES adds to them and corrects them.
"""

from collections.abc import Callable
from dataclasses import dataclass

from askbook.adapters.keys import Key
from askbook.ports import Embedder, EmbedderSpec, Generator
from askbook.settings import Settings


@dataclass(frozen=True)
class Embedding:
    """`spec` describes the configured model; its flag asks for one that reads any language.

    `models` is needed only by editions that were stored without their provider's name.
    """

    spec: Callable[[Settings, bool], EmbedderSpec]
    build: Callable[[Settings, EmbedderSpec, Key], Embedder]
    models: tuple[str, ...] = ()


@dataclass(frozen=True)
class Generation:
    build: Callable[[Settings, Key], Generator]
    is_on: Callable[[Settings, Key], bool] = lambda settings, key: key.may_exist()


@dataclass(frozen=True)
class Provider:
    """A hosted service that embeds, writes answers, or both. `wiring.providers.PROVIDERS` lists them.

    `key` is the setting or the variable that holds its key. `preload` imports its SDK.
    """

    key: str
    embedding: Embedding | None = None
    writing: Generation | None = None
    needs_key: Callable[[Settings], bool] = lambda settings: True
    preload: Callable[[], object] = lambda: None

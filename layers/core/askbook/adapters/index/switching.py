"""A stack's index. Its Qdrant URL is a stored key, which may be added or removed while its functions run."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from askbook.adapters.keys import ServiceKey
from askbook.errors import CollectionMissing
from askbook.ports import Index

_READS = ("count", "search", "in_order", "fetch")


class SwitchingIndex:
    """Passes each call to the server if a URL is stored, and otherwise to Qdrant Edge. Each is built on first use.

    Once a URL is stored, an edition in Edge goes on answering. It no longer passes `verify`, so the next publish or
    daily check rebuilds it on the server.
    """

    def __init__(self, url: ServiceKey, server: Callable[[], Index], edge: Callable[[], Index]) -> None:
        self._url = url
        self._server, self._edge = cache(server), cache(edge)

    def __getattr__(self, method: str) -> Any:
        if method in _READS:
            return partial(self._read, method)
        return getattr(self._server() if self._url.get() else self._edge(), method)

    def collections(self) -> list[str]:
        return sorted({name for index in self._in_use() for name in index.collections()})

    def drop(self, collection: str) -> None:
        for index in self._in_use():
            index.drop(collection)

    def close(self, collection: str) -> None:
        if self._edge.cache_info().currsize:
            self._edge().close(collection)

    def _in_use(self) -> list[Index]:
        return [self._server(), self._edge()] if self._url.get() else [self._edge()]

    def _read(self, method: str, *arguments: Any, **named: Any) -> Any:
        if self._url.get():
            with suppress(CollectionMissing):
                return getattr(self._server(), method)(*arguments, **named)
        return getattr(self._edge(), method)(*arguments, **named)

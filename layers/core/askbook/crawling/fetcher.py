"""What the crawler needs from the network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Response:
    """Header names are in lower case. `body` is None if it was over the limit."""

    status: int
    headers: Mapping[str, str]
    body: bytes | None


class Fetcher(Protocol):
    def get(self, url: str, headers: Mapping[str, str], max_bytes: int, timeout: float) -> Response:
        """One request, with no redirect followed. No reply, or no whole reply within `timeout`, raises Unavailable."""

"""HTTP for the crawler."""

import time
from collections.abc import Mapping

import httpx

from askbook.errors import SourceError, Unavailable
from askbook.ports import Response


class WebFetcher:
    def __init__(self) -> None:
        self._client = httpx.Client(follow_redirects=False)

    def get(self, url: str, headers: Mapping[str, str], max_bytes: int, timeout: float) -> Response:
        deadline = time.monotonic() + timeout
        try:
            with self._client.stream("GET", url, headers=headers, timeout=timeout) as response:
                return Response(response.status_code, dict(response.headers), _body(response, max_bytes, deadline))
        except httpx.TimeoutException:
            raise Unavailable(
                f"{url} did not answer in time. Check the site, or raise ASKBOOK_CRAWL_TIMEOUT."
            ) from None
        except httpx.HTTPError as error:
            raise Unavailable(
                f"Could not download {url}: {str(error).rstrip('.')}. Check the address, and that the site is up."
            ) from None
        except (httpx.InvalidURL, UnicodeError) as error:
            raise SourceError(f"{url} is not a valid address: {error}. Correct it.") from None


def _body(response: httpx.Response, max_bytes: int, deadline: float) -> bytes | None:
    """The client's own timeout is for each read, so a server that drips bytes would never meet it."""
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > max_bytes:
            return None
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("The body came too slowly.")
    return bytes(body)

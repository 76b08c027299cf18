"""HTTP for the crawler."""

import asyncio
import gzip
import io
import threading
import zlib
from collections.abc import Mapping
from functools import cache

import httpx

from askbook.errors import SourceError, Unavailable
from askbook.ports import Response

# The most times that a reply may be compressed. Twice happens behind a proxy; many times is a decompression bomb.
_MOST_ENCODINGS = 3


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="askbook-web", daemon=True).start()
    return loop


class WebFetcher:
    """Uses httpx's asynchronous client, because only asyncio can put a deadline on a whole request.

    The client's own timeout is for each read, so a server that sends a byte at a time would never meet it.
    """

    def __init__(self) -> None:
        self._client = httpx.AsyncClient(follow_redirects=False, timeout=None, headers={"Accept-Encoding": "gzip"})

    def get(self, url: str, headers: Mapping[str, str], max_bytes: int, timeout: float) -> Response:
        request = asyncio.wait_for(self._get(url, headers, max_bytes), timeout)
        try:
            return asyncio.run_coroutine_threadsafe(request, _event_loop()).result()
        except TimeoutError:
            raise Unavailable(
                f"{url} did not answer in time. Check the site, or raise ASKBOOK_CRAWL_TIMEOUT."
            ) from None
        except (httpx.HTTPError, OSError, EOFError, zlib.error) as error:
            raise Unavailable(
                f"Could not download {url}: {str(error).rstrip('.') or 'the connection broke'}. "
                "Check the address, and that the site is up."
            ) from None
        except (httpx.InvalidURL, UnicodeError, OverflowError) as error:
            raise SourceError(f"{url} is not a valid address: {error}. Correct it.") from None

    async def _get(self, url: str, headers: Mapping[str, str], max_bytes: int) -> Response:
        async with self._client.stream("GET", url, headers=headers) as response:
            return Response(response.status_code, dict(response.headers), await _body(response, max_bytes))


async def _body(response: httpx.Response, max_bytes: int) -> bytes | None:
    """None if it is over the limit, packed or unpacked. The client would unpack it with no limit."""
    names = [name.lower() for name in response.headers.get_list("content-encoding", split_commas=True)]
    encodings = [name for name in names if name in ("gzip", "x-gzip", "deflate")]
    if len(encodings) > _MOST_ENCODINGS:
        raise httpx.DecodingError(f"it is compressed {len(encodings)} times over")
    received = io.BytesIO()
    async for piece in response.aiter_raw():
        received.write(piece)
        if received.tell() > max_bytes:
            return None
    body = received.getvalue()
    for encoding in reversed(encodings):
        if body and len(body := _unpacked(body, encoding, max_bytes + 1)) > max_bytes:
            return None
    return body


def _unpacked(data: bytes, encoding: str, most: int) -> bytes:
    if encoding != "deflate":
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(most)
    stream = zlib.decompressobj()
    unpacked = stream.decompress(data, most)
    if not stream.eof and len(unpacked) < most:
        raise EOFError("the compressed reply is cut short")
    return unpacked

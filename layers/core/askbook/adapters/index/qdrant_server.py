"""The index on a Qdrant server, or in Qdrant Cloud."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache

import httpx
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from askbook.adapters.keys import ServiceKey
from askbook.adapters.providers.hosted import POOL
from askbook.errors import AskbookError, BadReply, CollectionMissing, RateLimited, Rejected, Unavailable
from askbook.models.book import Chunk
from askbook.models.vectors import DENSE, SPARSE, Engine, Hit, Point, Ranges, Search, Sparse, Vector

_WRITE_TIMEOUT = 30
_HNSW_EF = 128
# Qdrant Cloud's strict mode refuses to filter or order by a field that has no index.
_INDEXED = {"addresses": models.PayloadSchemaType.KEYWORD, "position": models.PayloadSchemaType.INTEGER}
_LIMITED = "Qdrant is limiting the rate of calls. Wait a minute."
_IDLE_HINT = "a free cluster is suspended after a week of idleness and deleted after four"


@lru_cache(maxsize=2)
def _client(url: str, key: str | None) -> QdrantClient:
    return QdrantClient(
        url,
        api_key=key,
        timeout=_WRITE_TIMEOUT,
        check_compatibility=False,
        cloud_inference=True,  # Only vectors are sent. Without this, each number is inspected for text to embed.
        limits=httpx.Limits(**POOL),
    )


class QdrantServer:
    """Reads are sent with `read_key` if there is one, so a process that only answers needs no key that can write."""

    def __init__(self, url: ServiceKey, key: ServiceKey, read_key: ServiceKey) -> None:
        self._url = url
        self._key = key
        self._read_key = read_key

    def create(self, collection: str, dimensions: int) -> None:
        with self._calling(collection) as client:
            try:
                client.create_collection(
                    collection,
                    vectors_config={DENSE: models.VectorParams(size=dimensions, distance=models.Distance.COSINE)},
                    sparse_vectors_config={SPARSE: models.SparseVectorParams(modifier=models.Modifier.IDF)},
                    hnsw_config=models.HnswConfigDiff(m=16, ef_construct=100),
                )
            except UnexpectedResponse as error:
                if error.status_code not in (400, 409) or not client.collection_exists(collection):
                    raise
            for field, schema in _INDEXED.items():  # Even for an existing collection: a crash may have skipped it.
                client.create_payload_index(collection, field, schema)

    def upsert(self, collection: str, points: Sequence[Point]) -> None:
        with self._calling(collection) as client:
            if client.upsert(collection, list(map(_struct, points)), wait=True).status != models.UpdateStatus.COMPLETED:
                raise Unavailable("Qdrant did not finish a write in time. Try again soon.")

    def finish(self, collection: str) -> Engine:
        return Engine("qdrant-server")

    def verify(self, collection: str) -> int:
        return self.count(collection, _WRITE_TIMEOUT)

    def count(self, collection: str, timeout: float = 10) -> int:
        with self._calling(collection, reading=True) as client:
            return client.count(collection, exact=True, timeout=_whole(timeout)).count

    def search(self, collection: str, searches: Sequence[Search], timeout: float = 10) -> list[list[Hit]]:
        requests = {place: _request(search) for place, search in enumerate(searches) if not search.finds_nothing}
        hits: list[list[Hit]] = [[] for _ in searches]
        if requests:
            with self._calling(collection, reading=True) as client:
                replies = client.query_batch_points(collection, list(requests.values()), timeout=_whole(timeout))
                for place, reply in zip(requests, replies, strict=True):
                    hits[place] = [Hit(Chunk.model_validate(point.payload), point.score) for point in reply.points]
        return hits

    def in_order(
        self, collection: str, address: str | None, within: Ranges | None, limit: int, timeout: float = 10
    ) -> list[Chunk]:
        if limit < 1 or within == ():
            return []
        with self._calling(collection, reading=True) as client:
            where = _filter(address, within)
            found, _ = client.scroll(collection, where, limit, order_by="position", timeout=_whole(timeout))
            return [Chunk.model_validate(point.payload) for point in found]

    def fetch(self, collection: str, chunk_ids: Sequence[str], timeout: float = 10) -> list[Chunk]:
        with self._calling(collection, reading=True) as client:
            found = client.retrieve(collection, chunk_ids, timeout=_whole(timeout))
            chunks = {point.id: Chunk.model_validate(point.payload) for point in found}
        return [chunks[chunk_id] for chunk_id in chunk_ids if chunk_id in chunks]

    def collections(self) -> list[str]:
        with self._calling() as client:
            return sorted(collection.name for collection in client.get_collections().collections)

    def drop(self, collection: str) -> None:
        with suppress(CollectionMissing), self._calling(collection) as client:
            client.delete_collection(collection)

    def close(self, collection: str) -> None:
        pass

    @contextmanager
    def _calling(self, collection: str | None = None, reading: bool = False) -> Iterator[QdrantClient]:
        key = self._read_key if reading and self._read_key.get() else self._key
        client = _client(self._url.require(), key.get())
        try:
            yield client
        except UnexpectedResponse as error:
            raise self._refusal(error, collection, key) from None
        except QdrantException as error:  # A 429 with Retry-After, whether or not the client could read that.
            raise RateLimited(_LIMITED, getattr(error, "retry_after_s", None)) from None
        except ResponseHandlingException as error:
            if isinstance(error.source, ValueError):
                raise self._not_qdrant() from None
            raise Unavailable(
                f"Cannot reach Qdrant ({type(error.source).__name__}). Check {self._url}, whose port is 6333 unless "
                f"it names one, and that the server is running: {_IDLE_HINT}."
            ) from None
        except (AssertionError, ValueError):  # The client asserts that a reply has a result.
            raise self._not_qdrant() from None

    def _not_qdrant(self) -> BadReply:
        return BadReply(f"Qdrant's reply is malformed. Check that {self._url} leads to a Qdrant server.")

    def _refusal(self, error: UnexpectedResponse, collection: str | None, key: ServiceKey) -> AskbookError:
        status, said = error.status_code or 0, None
        with suppress(ValueError, LookupError, TypeError):
            said = json.loads(error.content)["status"]["error"]
        if status in (401, 403):
            return Rejected(_why_denied(key))
        if status == 404 and said and collection:
            return CollectionMissing(f"Qdrant has no collection {collection}. Publish again to rebuild it.")
        if status == 404:  # Not Qdrant's own 404, but a proxy's.
            return Rejected(f"No Qdrant server is at {self._url}. Check it: {_IDLE_HINT}.")
        if status == 429:
            return RateLimited(_LIMITED)
        if status == 507:
            return Rejected("Qdrant's disk is full. Delete collections that you do not need, or enlarge the cluster.")
        if status >= 500 or status == 408:
            return Unavailable(f"Qdrant failed with status {status}{key.quote(said)}. Try again soon.")
        return Rejected(f"Qdrant refused the request with status {status}{key.quote(said)}. Run `askbook doctor`.")


def _why_denied(key: ServiceKey) -> str:
    expiry = key.expiry()
    if expiry and expiry < datetime.now(UTC):
        return f"The Qdrant key expired on {expiry:%Y-%m-%d}. Make a new one, and put it in {key}."
    return f"Qdrant denied access. Put a key that may read collections, and manage them to publish, in {key}."


def _whole(timeout: float) -> int:
    return max(1, math.ceil(timeout))


def _named(vector: Vector | Sparse) -> tuple[str, list[float] | models.SparseVector]:
    if isinstance(vector, Sparse):
        return SPARSE, models.SparseVector(indices=list(vector.indices), values=list(vector.values))
    return DENSE, list(map(float, vector))


def _filter(address: str | None, within: Ranges | None) -> models.Filter | None:
    if address is None and within is None:
        return None
    bounds = [models.Range(gte=each.start, lt=each.stop) for each in within or ()]
    return models.Filter(
        must=None
        if address is None
        else [models.FieldCondition(key="addresses", match=models.MatchValue(value=address))],
        should=[models.FieldCondition(key="position", range=each) for each in bounds] or None,
    )


def _struct(point: Point) -> models.PointStruct:
    vectors = dict([_named(point.dense), _named(point.sparse)])
    return models.PointStruct(id=point.chunk.chunk_id, vector=vectors, payload=point.chunk.model_dump(mode="json"))


def _request(search: Search) -> models.QueryRequest:
    using, query = _named(search.vector)
    return models.QueryRequest(
        query=models.NearestQuery(nearest=query),
        using=using,
        limit=search.limit,
        filter=_filter(search.address, search.within),
        params=models.SearchParams(hnsw_ef=_HNSW_EF) if using == DENSE else None,
        with_payload=True,
    )

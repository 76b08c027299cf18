"""Cohere's embedder and reranker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import httpx
from cohere import ClientV2
from cohere.core import ApiError, ParsingError

from askbook.adapters.keys import Key
from askbook.adapters.providers.cohere import COSINE_SCALE, PRICES, RERANK_SCALE, SEARCH_UNIT_PRICE
from askbook.adapters.providers.failures import KEEP_ALIVE_SECONDS, Service, warm
from askbook.errors import ServiceError
from askbook.models.vectors import Embedded, InputType, Reranked
from askbook.ports import TIMEOUT, EmbedderSpec, Price
from askbook.settings import Settings

_DIMENSIONS = {"embed-english-v3.0": 1024, "embed-multilingual-v3.0": 1024}


@lru_cache(maxsize=2)
def _client(url: str | None, key: str) -> ClientV2:
    """Shared, so that a rerank uses the connection that the embedding opened."""
    http = httpx.Client(limits=httpx.Limits(max_connections=100, keepalive_expiry=KEEP_ALIVE_SECONDS))
    return ClientV2(key, base_url=url, max_retries=0, httpx_client=http)


class CohereEmbedder:
    provider = "cohere"
    scale = COSINE_SCALE

    def __init__(self, settings: Settings, spec: EmbedderSpec, key: Key) -> None:
        self.name = spec.name
        self.price = PRICES.get(self.name, Price())
        self._url = settings.cohere_url
        self._spec = spec
        self._cohere = Service("Cohere", key, "CO_API_URL", self.name, "ASKBOOK_EMBED_MODEL")

    def load(self) -> None:
        warm(lambda: _client(self._url, self._cohere.key.require()), essential=True)

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        if not texts:
            return Embedded([])
        documents = input_type == "search_document"
        client = _client(self._url, self._cohere.key.require())
        with _errors(self._cohere, timeout, may_be_too_long=documents and self._only_length_can_fail(texts)):
            reply = client.embed(
                model=self.name,
                input_type=input_type,
                texts=list(texts),
                embedding_types=["float"],
                truncate="NONE" if documents else "END",
                request_options={"timeout": timeout},
            )
            vectors = reply.embeddings.float_ or []
            self._cohere.check_vectors(vectors, len(texts), _DIMENSIONS.get(self.name))
            return Embedded(vectors, _billed(reply.meta, "input_tokens"))

    def _only_length_can_fail(self, texts: Sequence[str]) -> bool:
        """Cohere has no error code for an overlong text, so rule out the other causes of a 400."""
        longest = max(len(text.encode()) for text in texts)
        return len(texts) <= self._spec.batch and all(texts) and longest > self._spec.max_tokens - 2


class CohereReranker:
    provider = "cohere"
    scale = RERANK_SCALE

    def __init__(self, settings: Settings, key: Key) -> None:
        self.name = settings.rerank_model
        self.price = PRICES.get(self.name, Price())
        self._url = settings.cohere_url
        self._cohere = Service("Cohere", key, "CO_API_URL", self.name, "ASKBOOK_RERANK_MODEL")

    def load(self) -> None:
        warm(lambda: _client(self._url, self._cohere.key.require()))

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked:
        scores = [0.0] * len(documents)
        sent = [place for place, document in enumerate(documents) if document.strip()]  # A blank one is a 400.
        if not sent or not query.strip():
            return Reranked(scores)
        client = _client(self._url, self._cohere.key.require())
        with _errors(self._cohere, timeout):
            reply = client.rerank(
                model=self.name,
                query=query,
                documents=[documents[place] for place in sent],
                request_options={"timeout": timeout},
            )
            if sorted(result.index for result in reply.results) != list(range(len(sent))):
                raise self._cohere.bad_reply("does not score each document once")
            for result in reply.results:
                if not 0 <= result.relevance_score <= 1:
                    raise self._cohere.bad_reply("has a score outside 0 to 1")
                scores[sent[result.index]] = result.relevance_score
            tokens = _billed(reply.meta, "input_tokens")
            return Reranked(scores, tokens, 0.0 if tokens else _billed(reply.meta, "search_units") * SEARCH_UNIT_PRICE)


def _billed(meta: object, unit: str) -> int:
    return int(getattr(getattr(meta, "billed_units", None), unit, None) or 0)


@contextmanager
def _errors(cohere: Service, timeout: float, may_be_too_long: bool = False) -> Iterator[None]:
    try:
        with cohere.reading():
            yield
    except (ApiError, ParsingError) as error:
        raise _refusal(cohere, error, may_be_too_long) from None
    except httpx.TimeoutException:
        raise cohere.timed_out(timeout) from None
    except httpx.HTTPError as error:
        raise cohere.unreachable(error) from None


def _refusal(cohere: Service, error: ApiError | ParsingError, may_be_too_long: bool) -> ServiceError:
    status, body = error.status_code or 0, error.body
    message = body.get("message") if isinstance(body, dict) else getattr(body, "message", body)
    if status < 300:
        return cohere.bad_reply("is not JSON of the expected shape")
    if status == 400 and may_be_too_long:
        return cohere.too_long()
    # Only the message shows that a 429 is a trial key's monthly cap. If Cohere rewords it, the call is just retried.
    if status == 429 and "month" in str(message).lower():
        return cohere.quota_spent("monthly quota")
    return cohere.refusal(status, message, (error.headers or {}).get("retry-after"))

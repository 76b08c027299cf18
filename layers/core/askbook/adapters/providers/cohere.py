"""Cohere's embedder and reranker. Their scales are estimated from Cohere's published examples, not measured."""

from collections.abc import Sequence
from functools import lru_cache

import httpx
from cohere import BadRequestError, ClientV2
from cohere.core import ApiError, ParsingError

from askbook.adapters.providers.hosted import POOL, Hosted
from askbook.errors import ServiceError
from askbook.models.vectors import Embedded, InputType, Reranked
from askbook.ports import TIMEOUT, Scale

_DIMENSIONS = {"embed-english-v3.0": 1024, "embed-multilingual-v3.0": 1024}
# The fewest that any of its models reads. A token is at least a byte.
_TOKENS_READ = 510
# Rerankers before the fifth generation are billed by the search, at about this many US dollars.
_SEARCH_UNIT_PRICE = 0.002


@lru_cache(maxsize=2)
def _shared_client(url: str | None, key: str) -> ClientV2:
    """Shared, so that a rerank uses the connection that the embedding opened."""
    return ClientV2(key, base_url=url, max_retries=0, httpx_client=httpx.Client(limits=httpx.Limits(**POOL)))


class _Cohere(Hosted):
    provider, title, url_variable = "cohere", "Cohere", "CO_API_URL"
    http, sdk_errors = httpx, (ApiError, ParsingError)

    def _client(self) -> ClientV2:
        return _shared_client(self._settings.cohere_url, self._key.require())

    def _failure(self, error: ApiError | ParsingError, timeout: float) -> ServiceError:
        status, body = error.status_code or 0, error.body
        message = body.get("message") if isinstance(body, dict) else getattr(body, "message", body)
        if status < 300:
            return self._bad_reply("is not JSON of the expected shape")
        # Only the message shows that a 429 is a trial key's monthly cap. If Cohere rewords it, the call is retried.
        if status == 429 and "month" in str(message).lower():
            return self._quota_spent("monthly quota")
        return self._refusal(status, message, (error.headers or {}).get("retry-after"))


class Embedder(_Cohere):
    model_variable = "ASKBOOK_EMBED_MODEL"
    scale = Scale(0.3, 0.2)

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        if not texts:
            return Embedded([])
        are_documents = input_type == "search_document"
        with self._calling(timeout):
            try:
                reply = self._client().embed(
                    model=self.name,
                    input_type=input_type,
                    texts=list(texts),
                    embedding_types=["float"],
                    truncate="NONE" if are_documents else "END",
                    request_options={"timeout": timeout},
                )
            except BadRequestError:
                # Cohere has no error code for an overlong text, so rule out the other causes of a 400.
                if are_documents and all(texts) and max(len(text.encode()) for text in texts) > _TOKENS_READ:
                    raise self._too_long() from None
                raise
            vectors = reply.embeddings.float_ or []
            self._check_vectors(vectors, len(texts), _DIMENSIONS.get(self.name))
            return Embedded(vectors, _billed(reply.meta, "input_tokens"))


class Reranker(_Cohere):
    model_variable = "ASKBOOK_RERANK_MODEL"
    scale = Scale(-2.0, 1.5)

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked:
        scores = [0.0] * len(documents)
        sent = [place for place, document in enumerate(documents) if document.strip()]  # A blank one is a 400.
        if not sent or not query.strip():
            return Reranked(scores)
        with self._calling(timeout):
            reply = self._client().rerank(
                model=self.name,
                query=query,
                documents=[documents[place] for place in sent],
                request_options={"timeout": timeout},
            )
            if sorted(result.index for result in reply.results) != list(range(len(sent))):
                raise self._bad_reply("does not score each document once")
            for result in reply.results:
                if not 0 <= result.relevance_score <= 1:
                    raise self._bad_reply("has a score outside 0 to 1")
                scores[sent[result.index]] = result.relevance_score
            tokens = _billed(reply.meta, "input_tokens")
            return Reranked(scores, tokens, 0.0 if tokens else _billed(reply.meta, "search_units") * _SEARCH_UNIT_PRICE)


def _billed(meta: object, unit: str) -> int:
    return int(getattr(getattr(meta, "billed_units", None), unit, None) or 0)

"""The third stage: put a vector for every chunk in the cache. A repeated call goes on from what is cached."""

import math
from collections.abc import Iterator, Sequence

from askbook import quotas
from askbook.editions import stored
from askbook.editions.vector_cache import INPUT_TYPE, VectorCache
from askbook.errors import BadReply, QuotaSpent, RateLimited, SettingsError, TextTooLong
from askbook.models.vectors import Vector
from askbook.ports import Embedder, Ports
from askbook.publishing.history import record
from askbook.publishing.run import Job, Progress, Run
from askbook.publishing.steps import at_stage, take_steps

_BATCH_SECONDS = 60
_SHORTEST_PIECE = 20


def embed(job: Job, run: Run) -> Run:
    ports = job.ports.for_language(run.language, run.multilingual)
    with at_stage(job, run, "embed"):
        cache = VectorCache(ports.blobs, ports.embedder.name)
        run = take_steps(job, run, _steps(job, ports, run, cache))
        cache.save_catalogue()
        return run.but(provider=ports.embedder.provider, embedder=ports.embedder.name, embedded=cache.paid_by(run.id))


def _steps(job: Job, ports: Ports, run: Run, cache: VectorCache) -> Iterator[Run]:
    documents = dict.fromkeys(chunk.document for chunk in stored.chunks_of(ports.blobs, run.id))
    texts = [text for text in documents if text not in cache]
    if not texts:
        return
    paid, done = cache.paid_by(run.id), 0
    job.tell(Progress("embed", paid, paid + len(texts)))
    record(ports, run, unembedded=len(texts))
    try:
        for done in fill_cache(ports, run, cache, texts):
            job.tell(Progress("embed", paid + done, paid + len(texts)))
            record(ports, run, unembedded=len(texts) - done)
            yield run
    except QuotaSpent as error:
        saved = f"{run.chunks - len(texts) + done:,} of {run.chunks:,} chunks are embedded and saved"
        raise QuotaSpent(f"{error} {saved}: publish again then, and only the rest is embedded.") from None


def fill_cache(ports: Ports, run: Run, cache: VectorCache, texts: Sequence[str]) -> Iterator[int]:
    """Embed the texts within the quota. After each batch, yields how many are done."""
    size = ports.embedder_spec.batch
    if quotas.is_paid(ports.embedder):
        size = min(size, quotas.minute_limit(ports.settings, "embed", publishing=True))
    for start in range(0, len(texts), size):
        batch = texts[start : start + size]
        if not quotas.take_minute(ports.state, ports.settings, "embed", ports.embedder, len(batch), publishing=True):
            raise RateLimited("This minute's share of the embedding quota is spent.", quotas.seconds_to_next_minute())
        cache.add(run.id, batch, _vectors(ports.embedder, batch))
        yield start + len(batch)


def _vectors(embedder: Embedder, texts: Sequence[str]) -> list[Vector]:
    try:
        vectors = embedder.embed(texts, INPUT_TYPE, _BATCH_SECONDS).vectors
    except TextTooLong:
        if len(texts) == 1:
            return [_mean_of_halves(embedder, texts[0])]
        middle = len(texts) // 2  # The refusal does not say which text it was.
        return _vectors(embedder, texts[:middle]) + _vectors(embedder, texts[middle:])
    # A bad vector would stay in the cache for as long as its text is in the book.
    sizes = {len(vector) for vector in vectors}
    if len(vectors) != len(texts) or len(sizes) != 1 or 0 in sizes or not all(math.isfinite(sum(v)) for v in vectors):
        raise BadReply(f"The embedder did not return {len(texts)} vectors of one size. Publish again later.")
    return list(vectors)


def _mean_of_halves(embedder: Embedder, document: str) -> Vector:
    """For a chunk that the embedder counts as longer than we do. Each half is embedded under the chunk's headings."""
    headings, _, text = document.partition("\n")
    if len(text) < 2 * _SHORTEST_PIECE:
        raise SettingsError(
            f"The embedder refuses a passage of {headings!r} as too long, even in small pieces. "
            "Shorten the headings above it, or choose a model that reads more."
        )
    middle = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
    halves = _vectors(embedder, [f"{headings}\n{text[:middle]}", f"{headings}\n{text[middle:]}"])
    total = [sum(pair) for pair in zip(*halves, strict=True)]
    length = math.hypot(*total) or 1
    return [value / length for value in total]

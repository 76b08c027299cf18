"""The third stage: put a vector for every chunk in the cache. A repeated call goes on from what is cached."""

from collections.abc import Iterator

from askbook.editions import stored
from askbook.editions.vector_cache import VectorCache
from askbook.errors import QuotaSpent, SettingsError
from askbook.models.book import Chunk
from askbook.models.editions import chunks_key
from askbook.ports import Ports
from askbook.publishing.runs.history import record_unembedded
from askbook.publishing.runs.job import Job, Progress
from askbook.publishing.runs.run import Run
from askbook.publishing.stages.steps import at_stage, take_steps
from askbook.publishing.stages.vectors import embed_batches


def embed(job: Job, run: Run) -> Run:
    """Call again while the result has `more`."""
    ports = job.ports.for_language(run.language, run.multilingual)
    with at_stage(job, run, "embed"):
        cache = VectorCache(ports.blobs, ports.embedder.name)
        run = take_steps(job, run, _steps(job, ports, run, cache))
        cache.save_catalogue()
        # Counted again, since an attempt that died may have split some.
        chunks = run.chunks if run.more else sum(1 for _ in stored.chunks_of(ports.blobs, run.id))
        provider, name = ports.embedder.provider, ports.embedder.name
        return run.but(provider=provider, embedder=name, chunks=chunks, embedded=cache.paid_by(run.id))


def _steps(job: Job, ports: Ports, run: Run, cache: VectorCache) -> Iterator[Run]:
    """One step for each batch that was paid for, and for each round of splitting."""
    while texts := list(
        dict.fromkeys(c.document for c in stored.chunks_of(ports.blobs, run.id) if c.document not in cache)
    ):
        paid, left = cache.paid_by(run.id), len(texts)
        job.tell(Progress("embed", paid, paid + len(texts)))
        record_unembedded(ports, run, left)
        try:
            for done, refused in embed_batches(ports, run.id, cache, texts):
                if refused:
                    _split(ports, run, refused)
                job.tell(Progress("embed", paid + done, paid + len(texts)))
                record_unembedded(ports, run, left := len(texts) - done)
                yield run
        except QuotaSpent as error:
            saved = f"{max(run.chunks - left, 0):,} of {run.chunks:,} chunks are embedded and saved"
            raise QuotaSpent(f"{error} {saved}: publish again then, and only the rest is embedded.") from None


def _split(ports: Ports, run: Run, refused: set[str]) -> None:
    """Store the chunks again, with pieces in the place of those that were refused."""
    pieces = (
        piece
        for chunk in stored.chunks_of(ports.blobs, run.id)
        for piece in (_pieces(chunk, run.language) if chunk.document in refused else [chunk])
    )
    numbered = (piece.model_copy(update={"position": position}) for position, piece in enumerate(pieces))
    stored.save(ports.blobs, chunks_key(run.id), numbered)


def _pieces(chunk: Chunk, language: str) -> list[Chunk]:
    from askbook.publishing.chunking.chunker import split_chunk  # Slow to import, and seldom needed here.

    pieces = split_chunk(chunk, language)
    if len(pieces) < 2 or any(len(piece.text) >= len(chunk.text) for piece in pieces):
        raise SettingsError(
            f"The embedder refuses a passage of {chunk.path} as too long, even in small pieces. "
            "Shorten the headings above it, or choose a model that reads more."
        )
    return pieces

"""Fills a collection from an edition's chunks and verifies it, for a publish or a rebuild."""

import zlib
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Any

from askbook.editions.migration import analyzer_of
from askbook.editions.pointer import kept_editions, read_pointer
from askbook.editions.stored import chunks_of
from askbook.editions.sweep import sweep
from askbook.editions.vector_cache import VectorCache
from askbook.errors import EditionError, PublishRefused, SettingsError
from askbook.languages import build_lexicon
from askbook.models.book import Chunk
from askbook.models.editions import lexicon_key
from askbook.models.vectors import Point, Vector
from askbook.ports import Ports
from askbook.publishing.checks.contents import require_searchable
from askbook.publishing.runs.job import Job, Progress
from askbook.publishing.runs.run import Run
from askbook.publishing.stages.steps import take_steps
from askbook.publishing.stages.vectors import embed_batches

_POINTS_PER_CALL = 256


def is_committed(ports: Ports, run: Run) -> bool:
    """Whether an earlier attempt committed and then died. Readers may be using its collection."""
    return any(edition.collection == run.collection for edition in kept_editions(read_pointer(ports.state)))


def build(job: Job, run: Run) -> Run:
    """Fill the collection. The result always has `more`, so that the checks get their own call and deadline.

    The job's ports must have the edition's embedder, in case a cached vector is damaged.
    """
    return take_steps(job, run, _steps(job, run)).but(more=True)


def finish(job: Job, run: Run) -> dict[str, Any]:
    """Store the lexicon, finish the collection and check it. Returns the fields of the edition that describe them."""
    ports = job.ports
    job.tell(Progress("check"))
    first, cache = next(chunks_of(ports.blobs, run.edition)), VectorCache(ports.blobs, run.embedder)
    for _ in _repair(job, run, cache, [first]):
        pass
    probe = _point(run, first, cache.vector(first.document))
    lexicon = build_lexicon(chunks_of(ports.blobs, run.edition), analyzer_of(run.language, run.analysis))
    ports.blobs.put(lexicon_key(run.edition), data := lexicon.model_dump_json().encode())
    try:
        engine = ports.index.finish(run.collection)
        require_searchable(ports.index, run.collection, run.chunks, probe)
    except PublishRefused:
        ports.index.drop(run.collection)
        raise
    return {
        "collection": run.collection,
        "dimensions": len(probe.dense),
        "index": engine.kind,
        "index_version": engine.version,
        "lexicon_crc": zlib.crc32(data),
    }


def _steps(job: Job, run: Run) -> Iterator[Run]:
    ports, cache = job.ports, VectorCache(job.ports.blobs, run.embedder)
    job.tell(Progress("index", run.indexed, run.chunks))
    left = islice(chunks_of(ports.blobs, run.edition), run.indexed, None)
    while chunks := list(islice(left, _POINTS_PER_CALL)):
        vectors = [cache.vector(chunk.document) for chunk in chunks]
        if None in vectors:
            run = yield from _repair(job, run, cache, chunks)
            vectors = [cache.vector(chunk.document) for chunk in chunks]
        points = [_point(run, chunk, vector) for chunk, vector in zip(chunks, vectors, strict=True)]
        run = run.but(dimensions=run.dimensions or len(points[0].dense))
        if any(len(point.dense) != run.dimensions for point in points):
            raise SettingsError(
                f"The model {run.embedder} now gives vectors of another size than those cached under its name. "
                "Delete the cache (vectors/ among the blobs) and publish again."
            )
        if not run.indexed:
            sweep(ports)  # Makes room: runs that died may have left collections on a small cluster.
            ports.index.create(run.collection, run.dimensions)
        ports.index.upsert(run.collection, points)
        run = run.but(indexed=run.indexed + len(points))
        job.tell(Progress("index", run.indexed, run.chunks))
        yield run
    if run.indexed < run.chunks:
        raise PublishRefused(f"Only {run.indexed} of {run.chunks} chunks are stored. Publish the book again.")


def _repair(job: Job, run: Run, cache: VectorCache, chunks: Sequence[Chunk]) -> Generator[Run, None, Run]:
    """Embed the chunks whose vectors are gone. A damaged pack shows only when it is read, which is in this stage."""
    missing = list(dict.fromkeys(chunk.document for chunk in chunks if cache.vector(chunk.document) is None))
    if missing and job.ports.embedder.name == run.embedder:
        for _ in embed_batches(job.ports, run.id, cache, missing):
            run = run.but(embedded=cache.paid_by(run.id))
            yield run
    return run


def _point(run: Run, chunk: Chunk, vector: Vector | None) -> Point:
    if vector is None:
        raise EditionError(
            f"A cached vector is gone or damaged, and {run.embedder} cannot be used to make it again. Publish the book."
        )
    return Point(chunk, vector, analyzer_of(run.language, run.analysis).document_vector(chunk.document))

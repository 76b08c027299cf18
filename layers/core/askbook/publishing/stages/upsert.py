"""The last stage: fill the edition's collection, verify it, ask the quality gate, and commit."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from askbook.editions import stored
from askbook.editions.files import is_intact
from askbook.editions.migration import analyzer_of
from askbook.editions.pointer import commit, kept_editions, live_edition, read_pointer
from askbook.editions.sweep import sweep
from askbook.editions.vector_cache import VectorCache
from askbook.errors import EditionError, PublishRefused, Rejected, SettingsError, SourceError
from askbook.languages import build_lexicon
from askbook.models.book import Chunk
from askbook.models.editions import Edition, lexicon_key, omissions_key, reading_key
from askbook.models.vectors import Point, Search, Vector
from askbook.ports import Index, Ports
from askbook.publishing.history import read_notes, write_notes
from askbook.publishing.run import Job, Progress, Run
from askbook.publishing.stages.embed import fill_cache
from askbook.publishing.steps import PASSING_FAULTS, at_stage, end_run, take_steps

_POINTS_PER_CALL = 256  # Under a Qdrant server's 32 MB a request, up to 4,096 dimensions.
_SAME_VECTOR = 0.99
_PROBE_SECONDS = 60


def upsert(job: Job, run: Run) -> Run:
    """The last result says how the run ended."""
    ports = job.ports.for_language(run.language, run.multilingual)
    job = replace(job, ports=ports)
    with at_stage(job, run, "upsert"):
        # An earlier attempt may have committed and then died. Readers may be using its collection.
        if any(edition.collection == run.collection for edition in kept_editions(read_pointer(ports.state))):
            return end_run(ports, run, "published", run.id)
        live = live_edition(ports.state)
        if live and live.version == run.version and not (run.check or run.indexed) and is_intact(ports, live):
            return _keep_live(ports, run, live)
        if run.indexed < run.chunks:
            return fill_collection(job, run)
        try:
            known = run.model_dump(include=set(Edition.model_fields)) | finish_collection(job, run)
            request, now = run.request, datetime.now(UTC)
            edition = Edition(**known, book=request.book, source=request.source, version=run.version, published_at=now)
            if not _pass_gate(job, run, edition, live):
                return run.but(more=True)
        except PublishRefused:
            ports.index.drop(run.collection)
            raise
        job.tell(Progress("check", 1, 1))
        if run.check:
            return end_run(ports, run, "checked", None)
        commit(ports.state, run.ticket, edition, run.request.notes_only)
        return end_run(ports, run, "published", run.id)


def _keep_live(ports: Ports, run: Run, live: Edition) -> Run:
    """A changed source gave the same edition, which takes on that source's hidden files and its version."""
    for key_of in (omissions_key, reading_key):
        if data := ports.blobs.get(key_of(run.id)):
            ports.blobs.put(key_of(live.id), data)
    commit(ports.state, run.ticket, live, run.request.notes_only)
    return end_run(ports, run, "unchanged", live.id)


def fill_collection(job: Job, run: Run) -> Run:
    """The result always has `more`, so that the checks get their own call and deadline."""
    return take_steps(job, run, _steps(job, run)).but(more=True)


def _steps(job: Job, run: Run) -> Iterator[Run]:
    ports, cache = job.ports, VectorCache(job.ports.blobs, run.embedder)
    job.tell(Progress("index", run.indexed, run.chunks))
    left = islice(stored.chunks_of(ports.blobs, run.edition), run.indexed, None)
    while chunks := list(islice(left, _POINTS_PER_CALL)):
        vectors: dict[str, Vector] = {}
        yield from _gather(ports, run, cache, chunks, vectors)
        points = _points(run, chunks, vectors)
        run = run.but(dimensions=run.dimensions or len(points[0].dense), embedded=cache.paid_by(run.id))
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


def _gather(
    ports: Ports, run: Run, cache: VectorCache, chunks: Sequence[Chunk], vectors: dict[str, Vector]
) -> Iterator[Run]:
    """Put the chunks' vectors into `vectors`.

    A damaged pack shows only when it is read, so its chunks are embedded again here. Each batch of them is a step, so
    that waits for the quota do not use up the retries.
    """
    vectors |= {chunk.document: cache.vector(chunk.document) for chunk in chunks}
    if (missing := [text for text, vector in vectors.items() if not vector]) and ports.embedder.name == run.embedder:
        for _ in fill_cache(ports, run, cache, missing):
            yield run
        vectors |= {text: cache.vector(text) for text in missing}


def _points(run: Run, chunks: Sequence[Chunk], vectors: dict[str, Vector]) -> list[Point]:
    if not all(vectors.values()):
        raise EditionError(
            f"A cached vector is gone or damaged, and {run.embedder} cannot be used to make it again. Publish the book."
        )
    analyzer = analyzer_of(run.language, run.analysis)
    return [Point(chunk, vectors[chunk.document], analyzer.document_vector(chunk.document)) for chunk in chunks]


def finish_collection(job: Job, run: Run) -> dict[str, Any]:
    """Store the lexicon, finish the collection and check it. Returns the fields of the edition that describe them."""
    ports, blobs = job.ports, job.ports.blobs
    job.tell(Progress("check"))
    first = [next(stored.chunks_of(blobs, run.edition))]
    vectors: dict[str, Vector] = {}
    list(_gather(ports, run, VectorCache(blobs, run.embedder), first, vectors))
    (probe,) = _points(run, first, vectors)
    lexicon = build_lexicon(stored.chunks_of(blobs, run.edition), analyzer_of(run.language, run.analysis))
    blobs.put(lexicon_key(run.edition), data := lexicon.model_dump_json().encode())
    engine = ports.index.finish(run.collection)
    _require_searchable(ports.index, run, probe)
    return {
        "collection": run.collection,
        "dimensions": len(probe.dense),
        "index": engine.kind,
        "index_version": engine.version,
        "lexicon_crc": zlib.crc32(data),
    }


def _require_searchable(index: Index, run: Run, probe: Point) -> None:
    """Every point arrived, and both kinds of search find one of them."""
    remedy = "The live edition is untouched. Check the index with `askbook doctor`, then publish again."
    points = index.count(run.collection, _PROBE_SECONDS)
    if points != run.chunks:
        raise PublishRefused(f"The new collection holds {points} of {run.chunks} chunks. {remedy}")
    searches = [Search(probe.dense, 10), *([Search(probe.sparse, 1)] if probe.sparse.indices else [])]
    dense, *sparse = index.search(run.collection, searches, _PROBE_SECONDS)
    found = any(hit.chunk.chunk_id == probe.chunk.chunk_id or hit.score >= _SAME_VECTOR for hit in dense)
    if not found or not all(sparse):
        raise PublishRefused(f"A search of the new collection did not find a passage that it holds. {remedy}")


def _pass_gate(job: Job, run: Run, edition: Edition, live: Edition | None) -> bool:
    """A book with a question file must keep the answers that are live. False if the gate needs another call."""
    ports, stepped = job.ports, False
    key = next(iter(ports.blobs.sizes(run.key("questions/"))), None)
    if key is None or job.gate is None:
        return True

    def after_question() -> bool:
        nonlocal stepped
        stepped = True
        return job.out_of_time()

    notes = read_notes(ports, run.id)
    try:
        report = job.gate(
            ports, key.rpartition("/")[2], stored.require(ports.blobs, key), edition, live, after_question
        )
    except PASSING_FAULTS:
        if not stepped:  # As in `take_steps`, a fault after some progress only asks for another call.
            raise
        return False
    except (SourceError, Rejected) as error:
        if not run.request.force:
            raise PublishRefused(f"{error}\nTo publish without the quality gate, use --force.") from None
        warnings = (*notes.warnings, f"The quality gate did not run. {error}")
        write_notes(ports, run, notes.model_copy(update={"warnings": warnings}))
        return True
    if report:
        write_notes(ports, run, notes.model_copy(update={"gate": report}))
        if not (report.passed or run.request.force):
            raise PublishRefused(report.summary())
    return report is not None

"""The last stage: build the collection, verify it, commit, and sweep."""

from dataclasses import replace
from datetime import UTC, datetime

from askbook.editions import stored
from askbook.editions.integrity import is_intact
from askbook.editions.pointer import commit, live_edition
from askbook.errors import PublishRefused
from askbook.models.editions import Edition, omissions_key, outline_key
from askbook.models.outline import Outline, build_outline
from askbook.publishing.checks.quality_gate import pass_gate
from askbook.publishing.runs.job import Job, Progress
from askbook.publishing.runs.run import Run
from askbook.publishing.stages import indexing
from askbook.publishing.stages.steps import at_stage, end_run
from askbook.publishing.unchanged import keep_reading

_FROM_RUN = {
    "ticket",
    "embedder",
    "provider",
    "pages",
    "chunks",
    "title",
    "site",
    "language",
    "analysis",
    "multilingual",
}


def upsert(job: Job, run: Run) -> Run:
    """Call again while the result has `more`. The last result says how the run ended."""
    ports = job.ports.for_language(run.language, run.multilingual)
    job = replace(job, ports=ports)
    with at_stage(job, run, "upsert"):
        if indexing.is_committed(ports, run):
            return end_run(ports, run, "published", run.id)
        live = live_edition(ports.state)
        if live and live.version == run.version and not (run.check or run.indexed) and is_intact(ports, live):
            # The same edition may come from a source with other hidden files.
            ports.blobs.put(omissions_key(live.id), stored.require(ports.blobs, omissions_key(run.id)))
            commit(ports.state, run.ticket, live, run.request.notes_only)
            keep_reading(ports.blobs, run, live)
            return end_run(ports, run, "unchanged", live.id)
        if run.indexed < run.chunks:
            return indexing.build(job, run)
        return _check_and_commit(job, run, live)


def _check_and_commit(job: Job, run: Run, live: Edition | None) -> Run:
    ports = job.ports
    edition = Edition(
        id=run.id,
        book=run.request.book,
        version=run.version,
        source=run.request.source,
        published_at=datetime.now(UTC),
        **run.model_dump(include=_FROM_RUN),
        **indexing.finish(job, run),
    )
    # Positions have moved if the embedder refused a chunk and it was split.
    outline = stored.load(ports.blobs, outline_key(run.id), Outline)
    if outline.pages[-1].stop != run.chunks:
        outline = build_outline(stored.chunks_of(ports.blobs, run.id), outline.pages)
        stored.save(ports.blobs, outline_key(run.id), [outline])
    try:
        if not pass_gate(job, run, edition, live):
            return run.but(more=True)
    except PublishRefused:
        ports.index.drop(run.collection)
        raise
    job.tell(Progress("check", 1, 1))
    if run.check:
        return end_run(ports, run, "checked", None)
    commit(ports.state, run.ticket, edition, run.request.notes_only)
    return end_run(ports, run, "published", run.id)

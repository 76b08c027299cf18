"""The second stage: put the pages in order, cut them into chunks, and refuse a broken book before it costs anything."""

import hashlib
from contextlib import suppress

from askbook.crawling.urls import is_url
from askbook.editions import stored
from askbook.editions.outline import load_outline
from askbook.editions.pointer import live_edition
from askbook.errors import EditionError
from askbook.languages import ANALYSIS
from askbook.models.config import BookConfig, LoadedConfig
from askbook.models.editions import chunks_key, config_key, outline_key
from askbook.models.outline import Outline
from askbook.ports import Ports
from askbook.publishing.checks import guard
from askbook.publishing.checks.changes import BookText, compare
from askbook.publishing.checks.contents import require_pages
from askbook.publishing.draft import Draft, draft_edition
from askbook.publishing.runs.history import Notes, write_notes
from askbook.publishing.runs.job import Job, Progress
from askbook.publishing.runs.run import Run
from askbook.publishing.stages.steps import at_stage
from askbook.publishing.unchanged import save_reading
from askbook.reading.assembling.assembly import assemble
from askbook.reading.plan import Batch, Plan


def chunk(job: Job, run: Run) -> Run:
    ports = job.ports
    with at_stage(job, run, "chunk"):
        job.tell(Progress("chunk"))
        loaded = stored.load(ports.blobs, run.config_key, LoadedConfig)
        draft = _draft(ports, run, loaded)
        notes = Notes(skipped=draft.book.skipped, left_out=draft.book.left_out, warnings=draft.book.warnings)
        write_notes(ports, run, notes)
        require_pages(run.request.source, len(draft.chunks), draft.book.skipped)
        write_notes(ports, run, _compare_with_live(ports, run, draft, notes))
        stored.save(ports.blobs, chunks_key(run.id), draft.chunks)
        stored.save(ports.blobs, outline_key(run.id), [draft.outline])
        stored.save(ports.blobs, config_key(run.id), [loaded.config])
        save_reading(ports.blobs, run, notes)
        job.tell(Progress("chunk", len(draft.chunks), len(draft.chunks)))
        return run.but(
            pages=len(draft.outline.pages),
            chunks=len(draft.chunks),
            title=draft.title,
            site=draft.site,
            language=draft.language,
            analysis=ANALYSIS,
            multilingual=draft.multilingual,
            digest=_digest(draft, loaded.config),
        )


def _draft(ports: Ports, run: Run, loaded: LoadedConfig) -> Draft:
    plan = stored.load(ports.blobs, run.plan_key, Plan)
    batches = (stored.load(ports.blobs, run.batch_key(batch), Batch) for batch in range(run.batches))
    return draft_edition(assemble(plan, batches, ports.settings.with_config(loaded.config)), plan, loaded, ports)


def _compare_with_live(ports: Ports, run: Run, draft: Draft, notes: Notes) -> Notes:
    live = live_edition(ports.state)
    if live is None:
        return notes
    # Publishing again is the remedy for a damaged file, so whatever cannot be read is left out of the comparison.
    text, outline = BookText(()), Outline()
    with suppress(EditionError):
        text = BookText(stored.chunks_of(ports.blobs, live.id))
    with suppress(EditionError):
        outline = load_outline(ports.blobs, live)
    comparison = compare(text, BookText(draft.chunks))
    if not run.request.force:
        guard.require_safe(comparison, draft.book, outline, draft.outline, is_crawl=is_url(run.request.source))
    warnings = [*notes.warnings, *guard.warnings_about(comparison, draft.book, outline, draft.outline)]
    if not (text.paths and outline.pages):
        warnings.append("The live edition's files are damaged, so this one could not be fully compared with it.")
    return notes.model_copy(update={"warnings": tuple(warnings), "changes": comparison.changes if text.paths else None})


def _digest(draft: Draft, config: BookConfig) -> str:
    """Covers the links, labels and settings as well as the text."""
    digest = hashlib.sha256(f"{draft.language} {draft.multilingual} {ANALYSIS}".encode())
    for value in (config, draft.outline, *draft.chunks):
        digest.update(value.model_dump_json().encode())
    return digest.hexdigest()

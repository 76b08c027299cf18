"""The second stage: put the pages in order, cut them into chunks, and refuse a broken book before it costs anything."""

import hashlib
from contextlib import suppress
from functools import partial

from askbook.crawling.urls import is_url
from askbook.editions import stored
from askbook.editions.instructor_notes import NOTES_PATH
from askbook.editions.pages import StoredPage, pages_key
from askbook.editions.pointer import read_pointer
from askbook.editions.stored import load_transcript
from askbook.errors import EditionError, PublishRefused
from askbook.languages import ANALYSIS, analyzer_for
from askbook.models.config import BookConfig, LoadedConfig
from askbook.models.editions import Omissions, chunks_key, config_key, omissions_key, outline_key
from askbook.ports import Ports
from askbook.publishing.checks.changes import BookText, compare, losses
from askbook.publishing.checks.contents import listed, require_pages
from askbook.publishing.checks.reveals import Exposure, check_reveals
from askbook.publishing.draft import EditionDraft, draft_edition
from askbook.publishing.figures import save_figures
from askbook.publishing.instructor_notes import add_notes, copy_without_notes
from askbook.publishing.omissions import Digests, omissions_of
from askbook.publishing.pages import pages_to_store
from askbook.publishing.runs.history import Notes, write_notes
from askbook.publishing.runs.job import Job, Progress
from askbook.publishing.runs.run import Run
from askbook.publishing.stages.steps import at_stage
from askbook.publishing.unchanged import save_reading
from askbook.reading.assembling.assembly import assemble
from askbook.reading.figures.scans import NO_MODEL, Untranscribed, with_transcripts
from askbook.reading.plan import Batch, Plan


def chunk(job: Job, run: Run) -> Run:
    ports = job.ports
    with at_stage(job, run, "chunk"):
        job.tell(Progress("chunk"))
        if run.request.notes_only:
            return add_notes(ports, copy_without_notes(ports, run))
        loaded = stored.load(ports.blobs, run.config_key, LoadedConfig)
        draft = _draft(ports, run, loaded)
        notes = Notes(skipped=draft.book.skipped, left_out=draft.book.left_out, warnings=draft.book.warnings)
        write_notes(ports, run, notes)
        require_pages(run.request.source, len(draft.chunks), draft.book.skipped)
        if draft.doubts:
            raise PublishRefused("\n".join([*draft.doubts, "Nothing was published."]))
        compared, omissions = _compare_with_live(ports, run, draft, loaded.config, notes)
        write_notes(ports, run, compared)
        stored.save(ports.blobs, omissions_key(run.id), [omissions])
        stored.save(ports.blobs, chunks_key(run.id), draft.chunks)
        stored.save(ports.blobs, outline_key(run.id), [draft.outline])
        stored.save(ports.blobs, config_key(run.id), [loaded.config])
        pages = list(pages_to_store(ports.blobs, run, draft))
        stored.save(ports.blobs, pages_key(run.id), pages)
        save_figures(ports, run, draft.chunks)
        if not run.untranscribed:  # Otherwise the same files are worth publishing again.
            save_reading(ports.blobs, run, notes)
        job.tell(Progress("chunk", len(draft.chunks), len(draft.chunks)))
        run = run.but(
            pages=len(draft.outline.pages),
            chunks=len(draft.chunks),
            title=draft.title,
            site=draft.site,
            language=draft.language,
            analysis=ANALYSIS,
            multilingual=draft.multilingual,
            digest=_digest(draft, pages, loaded.config),
        )
        return add_notes(ports, run)


def _draft(ports: Ports, run: Run, loaded: LoadedConfig) -> EditionDraft:
    plan = stored.load(ports.blobs, run.plan_key, Plan)
    batches = (stored.load(ports.blobs, run.batch_key(batch), Batch) for batch in range(run.batches))
    settings = ports.settings.with_config(loaded.config)
    transcribed = (with_transcripts(batch, partial(_transcript, ports, run), settings) for batch in batches)
    return draft_edition(assemble(plan, transcribed, settings), plan, loaded, ports)


def _transcript(ports: Ports, run: Run, name: str) -> str | Untranscribed:
    if not name:  # The page is blank, or is already reported as one that cannot be drawn.
        return ""
    found = load_transcript(ports.blobs, name)
    if found is None:
        return Untranscribed(run.untranscribed or NO_MODEL)
    return Untranscribed(found.failure) if found.failure else found.text


def _compare_with_live(
    ports: Ports, run: Run, draft: EditionDraft, config: BookConfig, notes: Notes
) -> tuple[Notes, Omissions]:
    """Every reason to refuse is given at once, so that an author who overrides one has seen the others."""
    pointer, request, blobs = read_pointer(ports.state), run.request, ports.blobs
    digests = [stored.load(blobs, key, Digests) for key in blobs.sizes(run.key("digests/"))]
    own = omissions_of(draft.book, digests, ports.settings.with_config(config))
    if pointer is None or pointer.live is None:
        return notes, own
    new = Exposure(draft.outline, config, own, lambda: draft.chunks, analyzer_for(draft.language))
    reveals, omissions = check_reveals(blobs, pointer, new, draft.book.revealed)
    # A live page that now looks private is listed as held back, and is no loss to refuse the publish for.
    held_back = {file.path for file in draft.book.skipped if file.held_back}
    not_lost, text = {*held_back, NOTES_PATH}, BookText(())
    with suppress(EditionError):  # Publishing again is the remedy for a damaged edition.
        text = BookText(chunk for chunk in stored.chunks_of(blobs, pointer.live.id) if chunk.path not in not_lost)
    comparison = compare(text, BookText(draft.chunks))
    lost = losses(comparison, draft.book.skipped, is_url(request.source))
    reasons = {"--reveal": [] if request.reveal else reveals, "--force": [] if request.force else lost}
    if flags := " and ".join(flag for flag, found in reasons.items() if found):
        remedy = f"The live edition is untouched. If you mean it, publish with {flags}."
        raise PublishRefused(
            "\n".join([*reasons["--reveal"], *reasons["--force"], comparison.changes.summary(), remedy])
        )
    warnings = [*notes.warnings, *(reason.replace("would reveal:", "publish reveals:") for reason in reveals)]
    if comparison.removed_pages:
        warnings.append(f"Pages of the live edition that this one lacks:{listed(comparison.removed_pages)}")
    if not (text.paths or held_back):
        warnings.append("The live edition's files are damaged, so this one could not be fully compared with it.")
    if request.reveal:
        omissions = omissions.model_copy(update={"rules": own.rules})
    changes = comparison.changes if text.paths else None
    return notes.model_copy(update={"warnings": tuple(warnings), "changes": changes}), omissions


def _digest(draft: EditionDraft, pages: list[StoredPage], config: BookConfig) -> str:
    """Covers the links, labels and settings as well as the text."""
    digest = hashlib.sha256(f"{draft.language} {draft.multilingual} {ANALYSIS}".encode())
    for value in (config, draft.outline, *draft.chunks, *pages):
        digest.update(value.model_dump_json().encode())
    return digest.hexdigest()

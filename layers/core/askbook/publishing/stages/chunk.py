"""The second stage: put the pages in order, cut them into chunks, and refuse a broken book before it costs anything."""

import hashlib
import posixpath
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from askbook.crawling.urls import is_url
from askbook.editions import stored
from askbook.editions.books import book_of
from askbook.editions.files import StoredPage, pdf_name
from askbook.editions.instructor_notes import NOTES_PATH
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import EditionError, PublishRefused
from askbook.languages import ANALYSIS, analyzer_for
from askbook.languages.detection import book_language
from askbook.models.book import Book, Chunk
from askbook.models.config import BookConfig, LoadedConfig
from askbook.models.editions import Omissions, config_key, edition_prefix, omissions_key, pages_key, reading_key
from askbook.models.figures import figure_key
from askbook.models.outline import Outline, build_outline
from askbook.ports import Blobs, Ports
from askbook.publishing.chunking.chunker import chunk_book
from askbook.publishing.history import Notes, Reading, write_notes
from askbook.publishing.instructor_notes import copy_with_notes, save_with_notes
from askbook.publishing.losses import Comparison
from askbook.publishing.omissions import omissions_of
from askbook.publishing.page_rules import apply_page_rules, unmatched_rules
from askbook.publishing.reveals import Exposure, check_reveals
from askbook.publishing.run import Job, Progress, Run
from askbook.publishing.stages.transcribe import load_transcript
from askbook.publishing.steps import at_stage
from askbook.reading.assembling.assembly import assemble
from askbook.reading.figures.placing import without_logos
from askbook.reading.figures.scans import NO_MODEL, Untranscribed, with_transcripts
from askbook.reading.plan import Batch, Plan
from askbook.reading.summary import listed, require_pages


@dataclass(frozen=True)
class EditionDraft:
    """An edition before it is embedded. The `book` holds every warning so far, and `doubts` stop a publish."""

    book: Book
    config: BookConfig
    chunks: list[Chunk]
    outline: Outline
    language: str
    multilingual: bool
    doubts: tuple[str, ...]


def chunk(job: Job, run: Run) -> Run:
    ports, blobs = job.ports, job.ports.blobs
    with at_stage(job, run, "chunk"):
        job.tell(Progress("chunk"))
        if run.request.notes_only:
            return copy_with_notes(ports, run)
        plan, loaded = stored.load(blobs, run.key("plan"), Plan), stored.load(blobs, run.key("config"), LoadedConfig)
        settings = ports.settings.with_config(loaded.config)
        batches = (stored.load(blobs, run.key(f"batches/{number}"), Batch) for number in range(run.batches))
        transcribed = (with_transcripts(batch, partial(_transcript, blobs, run), settings) for batch in batches)
        draft = draft_edition(assemble(plan, transcribed, settings), plan, loaded, ports)

        notes = Notes(skipped=draft.book.skipped, left_out=draft.book.left_out, warnings=draft.book.warnings)
        write_notes(ports, run, notes)
        require_pages(run.request.source, len(draft.chunks), draft.book.skipped)
        if draft.doubts:
            raise PublishRefused("\n".join([*draft.doubts, "Nothing was published."]))
        omissions = _compare_with_live(ports, run, draft, notes)

        stored.save(blobs, omissions_key(run.id), [omissions])
        if not run.untranscribed:  # Otherwise the same files are worth publishing again.
            stored.save(blobs, reading_key(run.id), [Reading(**dict(notes), source_version=run.source_version)])
        run = run.but(
            digest=_save_edition(ports, run, draft),
            title=draft.config.title or _title(plan, draft.outline),
            site=_site([page.url for page in draft.outline.pages], plan.base_url),
            language=draft.language,
            analysis=ANALYSIS,
            multilingual=draft.multilingual,
        )
        job.tell(Progress("chunk", len(draft.chunks), len(draft.chunks)))
        return save_with_notes(ports, run, draft.chunks, draft.outline.pages)


def draft_edition(book: Book, plan: Plan, loaded: LoadedConfig, ports: Ports) -> EditionDraft:
    config = loaded.config
    language = book_language([page for page in book.pages if not page.locale] or book.pages, config.language)
    pages = tuple(without_logos(book.pages))
    chunks = chunk_book(pages, ports.settings, ports.chunking_spec, language.code, book_of(ports))
    doubts, harmless = unmatched_rules(book, plan, loaded)
    warnings = (*loaded.warnings, *harmless, *book.warnings, *filter(None, [language.warning]))
    return EditionDraft(
        book=book.model_copy(update={"pages": pages, "warnings": warnings}),
        config=config,
        chunks=chunks,
        outline=build_outline(chunks, apply_page_rules(book.pages, plan, config)),
        language=language.code,
        multilingual=config.multilingual or language.is_mixed or any(page.locale for page in book.pages),
        doubts=(*loaded.doubts, *doubts),
    )


def _transcript(blobs: Blobs, run: Run, name: str) -> str | Untranscribed:
    if not name:  # The page is blank, or is already reported as one that cannot be drawn.
        return ""
    found = load_transcript(blobs, name)
    if found is None:
        return Untranscribed(run.untranscribed or NO_MODEL)
    return Untranscribed(found.failure) if found.failure else found.text


def _compare_with_live(ports: Ports, run: Run, draft: EditionDraft, notes: Notes) -> Omissions:
    """Refuse to reveal or lose text unasked, add the changes to the notes, and return the record of omissions.

    Every reason to refuse is given at once, so that an author who overrides one has seen the others.
    """
    pointer, request, blobs = read_pointer(ports.state), run.request, ports.blobs
    parts = [stored.load(blobs, key, Omissions) for key in blobs.sizes(run.key("omissions/"))]
    own = omissions_of(draft.book, parts, ports.settings.with_config(draft.config))
    if pointer is None or pointer.live is None:
        return own
    new = Exposure(draft.outline, draft.config, own, lambda: draft.chunks, analyzer_for(draft.language))
    reveals, omissions = check_reveals(blobs, pointer, new, draft.book.revealed)
    # A live page that now looks private is listed as held back, and is no loss to refuse the publish for.
    held_back = {file.path for file in draft.book.skipped if file.held_back}
    not_lost, text = {*held_back, NOTES_PATH}, []
    with suppress(EditionError):  # Publishing again is the remedy for a damaged edition.
        text = [chunk for chunk in stored.chunks_of(blobs, pointer.live.id) if chunk.path not in not_lost]
    comparison = Comparison(text, draft.chunks)
    losses = list(comparison.losses(draft.book.skipped, is_url(request.source)))
    reasons = {"--reveal": [] if request.reveal else reveals, "--force": [] if request.force else losses}
    if flags := " and ".join(flag for flag, found in reasons.items() if found):
        lines = [*reasons["--reveal"], *reasons["--force"], comparison.changes.summary()]
        raise PublishRefused(
            "\n".join(lines) + f"\nThe live edition is untouched. If you mean it, publish with {flags}."
        )
    warnings = [*notes.warnings, *(reason.replace("would reveal:", "publish reveals:") for reason in reveals)]
    if comparison.removed_pages:
        warnings.append(f"Pages of the live edition that this one lacks:{listed(comparison.removed_pages)}")
    if not (text or held_back):
        warnings.append("The live edition's files are damaged, so this one could not be fully compared with it.")
    changes = comparison.changes if text else None
    write_notes(ports, run, notes.model_copy(update={"warnings": tuple(warnings), "changes": changes}))
    return omissions.model_copy(update={"rules": own.rules}) if request.reveal else omissions


def _save_edition(ports: Ports, run: Run, draft: EditionDraft) -> str:
    """Store the edition's settings, pages and pictures, and return a digest of them, its outline and its chunks."""
    pages = list(_pages(ports.blobs, run, draft))
    stored.save(ports.blobs, config_key(run.id), [draft.config])
    stored.save(ports.blobs, pages_key(run.id), pages)
    digest = hashlib.sha256(f"{draft.language} {draft.multilingual} {ANALYSIS}".encode())
    for value in (draft.config, draft.outline, *draft.chunks, *pages):
        digest.update(value.model_dump_json().encode())
    live = live_edition(ports.state)

    def copy_picture(name: str) -> None:
        if data := ports.blobs.get(run.key(f"pictures/{name}")) or (
            live and ports.blobs.get(figure_key(live.id, name))
        ):
            ports.blobs.put(figure_key(run.id, name), data)

    # Only what the chunks show is copied, so a picture of a file that is held back never enters the edition.
    with ThreadPoolExecutor(stored.COPIES_AT_ONCE) as threads:
        list(threads.map(copy_picture, {figure.name for chunk in draft.chunks for figure in chunk.figures}))
    return digest.hexdigest()


def _pages(blobs: Blobs, run: Run, draft: EditionDraft) -> Iterator[StoredPage]:
    """What `/read` shows. Each page's PDF is copied into the edition on the way."""
    whole = {page.path for page in draft.outline.pages if not page.hints_only}
    pdfs = blobs.sizes(run.key("pdfs/"))
    for page in (page for page in draft.book.pages if page.path in whole):
        name, digest = pdf_name(page.path), ""
        if run.key(name) in pdfs and (pdf := blobs.get(run.key(name))):
            blobs.put(edition_prefix(run.id) + name, pdf)
            digest = hashlib.sha256(pdf).hexdigest()
        yield StoredPage(path=page.path, blocks=page.blocks, language=page.language, pdf=digest)


def _title(plan: Plan, outline: Outline) -> str:
    """The name of an LMS's course, or else the title of the first page that has no release date."""
    return (plan.title or next((page.title for page in outline.pages if not page.opens_at), ""))[:200]


def _site(urls: list[str], base_url: str | None) -> str:
    """The base URL if the pages are under it, or else the folder that they share. Empty if they have no host."""
    shared = posixpath.commonprefix(urls).rpartition("/")[0] + "/"
    if not shared.lower().startswith(("http://", "https://")) or shared.count("/") < 3:
        return ""
    root = f"{(base_url or '').rstrip('/')}/"
    return root if shared.startswith(root) else shared

"""Adds the instructor's notes to an edition, as its last page."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from askbook.editions import stored
from askbook.editions.books import book_of
from askbook.editions.files import StoredPage, load_config, load_omissions, load_outline
from askbook.editions.instructor_notes import NOTES_PATH, NOTES_TITLE, Note, Notebook, notes_url, read_notebook
from askbook.editions.pointer import live_edition
from askbook.errors import EditionError, SourceError
from askbook.languages import ANALYSIS
from askbook.models.book import Block, Chunk, Page
from askbook.models.editions import (
    BookFacts,
    chunks_key,
    config_key,
    edition_prefix,
    notes_key,
    notes_page_key,
    omissions_key,
    outline_key,
)
from askbook.models.outline import Outline, OutlinePage, build_outline
from askbook.ports import Ports
from askbook.publishing.chunking.chunker import chunk_book
from askbook.publishing.run import Run
from askbook.reading.formats.markdown.context import sub_outside_code
from askbook.reading.formats.markdown.render import blocks_of_markdown
from askbook.settings.reading import ReadingSettings


def save_with_notes(ports: Ports, run: Run, chunks: Sequence[Chunk], pages: Sequence[OutlinePage]) -> Run:
    """Store the run's chunks and outline. The notes are also stored whole, for the readers who asked."""
    if notes := read_notebook(ports.state).notes:
        entry = OutlinePage(path=NOTES_PATH, url=notes_url(book_of(ports)), title=NOTES_TITLE)
        page = Page(path=entry.path, url=entry.url, title=entry.title, blocks=tuple(_blocks(notes, ports.settings)))
        title = Block(kind="heading", text=page.title, level=1)
        stored.save(ports.blobs, notes_page_key(run.id), [StoredPage(path=page.path, blocks=(title, *page.blocks))])
        own = chunk_book([page], ports.settings, ports.chunking_spec, run.language)
        added = [chunk.model_copy(update={"position": len(chunks) + chunk.position}) for chunk in own]
        chunks, pages = [*chunks, *added], [*pages, *build_outline(added, [entry]).pages]
        stored.save(ports.blobs, notes_key(run.id), [notebook := Notebook(notes=notes)])
        run = run.but(digest=hashlib.sha256(f"{run.digest} {notebook.model_dump_json()}".encode()).hexdigest())
    stored.save(ports.blobs, chunks_key(run.id), chunks)
    stored.save(ports.blobs, outline_key(run.id), [Outline(pages=tuple(pages))])
    return run.but(pages=len(pages), chunks=len(chunks))


def copy_with_notes(ports: Ports, run: Run) -> Run:
    """Make the run's edition from the live one, whose source may be out of reach or have changed since."""
    blobs, live = ports.blobs, live_edition(ports.state)
    if live is None:
        raise EditionError("No book is published, so the notes have nothing to join. Publish the book first.")

    def copy(key: str) -> None:
        blobs.put(edition_prefix(run.id) + key.removeprefix(edition_prefix(live.id)), stored.require(blobs, key))

    keys = blobs.sizes(edition_prefix(live.id)).keys() - {notes_key(live.id), notes_page_key(live.id)}
    with ThreadPoolExecutor(stored.COPIES_AT_ONCE) as threads:
        list(threads.map(copy, keys))
    chunks = [chunk for chunk in stored.chunks_of(blobs, live.id) if chunk.path != NOTES_PATH]
    pages = tuple(page for page in load_outline(blobs, live).pages if page.path != NOTES_PATH)
    # An edition of an earlier format has no such files to copy.
    stored.save(blobs, config_key(run.id), [load_config(blobs, live)])
    stored.save(blobs, omissions_key(run.id), [load_omissions(blobs, live)])
    same = live.model_dump(include=BookFacts.model_fields.keys() - {"analysis"})
    return save_with_notes(ports, run.but(analysis=ANALYSIS, digest=live.version, **same), chunks, pages)


def _blocks(notes: Sequence[Note], settings: ReadingSettings) -> Iterator[Block]:
    """A note is Markdown, except that its tags and line breaks stay as typed."""
    for note in notes:
        yield Block(kind="heading", text=note.title, level=2, anchor=note.anchor)
        text = sub_outside_code(r"<(?=[!?/]|[A-Za-z][^<>$]*>)", "&lt;", note.text)
        text = sub_outside_code(r"(?<=\S)$(?=\n\S)", "  ", text)
        try:
            yield from blocks_of_markdown(text, note.anchor, 3, settings)
        except SourceError:  # One note must not stop every publish.
            yield Block(kind="paragraph", text=note.text)

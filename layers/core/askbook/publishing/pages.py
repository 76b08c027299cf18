"""Gives an edition what `/read` shows: its pages as they were read, and its PDFs."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from askbook.editions.pages import StoredPage, pdf_name
from askbook.models.editions import edition_prefix
from askbook.ports import Blobs
from askbook.publishing.runs.run import Run
from askbook.reading.plan import ParsedPage
from askbook.reading.routes import shown_path
from askbook.reading.sources.files import Files

if TYPE_CHECKING:  # The function that reads a book lacks the packages that drafting one needs.
    from askbook.publishing.draft import EditionDraft


def keep_pdfs(blobs: Blobs, run: Run, pages: Iterable[ParsedPage], files: Files) -> None:
    """With the run's work files, since a PDF that has been read may yet be held back."""
    for page in pages:
        if page.format == "pdf":
            blobs.put(run.key(pdf_name(shown_path(page.path, page.url))), files.read(page.path))


def pages_to_store(blobs: Blobs, run: Run, draft: "EditionDraft") -> Iterator[StoredPage]:
    """Copies each page's PDF into the edition as it goes."""
    whole = {page.path for page in draft.outline.pages if not page.hints_only}
    pdfs = blobs.sizes(run.key("pdfs/"))
    for page in (page for page in draft.book.pages if page.path in whole):
        name, digest = pdf_name(page.path), ""
        if run.key(name) in pdfs and (pdf := blobs.get(run.key(name))):
            blobs.put(edition_prefix(run.id) + name, pdf)
            digest = hashlib.sha256(pdf).hexdigest()
        yield StoredPage(path=page.path, blocks=page.blocks, language=page.language, pdf=digest)

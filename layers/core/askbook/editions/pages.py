"""An edition's pages as they were read, and its PDFs, for `/read`. A `hints_only` page is in neither."""

import hashlib
from contextlib import suppress

from askbook.editions import stored
from askbook.errors import EditionError
from askbook.models.base import Frozen
from askbook.models.book import Block
from askbook.models.editions import edition_prefix
from askbook.ports import Blobs


class StoredPage(Frozen):
    """`pdf` is a digest of the page's file, if that is a PDF."""

    path: str
    blocks: tuple[Block, ...]
    language: str = ""
    pdf: str = ""


def pages_key(edition: str) -> str:
    return f"{edition_prefix(edition)}pages.jsonl.gz"


def pdf_name(path: str) -> str:
    """Where a run's or an edition's folder holds the PDF with that path in the book."""
    return f"pdfs/{hashlib.sha256(path.encode()).hexdigest()}"


def load_page(blobs: Blobs, edition: str, path: str) -> StoredPage | None:
    """None also if the file is damaged, or the edition is from a release that stored only chunks."""
    with suppress(EditionError):
        return next(
            (page for page in stored.load_all(blobs, pages_key(edition), StoredPage) if page.path == path), None
        )
    return None

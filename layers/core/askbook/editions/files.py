"""Loads the files that are stored beside an edition's chunks, and checks that the edition is undamaged."""

import hashlib
import json
import zlib
from contextlib import suppress

from askbook.editions import migration, stored
from askbook.editions.instructor_notes import NOTES_PATH
from askbook.errors import EditionError
from askbook.models.base import Frozen
from askbook.models.book import Block
from askbook.models.config import BookConfig
from askbook.models.editions import (
    Edition,
    Omissions,
    chunks_key,
    config_key,
    notes_page_key,
    omissions_key,
    outline_key,
    pages_key,
)
from askbook.models.outline import Outline
from askbook.ports import Blobs, Ports


class StoredPage(Frozen):
    """A page as it was read, for `/read`. `pdf` is a digest of its file, if that is a PDF."""

    path: str
    blocks: tuple[Block, ...]
    language: str = ""
    pdf: str = ""


def pdf_name(path: str) -> str:
    """Where a run's or an edition's folder holds the PDF with that path in the book."""
    return f"pdfs/{hashlib.sha256(path.encode()).hexdigest()}"


def load_page(blobs: Blobs, edition: str, path: str) -> StoredPage | None:
    """None for a `hints_only` page, for a damaged file, and in an edition of a release that stored only chunks."""
    key = notes_page_key(edition) if path == NOTES_PATH else pages_key(edition)
    with suppress(EditionError):
        return next((page for page in stored.load_all(blobs, key, StoredPage) if page.path == path), None)
    return None


def load_outline(blobs: Blobs, edition: Edition) -> Outline:
    # A later outline is never made from the chunks, which do not say which pages are still to be released.
    if edition.format == 1:
        return migration.outline_from_chunks(blobs, edition)
    return stored.load(blobs, outline_key(edition.id), Outline)


def load_config(blobs: Blobs, edition: Edition) -> BookConfig:
    return BookConfig() if edition.format == 1 else stored.load(blobs, config_key(edition.id), BookConfig)


def load_omissions(blobs: Blobs, edition: Edition) -> Omissions:
    found = stored.load_if_there(blobs, omissions_key(edition.id), Omissions)
    return found or migration.omissions_from_notes(blobs, load_config(blobs, edition))


def is_intact(ports: Ports, edition: Edition) -> bool:
    """Whether the edition can answer, and could be rebuilt."""
    try:
        require_files(ports.blobs, edition)
        lexicon = stored.require(ports.blobs, edition.lexicon_key)
        # Format 1 kept no checksum of the lexicon.
        is_whole = json.loads(lexicon) if edition.lexicon_crc is None else zlib.crc32(lexicon) == edition.lexicon_crc
        return bool(is_whole) and ports.index.verify(edition.collection) == edition.chunks
    except (EditionError, ValueError):
        return False


def require_files(blobs: Blobs, edition: Edition) -> None:
    """Check the files that only a new publish can restore."""
    stored.require_whole(blobs, chunks_key(edition.id))
    load_outline(blobs, edition)
    load_config(blobs, edition)

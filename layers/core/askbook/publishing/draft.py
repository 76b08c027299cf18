"""From a book that has been read to the chunks and the outline of an edition."""

import posixpath
from dataclasses import dataclass

from askbook.editions.books import book_of
from askbook.languages.detection import book_language
from askbook.models.book import Book, Chunk
from askbook.models.config import LoadedConfig
from askbook.models.outline import Outline, build_outline
from askbook.ports import Ports
from askbook.publishing.chunking.chunker import chunk_book
from askbook.publishing.page_rules import apply_page_rules, unmatched_rules
from askbook.reading.figures.placing import without_logos
from askbook.reading.plan import Plan


@dataclass(frozen=True)
class EditionDraft:
    """An edition before it is embedded. The `book` holds every warning so far, and `doubts` stop a publish."""

    book: Book
    chunks: list[Chunk]
    outline: Outline
    title: str
    site: str
    language: str
    multilingual: bool
    doubts: tuple[str, ...]


def draft_edition(book: Book, plan: Plan, loaded: LoadedConfig, ports: Ports) -> EditionDraft:
    config = loaded.config
    language = book_language([page for page in book.pages if not page.locale] or book.pages, config.language)
    pages = tuple(without_logos(book.pages))
    chunks = chunk_book(pages, ports.settings, ports.chunking_spec, language.code)
    chunks = [_in_book(chunk, book_of(ports)) if chunk.figures else chunk for chunk in chunks]
    outline = build_outline(chunks, apply_page_rules(book.pages, plan, config))
    doubts, harmless = unmatched_rules(book, plan, loaded)
    warnings = (*loaded.warnings, *harmless, *book.warnings, *filter(None, [language.warning]))
    return EditionDraft(
        book=book.model_copy(update={"pages": pages, "warnings": warnings}),
        chunks=chunks,
        outline=outline,
        title=config.title
        or plan.title[:200]
        or next((page.title[:200] for page in outline.pages if not page.opens_at), ""),
        site=_site([page.url for page in outline.pages], plan.base_url),
        language=language.code,
        multilingual=config.multilingual or language.is_mixed or any(page.locale for page in book.pages),
        doubts=(*loaded.doubts, *doubts),
    )


def _in_book(chunk: Chunk, book: str) -> Chunk:
    """A figure's URL names its book."""
    return chunk.model_copy(update={"figures": tuple(one.model_copy(update={"book": book}) for one in chunk.figures)})


def _site(urls: list[str], base_url: str | None) -> str:
    """The base URL if the pages are under it, or else the folder that they share. Empty if they have no host."""
    shared = posixpath.commonprefix(urls).rpartition("/")[0] + "/"
    if not shared.lower().startswith(("http://", "https://")) or shared.count("/") < 3:
        return ""
    root = f"{(base_url or '').rstrip('/')}/"
    return root if shared.startswith(root) else shared

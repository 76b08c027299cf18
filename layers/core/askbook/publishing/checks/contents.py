"""Checks that no --force overrides: the book has text, and its collection can be searched."""

from collections.abc import Sequence

from askbook.errors import PublishRefused, SourceError
from askbook.models.book import Skipped
from askbook.models.vectors import Point, Search
from askbook.ports import Index

_MAX_NAMED = 10
_SAME_VECTOR = 0.99
_PROBE_SECONDS = 60


def require_pages(source: str, pages: int, skipped: Sequence[Skipped]) -> None:
    if pages:
        return
    reasons = [f"{file.path}: {file.reason}" for file in sorted(skipped, key=lambda file: not file.failed)]
    raise SourceError(
        f"{source} is empty, or holds no page that askbook can read. Give a built site, Markdown, notebooks, an EPUB, "
        f"a PDF, Word, slides, captions or a zip of them.{' Skipped:' + listed(reasons) if reasons else ''}"
    )


def require_searchable(index: Index, collection: str, chunks: int, probe: Point) -> None:
    """Every point arrived, and both kinds of search find one of them."""
    remedy = "The live edition is untouched. Check the index with `askbook doctor`, then publish again."
    points = index.count(collection, _PROBE_SECONDS)
    if points != chunks:
        raise PublishRefused(f"The new collection holds {points} of {chunks} chunks. {remedy}")
    searches = [Search(probe.dense, 10), *([Search(probe.sparse, 1)] if probe.sparse.indices else [])]
    dense, *sparse = index.search(collection, searches, _PROBE_SECONDS)
    found = any(hit.chunk.chunk_id == probe.chunk.chunk_id or hit.score >= _SAME_VECTOR for hit in dense)
    if not found or not all(sparse):
        raise PublishRefused(f"A search of the new collection did not find a passage that it holds. {remedy}")


def listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _MAX_NAMED} more"] if len(lines) > _MAX_NAMED else []
    return "".join(f"\n  {line}" for line in (*lines[:_MAX_NAMED], *more))

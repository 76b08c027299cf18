"""The only way from a question to a passage, and so the one place where a view of the book is enforced."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from askbook.editions.exercises import Statement
from askbook.errors import CollectionMissing
from askbook.languages import Lexicon
from askbook.models.book import Chunk
from askbook.models.editions import Edition
from askbook.models.outline import OutlinePage
from askbook.models.vectors import Hit, Ranges, Search, Sparse, common, merged
from askbook.ports import IndexReader


@dataclass(frozen=True)
class BookIndex:
    """The index of one edition. It holds only the chunks `within` those positions, if they are given.

    `shortened` gives, by position, the text to show of a chunk whose end is hidden.
    """

    index: IndexReader
    edition: Edition
    within: Ranges | None = None
    shortened: Mapping[int, str] = field(default_factory=dict)

    def narrowed(self, ranges: Iterable[range]) -> "BookIndex":
        return replace(self, within=common(self.within, merged(ranges)))

    def search(self, searches: Sequence[Search]) -> list[list[Hit]]:
        """The hits of each search, in one round trip. A search that repeats another, or has no terms, is not sent."""
        scoped = [replace(search, within=common(self.within, search.within)) for search in searches]
        sent = [one for at, one in enumerate(scoped) if one not in scoped[:at] and one.vector != Sparse((), ())]
        found = self.index.search(self.edition.collection, sent) if sent else []
        for search, hits in zip(sent, found, strict=True):
            # A dense search among any chunks at all finds some, unless the collection has been emptied.
            if not (hits or search.finds_nothing or search.address or isinstance(search.vector, Sparse)):
                raise CollectionMissing(f"The index of edition {self.edition.id} is empty. Publish the book again.")
        shown = [[Hit(self._shown(hit.chunk), hit.score) for hit in hits] for hits in found]
        return [shown[sent.index(search)] if search in sent else [] for search in scoped]

    def at_address(self, address: str, limit: int) -> list[Chunk]:
        chunks = self.index.in_order(self.edition.collection, address, self.within, limit)
        return list(map(self._shown, chunks))

    def at_positions(self, ranges: Iterable[range], limit: int | None = None) -> list[Chunk]:
        """The chunks that lie in the ranges, in reading order: all of them, or the first `limit`."""
        if not (wanted := self.narrowed(ranges).within):
            return []
        # A chunk that was split for the embedder shares its position with its other parts.
        most = 2 * sum(map(len, wanted))
        chunks = self.index.in_order(self.edition.collection, None, wanted, min(limit or most, most))
        return list(map(self._shown, chunks))

    def first_at(self, positions: Iterable[int]) -> dict[int, Chunk]:
        return {chunk.position: chunk for chunk in reversed(self.at_positions(range(at, at + 1) for at in positions))}

    def around(self, chunks: Sequence[Chunk], reach: int) -> list[list[Chunk]]:
        """Each chunk among those within `reach` of it on its page, in reading order."""
        near = self.at_positions(range(max(one.position - reach, 0), one.position + reach + 1) for one in chunks)
        return [
            [other for other in near if other.path == chunk.path and abs(other.position - chunk.position) <= reach]
            for chunk in chunks
        ]

    def fetch(self, chunk_ids: Sequence[str]) -> list[Chunk]:
        chunks = self.index.fetch(self.edition.collection, chunk_ids)
        held = (chunk for chunk in chunks if self.within is None or any(chunk.position in r for r in self.within))
        return list(map(self._shown, held))

    def _shown(self, chunk: Chunk) -> Chunk:
        text = self.shortened.get(chunk.position)
        return chunk if text is None else chunk.model_copy(update={"text": text})


@dataclass(frozen=True)
class SetExercise:
    """`number` is as the page gives it, such as "2" or "1.3", or empty. `text` is the statement, with its label."""

    page: OutlinePage
    position: int
    number: str
    text: str


class SetExercises:
    """The exercises of the `hints_only` pages in view. BookIndex hides their text; this gives only statements."""

    def __init__(self, found: Sequence[tuple[OutlinePage, Statement]] = (), lexicon: Lexicon | None = None) -> None:
        self._wordings = {SetExercise(page, one.position, one.number, one.text): one.wording for page, one in found}
        self._lexicon = lexicon or Lexicon()

    def on(self, pages: Iterable[OutlinePage]) -> list[SetExercise]:
        """The exercises of those pages, in reading order."""
        paths = {page.path for page in pages}
        return [exercise for exercise in self._wordings if exercise.page.path in paths]

    def like(self, text: str, k: int) -> list[SetExercise]:
        """The `k` exercises most like the text, best first. One that shares no word with it is left out."""
        said = self._lexicon.analyzer.term_set(text)
        scores = {
            exercise: self._lexicon.coverage(said, wording) + self.likeness(text, exercise)
            for exercise, (_, wording) in self._terms.items()
            if said & wording
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)[:k]

    def likeness(self, text: str, exercise: SetExercise) -> float:
        """The share of the statement's words that the text has, from 0 to 1. Rare words count for more."""
        statement, _ = self._terms[exercise]
        return self._lexicon.coverage(statement, self._lexicon.analyzer.term_set(text))

    @cached_property
    def _terms(self) -> dict[SetExercise, tuple[frozenset[str], frozenset[str]]]:
        """Of each statement and its wording. A large course has more of them than the analyzer remembers."""
        terms = self._lexicon.analyzer.term_set
        return {each: (terms(each.text), terms(wording)) for each, wording in self._wordings.items()}

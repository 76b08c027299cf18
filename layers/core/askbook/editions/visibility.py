"""What readers may see of an edition. Answers, the outline, the preview, a publish and a rollback all ask this.

Files that are excluded or held back never enter an edition. Of what does, a page is closed until its release date,
and a `hints_only` page is closed from its first exercise on.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from askbook.editions.exercises import ExercisePage, divide_page
from askbook.languages import Analyzer, Lexicon
from askbook.models.book import Chunk
from askbook.models.outline import Outline, OutlinePage

WHEN_ALL_IS_OPEN = datetime.max.replace(tzinfo=UTC)


def is_open(page: OutlinePage, now: datetime) -> bool:
    return page.opens_at is None or page.opens_at <= now


@dataclass(frozen=True)
class Visibility:
    """`exercise_pages` are the `hints_only` pages, by path."""

    outline: Outline
    exercise_pages: Mapping[str, ExercisePage]

    @classmethod
    def of(cls, outline: Outline, chunks: Callable[[], Iterable[Chunk]], analyzer: Analyzer) -> "Visibility":
        """The chunks are read only if some page is `hints_only`."""
        paths = {page.path for page in outline.pages if page.hints_only}
        pages = groupby(chunks() if paths else (), key=lambda chunk: chunk.path)
        return cls(outline, {path: divide_page(list(own), analyzer) for path, own in pages if path in paths})

    def quotable(self, page: OutlinePage) -> range:
        """The positions of the page's chunks that may be shown once it is open."""
        if not page.hints_only:
            return page.positions
        divided = self.exercise_pages.get(page.path)
        return range(page.start, min(page.stop, divided.stop) if divided else page.start)

    @property
    def shortened(self) -> dict[int, str]:
        """By position, the text that may be shown of each chunk in which a first exercise begins."""
        return {page.stop - 1: page.last_text for page in self.exercise_pages.values() if page.last_text}

    def divide(self, chunks: Iterable[Chunk], now: datetime) -> Iterator[tuple[OutlinePage, str, str]]:
        """For each chunk: its page, the text that is shown at that time, and the text that is not."""
        pages, shortened = {page.path: page for page in self.outline.pages}, self.shortened
        for chunk in chunks:
            page = pages[chunk.path]
            is_shown = is_open(page, now) and chunk.position in self.quotable(page)
            shown = shortened.get(chunk.position, chunk.text) if is_shown else ""
            yield page, shown, chunk.text[len(shown) :]

    def starter_dates(
        self, starters: Sequence[str], chunks: Callable[[], Iterable[Chunk]], lexicon: Lexicon
    ) -> dict[str, datetime | None]:
        """When each starter may be offered: once the passage that has most of its words is open."""
        now = datetime.now(UTC)
        closed = {page.path: page.opens_at for page in self.outline.pages if not is_open(page, now)}
        if not (starters and closed):
            return dict.fromkeys(starters)
        terms = lexicon.analyzer.terms
        coverages = {starter: lexicon.coverage_of(terms(starter)) for starter in starters}
        best = dict.fromkeys(starters, (0.0, now))
        for chunk in chunks():
            held, opens_at = set(terms(f"{chunk.label} {chunk.document}")), closed.get(chunk.path) or now
            for starter, coverage in coverages.items():
                best[starter] = min(best[starter], (-coverage(held), opens_at))
        return {starter: opens_at if opens_at > now else None for starter, (_, opens_at) in best.items()}

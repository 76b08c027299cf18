"""Works out which pages a request may reach."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from posixpath import commonpath

from askbook.editions.instructor_notes import NOTES_PATH
from askbook.editions.visibility import Visibility, is_open
from askbook.languages import Lexicon
from askbook.models.book import Chunk
from askbook.models.config import BookConfig
from askbook.models.outline import Outline, OutlinePage
from askbook.models.vectors import Ranges, common, merged
from askbook.retrieval.book_index import SetExercises
from askbook.serving.requests import Scope
from askbook.serving.scope.naming import PageNames, PagePart, route_of

# A version and a locale. Each is empty for the current or default one.
Variant = tuple[str, str]


@dataclass(frozen=True)
class View:
    """What a request may reach. `within` is None for the whole edition. `unopened` pages wait for their date.

    A `hints_only` page of the `outline` ends where its first exercise begins. `shortened` is for the BookIndex.
    `whole` has every page of the reader's version and locale, and is only for saying why one is out of view.
    """

    outline: Outline
    within: Ranges | None
    unopened: tuple[OutlinePage, ...] = ()
    is_chosen: bool = False
    starters: tuple[str, ...] = ()
    shortened: Mapping[int, str] = field(default_factory=dict)
    exercises: SetExercises = field(default_factory=SetExercises)
    whole: Outline = field(default_factory=Outline)
    lexicon: Lexicon = field(default_factory=Lexicon)
    timezone: str | None = None


class Contents:
    """Gives views of an edition. Its `chunks` are read only if it hides something."""

    def __init__(
        self, outline: Outline, config: BookConfig, lexicon: Lexicon, chunks: Callable[[], Iterable[Chunk]]
    ) -> None:
        self._lexicon, self._timezone = lexicon, config.timezone
        self.visibility = Visibility.of(outline, chunks, lexicon.analyzer)
        self._starters = self.visibility.starter_dates(config.starters, chunks, lexicon)
        self._pages = outline.pages
        self._names = PageNames(outline.pages)
        self._variants: dict[Variant, list[OutlinePage]] = {}
        # The instructor's notes are for the readers of every version and locale.
        self._notes = [page for page in outline.pages if page.path == NOTES_PATH]
        for page in outline.pages:
            if page.path != NOTES_PATH:
                self._variants.setdefault(_variant(page), []).append(page)
        self._current = ("", "") if ("", "") in self._variants else next(iter(self._variants), ("", ""))
        self._dates = {page.opens_at for page in outline.pages if page.opens_at}
        self._whole: dict[tuple[Variant, int], View] = {}

    def view(self, scope: Scope | None = None, page_url: str | None = None, now: datetime | None = None) -> View:
        now, variant = now or datetime.now(UTC), self._variant_at(page_url)
        if scope is None or not (scope.within or scope.up_to):
            key = (variant, sum(date <= now for date in self._dates))
            if key not in self._whole:
                self._whole[key] = self._view(variant, None, now)
            return self._whole[key]
        within = [part for name in scope.within for part in self._names.parts(name)]
        up_to = self._names.parts(scope.up_to) if scope.up_to else []
        named = [_variant(part.page) for part in (*within, *up_to)]
        variant = variant if variant in named else named[0]
        chosen = merged(part.positions for part in within) if within else None
        return self._view(variant, common(chosen, (range(_end(up_to, variant)),) if up_to else None), now)

    def unopened(self) -> list[OutlinePage]:
        """In every version and locale."""
        now = datetime.now(UTC)
        return [page for page in self._pages if not is_open(page, now)]

    def _view(self, variant: Variant, chosen: Ranges | None, now: datetime) -> View:
        pages = whole = [*self._variants.get(variant, ()), *self._notes]
        if chosen is not None:
            pages = [_cut(page, parts) for page in pages if (parts := common((page.positions,), chosen))]
        opened = [page for page in pages if is_open(page, now)]
        shown = [_cut(page, merged([self.visibility.quotable(page)])) for page in opened]
        is_whole = chosen is None and shown == list(self._pages)
        return View(
            outline=Outline(pages=tuple(shown)),
            within=None if is_whole else common(merged(page.positions for page in shown), chosen),
            unopened=tuple(page for page in pages if not is_open(page, now)),
            is_chosen=chosen is not None,
            # A starter may be about a chapter that the reader has not chosen.
            starters=tuple(text for text, date in self._starters.items() if chosen is None and (date or now) <= now),
            whole=Outline(pages=tuple(whole)),
            lexicon=self._lexicon,
            timezone=self._timezone,
            shortened=self.visibility.shortened,
            exercises=SetExercises(
                [
                    (visible, statement)
                    for page, visible in zip(opened, shown, strict=True)
                    if (divided := self.visibility.exercise_pages.get(page.path))
                    for statement in divided.statements
                    if statement.position in page.positions
                ],
                self._lexicon,
            ),
        )

    def _variant_at(self, page_url: str | None) -> Variant:
        if not page_url or len(self._variants) < 2:
            return self._current
        if (page := self._names.page_at(page_url)) and page.path != NOTES_PATH:
            return _variant(page)
        # A site has pages that the book has not, such as a category's index. Their folder still tells the variant.
        route = route_of(page_url)
        holding = [variant for variant, folder in self._folders.items() if folder in route]
        return max(holding, key=lambda one: (len(self._folders[one]), one == self._current), default=self._current)

    @cached_property
    def _folders(self) -> dict[Variant, str]:
        shared = {variant: commonpath([route_of(p.url) for p in pages]) for variant, pages in self._variants.items()}
        return {variant: folder.rstrip("/") + "/" for variant, folder in shared.items()}


def _variant(page: OutlinePage) -> Variant:
    return page.version, page.locale


def _end(parts: list[PagePart], variant: Variant) -> int:
    return max((part.positions.stop for part in parts if _variant(part.page) == variant), default=0)


def _cut(page: OutlinePage, parts: Ranges) -> OutlinePage:
    if parts == (page.positions,):
        return page
    if not parts:
        return page.model_copy(update={"stop": page.start, "headings": ()})
    headings = tuple(heading for heading in page.headings if any(heading.position in part for part in parts))
    return page.model_copy(update={"start": parts[0].start, "stop": parts[-1].stop, "headings": headings})

"""The part of an edition that one request may reach: by version, locale, release date and the reader's choice."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from posixpath import commonpath
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from askbook.editions.instructor_notes import NOTES_PATH
from askbook.editions.visibility import Visibility, is_open
from askbook.errors import RequestError
from askbook.languages import Lexicon
from askbook.languages.notices import notice, reader_language
from askbook.models.book import Chunk
from askbook.models.config import BookConfig
from askbook.models.outline import Outline, OutlinePage
from askbook.models.vectors import Ranges, common, merged
from askbook.retrieval.book_index import SetExercises
from askbook.retrieval.places import Place, find_place, mentioned, page_at, sections_of
from askbook.serving.requests import Scope
from askbook.text.addresses import page_address

# A version and a locale. Each is empty for the current or default one.
VariantKey = tuple[str, str]

# A later date could overflow when it is put in the book's time zone.
_LAST_DATE = datetime(9999, 12, 29, tzinfo=UTC)


@dataclass(frozen=True)
class View:
    """What a request may reach. `within` is None for the whole edition. `unopened` pages wait for their date.

    A `hints_only` page of the `outline` ends where its first exercise begins. `shortened` is for the BookIndex.
    `whole` has every page of the reader's version and locale, and is only for saying why one is out of view.
    """

    outline: Outline
    within: Ranges | None
    unopened: tuple[OutlinePage, ...]
    is_chosen: bool
    starters: tuple[str, ...]
    shortened: Mapping[int, str]
    exercises: SetExercises
    whole: Outline


class Contents:
    """Gives views of an edition. Its `chunks` are read only if it hides something."""

    def __init__(
        self, outline: Outline, config: BookConfig, lexicon: Lexicon, chunks: Callable[[], Iterable[Chunk]]
    ) -> None:
        self._outline, self._lexicon, self._timezone = outline, lexicon, config.timezone
        self.visibility = Visibility.of(outline, chunks, lexicon.analyzer)
        self._starters = self.visibility.starter_dates(config.starters, chunks, lexicon)
        self._variants: dict[VariantKey, list[OutlinePage]] = {}
        # The instructor's notes are for the readers of every version and locale.
        self._notes = [page for page in outline.pages if page.path == NOTES_PATH]
        for page in outline.pages:
            if page.path != NOTES_PATH:
                self._variants.setdefault(_variant(page), []).append(page)
        self._current = ("", "") if ("", "") in self._variants else next(iter(self._variants), ("", ""))
        self._dates = {page.opens_at for page in outline.pages if page.opens_at}
        self._unscoped: dict[tuple[VariantKey, int], View] = {}

    def view(self, scope: Scope | None = None, page_url: str | None = None, now: datetime | None = None) -> View:
        now, variant = now or datetime.now(UTC), self._variant_at(page_url)
        if scope is None or not (scope.within or scope.up_to):
            key = (variant, sum(date <= now for date in self._dates))
            if key not in self._unscoped:
                self._unscoped[key] = self._view(variant, None, now)
            return self._unscoped[key]
        within = [self.place_named(name) for name in scope.within]
        up_to = [self.place_named(scope.up_to)] if scope.up_to else []
        named = [_variant(page) for place in (*within, *up_to) for page in place.pages]
        variant = variant if variant in named else named[0]
        chosen = merged(positions for place in within for positions in place.ranges) if within else None
        return self._view(variant, common(chosen, (range(_end(up_to[0], variant)),) if up_to else None), now)

    def unopened(self) -> list[OutlinePage]:
        """In every version and locale."""
        now = datetime.now(UTC)
        return [page for page in self._outline.pages if not is_open(page, now)]

    def place_named(self, name: str) -> Place:
        """The pages or section that a path, a URL or a name such as "Chapter 3" stands for."""
        name = name.strip()
        if pages := next(filter(None, self._matches(name)), None):
            return _section(pages, unquote(name.partition(":~:")[0].partition("#")[2])) or Place.of(pages)
        if place := find_place(name, self._outline):
            return place
        raise RequestError(f"No page or folder of the book is called {name[:200]!r}. GET /outline lists the pages.")

    def refusal_notice(self, view: View, question: str, given: str | None, now: datetime | None) -> str | None:
        """Says when a refused question is about a part that is out of view, and otherwise keeps the `given` notice.

        It has no title or text of that part. A date is given only for a part that the reader names, since one for a
        subject would tell them what the part holds.
        """
        if not (view.unopened or view.is_chosen):
            return given
        language, now = reader_language(question, self._lexicon), now or datetime.now(UTC)
        place = mentioned(question, view.whole, lexicon=self._lexicon).place
        if place and {page.path for page in place.pages}.isdisjoint(page.path for page in view.outline.pages):
            numbers = zip(*(page.place for page in place.pages), strict=False)
            name = next((names[0] for names in reversed(list(numbers)) if len(set(names)) == 1), None)
            if all(not is_open(page, now) for page in place.pages):
                return self._opening_notice(place.pages, name, language)
            return notice("outside_scope", language, place=name) if name else notice("only_chosen", language)
        if view.unopened and not view.outline.pages:
            return self._opening_notice(view.unopened, None, language)
        return given or (notice("only_chosen", language) if view.is_chosen else None)

    def _opening_notice(self, pages: Sequence[OutlinePage], name: str | None, language: str) -> str:
        first = min(_LAST_DATE, *(page.opens_at for page in pages if page.opens_at))
        local = first.astimezone(ZoneInfo(self._timezone) if self._timezone else UTC)
        date = f"{local.day} {local:%B %Y at %H:%M %Z}" if language == "en" else f"{local:%Y-%m-%d %H:%M %Z}"
        return notice("opens", language, place=name, date=date) if name else notice("part_opens", language, date=date)

    def _view(self, variant: VariantKey, chosen: Ranges | None, now: datetime) -> View:
        pages = whole = [*self._variants.get(variant, ()), *self._notes]
        if chosen is not None:
            pages = [_cut(page, parts) for page in pages if (parts := common((page.positions,), chosen))]
        opened = [page for page in pages if is_open(page, now)]
        shown = [_cut(page, merged([self.visibility.quotable(page)])) for page in opened]
        is_whole = chosen is None and shown == list(self._outline.pages)
        statements = [
            (visible, statement)
            for page, visible in zip(opened, shown, strict=True)
            if (divided := self.visibility.exercise_pages.get(page.path))
            for statement in divided.statements
            if statement.position in page.positions
        ]
        return View(
            outline=Outline(pages=tuple(shown)),
            within=None if is_whole else common(merged(page.positions for page in shown), chosen),
            unopened=tuple(page for page in pages if not is_open(page, now)),
            is_chosen=chosen is not None,
            # A starter may be about a chapter that the reader has not chosen.
            starters=tuple(text for text, date in self._starters.items() if chosen is None and (date or now) <= now),
            shortened=self.visibility.shortened,
            exercises=SetExercises(statements, self._lexicon),
            whole=Outline(pages=tuple(whole)),
        )

    def _matches(self, name: str) -> Iterator[list[OutlinePage]]:
        """The pages that each kind of match finds, the closest kind first."""
        path = name.replace("\\", "/").removeprefix("./")
        yield [page for page in self._outline.pages if page.path == path]
        yield [page for page in self._outline.pages if name.casefold() in map(str.casefold, page.place)]
        route = route_of(path)
        yield [page for page, routes in self._routes if any(own.startswith(route) for own in routes)]
        # The folder may be given without the folders above it, or the URL with a base that the book does not know.
        yield [page for page, routes in self._routes if any(route in own for own in routes)]
        yield [page for page, (_, own) in self._routes if own != "/" and route.endswith(own)]

    @cached_property
    def _routes(self) -> list[tuple[OutlinePage, tuple[str, str]]]:
        return [(page, (route_of(page.path), route_of(page.url))) for page in self._outline.pages]

    def _variant_at(self, page_url: str | None) -> VariantKey:
        if not page_url or len(self._variants) < 2:
            return self._current
        if (page := page_at(page_url, self._outline)) and page.path != NOTES_PATH:
            return _variant(page)
        # A site has pages that the book has not, such as a category's index. Their folder still tells the variant.
        route = route_of(page_url)
        holding = [variant for variant, folder in self._folders.items() if folder in route]
        return max(holding, key=lambda one: (len(self._folders[one]), one == self._current), default=self._current)

    @cached_property
    def _folders(self) -> dict[VariantKey, str]:
        shared = {variant: commonpath([route_of(p.url) for p in pages]) for variant, pages in self._variants.items()}
        return {variant: folder.rstrip("/") + "/" for variant, folder in shared.items()}


def route_of(url: str) -> str:
    """The same for every spelling of a page's URL. It has a slash at each end, so that only whole names match."""
    return page_address(url).removeprefix("page ").rstrip("/") + "/"


def _variant(page: OutlinePage) -> VariantKey:
    return page.version, page.locale


def _section(pages: Sequence[OutlinePage], fragment: str) -> Place | None:
    """The outermost heading that the fragment leads to, with all that is under it."""
    for page in pages if fragment else ():
        named = [(one.level, place) for one, place in sections_of(page) if unquote(one.url).endswith(f"#{fragment}")]
        if named:
            return min(named, key=lambda found: found[0])[1]
    return None


def _end(place: Place, variant: VariantKey) -> int:
    """Where the place ends in that version and locale."""
    own = merged(page.positions for page in place.pages if _variant(page) == variant)
    return max((positions.stop for positions in common(own, place.ranges) or ()), default=0)


def _cut(page: OutlinePage, parts: Ranges) -> OutlinePage:
    if parts == (page.positions,):
        return page
    if not parts:
        return page.model_copy(update={"stop": page.start, "headings": ()})
    headings = tuple(heading for heading in page.headings if any(heading.position in part for part in parts))
    return page.model_copy(update={"start": parts[0].start, "stop": parts[-1].stop, "headings": headings})

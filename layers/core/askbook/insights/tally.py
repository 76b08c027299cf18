"""Counts what the question log holds: totals, sections that are cited or that confuse, and chapters never cited."""

from bisect import bisect_right
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Collection, Iterator

from askbook.insights.report import CitedSection, ConfusingSection, Totals, UncitedChapter
from askbook.languages.analyzer import Analyzer
from askbook.models.outline import PART, Heading, Outline, OutlinePage, chapters_of, sheet_number
from askbook.serving.question_log import LogEntry, SectionLink
from askbook.text.reporting import percentile, share

_MOST_EXAMPLES = 3
# A question made only of these words, or of none that search would use, has no subject of its own.
_NO_SUBJECT = (
    "still understand understood confused confusing lost stuck huh unclear clear make sense follow mean explain "
    "again simply simpler easier differently another way really please sorry help part section page bit"
)
# A follow-up comes within minutes, so only the latest questions need be remembered.
_MOST_REMEMBERED = 5000


class Sums:
    """Adds up the entries of a day, or of the whole period."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._seconds: list[float] = []
        self._cost = 0.0

    def add(self, entry: LogEntry) -> None:
        self._seconds.append(entry.seconds)
        self._cost += entry.cost
        self._counts.update(vars(entry.claims), offered=entry.citations_offered, valid=entry.citations_valid)
        self._counts.update(answered=entry.is_answered, greetings=entry.small_talk)
        self._counts.update(helpful=entry.helpful is True, unhelpful=entry.helpful is False)

    def totals(self) -> Totals:
        counts, seconds = self._counts, self._seconds
        return Totals(
            questions=len(seconds),
            answered=counts["answered"],
            share_answered=share(counts["answered"], len(seconds) - counts["greetings"]),
            valid_citation_rate=share(counts["valid"], counts["offered"]),
            median_seconds=percentile(seconds, 50),
            p95_seconds=percentile(seconds, 95),
            cost=round(self._cost, 6),
            helpful=counts["helpful"],
            unhelpful=counts["unhelpful"],
            claims=counts["written"],
            share_supported=share(counts["supported"], counts["written"]),
            share_recited=share(counts["recited"], counts["written"]),
            share_dropped=share(counts["dropped"], counts["written"]),
        )


class Sections:
    """Counts the questions on each section, by its path and label. Entries must be added oldest first."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._links: dict[tuple[str, str], SectionLink] = {}
        self._counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._examples: dict[tuple[str, str], tuple[str, ...]] = {}
        # The log has no sessions, so a follow-up finds the sections under discussion by its `earlier` question.
        self._discussed: OrderedDict[str, tuple[SectionLink, ...]] = OrderedDict()
        self.cited: set[SectionLink] = set()

    def add(self, entry: LogEntry) -> None:
        cited = entry.cited if entry.is_answered else ()
        to_explain = self._to_explain(entry, cited)
        self.cited.update(cited)
        self._discussed[entry.question] = to_explain or cited
        self._discussed.move_to_end(entry.question)
        if len(self._discussed) > _MOST_REMEMBERED:
            self._discussed.popitem(last=False)
        # A section's address may change between editions, and the latest is kept.
        for key, link in {(link.path, link.label): link for link in (*cited, *to_explain)}.items():
            signs = {
                "unhelpful": link in cited and entry.helpful is False,
                "asked_to_explain": link in to_explain,
                "weak": link in cited and entry.is_weak,
            }
            self._links[key] = link
            self._counts[key].update(signs, answers=1, cited=link in cited, confused=any(signs.values()))
            if any(signs.values()):
                latest = dict.fromkeys((wording_of(entry, self._analyzer), *self._examples.get(key, ())))
                self._examples[key] = tuple(latest)[:_MOST_EXAMPLES]

    def most_cited(self) -> tuple[CitedSection, ...]:
        cited = Counter({key: own["cited"] for key, own in self._counts.items() if own["cited"]})
        return tuple(CitedSection(answers=count, **dict(self._links[key])) for key, count in cited.most_common())

    def confusing(self) -> tuple[ConfusingSection, ...]:
        found = (
            ConfusingSection(examples=examples, **dict(self._links[key]), **self._counts[key])
            for key, examples in self._examples.items()
        )
        return tuple(sorted(found, key=lambda section: (-section.confused, section.answers)))

    def _to_explain(self, entry: LogEntry, cited: tuple[SectionLink, ...]) -> tuple[SectionLink, ...]:
        """The sections that the reader asked to have explained, even if that was refused."""
        before, terms = self._discussed.get(entry.earlier or "", ()), self._analyzer.terms
        if entry.task not in ("answer", "hint") or entry.small_talk:
            return ()
        if entry.about:
            return cited or _if_any(entry.nearest or entry.reading)
        if _has_no_subject(entry, self._analyzer):
            return before or _if_any(entry.reading) or cited
        # In any wording or language: the answer went over the same sections, with none of the question's words.
        again = tuple(section for section in cited if section in before)
        return again if again and set(terms(entry.question)).isdisjoint(terms(entry.answer)) else ()


def wording_of(entry: LogEntry, analyzer: Analyzer) -> str:
    """The question, with the one before it if it has no subject of its own, as "Why?" has not."""
    return entry.wording(with_earlier=bool(entry.earlier) and _has_no_subject(entry, analyzer))


def _has_no_subject(entry: LogEntry, analyzer: Analyzer) -> bool:
    return not entry.small_talk and analyzer.term_set(_NO_SUBJECT).issuperset(analyzer.terms(entry.question))


def _if_any(section: SectionLink | None) -> tuple[SectionLink, ...]:
    return (section,) if section else ()


def never_cited(outline: Outline, cited: Collection[SectionLink]) -> Iterator[UncitedChapter]:
    """A PDF is one page, so it is taken by its chapters."""
    paths = {place.path for place in cited}
    for page in outline.pages:
        if len(chapters := _pdf_chapters(page)) > 1:
            starts = [sheet_number(chapter.url) for chapter in chapters]
            numbers = (sheet_number(place.url) for place in cited if place.path == page.path)
            read = {bisect_right(starts, number) - 1 for number in numbers}
            unread = (chapter for index, chapter in enumerate(chapters) if index not in read)
            yield from (UncitedChapter(title=chapter.text, path=page.path, url=chapter.url) for chapter in unread)
        elif page.path not in paths:
            yield UncitedChapter(title=page.title, path=page.path, url=page.url)


def _pdf_chapters(page: OutlinePage) -> list[Heading]:
    return [heading for heading in chapters_of(page) if sheet_number(heading.url) and not PART.match(heading.text)]

"""Counts what the question log holds, one entry at a time: totals, sections that confuse, chapters never cited."""

from bisect import bisect_right
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from askbook.insights.report import CitedSection, Complaint, ConfusingSection, Day, Totals, UncitedChapter
from askbook.languages.analyzer import Analyzer
from askbook.models.outline import PART, Heading, Outline, OutlinePage, chapters_of, sheet_number
from askbook.serving.question_log import LogEntry, SectionLink
from askbook.text.reporting import percentile, share

_MOST_EXAMPLES = 3

SectionKey = tuple[str, str]
# A question made only of these words, or of none that search would use, has no subject of its own.
_NO_SUBJECT = (
    "still understand understood confused confusing lost stuck huh unclear clear make sense follow mean explain "
    "again simply simpler easier differently another way really please sorry help part section page bit"
)
# A follow-up comes within minutes, so only the latest questions need be remembered.
_MOST_REMEMBERED = 5000


@dataclass
class _Figures:
    counts: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    cost: float = 0

    def add(self, entry: LogEntry) -> None:
        self.seconds.append(entry.seconds)
        self.cost += entry.cost
        self.counts.update(
            answered=entry.is_answered,
            greetings=entry.small_talk,
            helpful=entry.helpful is True,
            unhelpful=entry.helpful is False,
            offered=entry.citations_offered,
            valid=entry.citations_valid,
            written=entry.claims.written,
            supported=entry.claims.supported,
            recited=entry.claims.recited,
            dropped=entry.claims.dropped,
        )

    def totals(self) -> Totals:
        counts, questions = self.counts, len(self.seconds)
        return Totals(
            questions=questions,
            answered=counts["answered"],
            share_answered=share(counts["answered"], questions - counts["greetings"]),
            valid_citation_rate=share(counts["valid"], counts["offered"]),
            median_seconds=percentile(self.seconds, 50),
            p95_seconds=percentile(self.seconds, 95),
            cost=round(self.cost, 6),
            helpful=counts["helpful"],
            unhelpful=counts["unhelpful"],
            claims=counts["written"],
            share_supported=share(counts["supported"], counts["written"]),
            share_recited=share(counts["recited"], counts["written"]),
            share_dropped=share(counts["dropped"], counts["written"]),
        )


@dataclass
class _Section:
    """`examples` are the latest questions that showed confusion."""

    place: SectionLink
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)


class Tally:
    """Entries are added oldest first, so that each section keeps its latest link."""

    def __init__(self) -> None:
        self._all = _Figures()
        self._days: dict[date, _Figures] = defaultdict(_Figures)
        self._sections: dict[SectionKey, _Section] = {}
        self._complaints: list[Complaint] = []
        self.cited: set[tuple[str, str]] = set()

    def add(self, entry: LogEntry, needs_context: bool, to_explain: Sequence[SectionLink]) -> None:
        """A question that `needs_context`, such as "Why?", has no subject of its own."""
        self._all.add(entry)
        self._days[entry.asked_at.date()].add(entry)
        if entry.helpful is False:
            self._complaints.append(Complaint.model_validate(entry, from_attributes=True))
        cited = entry.cited if entry.is_answered else ()
        self.cited.update((place.path, place.url) for place in cited)
        for key, place in {(place.path, place.label): place for place in (*cited, *to_explain)}.items():
            section = self._sections.get(key) or self._sections.setdefault(key, _Section(place))
            section.place = place
            signs = {
                "unhelpful": place in cited and entry.helpful is False,
                "asked_to_explain": place in to_explain,
                "weak": place in cited and entry.is_weak,
            }
            section.counts.update(answers=1, cited=place in cited, confused=any(signs.values()), **signs)
            if any(signs.values()):
                examples = [entry.wording(needs_context), *section.examples]
                section.examples = list(dict.fromkeys(examples))[:_MOST_EXAMPLES]

    def totals(self) -> Totals:
        return self._all.totals()

    def by_day(self) -> list[Day]:
        return [Day(date=day, **dict(figures.totals())) for day, figures in self._days.items()]

    def complaints(self) -> list[Complaint]:
        """Those with a comment first, and then the latest first."""
        return sorted(self._complaints, key=lambda item: (item.comment is not None, item.asked_at), reverse=True)

    def most_cited(self) -> list[CitedSection]:
        cited = (CitedSection(answers=one.counts["cited"], **dict(one.place)) for one in self._sections.values())
        return sorted((section for section in cited if section.answers), key=lambda section: -section.answers)

    def confusing(self) -> list[ConfusingSection]:
        """By the number of confused questions, and among equals by their share."""
        found = [
            ConfusingSection.model_validate({**dict(section.place), **section.counts, "examples": section.examples})
            for section in self._sections.values()
            if section.counts["confused"]
        ]
        return sorted(found, key=lambda section: (-section.confused, section.answers))


class Confusion:
    """Entries are given oldest first. The log has no sessions, so a follow-up finds its answer by `earlier`."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._terms = analyzer.terms
        self._no_subject = set(analyzer.terms(_NO_SUBJECT))
        self._discussed: OrderedDict[str, tuple[SectionLink, ...]] = OrderedDict()

    def has_no_subject(self, entry: LogEntry) -> bool:
        return not entry.small_talk and self._no_subject.issuperset(self._terms(entry.question))

    def asked_to_explain(self, entry: LogEntry) -> tuple[SectionLink, ...]:
        """Even if the request was refused, since the reader was no less confused."""
        before = self._discussed.get(entry.earlier or "", ())
        cited = entry.cited if entry.is_answered else ()
        if entry.task not in ("answer", "hint") or entry.small_talk:
            sections: tuple[SectionLink, ...] = ()
        elif entry.about:
            sections = cited or _first(entry.nearest, entry.reading)
        elif self.has_no_subject(entry):
            sections = before or _first(entry.reading) or cited
        else:
            # In any wording or language: the answer went over the same sections, with none of the question's words.
            again = tuple(section for section in cited if section in before)
            sections = again if again and set(self._terms(entry.question)).isdisjoint(self._terms(entry.answer)) else ()
        self._discussed[entry.question] = sections or cited
        self._discussed.move_to_end(entry.question)
        if len(self._discussed) > _MOST_REMEMBERED:
            self._discussed.popitem(last=False)
        return sections


def _first(*sections: SectionLink | None) -> tuple[SectionLink, ...]:
    return tuple(filter(None, sections))[:1]


def never_cited(outline: Outline, cited: Collection[tuple[str, str]]) -> Iterator[UncitedChapter]:
    """`cited` pairs the path of each cited place with its URL. A PDF is one page, so it is taken by its chapters."""
    paths = {path for path, _ in cited}
    for page in outline.pages:
        if len(chapters := _pdf_chapters(page)) > 1:
            starts = [sheet_number(chapter.url) for chapter in chapters]
            numbers = (sheet_number(url) for path, url in cited if path == page.path)
            read = {bisect_right(starts, number) - 1 for number in numbers}
            unread = (chapter for index, chapter in enumerate(chapters) if index not in read)
            yield from (UncitedChapter(title=chapter.text, path=page.path, url=chapter.url) for chapter in unread)
        elif page.path not in paths:
            yield UncitedChapter(title=page.title, path=page.path, url=page.url)


def _pdf_chapters(page: OutlinePage) -> list[Heading]:
    return [heading for heading in chapters_of(page) if sheet_number(heading.url) and not PART.match(heading.text)]

"""Counts what the question log holds: totals, sections that are cited or that confuse, and chapters never cited."""

from bisect import bisect_right
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator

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


def totals_of(entries: Iterable[LogEntry]) -> Totals:
    counts: Counter[str] = Counter()
    seconds, cost = [], 0.0
    for entry in entries:
        seconds.append(entry.seconds)
        cost += entry.cost
        counts.update(vars(entry.claims), offered=entry.citations_offered, valid=entry.citations_valid)
        counts.update(answered=entry.is_answered, greetings=entry.small_talk)
        counts.update(helpful=entry.helpful is True, unhelpful=entry.helpful is False)
    return Totals(
        questions=len(seconds),
        answered=counts["answered"],
        share_answered=share(counts["answered"], len(seconds) - counts["greetings"]),
        valid_citation_rate=share(counts["valid"], counts["offered"]),
        median_seconds=percentile(seconds, 50),
        p95_seconds=percentile(seconds, 95),
        cost=round(cost, 6),
        helpful=counts["helpful"],
        unhelpful=counts["unhelpful"],
        claims=counts["written"],
        share_supported=share(counts["supported"], counts["written"]),
        share_recited=share(counts["recited"], counts["written"]),
        share_dropped=share(counts["dropped"], counts["written"]),
    )


def wording_of(entry: LogEntry, analyzer: Analyzer) -> str:
    """The question, with the one before it if it has no subject of its own, as "Why?" has not."""
    return entry.wording(with_earlier=bool(entry.earlier) and _has_no_subject(entry, analyzer))


def ranked_sections(log: Iterable[LogEntry], analyzer: Analyzer) -> tuple[list[CitedSection], list[ConfusingSection]]:
    """The sections by their citations, and by their confused questions. The log is oldest first."""
    links: dict[tuple[str, str], SectionLink] = {}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    examples: dict[tuple[str, str], tuple[str, ...]] = {}
    for entry, cited, to_explain in _with_sections(log, analyzer):
        # A section's address may change between editions, and the latest is kept.
        for key, link in {(link.path, link.label): link for link in (*cited, *to_explain)}.items():
            signs = {
                "unhelpful": link in cited and entry.helpful is False,
                "asked_to_explain": link in to_explain,
                "weak": link in cited and entry.is_weak,
            }
            links[key] = link
            counts[key].update(signs, answers=1, cited=link in cited, confused=any(signs.values()))
            if any(signs.values()):
                latest = dict.fromkeys((wording_of(entry, analyzer), *examples.get(key, ())))
                examples[key] = tuple(latest)[:_MOST_EXAMPLES]
    most_cited = (CitedSection(answers=own["cited"], **dict(links[key])) for key, own in counts.items() if own["cited"])
    confusing = (ConfusingSection(examples=own, **dict(links[key]), **counts[key]) for key, own in examples.items())
    return (
        sorted(most_cited, key=lambda section: -section.answers),
        sorted(confusing, key=lambda section: (-section.confused, section.answers)),
    )


def _with_sections(
    log: Iterable[LogEntry], analyzer: Analyzer
) -> Iterator[tuple[LogEntry, tuple[SectionLink, ...], tuple[SectionLink, ...]]]:
    """Each entry, the sections that answered it, and those that it asked to have explained, even if it was refused."""
    # The log has no sessions, so a follow-up finds the sections under discussion by its `earlier` question.
    discussed: OrderedDict[str, tuple[SectionLink, ...]] = OrderedDict()
    for entry in log:
        before, cited = discussed.get(entry.earlier or "", ()), entry.cited if entry.is_answered else ()
        if entry.task not in ("answer", "hint") or entry.small_talk:
            to_explain: tuple[SectionLink, ...] = ()
        elif entry.about:
            to_explain = cited or _if_any(entry.nearest or entry.reading)
        elif _has_no_subject(entry, analyzer):
            to_explain = before or _if_any(entry.reading) or cited
        else:
            # In any wording or language: the answer went over the same sections, with none of the question's words.
            again = tuple(section for section in cited if section in before)
            is_repeat = again and set(analyzer.terms(entry.question)).isdisjoint(analyzer.terms(entry.answer))
            to_explain = again if is_repeat else ()
        discussed[entry.question] = to_explain or cited
        discussed.move_to_end(entry.question)
        if len(discussed) > _MOST_REMEMBERED:
            discussed.popitem(last=False)
        yield entry, cited, to_explain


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

"""An insights report as one HTML file, which loads nothing. Its one script searches the list of questions."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import islice
from typing import TypeVar
from xml.etree.ElementTree import Element

from askbook.insights.as_text import DAY_HEADINGS, TITLES, day_row, filled_dates, period, signs_of
from askbook.insights.charts import Series, chart
from askbook.insights.elements import link, markup, quiet, separated, tag
from askbook.insights.questions import OUTCOMES, answer_text, complaint_item, question_item
from askbook.insights.report import (
    ConfusingSection,
    Day,
    FilledGap,
    Gap,
    Insights,
    LoggedQuestion,
    Totals,
    UncitedChapter,
)
from askbook.serving.question_log import LogEntry
from askbook.text.reporting import show_dollars, show_seconds, show_share

T = TypeVar("T")

_TITLE = "What readers asked"
_ADVICE = {
    "confusing": "Reread these with the questions beside them, and explain what readers missed.",
    "unanswered": "The live edition has no answer to these. Add one, perhaps near the section that is named.",
    "off_topic": "These are far from anything in the book.",
}
_OPEN_ITEMS = 10
_LISTED_ITEMS = 300
_OPEN_QUESTIONS = 50


def as_html(report: Insights, entries: Iterable[LogEntry], server: str) -> Iterator[str]:
    """In pieces, since the list of every question may be far larger than the rest. `server` shows the book."""
    script = _resource("report.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    name = report.title or (report.book if report.book != "default" else "")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{_TITLE}: {name}" if name else _TITLE),
        tag("style", _resource("report.css")),
    )
    covered = period(report) if report.days else "No questions are in the log for this period"
    yield f'<!doctype html>\n<html lang="en">{markup(head)}<body><main>'
    yield markup(tag("h1", _TITLE))
    made = f"Made on {report.made_at:%Y-%m-%d at %H:%M} UTC."
    yield markup(tag("p", ". ".join(filter(None, (name, covered, made))), class_="quiet"))
    yield from (markup(tag("p", note, class_="note")) for note in report.notes)
    if report.days:
        yield from (markup(section, server) for section in _sections(report))
        yield from _every_question(markup(question_item(LoggedQuestion.of(e, report)), server) + "\n" for e in entries)
        yield f"<script>{script}</script>"
    yield "</main></body></html>\n"


def _resource(name: str) -> str:
    return files("askbook.insights").joinpath(name).read_text(encoding="utf-8")


def _sections(report: Insights) -> Iterator[Element]:
    most_asked = max((gap.count for gap in (*report.unanswered, *report.now_answered, *report.off_topic)), default=1)
    most_confused = max((section.confused for section in report.confusing), default=1)
    most_cited = max((section.answers for section in report.most_cited), default=1)

    def gap_item(gap: Gap) -> Element:
        return _ranked(gap.count, most_asked, *_gap(gap))

    yield _listing("confusing", report.confusing, lambda item: _ranked(item.confused, most_confused, *_confusing(item)))
    yield _listing("unanswered", report.unanswered, gap_item)
    if report.now_answered:
        yield _listing("now_answered", report.now_answered, gap_item)
    yield _listing("unhelpful", report.unhelpful, complaint_item)
    yield _listing(
        "most_cited", report.most_cited, lambda item: _ranked(item.answers, most_cited, link(item.label, item.url))
    )
    yield _listing("never_cited", report.never_cited, _chapter)
    for name, gaps in (("off_topic", report.off_topic), ("greetings", report.greetings)):
        if gaps:
            yield _listing(name, gaps, lambda gap: _ranked(gap.count, most_asked, tag("bdi", gap.question)))
    yield tag("section", tag("h2", "By day"), _tiles(report.totals), _charts(report.days), _table(report.days))


def _every_question(items: Iterator[str]) -> Iterator[str]:
    kinds = {"": "All", **OUTCOMES, "unhelpful": "Marked unhelpful", "helpful": "Marked helpful"}
    form = tag(
        "form",
        tag("input", type="search", name="words", placeholder="Search", aria_label="Search questions and answers"),
        tag(
            "select", *(tag("option", text, value=kind) for kind, text in kinds.items()), name="kind", aria_label="Kind"
        ),
        tag("output", class_="quiet"),
        hidden="",
    )
    yield f'<section><h2>Every question</h2>{markup(form)}<ul id="questions">'
    yield from islice(items, _OPEN_QUESTIONS)
    yield "</ul><template>"
    yield from items
    yield '</template><button id="more" hidden>Show more</button></section>'


def _tiles(totals: Totals) -> Element:
    figures = {
        "Questions": f"{totals.questions:,}",
        "Answered": show_share(totals.share_answered),
        "Marked helpful": f"{totals.helpful:,} of {totals.helpful + totals.unhelpful:,}",
        "Valid citations": show_share(totals.valid_citation_rate),
        "Latency, p95": show_seconds(totals.p95_seconds),
        "Cost": show_dollars(totals.cost),
    }
    if totals.claims:
        figures["Claims supported"] = show_share(totals.share_supported)
        figures["Claims re-cited"] = show_share(totals.share_recited)
        figures["Claims dropped"] = show_share(totals.share_dropped)
    return tag("dl", *(tag("div", tag("dt", name), tag("dd", figure)) for name, figure in figures.items()))


def _listing(name: str, values: Sequence[T], item_of: Callable[[T], Element]) -> Element:
    items = list(map(item_of, values[:_LISTED_ITEMS]))
    shown, rest = items[:_OPEN_ITEMS], items[_OPEN_ITEMS:]
    if len(values) > len(items):
        rest.append(tag("li", quiet(f"{len(values) - len(items):,} more are in --csv and --json.")))
    return tag(
        "section",
        tag("h2", TITLES[name]),
        tag("p", _ADVICE[name], class_="quiet") if shown and name in _ADVICE else None,
        tag("ul", *shown) if shown else tag("p", quiet("None.")),
        tag("details", tag("summary", f"{len(values) - len(shown):,} more"), tag("ul", *rest)) if rest else None,
        id=name,
    )


def _confusing(section: ConfusingSection) -> list[Element]:
    examples = separated([tag("bdi", question) for question in section.examples])
    return [tag("b", link(section.label, section.url)), tag("p", quiet(signs_of(section))), tag("p", *examples)]


def _gap(gap: Gap) -> Iterator[Element]:
    yield tag("b", tag("bdi", gap.question))
    if gap.variants:
        yield tag("p", quiet("Also: ", *separated([tag("bdi", text) for text in gap.variants])))
    if isinstance(gap, FilledGap):
        yield tag("p", quiet(f"{filled_dates(gap)}: "), link(gap.answered_by.label, gap.answered_by.url))
        yield answer_text(gap.answer)
    else:
        nearest = [quiet(" Nearest: "), link(gap.nearest.label, gap.nearest.url)] if gap.nearest else []
        yield tag("p", quiet(f"Last asked on {gap.last_asked.date()}."), *nearest)


def _chapter(chapter: UncitedChapter) -> Element:
    return tag("li", link(chapter.title, chapter.url), " ", quiet(chapter.path))


def _ranked(count: int, most: int, *content: Element) -> Element:
    bar = tag("span", tag("i", style=f"width:{min(count / most, 1):.0%}"), class_="bar")
    return tag("li", tag("span", f"{count:,}", class_="count"), bar, tag("div", *content), class_="ranked")


def _charts(days: Sequence[Day]) -> Element:
    volume = [Series("asked", lambda day: day.questions, "pale"), Series("answered", lambda day: day.answered)]
    latency = [Series("p95", lambda day: day.p95_seconds, "pale"), Series("median", lambda day: day.median_seconds)]
    return tag(
        "div",
        chart("Questions", days, volume, "{:,.0f}".format),
        chart("Share answered", days, [Series("answered", lambda day: day.share_answered)], "{:.0%}".format, 1),
        chart("Valid citations", days, [Series("valid", lambda day: day.valid_citation_rate)], "{:.0%}".format, 1),
        chart("Latency", days, latency, "{:.3g} s".format),
        chart("Cost", days, [Series("cost", lambda day: day.cost)], "${:.4g}".format),
        class_="charts",
    )


def _table(days: Sequence[Day]) -> Element:
    head = tag("tr", *(tag("th", heading) for heading in DAY_HEADINGS))
    rows = [tag("tr", *(tag("td", cell) for cell in day_row(str(day.date), day))) for day in days]
    return tag("details", tag("summary", "As a table"), tag("table", head, *rows))

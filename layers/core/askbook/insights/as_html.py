"""An insights report as one HTML file, which loads nothing and runs nothing."""

from collections.abc import Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from askbook.evaluation.figures import show_dollars, show_seconds, show_share
from askbook.insights.as_text import DAY_HEADINGS, day_row, period
from askbook.insights.charts import Series, chart
from askbook.insights.elements import tag
from askbook.insights.report import CitedSection, Complaint, Day, Gap, Insights, Totals

_TITLE = "What readers asked"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_OPEN_ITEMS = 10


def as_html(report: Insights) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", _TITLE),
        tag("style", files("askbook.insights").joinpath("report.css").read_text(encoding="utf-8")),
    )
    covered = period(report) if report.days else "No questions are in the log for this period"
    main = tag(
        "main",
        tag("h1", _TITLE),
        tag("p", f"{covered}. Made on {report.made_at:%Y-%m-%d at %H:%M} UTC.", class_="quiet"),
        *(tag("p", note, class_="note") for note in report.notes),
        *(_sections(report) if report.days else ()),
    )
    page = tag("html", head, tag("body", main), lang="en")
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _sections(report: Insights) -> list[Element]:
    most_asked = max((gap.count for gap in report.unanswered), default=1)
    most_cited = max((section.answers for section in report.most_cited), default=1)
    unread = [tag("li", _link(page.title, page.url), " ", _quiet(page.path)) for page in report.never_cited]
    return [
        _tiles(report.totals),
        _listing("Questions that the book did not answer", [_gap(gap, most_asked) for gap in report.unanswered]),
        _listing("Answers marked unhelpful", [_complaint(complaint) for complaint in report.unhelpful]),
        _listing("Most cited sections", [_cited(section, most_cited) for section in report.most_cited]),
        _listing("Chapters never cited", unread),
        tag("section", tag("h2", "By day"), _charts(report.days), _table(report.days)),
    ]


def _tiles(totals: Totals) -> Element:
    figures = {
        "Questions": f"{totals.questions:,}",
        "Answered": show_share(totals.share_answered),
        "Marked helpful": f"{totals.helpful:,} of {totals.helpful + totals.unhelpful:,}",
        "Valid citations": show_share(totals.valid_citation_rate),
        "Latency, p95": show_seconds(totals.p95_seconds),
        "Cost": show_dollars(totals.cost),
    }
    return tag("dl", *(tag("div", tag("dt", name), tag("dd", figure)) for name, figure in figures.items()))


def _listing(title: str, items: Sequence[Element]) -> Element:
    shown, rest = items[:_OPEN_ITEMS], items[_OPEN_ITEMS:]
    more = tag("details", tag("summary", f"{len(rest):,} more"), tag("ul", *rest)) if rest else None
    return tag("section", tag("h2", title), tag("ul", *shown) if shown else tag("p", _quiet("None.")), more)


def _gap(gap: Gap, most: int) -> Element:
    variants = tag("p", _quiet("Also: ", *_separated([tag("bdi", text) for text in gap.variants])))
    nearest = tag("p", _quiet("Nearest: "), _link(gap.nearest.label, gap.nearest.url)) if gap.nearest else None
    return _ranked(gap.count, most, tag("b", tag("bdi", gap.question)), variants if gap.variants else None, nearest)


def _cited(section: CitedSection, most: int) -> Element:
    return _ranked(section.answers, most, _link(section.label, section.url))


def _ranked(count: int, most: int, *content: Element | None) -> Element:
    bar = tag("span", tag("i", style=f"width:{count / most:.0%}"), class_="bar")
    return tag("li", tag("span", f"{count:,}", class_="count"), bar, tag("div", *content), class_="ranked")


def _complaint(complaint: Complaint) -> Element:
    links = _separated([_link(place.label, place.url) for place in complaint.cited])
    return tag(
        "li",
        tag("b", tag("bdi", complaint.question)),
        " ",
        _quiet(str(complaint.asked_at.date())),
        tag("p", _quiet("About: "), tag("bdi", complaint.about)) if complaint.about else None,
        tag("p", _quiet("Answer: "), tag("bdi", complaint.answer)),
        tag("p", _quiet("Cited: "), *links) if links else None,
        tag("blockquote", complaint.comment) if complaint.comment else None,
    )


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


def _link(text: str, url: str) -> Element:
    """A relative address leads nowhere from a saved file, so only a web address becomes a link."""
    return tag("a", text, href=url, rel="noreferrer") if url.startswith(("https://", "http://")) else tag("span", text)


def _quiet(*content: Element | str) -> Element:
    return tag("span", *content, class_="quiet")


def _separated(items: Sequence[Element]) -> list[Element | str]:
    parts: list[Element | str] = []
    for item in items:
        parts += [" · ", item]
    return parts[1:]

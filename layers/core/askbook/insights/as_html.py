"""An insights report as one HTML file, which loads nothing. Its one script searches the list of questions."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby, islice

from askbook.insights.report import Day, Insights, LoggedQuestion, logged_questions
from askbook.insights.rows import LABELS, TITLES, ReportItem, ReportRow, days_table, lists_of, overall, row_of, text_of
from askbook.serving.question_log import LogEntry, SectionLink
from askbook.text.markup import cells_of, inline_parts
from askbook.text.reporting import show_dollars, show_seconds, show_share

_ADVICE = {
    "confusing": "Reread these with the questions beside them, and explain what readers missed.",
    "unanswered": "The live edition has no answer to these. Add one, perhaps near the section that is named.",
    "off_topic": "These are far from anything in the book.",
}
# What the list of questions can be filtered by: an outcome, or a reader's verdict.
_KINDS = {
    "answered": "Answered",
    "weak": "Weak answer",
    "unanswered": "Not answered",
    "off_topic": "Off topic",
    "greeting": "Greeting",
    "unhelpful": "Marked unhelpful",
    "helpful": "Marked helpful",
}
_OPEN_ITEMS = 10
_LISTED_ITEMS = 300
_OPEN_QUESTIONS = 50
_FENCED = re.compile(r"^(`{3,}|\$\$)[^\n`$]*\n(.*?)(?:\n\1|\Z)", re.MULTILINE | re.DOTALL)
# The numbers lead to citations that the log does not keep. The sections are linked below the answer.
_CITATION_NUMBERS = re.compile(r"(?:^| )(?:\[\d+\])+(?=\s|$)")
_TABLE_RULE = re.compile(r"[|\s:-]+")


class _Markup(str):
    """What `_tag` has made. It escapes every other string."""


def _tag(name: str, /, *children: str, **attributes: object) -> _Markup:
    """`class_` and `aria_label` give the attributes `class` and `aria-label`."""
    pairs = (f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    inside = (child if isinstance(child, _Markup) else escape(child) for child in children)
    return _Markup(f"<{name}{''.join(pairs)}>{''.join(inside)}</{name}>")


def resource(name: str) -> str:
    return files("askbook").joinpath(name).read_text(encoding="utf-8")


def script_source(script: str) -> str:
    """How a Content-Security-Policy allows that script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def as_html(report: Insights, entries: Iterable[LogEntry], server: str) -> Iterator[str]:
    """In pieces, since the list of every question may be far larger than the rest. `server` shows the book."""
    script, name = resource("insights/report.js"), report.title or (report.book if report.book != "default" else "")
    title = f"What readers asked: {name}" if name else "What readers asked"
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src {script_source(script)}"
    yield '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"{_tag('title', title)}<style>{resource('insights/report.css')}</style></head><body><main>"
    yield _tag("h1", title) + _tag("p", f"Made on {report.made_at:%Y-%m-%d at %H:%M} UTC.", class_="quiet")
    yield from (_tag("p", line, class_="note" if line in report.notes else "") for line in overall(report))
    if report.days:
        yield from (_listing(name, items, server) for name, items in lists_of(report))
        yield _by_day(report)
        yield from _every_question(_question(item, server) + "\n" for item in logged_questions(report, entries))
        yield f"<script>{script}</script>"
    yield "</main></body></html>\n"


def _listing(name: str, values: Sequence[ReportItem], server: str) -> str:
    rows = list(map(row_of, values[:_LISTED_ITEMS]))
    items, most = [], max((row.count or 0 for row in rows), default=0)
    for row in rows:
        bar = _tag("meter", value=row.count, max=most, aria_hidden="true")
        rank = (_tag("b", f"{row.count:,}"), bar) if most else ()
        items.append(_tag("li", *rank, _tag("div", *_content(row, server)), class_="ranked" if most else ""))
    if len(values) > len(rows):
        items.append(_tag("li", f"{len(values) - len(rows):,} more are in --csv and --json.", class_="quiet"))
    advice = _ADVICE.get(name, "") if items else "None."
    parts = [_tag("h2", TITLES[name]), _tag("p", advice, class_="quiet"), _tag("ul", *items[:_OPEN_ITEMS])]
    if rest := items[_OPEN_ITEMS:]:
        parts.append(_tag("details", _tag("summary", f"{len(values) - _OPEN_ITEMS:,} more"), _tag("ul", *rest)))
    return _tag("section", *parts, id=name)


def _every_question(items: Iterator[str]) -> Iterator[str]:
    options = (_tag("option", text, value=kind) for kind, text in {"": "All", **_KINDS}.items())
    yield "<section><h2>Every question</h2><form hidden>"
    yield '<input type="search" name="words" placeholder="Search" aria-label="Search questions and answers">'
    yield _tag("select", *options, name="kind", aria_label="Kind")
    yield '<output class="quiet"></output></form><ul id="questions">'
    yield from islice(items, _OPEN_QUESTIONS)
    yield "</ul><template>"
    yield from items
    yield '</template><button id="more" hidden>Show more</button></section>'


def _question(item: LoggedQuestion, server: str) -> str:
    kinds = [item.outcome, *([] if item.helpful is None else ["helpful" if item.helpful else "unhelpful"])]
    labels = (_tag("span", _KINDS[kind], class_="label") for kind in kinds)
    return _tag("li", *labels, *_content(row_of(item), server), data_kinds=" ".join(kinds))


def _content(row: ReportRow, server: str) -> Iterator[str]:
    yield _tag("b", _part(row.heading, server))
    if row.asked_at:
        yield _tag("span", f" {'last on ' if row.count else ''}{row.asked_at:%Y-%m-%d %H:%M}", class_="quiet")
    if row.summary:
        yield _tag("p", row.summary, class_="quiet")
    for name, parts in row.details.items():
        if name == "answer":
            yield _tag("div", *_blocks(str(parts[0])), class_="answer", dir="auto")
        else:
            shown = _Markup(" · ".join(_part(part, server) for part in parts))
            label = _tag("span", f"{LABELS[name].capitalize()}: ", class_="quiet")
            yield _tag("blockquote" if name == "comment" else "p", label, shown)


def _part(part: str | SectionLink, server: str) -> str:
    """A link by path alone is to a book with no site of its own, so it leads to the `server` that shows the book."""
    if isinstance(part, SectionLink) and part.url.startswith(("https://", "http://", "/")):
        return _tag("a", part.label, href=server + part.url if part.url[0] == "/" else part.url, rel="noreferrer")
    return _tag("bdi", text_of(part))


def _blocks(markdown: str) -> Iterator[str]:
    """An answer's small Markdown dialect. Formulas are shown as their TeX, since the file loads nothing."""
    pieces = _FENCED.split(markdown)
    for prose, code in zip(pieces[::3], [*pieces[2::3], None], strict=True):
        lines = filter(str.strip, prose.split("\n"))
        for is_table, run in groupby(lines, key=lambda line: line.startswith("|")):
            if is_table:
                rows = (cells_of(line) or [line] for line in run if not _TABLE_RULE.fullmatch(line))
                cells = ([_inline("td", cell.replace("\\|", "|")) for cell in row] for row in rows)
                yield _tag("table", *(_tag("tr", *row) for row in cells))
            else:
                yield from (_inline("p", line) for line in run)
        if code is not None:
            yield _tag("pre", code)


def _inline(name: str, text: str) -> str:
    parts = inline_parts(text)
    return _tag(name, *(_CITATION_NUMBERS.sub("", one) if kind == "text" else _tag("code", one) for kind, one in parts))


def _by_day(report: Insights) -> str:
    days = report.days
    charts = (
        _chart("Questions", days, "{:,}".format, asked="questions", answered="answered"),
        _chart("Share answered", days, show_share, answered="share_answered"),
        _chart("Valid citations", days, show_share, valid="valid_citation_rate"),
        _chart("Latency", days, show_seconds, p95="p95_seconds", median="median_seconds"),
        _chart("Cost", days, show_dollars, cost="cost"),
    )
    headings, *rows, total = days_table(report, len(days))
    figures = zip(headings[1:], total[1:], strict=True)
    tiles = (_tag("div", _tag("dt", name), _tag("dd", figure)) for name, figure in figures)
    cells = [[_tag("th", cell) for cell in headings], *([_tag("td", cell) for cell in row] for row in rows)]
    table = _tag("details", _tag("summary", "As a table"), _tag("table", *(_tag("tr", *row) for row in cells)))
    return _tag("section", _tag("h2", "By day"), _tag("dl", *tiles), _tag("div", *charts, class_="charts"), table)


def _chart(title: str, days: Sequence[Day], show: Callable[[float], str], **series: str) -> str:
    """`series` gives a field of Day for each name. The last is drawn over the first, so it must be the smaller."""
    first, last = days[0].date, days[-1].date
    top = max(getattr(day, field) or 0 for day in days for field in series.values())
    bars, legend = [], []
    for (name, field), tone in zip(series.items(), ("pale", "main")[-len(series) :], strict=True):
        legend.append(_tag("span", name, class_=f"key {tone}"))
        for day in days:
            if value := getattr(day, field):
                tip, height = _tag("title", f"{day.date}, {name}: {show(value)}"), round(value / top, 3)
                bars.append(_tag("rect", tip, class_=tone, x=(day.date - first).days + 0.1, width=0.8, height=height))
    box = f"0 0 {(last - first).days + 1} 1"
    drawing = _tag("svg", *bars, viewBox=box, preserveAspectRatio="none", role="img", aria_label=title)
    caption = _tag("figcaption", _tag("b", title), *legend, _tag("span", f"highest {show(top)}", class_="top"))
    return _tag("figure", caption, drawing, _tag("p", _tag("span", str(first)), _tag("span", str(last))))

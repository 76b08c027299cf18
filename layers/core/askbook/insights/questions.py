"""A logged question and its answer, as an item of the HTML report."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from askbook.insights.elements import link, quiet, separated, tag
from askbook.insights.report import Complaint, LoggedQuestion
from askbook.text.markup import cells_of, inline_parts

OUTCOMES = {
    "answered": "Answered",
    "weak": "Weak answer",
    "unanswered": "Not answered",
    "off_topic": "Off topic",
    "greeting": "Greeting",
}

_FENCED = re.compile(r"^(`{3,}|\$\$)[^\n`$]*\n(.*?)(?:\n\1|\Z)", re.MULTILINE | re.DOTALL)
# The numbers lead to citations that the log does not keep. The sections are linked below the answer.
_CITATION_NUMBERS = re.compile(r"(?:^| )(?:\[\d+\])+(?=\s|$)")
_TABLE_RULE = re.compile(r"[|\s:-]+")


def complaint_item(complaint: Complaint) -> Element:
    return tag("li", *_exchange(complaint), _comment(complaint))


def question_item(item: LoggedQuestion) -> Element:
    """Its `data-kinds` are what the list can be filtered by."""
    verdict = {True: "helpful", False: "unhelpful", None: ""}[item.helpful]
    labels = [OUTCOMES[item.outcome], f"Marked {verdict}" if verdict else ""]
    return tag(
        "li",
        *(tag("span", label, class_="label") for label in labels if label),
        *_exchange(item),
        tag("p", quiet("Notice: "), item.notice) if item.notice else None,
        *(tag("p", quiet("Doubtful claim: "), *_inline(claim)) for claim in item.doubtful),
        *(tag("p", quiet("Dropped claim: "), *_inline(claim)) for claim in item.dropped),
        tag("p", quiet("Nearest: "), link(item.nearest.label, item.nearest.url)) if item.nearest else None,
        _comment(item),
        data_kinds=f"{item.outcome} {verdict}".strip(),
    )


def answer_text(markdown: str) -> Element:
    return tag("div", *_blocks(markdown), class_="answer", dir="auto")


def _exchange(item: Complaint) -> list[Element | str | None]:
    links = separated([link(place.label, place.url) for place in item.cited])
    return [
        tag("b", tag("bdi", item.question)),
        " ",
        quiet(f"{item.asked_at:%Y-%m-%d %H:%M}"),
        tag("p", quiet("After: "), tag("bdi", item.earlier)) if item.earlier else None,
        tag("p", quiet("About: "), tag("bdi", item.about)) if item.about else None,
        answer_text(item.answer),
        tag("p", quiet("Cited: "), *links) if links else None,
    ]


def _comment(item: Complaint) -> Element | None:
    return tag("blockquote", item.comment) if item.comment else None


def _blocks(markdown: str) -> Iterator[Element]:
    """The book's small Markdown dialect. Formulas are shown as their TeX, since the file loads nothing."""
    pieces = _FENCED.split(markdown)
    for prose, code in zip(pieces[::3], [*pieces[2::3], None], strict=True):
        lines = filter(str.strip, prose.split("\n"))
        for is_table, group in groupby(lines, key=lambda line: line.startswith("|")):
            run = list(group)
            yield from [_table(run)] if is_table else (tag("p", *_inline(line)) for line in run)
        if code is not None:
            yield tag("pre", code)


def _table(lines: list[str]) -> Element:
    rows = (cells_of(line) or [line] for line in lines if not _TABLE_RULE.fullmatch(line))
    return tag("table", *(tag("tr", *(tag("td", *_inline(cell.replace("\\|", "|"))) for cell in row)) for row in rows))


def _inline(text: str) -> list[Element | str]:
    return [
        _CITATION_NUMBERS.sub("", part) if kind == "text" else tag("code", part) for kind, part in inline_parts(text)
    ]

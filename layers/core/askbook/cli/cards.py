"""A quiz as flashcards: tab-separated HTML, which Anki imports."""

import html
import re

from askbook.models.answers import Citation, Draft, QuizItem
from askbook.text.markup import inline_parts

_MARKS = {"text": "{}", "code": "<code>{}</code>", "math": r"\({}\)"}
# At the start of a line Anki takes "#" for a comment, and at the start of a cell a spreadsheet runs a formula.
_SPECIAL_START = re.compile(r"^[#=+\-@]")


def as_cards(quiz: Draft) -> str:
    cards = [(_front(item), _back(item, [quiz.citations[n - 1] for n in item.citations])) for item in quiz.quiz]
    lines = ("\t".join(_SPECIAL_START.sub(lambda mark: f"&#{ord(mark[0])};", side) for side in card) for card in cards)
    return "".join(f"{line}\n" for line in ("#separator:tab", "#html:true", *lines))


def _front(item: QuizItem) -> str:
    return "<br>".join(map(_as_html, [item.question, *item.choices]))


def _back(item: QuizItem, citations: list[Citation]) -> str:
    sources = (
        f"{_as_html(cited.quote)}<br><a href='{html.escape(cited.url)}'>{_as_html(cited.label)}</a>"
        for cited in citations
    )
    return "<br><br>".join([_as_html(item.answer), *sources])


def _as_html(markdown: str) -> str:
    marked = "".join(_MARKS[kind].format(html.escape(part)) for kind, part in inline_parts(markdown))
    return "<br>".join(marked.replace("\t", " ").splitlines())

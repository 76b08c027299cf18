"""Numbers the quotes behind claims or quiz items, links them, and renders the reply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from askbook.languages import Analyzer, analyzer_for
from askbook.models.answers import (
    NOT_FOUND,
    Citation,
    CitedFigure,
    Claim,
    ClaimKind,
    Draft,
    QuizItem,
    Related,
    Status,
    Support,
)
from askbook.models.book import Chunk
from askbook.models.figures import Figure
from askbook.text.fragments import link_to_quote, without_directive
from askbook.text.spans import ITEM_MARK


@dataclass(frozen=True)
class Quote:
    """`text` is a slice of the chunk's text. With a `figure`, it is the picture that is cited."""

    chunk: Chunk
    text: str
    figure: Figure | None = None


@dataclass(frozen=True)
class Supported:
    """A claim with the quotes that it rests on."""

    text: str
    quotes: tuple[Quote, ...]
    support: Support = "supported"
    kind: ClaimKind = "book"


@dataclass(frozen=True)
class Item:
    """A quiz item with its quotes. `choices` holds the answer, or is empty."""

    question: str
    answer: str
    choices: tuple[str, ...]
    quotes: tuple[Quote, ...]
    support: Support = "supported"


def cited_draft(status: Status, supported: Sequence[Supported], **fields: Any) -> Draft:
    quotes = dict.fromkeys(quote for claim in supported for quote in claim.quotes)
    numbers = {quote: number for number, quote in enumerate(quotes, start=1)}
    claims = tuple(
        Claim(
            text=claim.text,
            citations=tuple(numbers[quote] for quote in claim.quotes),
            uncertain=claim.support == "doubtful",
            support=claim.support,
            kind=claim.kind,
        )
        for claim in supported
    )
    citations = tuple(_citation(number, quote) for quote, number in numbers.items())
    return Draft(status=status, answer=rendered(claims), claims=claims, citations=citations, **fields)


def quiz_draft(status: Status, items: Sequence[Item]) -> Draft:
    """The reply's text has only the questions, so that a client that cannot show a quiz gives no answer away."""
    cited = cited_draft(status, [Supported(item.question, item.quotes) for item in items])
    quiz = tuple(
        QuizItem(
            question=item.question,
            choices=item.choices,
            answer=item.answer,
            citations=claim.citations,
            support=item.support,
        )
        for item, claim in zip(items, cited.claims, strict=True)
    )
    text = "\n\n".join(f"{number}. {_as_asked(item)}" for number, item in enumerate(quiz, start=1))
    return Draft(status=status, answer=text, citations=cited.citations, task="quiz", quiz=quiz)


def _as_asked(item: QuizItem) -> str:
    choices = (f"   {letter}) {choice}" for letter, choice in zip("abcdefgh", item.choices, strict=False))
    return "\n".join([item.question, *choices])


def refusal(near: Sequence[Chunk] = (), **fields: Any) -> Draft:
    return Draft(status="not_found", answer=NOT_FOUND, related=related_sections(near)[:3], **fields)


def related_sections(passages: Iterable[Chunk | Citation]) -> tuple[Related, ...]:
    """Each section once, in order."""
    sections: dict[str, Related] = {}
    for passage in passages:
        sections.setdefault(passage.label, related(passage))
    return tuple(sections.values())


def cited_chunks(draft: Draft) -> tuple[str, ...]:
    return tuple(dict.fromkeys(citation.chunk_id for citation in draft.citations))


def related(passage: Chunk | Citation) -> Related:
    url = without_directive(passage.url)
    return Related(label=passage.label, url=url, path=passage.path, title=passage.title, section=passage.section)


def _citation(number: int, quote: Quote) -> Citation:
    chunk = quote.chunk
    return Citation(
        n=number,
        label=chunk.label,
        quote=quote.text,
        url=link_to_quote(chunk.url, quote.text, chunk.text),
        path=chunk.path,
        title=chunk.title,
        section=chunk.section,
        chunk_id=chunk.chunk_id,
        figure=_figure_cited(quote),
        transcribed=chunk.transcribed,
    )


def figure_quote(chunk: Chunk, figure: Figure, analyzer: Analyzer) -> Quote:
    """The picture, by the opening of its caption or else by the words nearest to it."""
    spans = analyzer.spans(chunk.text[figure.start : figure.end])
    is_last = figure.follows and not (figure.caption or figure.is_described)
    return Quote(chunk, spans[-1 if is_last else 0].text, figure)


def _figure_cited(quote: Quote) -> CitedFigure | None:
    chunk, start = quote.chunk, quote.chunk.text.find(quote.text)

    def is_quoted(figure: Figure) -> bool:
        overlaps = start >= 0 and figure.start < start + len(quote.text) and start < figure.end
        return overlaps or quote.text in figure.description

    if (figure := quote.figure or next(filter(is_quoted, chunk.visible_figures), None)) is None:
        return None
    beside = figure_quote(chunk, figure, analyzer_for()).text
    # Lines of code would make a poor caption for the plot that they draw.
    words = figure.description if figure.is_described else chunk.section[-1] if "\n" in beside else beside
    return CitedFigure(url=figure.url, caption=figure.caption or words)


def rendered(claims: Sequence[Claim]) -> str:
    answer = ""
    for number, claim in enumerate(claims):
        continues_list = number and ITEM_MARK.match(claim.text) and ITEM_MARK.match(claims[number - 1].text)
        ends_in_prose = analyzer_for().spans(claim.text)[-1].kind in ("sentence", "item")
        marks = "".join(f"[{n}]" for n in claim.citations) + (" (uncertain)" if claim.uncertain else "")
        answer += ("\n" if continues_list else "\n\n") + claim.text + (" " if ends_in_prose else "\n\n") + marks
    return answer.lstrip("\n")

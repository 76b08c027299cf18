"""Marks one question's passages and answer against its labels."""

from collections.abc import Sequence

from askbook.evaluation.cases import Case
from askbook.evaluation.matching import holds, is_page, mentions, rouge_l, says, within
from askbook.models.answers import Citation, Draft
from askbook.models.base import Frozen
from askbook.models.book import Chunk, Passage

# How many passages precision and recall look at.
TOP = 5

# How many characters are scored, and how many shared word trigrams count as a match for long evidence.
_PASSAGE_BUDGET, _PASSAGE_TRIGRAMS = 4000, 40
_QUOTE_BUDGET, _QUOTE_TRIGRAMS = 600, 12


class SearchMarks(Frozen):
    found: bool
    precision: float
    recall: float
    reciprocal_rank: float


def mark_search(case: Case, passages: Sequence[Passage]) -> SearchMarks:
    useful = [_coverage(case, [passage], _QUOTE_TRIGRAMS) > 0 for passage in passages]
    return SearchMarks(
        found=_coverage(case, within(_PASSAGE_BUDGET, passages), _PASSAGE_TRIGRAMS) == 1,
        precision=sum(useful[:TOP]) / max(1, len(useful[:TOP])),
        recall=_coverage(case, passages[:TOP], _PASSAGE_TRIGRAMS),
        reciprocal_rank=1 / (useful.index(True) + 1) if any(useful) else 0,
    )


def best_source(case: Case, passages: Sequence[Passage]) -> Passage:
    """The first of the passages that hold most of the answer."""
    return max(passages, key=lambda passage: _coverage(case, [passage], _QUOTE_TRIGRAMS))


def is_right(case: Case, draft: Draft) -> bool | None:
    """Whether the answer is the labelled one, or None if the labels cannot tell."""
    quotes = [Passage(text=citation.quote, anchor=None, **dict(citation)) for citation in draft.citations]
    cites_a_page = bool(_on_expected_pages(case, quotes))
    if case.contains:
        return cites_a_page and all(mentions(_prose(draft), phrase) for phrase in case.contains)
    if case.evidence or (case.answers and not case.page):
        read = within(_QUOTE_BUDGET, quotes)
        said = [" ".join(quote.text for quote in _on_expected_pages(case, read))]
        if draft.status == "answered" and cites_a_page:
            said.append(_prose(draft))
        has_answer = any(says(text, answer) for text in said for answer in case.answers)
        return has_answer or (bool(case.evidence) and _holds_gold(case, read, _QUOTE_TRIGRAMS))
    return _coverage(case, quotes, _QUOTE_TRIGRAMS) == 1 if case.pages else None


def likeness(case: Case, draft: Draft) -> float | None:
    """ROUGE-L against the nearest reference, or None if there is none. A refusal scores 0."""
    references = [case.reference] if case.reference else case.answers
    return max((rouge_l(_prose(draft), reference) for reference in references), default=None)


def count_verbatim(citations: Sequence[Citation], chunks: Sequence[Chunk]) -> int:
    """How many quotes stand in the chunk that they cite. Line by line, since a table row is quoted with its header."""
    texts = {(chunk.chunk_id, chunk.path): " ".join(_with_headings(chunk).split()) for chunk in chunks}

    def verbatim(citation: Citation) -> bool:
        text = texts.get((citation.chunk_id, citation.path), "")
        lines = [" ".join(line.split()) for line in citation.quote.splitlines() if line.strip()]
        return bool(lines) and all(line in text for line in lines)

    return sum(map(verbatim, citations))


def _with_headings(chunk: Chunk) -> str:
    """The headings count as quotable text, since a link to a section cites its heading."""
    return "\n".join([chunk.title, *chunk.section, chunk.text])


def _coverage(case: Case, passages: Sequence[Passage], enough: int) -> float:
    """The share of what the question needs that the passages hold."""
    on_pages = _on_expected_pages(case, passages)
    if case.contains:
        held = [any(mentions(passage.text, phrase) for passage in on_pages) for phrase in case.contains]
    elif case.golds:
        held = [_holds_gold(case, passages, enough)]
    elif case.answers:
        held = [any(says(passage.text, answer) for passage in on_pages for answer in case.answers)]
    elif case.kind == "multi-hop":
        held = [any(is_page(page, passage) for passage in passages) for page in case.pages]
    else:
        held = [bool(on_pages)]
    return sum(held) / len(held)


def _holds_gold(case: Case, passages: Sequence[Passage], enough: int) -> bool:
    for gold in case.golds:
        texts = [passage.text for passage in passages if not gold.page or is_page(gold.page, passage)]
        if texts and (not gold.evidence or holds(texts, gold.evidence, enough)):
            return True
    return False


def _on_expected_pages(case: Case, passages: Sequence[Passage]) -> list[Passage]:
    pages = case.expected_pages
    return [passage for passage in passages if not pages or any(is_page(page, passage) for page in pages)]


def _prose(draft: Draft) -> str:
    """The answer without marks such as [1], whose numbers could match an expected number."""
    return "\n".join(claim.text for claim in draft.claims)

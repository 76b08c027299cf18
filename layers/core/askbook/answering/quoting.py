"""Answers in the book's own words: the few excerpts that best fit the question, in the book's order."""

import re
from collections.abc import Sequence
from dataclasses import replace

from askbook.answering import phrasing
from askbook.answering.calls import Calls
from askbook.answering.citations import Quote, Supported
from askbook.answering.excerpts import Excerpt, excerpts_of
from askbook.answering.retrieval import Retrieval
from askbook.answering.scales import rerank_strength
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.text.wording import share_found
from askbook.text.words import terms_of

_PASSAGES = 4
_MOST_SCORED = 20
_MOST_EXCERPTS = 4
_MOST_CHARACTERS = 680
# An excerpt is left out when it, or its whole passage, scores this far below the best.
_GAP = 3.0
_OVERVIEW_EXCERPTS = 6
_ASKS_OR_PROMISES = re.compile(
    r"\?[\"'”’)]*$|^(?:by the end of|after (?:reading|completing)|in this \w+,? (?:you|we)(?: will|.ll))\b", re.I
)


def quote(calls: Calls, question: Question, retrieval: Retrieval) -> list[Supported]:
    pointed = retrieval.pointed
    if pointed and pointed.kind == "place":
        chosen = _overview(pointed.chunks)
    elif pointed and question.selected_text and not retrieval.query.subject:
        chosen = _around(question.selected_text, pointed.chunks)
    else:
        chosen = _choose(_scored(calls, retrieval))
    return _claims(chosen)


def _overview(chunks: Sequence[Chunk]) -> list[Excerpt]:
    """All of a short passage; else the opening of each."""
    passages = [telling for chunk in chunks if (telling := _telling(chunk))]
    if len(passages) == 1:
        return passages[0]
    each = max(_OVERVIEW_EXCERPTS // max(len(passages), 1), 1)
    return [excerpt for excerpts in passages[:_OVERVIEW_EXCERPTS] for excerpt in excerpts[:each]]


def _around(selection: str, chunks: Sequence[Chunk]) -> list[Excerpt]:
    """The selected words where the book has them, with what it says on either side."""
    excerpts = [excerpt for chunk in chunks for excerpt in excerpts_of(chunk)]
    shares = [share_found(selection, excerpt.quote) for excerpt in excerpts]
    start = next((number for number, share in enumerate(shares) if share >= max(shares) / 2), 0)
    needs_the_one_before = start and (start + 2 >= len(excerpts) or phrasing.refers_back(excerpts[start].quote[:20]))
    return excerpts[start - bool(needs_the_one_before) :][:_MOST_EXCERPTS]


def _telling(chunk: Chunk) -> list[Excerpt]:
    return [excerpt for excerpt in excerpts_of(chunk) if not _ASKS_OR_PROMISES.search(excerpt.quote)]


def _scored(calls: Calls, retrieval: Retrieval) -> dict[Excerpt, float]:
    query = retrieval.query
    telling = [found for found in retrieval.candidates if not phrasing.is_not_telling(found.chunk.section, query.text)]
    best = (telling or retrieval.candidates)[:_PASSAGES]
    wanted = query.subject or terms_of(retrieval.asked)
    scores: dict[Excerpt, float] = {}
    for found in best:
        for excerpt in _telling(found.chunk) if 0.9 * (best[0].score - found.score) < _GAP else ():
            coverage = calls.lexicon.coverage(wanted, set(terms_of(f"{excerpt.lead} {excerpt.text}")))
            scores[excerpt] = 0.9 * found.score + coverage - 0.5 * (excerpt.kind == "code")
    kept = set(sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_SCORED])
    excerpts = [excerpt for excerpt in scores if excerpt in kept]
    fits = _fits(calls, retrieval.asked, excerpts, wanted)
    best_fit = {e.chunk.chunk_id: fit for fit, e in sorted(zip(fits, excerpts, strict=True), key=lambda pair: pair[0])}
    for number, (excerpt, fit) in enumerate(zip(excerpts, fits, strict=True)):
        peak = best_fit[excerpt.chunk.chunk_id]
        # A passage often names the subject in one sentence and gives the answer in the next.
        follows_peak = number > 0 and excerpts[number - 1].chunk is excerpt.chunk and fits[number - 1] == peak
        scores[excerpt] += 0.6 * fit + 0.5 * (fit - peak) + 0.6 * follows_peak
    return {excerpt: scores[excerpt] for excerpt in excerpts}


def _fits(calls: Calls, asked: str, excerpts: Sequence[Excerpt], wanted: Sequence[str]) -> list[float]:
    """By the reranker; by shared words when it is absent, or a reader has already waited for a model that failed."""
    texts = [f"{e.chunk.section[-1]}\n{e.lead}\n{e.opening if e.kind == 'row' else ''}{e.quote}" for e in excerpts]
    is_affordable = not calls.generators or (calls.reranker is not None and calls.reranker.provider == "local")
    if len(texts) > 1 and is_affordable and (scores := calls.rerank(asked, texts)):
        return [rerank_strength(calls, score) for score in scores]
    return [2 * calls.lexicon.coverage(wanted, set(terms_of(text))) for text in texts]


def _choose(scores: dict[Excerpt, float]) -> list[Excerpt]:
    """The best that fit and say something new; the best passage first, and each in reading order."""
    chosen: list[Excerpt] = []
    for excerpt in sorted(scores, key=scores.__getitem__, reverse=True):
        said = "\n".join(earlier.quote for earlier in chosen)
        is_welcome = not chosen or (
            scores[excerpt] >= scores[chosen[0]] - _GAP
            and len(said) + len(excerpt.quote) <= _MOST_CHARACTERS
            and share_found(excerpt.quote, said) < 0.8
        )
        if is_welcome and len(chosen) < _MOST_EXCERPTS:
            chosen.append(excerpt)
    passages = [excerpt.chunk for excerpt in chosen]
    return sorted(chosen, key=lambda excerpt: (passages.index(excerpt.chunk), excerpt.start))


def _claims(excerpts: Sequence[Excerpt]) -> list[Supported]:
    """Neighbours in one block become one claim. Lines cut off from their introduction get it back, cited too."""
    merged: list[Excerpt] = []
    for excerpt in excerpts:
        last = merged[-1] if merged and (merged[-1].chunk, merged[-1].block) == (excerpt.chunk, excerpt.block) else None
        if last and not excerpt.chunk.text[last.end : excerpt.start].strip():
            merged[-1] = replace(last, end=excerpt.end)
        else:
            merged.append(replace(excerpt, lead="") if last else excerpt)
    return [
        Supported(
            f"{excerpt.lead}\n\n{excerpt.text}" if excerpt.lead else excerpt.text,
            tuple(Quote(excerpt.chunk, text) for text in (excerpt.lead, excerpt.quote) if text),
        )
        for excerpt in merged
    ]

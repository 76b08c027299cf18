"""Answers a question with a sure quote, with the closest passage, or with the refusal."""

from collections.abc import Sequence
from dataclasses import replace

from askbook.answering.citations import cited_draft, refusal, related
from askbook.answering.keyless.choosing import choose_excerpts
from askbook.answering.keyless.excerpts import Excerpt, as_claims
from askbook.answering.keyless.figure import figure_asked_for
from askbook.answering.keyless.pointed import pointed_excerpts
from askbook.answering.keyless.scoring import PASSAGES, scored_excerpts
from askbook.answering.toolkit import Toolkit
from askbook.languages.notices import notice
from askbook.models.answers import Diagnostics, Question, Result, Turn
from askbook.retrieval.evidence import Evidence, gather
from askbook.retrieval.interpreting import Query, interpret
from askbook.retrieval.phrasing import phrasing_of
from askbook.retrieval.relevance import REFUSED, SURE


def reply(question: Question, query: Query, toolkit: Toolkit) -> Result:
    retriever = toolkit.retriever
    searches_only_english = retriever.lexicon.language == "en" and not retriever.index.edition.multilingual
    if searches_only_english and query.language != "en" and not (question.selected_text or query.place):
        return Result(draft=refusal((), notice("ask_in_english", query.language)))
    if shown := figure_asked_for(query, toolkit):
        return shown
    evidence, excerpts = _in_two_parts(question, query, toolkit) or _quoted(question, query, toolkit)
    if excerpts:
        is_sure = evidence.relevance >= max(SURE, toolkit.refusal_threshold or 0)
        draft = cited_draft("quoted", as_claims(excerpts)).model_copy(update={"closest": not is_sure})
    elif query.missing and not evidence.chunks:
        draft = refusal((), notice("no_place", query.language))
    else:
        draft = refusal(evidence.chunks if evidence.is_near else ())
    nearest = related(evidence.chunks[0]) if evidence.chunks else None
    found = Diagnostics(relevance=evidence.relevance, nearest=nearest, off_topic=evidence.is_off_topic)
    return Result(draft=draft, diagnostics=found)


def _quoted(question: Question, query: Query, toolkit: Toolkit) -> tuple[Evidence, Sequence[Excerpt]]:
    """No excerpts mean a refusal."""
    retriever = replace(toolkit.retriever, is_quick=True)
    evidence = gather(question, query, PASSAGES, retriever)
    least = REFUSED if toolkit.refusal_threshold is None else toolkit.refusal_threshold
    if not evidence.candidates or evidence.relevance < least:
        return evidence, ()
    toolkit.delivery.send_sources(evidence.chunks)
    if pointed := pointed_excerpts(question, evidence, retriever):
        return evidence, pointed
    options = scored_excerpts(evidence, retriever)
    return evidence, choose_excerpts(options, query, retriever) if options else ()


def _in_two_parts(question: Question, query: Query, toolkit: Toolkit) -> tuple[Evidence, Sequence[Excerpt]] | None:
    """Each half of "when is it due and where do I hand it in?" is asked by itself. It is as sure as the weaker."""
    parts = [part for part in phrasing_of(toolkit.retriever.lexicon).second_question.split(question.text) if part]
    if len(parts) != 2 or query.pasted or question.selected_text or min(len(part.split()) for part in parts) < 3:
        return None
    first = question.model_copy(update={"text": parts[0]})
    history = (*question.history, Turn(question=parts[0], answer="", status="quoted"))
    second = question.model_copy(update={"text": parts[1], "history": history})
    answers = []
    for part in first, second:
        asked = interpret(part, toolkit.retriever)
        answers.append(_quoted(part, asked, toolkit) if asked.subject else None)
        if not answers[-1] or not answers[-1][1]:
            return None
    (evidence, opening), (other, closing) = filter(None, answers)
    weaker = replace(evidence, relevance=min(evidence.relevance, other.relevance))
    return weaker, list(dict.fromkeys([*opening, *closing]))

"""Answers a question with a sure quote, with the closest passage, or with the refusal."""

import re
from collections.abc import Sequence
from dataclasses import replace

from askbook.answering.citations import cited_draft, refusal, related
from askbook.answering.keyless.choosing import choose_excerpts
from askbook.answering.keyless.excerpts import Excerpt, as_claims
from askbook.answering.keyless.figure import figure_asked_for
from askbook.answering.keyless.material import least_relevance
from askbook.answering.keyless.pointed import pointed_excerpts
from askbook.answering.keyless.scoring import PASSAGES
from askbook.answering.toolkit import Toolkit
from askbook.languages.notices import notice
from askbook.languages.study import EXERCISE_NAMED, read_request
from askbook.languages.textbook import ANSWER_LABEL, ANSWERS_HEADING
from askbook.models.answers import Diagnostics, Result, Turn
from askbook.retrieval.evidence import Evidence, gather
from askbook.retrieval.interpreting import Query, interpret
from askbook.retrieval.relevance import SURE

# Below this relevance, the nearest sections are not worth showing with a refusal.
_NEAR = 0.15
_BETWEEN_QUESTIONS = re.compile(
    r"(?i)(?<=\w[?؟]) +(?:and |also,? )*|(?<=？)|,? and (?:also )?(?=(?:what|how|why|when|where|which|who)(?:'?s)? )"
)


def reply(query: Query, toolkit: Toolkit) -> Result:
    retriever = toolkit.retriever
    searches_only_english = retriever.lexicon.language == "en" and not retriever.index.edition.multilingual
    if searches_only_english and query.language != "en" and not (query.question.selected_text or query.place):
        return Result(draft=refusal(notice=notice("ask_in_english", query.language)))
    if shown := figure_asked_for(query, retriever):
        return shown
    evidence, excerpts = _in_two_parts(query, toolkit) or _quoted(query, toolkit)
    if excerpts:
        closest = evidence.relevance < SURE or _lacks_solution(query, excerpts)
        draft = cited_draft("quoted", as_claims(excerpts), closest=closest)
    elif query.missing and not evidence.chunks:
        draft = refusal(notice=notice("no_place", query.language))
    else:
        draft = refusal(evidence.chunks if evidence.relevance >= _NEAR else ())
    nearest = related(evidence.chunks[0]) if evidence.chunks else None
    found = Diagnostics(relevance=evidence.relevance, nearest=nearest, off_topic=evidence.is_off_topic)
    return Result(draft=draft, diagnostics=found)


def _lacks_solution(query: Query, excerpts: Sequence[Excerpt]) -> bool:
    """Whether an exercise's answer was asked for, and nothing quoted is labelled as one."""
    lines = [line for each in excerpts for line in (each.chunk.section[-1], *each.quote.split("\n"))]
    is_asked = read_request(query.text).request == "solution" and EXERCISE_NAMED.search(query.text)
    return bool(is_asked) and not any(ANSWER_LABEL.match(line) or ANSWERS_HEADING.search(line) for line in lines)


def _quoted(query: Query, toolkit: Toolkit) -> tuple[Evidence, Sequence[Excerpt]]:
    """No excerpts mean a refusal."""
    evidence = gather(query, PASSAGES, toolkit.retriever, is_quick=True)
    if not evidence.candidates or evidence.relevance < least_relevance(toolkit):
        return evidence, ()
    toolkit.delivery.send_sources(evidence.chunks)
    return evidence, pointed_excerpts(evidence, toolkit.retriever) or choose_excerpts(evidence, toolkit.retriever)


def _in_two_parts(query: Query, toolkit: Toolkit) -> tuple[Evidence, Sequence[Excerpt]] | None:
    """Each half of "when is it due and where do I hand it in?" is asked by itself. It is as sure as the weaker."""
    question = query.question
    parts = [part for part in _BETWEEN_QUESTIONS.split(question.text) if part]
    if len(parts) != 2 or query.pasted or question.selected_text or min(len(part.split()) for part in parts) < 3:
        return None
    answers = []
    for part in parts:
        asked = interpret(question.model_copy(update={"text": part}), toolkit.retriever)
        if not asked.subject or not (answer := _quoted(asked, toolkit))[1]:
            return None
        answers.append(answer)
        turn = Turn(question=part, answer="", status="quoted")
        question = question.model_copy(update={"history": (*question.history, turn)})
    (evidence, opening), (other, closing) = answers
    weaker = replace(evidence, relevance=min(evidence.relevance, other.relevance))
    return weaker, list(dict.fromkeys([*opening, *closing]))

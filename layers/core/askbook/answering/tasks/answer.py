"""Answers a question: in a model's words if one can be used, else in the book's own, or with a refusal."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from askbook.answering.citations import cited_draft, refusal, related
from askbook.answering.prompts import PROMPT_VERSION, SEARCHES, Sources, direct_prompt
from askbook.answering.quoting.quotes import quote
from askbook.answering.toolkit import Toolkit
from askbook.answering.verifying.step import still_answers
from askbook.answering.writing import Writing, write
from askbook.errors import ServiceError
from askbook.languages.notices import language_notice
from askbook.models.answers import Degraded, Diagnostics, Draft, Question, Result
from askbook.models.book import Chunk
from askbook.quotas import is_paid
from askbook.retrieval.gathering import Evidence
from askbook.retrieval.interpreting import Query
from askbook.retrieval.widening import whole_units

_PASSAGES = 6
_PASSAGES_A_SEARCH = 4
_QUERY_CHARACTERS = 500
# Enough for more searching and another generation.
SECONDS_A_ROUND = 6


def gather(question: Question, query: Query, toolkit: Toolkit) -> Evidence:
    return toolkit.retriever.gather(question, query, _PASSAGES)


def compose(question: Question, evidence: Evidence, toolkit: Toolkit) -> Result:
    if toolkit.generator is None:
        return _quoted(question, evidence, toolkit)
    threshold = toolkit.refusal_threshold
    is_off_topic = evidence.is_off_topic if threshold is None else evidence.relevance < threshold
    if not evidence.chunks or is_off_topic:
        return _refused(evidence)
    result = written(question, partial(_write, question, evidence, toolkit), lambda: evidence, toolkit)
    if result.draft.status != "answered":
        return result
    return result.model_copy(update={"diagnostics": result.diagnostics.model_copy(update=_found(evidence))})


def written(
    question: Question, write_claims: Callable[[], Writing], evidence: Callable[[], Evidence], toolkit: Toolkit
) -> Result:
    """The model's answer or refusal. If it fails, or too little survives the checks, the keyless rule decides."""
    faults: dict[Degraded, str] = {}
    try:
        writing = write_claims()
    except ServiceError as error:
        writing, faults["generator"] = Writing(answerable=True), str(error)
    verified = writing.verified
    if verified.failure:
        faults["verifier"] = str(verified.failure)
    if not writing.answerable:
        result = _refused(evidence())
    elif still_answers(question.text, verified, toolkit.retriever.lexicon):
        result = Result(draft=cited_draft("answered", verified.claims))
    else:
        if not verified.counts.citations_valid:
            faults.setdefault("generator", "None of the model's claims had a valid citation.")
        result = _quoted(question, evidence(), toolkit)
    found = {"prompt_version": PROMPT_VERSION, "claims": verified.counts, "dropped": verified.dropped}
    return Result(draft=result.draft, diagnostics=result.diagnostics.model_copy(update=found), faults=faults)


def search_for(words: str, question: Question, toolkit: Toolkit, selection: str | None = None) -> list[Chunk]:
    """A search in the model's own words."""
    asked = Question(text=words[:_QUERY_CHARACTERS], selected_text=selection, page_url=question.page_url)
    return toolkit.retriever.retrieve(asked, _PASSAGES_A_SEARCH).chunks


def _write(question: Question, evidence: Evidence, toolkit: Toolkit) -> Writing:
    def attempt(chunks: Sequence[Chunk], searched: Sequence[str] = ()) -> Writing:
        sources = Sources(toolkit.retriever.lexicon.analyzer)
        return write(direct_prompt(question, chunks, sources, toolkit.config, searched), sources, toolkit)

    units = whole_units(evidence, toolkit.retriever)
    first = attempt(units)
    searches = first.searches[:SEARCHES]
    if not searches or toolkit.seconds_left() < SECONDS_A_ROUND:
        return first
    found = [chunk for words in searches for chunk in search_for(words, question, toolkit)]
    chunks = list(dict.fromkeys([*found, *units]))
    if chunks == units:
        return first
    toolkit.delivery.send_sources(chunks)
    return attempt(chunks, searches)


def _quoted(question: Question, evidence: Evidence, toolkit: Toolkit) -> Result:
    """The keyless rule."""
    retriever, edition = toolkit.retriever, toolkit.retriever.index.edition
    searches_only_english = edition.language == "en" and not edition.multilingual
    if searches_only_english and not evidence.pointed and (notice := language_notice(question.text, retriever.lexicon)):
        return Result(draft=refusal((), notice))
    # A reader who has waited for a model that failed should not wait for another provider's call.
    if toolkit.generator and retriever.reranker and is_paid(retriever.reranker):
        retriever = replace(retriever, reranker=None)
    claims, relevance = quote(question, evidence, retriever, toolkit.refusal_threshold)
    evidence = replace(evidence, relevance=relevance)
    return _result(cited_draft("quoted", claims), evidence) if claims else _refused(evidence)


def _refused(evidence: Evidence) -> Result:
    return _result(refusal(evidence.chunks if evidence.is_near else ()), evidence)


def _result(draft: Draft, evidence: Evidence) -> Result:
    return Result(draft=draft, diagnostics=Diagnostics.model_validate(_found(evidence)))


def _found(evidence: Evidence) -> dict[str, object]:
    nearest = related(evidence.chunks[0]) if evidence.chunks else None
    return {"relevance": evidence.relevance, "nearest": nearest, "off_topic": evidence.is_off_topic}

"""One question's way through the tutor.

Text is gathered, and the model writes. If it asks for more of the book, it is shown that and writes again. The reply
is checked and, if it has holes, written once more.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from askbook.answering.citations import cited_draft, refusal, related, related_sections
from askbook.answering.contents import MOST_ENTRIES, contents_draft, entries_of
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.briefing import bare_brief, first_brief, place_named, summary_brief, wider_brief
from askbook.answering.tutor.checking import Ruling, counts_of, has_holes
from askbook.answering.tutor.prompts import PROMPT_VERSION, SMALL_TALK
from askbook.answering.tutor.quiz import checked_quiz
from askbook.answering.tutor.writing import SECONDS_A_ROUND, Attempt, WriterFailed, kept, write, write_as_agent
from askbook.languages.notices import notice
from askbook.models.answers import Diagnostics, Draft, Question, Result
from askbook.retrieval.places import page_at

_REJECTED_CHARACTERS = 200


class NothingPassed(Exception):
    """The model's reply failed its checks, and so did the rewrite. `result` has the task and what the checks found."""

    def __init__(self, result: Result) -> None:
        self.result = result


def teach(question: Question, toolkit: Toolkit) -> Result:
    """Raises WriterFailed or NothingPassed if the reader should get the book's own words instead."""
    if question.task == "summary" and not question.selected_text:
        # Whoever presses the same button on the same page gets the same summary, so a class pays for it once.
        alone = question.model_copy(update={"history": ()})
        here = page_at(question.page_url, toolkit.retriever.outline)
        page = (here.path, here.start) if here else None
        return toolkit.remember(f"summary asked {question.text!r} on {page!r}", partial(_teach, alone, toolkit))
    return _teach(question, toolkit)


def _teach(question: Question, toolkit: Toolkit) -> Result:
    if question.mode == "agent" and question.task in (None, "answer"):
        attempt = write_as_agent(question, bare_brief(question, toolkit), toolkit)
    else:
        brief = first_brief(question, toolkit)
        toolkit.delivery.send_sources(brief.best)
        attempt = write(brief, toolkit)
    writing, task, language = attempt.writing, attempt.task, attempt.language
    place = place_named(writing.places, attempt.brief.here, toolkit.retriever.outline)
    if task == "contents" and not writing.has_answer and (contents := _contents(attempt, toolkit)):
        return _result(contents, attempt)
    if task == "summary" and place and not writing.has_answer:
        key = f"summary of {place.ranges} in {language}"
        return toolkit.remember(key, lambda: _checked(write(summary_brief(place, language, toolkit), toolkit), toolkit))
    has_time = toolkit.seconds_left() > SECONDS_A_ROUND
    if (writing.searches or place) and has_time:
        attempt = _with_more(attempt, toolkit)
    elif attempt.study_task and not (writing.has_answer or attempt.brief.message["task"]) and has_time:
        # The model named a task and no more. The text for a named task is gathered differently, so it gets that.
        return teach(question.model_copy(update={"task": attempt.study_task}), toolkit)
    return _checked(attempt, toolkit)


def _contents(attempt: Attempt, toolkit: Toolkit) -> Draft | None:
    """Links to the places that the model named, by chapter if their pages are too many."""
    retriever = toolkit.retriever
    if not (place := place_named(attempt.writing.places or ["*"], attempt.brief.here, retriever.outline)):
        return None
    kind = "Chapter" if len(place.pages) > MOST_ENTRIES else "Section"
    return contents_draft(entries_of(place, kind, retriever.lexicon.language), attempt.language, retriever)


def _with_more(attempt: Attempt, toolkit: Toolkit) -> Attempt:
    """Shows the model what it asked for, once. If that call fails, a partial answer stands."""
    checker, writing = attempt.checker, attempt.writing
    cited = [quote.chunk for claim in writing.claims for quote in checker.quotes(checker.existing(claim.spans))]
    if (brief := wider_brief(attempt.brief, writing, list(dict.fromkeys(cited)), toolkit)) is None:
        return attempt
    toolkit.delivery.send_sources(brief.best)
    try:
        return write(replace(brief, message=brief.message | {"task": attempt.study_task}), toolkit)
    except WriterFailed:
        if not writing.has_answer:
            raise
        return attempt


def _checked(attempt: Attempt, toolkit: Toolkit, earlier: Diagnostics | None = None) -> Result:
    """The reply if it is whole. If not it is written again, unless this is the rewrite of an `earlier` one."""
    if not attempt.writing.has_answer:
        result = _result(_no_answer(attempt), attempt, [], earlier)
        if attempt.task == "hint" and attempt.brief.exercises.topic:
            raise NothingPassed(result)  # The exercise is the book's own, so there are still sections to reread.
        return result
    rulings, draft = checked_quiz(attempt.writing, attempt.checker) if attempt.task == "quiz" else _claims(attempt)
    result = _result(draft or refusal(), attempt, rulings, earlier)
    if draft:
        return result
    if earlier is None and toolkit.seconds_left() > SECONDS_A_ROUND:
        failed = [ruling for ruling in rulings if not ruling.support]
        rejected = [{"text": one.assertion.text[:_REJECTED_CHARACTERS], "reason": one.reason} for one in failed]
        message = {"rejected": rejected, **attempt.brief.message, "task": attempt.study_task}
        with suppress(WriterFailed):
            return _checked(write(replace(attempt.brief, message=message), toolkit), toolkit, result.diagnostics)
    raise NothingPassed(result)


def _claims(attempt: Attempt) -> tuple[list[Ruling], Draft | None]:
    """No draft if the reply has holes. A summary has no main claim, and stands while most of its points do."""
    rulings = attempt.checker.check(attempt.writing.claims)
    claims = kept(rulings, attempt.checker)
    is_summary = attempt.task == "summary" and 2 * len(claims) > len(rulings)
    draft = None if has_holes(rulings, has_main_claim=not is_summary) else cited_draft("answered", claims)
    if draft and attempt.task == "hint":
        to_reread = related_sections(draft.citations)[:3]
        draft = draft.model_copy(update={"related": to_reread, "notice": notice("hint", attempt.language)})
    return rulings, draft


def _no_answer(attempt: Attempt) -> Draft:
    """Small talk gets a fixed notice, since nothing could check a line that the model wrote freely."""
    task = attempt.task
    if task in SMALL_TALK:
        return refusal(notice=notice(task, attempt.language), small_talk=True)
    return refusal(() if task == "off_topic" else attempt.brief.best)


def _result(
    draft: Draft, attempt: Attempt, rulings: list[Ruling] | None = None, earlier: Diagnostics | None = None
) -> Result:
    writing, best, earlier = attempt.writing, attempt.brief.best, earlier or Diagnostics()
    offered = sum(len(written.spans) for written in (*writing.claims, *writing.items)) if rulings else 0
    diagnostics = Diagnostics(
        prompt_version=PROMPT_VERSION,
        off_topic=attempt.task == "off_topic" and draft.status == "not_found",
        claims=earlier.claims + counts_of(rulings or [], offered),
        dropped=(*earlier.dropped, *(ruling.assertion.text for ruling in rulings or [] if not ruling.support)),
        nearest=related(best[0]) if best else None,
    )
    failure = attempt.checker.failure
    draft = draft.model_copy(update={"task": attempt.study_task or "answer"})
    return Result(draft=draft, diagnostics=diagnostics, faults={"verifier": str(failure)} if failure else {})

"""One question's way through the tutor.

gather -> write -> check -> deliver
  ^-- searches, places --'  ^-- one rewrite
"""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from askbook.answering.citations import Quote, Supported, cited_draft, refusal, related, sections_of
from askbook.answering.quizzes import Item, gives_away, quiz_draft, shuffled
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.briefing import bare_brief, first_brief, place_named, summary_brief, wider_brief
from askbook.answering.tutor.checking import Checker, Ruling, counts_of, has_holes
from askbook.answering.tutor.cleaning import wording
from askbook.answering.tutor.judge import Assertion
from askbook.answering.tutor.prompts import PROMPT_VERSION, name_of, top_pages
from askbook.answering.tutor.replies import MOST_ITEMS, SMALL_TALK, STUDY_TASKS, WRONG_CHOICES, WrittenItem
from askbook.answering.tutor.writing import SECONDS_A_ROUND, Attempt, WriterFailed, kept, write, write_as_agent
from askbook.languages.notices import notice
from askbook.models.answers import Diagnostics, Draft, Question, Result, TaskName
from askbook.retrieval.places import page_at
from askbook.retrieval.places import sections_of as headed_parts

_LANGUAGE_CODE = re.compile("[a-z]{2,3}(?![a-z])")
_CONTENTS_CHARACTERS = 2500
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
        here = page_at(question.page_url, toolkit.outline)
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
    writing, task, language = attempt.writing, _task(attempt), _language(attempt)
    place = place_named(writing.places, attempt.brief.here, toolkit.outline)
    if task == "contents" and not writing.has_answer and (contents := _contents(attempt, toolkit)):
        return _result(contents, attempt)
    if task == "summary" and place and not writing.has_answer:
        key = f"summary of {place.ranges} in {language}"
        return toolkit.remember(key, lambda: _checked(write(summary_brief(place, language, toolkit), toolkit), toolkit))
    if (writing.searches or place) and toolkit.seconds_left() > SECONDS_A_ROUND:
        attempt = _with_more(attempt, toolkit)
    return _checked(attempt, toolkit)


def _with_more(attempt: Attempt, toolkit: Toolkit) -> Attempt:
    """Shows the model what it asked for, once. If that call fails, a partial answer stands."""
    checker, writing = attempt.checker, attempt.writing
    cited = [quote.chunk for claim in writing.claims for quote in checker.quotes(checker.existing(claim.spans))]
    if (brief := wider_brief(attempt.brief, writing, list(dict.fromkeys(cited)), toolkit)) is None:
        return attempt
    toolkit.delivery.send_sources(brief.best)
    try:
        return write(replace(brief, message=brief.message | {"task": _study_task(attempt)}), toolkit)
    except WriterFailed:
        if not writing.has_answer:
            raise
        return attempt


def _checked(attempt: Attempt, toolkit: Toolkit, earlier: Diagnostics | None = None) -> Result:
    """The reply if it is whole. If not it is written again, unless this is the rewrite of an `earlier` one."""
    if not attempt.writing.has_answer:
        return _result(_no_answer(attempt), attempt, [], earlier)
    rulings, draft = _quiz(attempt) if _task(attempt) == "quiz" else _claims(attempt)
    result = _result(draft or refusal(()), attempt, rulings, earlier)
    if draft:
        return result
    if earlier is None and toolkit.seconds_left() > SECONDS_A_ROUND:
        failed = [ruling for ruling in rulings if not ruling.support]
        rejected = [{"text": one.assertion.text[:_REJECTED_CHARACTERS], "reason": one.reason} for one in failed]
        message = {"rejected": rejected, **attempt.brief.message, "task": _study_task(attempt)}
        with suppress(WriterFailed):
            return _checked(write(replace(attempt.brief, message=message), toolkit), toolkit, result.diagnostics)
    raise NothingPassed(result)


def _claims(attempt: Attempt) -> tuple[list[Ruling], Draft | None]:
    """No draft if the reply has holes. A summary has no main claim, and stands while most of its points do."""
    rulings = attempt.checker.check(attempt.writing.claims)
    claims = kept(rulings, attempt.checker)
    is_summary = _task(attempt) == "summary" and 2 * len(claims) > len(rulings)
    draft = None if has_holes(rulings, has_main_claim=not is_summary) else cited_draft("answered", claims)
    if draft and _task(attempt) == "hint":
        draft = draft.model_copy(
            update={"related": sections_of(draft.citations)[:3], "notice": notice("hint", _language(attempt))}
        )
    return rulings, draft


def _quiz(attempt: Attempt) -> tuple[list[Ruling], Draft | None]:
    """A doubtful item is left out, since a student would be marked by it."""
    checker = attempt.checker
    written = {item.question: _tidied(item, checker) for item in attempt.writing.items[:MOST_ITEMS]}.values()
    rulings = checker.rule([_as_assertion(item, checker) for item in written])
    items = [
        Item(item.question, item.answer, choices, checker.quotes(ruling.spans), support=ruling.support)
        for item, ruling in zip(written, rulings, strict=True)
        if ruling.support in ("supported", "unchecked")
        for choices in [shuffled([item.answer, *item.wrong], item.question) if item.wrong else ()]
    ]
    return rulings, quiz_draft("answered", items) if items else None


def _tidied(item: WrittenItem, checker: Checker) -> WrittenItem:
    """One wrong choice alone would make a coin toss, so such an item asks for a short answer instead."""
    answer = checker.cleaned(item.answer)
    choices = {wording(choice): choice for choice in map(checker.cleaned, item.wrong) if choice}
    wrong = [choice for key, choice in choices.items() if key != wording(answer)][:WRONG_CHOICES]
    question = checker.cleaned(item.question)
    return WrittenItem(question=question, answer=answer, wrong=wrong if len(wrong) > 1 else [], spans=item.spans)


def _as_assertion(item: WrittenItem, checker: Checker) -> Assertion | Ruling:
    wrong = f"\nWrong choices: {'; '.join(item.wrong)}" if item.wrong else ""
    assertion = Assertion(f"{item.question}\nAnswer: {item.answer}{wrong}", checker.existing(item.spans), "quiz")
    if not item.question or not item.answer:
        return Ruling(assertion, reason="It needs a question and an answer, with no web address.")
    if not item.wrong and gives_away(item.question, item.answer, checker.spans.analyzer):
        return Ruling(assertion, reason="The question holds its own answer.")
    return assertion


def _no_answer(attempt: Attempt) -> Draft:
    """Small talk gets a fixed notice, since nothing could check a line that the model wrote freely."""
    task = _task(attempt)
    if task in SMALL_TALK:
        return refusal((), notice(task, _language(attempt))).model_copy(update={"small_talk": True})
    return refusal(() if task == "off_topic" else attempt.brief.best)


def _contents(attempt: Attempt, toolkit: Toolkit) -> Draft | None:
    """Links to the pages that the model named or, of one page, to its sections. Each quotes only its title."""
    place = place_named(attempt.writing.places or ["*"], attempt.brief.here, toolkit.outline)
    if place is None:
        return None
    pages = top_pages(place.pages, _CONTENTS_CHARACTERS)
    names = {page.start: (name_of(page), page.title) for page in pages}
    if len(place.pages) == 1:
        parts = [(heading, part.ranges[0].start) for heading, part in headed_parts(pages[0])]
        names = {start: (heading, heading) for heading, start in parts if place.holds(start)} or names
    first = {
        chunk.position: chunk
        for chunk in toolkit.retriever.index.at_positions([range(at, at + 1) for at in names], 2 * len(names))
    }
    lines = [Supported(f"- {names[at][0]}", (Quote(chunk, names[at][1]),)) for at, chunk in first.items()]
    return cited_draft("quoted", lines) if lines else None


def _result(
    draft: Draft, attempt: Attempt, rulings: list[Ruling] | None = None, earlier: Diagnostics | None = None
) -> Result:
    writing, best, earlier = attempt.writing, attempt.brief.best, earlier or Diagnostics()
    offered = sum(len(written.spans) for written in (*writing.claims, *writing.items)) if rulings else 0
    diagnostics = Diagnostics(
        prompt_version=PROMPT_VERSION,
        off_topic=_task(attempt) == "off_topic" and draft.status == "not_found",
        claims=earlier.claims + counts_of(rulings or [], offered),
        dropped=(*earlier.dropped, *(ruling.assertion.text for ruling in rulings or [] if not ruling.support)),
        nearest=related(best[0]) if best else None,
    )
    failure = attempt.checker.failure
    draft = draft.model_copy(update={"task": _study_task(attempt) or "answer"})
    return Result(draft=draft, diagnostics=diagnostics, faults={"verifier": str(failure)} if failure else {})


def _task(attempt: Attempt) -> str:
    """The one that the request named, or else the model's choice. "answer" still lets the model turn to a hint."""
    named, chosen = attempt.brief.message.get("task"), attempt.writing.task or "answer"
    return chosen if not named or (named == "answer" and chosen in ("hint", "off_topic")) else str(named)


def _study_task(attempt: Attempt) -> TaskName | None:
    return next((task for task in STUDY_TASKS if task == _task(attempt)), None)


def _language(attempt: Attempt) -> str:
    code = _LANGUAGE_CODE.match((attempt.writing.language or "").lower())
    return code[0] if code else attempt.checker.language

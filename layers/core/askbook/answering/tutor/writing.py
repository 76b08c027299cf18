"""Has the model write one reply: from a brief or, in agent mode, from what it finds with its own searches."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from askbook.answering.citations import Supported
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor import prompts
from askbook.answering.tutor.briefing import Brief, room_in
from askbook.answering.tutor.checking import Checker, Ruling, has_holes
from askbook.answering.tutor.gathering import fitted, search, size_of
from askbook.answering.tutor.prompts import SEARCH_TOOL, STUDY_TASKS, Spans, Writing, parse_reply
from askbook.errors import BadReply, ServiceError
from askbook.models.answers import Question, TaskName
from askbook.models.book import Chunk
from askbook.models.prompts import Json, Prompt, Reply, ToolCall, ToolResults
from askbook.retrieval.selections import locate

# Enough for more searching, another generation and its check.
SECONDS_A_ROUND = 6
_SEARCH_ROUNDS, _SEARCHES_A_ROUND, _PASSAGES_A_SEARCH = 3, 3, 6
_LANGUAGE_CODE = re.compile("[a-z]{2,3}(?![a-z])")


class WriterFailed(Exception):
    """The model gave no usable reply. A failure of the index is not one of these, since nothing can stand in for it."""


@dataclass(frozen=True)
class Attempt:
    """A reply, what the model was told, and the checker that knows the spans it was shown."""

    brief: Brief
    writing: Writing
    checker: Checker

    def __post_init__(self) -> None:
        # The judge holds a hint to a rule of its own, so it is told the task that the model chose.
        self.checker.message = self.brief.message | {"task": self.study_task}

    @property
    def task(self) -> str:
        """The task that the request named, or else the model's choice. "answer" still lets the model give a hint."""
        named, chosen = self.brief.message.get("task"), self.writing.task or "answer"
        return chosen if not named or (named == "answer" and chosen in ("hint", "off_topic")) else str(named)

    @property
    def study_task(self) -> TaskName | None:
        return next((task for task in STUDY_TASKS if task == self.task), None)

    @property
    def language(self) -> str:
        """The reader's language, as the model names it, or else the book's."""
        code = _LANGUAGE_CODE.match((self.writing.language or "").lower())
        return code[0] if code else self.checker.language


def write(brief: Brief, toolkit: Toolkit) -> Attempt:
    checker = _checker(brief, toolkit)
    book = checker.spans.show(brief.chunks)
    if brief.message.get("task") not in ("summary", "quiz"):
        book += _figures(brief.best, checker.spans, toolkit)
    prompt = prompts.writer_prompt(brief.outline, book, brief.message, toolkit.config)
    return Attempt(brief, _parsed(_generate(prompt, checker, toolkit)), checker)


def write_as_agent(question: Question, brief: Brief, toolkit: Toolkit) -> Attempt:
    checker = _checker(brief, toolkit)
    prompt = prompts.agent_prompt(brief.outline, brief.message, toolkit.config)
    for rounds in range(1, _SEARCH_ROUNDS + 2):
        reply = _generate(prompt, checker, toolkit)
        if not reply.calls and prompt.tool_use != "required":
            found = checker.spans.chunks
            return Attempt(replace(brief, chunks=found, best=found[:_PASSAGES_A_SEARCH]), _parsed(reply), checker)
        if not reply.calls or prompt.tool_use == "none":
            break
        calls, too_many = reply.calls[:_SEARCHES_A_ROUND], reply.calls[_SEARCHES_A_ROUND:]
        results = [(call, _retrieve(call, question, brief, checker.spans, toolkit)) for call in calls]
        results += [(call, {"error": "Too many."}) for call in too_many]
        toolkit.delivery.send_sources(checker.spans.chunks)
        may_search = rounds < _SEARCH_ROUNDS and toolkit.seconds_left() > SECONDS_A_ROUND
        messages = (*prompt.messages, reply, ToolResults(tuple(results)))
        prompt = replace(prompt, messages=messages, tool_use="auto" if may_search else "none")
    raise WriterFailed("The model skipped its first search, or searched when it had to answer.")


def kept(rulings: list[Ruling], checker: Checker) -> list[Supported]:
    return [
        Supported(one.assertion.text, checker.quotes(one.spans), one.support, one.assertion.kind)
        for one in rulings
        if one.support and one.assertion.kind != "quiz"
    ]


def _retrieve(call: ToolCall, question: Question, brief: Brief, spans: Spans, toolkit: Toolkit) -> Json:
    query = call.arguments.get("query")
    if call.name != SEARCH_TOOL.name or not isinstance(query, str) or not query.strip():
        return {"error": f"The only tool is {SEARCH_TOOL.name}, and it takes a query."}
    # The selection leads the first search only, so that later ones can look elsewhere.
    selected: list[Chunk] = [] if spans.quotes else list(locate(question, toolkit.retriever))
    found = brief.exercises.without_solutions([*selected, *search([query], toolkit.retriever)[:_PASSAGES_A_SEARCH]])
    chunks = fitted(found, room_in(brief, toolkit) - sum(map(size_of, spans.chunks)))
    passages = [{"text": spans.show([one]), "source_url": one.url, "chunk_id": one.chunk_id} for one in chunks]
    if passages:
        passages[-1]["text"] += _figures(found, spans, toolkit)
    return {"passages": passages}


def _figures(best: Sequence[Chunk], spans: Spans, toolkit: Toolkit) -> str:
    """The local verifier reads only text, and would reject whatever the writer saw in a picture."""
    return "" if toolkit.verifier else spans.show_figures(best, toolkit.picture)


def _checker(brief: Brief, toolkit: Toolkit) -> Checker:
    lexicon = toolkit.retriever.lexicon
    verifiers = (toolkit.judge, toolkit.verifier)
    spans, is_graded = Spans(lexicon.analyzer), brief.exercises.is_graded
    return Checker(spans, brief.message, lexicon.language, *verifiers, toolkit.seconds_left, is_graded)


def _generate(prompt: Prompt, checker: Checker, toolkit: Toolkit) -> Reply:
    """A reply is streamed if anyone is listening, so that a reader who presses Stop stops the model."""
    sent = 0

    def deliver_so_far(text: str) -> None:
        """Checks and sends each claim as it arrives. Each call to a judge costs, so it waits for the whole reply."""
        nonlocal sent
        if checker.judge:
            return
        with suppress(BadReply):
            # Closing the brackets after the last whole claim makes a reply of the claims so far.
            writing = parse_reply(text[: text.rfind("}") + 1] + "]}", Writing)
            if writing.has_answer and len(writing.claims) > sent and not (writing.searches or writing.places):
                sent, rulings = len(writing.claims), checker.check(writing.claims)
                toolkit.delivery.send_claims([] if has_holes(rulings) else kept(rulings, checker))

    assert toolkit.generator
    is_streamed = toolkit.delivery.is_streaming and prompt.tool_use != "required"
    prompt = checker.spans.with_pictures(prompt, checker.spans.pictures)
    try:
        return toolkit.generator.generate(prompt, on_text=deliver_so_far if is_streamed else None)
    except ServiceError as error:
        raise WriterFailed(str(error)) from error


def _parsed(reply: Reply) -> Writing:
    try:
        return parse_reply(reply.text, Writing)
    except BadReply as error:
        raise WriterFailed(str(error)) from error

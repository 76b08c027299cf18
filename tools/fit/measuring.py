"""Answers labelled questions with no language model, and counts the measures of docs/quality.md."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from askbook.answering import keyless
from askbook.answering.citations import cited_chunks
from askbook.answering.toolkit import Toolkit
from askbook.evaluation.bench import SEARCH_DEPTH
from askbook.evaluation.cases import Case
from askbook.evaluation.judging import is_right, mark_search
from askbook.models.answers import Draft
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.interpreting import interpret
from askbook.retrieval.retriever import Retriever

MEASURES = ("found", "right", "not refused", "sure", "refused other-document", "refused or marked near-miss")


@dataclass
class Tally:
    passed: Counter[str] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)

    def add(self, marks: Mapping[str, bool]) -> None:
        self.passed.update(measure for measure, mark in marks.items() if mark)
        self.asked.update(marks.keys())

    def percent(self, measure: str) -> float:
        return 100 * self.passed[measure] / self.asked[measure]

    def row(self, name: str) -> str:
        cells = (f"{self.passed[m]}/{self.asked[m]} ({self.percent(m):.0f})" if self.asked[m] else "" for m in MEASURES)
        return " | ".join([name, *cells])


def pooled(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.passed.update(tally.passed)
        total.asked.update(tally.asked)
    return total


def found_for(case: Case, retriever: Retriever) -> Evidence:
    return retriever.retrieve(case.as_question(), SEARCH_DEPTH)


def answer(case: Case, retriever: Retriever) -> Draft:
    question = case.as_question()
    # Only a question with no subject of its own, such as "why?", looks at the last answer.
    if question.history and not interpret(question, retriever).subject:
        before = case.model_copy(update={"question": case.recent_history[-1], "history": case.recent_history[:-1]})
        last = question.history[-1].model_copy(update={"chunk_ids": cited_chunks(answer(before, retriever))})
        question = case.as_question([*question.history[:-1], last])
    toolkit = Toolkit(retriever, None, None, seconds_left=lambda: math.inf)
    return keyless.respond(question, toolkit).draft


def marks(case: Case, draft: Draft, retriever: Retriever) -> dict[str, bool]:
    is_refused = draft.status == "not_found"
    if case.kind == "near-miss":
        return {"refused or marked near-miss": is_refused or draft.closest}
    if not case.in_scope:
        return {"refused other-document": is_refused}
    found = {"found": mark_search(case, found_for(case, retriever).chunks).found} if case.searchable else {}
    right = {"right": bool(is_right(case, draft))} if case.evidence or case.contains else {}
    return found | right | {"not refused": not is_refused, "sure": not (is_refused or draft.closest)}

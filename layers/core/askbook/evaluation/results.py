"""What came of each labelled question, and the scores that they add up to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from askbook.evaluation.cases import Case
from askbook.evaluation.judging import TOP, SearchMarks, is_right, likeness
from askbook.evaluation.scores import Metric, Printout, share_of, share_true, show_decimal, table_fields, table_lines
from askbook.evaluation.sweep import Sweep
from askbook.models.answers import ClaimCounts, Draft
from askbook.models.book import Passage
from askbook.models.prompts import Json
from askbook.text.reporting import counted, mean, one_line, percentile, show_dollars, show_seconds

_WIDTH = 100
_PASSAGES_SHOWN = 3


@dataclass
class Examined:
    """What came of one case. `relevance` is what the refusal threshold is compared with."""

    case: Case
    draft: Draft
    claims: ClaimCounts
    relevance: float
    verbatim_citations: int
    seconds: float
    cost: float
    retrieved: Sequence[Passage] = ()
    search: SearchMarks | None = None

    @property
    def refused(self) -> bool:
        return self.draft.status == "not_found"

    @property
    def right(self) -> bool | None:
        return is_right(self.case, self.draft) if self.case.in_scope else None

    @property
    def faults(self) -> list[str]:
        checks = {
            "not retrieved": self.search and not self.search.found,
            "refused": self.case.in_scope and self.refused,
            "wrong answer": self.right is False and not self.refused,
            "not refused": not self.case.in_scope and not self.refused,
            "invalid citation": self.verbatim_citations < len(self.draft.citations),
        }
        return [fault for fault, holds in checks.items() if holds]


@dataclass(frozen=True)
class Evaluation:
    """`spent` includes searches, earlier turns and the sweep. `degraded` gives a reason for each step that failed."""

    edition: str
    models: list[str]
    replies: list[Examined]
    sweep: Sweep | None
    spent: float
    degraded: dict[str, str]

    def printout(self, with_replies: bool = False) -> Printout:
        """The text has the misses first, so that the scores stay in view."""
        misses = [reply for reply in self.replies if reply.faults]
        shown, count = self.replies if with_replies else [], len(self.replies)
        lines = [*chain(*map(_reply_lines, shown), *map(_miss_lines, misses))]
        lines.append(f"{counted(count, 'question')}, {len(misses)} with a fault, on edition {self.edition}")
        lines.append(f"Models: {', '.join(self.models)}")
        fields: Json = {"edition": self.edition, "models": self.models, "questions": count}
        for (name, title), rows in _tables(self.replies, self.spent).items():
            fields[name] = table_fields(rows)
            lines += table_lines(title, rows)
        fields["retrieval"]["k"] = TOP
        fields |= {"misses": list(map(_reply_fields, misses)), "replies": list(map(_reply_fields, shown))}
        fields |= {"sweep": self.sweep, "degraded": self.degraded}
        lines += self.sweep.lines() if self.sweep else []
        for step, reason in self.degraded.items():
            lines += ["", f"Warning: the {step} failed for some questions, which changes the scores. {reason}"]
        return Printout(fields, lines)


def _tables(replies: Sequence[Examined], spent: float) -> dict[tuple[str, str], list[Metric]]:
    """By each table's field in the JSON, and its title. docs/evaluation.md defines the measures."""
    inside = [reply for reply in replies if reply.case.in_scope]
    outside = [reply for reply in replies if not reply.case.in_scope]
    searches = [reply.search for reply in replies if reply.search]
    claims = sum((reply.claims for reply in replies), ClaimCounts())
    citations = sum(len(reply.draft.citations) for reply in replies)
    verbatim = sum(reply.verbatim_citations for reply in replies)
    offered = share_of(claims.citations_valid, claims.citations_offered)
    seconds = [reply.seconds for reply in replies]
    per_answer = round(sum(reply.cost for reply in replies) / len(replies), 8)
    return {
        ("retrieval", "Retrieval"): [
            Metric("found", "Found", share_true(marks.found for marks in searches)),
            Metric("precision", f"Precision at {TOP}", mean(marks.precision for marks in searches)),
            Metric("recall", f"Recall at {TOP}", mean(marks.recall for marks in searches)),
            Metric("mrr", "MRR", mean(marks.reciprocal_rank for marks in searches), show_decimal),
        ],
        ("answers", "Answers"): [
            Metric("accuracy", "Accuracy", share_true(reply.right for reply in replies if reply.right is not None)),
            Metric("rouge_l", "ROUGE-L", mean(likeness(reply.case, reply.draft) for reply in inside), show_decimal),
            Metric("citation_validity", "Citation validity", share_of(verbatim, citations)),
            Metric("model_citation_validity", "Valid as the model offered them", offered),
        ],
        ("claims", "The model's claims"): [
            Metric("supported", "Supported", share_of(claims.supported, claims.written)),
            Metric("recited", "Re-cited", share_of(claims.recited, claims.written)),
            Metric("doubtful", "Doubtful", share_of(claims.doubtful, claims.written)),
            Metric("unchecked", "Unchecked", share_of(claims.unchecked, claims.written)),
            Metric("dropped", "Dropped", share_of(claims.dropped, claims.written)),
        ],
        ("refusals", "Refusal errors"): [
            Metric("wrongly_refused", "Refused, though in the book", share_true(one.refused for one in inside)),
            Metric("wrongly_answered", "Answered, though out of scope", share_true(not one.refused for one in outside)),
        ],
        ("by_kind", "Without a fault, by kind"): [
            Metric(kind, one_line(kind, 32), share_true(not one.faults for one in replies if one.case.group == kind))
            for kind in dict.fromkeys(reply.case.group for reply in replies)
        ],
        ("latency", "Latency"): [
            Metric("median_seconds", "Median", percentile(seconds, 50), show_seconds),
            Metric("p95_seconds", "p95", percentile(seconds, 95), show_seconds),
        ],
        ("cost", "Cost"): [
            Metric("per_answer", "Cost of 1,000 answers", per_answer, lambda cost: show_dollars(1000 * cost)),
            Metric("total", "Cost of this run", round(spent, 8), show_dollars),
        ],
    }


def _reply_fields(reply: Examined) -> Json:
    case = reply.case
    return {
        "id": case.id,
        "question": case.question,
        "kind": case.group,
        "in_scope": case.in_scope,
        "expected_pages": case.expected_pages,
        "expected_words": case.expected_words,
        "faults": reply.faults,
        "status": reply.draft.status,
        "answer": reply.draft.answer,
        "sources": _sources(reply),
        "relevance": reply.relevance,
        "right": reply.right,
        "search": reply.search,
        "seconds": reply.seconds,
        "cost": reply.cost,
        "retrieved": [{"label": _label(one), "path": one.path, "text": one.text} for one in reply.retrieved[:TOP]],
    }


def _reply_lines(reply: Examined) -> Iterator[str]:
    yield f"{one_line(reply.case.id, 60)}: {one_line(reply.case.question, 4 * _WIDTH)}"
    yield from (f"  {line}".rstrip() for line in reply.draft.answer.splitlines())
    yield from (f"    {one_line(source, 2 * _WIDTH)}" for source in _sources(reply))
    yield ""


def _miss_lines(miss: Examined) -> Iterator[str]:
    details = {
        "Fault": f"{', '.join(miss.faults)} (relevance {miss.relevance:.3f})",
        "Expected": "; ".join(miss.case.expected_words),
        "On": ", ".join(miss.case.expected_pages),
        "Answer": "" if miss.refused else miss.draft.answer,
    }
    yield f"{one_line(miss.case.id, 60)}: {one_line(miss.case.question, _WIDTH)}"
    yield from (f"  {name:<11}{one_line(text, _WIDTH)}" for name, text in details.items() if text)
    for rank, passage in enumerate(miss.retrieved[:_PASSAGES_SHOWN], 1):
        yield f"  {'Retrieved' if rank == 1 else '':<11}{rank}. {one_line(_label(passage), _WIDTH)} ({passage.path})"
    yield ""


def _sources(reply: Examined) -> list[str]:
    return [f"[{cited.n}] {cited.label}: {cited.quote}" for cited in reply.draft.citations]


def _label(passage: Passage) -> str:
    return passage.label.removeprefix("Source: ")

"""What readers asked, kept for the author. An entry holds nothing that says who asked: no address and no session."""

import logging
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache

from pydantic import ValidationError

from askbook.models.answers import Answer, Citation, ClaimCounts, Diagnostics, Question, Related, Status, TaskName
from askbook.models.base import Frozen, Stored
from askbook.ports import State
from askbook.retrieval.places import page_at
from askbook.serving.context import RequestContext
from askbook.serving.scope import View
from askbook.settings import Settings
from askbook.text.fragments import without_directive
from askbook.text.redaction import redact

# The group in State. Answering gets and puts its records; only the author scans it.
GROUP = "questions"
STORE = "question log"
_SERVER = ("server", "address")

_KEPT_ANSWER = 2000
_KEPT_CONTEXT = 300

logger = logging.getLogger(__name__)


class SectionLink(Frozen):
    """A section of the book."""

    label: str
    path: str
    url: str


class LogEntry(Stored):
    """One answer. `about` is the selected text, and `earlier` the question before it in its conversation.

    `cost` is in US dollars. `doubtful` and `dropped` hold the text of such claims. `reading` is the section that
    the reader was on, and `nearest` the best that search found if the book had no sure answer. `handoff` is
    the reader's comment, perhaps empty, if they sent the question to the instructor.
    """

    asked_at: datetime
    expires_at: datetime
    edition: str
    question: str
    about: str | None = None
    status: Status
    answer: str
    cited: tuple[SectionLink, ...] = ()
    nearest: SectionLink | None = None
    citations_offered: int = 0
    citations_valid: int = 0
    seconds: float
    cost: float = 0
    degraded: tuple[str, ...] = ()
    helpful: bool | None = None
    comment: str | None = None
    earlier: str | None = None
    task: TaskName = "answer"
    notice: str | None = None
    off_topic: bool = False
    small_talk: bool = False
    claims: ClaimCounts = ClaimCounts()
    doubtful: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    closest: bool = False
    saw_whole_book: bool = True
    reading: SectionLink | None = None
    handoff: str | None = None

    @property
    def is_answered(self) -> bool:
        """A quote that is only the closest passage is no answer."""
        return self.status != "not_found" and not self.closest

    @property
    def is_weak(self) -> bool:
        """Whether it was answered, but the book did not support all that the model wrote."""
        return self.is_answered and bool(self.doubtful or self.dropped)

    def wording(self, with_earlier: bool) -> str:
        """A question such as "explain this" or "why?" means nothing without its context."""
        if self.about:
            return f"{self.question} (about: {self.about})"
        return f"{self.question} (after: {self.earlier})" if with_earlier and self.earlier else self.question


def log_answer(state: State, answer_id: str, make_entry: Callable[[], LogEntry]) -> None:
    """Never raises, since the reader has an answer all the same."""
    try:
        entry = make_entry()
        state.put((GROUP, answer_id), entry.model_dump(mode="json"), entry.expires_at.timestamp())
    except Exception as error:
        # Only the kind of error: its message may repeat what the reader typed.
        logger.warning("The question was answered but not logged (%s).", type(error).__name__)


def log_feedback(state: State, settings: Settings, answer_id: str, helpful: bool, comment: str | None = None) -> bool:
    """Add a verdict to a logged answer, and say whether there was one. The latest verdict wins."""

    def verdict(entry: LogEntry) -> dict[str, object]:
        kept = entry.comment if helpful == entry.helpful else None
        return {"helpful": helpful, "comment": redact((comment or "").strip()) or kept}

    return bool(settings.question_log and answer_id) and _amend(state, answer_id, verdict)


def log_handoff(state: State, answer_id: str, comment: str | None, count: Callable[[], None]) -> bool:
    """Mark a logged answer's question for the instructor, and say if there was one. `count` may refuse a new one."""
    count_once = cache(count)

    def handoff(entry: LogEntry) -> dict[str, object]:
        if entry.handoff is None:
            count_once()
        return {"handoff": redact((comment or "").strip()) or entry.handoff or ""}

    return _amend(state, answer_id, handoff)


def _amend(state: State, answer_id: str, changes: Callable[[LogEntry], dict[str, object]]) -> bool:
    """Tries again if another write got in first, so that a verdict and a hand-off do not overwrite each other."""
    while record := state.get(key := (GROUP, answer_id)):
        entry = LogEntry.model_validate(record.value)
        value = entry.model_copy(update=changes(entry)).model_dump(mode="json")
        if state.replace(key, value, record.revision, entry.expires_at.timestamp()):
            return True
    return False


def read_log(state: State) -> Iterator[LogEntry]:
    """Every entry that has not expired, in no useful order."""
    for name, value in state.scan(GROUP):
        try:
            yield LogEntry.model_validate(value)
        except ValidationError:
            logger.warning("Skipped the damaged entry %s of the question log.", name)


def note_server(state: State, url: str) -> None:
    """The log links a book with no site of its own by path alone, so the report needs to know where it is served."""
    state.put(_SERVER, {"url": url})


def last_server(*states: State) -> str:
    """From the first book's State that has one."""
    record = next(filter(None, (state.get(_SERVER) for state in states)), None)
    return record.value["url"] if record else "http://127.0.0.1:8000"


def entry_of(
    settings: Settings, context: RequestContext, question: Question, view: View, answer: Answer, found: Diagnostics
) -> LogEntry:
    is_gap = answer.status == "not_found" or answer.closest
    now = datetime.now(UTC).replace(microsecond=0)
    shown: tuple[Related | Citation, ...] = answer.related or answer.citations
    nearest = found.nearest or next(iter(shown), None)
    # With no model to offer citations, code chose them all, and all are valid.
    offered = found.claims.citations_offered
    return LogEntry.model_validate(
        {
            "asked_at": now,
            "expires_at": now + timedelta(days=settings.question_log_days),
            "edition": answer.edition,
            "question": redact(question.text),
            "about": _kept(question.selected_text) if question.selected_text else None,
            "earlier": _kept(question.history[-1].question) if question.history else None,
            "status": answer.status,
            "task": answer.task,
            "notice": answer.notice and _kept(answer.notice),
            # A question that is far from the chosen chapters may be close to another.
            "off_topic": found.off_topic and not view.is_chosen,
            "saw_whole_book": not (view.is_chosen or view.unopened),
            "closest": answer.closest,
            "reading": _section_at(view, question.page_url) if question.page_url else None,
            "small_talk": answer.small_talk,
            "claims": found.claims,
            "doubtful": [_kept(claim.text) for claim in answer.claims if claim.uncertain],
            "dropped": [_kept(claim) for claim in found.dropped],
            # A model may repeat the reader's words.
            "answer": _kept(answer.answer, _KEPT_ANSWER),
            "cited": tuple(dict.fromkeys(map(link_to, answer.citations))),
            "nearest": link_to(nearest) if is_gap and nearest else None,
            "citations_offered": offered or len(answer.citations),
            "citations_valid": found.claims.citations_valid if offered else len(answer.citations),
            "seconds": round(context.elapsed(), 3),
            "cost": context.usage.cost,
            "degraded": answer.degraded,
        }
    )


def _section_at(view: View, page_url: str) -> SectionLink | None:
    """From the book's own outline, since the address that a reader sends may say who they are."""
    page, fragment = page_at(page_url, view.outline), without_directive(page_url).partition("#")[2]
    if page is None:
        return None
    heading = next((one for one in page.headings if fragment and one.url.endswith(f"#{fragment}")), None)
    label, url = (f"{page.title} - {heading.text}", heading.url) if heading else (page.title, page.url)
    return SectionLink(label=label, path=page.path, url=url)


def _kept(text: str, length: int = _KEPT_CONTEXT) -> str:
    """Redacted, and cut at the end of a word if there is one nearby."""
    text = redact(text)
    return text if len(text) <= length else re.sub(r"\s+\S{0,40}$", "", text[: length - 1]) + "…"


def link_to(source: Citation | Related) -> SectionLink:
    return SectionLink(label=source.label.removeprefix("Source: "), path=source.path, url=without_directive(source.url))

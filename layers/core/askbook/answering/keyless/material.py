"""What the study tasks share: finding the place or topic asked about, and replying with a notice."""

from askbook.answering.citations import refusal
from askbook.answering.toolkit import Toolkit
from askbook.languages import study
from askbook.languages.notices import notice
from askbook.models.answers import Diagnostics, Draft, Question, Result, TaskName
from askbook.models.outline import Outline, OutlinePage
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.interpreting import Query
from askbook.retrieval.places import Place, division, find_place
from askbook.retrieval.relevance import REFUSED
from askbook.retrieval.retriever import Retriever

_TOPIC_PASSAGES = 10
_TOPIC_CHARACTERS = 2000


def place_asked(words: str, query: Query, retriever: Retriever) -> Place | None:
    """The place that the words name by number, by title or as "this chapter". None if they name a topic.

    No words mean the page being read, or else all that is in scope.
    """
    outline = retriever.outline
    if study.WHOLE_BOOK.fullmatch(words):
        return Place.of(outline.pages)
    if this := study.THIS_PLACE.fullmatch(words):
        if query.here:
            return around(query.here, (this["kind"] or "").capitalize(), outline)
        return None if this["kind"] else Place.of(outline.pages)
    if query.place or query.missing:
        return query.place
    # A reader may leave out the hyphens of a title such as "Sim-to-Real".
    title, key = study.PLACE_WORDS.sub("", words), retriever.analyzer.key
    return find_place(title, outline, query.here, lambda name: key(name.replace("-", " ")))


def around(page: OutlinePage, kind: str, outline: Outline) -> Place:
    """The chapter or module that holds the page, or the page alone if it is in none."""
    depth = next((depth for depth, part in enumerate(page.place, start=1) if part.split()[0] == kind), 0)
    return division(page.place[:depth], outline) if depth else Place.of([page])


def search_topic(topic: str, query: Query, toolkit: Toolkit) -> Evidence | None:
    """The best passages, or None if a question about the topic would be refused."""
    asked = Question(text=topic[:_TOPIC_CHARACTERS], page_url=query.question.page_url)
    evidence = toolkit.retriever.retrieve(asked, _TOPIC_PASSAGES)
    return evidence if evidence.candidates and evidence.relevance >= least_relevance(toolkit) else None


def least_relevance(toolkit: Toolkit) -> float:
    return REFUSED if toolkit.refusal_threshold is None else toolkit.refusal_threshold


def result(task: TaskName, draft: Draft | None, query: Query, key: str | None = None, **fields: object) -> Result:
    """No draft is a refusal. `key` names the notice. The reader is also told if a name could mean other places."""
    shown = draft or refusal()
    lines = [notice(key, query.language, **fields) if key else None, shown.notice]
    if query.place and query.place.has_namesakes:
        first = query.place.pages[0]
        lines.insert(0, notice("namesakes", query.language, place=(*first.place, first.title)[0]))
    shown = shown.model_copy(update={"task": task, "notice": " ".join(filter(None, lines)) or None})
    return Result(draft=shown, diagnostics=Diagnostics(relevance=float(draft is not None)))

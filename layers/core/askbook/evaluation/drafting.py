"""Writes a first question file, from the book's quiz items or from what readers asked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from askbook.answering.pipeline import respond
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.gathering import stretches_of
from askbook.errors import SourceError
from askbook.evaluation.bench import PatientBench
from askbook.evaluation.entries import Written, format_of
from askbook.evaluation.scores import Printout
from askbook.languages import Lexicon, study
from askbook.languages.phrasing import subject_terms
from askbook.models.answers import Question
from askbook.models.gate import QUESTION_FILES
from askbook.models.outline import Outline, OutlinePage
from askbook.ports import Ports
from askbook.publishing.run import Progress, ProgressListener, ignore
from askbook.serving.live import live_edition
from askbook.serving.question_log import LogEntry, read_log
from askbook.text.reporting import counted

_STRETCHES = 10
_ITEMS_A_STRETCH = 3
_FROM_READERS = 20
_NO_READERS = "The question log holds no question that stands alone. Try again once readers have asked some."
_NO_ITEMS = "The book has no answered review questions or marked definitions. Set a language model's key."


def write_draft(ports: Ports, path: Path, from_readers: bool = False, tell: ProgressListener = ignore) -> Printout:
    """Refuses to replace an existing file, which may hold the author's edits."""
    as_file = format_of(str(path)).write
    if path.exists() or not path.parent.is_dir():
        raise SourceError(f"{path} {'exists already' if path.exists() else 'is in no folder'}. Name another file.")
    if from_readers and path.name.lower() in QUESTION_FILES:
        raise SourceError(f"A file called {path.name} is published with the book. Name another file.")
    bench = PatientBench(ports, live_edition(ports), tell)
    book = bench.run(lambda toolkit: toolkit.retriever).value
    entries = (
        _from_readers(ports, book.outline, book.lexicon) if from_readers else _from_book(bench, book.outline, tell)
    )
    if not entries:
        raise SourceError(_NO_READERS if from_readers else _NO_ITEMS)
    try:
        path.write_text(as_file(entries), encoding="utf-8", newline="")
    except OSError as error:
        raise SourceError(f"Cannot write {path}: {error.strerror}. Name another file.") from None
    origin = "readers" if from_readers else "the book"
    labelled = sum("model-labelled" in entry["note"] for entry in entries)
    fields = {
        "file": str(path),
        "from_book": 0 if from_readers else len(entries),
        "from_readers": len(entries) if from_readers else 0,
        "model_labelled": labelled,
        "cost": round(bench.spent, 8),
        "degraded": bench.degraded,
    }
    lines = [
        f"Wrote {path}: {counted(len(entries), 'question')} from {origin} ({labelled} model-labelled).",
        f"Read and correct them, then run `askbook eval {path}`.",
        *(f"Warning: the {step} failed. {reason}" for step, reason in bench.degraded.items()),
    ]
    return Printout(fields, lines)


def _from_book(bench: PatientBench, outline: Outline, tell: ProgressListener) -> Written:
    """A quiz on each stretch of the book, so that the questions cover all of it."""
    stretches = stretches_of([page for page in outline.pages if not page.hints_only], _STRETCHES)
    entries: Written = []
    for done, pages in enumerate(stretches):
        tell(Progress("check", done, len(stretches)))
        count = max(_ITEMS_A_STRETCH, _STRETCHES * _ITEMS_A_STRETCH // len(stretches))
        entries += bench.run(partial(_quiz_on, pages, count)).value
    return list({entry["question"]: entry for entry in entries}.values())


def _quiz_on(pages: Sequence[OutlinePage], count: int, toolkit: Toolkit) -> Written:
    outline, index = Outline(pages=tuple(pages)), toolkit.retriever.index.narrowed(page.positions for page in pages)
    toolkit = replace(toolkit, retriever=replace(toolkit.retriever, index=index, outline=outline))
    draft = respond(Question(text=f"Ask me {count} questions on the whole book", task="quiz"), toolkit).draft
    note = "model-labelled" if draft.status == "answered" else "from the book"
    return [
        {"question": item.question, "page": cited.path, "evidence": cited.quote, "answers": item.answer, "note": note}
        for item in draft.quiz
        for cited in [draft.citations[item.citations[0] - 1]]
    ]


def _from_readers(ports: Ports, outline: Outline, lexicon: Lexicon) -> Written:
    """The commonest questions that stand alone, labelled by their latest answer unless a reader faulted it."""
    paths = {page.path for page in outline.pages}
    counts: Counter[frozenset[str]] = Counter()
    latest: dict[frozenset[str], LogEntry] = {}
    for entry in sorted(read_log(ports.state), key=lambda entry: entry.asked_at):
        subject = frozenset(subject_terms(entry.question, lexicon))
        is_plain = study.read_request(entry.question).request is None and not study.LEANS.search(entry.question)
        if subject and is_plain and not entry.about:
            counts[subject] += 1
            latest[subject] = entry
    entries = []
    for subject, count in counts.most_common(_FROM_READERS):
        entry = latest[subject]
        pages = dict.fromkeys(place.path for place in entry.cited if place.path in paths)
        if entry.helpful is False or not (pages or entry.status == "not_found"):
            label, basis = {}, "its answer was faulted or is out of date, so add what is right"
        elif pages:
            label, basis = {"pages": "; ".join(pages)}, "model-labelled with the pages that askbook cited"
        else:
            label, basis = {"out_of_scope": "true"}, "model-labelled, since askbook refused it"
        entries.append({"question": entry.question, **label, "note": f"asked {counted(count, 'time')}; {basis}"})
    return entries

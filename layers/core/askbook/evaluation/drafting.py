"""Writes a first question file, from the book's quiz items or from what readers asked."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import yaml

from askbook.answering.pipeline import respond
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.gathering import stretches_of
from askbook.errors import SourceError
from askbook.evaluation.bench import Bench
from askbook.languages import Lexicon, study
from askbook.languages.phrasing import subject_terms
from askbook.models.answers import Question
from askbook.models.base import Frozen
from askbook.models.gate import QUESTION_FILES
from askbook.models.outline import Outline, OutlinePage
from askbook.ports import Ports
from askbook.publishing.run import Listener, Progress, ignore
from askbook.publishing.steps import with_retries
from askbook.serving.live import live_edition
from askbook.serving.question_log import LogEntry, read_log
from askbook.text.reporting import counted

Entry = dict[str, str]

_STRETCHES = 10
_ITEMS_A_STRETCH = 3
_FROM_READERS = 20
_NO_READERS = "The question log holds no question that stands alone. Try again once readers have asked some."
_NO_ITEMS = "The book has no answered review questions or marked definitions. Set a language model's key."
_FIELDS = ("question", "page", "evidence", "answers", "pages", "out_of_scope", "note")


class Drafted(Frozen):
    """`cost` is in US dollars, and `degraded` gives one reason for each step that failed."""

    file: str
    from_book: int
    from_readers: int
    model_labelled: int
    cost: float
    degraded: dict[str, str]

    def summary(self) -> str:
        lines = [
            f"Wrote {self.file}: {counted(self.from_book + self.from_readers, 'question')} from "
            f"{'readers' if self.from_readers else 'the book'} ({self.model_labelled} model-labelled).",
            f"Read and correct them, then run `askbook eval {self.file}`.",
        ]
        return "\n".join([*lines, *(f"Warning: the {step} failed. {why}" for step, why in self.degraded.items())])


def write_draft(ports: Ports, path: Path, from_readers: bool = False, tell: Listener = ignore) -> Drafted:
    """Refuses to replace an existing file, which may hold the author's edits."""
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise SourceError(f"{path} is of no known format. Its name must end in one of {', '.join(_WRITERS)}.")
    if path.exists() or not path.parent.is_dir():
        raise SourceError(f"{path} {'exists already' if path.exists() else 'is in no folder'}. Name another file.")
    if from_readers and path.name.lower() in QUESTION_FILES:
        raise SourceError(f"A file called {path.name} is published with the book. Name another file.")
    bench = Bench(ports, live_edition(ports))
    outline, lexicon = bench.run(lambda toolkit: (toolkit.retriever.outline, toolkit.retriever.lexicon)).value
    stretches = (
        [] if from_readers else stretches_of([page for page in outline.pages if not page.hints_only], _STRETCHES)
    )
    outcomes = []
    for done, pages in enumerate(stretches):
        tell(Progress("check", done, len(stretches)))
        count = max(_ITEMS_A_STRETCH, _STRETCHES * _ITEMS_A_STRETCH // len(stretches))
        outcomes.append(with_retries(partial(bench.run, partial(_from_book, pages, count)), tell))
    entries = list({entry["question"]: entry for outcome in outcomes for entry in outcome.value}.values())
    entries += _from_readers(list(read_log(ports.state)), outline, lexicon) if from_readers else []
    if not entries:
        raise SourceError(_NO_READERS if from_readers else _NO_ITEMS)
    try:
        path.write_text(writer(entries), encoding="utf-8", newline="")
    except OSError as error:
        raise SourceError(f"Cannot write {path}: {error.strerror}. Name another file.") from None
    return Drafted(
        file=str(path),
        from_book=0 if from_readers else len(entries),
        from_readers=len(entries) if from_readers else 0,
        model_labelled=sum("model-labelled" in entry["note"] for entry in entries),
        cost=round(sum(outcome.cost for outcome in outcomes), 8),
        degraded={step: str(fault) for outcome in outcomes for step, fault in outcome.faults.items()},
    )


def _from_book(pages: Sequence[OutlinePage], count: int, toolkit: Toolkit) -> list[Entry]:
    """The items of a quiz on those pages alone."""
    outline, index = Outline(pages=tuple(pages)), toolkit.retriever.index.narrowed(page.positions for page in pages)
    toolkit = replace(toolkit, retriever=replace(toolkit.retriever, index=index, outline=outline))
    draft = respond(Question(text=f"Ask me {count} questions on the whole book", task="quiz"), toolkit).draft
    note = "model-labelled" if draft.status == "answered" else "from the book"
    return [
        {"question": item.question, "page": cited.path, "evidence": cited.quote, "answers": item.answer, "note": note}
        for item in draft.quiz
        for cited in [draft.citations[item.citations[0] - 1]]
    ]


def _from_readers(log: Sequence[LogEntry], outline: Outline, lexicon: Lexicon) -> list[Entry]:
    """The commonest questions that stand alone, labelled by their latest answer unless a reader faulted it."""
    paths = {page.path for page in outline.pages}
    counts: Counter[frozenset[str]] = Counter()
    latest: dict[frozenset[str], LogEntry] = {}
    for entry in sorted(log, key=lambda entry: entry.asked_at):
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


def _as_csv(entries: Sequence[Entry]) -> str:
    """An apostrophe keeps a spreadsheet from running a reader's question as a formula."""
    text = io.StringIO()
    rows = csv.DictWriter(text, _FIELDS)
    rows.writeheader()
    rows.writerows({name: "'" * cell.startswith(tuple("=+-@\t\r")) + cell for name, cell in e.items()} for e in entries)
    return "\ufeff" + text.getvalue()


def _as_yaml(entries: Sequence[Entry]) -> str:
    return yaml.safe_dump(list(entries), sort_keys=False, allow_unicode=True, width=120)


_WRITERS: dict[str, Callable[[Sequence[Entry]], str]] = {
    ".yaml": _as_yaml,
    ".yml": _as_yaml,
    ".csv": _as_csv,
    ".jsonl": lambda entries: "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries),
    ".json": lambda entries: json.dumps(entries, ensure_ascii=False, indent=2),
}

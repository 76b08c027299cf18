"""The quality gate: a new edition must find the answers that the live one finds."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice

from pydantic import BaseModel

from askbook.editions import stored
from askbook.errors import AskbookError, BadReply, CollectionMissing
from askbook.evaluation.bench import Bench
from askbook.evaluation.cases import Case, parse_questions
from askbook.evaluation.judging import best_source, mark_search
from askbook.models.editions import Edition
from askbook.models.gate import MOST_NAMED, GateReport, Lost
from askbook.models.vectors import Embedded, InputType, Vector
from askbook.ports import TIMEOUT, Embedder, Ports
from askbook.quotas import is_paid
from askbook.text.reporting import one_line

_NO_LABELS = "No question there has `contains`, `pages` or `evidence`, so the gate has nothing to check."
_NO_LIVE = "No edition is live, so there is nothing to compare it with."
_LIVE_GONE = "The live edition's index is gone, so there is nothing to compare it with."
_OTHER_EMBEDDER = "The live edition was made with another embedder, so it was searched by keyword."
_NO_RERANKER = "The reranker failed, so some questions were compared without it."


class _Progress(BaseModel):
    """How far the comparison with the edition `live` has come."""

    live: str | None
    done: int = 0
    found: int = 0
    lost: list[Lost] = []
    notes: set[str] = set()


def check_edition(
    ports: Ports,
    file_name: str,
    data: bytes,
    candidate: Edition,
    live: Edition | None,
    out_of_time: Callable[[], bool] = lambda: False,
) -> GateReport | None:
    """Compare the editions. Returns None if time runs out. Progress is saved, so the next call resumes."""
    cases = [case for case in parse_questions(file_name, data) if case.searchable]
    if not cases:
        return GateReport(file=file_name, questions=0, found=0, note=_NO_LABELS)
    key = f"runs/{candidate.id}/gate.json.gz"
    start = _Progress(live=live.id) if live else _Progress(live=None, notes={_NO_LIVE})
    saved = stored.load_if_there(ports.blobs, key, _Progress)
    progress = saved if saved and saved.live == start.live else start
    left = cases[progress.done :]
    if is_paid(ports.embedder):
        questions = [case.question for case in left]
        ports = ports.replace(embedder=_PrefetchingEmbedder(ports.embedder, questions, ports.embedder_spec.batch))
    comparison = _Comparison(ports, progress.notes)
    for case in left:
        found, was_in = comparison.compare(case, candidate, live)
        progress.done += 1
        progress.found += found
        if was_in:
            progress.lost.append(Lost(id=one_line(case.id, 60), question=one_line(case.question, 200), path=was_in))
        stored.save(ports.blobs, key, [progress])
        if progress.done < len(cases) and out_of_time():
            return None
    ports.blobs.delete([key])
    return GateReport(
        file=file_name,
        questions=len(cases),
        found=progress.found,
        losses=len(progress.lost),
        lost=tuple(progress.lost[:MOST_NAMED]),
        passed=len(progress.lost) <= ports.settings.gate_allowed_losses,
        note=" ".join(sorted(progress.notes)) or None,
    )


class _Comparison:
    """Opens an edition only when it is first searched. What a search had to do without is added to `notes`."""

    def __init__(self, ports: Ports, notes: set[str]) -> None:
        self._ports, self._notes = ports, notes
        self._bench = cache(partial(Bench, ports))

    def compare(self, case: Case, candidate: Edition, live: Edition | None) -> tuple[bool, str | None]:
        """Whether the new edition finds the answer, and if not, the page on which the live one does."""
        # Most answers are found without the reranker, which is the slowest and most expensive step.
        page, failed = self._search(case, candidate, without={"reranker"})
        if not page and self._ports.reranker:
            page, failed = self._search(case, candidate, without=set())
        if page or live is None:
            return bool(page), None
        if live.embedder != self._ports.embedder.name:
            self._notes.add(_OTHER_EMBEDDER)
            failed.add("embedder")
        try:
            return False, self._search(case, live, without=failed)[0]
        except CollectionMissing:
            self._notes.add(_LIVE_GONE)
            return False, None

    def _search(self, case: Case, edition: Edition, without: set[str]) -> tuple[str | None, set[str]]:
        """The page on which the answer is found, and the steps that failed. Raises if the embedder did."""
        outcome = self._bench(edition).search(case.as_question(), without)
        if isinstance(error := outcome.faults.get("embedder"), AskbookError):
            raise error
        if "reranker" in outcome.faults:
            self._notes.add(_NO_RERANKER)
        page = best_source(case, outcome.value).path if mark_search(case, outcome.value).found else None
        return page, set(outcome.faults)


class _PrefetchingEmbedder:
    """Embeds the `expected` queries in batches as the first is asked for, so the gate makes few paid calls."""

    def __init__(self, embedder: Embedder, expected: Sequence[str], batch: int) -> None:
        self.provider, self.name = embedder.provider, embedder.name
        self.price, self.scale = embedder.price, embedder.scale
        self._embedder, self._expected, self._batch = embedder, expected, batch
        self._known: dict[str, Vector] = {}

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        tokens = 0
        while not self._known.keys() >= set(texts):
            unknown = (text for text in dict.fromkeys((*texts, *self._expected)) if text not in self._known)
            batch = list(islice(unknown, self._batch))
            embedded = self._embedder.embed(batch, input_type, timeout)
            if len(embedded.vectors) != len(batch):
                raise BadReply(f"{self.name} did not give each query a vector. Try again soon.")
            self._known.update(zip(batch, embedded.vectors, strict=True))
            tokens += embedded.tokens
        return Embedded([self._known[text] for text in texts], tokens)

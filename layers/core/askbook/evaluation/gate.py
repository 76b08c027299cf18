"""The quality gate: a new edition must find the answers that the live one finds."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice

from askbook.editions import stored
from askbook.errors import AskbookError, BadReply, CollectionMissing
from askbook.evaluation.bench import Bench
from askbook.evaluation.cases import Case
from askbook.evaluation.judging import best_source, mark_search
from askbook.evaluation.questions import parse_questions
from askbook.models.base import Frozen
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


class _Progress(Frozen):
    """How far the comparison with the edition `live` has come."""

    live: str | None
    done: int = 0
    found: int = 0
    lost: tuple[Lost, ...] = ()
    notes: tuple[str, ...] = ()


class _RerankerFailed(Exception):
    pass


class _Comparison:
    def __init__(self, ports: Ports, candidate: Edition, live: Edition | None, notes: Sequence[str]) -> None:
        self.notes = dict.fromkeys(notes if live else [_NO_LIVE])
        self._ports = ports
        self._candidate = Bench(ports, candidate)
        self._live_edition = live

    def compare(self, case: Case) -> tuple[bool, str | None]:
        """Whether the new edition finds the answer, and if not, the page on which the live one does."""
        # Most answers are found without the reranker, which is the slowest and most expensive step.
        if _page_found(self._candidate, case, ["reranker"]):
            return True, None
        try:
            if self._ports.reranker and _page_found(self._candidate, case):
                return True, None
            return False, self._live_page(case, [])
        except _RerankerFailed:
            self.notes[_NO_RERANKER] = None
            return False, self._live_page(case, ["reranker"])

    def _live_page(self, case: Case, without: list[str]) -> str | None:
        if self._live_edition is None:
            return None
        if self._live_edition.embedder != self._ports.embedder.name:
            self.notes[_OTHER_EMBEDDER] = None
            without = [*without, "embedder"]
        try:
            return _page_found(self._live, case, without)
        except CollectionMissing:
            self.notes[_LIVE_GONE] = None
            self._live_edition = None
            return None

    @cached_property
    def _live(self) -> Bench:
        assert self._live_edition is not None
        return Bench(self._ports, self._live_edition)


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
    start = _Progress(live=live.id if live else None)
    saved = stored.load_if_there(ports.blobs, key, _Progress)
    progress = saved if saved and saved.live == start.live else start
    left = cases[progress.done :]
    comparison = _Comparison(_with_batched_queries(ports, left), candidate, live, progress.notes)
    for case in left:
        progress = _advance(progress, case, comparison)
        stored.save(ports.blobs, key, [progress])
        if progress.done < len(cases) and out_of_time():
            return None
    ports.blobs.delete([key])
    return GateReport(
        file=file_name,
        questions=len(cases),
        found=progress.found,
        losses=len(progress.lost),
        lost=progress.lost[:MOST_NAMED],
        passed=len(progress.lost) <= ports.settings.gate_allowed_losses,
        note=" ".join(progress.notes) or None,
    )


def _advance(progress: _Progress, case: Case, comparison: _Comparison) -> _Progress:
    found, was_in = comparison.compare(case)
    lost = [Lost(id=one_line(case.id, 60), question=one_line(case.question, 200), path=was_in)] if was_in else []
    return _Progress(
        live=progress.live,
        done=progress.done + 1,
        found=progress.found + found,
        lost=(*progress.lost, *lost),
        notes=tuple(comparison.notes),
    )


def _page_found(bench: Bench, case: Case, without: Collection[str] = ()) -> str | None:
    """The page on which search finds the answer. Raises if the embedder or reranker failed."""
    outcome = bench.search(case, without)
    if isinstance(error := outcome.faults.get("embedder"), AskbookError):
        raise error
    if "reranker" in outcome.faults:
        raise _RerankerFailed
    return best_source(case, outcome.value).path if mark_search(case, outcome.value).found else None


def _with_batched_queries(ports: Ports, cases: Sequence[Case]) -> Ports:
    if not is_paid(ports.embedder):
        return ports
    questions = [case.question for case in cases]
    return ports.replace(embedder=PrefetchingEmbedder(ports.embedder, questions, ports.embedder_spec.batch))


class PrefetchingEmbedder:
    """Embeds the `expected` queries in batches as the first is asked for, so the gate makes few paid calls."""

    def __init__(self, embedder: Embedder, expected: Sequence[str], batch: int) -> None:
        self.provider, self.name = embedder.provider, embedder.name
        self.price, self.scale = embedder.price, embedder.scale
        self._embedder = embedder
        self._expected = expected
        self._batch = batch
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

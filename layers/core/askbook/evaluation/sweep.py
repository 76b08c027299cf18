"""Finds the refusal threshold that best tells the book's questions from the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from askbook.evaluation.scores import show_decimal
from askbook.models.base import Frozen
from askbook.settings import variable_name
from askbook.text.reporting import columns, show_share

_MOST_SHOWN = 12


@dataclass(frozen=True)
class Sample:
    """`answered` is whether the question gets an answer when no threshold stops it; a model may still refuse."""

    in_scope: bool
    relevance: float
    answered: bool


class Trial(Frozen):
    """One threshold. Precision, recall and F1 are those of the decision to answer."""

    threshold: float
    wrongly_refused: int
    wrongly_answered: int
    precision: float
    recall: float
    f1: float


class Sweep(Frozen):
    """`setting` is the line that makes `best` the threshold."""

    trials: tuple[Trial, ...]
    current: Trial
    best: Trial
    setting: str

    def lines(self) -> Iterator[str]:
        rows = [("Threshold", "Wrongly refused", "Wrongly answered", "Precision", "Recall", "F1", "")]
        for trial in self.trials:
            errors = (str(trial.wrongly_refused), str(trial.wrongly_answered))
            scores = (show_share(trial.precision), show_share(trial.recall), show_decimal(trial.f1))
            marks = [name for name, marked in (("current", self.current), ("best", self.best)) if trial == marked]
            rows.append((str(trial.threshold), *errors, *scores, ", ".join(marks)))
        yield from ("", "Refusal thresholds", *columns(rows), "")
        if self.best == self.current:
            yield f"The current threshold has the best F1, {self.best.f1:.3f}: {self.setting}"
        else:
            yield f"For the best F1, {self.best.f1:.3f} against {self.current.f1:.3f} now, set {self.setting}"


def sweep_thresholds(samples: Sequence[Sample], current: float) -> Sweep:
    """Try every threshold that changes a decision. Among equals, the current one wins, and then the widest gap."""
    gaps = pairwise(sorted({0.0, 1.0, *(sample.relevance for sample in samples if sample.answered)}))
    widest_first = sorted(gaps, key=lambda gap: gap[0] - gap[1])
    thresholds = dict.fromkeys([current, *(_between(*gap) for gap in widest_first), 0.0])
    trials = [_trial(samples, threshold) for threshold in thresholds]
    best = max(trials, key=lambda trial: trial.f1)
    shown = {*_trade_offs(trials), trials[0], best}
    return Sweep(
        trials=tuple(sorted(shown, key=lambda trial: trial.threshold)),
        current=trials[0],
        best=best,
        setting=f"{variable_name('refusal_threshold')}={best.threshold}",
    )


def _between(low: float, high: float) -> float:
    """A short decimal in the middle half of the gap."""
    middle = (low + high) / 2
    rounded = (round(middle, digits) for digits in count(2))
    return next(value for value in rounded if abs(value - middle) <= (high - low) / 4)


def _trial(samples: Sequence[Sample], threshold: float) -> Trial:
    answered = [sample.in_scope for sample in samples if sample.answered and sample.relevance >= threshold]
    hits, in_scope = sum(answered), sum(sample.in_scope for sample in samples)
    return Trial(
        threshold=threshold,
        wrongly_refused=in_scope - hits,
        wrongly_answered=len(answered) - hits,
        precision=round(hits / max(1, len(answered)), 4),
        recall=round(hits / in_scope, 4),
        f1=round(2 * hits / (len(answered) + in_scope), 4),
    )


def _trade_offs(trials: Sequence[Trial]) -> list[Trial]:
    """From lenient to strict, an even spread of the trials that no other beats on both kinds of error."""
    kept: list[Trial] = []
    for trial in sorted(trials, key=lambda trial: (trial.wrongly_refused, trial.wrongly_answered)):
        if not kept or trial.wrongly_answered < kept[-1].wrongly_answered:
            kept.append(trial)
    return [kept[step * (len(kept) - 1) // (_MOST_SHOWN - 1)] for step in range(_MOST_SHOWN)]

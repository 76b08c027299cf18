"""The fitted weights of ranking, quoting and refusal. `python -m tools.fit` writes them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from askbook.ports import Model

FILE = Path(__file__).with_name("weights.json")
_DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"

Features = Mapping[str, float]
Decision = Literal["passage", "excerpt", "relevance"]
# The models that ran, of "embedder" and "reranker".
Setup = frozenset[str]


@dataclass(frozen=True)
class Weights:
    """A linear model for each decision and setup.

    `is_measured` is False for models that had no fit of their own, and borrow the default pair's through their scales.
    """

    tables: Mapping[str, Features]
    is_measured: bool = True

    def scores(self, decision: Decision, setup: Setup, options: Sequence[Features]) -> list[float]:
        table = self.tables[table_name(decision, setup)]
        bias, weight = table.get("bias", 0), table.get
        return [bias + sum([weight(name, 0) * value for name, value in each.items() if value]) for each in options]

    def probability(self, decision: Decision, setup: Setup, features: Features) -> float:
        return (1 + math.tanh(self.scores(decision, setup, [features])[0] / 2)) / 2

    def log_probabilities(self, decision: Decision, setup: Setup, options: Sequence[Features]) -> list[float]:
        """Of each option being the best."""
        scores = self.scores(decision, setup, options)
        best = max(scores, default=0)
        total = best + math.log(sum(math.exp(score - best) for score in scores) or 1)
        return [score - total for score in scores]


def table_name(decision: Decision, setup: Setup) -> str:
    return f"{decision}: {', '.join(sorted(setup)) or 'keywords'}"


def weights_for(embedder: Model, reranker: Model | None) -> Weights:
    """The file is keyed by the local embedder, since each has one reranker."""
    is_local = all(model.provider == "local" for model in (embedder, reranker) if model)
    if is_local and embedder.name in _fitted():
        return Weights(_fitted()[embedder.name])
    return Weights(_fitted()[_DEFAULT_EMBEDDER], is_measured=False)


@cache
def _fitted() -> dict[str, dict[str, Features]]:
    fitted: dict[str, dict[str, Features]] = json.loads(FILE.read_text(encoding="utf-8"))
    return fitted

"""Fits each table of weights in turn, once to all the sets and once with each set left out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from askbook.retrieval.weights import Decision, Features, Setup, Weights, table_name
from tools.fit.examples import Searched, excerpt_example, passage_example, relevance_example
from tools.fit.regression import Example, fit_choice, fit_decision

Tables = dict[str, Features]
ALL_SETS = ""

_SEARCH_SETUPS = ("", "embedder", "reranker", "embedder reranker")
# In this order, since each decision chooses what the later ones see.
_STAGES: list[tuple[Decision, Sequence[str], Callable[[Searched, Weights, Setup], Example | None]]] = [
    ("passage", _SEARCH_SETUPS, passage_example),
    ("excerpt", ("", "reranker"), excerpt_example),
    ("relevance", _SEARCH_SETUPS, relevance_example),
]
# These are nearest to a textbook's readers.
_EMPHASIS = {"students": 2.0, "robotics": 1.5, "psychology": 1.5, "course": 2.0}
_PENALTY, _PENALTY_FROM_PRIOR = 2.0, 6.0
# The share of answerable questions whose relevance is to be under one half.
_WRONGLY_REFUSED = 0.03


def fit(sets: Mapping[str, Sequence[Searched]], prior: Mapping[str, Features]) -> dict[str, Tables]:
    """The tables by the set that was left out of them. They stay near the `prior` ones where the sets say little."""
    fits: dict[str, Tables] = {left_out: defaultdict(dict) for left_out in (ALL_SETS, *sets)}
    for decision, setups, example_of in _STAGES:
        for setup in (Setup(models.split()) for models in setups):
            table, weights = table_name(decision, setup), Weights(fits[ALL_SETS])
            examples = {
                name: _emphasised(name, (example_of(asked, weights, setup) for asked in questions))
                for name, questions in sets.items()
            }
            for left_out, tables in fits.items():
                kept = [example for name in sets if name != left_out for example in examples[name]]
                tables[table] = _fit_table(decision, kept, prior.get(table, {}))
    return {left_out: {name: table for name, table in tables.items() if table} for left_out, tables in fits.items()}


def _emphasised(name: str, examples: Iterable[Example | None]) -> list[Example]:
    return [replace(example, emphasis=_EMPHASIS.get(name, 1)) for example in examples if example and example.options]


def _fit_table(decision: Decision, examples: Sequence[Example], prior: Features) -> Features:
    penalty = _PENALTY_FROM_PRIOR if prior else _PENALTY
    if decision == "relevance":
        return fit_decision(examples, penalty, prior, _WRONGLY_REFUSED)
    return fit_choice(examples, penalty, prior)

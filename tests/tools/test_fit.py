import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from askbook.evaluation.cases import Case
from askbook.retrieval.weights import FILE, Weights
from tests.fakes.models import HashEmbedder, OverlapReranker
from tests.retrieval.course import retriever_of
from tools.fit.examples import searched
from tools.fit.fitting import ALL_SETS, fit
from tools.fit.measuring import answer, marks
from tools.fit.regression import Example, fit_choice, fit_decision
from tools.fit.sets import Part, open_book


def test_a_choice_weighs_the_feature_that_tells_and_keeps_the_prior_of_one_never_seen():
    examples = [Example([{"tells": 1, "noise": n % 2}, {"noise": 1 - n % 2}], [True, False]) for n in range(20)]
    weights = fit_choice(examples, 1, {"unseen": 0.5})
    assert weights.keys() == {"tells", "unseen"}
    assert weights["tells"] > 1
    assert weights["unseen"] == 0.5


def test_a_decision_turns_away_the_share_that_it_is_told_to():
    examples = [Example([{"x": n / 10}], [n % 10 < n / 10]) for n in range(100)]
    weights = fit_decision(examples, 1, {}, wrongly_refused=0.1)
    scores = [weights["x"] * e.options[0]["x"] + weights["bias"] for e in examples if e.right[0]]
    assert sum(score < 0 for score in scores) / len(scores) == pytest.approx(0.1, abs=0.03)


def test_a_fit_has_the_shipped_tables_and_answers_a_set_that_it_left_out(course):
    def cases(page, other, *facts):
        labelled = [Case(id=asked, question=asked, page=page, evidence=evidence) for asked, evidence in facts]
        return [*labelled, Case(id=other, question=other, answerable=False)]

    retriever = retriever_of(course)
    sets = {
        "physics": cases(
            "01-physics.md",
            "Who won the cup?",
            ("What is velocity?", "the rate of change of position"),
            ("what removes heat", "the removal of heat from a body"),
        ),
        "middleware": cases(
            "02-ros.md",
            "How do I bake bread?",
            ("What is a node?", "a process that does one job"),
            ("what starts nodes", "started by a launch file"),
        ),
    }
    fits = fit({name: [searched(case, retriever) for case in listed] for name, listed in sets.items()}, {})
    shipped = json.loads(FILE.read_text())[retriever.embedder.name]
    assert fits[ALL_SETS].keys() == shipped.keys()
    assert fits["physics"] != fits[ALL_SETS]
    without = replace(retriever, trial_weights=Weights(fits["physics"]))
    case = sets["physics"][0]
    assert marks(case, answer(case, without), without)["found"]


def test_a_books_models_are_not_those_of_a_request_whose_deadline_will_pass(tmp_path, monkeypatch):
    models = SimpleNamespace(embedder=HashEmbedder(), reranker=OverlapReranker())
    monkeypatch.setattr("tools.fit.sets._models", lambda _: models)
    (book := tmp_path / "book").mkdir()
    (book / "nodes.md").write_text("# Nodes\n\nA node is a process that does one job.\n")
    retriever = open_book(Part("nodes", "nodes", book, ()), tmp_path / "work")
    assert {name: getattr(retriever, name) for name in vars(models)} == vars(models)

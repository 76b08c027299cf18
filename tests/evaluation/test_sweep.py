from hypothesis import given
from hypothesis import strategies as st

from askbook.evaluation.sweep import Sample, sweep_thresholds
from askbook.settings import load_settings


def samples(inside, outside):
    return [Sample(True, value, True) for value in inside] + [Sample(False, value, True) for value in outside]


def f1(given_samples, threshold):
    answered = [sample for sample in given_samples if sample.answered and sample.relevance >= threshold]
    hits = sum(sample.in_scope for sample in answered)
    return round(2 * hits / (len(answered) + sum(sample.in_scope for sample in given_samples)), 4)


def test_the_best_threshold_lies_in_the_gap_and_can_be_set(monkeypatch):
    sweep = sweep_thresholds(samples([0.41, 0.58], [0.1, 0.2]), current=0.7)
    assert (sweep.current.wrongly_refused, sweep.current.f1, sweep.best.f1) == (2, 0, 1)
    monkeypatch.setenv(*sweep.setting.split("="))
    assert 0.25 <= load_settings().refusal_threshold <= 0.36


def test_a_threshold_that_nothing_beats_is_left_alone():
    sweep = sweep_thresholds(samples([0.9], [0.1]), current=0.15)
    assert sweep.best == sweep.current


def test_a_question_that_the_model_refuses_is_refused_at_every_threshold():
    sweep = sweep_thresholds([*samples([0.3], []), Sample(False, 0.9, answered=False)], current=0.5)
    assert (sweep.best.f1, sweep.best.wrongly_answered) == (1, 0)


@given(st.lists(st.builds(Sample, st.booleans(), st.floats(0, 1), st.booleans())), st.floats(0, 1))
def test_no_threshold_beats_the_best(others, current):
    every = [Sample(True, 0.5, True), *others]
    sweep = sweep_thresholds(every, current)
    assert sweep.best.f1 == f1(every, sweep.best.threshold)
    assert sweep.best.f1 >= max(f1(every, threshold) for threshold in (0, 1, *(each.relevance for each in every)))
    refused = [trial.wrongly_refused for trial in sweep.trials]
    assert refused == sorted(refused)

import json
from types import SimpleNamespace

import pytest

from askbook import wiring
from askbook.evaluation.cases import parse_questions
from askbook.evaluation.runner import evaluate
from askbook.serving.question_log import read_log
from askbook.settings import load_settings
from tests.evaluation.manual import BREAD, FUSE, GREASE, QUESTIONS, askbook, printed, publish_manual
from tests.fakes.models import ScriptedGenerator, spans_shown

WRONG_LABELS = f"""\
- {{id: words, question: "{FUSE}", contains: 9 volts}}
- {{id: scope, question: "{GREASE}", out_of_scope: true}}
- {{id: bread, question: "{BREAD}", pages: bakery.md}}
"""


def cases(text):
    return parse_questions("q.yaml", text.encode())


def scores(*arguments):
    result = askbook("eval", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_book_that_answers_everything_scores_full_marks_and_logs_nothing(manual, ports):
    def answer_or_refuse(prompt):
        if BREAD in prompt.messages[-1].text:
            return {"answerable": False}
        return {"answerable": True, "claims": [{"text": spans_shown(prompt)[1], "spans": [1]}]}

    publish_manual(manual, ports)
    ports = ports.replace(generators=(ScriptedGenerator(*[answer_or_refuse] * 3),))
    scored = printed(evaluate(ports, cases(QUESTIONS)).printout())
    assert scored.misses == []
    assert (scored.retrieval.found.rate, scored.retrieval.recall, scored.retrieval.mrr) == (1, 1, 1)
    assert (scored.answers.accuracy.rate, scored.answers.rouge_l, scored.answers.citation_validity.rate) == (1, 1, 1)
    assert (scored.refusals.wrongly_refused.of, scored.refusals.wrongly_answered.of) == (2, 1)
    assert list(read_log(ports.state)) == []


def test_each_kind_of_miss_is_counted_and_listed_with_what_was_retrieved(manual, ports):
    publish_manual(manual, ports)
    scored = printed(evaluate(ports, cases(QUESTIONS + WRONG_LABELS)).printout())
    assert {miss.id: miss.faults for miss in scored.misses} == {
        "words": ["not retrieved", "wrong answer"],
        "scope": ["not refused"],
        "bread": ["not retrieved", "refused"],
    }
    assert [miss.retrieved[0].path for miss in scored.misses[:2]] == ["1-power.md", "2-gears.md"]
    assert scored.cost.total == 0
    assert (scored.retrieval.found.rate, scored.answers.accuracy.rate) == (0.5, 0.5)
    assert (scored.refusals.wrongly_refused.rate, scored.refusals.wrongly_answered.rate) == (0.25, 0.5)


def test_a_models_invented_citations_and_its_cost_are_counted(manual, ports):
    def half_invented(prompt):
        number, text = next(span for span in spans_shown(prompt).items() if "amperes" in span[1])
        return {"answerable": True, "claims": [{"text": text, "spans": [number, 99]}]}

    publish_manual(manual, ports)
    ports = ports.replace(generators=(ScriptedGenerator(half_invented),))
    scored = printed(evaluate(ports, cases(QUESTIONS)[:1]).printout())
    assert (scored.answers.citation_validity.rate, scored.answers.model_citation_validity.rate) == (1, 0.5)
    assert scored.cost.per_answer == pytest.approx(((1000 + 200) * 0.30 + (50 + 20) * 2.50) / 1e6)


def test_a_follow_up_is_asked_after_its_history(manual, ports):
    publish_manual(manual, ports)
    ports = ports.replace(generators=(generator := ScriptedGenerator(),))
    evaluate(ports, cases(f'- {{question: "What is its rating?", history: "{FUSE}"}}'))
    assert FUSE in str(generator.prompts[1].messages)


def test_the_setting_that_a_sweep_names_gives_the_errors_that_it_promised(manual, cohere, monkeypatch):
    askbook("ingest", manual)
    monkeypatch.setenv("ASKBOOK_REFUSAL_THRESHOLD", "1")
    before = scores(manual, "--sweep")
    assert before["refusals"]["wrongly_refused"]["count"] == before["sweep"]["current"]["wrongly_refused"] == 2
    assert before["sweep"]["best"]["f1"] == 1
    assert f"set {before['sweep']['setting']}" in askbook("eval", manual, "--sweep").stdout
    monkeypatch.setenv(*before["sweep"]["setting"].split("="))
    assert scores(manual)["misses"] == []


def test_a_rate_limit_is_waited_out_rather_than_scored(manual, cohere, waits):
    askbook("ingest", manual)
    cohere.inject("rate_minute", times=2, route="rerank")
    scored = scores(manual)
    assert (scored["degraded"], len(waits)) == ({}, 2)
    assert scored["cost"]["total"] > 0


def test_the_text_gives_every_measure_the_misses_and_what_failed(manual, cohere, tmp_path):
    askbook("ingest", manual)
    (tmp_path / "q.yaml").write_text(QUESTIONS + WRONG_LABELS)
    cohere.inject("unknown_model", route="rerank")
    text = askbook("eval", tmp_path / "q.yaml").stdout
    for measure in ("Precision", "Recall", "MRR", "Accuracy", "ROUGE-L", "Citation validity", "Refused", "p95", "Cost"):
        assert f"\n  {measure}" in text
    assert f"words: {FUSE}" in text
    assert "1. Chapter 1, Section 1.1 - Fuses (1-power.md)" in text
    assert "Warning: the reranker failed" in text


def test_a_stack_is_scored_with_its_own_settings(manual, cohere, monkeypatch, tmp_path):
    askbook("ingest", manual)
    monkeypatch.setattr(wiring, "open_stack", {"my-book": SimpleNamespace(settings=load_settings().model_copy)}.get)
    monkeypatch.setenv("ASKBOOK_HOME", str(tmp_path / "empty"))
    assert scores(manual, "--stack", "my-book")["retrieval"]["found"]["count"] == 2
    local = askbook("eval", manual)
    assert (local.exit_code, "No book is published" in local.stderr) == (1, True)


def test_a_sweep_needs_both_kinds_of_question(tmp_path):
    (tmp_path / "q.csv").write_text(f"question\n{FUSE}\n")
    result = askbook("eval", tmp_path / "q.csv", "--sweep")
    assert (result.exit_code, "out_of_scope: true" in result.stderr) == (1, True)

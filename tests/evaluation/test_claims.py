import json
from pathlib import Path

import pytest

from askbook.errors import SettingsError, SourceError
from askbook.evaluation.cases import parse_questions
from askbook.evaluation.claims import evaluate_claims, read_claims
from askbook.evaluation.runner import evaluate
from tests.answering.tutor.playing import Tutor
from tests.evaluation.manual import FUSE, askbook, printed, publish_manual
from tests.fakes.judge import OverlapVerifier
from tests.fakes.models import ScriptedGenerator

EVIDENCE = "The rating of the wrist fuse is 3 amperes."
CLAIMS = [
    {"id": "right", "claim": "The wrist fuse is 3 amperes.", "evidence": EVIDENCE, "supported": True},
    {"id": "missed", "claim": "Three amps will blow it.", "evidence": [EVIDENCE], "supported": True},
    {"id": "number", "claim": "The wrist fuse is 9 amperes.", "evidence": EVIDENCE, "supported": False},
    {"id": "unlabelled", "claim": "Bread needs yeast.", "evidence": EVIDENCE},
]


@pytest.fixture
def claims_file(tmp_path):
    path = tmp_path / "claims.jsonl"
    path.write_text("".join(json.dumps(claim) + "\n" for claim in CLAIMS))
    return path


def test_each_claim_gets_a_verdict_and_the_labelled_ones_a_score(ports, claims_file):
    scored = printed(printout := evaluate_claims(ports.replace(verifier=OverlapVerifier()), read_claims(claims_file)))
    assert [verdict.support for verdict in scored.verdicts] == ["supported", "unsupported", "doubtful", "unsupported"]
    assert (scored.passed.rate, scored.caught.rate, scored.balanced_accuracy) == (0.5, 1, 0.75)
    assert printout.lines[0] == "missed: unsupported, but labelled supported"


def test_the_command_scores_the_local_model_with_no_book_and_no_key(claims_file):
    verdicts = json.loads(askbook("eval", "--claims", claims_file, "--json").stdout)["verdicts"]
    supported = [verdict["id"] for verdict in verdicts if verdict["support"] == "supported"]
    assert (len(verdicts), supported) == (4, ["right"])


def test_with_no_verifier_there_is_nothing_to_score(ports, claims_file):
    with pytest.raises(SettingsError, match="ASKBOOK_VERIFIER"):
        evaluate_claims(ports, read_claims(claims_file))


@pytest.mark.parametrize(("text", "cause"), [("", "holds no claims"), ('{"claim": "A."}', "line 1: `evidence`")])
def test_a_faulty_file_is_refused_with_its_cause(claims_file, text, cause):
    claims_file.write_text(text)
    with pytest.raises(SourceError, match=cause):
        read_claims(claims_file)


def test_eval_reports_what_became_of_a_models_claims(manual, ports):
    publish_manual(manual, ports)
    written = [{"text": "The wrist fuse is 3 amperes.", "spans": [2]}, {"text": "Bread needs yeast.", "spans": [1]}]
    generator = ScriptedGenerator({"answerable": True, "claims": written})
    cases = parse_questions("q.yaml", f"- {FUSE}".encode())
    evaluation = evaluate(ports.replace(generators=(generator,), verifier=OverlapVerifier()), cases)
    scored = printed(printout := evaluation.printout(with_replies=True))
    assert (scored.claims.supported.rate, scored.claims.recited.rate, scored.claims.dropped.rate) == (0.5, 0.5, 0.5)
    assert "Re-cited" in "".join(printout.lines)
    assert printout.lines[1] == "  The wrist fuse is 3 amperes. [1]"


def test_the_judge_is_scored_on_the_example_claims_with_each_ones_question(ports):
    claims = read_claims(Path(__file__).parents[2] / "examples" / "tutor" / "claims.jsonl")
    judge = Tutor(wrong=["2000", "720"])
    scored = printed(evaluate_claims(ports.replace(generators=(judge,)), claims))
    assert (scored.passed.rate, scored.caught.count) == (1, 2)
    assert [asked["question"] for asked in judge.judged] == list(dict.fromkeys(claim.question for claim in claims))

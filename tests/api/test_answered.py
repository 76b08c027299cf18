"""The `answered` path, from HTTP through the real SDKs to the fakes and back."""

import pytest

from tests.api.stage import BREAD, FUSE, PID, RATING, STALL, logged, says
from tests.fakes.replies import Search


def quotes_of(answer):
    return [(citation["n"], citation["quote"]) for citation in answer["citations"]]


def test_good_citations_are_quoted_by_code_and_numbered_by_first_use(keyed, fakes):
    fakes.gemini.script = [says(("When the gripper stalls it blows.", STALL), ("The fuse has a 3 A rating.", RATING))]
    answer = keyed().ask(FUSE)
    assert (answer["status"], answer["degraded"]) == ("answered", [])
    assert answer["claims"] == [
        {
            "text": "When the gripper stalls it blows.",
            "citations": [1],
            "uncertain": False,
            "support": "supported",
            "kind": "book",
        },
        {
            "text": "The fuse has a 3 A rating.",
            "citations": [2],
            "uncertain": False,
            "support": "supported",
            "kind": "book",
        },
    ]
    assert quotes_of(answer) == [(1, STALL), (2, RATING)]
    assert answer["answer"].startswith("When the gripper stalls it blows. [1]")
    assert ":~:text=It%20blows" in answer["citations"][0]["url"]
    assert [len(fakes.cohere.calls(route)) for route in ("embed", "rerank")] + [len(fakes.gemini.calls())] == [1, 1, 2]


def test_an_invented_citation_is_never_shown_and_takes_its_claim_with_it(keyed, fakes, capsys):
    fakes.gemini.script = [
        says(("The fuse has a 3 A rating.", RATING, 700), ("It is made of gold.", 701), ("It is blue.",))
    ]
    answer = keyed().ask(FUSE)
    assert (answer["status"], answer["answer"]) == ("answered", "The fuse has a 3 A rating. [1]")
    assert quotes_of(answer) == [(1, RATING)]
    assert logged(capsys)[-1]["valid_citations"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("claims", [[("It is made of gold.", 701)], [("It is made of gold.",)]])
def test_with_no_valid_citation_the_book_is_quoted_instead(keyed, fakes, claims):
    fakes.gemini.script = [says(*claims)] * 2
    answer = keyed().ask(FUSE)
    assert (answer["status"], answer["degraded"]) == ("quoted", ["generator"])
    assert RATING in answer["answer"]
    assert "gold" not in str(answer)


def test_the_model_refuses_since_a_provider_s_unmeasured_scores_may_not(keyed, fakes):
    fakes.gemini.script = [{"answerable": False, "claims": []}] * 2
    api = keyed()
    for question in ("Who makes the wrist fuse?", BREAD):
        answer = api.ask(question)
        assert (answer["answer"], answer["citations"], answer["degraded"]) == (
            "Information not found in the book.",
            [],
            [],
        )
    assert len(fakes.gemini.calls()) == 2


def test_the_model_sees_the_earlier_turn(keyed, fakes):
    api = keyed()
    api.ask("How do I tune it?", session_id=api.ask(PID)["session_id"])
    assert [PID in str(call.body["contents"][-1]) for call in fakes.gemini.calls()] == [True] * 4


def test_the_agent_is_one_question_of_the_day_but_each_of_its_calls_counts_in_the_minute(keyed, fakes, windows):
    fakes.gemini.script = [Search("wrist fuse"), says(("The fuse has a 3 A rating.", RATING))]
    api = keyed(daily_answers=2, generate_per_minute=4)
    assert quotes_of(api.ask(FUSE, mode="agent")) == [(1, RATING)]
    cut_short = api.ask(FUSE, mode="agent")
    assert (cut_short["status"], cut_short["degraded"]) == ("quoted", ["generator"])
    assert len(fakes.gemini.calls()) == 4


def test_connections_are_reused_and_health_makes_no_paid_call(keyed, fakes):
    api = keyed()
    api.get("/health")
    assert fakes.cohere.calls() == fakes.gemini.calls() == []
    api.ask(FUSE)
    opened = [fake.connections for fake in vars(fakes).values()]
    for _ in range(3):
        api.ask(PID)
    assert [fake.connections for fake in vars(fakes).values()] == opened


def test_a_rerank_that_is_billed_by_the_search_has_a_cost(keyed, capsys):
    keyed(rerank_model="rerank-v3.5").post("/search", json={"query": FUSE})
    assert logged(capsys)[-1]["cost"] == pytest.approx(0.002, abs=1e-5)

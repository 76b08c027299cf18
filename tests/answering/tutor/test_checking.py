"""What becomes of each claim: the judge rules on meaning, and code on spans, addresses, sums and numbers."""

import json

import pytest

from askbook.errors import BadReply, Unavailable
from askbook.models.prompts import Reply
from tests.answering.tutor.playing import EXAMPLE, MEDIAN, MYTH, TIMER, Z_SCORE, Tutor, check, claim
from tests.fakes.judge import OverlapVerifier

PASSAGE = f"""{MEDIAN} {EXAMPLE} {Z_SCORE} {MYTH} That is a misconception. The simulator needs a GPU with 8 GB.

```python
{TIMER}
```

$$
\\eta = \\frac{{W}}{{Q}}
$$"""
QUESTION = "Mine are 12,15,7,9,20,11; I got 82, mean 70, sd 8. My GPU has 6 GB. I want 20 Hz."


def worked(text, span, *calc):
    return claim(text, span, kind="worked", calc=list(calc))


RIGHT = [
    worked("Your median is 11.5.", 1, "(11+12)/2"),
    worked("Sorted, the 3rd and 4th of your 6 values are 11 and 12, so the median is 11.5.", 1, "(11+12)/2"),
    worked("The median is 11.5, by the middle pair.", 1, "median([12,15,7,9,20,11])"),
    worked("Halfway between your middle values is 11.5.", 1),
    worked("$z = (82-70)/8 = 12/8 = 1.5$", 3, "(82-70)/8"),
    worked("Tu puntuación z es 1,5.", 3, "(82-70)/8"),
    worked("Say the mean is 50 and the spread 10: a mark of 30 is 2 below.", 3, "(30-50)/10"),
    worked("```python\ntimer = node.create_timer(0.05, tick)\n```", 7, "1/20"),
    worked("A period of 50 ms gives you 20 Hz.", 7, "1000/20"),
    claim("No, 6 GB is not enough: it needs 8 GB.", 6),
    claim("Line everyone up by height, and the median is the child in the middle.", 1),
    claim("Heavier carts do not roll faster, though many think so.", 4, 5),
    claim("Efficiency is $\\eta = W/Q$.", 8),
    claim("1. Sort the data.", 1),
    claim("中位数是排序后位于中间的值。", 1),
]
WRONG_IN_MEANING = [
    claim("Your median is 24.", 2),
    claim(MYTH, 4),
    claim("Efficiency is $\\eta = Q/W$.", 8),
    claim(f"```python\n{TIMER}\n```", 7),
]
WRONG_TO_CODE = [
    worked("Your z-score is 1.8.", 3, "(82-70)/8"),
    worked("Your z-score is -1.5.", 3, "(82-70)/8"),
    worked("The median is 11.5 and the mean is 13.", 1, "(11+12)/2", "74/6"),
    worked("Your z-score is 1.5, the 97th percentile.", 3, "(82-70)/8"),
    worked("It is 4.", 3, "__import__('os').cpu_count()"),
    claim("The simulator needs a GPU with 16 GB.", 6),
    claim("See https://other.example for more.", 1),
    claim("It cites nothing.", 999),
]


def supports(claims, judge, **more):
    return [ruling.support for ruling in check(PASSAGE, claims, judge, question=QUESTION, **more)[0]]


@pytest.mark.parametrize("written", RIGHT, ids=lambda written: written["text"][:40])
def test_no_rule_overrules_a_judge_that_passes_a_right_claim(written):
    assert supports([written], Tutor()) == ["supported"]


@pytest.mark.parametrize("written", WRONG_IN_MEANING, ids=lambda written: written["text"][:40])
def test_no_rule_saves_a_claim_that_the_judge_fails_even_in_the_books_own_words(written):
    assert supports([written], Tutor(wrong=[written["text"]])) == [None]


@pytest.mark.parametrize("written", WRONG_TO_CODE, ids=lambda written: written["text"][:40])
def test_a_wrong_sum_number_span_or_address_is_never_certain_whatever_the_judge_says(written):
    assert supports([written], Tutor()) in ([None], ["doubtful"])


def test_a_later_claim_may_use_an_earlier_result():
    assert (
        supports([worked("It is 1.5.", 3, "12/8"), claim("So 1.5 is your z-score.", 3)], Tutor()) == ["supported"] * 2
    )


def test_the_first_claim_may_give_a_result_that_a_later_one_works_out():
    claims = [worked("Your z-score is 1.5 and your mean 12.3.", 3, "12/8"), worked("74/6 = 12.3", 1, "74/6")]
    assert supports(claims, Tutor()) == ["supported"] * 2


def test_the_judge_is_called_once_with_the_question_the_neighbours_and_the_sums():
    judge = Tutor()
    supports([claim(MYTH, 4), worked("It is 1.5.", 3, "(82-70)/8"), claim(f"- {MYTH}", 4)], judge)
    (asked,) = judge.judged
    assert asked["question"] == QUESTION
    assert "That is a misconception." in asked["spans"].values()
    assert [(one["text"], one.get("sums")) for one in asked["claims"]] == [
        (MYTH, None),
        ("It is 1.5.", ["(82-70)/8 = 1.5"]),
    ]


class Replying:
    name = "replying"

    def __init__(self, given):
        self.given = given

    def generate(self, prompt):
        if isinstance(self.given, Exception):
            raise self.given
        return Reply(self.given)


@pytest.mark.parametrize(("named", "kept"), [([], (2,)), ([1], (1,)), ([999], (2,))])
def test_the_judge_may_name_better_spans(named, kept):
    judge = Replying(json.dumps({"verdicts": [{"finding": "supported", "spans": named}]}))
    assert check(PASSAGE, [claim("It is the middle one.", 2)], judge)[0][0].spans == kept


@pytest.mark.parametrize(
    "given", ["yes", '{"verdicts": []}', '{"verdicts": [{"finding": "true"}]}', Unavailable("down")]
)
def test_a_judge_that_gives_no_verdict_leaves_claims_unchecked(given):
    (ruling,), checker = check(PASSAGE, [claim("It is the middle one.", 1)], Replying(given))
    assert ruling.support == "unchecked"
    assert isinstance(checker.failure, BadReply | Unavailable)


@pytest.mark.parametrize(
    "written",
    [
        claim("Efficiency is $\\eta = Q/W$.", 8),
        claim("The median = the middle value of the sorted data.", 1),
        claim("```python\ntick = node.create_timer(1.0, timer)\n```", 7),
        claim("The middle value of the sorted data is `mid()`.", 1),
        claim("La mediana es el valor central de los datos ordenados.", 1),
        worked("The median of the sorted data is 11.5.", 1, "(11+12)/2"),
    ],
    ids=["formula", "plain formula", "listing", "name in code", "Spanish", "worked"],
)
def test_what_the_local_verifier_cannot_judge_is_unchecked(written):
    verifier = OverlapVerifier()
    assert (supports([written], None, verifier=verifier), verifier.batches) == (["unchecked"], [])


@pytest.mark.parametrize("kept", ["$f[i](x)$", "`table[i](x)`", "$$a[1](b) [2]$$"])
def test_links_and_marks_are_taken_out_but_math_and_code_are_unchanged(kept):
    (ruling,), _ = check(f"Evaluate {kept} first.", [claim(f"First [evaluate](a.html) {kept}. [1]", 1)])
    assert ruling.assertion.text == f"First evaluate {kept}."


@pytest.mark.parametrize("spans", [[], [0, -1], ["1"], [True], None])
def test_a_claim_with_no_valid_span_fails(spans):
    assert supports([{"text": "Made up.", "spans": spans}], Tutor()) == [None]


@pytest.mark.parametrize("fence", ["```python", "```", "```sh\n```"])
def test_a_fence_with_no_code_is_no_claim(fence):
    assert supports([claim(fence, 1)], Tutor()) == [None]

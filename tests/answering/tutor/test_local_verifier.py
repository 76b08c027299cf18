"""These download the entailment model on their first run."""

import pytest

from askbook.adapters.providers.local.verifier import LocalVerifier
from askbook.errors import Unavailable
from tests.answering.tutor.playing import check

pytestmark = pytest.mark.models

ARGUMENTS = "Launch arguments let you change a node's settings without editing the file."
SYNCHRONOUS = "Services are synchronous."
PASSAGE = f"""{SYNCHRONOUS} The gyroscope drifts over time. {ARGUMENTS}

```python
from launch import LaunchDescription
```

```xml
<joint name="elbow" type="revolute"><parent link="arm"/></joint>
```

The sensor works down to -40 °C. The tag weighs 5 g.

| Joint | Motion |
|---|---|
| Prismatic | Slides |
| Revolute | Rotates |"""


def outcomes(passage, claims, verifier, **more):
    """The support and the quotes of each claim, which is given as a text and the spans that it cites."""
    rulings, checker = check(
        passage, [{"text": text, "spans": spans} for text, spans in claims], None, verifier, **more
    )
    return [(ruling.support, [quote.text for quote in checker.quotes(ruling.spans)]) for ruling in rulings]


@pytest.fixture(scope="module")
def verifier():
    return LocalVerifier()


@pytest.mark.parametrize(
    ("claim", "span", "quote"),
    [
        ("With launch arguments, a node's settings can be changed without an edit.", 4, ARGUMENTS),
        ("A service works synchronously.", 1, SYNCHRONOUS),
        ("The motion of a prismatic joint is sliding.", 9, "| Prismatic | Slides |"),
    ],
)
def test_a_true_claim_is_cited_to_the_span_that_supports_it(verifier, claim, span, quote):
    assert outcomes(PASSAGE, [(claim, [span])], verifier) == [("supported", [quote])]


@pytest.mark.parametrize(
    ("claim", "span"),
    [
        ("Services are not synchronous.", 1),
        ("The gyroscope does not drift.", 2),
        ("The Jacobian is computed by differentiating the pose with respect to each joint angle.", 5),
        ("A revolute joint slides.", 10),
    ],
)
def test_a_claim_that_the_book_contradicts_or_never_makes_is_dropped(verifier, claim, span):
    assert outcomes(PASSAGE, [(claim, [span])], verifier) == [(None, [])]


@pytest.mark.parametrize(
    ("claim", "span"),
    [("The sensor works down to 40 °C.", 6), ("The tag weighs 5 kg.", 7), ("A prismatic joint rotates.", 9)],
)
def test_a_wrong_sign_unit_or_row_is_never_certain(verifier, claim, span):
    assert outcomes(PASSAGE, [(claim, [span])], verifier)[0][0] != "supported"


def test_a_cited_span_that_adds_nothing_is_left_out(verifier):
    passage = "Deep sleep has slow delta waves. The heart slows in deep sleep. Waking from sleep is then hard."
    verified = outcomes(passage, [("Slow delta waves occur in deep sleep.", [1, 2, 3])], verifier)
    assert verified == [("supported", ["Deep sleep has slow delta waves."])]


def test_a_wrong_citation_is_not_kept_beside_the_spans_that_replace_it(verifier):
    rules = ["Avoid fancy encodings in international code.", "Never put accented letters in identifiers."]
    claim = "Avoid fancy encodings in international code, and never put accented letters in identifiers."
    verified = outcomes(" ".join(["Write docstrings.", *rules]), [(claim, [1])], verifier)
    assert verified == [("supported", rules)]


def test_a_long_claim_with_one_clause_of_its_own_is_never_certain(verifier):
    quote = (
        "General-purpose humanoid robotics remains a long-term challenge precisely because it requires solving many "
        "hard problems simultaneously: robust vision, dexterous manipulation and dynamic locomotion."
    )
    rest = "general-purpose humanoid robotics remains a long-term challenge due to solving many hard problems at once."
    claims = [(f"Tasks that appear simple often hide profound complexity, and {rest}", [1]), (rest.capitalize(), [1])]
    assert [support for support, _ in outcomes(quote, claims, verifier)] == ["doubtful", "supported"]


def test_a_heading_may_name_a_claims_subject_but_not_make_the_claim(verifier):
    def support(claim, quote, heading):
        return outcomes(quote, [(claim, [1])], verifier, heading=heading)[0][0] == "supported"

    assert support("An episode of narcolepsy lasts minutes.", "An episode lasts minutes.", "Narcolepsy")
    heading, quote = "Separating Modules into Different Files", "So far, we defined several modules in one file."
    assert not support("Modules can be separated into different files.", quote, heading)


def test_it_stops_when_its_time_is_up(verifier):
    (ruling,), checker = check(PASSAGE, [{"text": "Gyroscopes drift.", "spans": [2]}], None, verifier, seconds=1e-9)
    assert (ruling.support, type(checker.failure)) == ("unchecked", Unavailable)

import pytest

from askbook.cli.display import show_answer
from askbook.models.answers import Answer, Citation, Claim

CITED = Citation(
    n=1, label="Source: Section 4.5", quote="Halve it.", url="u", path="p", title="t", section=(), chunk_id="c"
)


@pytest.mark.parametrize(
    ("claim", "closest", "mark"),
    [
        ({"support": "supported"}, False, None),
        ({"support": "unchecked"}, False, "Unchecked"),
        ({"support": "doubtful", "uncertain": True}, False, "Doubtful"),
        ({"support": "supported", "kind": "worked"}, False, "Worked from Section 4.5"),
        ({"support": "supported"}, True, "This may not answer your question"),
    ],
)
def test_what_is_not_certain_is_marked_even_in_piped_output(capsys, claim, closest, mark):
    claims, ids = (
        (Claim(text="It is 20.", citations=(1,), **claim),),
        {"answer_id": "a", "session_id": "s", "edition": "e"},
    )
    show_answer(
        Answer(status="answered", answer="It is 20. [1]", claims=claims, citations=(CITED,), closest=closest, **ids)
    )
    shown = capsys.readouterr().out
    marks = ("Unchecked", "Doubtful", "Worked from Section 4.5", "This may not answer your question")
    assert [one for one in marks if one in shown] == ([mark] if mark else [])

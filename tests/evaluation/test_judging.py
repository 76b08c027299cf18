import pytest

from askbook.answering.citations import Quote, Supported, cited_draft, refusal
from askbook.evaluation.cases import Case
from askbook.evaluation.judging import count_verbatim, is_right, likeness, mark_search
from askbook.evaluation.matching import is_page, mentions, rouge_l
from askbook.models.book import Chunk

FUSE = "The wrist fuse is rated at 3 A and sits under the cover."


def chunk(text, path="power.md", **fields):
    place = {"title": "Power", "section": ("Power",), "anchor": None, "url": path, "label": "Source: Power"}
    return Chunk(chunk_id=text[:20], text=text, path=path, position=0, **place | fields)


def case(**labels):
    return Case(id="1", question="Which fuse?", **labels)


def quoting(*chunks, claim=None):
    claims = [Supported(claim or each.text, (Quote(each, each.text),)) for each in chunks]
    return cited_draft("answered" if claim else "quoted", claims)


def test_precision_recall_and_rank_of_a_known_list():
    passages = [chunk("Motors."), chunk(FUSE), chunk("Gears."), chunk("Again, 3 A."), chunk("Belts."), chunk("24 V")]
    marks = mark_search(case(contains=["3 A", "24 V"]), passages)
    assert dict(marks) == {"found": True, "precision": 2 / 5, "recall": 1 / 2, "reciprocal_rank": 1 / 2}


def test_nothing_retrieved_scores_nothing():
    assert not any(dict(mark_search(case(contains=["3 A"]), [])).values())


@pytest.mark.parametrize(
    "labels", [{"contains": ["3 A"]}, {"page": "power.md", "evidence": FUSE}, {"answers": ["3 A"]}]
)
def test_an_answer_past_what_a_reader_reads_is_not_found(labels):
    assert mark_search(case(**labels), [chunk("x" * 3900), chunk(FUSE)]).found
    assert not mark_search(case(**labels), [chunk("x" * 4000), chunk(FUSE)]).found


def test_the_words_must_be_on_an_expected_page():
    elsewhere = [chunk(FUSE, "quiz.md"), chunk("Motors.")]
    assert not mark_search(case(contains=["3 A"], pages=["power.md"]), elsewhere).found
    assert not mark_search(case(page="power.md", evidence=FUSE), elsewhere).found
    assert mark_search(case(page="a.md", evidence="x", also=[{"page": "quiz.md", "evidence": FUSE}]), elsewhere).found


def test_any_page_will_do_unless_the_question_is_multi_hop():
    pages = ["power.md", "motors.md"]
    assert mark_search(case(pages=pages), [chunk(FUSE)]).recall == 1
    assert mark_search(case(pages=pages, kind="multi-hop"), [chunk(FUSE)]).recall == 0.5


@pytest.mark.parametrize(
    ("expected", "matches"),
    [
        ("docs/arm/index.html", True),
        ("/docs/arm", True),
        ("arm.md", True),
        ("https://book.example/docs/arm/#ik", True),
        ("the arm", True),
        ("rm", False),
        ("docs", False),
        ("index.html", False),
        ("legs/arm", False),
    ],
)
def test_a_page_may_be_named_as_an_author_would(expected, matches):
    page = chunk("", "docs/arm/index.html", url="https://book.example/docs/arm#fk", title="The Arm")
    assert is_page(expected, page) == matches


@pytest.mark.parametrize(
    ("phrase", "held"),
    [("JOINT", True), ("cmd_vel", True), ("==", True), ("13 A", True), ("3 A", False), ("join", False), ("!=", False)],
)
def test_phrases_match_whole_words(phrase, held):
    assert mentions("Both joints take 13 A if `/cmd_vel` == 0.", phrase) == held


def test_an_answer_is_right_only_with_every_phrase_and_an_expected_page():
    labelled = case(contains=["3 A", "cover"], pages=["power.md"])
    assert is_right(labelled, quoting(chunk(FUSE)))
    assert not is_right(labelled, quoting(chunk(FUSE), claim="It is 3 A."))
    assert not is_right(labelled, quoting(chunk(FUSE, "quiz.md")))
    assert is_right(labelled, refusal([])) is False
    assert is_right(case(), quoting(chunk(FUSE))) is None


def test_a_citation_mark_is_not_a_word_of_the_answer():
    assert not is_right(case(contains=["1"]), quoting(chunk(FUSE)))


def test_quoting_more_wins_nothing():
    labelled = case(page="power.md", evidence=FUSE, answers=["3 A"])
    assert is_right(labelled, quoting(chunk("Motors."), chunk(FUSE)))
    assert not is_right(labelled, quoting(chunk("Motors. " * 80), chunk(FUSE)))


def test_rouge_l_is_the_f1_of_the_longest_common_subsequence():
    assert rouge_l("The fuse blew at once.", "the old fuse blew") == pytest.approx(2 * 3 / (5 + 4))
    assert likeness(case(answers=["motors", FUSE]), quoting(chunk(FUSE))) == 1
    assert likeness(case(reference=FUSE), refusal([])) == 0
    assert likeness(case(), quoting(chunk(FUSE))) is None


def test_a_citation_is_valid_only_if_its_chunk_holds_the_quote():
    table = chunk("| Part | Fuse |\n|---|---|\n| Base | 5 A |\n| Wrist | 3 A |")
    (citation,) = quoting(table).citations
    row = citation.model_copy(update={"quote": "| Part | Fuse |\n| Wrist | 3 A |"})
    wrong = [citation.model_copy(update=change) for change in ({"quote": "4 A"}, {"quote": ""}, {"chunk_id": "gone"})]
    assert count_verbatim([citation, row], [table]) == 2
    assert count_verbatim(wrong, [table]) == 0

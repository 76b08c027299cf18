import csv
import io
import json
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from lxml import html

from askbook import wiring
from askbook.answering.pipeline import respond
from askbook.editions.books import for_book, register
from askbook.editions.pointer import live_edition
from askbook.insights import grouping
from askbook.insights.gather import gather_insights, open_log
from askbook.insights.report import as_json
from askbook.insights.tally import never_cited
from askbook.models.outline import Heading, Outline, OutlinePage
from askbook.models.vectors import Embedded
from askbook.serving.assistant import Assistant
from askbook.serving.question_log import GROUP, LogEntry, SectionLink, note_server, read_log
from askbook.serving.requests import AskRequest, FeedbackRequest
from tests.evaluation.manual import BREAD, FUSE, GREASE, askbook, publish_manual, write_manual
from tests.fakes.aws import FakeAws
from tests.fakes.cohere import FakeCohere
from tests.fakes.models import HashEmbedder, ScriptedGenerator
from tests.fakes.services import use
from tests.publishing.support import make_ports

HOSTILE = [
    '<script>alert(1)</script><img src=x onerror="alert(1)">',
    '=HYPERLINK("https://example.org")',
    " \t@SUM(1+1)",
    "a;-1+2",
    "\x1b]0;title\x07\x1b[2J\rred\nMost cited sections\u202e",
]


@pytest.fixture
def cohere():
    with FakeCohere() as fake:
        yield fake


@pytest.fixture
def ports(tmp_path, monkeypatch, cohere):
    ports = use(monkeypatch, cohere)
    publish_manual(write_manual(tmp_path / "manual"), ports)
    return ports


def log(ports, question, days_ago=0, **fields):
    asked_at = datetime.now(UTC) - timedelta(days=days_ago)
    usual = {"edition": "1", "status": "not_found", "answer": "No.", "seconds": 1, "expires_at": asked_at}
    entry = LogEntry(question=question, asked_at=asked_at, **usual | fields)
    ports.state.put((GROUP, str(uuid.uuid4())), entry.model_dump(mode="json"))


def report_of(ports, days=None, recheck=0):
    with open_log(ports, days) as entries:
        return gather_insights(ports, entries, recheck)


def place(name):
    return {"label": name, "path": f"{name}.md", "url": f"/{name}"}


def test_readers_questions_become_every_list(ports):
    # The repeated question comes from the cache, so the model is asked three that are off topic.
    ports = ports.replace(generators=(ScriptedGenerator(*[{"answerable": False, "claims": []}] * 3),))
    assistant = Assistant(ports)
    asked = ["Who won the World Cup?", "best way to bake sourdough bread", BREAD, BREAD, GREASE, FUSE, FUSE]
    last = [assistant.ask(AskRequest(question=question)) for question in asked][-1]
    assistant.feedback(FeedbackRequest(answer_id=last.answer_id, helpful=False, comment="Which wrist?"))
    report = json.loads(askbook("insights", "--json").stdout)
    refused = report["unanswered"] + report["off_topic"]
    assert sorted(item["question"] for item in report["questions"]) == sorted(asked)
    assert [(gap["question"], gap["count"], gap["variants"]) for gap in refused] == [
        (BREAD, 3, [asked[1]]),
        (asked[0], 1, []),
    ]
    assert all(gap["nearest"]["label"].startswith("Chapter") for gap in refused)
    assert [(item["question"], item["comment"]) for item in report["unhelpful"]] == [(FUSE, "Which wrist?")]
    assert [(place["path"], place["answers"]) for place in report["most_cited"]] == [
        ("1-power.md", 2),
        ("2-gears.md", 1),
    ]
    assert [chapter["title"] for chapter in report["never_cited"]] == ["Chapter 3: Paint"]
    text = askbook("insights").stdout
    for line in (f"3  {BREAD}", "comment: Which wrist?", "Chapter 3: Paint (3-paint.md)", "42.9%"):
        assert line in text


def test_each_day_has_its_own_figures(ports):
    log(ports, "a", days_ago=3, seconds=9)
    for seconds in (1, 2, 3):
        log(ports, "b", status="answered", seconds=seconds, cost=0.25, citations_offered=4, citations_valid=3)
    log(ports, "c", seconds=4)
    earlier, today = report_of(ports).days
    assert (earlier.questions, earlier.share_answered, earlier.valid_citation_rate) == (1, 0, None)
    assert (today.questions, today.share_answered, today.valid_citation_rate, today.cost) == (4, 0.75, 0.75, 0.75)
    assert (today.median_seconds, today.p95_seconds) == (2, 4)
    assert [report_of(ports, days).totals.questions for days in (1, 3, 4)] == [4, 4, 5]


def test_the_report_is_made_in_one_pass_over_the_log(ports):
    log(ports, "What is a gear?", status="answered", cited=[place("Gears")], helpful=False)
    log(ports, BREAD, days_ago=1)
    with open_log(ports) as entries:
        report = gather_insights(ports, iter(entries), 0)
    lists = (report.days, report.most_cited, report.unhelpful, report.unanswered)
    assert (report.totals.questions, [len(items) for items in lists]) == (2, [2, 1, 1, 1])


def test_the_same_words_about_different_selections_are_different_gaps(ports):
    for about in ("Quaternions interpolate rotations smoothly", "Lithium cells swell when overcharged"):
        log(ports, "Explain this", about=about)
    assert [gap.count for gap in report_of(ports).unanswered] == [1, 1]


def test_without_the_embedder_questions_are_grouped_by_words_and_it_says_so(ports, cohere):
    for question in (BREAD, "baking sourdough bread", "Who won the World Cup?", "???"):
        log(ports, question)
    cohere.inject("bad_key")
    report = report_of(ports)
    assert [gap.count for gap in report.unanswered] == [2, 1, 1]
    assert "grouped by their words" in report.notes[0]


def test_a_long_log_is_embedded_in_batches_up_to_a_bound_and_counted_whole(ports, cohere, monkeypatch):
    monkeypatch.setattr(grouping, "MOST_COMPARED", 100)
    for number in range(120):
        log(ports, f"topic{number}")
    cohere.requests.clear()
    assert sum(gap.count for gap in report_of(ports).unanswered) == 120
    assert [len(call.body["texts"]) for call in cohere.calls()] == [96, 4]


@pytest.mark.parametrize("text", HOSTILE)
def test_a_readers_text_stays_text(ports, tmp_path, text):
    texts = {"answer": f"```\n{text}\n```\n| {text} |", "comment": text, "earlier": text, "dropped": [text]}
    log(ports, text, helpful=False, **texts)
    log(
        ports,
        text,
        status="answered",
        about=text,
        cited=[{"label": text, "path": text, "url": "javascript:1"}],
        **texts,
    )
    shown = askbook("insights", "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv").stdout
    assert all(line.isprintable() for line in shown.split("\n"))
    assert shown.split("\n").count("Most cited sections") == 1

    page = html.fromstring((tmp_path / "r.html").read_bytes())
    assert [script.text[:11] for script in page.xpath("//script")] == ["// Searches"]
    assert page.xpath("//img | //link | //*[@src or @onerror] | //a[starts-with(@href, 'j')]") == []
    assert text.split()[0][:2] in page.xpath("string(//blockquote)")

    table = (tmp_path / "r.csv").read_text(encoding="utf-8-sig")
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(table), delimiter=delimiter) for cell in row]
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []


def test_the_files_hold_what_the_terminal_leaves_out(ports, tmp_path):
    for number in range(12):
        log(ports, f"topic{number}", days_ago=number, cost=0.01)
    assert "and 2 more" in askbook("insights", "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv").stdout
    page = html.fromstring((tmp_path / "r.html").read_bytes())
    assert len(page.xpath("//li[@class='ranked']")) == 12
    assert len(page.xpath("//svg[@aria-label='Cost']/rect")) == 12
    rows = list(csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text(encoding="utf-8-sig"))))
    assert [row["list"] for row in rows] == ["unanswered"] * 12 + ["never_cited"] * 3 + ["days"] * 12 + [
        "questions"
    ] * 12


def test_an_empty_log_is_said_to_be_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("ASKBOOK_QUESTION_LOG", "false")
    result = askbook("insights", "--html", tmp_path / "new" / "r.html")
    assert result.exit_code == 0
    for text in (result.stdout, (tmp_path / "new" / "r.html").read_text()):
        assert "No questions are in the log" in text
        assert "log is off" in text


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    result = askbook("insights", "--csv", tmp_path / "file" / "r.csv")
    assert (result.exit_code, "Cannot write" in result.stderr) == (1, True)


def test_a_stacks_log_is_read_from_its_table(tmp_path, monkeypatch, cohere):
    with FakeAws() as aws:
        ports = use(monkeypatch, cohere, aws, **aws.new_stores())
        publish_manual(write_manual(tmp_path / "manual"), ports)
        Assistant(ports).ask(AskRequest(question=BREAD))
        for name in ("ASKBOOK_TABLE", "ASKBOOK_WORK_BUCKET"):
            monkeypatch.delenv(name)
        monkeypatch.setattr(wiring, "open_stack", {"my-book": SimpleNamespace(settings=lambda: ports.settings)}.get)
        assert BREAD in askbook("insights", "--stack", "my-book").stdout
        assert BREAD not in askbook("insights").stdout


def test_it_opens_with_the_sections_that_confuse_readers_and_keeps_chatter_apart(ports):
    answered = {"status": "answered", "cited": [place("Gears")]}
    log(ports, "What is a gear?", **answered)
    log(ports, "Why?", earlier="What is a gear?", **answered)
    log(ports, "Explain this", about="Teeth mesh.", helpful=False, **answered)
    log(ports, "What is paint?", status="answered", cited=[place("Paint")], dropped=["Paint is blue."])
    log(ports, "What is a fuse?", earlier="What is paint?", status="answered", cited=[place("Power")])
    log(ports, "How do I oil a gear?")
    log(ports, "Who won the World Cup?", off_topic=True)
    log(ports, "Thanks!", small_talk=True, earlier="What is a gear?")
    report = report_of(ports)
    found = [(s.label, s.confused, s.answers, s.asked_to_explain, s.unhelpful, s.weak) for s in report.confusing]
    assert found == [("Gears", 2, 3, 2, 1, 0), ("Paint", 1, 1, 0, 0, 1)]
    assert "Why? (after: What is a gear?)" in report.confusing[0].examples
    assert [[gap.question for gap in gaps] for gaps in (report.unanswered, report.off_topic, report.greetings)] == [
        ["How do I oil a gear?"],
        ["Who won the World Cup?"],
        ["Thanks!"],
    ]
    assert askbook("insights", "--recheck", "0").stdout.split("\n\n")[1].startswith("Sections that confuse readers")


def test_the_shares_of_claims_are_reported(ports):
    log(ports, "a", status="answered", claims={"written": 6, "supported": 5, "recited": 2})
    log(ports, "b", status="answered", claims={"written": 4, "supported": 3, "dropped": 1})
    totals = report_of(ports).totals
    assert (totals.claims, totals.share_supported, totals.share_recited, totals.share_dropped) == (10, 0.8, 0.2, 0.1)
    assert "80.0% were supported, 20.0% re-cited and 10.0% dropped" in askbook("insights").stdout


def test_a_gap_that_the_live_edition_answers_is_marked_with_its_dates(ports):
    live = live_edition(ports.state)
    log(ports, FUSE, days_ago=5, edition="earlier")
    log(ports, BREAD, days_ago=5, edition="earlier")
    log(ports, GREASE, edition=live.id)
    report = report_of(ports, recheck=10)
    assert {gap.question for gap in report.unanswered} == {BREAD, GREASE}
    [filled] = report.now_answered
    assert (filled.question, filled.answered_by.path, filled.published_at) == (FUSE, "1-power.md", live.published_at)
    assert f"Last refused on {filled.last_asked.date()}" in askbook("insights").stdout
    assert report_of(ports).notes == ("2 gaps that may be filled were not asked again. Raise --recheck.",)


def test_a_question_refused_only_for_its_scope_is_no_open_gap(ports):
    live = live_edition(ports.state)
    log(ports, FUSE, edition=live.id, notice="Only the chosen part of the book was searched.")
    report = report_of(ports, recheck=10)
    assert (report.unanswered, [gap.question for gap in report.now_answered]) == ((), [FUSE])


def test_questions_of_one_form_about_different_things_are_different_gaps():
    asked = {
        "calibrate a camera": (1, 0, 0),
        "calibrate a force sensor": (2, 2.3, 0),
        "calibrate my old camera": (2, 0, 2.3),
    }
    embedder = SimpleNamespace(name="chosen", embed=lambda texts, *_: Embedded([asked[text] for text in texts], 0))
    groups = grouping.Meanings(make_ports().replace(embedder=embedder)).grouped(Counter(list(asked)))
    assert groups == [list(asked)[::2], ["calibrate a force sensor"]]


def test_a_pdf_is_taken_by_chapter():
    listed = [("Preface", 2, 1), ("Part I", 2, 5), ("Arms", 3, 5), ("Joints", 4, 7), ("Legs", 3, 9)]
    headings = [Heading(text=text, level=level, url=f"/a.pdf#page={page}", position=0) for text, level, page in listed]
    outline = Outline(pages=[OutlinePage(path="a.pdf", url="/a.pdf", title="Robots", headings=headings)])
    cited = SectionLink(label="Joints", path="a.pdf", url="/a.pdf#page=8")
    assert [chapter.title for chapter in never_cited(outline, [cited])] == ["Preface", "Legs"]


def test_a_bad_answer_is_readable_with_its_earlier_question_and_links(ports, tmp_path):
    answer = "Use `oil()` weekly. [1]\n\n```python\noil(a[1])\n```\n\n| Part | Oil |\n| --- | --- |\n| Hip | 5 |"
    fields = {"answer": answer, "earlier": "What is oil?", "cited": [place("Oil")], "dropped": ["Oil is blue."]}
    log(ports, "Why?", status="answered", helpful=False, **fields)
    askbook("insights", "--html", tmp_path / "r.html")
    [item] = html.fromstring((tmp_path / "r.html").read_bytes()).xpath("//ul[@id='questions']/li")
    assert item.get("data-kinds") == "weak unhelpful"
    assert [part.text_content() for part in item.xpath(".//div[@dir]/*")] == [
        "Use oil() weekly.",
        "oil(a[1])",
        "PartOilHip5",
    ]
    assert all(text in item.text_content() for text in ("After: What is oil?", "Dropped claim: Oil is blue."))
    assert item.xpath(".//a/@href") == ["http://127.0.0.1:8000/Oil"]


def test_the_report_is_for_one_book(ports, tmp_path):
    other = for_book(ports, "other")
    register(other)
    log(ports, "About the manual")
    log(other, "About the other")
    for arguments, question in (((), "About the manual"), (("--book", "other"), "About the other")):
        report = json.loads(askbook("insights", "--json", *arguments).stdout)
        assert [item["question"] for item in report["questions"]] == [question]
    assert "There is no book third" in askbook("insights", "--book", "third").stderr


def test_a_closest_quote_is_a_gap_and_closes_none(ports, monkeypatch):
    def unsure(question, toolkit):
        result = respond(question, toolkit)
        return result.model_copy(update={"draft": result.draft.model_copy(update={"closest": True})})

    log(ports, FUSE, edition="earlier", status="quoted", closest=True, cited=[place("Paint")])
    report = report_of(ports, recheck=10)
    assert (report.totals.answered, report.most_cited, len(report.now_answered)) == (0, (), 1)
    assert f"answer: {report.now_answered[0].answer[:20]}" in askbook("insights").stdout
    monkeypatch.setattr("askbook.insights.gaps.respond", unsure)
    assert [gap.question for gap in report_of(ports, recheck=10).unanswered] == [FUSE]


def test_saying_that_a_subject_is_not_covered_closes_no_gap(ports, tmp_path):
    log(ports, "How are hydraulic valves bled?", edition="earlier")
    for text, closed in (
        ("Hydraulic valves are bled in ways not covered here.", 0),
        ("Hydraulic valves are bled cold.", 1),
    ):
        (tmp_path / "manual" / "4-valves.md").write_text(f"# Chapter 4: Valves\n\n{text}\n")
        publish_manual(tmp_path / "manual", ports)
        assert len(report_of(ports, recheck=10).now_answered) == closed


def test_a_reader_who_does_not_get_it_lists_the_section_even_if_refused(ports):
    log(ports, "What is a gear?", 2, status="answered", cited=[place("Gears")])
    log(ports, "I still don't understand this", 1, earlier="What is a gear?")
    log(ports, "¿Me lo repites?", 1, earlier="What is a gear?", status="answered", cited=[place("Gears")])
    log(ports, "What about quaternions?", 1, earlier="What is a gear?")
    log(ports, "I don't get it", about="Paint dries.", nearest=place("Paint"))
    log(ports, "I'm lost", reading=place("Power"))
    log(ports, "Quiz me", task="quiz", reading=place("Oil"))
    report = report_of(ports)
    assert {one.label: one.asked_to_explain for one in report.confusing} == {"Gears": 2, "Paint": 1, "Power": 1}
    assert [(one.label, one.answers) for one in report.most_cited] == [("Gears", 2)]


def test_a_refusal_for_scope_or_a_plea_for_more_time_is_not_off_topic(ports):
    log(ports, "Can I have an extension on my assignment?", off_topic=True)
    log(ports, GREASE, off_topic=True, notice="Chapter 2 opens on 4 January.")
    log(ports, "Who won the World Cup?", off_topic=True)
    report = report_of(ports.replace(embedder=HashEmbedder()))
    assert ([gap.question for gap in report.off_topic], len(report.unanswered)) == (["Who won the World Cup?"], 2)
    listed = json.loads("".join(as_json(report, read_log(ports.state))))["questions"]
    assert sorted(item["outcome"] for item in listed) == ["off_topic", "unanswered", "unanswered"]


def test_links_lead_to_where_the_book_was_last_served(ports, tmp_path):
    log(ports, "Why?", status="answered", cited=[place("Oil")])
    note_server(ports.state, "http://127.0.0.1:9123")
    askbook("insights", "--html", tmp_path / "r.html")
    links = html.fromstring((tmp_path / "r.html").read_bytes()).xpath("//a[.='Oil']/@href")
    assert set(links) == {"http://127.0.0.1:9123/Oil"}

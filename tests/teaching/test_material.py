"""Uploading, and choosing what students see."""

import threading
import time
import tomllib
from types import SimpleNamespace

import pytest

from askbook.editions.books import for_book
from askbook.publishing.history import last_report
from askbook.publishing.pipeline import publish
from askbook.publishing.removal import remove_book
from askbook.publishing.stages import upsert
from askbook.serving.question_log import log_feedback, log_handoff, read_log
from askbook.teaching import material
from tests.api.stage import at_once, paid_ports, written
from tests.aws.books import zipped
from tests.publishing.support import prose, write
from tests.reading.cartridges import Export
from tests.teaching.support import BOOK, CONTROL, FUSE, MODELS, PID, POWER, Course

LATER = "2090-02-01T09:00:00-07:00"
KEY = "# Homework 1\n\nThe gear ratio that the first problem asks for is forty to one.\n"


def test_files_are_added_replaced_deleted_and_rolled_back(course):
    assert course.upload(BOOK)["live"]["pages"] == 3
    course.upload({"power.md": POWER.replace("3 A", "5 A")})
    assert "5 A" in course.ask(FUSE)["answer"]
    course.act("rollback")
    assert "3 A" in course.ask(FUSE)["answer"]
    assert list(course.act("change", delete=["power.md", "models.md"])["files"]) == ["control.md"]
    assert course.pages() == {"control.md"}


def test_zips_keep_apart_and_their_rules_hold(course):
    rules = b'exclude = ["secret.md"]\n'
    whole = zipped({"askbook.toml": rules, "power.md": POWER.encode(), "secret.md": KEY.encode()})
    weeks = {f"week{n}.zip": zipped({"notes.md": text.encode()}) for n, text in enumerate([CONTROL, MODELS])}
    course.upload({"all.zip": whole, "askbook.toml": 'exclude = ["*.bak"]\nto_come = ["*.bak"]', **weeks})
    assert not course.act("change", delete=["askbook.toml"])["has_changes"]
    assert course.pages() == {"power.md", "week0/notes.md", "week1/notes.md"}


def test_a_file_in_a_zip_is_deleted_alone_and_comes_back_with_the_zip(course):
    week = {"week1.zip": zipped({path: text.encode() for path, text in BOOK.items()})}
    assert course.upload(week)["files"]["week1/power.md"] is None
    course.upload({"week1/control.md": CONTROL.replace("motor", "joint")})
    overview = course.act("change", delete=["week1/power.md", "week1/control.md"])
    assert (list(overview["files"]), course.pages()) == (["week1.zip", "week1/models.md"], {"week1/models.md"})
    course.upload(week)
    assert len(course.pages()) == 3


def test_a_section_of_a_bookdown_file_can_be_dated_and_hidden(course):
    parts = {"index.Rmd": CONTROL, "01-arms.Rmd": f"{MODELS}\n{POWER}", "_bookdown.yml": "book_filename: robots"}
    course.upload(parts)
    assert "01-arms.Rmd#power" in course.pages()
    course.choose("01-arms.Rmd#power", "open", LATER)
    assert course.pages() == {"index.Rmd", "01-arms.Rmd"}
    course.choose("01-arms.Rmd#power", "hidden")
    assert course.pages() == {"index.Rmd"}


def test_an_export_keeps_its_dates_until_the_instructor_chooses_others(course):
    export = Export()
    export.page("welcome", "The course begins with a tour of the robot lab.")
    export.page("gears", "A gearbox trades the motor's speed for torque.")
    export.page("answers", "The ratio is forty to one.", workflow_state="unpublished")
    export.module("Week 9", ["gears"], workflow_state="active", unlock_at="2090-01-01T00:00:00")
    overview = course.upload({"course.imscc": export.zipped(), "power.md": POWER})
    assert course.pages() == {"power.md", "wiki_content/welcome.html"}
    assert [file["path"] for file in overview["unread"]] == ["wiki_content/answers.html"]
    assert len(overview["pages"]) == 3
    course.act("confirm", run=course.choose("wiki_content/gears.html", "open")["run"]["run"])
    assert "wiki_content/gears.html" in course.pages()
    assert "wiki_content/answers.html" not in course.act("change", delete=["wiki_content/gears.html"])["files"]
    assert course.pages() == {"power.md", "wiki_content/welcome.html"}


def test_a_moodle_backup_is_refused(course):
    assert "Moodle backup" in course.upload({"course.mbz": b"\x1f\x8b"})["run"]["error"]


def test_a_second_export_waits_until_the_first_is_deleted(course):
    old, new = Export(), Export()
    old.page("tour", "The course begins with a tour of the robot lab.")
    new.page("safety", "The course begins with a lesson on safety.")
    course.upload({"fall.imscc": old.zipped()})
    assert "Delete the older one" in course.upload({"spring.zip": new.zipped()})["run"]["error"]
    course.act("change", delete=["fall.imscc"])
    assert course.pages() == {"wiki_content/safety.html"}


@pytest.mark.parametrize("settings", [{"max_upload_mb": 1}])
def test_files_that_were_never_offered_count_against_the_days_storage(course):
    def put(name):
        url = f"/teach/file?book=robots&id={name}&size={2**20}"
        return course.api.put(url, content=b"x" * 2**20, headers=course.headers).status_code

    assert put(f"99999999999-{0:016}") == 422
    assert [put(f"1-{n:016}") for n in range(6)] == [200] * 5 + [422]


def test_a_rating_during_a_hand_off_is_kept(course):
    course.upload(BOOK)
    answer_id, state = course.ask(FUSE)["answer_id"], for_book(course.ports, "robots").state
    log_handoff(state, answer_id, "Why?", lambda: log_feedback(state, course.ports.settings, answer_id, False))
    assert [(entry.helpful, entry.handoff) for entry in read_log(state)] == [(False, "Why?")]


def test_a_failed_publish_leaves_the_live_edition_and_can_be_discarded(course):
    live = course.upload(BOOK)["live"]
    failed = course.upload({"week2.zip": b"not a zip"})
    assert (failed["live"], failed["has_changes"], failed["run"]["asks"]) == (live, True, [])
    assert "week2.zip" in failed["run"]["error"]
    after = course.act("discard")
    assert (after["live"], after["has_changes"], after["files"].keys()) == (live, False, BOOK.keys())


@pytest.mark.parametrize("pause_before", ["commit", "end_run"])
def test_a_run_never_looks_ended_beside_the_edition_before_it(course, monkeypatch, pause_before):
    before = course.upload(BOOK)["live"]
    paused, resume, step = threading.Event(), threading.Event(), getattr(upsert, pause_before)

    def pausing(*args):
        paused.set()
        assert resume.wait(60)
        return step(*args)

    def reading_late(*args, **options):
        resume.set()
        while last_report(*args, **options).ended_at is None:
            time.sleep(0.01)
        return last_report(*args, **options)

    monkeypatch.setattr(upsert, pause_before, pausing)
    course.post("change", add=course.stage({"week2.md": "# Gears\n\nA gear trades speed for torque.\n"}))
    assert paused.wait(60)
    if pause_before == "commit":
        monkeypatch.setattr("askbook.teaching.overview.last_report", reading_late)
    seen = course.get("book").json()
    resume.set()
    assert (seen["run"]["status"], seen["has_changes"]) == ("published", False)
    assert seen["live"] != before


def test_an_upload_that_loses_the_book_asks_first(course):
    course.upload({"power.md": f"{POWER}\n{prose(1, sentences=20)}"})
    asked = course.upload({"power.md": MODELS})["run"]
    assert asked["asks"] == ["force"]
    assert "--" not in asked["error"]
    assert course.act("confirm", run=asked["run"])["run"]["status"] == "published"


def test_a_private_file_is_held_back_until_it_is_revealed(course):
    overview = course.upload(BOOK | {"hw1 [solutions].md": KEY, "scan.pdf": b"%PDF-broken"})
    assert {file["path"]: file["kind"] for file in overview["unread"]} == {
        "hw1 [solutions].md": "held back",
        "scan.pdf": "lost",
    }
    asked = course.choose("hw1 [solutions].md", "open")["run"]
    assert (asked["asks"], course.pages()) == (["reveal"], BOOK.keys())
    assert "hw1 [solutions].md" in asked["error"]
    course.act("confirm", run=asked["run"])
    assert "hw1 [solutions].md" in course.pages()


@pytest.mark.parametrize("closed", [("hidden",), ("open", LATER)])
def test_closing_is_immediate_and_consent_to_reveal_covers_only_what_was_shown(course, closed):
    course.upload(BOOK)
    course.choose("power.md", *closed)
    course.choose("control.md", *closed)
    assert course.pages() == {"models.md"}
    first = course.choose("power.md", "open")["run"]
    second = course.choose("control.md", "open")["run"]
    assert course.post("confirm", run=first["run"]).status_code == 422
    assert course.pages() == {"models.md"}
    course.act("confirm", run=second["run"])
    assert course.pages() == BOOK.keys()


def test_a_copy_in_another_format_does_not_take_a_hidden_pages_place(course):
    course.upload(BOOK | {"exam-topics.md": prose(2), "printable.txt": prose(2)})
    assert "printable.txt" not in course.pages()
    course.choose("exam-topics.md", "hidden")
    assert course.pages() == BOOK.keys()


@pytest.mark.parametrize("path", ["term/week1/askbook.toml", "askbook.toml.txt"])
def test_settings_in_the_wrong_place_stop_the_publish(course, path):
    overview = course.upload(BOOK | {path: 'exclude = ["power.md"]'})
    assert (overview["live"], overview["run"]["error"].startswith(path)) == (None, True)


def test_the_last_page_cannot_be_hidden_or_deleted(course):
    course.upload({"power.md": POWER})
    for change in ({"choices": {"power.md": {"state": "hidden"}}}, {"delete": ["power.md"]}):
        assert "give each page a date" in course.post("change", **change).text


def test_a_rollback_that_would_reveal_asks_first(course):
    course.upload(BOOK)
    course.choose("power.md", "hidden")
    assert course.act("rollback")["run"]["asks"] == ["reveal"]
    assert "power.md" not in course.pages()


def test_a_page_stays_hidden_when_its_file_is_deleted_and_uploaded_again(course):
    course.upload(BOOK)
    course.choose("power.md", "hidden")
    assert not course.act("change", delete=["power.md"])["has_changes"]
    assert not course.upload({"power.md": POWER})["has_changes"]
    assert "power.md" not in course.pages()


def test_choices_override_an_uploaded_file_and_download_as_one_that_gives_the_same_book(course, tmp_path):
    rules = f'[[release]]\npages = ["*.md", "!models.md"]\nfrom = {LATER}\n'
    course.upload(BOOK | {"askbook.toml": rules})
    course.act("confirm", run=course.choose("control.md", "hints")["run"]["run"])
    course.act("change", details={"contact": 'Room "4", Ünï', "timezone": "America/Denver"})
    assert course.pages() == {"control.md", "models.md"}
    text = course.get("askbook.toml").text
    assert tomllib.loads(text)["contact"] == 'Room "4", Ünï'
    publish(write(tmp_path / "copy", BOOK | {"askbook.toml": text}), course.ports, book="copy")
    copied = course.api.get("/outline?book=copy").json()["pages"]
    assert {page["path"]: page["hints_only"] for page in copied} == {"control.md": True, "models.md": False}
    assert "time zone" in course.post("change", details={"timezone": "Mars"}).json()["error"]["message"]


def test_viewing_as_a_student_on_a_date_opens_its_pages_and_is_not_logged(course):
    course.upload(BOOK)
    course.choose("control.md", "open", LATER)

    def student(at):
        return {"Authorization": f"Bearer {course.post('preview', at=at).json()['url'].partition('#token=')[2]}"}

    assert "control.md" not in course.pages(student(None))
    later = student("2090-03-01T00:00:00Z")
    answer = course.api.post("/ask", json={"question": PID, "book": "robots"}, headers=later).json()
    assert answer["citations"][0]["path"] == "control.md"
    assert course.get("report").json()["questions"] == []
    assert course.api.get("/teach/book?book=robots", headers=later).status_code == 403


def test_the_model_is_told_the_date_that_is_viewed(serve):
    course = Course(serve(ports := paid_ports(), published=False), ports)
    course.upload(BOOK)
    token = course.post("preview", at="2090-03-01T12:00:00Z").json()["url"].partition("#token=")[2]
    course.api.post("/ask", json={"question": PID}, headers={"Authorization": f"Bearer {token}"})
    assert "2090-03-01" in written(ports)[0].messages[-1].text


def test_instructors_who_edit_at_once_lose_nothing(course):
    staged = [course.stage({path: text}) for path, text in BOOK.items()]
    assert {reply.status_code for reply in at_once(3, lambda n: course.post("change", add=staged[n]))} == {200}
    assert not course.settled()["has_changes"]
    assert course.pages() == BOOK.keys()


def test_a_book_from_elsewhere_is_read_only(course, tmp_path):
    publish(write(tmp_path / "repository", BOOK), course.ports, book="robots")
    overview = course.get("book").json()
    assert (overview["editable"], len(overview["pages"])) == (False, 3)
    for action, body in {"uploads": {"files": {"a.md": 1}}, "change": {}, "rollback": {}, "discard": {}}.items():
        assert "repository" in course.post(action, **body).json()["error"]["message"]


@pytest.mark.parametrize("settings", [{"max_file_mb": 1, "max_upload_mb": 2}])
def test_uploads_are_limited_and_checked(course):
    offers = {
        "a file may be at most 1": {"big.pdf": 2**20 + 1},
        "may come to 2 MiB": {f"{n}.pdf": 2**20 for n in range(3)},
        "may have 1,000 files": {f"{n}.md": 1 for n in range(1001)},
        "has been unpacked": {"course/imsmanifest.xml": 1, "course/wiki_content/draft.html": 1},
        "cannot name a file": {"../a.md": 1},
    }
    for message, files in offers.items():
        assert message in course.post("uploads", files=files).json()["error"]["message"]
    assert course.stage({"a.pdf": b"x" * 2**20, "talk.mp4": b"x" * 2**21, ".git/config": b"x"}).keys() == {"a.pdf"}
    assert "did not arrive" in course.post("change", add={"b.md": "1-0000000000000000"}).text


def test_unused_files_go_after_a_day_and_all_go_with_the_book(course, monkeypatch):
    book = for_book(course.ports, "robots")
    course.upload(BOOK)
    course.stage({"abandoned.md": KEY})
    monkeypatch.setattr(material, "time", SimpleNamespace(time=lambda: time.time() + 90_000))
    course.choose("power.md", "hidden")
    assert len(book.blobs.sizes(material.FILES)) == 3
    remove_book(book)
    assert (book.blobs.sizes("material/"), course.get("book").json()["files"]) == ({}, {})

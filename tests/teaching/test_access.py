"""Who may use /teach, and the report."""

import time
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
from click.testing import CliRunner

from askbook.cli.main import main
from askbook.serving.tokens import mint, signing_key
from askbook.wiring import bucket
from tests.teaching.support import BOOK, CALCULATOR, FUSE, Course

SECRET = "a secret of the course's own site, long enough"
READS = ("book", "report", "report.html", "handoffs", "askbook.toml")
WRITES = ("uploads", "change", "confirm", "discard", "rollback", "publish", "preview", "notes/save", "handoffs/dismiss")


@pytest.mark.parametrize("settings", [{}, {"access_code": "robots-2027"}])
def test_nothing_is_given_or_taken_without_a_token_that_teaches_the_book(course):
    key = signing_key(course.ports.state)
    senders = {
        "": 401,
        "robots-2027": 401,
        mint(key, "expired", -5, ["robots"], ["robots"]): 401,
        mint("x" * 64, "elsewhere", 60, ["robots"], ["robots"]): 401,
        mint(key, "student", 60, ["robots"]): 403,
        mint(key, "colleague", 60, ["robots", "other"], ["other"]): 403,
    }
    routes = [*(("GET", path) for path in READS), *(("POST", path) for path in WRITES), ("PUT", "file")]
    for token, status in senders.items():
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        sent = [course.api.request(verb, f"/teach/{path}?book=robots", headers=headers) for verb, path in routes]
        assert {reply.status_code for reply in sent} == {status}
    assert course.api.get("/teach").status_code == 200


@pytest.mark.parametrize("settings", [{"token_secret": SECRET}])
def test_a_sites_token_may_teach(course):
    token = jwt.encode({"sub": "7", "exp": time.time() + 60, "teaches": ["robots"]}, SECRET)
    assert course.api.get("/teach/report", headers={"Authorization": f"Bearer {token}"}).json()["book"] == "robots"


def test_the_commands_link_opens_only_its_book(course):
    link = urlsplit(CliRunner().invoke(main, ["teach", "--book", "new"], catch_exceptions=False).stdout.strip())
    headers = {"Authorization": f"Bearer {link.fragment.removeprefix('token=')}"}
    assert (link.path, link.query) == ("/teach", "book=new")
    assert course.api.get("/teach/book?book=new", headers=headers).json()["editable"]
    assert course.api.get("/teach/book?book=robots", headers=headers).status_code == 403


def test_an_upload_to_s3_is_signed_for_its_size_and_goes_to_the_buckets_region(monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    url = urlsplit(bucket("work").upload_url("material/files/1-a", 12))
    assert (url.netloc, url.path) == ("work.s3.eu-west-1.amazonaws.com", "/material/files/1-a")
    assert parse_qs(url.query)["X-Amz-SignedHeaders"] == ["content-length;host"]
    assert "checksum" not in url.query


def test_the_report_has_this_books_questions_as_text(course):
    other = Course(course.api, course.ports, "other")
    for each in (course, other):
        each.upload(BOOK)
    course.ask(FUSE)
    course.ask(f"<img src=x> {CALCULATOR}")
    report = course.get("report").json()
    assert (report["totals"]["questions"], report["totals"]["answered"]) == (2, 1)
    page = course.get("report.html", days=7).text
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page
    assert other.get("report").json()["questions"] == []
    assert course.get("report", days="soon").status_code == 422

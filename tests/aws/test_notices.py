import json

import pytest

from askbook.errors import SourceError
from askbook.lambdas.failures import explain, explain_end
from askbook.lambdas.notices import Misplaced, read_notice
from askbook.lambdas.sources import MAX_UPLOAD_MIB, require_small_enough
from askbook.settings import Settings

SETTINGS = Settings(site_url="https://book.example/", quiet_seconds=60)


def notice(event, settings=SETTINGS, sent=1):
    return read_notice({"body": json.dumps(event), "attributes": {"SentTimestamp": str(sent)}}, settings)


def change(kind, key, time="2026-01-01T00:00:00Z", sent=1):
    detail = {"bucket": {"name": "b"}, "object": {"key": key}}
    return notice({"detail-type": f"Object {kind}", "time": time, "detail": detail}, sent=sent)


@pytest.mark.parametrize(
    ("kind", "key", "source", "quiet"),
    [
        ("Created", "book/a/b.html", "s3://b/book/", 60),
        ("Deleted", "book/a/b.html", "s3://b/book/", 60),
        ("Created", "book/downloads/code.zip", "s3://b/book/", 60),
        ("Created", "uploads/book.zip", "s3://b/uploads/book.zip", 0),
        ("Created", "uploads/v2/Book.EPUB", "s3://b/uploads/v2/Book.EPUB", 0),
        ("Created", "book.zip", "s3://b/book.zip", 0),
    ],
)
def test_a_change_names_a_whole_book(kind, key, source, quiet):
    found = change(kind, key)
    assert (found.request.source, found.quiet_seconds, found.request.explicit) == (source, quiet, False)


def test_other_changes_publish_nothing():
    assert change("Deleted", "uploads/book.zip") is None
    assert change("Created", "uploads/") is None
    assert change("Created", "assets/code.zip") == Misplaced("assets/code.zip")
    assert change("Created", "index.html") == Misplaced("index.html")
    assert notice({"detail-type": "Crawl"}, Settings()) is None
    assert notice({"detail-type": "Step Functions Execution Status Change", "detail": {"input": "{}"}}) is None


def test_the_later_upload_wins_even_if_it_was_queued_first():
    later = change("Created", "new.zip", "2026-01-01T00:00:09Z", sent=1)
    assert later.order > change("Created", "old.zip", sent=2).order > notice({"detail-type": "Crawl"}, sent=3).order


@pytest.mark.parametrize(
    ("error", "cause", "words"),
    [
        ("Rejected", '{"errorMessage": "Store the key again."}', "Store the key again."),
        ("Sandbox.Timedout", '{"errorMessage": "Task timed out"}', "ran out of time"),
        ("KeyError", '{"errorMessage": "x"}', "Unexpected KeyError: x."),
        ("Lambda.ServiceException", "Try later (Service: Lambda)", "Try later"),
    ],
)
def test_a_failure_is_explained(error, cause, words):
    assert words in explain(error, cause)
    assert words in explain_end({"status": "FAILED", "error": error, "cause": cause})


def test_an_upload_too_large_for_memory_is_refused_with_a_remedy():
    require_small_enough("book.zip", MAX_UPLOAD_MIB << 20)
    with pytest.raises(SourceError, match="sync the files to book/"):
        require_small_enough("book.zip", (MAX_UPLOAD_MIB + 1) << 20)

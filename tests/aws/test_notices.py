import pytest

from askbook.errors import SourceError
from askbook.lambdas import trigger
from askbook.lambdas.failures import explain, explain_end
from askbook.lambdas.sources import require_small_enough
from askbook.settings import Settings

NEW_YEAR = 1767225600


def change(kind, key, sent=NEW_YEAR):
    detail = {"bucket": {"name": "b"}, "object": {"key": key}}
    event = {"detail-type": f"Object {kind}", "time": "2026-01-01T00:00:00Z", "detail": detail}
    return trigger._upload(event, sent, ["default", "arms"])


@pytest.mark.parametrize(
    ("kind", "key", "book", "source"),
    [
        ("Created", "book/a/b.html", "default", "book/"),
        ("Deleted", "book/a/b.html", "default", "book/"),
        ("Created", "book/downloads/code.zip", "default", "book/"),
        ("Created", "uploads/book.zip", "default", "uploads/book.zip"),
        ("Created", "uploads/v2/Book.EPUB", "default", "uploads/v2/Book.EPUB"),
        ("Created", "book.zip", "default", "book.zip"),
        ("Created", "books/arms/a/code.zip", "arms", "books/arms/"),
        ("Deleted", "books/arms/a.md", "arms", "books/arms/"),
        ("Created", "books/arms-2.ZIP", "arms-2", "books/arms-2.ZIP"),
    ],
)
def test_a_change_names_a_whole_book(kind, key, book, source):
    found = change(kind, key).request
    assert (found.book, found.source) == (book, f"s3://b/{source}")


def test_other_changes_publish_nothing():
    assert change("Deleted", "uploads/book.zip") is None
    assert change("Deleted", "books/arms.zip") is None
    assert change("Created", "uploads/") is None
    assert change("Deleted", "books/removed/a.md") is None
    for key in ("assets/code.zip", "index.html", "books/notes.md", "books/my book/a.md", "books/arms.v2.zip"):
        assert change("Created", key) is None


def test_an_event_keeps_its_own_second_and_its_name_however_late_it_is_queued():
    prompt, late = change("Created", "a.zip", NEW_YEAR + 0.25), change("Created", "a.zip", NEW_YEAR + 500)
    assert prompt.at == NEW_YEAR + 0.25 < late.at < NEW_YEAR + 1
    assert prompt.event == late.event != change("Created", "b.zip").event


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
    settings = Settings(max_upload_mb=100)
    require_small_enough("book.zip", 100 << 20, settings)
    with pytest.raises(SourceError, match="sync the files to book/"):
        require_small_enough("book.zip", 101 << 20, settings)

import os

import pytest

from askbook.errors import SourceError
from askbook.publishing.pipeline import publish
from askbook.publishing.removal import remove_book
from askbook.publishing.start import begin_now
from tests.publishing.support import live_text, make_ports, write_book

pytestmark = pytest.mark.usefixtures("memory_index")


def reads(source, ports, **options):
    events = []
    report = publish(source, ports, progress=events.append, **options)
    return report, bool(events)


def test_an_unchanged_source_is_not_read_again_and_gets_the_same_report(ports, book):
    (book / "lab.ipynb").write_text("{")
    (book / "askbook.toml").write_text('versions = ["9"]')
    first = publish(book, ports)

    again, was_read = reads(book, ports)

    same = {"edition", "pages", "chunks", "skipped", "warnings"}
    assert (again.status, again.reused, was_read) == ("unchanged", 8, False)
    assert again.model_dump(include=same) == first.model_dump(include=same)
    assert reads(book, ports, force=True)[1]


def test_an_edition_that_is_removed_just_before_the_ticket_is_not_made_live_again(ports, book, monkeypatch):
    publish(book, ports)

    def begin_after_removal(ports, request):
        remove_book(ports)
        return begin_now(ports, request)

    monkeypatch.setattr("askbook.publishing.pipeline.begin_now", begin_after_removal)

    assert publish(book, ports).status == "published"
    assert "5 A" in live_text(ports)


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(ports, book):
    publish(book, ports)
    before = (book / "joint000.md").stat()
    write_book(book, limit="2 A")
    os.utime(book / "joint000.md", ns=(before.st_atime_ns, before.st_mtime_ns))

    assert publish(book, ports).status == "published"


def test_a_file_that_is_no_page_or_a_setting_has_the_source_read_once_more(ports, book):
    publish(book, ports)
    (book / "style.css").write_text("p {}")

    assert [reads(book, ports)[1] for _ in range(2)] == [True, False]
    assert reads(book, make_ports(chunk_tokens=100))[1]


def test_a_source_that_changes_between_batches_is_read_again(ports, book):
    def overwrite(event):
        if event.activity == "read" and event.done == 20 and "2 A" not in (book / "joint000.md").read_text():
            for page in book.iterdir():
                page.write_text(page.read_text().replace("1 A", "2 A").replace("5 A", "2 A"))

    publish(write_book(book, pages=30), ports, progress=overwrite)

    assert live_text(ports).count("2 A") == 30


def test_a_source_that_never_settles_is_refused_but_a_growing_log_is_not(ports, book):
    def appending_to(name):
        def append(event):
            with (book / name).open("a") as file:
                file.write("More.\n")

        return append

    with pytest.raises(SourceError, match=r"joint001\.md keeps changing"):
        publish(book, ports, progress=appending_to("joint001.md"))

    assert publish(book, ports, progress=appending_to("build.log")).status == "published"

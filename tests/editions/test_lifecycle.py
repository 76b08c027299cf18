import time

import pytest

from askbook.editions.sweep import sweep
from askbook.errors import EditionError, PublishRefused, Superseded, Unavailable
from askbook.publishing.history import read_report, record_failure
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import begin_rebuild, rebuild, rollback
from askbook.publishing.run import Job, Request
from askbook.publishing.stages.upsert import upsert
from askbook.publishing.steps import run_stage
from tests.fakes.models import HashEmbedder
from tests.publishing.support import (
    begin,
    calls_of,
    documents_embedded,
    finish,
    live_text,
    make_ports,
    pointer,
    write_book,
)

pytestmark = pytest.mark.usefixtures("memory_index")


@pytest.fixture
def two_editions(ports, book):
    """5 A is previous and 2 A is live."""
    return [publish(write_book(book, limit=limit), ports).edition for limit in ("5 A", "2 A")]


def test_rollback_swaps_the_editions_and_a_second_undoes_it(ports, two_editions):
    rollback(Job(ports))
    assert "5 A" in live_text(ports)

    after = rollback(Job(ports))
    assert [after.previous.id, after.live.id] == two_editions


def test_rollback_needs_a_previous_edition(ports, book):
    publish(book, ports)
    before = pointer(ports)

    with pytest.raises(EditionError, match="no previous edition"):
        rollback(Job(ports))

    assert pointer(ports) == before


def test_only_an_explicit_publish_that_succeeds_ends_the_pause(ports, book, two_editions):
    automatic = Request(source=str(book))
    paused = rollback(Job(ports))
    assert begin(ports, automatic) is None
    assert pointer(ports) == paused

    with pytest.raises(PublishRefused):
        publish(write_book(book, pages=1), ports)
    assert begin(ports, automatic) is None

    assert publish(write_book(book, limit="5 A"), ports).status == "unchanged"
    assert begin(ports, automatic) is not None


def test_rollback_refuses_an_edition_that_the_settings_could_not_serve(ports, book):
    publish(book, make_ports(HashEmbedder(name="another-model")))
    publish(book, ports)

    with pytest.raises(EditionError, match="another-model"):
        rollback(Job(ports))


def test_rollback_works_while_the_index_is_down(ports, two_editions, monkeypatch):
    def down(*arguments):
        raise Unavailable("Qdrant is down.")

    for method in ("count", "verify"):
        monkeypatch.setattr(ports.index, method, down)

    assert rollback(Job(ports)).live.id == two_editions[0]
    assert "Qdrant is down" in overview(ports).problem


def test_rollback_rebuilds_a_lost_collection_first(ports, two_editions):
    ports.index.drop(pointer(ports).previous.collection)

    assert rollback(Job(ports)).live.id == two_editions[0]
    assert "5 A" in live_text(ports)


@pytest.mark.parametrize("calls_made", range(5))
def test_a_newer_request_stops_an_older_one_at_every_stage(ports, book, tmp_path, calls_made):
    run = begin(ports, Request(source=str(book)))
    older = calls_of(Job(ports), run)
    for _ in range(calls_made + 1):
        next(older)
    publish(write_book(tmp_path / "newer", limit="2 A"), ports)

    with pytest.raises(Superseded):
        next(older)

    record_failure(ports, run, "Superseded")
    assert read_report(ports, run.id).status == "superseded"
    assert "2 A" in live_text(ports)


def test_a_request_during_the_last_checks_still_stops_the_commit(ports, book):
    def interrupt(event):
        if event.activity == "check" and event.done:
            begin(ports, Request(source="newer"))

    with pytest.raises(Superseded):
        publish(book, ports, progress=interrupt)

    assert pointer(ports).live is None


def test_a_repeated_last_call_keeps_the_previous_edition(ports, book):
    first = publish(book, ports)
    run = begin(ports, Request(source=str(write_book(book, limit="2 A"))))
    (_, before_last), _ = list(calls_of(Job(ports), run))[-2:]

    assert upsert(Job(ports), before_last).status == "published"
    assert (pointer(ports).previous.id, pointer(ports).live.id) == (first.edition, run.id)


def test_stages_resume_from_a_small_record_when_always_out_of_time(ports, book):
    run = begin(ports, Request(source=str(write_book(book, pages=140))))

    calls = list(calls_of(Job(ports, out_of_time=lambda: True), run))

    names = [name for name, _ in calls]
    assert (names.count("read"), names.count("embed"), names.count("upsert")) == (7, 3, 3)
    assert max(len(run.model_dump_json()) for _, run in calls) < 2048
    assert (calls[-1][1].status, calls[-1][1].embedded, len(documents_embedded(ports))) == ("published", 280, 280)


def test_sweep_keeps_live_previous_and_whatever_is_not_its_own(ports, book, two_editions):
    ours = pointer(ports).installation
    spared = ["notes", "askbook-00000000-1-00000000", f"{ours}-backup", f"{ours}-check-{int(time.time())}-00000000"]
    for name in (*spared, f"{ours}-check-1000-00000000"):
        ports.index.create(name, 32)
    ports.blobs.put("runs/uploads/book.zip", b"zip")

    publish(write_book(book, limit="3 A"), ports)

    kept = [pointer(ports).live, pointer(ports).previous]
    assert sorted(ports.index.collections()) == sorted([*spared, *(edition.collection for edition in kept)])
    assert {key.split("/")[1] for key in ports.blobs.sizes("editions/")} - {"indexes"} == {
        edition.id for edition in kept
    }
    assert ports.blobs.get("runs/uploads/book.zip") == b"zip"


def test_a_publish_deletes_the_partial_files_that_a_kill_left(ports, book, home):
    publish(book, ports)
    for folder in ("runs/1-00000000", "editions/1-00000000", "vectors/model/packs", "crawl"):
        (home / "blobs" / folder).mkdir(parents=True, exist_ok=True)
        (home / "blobs" / folder / ".partial-0").write_bytes(b"half")

    publish(write_book(book, limit="2 A"), ports)

    assert list(home.rglob(".partial-*")) == []


def test_sweep_spares_the_run_under_way(ports, book):
    run = begin(ports, Request(source=str(book)))

    for _, run in calls_of(Job(ports), run):  # noqa: B007, B020
        sweep(ports)

    assert run.status == "published"


def test_publishing_again_rebuilds_a_lost_collection_and_keeps_the_previous(ports, book, two_editions):
    ports.index.drop(pointer(ports).live.collection)
    assert "gone" in overview(ports).problem

    report = publish(book, ports)

    assert (report.status, report.embedded) == ("published", 0)
    assert "2 A" in live_text(ports)
    assert pointer(ports).previous.id == two_editions[0]
    assert overview(ports).problem is None


def test_a_rebuild_needs_no_source_or_embedder_and_keeps_the_pause(ports, two_editions):
    before = rollback(Job(ports))
    assert begin_rebuild(ports) is None
    ports.index.drop(before.live.collection)
    ports = ports.replace(embedder=None)

    assert run_stage(rebuild, Job(ports), begin_rebuild(ports)).status == "rebuilt"

    after = pointer(ports)
    assert "5 A" in live_text(ports)
    assert (after.live.id, after.previous, after.ticket, after.paused) == (
        before.live.id,
        before.previous,
        before.ticket,
        True,
    )
    assert overview(ports).last_rebuild.status == "rebuilt"


def test_a_rebuild_neither_stops_nor_undoes_a_publish_under_way(ports, book, two_editions):
    ports.index.drop(pointer(ports).live.collection)
    publishing = begin(ports, Request(source=str(write_book(book, limit="3 A"))))
    rebuilding = begin_rebuild(ports)

    finish(calls_of(Job(ports), publishing))
    run_stage(rebuild, Job(ports), rebuilding)

    assert "3 A" in live_text(ports)
    assert pointer(ports).previous.collection == rebuilding.collection

import sys
import zipfile

import pytest

from askbook.errors import EditionError, SourceError
from askbook.languages import Lexicon
from askbook.models.base import FORMAT
from askbook.models.editions import POINTER_KEY
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.publishing.run import Progress
from tests.fakes.models import HashEmbedder
from tests.publishing.support import chunks_of, documents_embedded, live_text, make_ports, pointer, write_book


def test_first_publish_makes_a_whole_edition_live(ports, book):
    report = publish(book, ports, base_url="https://book.example/")

    live = pointer(ports).live
    assert (report.status, report.edition) == ("published", live.id)
    assert (report.pages, report.chunks, report.embedded, report.reused) == (4, 8, 8, 0)
    assert (live.pages, live.chunks, live.dimensions, live.embedder) == (4, 8, 32, ports.embedder.name)
    assert [chunk.position for chunk in chunks_of(ports, live)] == list(range(8))
    assert all(chunk.url.startswith("https://book.example/joint") for chunk in chunks_of(ports, live))
    Lexicon.model_validate_json(ports.blobs.get(live.lexicon_key))


def test_unchanged_book_embeds_nothing_and_leaves_nothing_behind(ports, book):
    first = publish(book, ports)
    editions = ports.blobs.sizes("editions/")

    again = publish(book, ports)

    assert (again.status, again.edition, again.embedded, again.reused) == ("unchanged", first.edition, 0, 8)
    assert len(documents_embedded(ports)) == 8
    assert pointer(ports).previous is None
    assert ports.blobs.sizes("editions/") == editions
    assert len(ports.blobs.sizes("runs/")) == 1


def test_one_edited_paragraph_embeds_only_its_chunk(ports, book):
    publish(book, ports)

    report = publish(write_book(book, limit="2 A"), ports)

    assert (report.embedded, report.reused) == (1, 7)
    assert ["2 A" in text for text in documents_embedded(ports)[8:]] == [True]


def test_text_that_comes_back_is_not_paid_for_twice(ports, book):
    for limit in ("5 A", "2 A", "3 A", "4 A"):
        publish(write_book(book, limit=limit), ports)

    assert publish(write_book(book, limit="5 A"), ports).embedded == 0


def test_no_trace_of_changed_text_or_a_deleted_page(ports, tmp_path):
    publish(write_book(tmp_path / "book", pages=2, limit="5 A"), ports)

    report = publish(write_book(tmp_path / "book", pages=1, limit="2 A"), ports)

    text = live_text(ports)
    assert "2 A" in text
    assert "5 A" not in text
    assert "joint 1" not in text
    assert "joint001.md" in report.warnings[-1]


def test_new_links_make_a_new_edition_from_cached_vectors(ports, book):
    publish(book, ports, base_url="https://old.example/")

    report = publish(book, ports, base_url="https://new.example/")

    assert (report.status, report.embedded) == ("published", 0)


def test_another_embedder_embeds_everything_again(ports, book):
    publish(book, ports)
    other = make_ports(HashEmbedder(name="another-model", dimensions=16))

    assert publish(book, other).embedded == 8
    assert (pointer(other).live.embedder, pointer(other).live.dimensions) == ("another-model", 16)


def test_the_same_passage_in_two_places_is_embedded_once_and_cited_twice(ports, tmp_path):
    (tmp_path / "twins.md").write_text(
        "# Safety\n\n"
        + "".join(f"## Note\n\nCut the power.\n\n## The {name}\n\nLower the {name}.\n\n" for name in ("arm", "leg"))
    )

    report = publish(tmp_path / "twins.md", ports)

    cited = [chunk.anchor for chunk in chunks_of(ports, pointer(ports).live) if "power" in chunk.text]
    assert cited == ["note", "note-1"]
    assert (report.chunks, report.embedded, report.reused) == (4, 3, 1)


def test_a_zip_is_the_same_book_as_its_folder(ports, book, tmp_path):
    with zipfile.ZipFile(tmp_path / "book.zip", "w") as archive:
        for path in book.iterdir():
            archive.write(path, f"book/{path.name}")
    publish(book, ports)

    assert publish(tmp_path / "book.zip", ports).status == "unchanged"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_utf8_is_published(ports, tmp_path):
    assert publish(write_book(tmp_path / "caf\udce9"), ports).pages == 4


@pytest.mark.parametrize(
    ("source", "cause"),
    [("missing", "no folder or file"), ("empty", "is empty"), ("", "blank"), ("http://", "malformed")],
)
def test_a_bad_source_changes_nothing(ports, book, tmp_path, monkeypatch, source, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    publish(book, ports)
    before = overview(ports)

    with pytest.raises(SourceError, match=cause):
        publish(source, ports, force=True)

    assert overview(ports) == before


def test_a_check_commits_nothing_but_keeps_the_vectors(ports, book):
    publish(book, ports)
    before, files = overview(ports), ports.blobs.sizes("editions/")

    report = publish(write_book(book, limit="2 A"), ports, check=True)

    assert (report.status, report.edition, report.embedded) == ("checked", None, 1)
    assert overview(ports) == before
    assert ports.index.collections() == [before.live.collection]
    assert ports.blobs.sizes("editions/") == files
    assert publish(book, ports).embedded == 0


def test_progress_reaches_the_end_of_each_activity(ports, book):
    events = []

    publish(book, ports, progress=events.append)

    last = {event.activity: event for event in events}
    totals = {"read": 4, "chunk": 8, "embed": 8, "index": 8, "check": 1}
    assert list(last.values()) == [Progress(activity, total, total) for activity, total in totals.items()]


def test_data_of_a_newer_format_is_refused_and_left_alone(ports, book):
    newer = {"format": FORMAT + 1, "shape": "unknown"}
    ports.state.put(POINTER_KEY, newer)

    with pytest.raises(EditionError, match="Upgrade askbook"):
        publish(book, ports)

    assert ports.state.get(POINTER_KEY).value == newer

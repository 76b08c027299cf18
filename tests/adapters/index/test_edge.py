"""What is particular to the index without a server: its archive, its room, and the folder of a format 1 home."""

import os
import random
import subprocess
import sys
import tempfile

import pytest

from askbook.adapters.index.edge import archive
from askbook.adapters.index.edge.store import PREFIX
from askbook.errors import CollectionMissing, PublishRefused, Rejected
from askbook.models.vectors import Search
from tests.adapters.samples import random_points
from tests.release.restore import FORMAT_1, recorded, restore_home

POINTS = random_points(40)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def publish(index, name="book", points=POINTS):
    index.create(name, len(points[0].dense))
    index.upsert(name, points)
    return index.finish(name)


def nearest(index, name="book", point=POINTS[7]):
    return index.search(name, [Search(point.dense, 1)])[0][0].chunk


def test_another_process_opens_the_archive_from_a_bucket_and_then_leaves_the_bucket_alone(use, aws, monkeypatch):
    monkeypatch.setattr(archive, "PART_BYTES", 4000)
    ports = use(**aws.new_stores())
    assert publish(ports.index).kind == "qdrant-edge"
    keys = ports.blobs.sizes(PREFIX)
    assert len([key for key in keys if key.endswith(".zip")]) > 2
    assert sum(keys.values()) < 300_000, "the holes of its sparse files are not stored"
    reader = use().index
    assert nearest(reader) == POINTS[7].chunk
    ports.blobs.delete(list(keys))
    assert nearest(reader) == POINTS[7].chunk
    with pytest.raises(CollectionMissing):
        reader.count("book")


def test_an_archive_keeps_zeros_holes_and_empty_things(tmp_path):
    files = {"empty": b"", "zeros": bytes(3 * 2**20), "a/gaps": b"\0x" + bytes(2 * 2**20) + b"y\0"}
    (tmp_path / "old/a/none").mkdir(parents=True)
    for name, data in files.items():
        (tmp_path / "old" / name).write_bytes(data)
    for part in archive.pack(tmp_path / "old"):
        archive.unpack(part, tmp_path / "new")
    assert {name: (tmp_path / "new" / name).read_bytes() for name in files} == files
    assert (tmp_path / "new/a/none").is_dir()


def test_any_changed_byte_is_found_even_while_the_collection_is_open(use):
    ports, dice = use(), random.Random(1)
    publish(ports.index)
    for key in ports.blobs.sizes(PREFIX):
        whole = ports.blobs.get(key)
        for place in dice.sample(range(10, len(whole)), 8):  # A gzip file starts with ten bytes that say nothing.
            ports.blobs.put(key, whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
            with pytest.raises(CollectionMissing, match="again"):
                ports.index.verify("book")
        ports.blobs.put(key, whole)
    assert ports.index.verify("book") == len(POINTS)


def test_an_archive_that_this_version_of_edge_cannot_open_counts_as_missing(use, monkeypatch):
    pack = archive.pack

    def in_another_layout(folder):
        for file in folder.rglob("*.json"):
            file.write_text("[]")
        return pack(folder)

    monkeypatch.setattr(archive, "pack", in_another_layout)
    publish(use().index)
    with pytest.raises(CollectionMissing, match=r"cannot be opened.*rebuild"):
        use().index.verify("book")


def test_a_format_1_index_is_moved_among_the_blobs_found_when_damaged_and_dropped(use, home):
    restore_home(FORMAT_1, home)
    index, live = use().index, recorded(FORMAT_1, "printed")["status"]["live"]
    assert live["collection"] in index.collections()
    assert index.verify(live["collection"]) == live["chunks"]
    assert not list((home / "index").rglob("*.npz"))
    [file] = (home / "blobs/editions/indexes" / live["collection"]).glob("*.npz")
    whole = file.read_bytes()
    for broken in (b"", whole[:999], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        file.write_bytes(broken)
        with pytest.raises(CollectionMissing, match="rebuild"):
            index.verify(live["collection"])
    index.drop(live["collection"])
    assert not file.parent.exists()


def test_an_index_that_outgrows_its_room_is_refused_with_the_remedy(use):
    index, points = use(ASKBOOK_INDEX_MIB=1).index, random_points(150, 1024)
    index.create("book", 1024)
    index.upsert("book", points)
    with pytest.raises(PublishRefused, match=r"over 1 MiB.*QDRANT_URL.*MemorySize"):
        index.upsert("book", points)


def test_only_as_many_books_as_fit_stay_open_and_the_least_used_goes_first(use, scratch):
    ports, points = use(ASKBOOK_INDEX_MIB=1), random_points(80, 1024)
    for name in "ab":
        publish(ports.index, name, points)
    nearest(ports.index, "a", points[0])
    publish(ports.index, "c", points)
    assert len(list(scratch.glob("*/"))) == 2
    ports.blobs.delete(list(ports.blobs.sizes(PREFIX)))
    assert nearest(ports.index, "a", points[0]) == nearest(ports.index, "c", points[0])
    with pytest.raises(CollectionMissing):
        nearest(ports.index, "b", points[0])


def test_the_folder_of_a_killed_process_is_removed_and_that_of_a_live_one_is_not(use, scratch):
    index = use().index
    publish(index)
    [mine] = scratch.glob("*/")
    dies = "from askbook.adapters.index.edge.shard import *; import os\nwith scratch_folder(): os._exit(0)"
    subprocess.run([sys.executable, "-c", dies], check=True, env=os.environ)
    assert len(list(scratch.glob("*/"))) == 2
    publish(index, "other")
    index.drop("other")
    assert sorted(scratch.iterdir()) == [mine, mine.with_suffix(".lock")]


def test_a_temporary_folder_that_cannot_be_used_is_not_taken_for_damage(use, scratch):
    publish(use().index)
    tempfile.tempdir = str(scratch / "a file")
    (scratch / "a file").touch()
    with pytest.raises(Rejected, match="TMPDIR"):
        nearest(use().index)

import pytest

from askbook.editions.books import for_book
from askbook.editions.files import is_intact
from askbook.editions.vector_cache import VectorCache, folder_of
from askbook.errors import EditionError
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import begin_rebuild, rebuild, rollback
from askbook.publishing.run import Job
from askbook.publishing.steps import run_stage
from tests.fakes.models import HashEmbedder
from tests.publishing.support import live_outline, live_text, make_ports, pointer, prose, write, write_book


def damage(ports, prefix, part=""):
    """Change one byte of the largest such file."""
    sizes = {key: size for key, size in ports.blobs.sizes(prefix).items() if part in key}
    data = bytearray(ports.blobs.get(key := max(sizes, key=sizes.get)))
    data[len(data) // 2] ^= 1
    ports.blobs.put(key, bytes(data))


def damage_edition(ports, edition, part):
    if part == "index":
        damage(ports, f"editions/indexes/{edition.collection}/")
    else:
        damage(ports, f"editions/{edition.id}/", part)


def cached(ports, model=None):
    return len(VectorCache(ports.blobs, model or ports.embedder.name).places)


@pytest.mark.parametrize("part", ["index", "lexicon", "chunks", "outline", "config"])
def test_one_changed_byte_is_found_and_the_next_publish_mends_it(ports, book, part):
    publish(book, ports)
    damage_edition(ports, pointer(ports).live, part)
    assert "damaged" in overview(ports).problem

    report = publish(book, ports)

    assert (report.status, report.embedded, overview(ports).problem) == ("published", 0, None)


@pytest.mark.parametrize("part", ["index", "lexicon"])
def test_rollback_rebuilds_a_damaged_edition_with_its_release_dates(ports, book, part):
    (book / "askbook.toml").write_text('[[release]]\npages = ["joint003.md"]\nfrom = 2999-01-01T00:00:00Z')
    publish(book, ports)
    publish(write_book(book, limit="2 A"), ports, reveal=True)
    damage_edition(ports, pointer(ports).previous, part)

    assert is_intact(ports, rollback(Job(ports)).live)
    assert "5 A" in live_text(ports)
    assert live_outline(ports)["joint003.md"].opens_at.year == 2999


def test_rollback_never_makes_live_what_it_cannot_rebuild(ports, book):
    live = [publish(write_book(book, limit=limit), ports).edition for limit in ("5 A", "2 A")][-1]
    damage_edition(ports, pointer(ports).previous, "outline")

    with pytest.raises(EditionError, match="damaged"):
        rollback(Job(ports))

    assert pointer(ports).live.id == live


@pytest.mark.usefixtures("memory_index")
def test_one_publish_embeds_what_four_damaged_packs_held(ports, book):
    for pages in range(1, 6):
        publish(write_book(book, pages=pages), ports)
    for key in list(ports.blobs.sizes("vectors/"))[1:5]:
        damage(ports, key)

    report = publish(write_book(book, pages=6), ports)

    assert (report.status, report.embedded, report.reused) == ("published", 10, 2)


def test_a_rebuild_embeds_what_the_cache_has_lost(ports, book):
    publish(book, ports)
    ports.index.drop(pointer(ports).live.collection)
    damage(ports, "vectors/", "packs")

    assert run_stage(rebuild, Job(ports), begin_rebuild(ports)).embedded == 8
    assert overview(ports).problem is None


@pytest.mark.usefixtures("memory_index")
def test_unused_vectors_are_swept_and_no_book_loses_one_that_it_uses(ports, book, tmp_path):
    publish(book, make_ports(HashEmbedder(name="an-old-model")))
    publish(book, ports, book="other")
    for edition in range(12):
        files = {f"{n}.md": f"# Part {n}\n\n{prose(f'{n}-{edition * (n > 0)}', 2)}" for n in range(4)}
        assert publish(write(tmp_path / "changing", files), ports, force=True).embedded == (3 if edition else 4)

    used = 8 + 4 + 3
    assert used <= cached(ports) <= 2 * used
    assert ports.blobs.sizes(folder_of("an-old-model")) == {}
    for own in (ports, for_book(ports, "other")):
        ports.index.drop(pointer(own).live.collection)
        assert run_stage(rebuild, Job(own), begin_rebuild(own)).embedded == 0

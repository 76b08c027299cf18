import pytest

from askbook.editions.books import UnknownBook, choose_book, for_book, list_books
from askbook.editions.files import is_intact
from askbook.errors import RequestError, Superseded
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import rollback
from askbook.publishing.removal import remove_book
from askbook.publishing.run import Job, Request
from tests.publishing.support import begin, calls_of, finish, live_text, make_ports, pointer, write_book

pytestmark = pytest.mark.usefixtures("memory_index")


def test_each_book_has_its_own_editions_and_rollback_and_they_share_vectors(ports, book):
    publish(book, ports)
    assert publish(book, ports, book="arms").embedded == 0
    default, arms = pointer(ports), for_book(ports, "arms")
    for limit in ("2 A", "3 A", "4 A"):
        publish(write_book(book, limit=limit), ports, book="arms")

    rollback(Job(arms))

    assert pointer(ports) == default
    assert is_intact(ports, default.live)
    assert ("5 A" in live_text(ports), "3 A" in live_text(arms)) == (True, True)
    assert {name: live.book for name, live in list_books(ports).items()} == {"default": "default", "arms": "arms"}


@pytest.mark.parametrize(("slow", "other"), [("default", "arms"), ("arms", "default"), ("arms", "arms-2")])
def test_publishing_one_book_neither_stops_nor_sweeps_another_s_run(ports, book, tmp_path, slow, other):
    own = for_book(ports, slow)
    run = begin(own, Request(source=str(book)))

    for number, (_, run) in enumerate(calls_of(Job(own), run)):  # noqa: B007, B020
        publish(write_book(tmp_path / "other", limit=f"{number} mA"), ports, book=other)

    assert run.status == "published"
    assert "5 A" in live_text(own)


def test_a_command_takes_default_or_the_only_book_but_a_publish_never_guesses(ports, book):
    publish(book, ports, book="arms")
    assert pointer(choose_book(ports)).live.book == "arms"
    assert publish(book, make_ports(book="legs")).book == "legs"
    with pytest.raises(RequestError, match="several books: arms, legs"):
        choose_book(ports)

    assert publish(book, ports).book == "default"
    assert pointer(choose_book(ports)).live.book == "default"
    with pytest.raises(UnknownBook):
        choose_book(ports, "hands")


@pytest.mark.parametrize("name", ["", "../x", "a/b", "a b", "x" * 65, "arms\n", "Arms", "DEFAULT"])
def test_an_id_that_could_name_another_book_s_files_is_refused(ports, book, name):
    publish(book, ports, book="arms")

    with pytest.raises(RequestError, match="id"):
        publish(book, ports, book=name)

    assert list(list_books(ports)) == ["arms"]


@pytest.mark.parametrize(("gone", "kept"), [("default", "arms"), ("arms", "default")])
def test_removing_a_book_deletes_its_files_stops_its_run_and_spares_the_other(ports, book, gone, kept):
    def stored():
        return {key for folder in ("editions/", "runs/", "crawl/") for key in ports.blobs.sizes(folder)}

    own = for_book(ports, gone)
    publish(book, ports, book=kept)
    for_book(ports, kept).blobs.put("crawl/page", b"copy")
    before = stored()
    for limit in ("2 A", "3 A"):
        publish(write_book(book, limit=limit), ports, book=gone)
    own.blobs.put("crawl/page", b"copy")
    under_way = calls_of(Job(own), begin(own, Request(source=str(book))))
    next(under_way)

    remove_book(own)

    with pytest.raises(Superseded):
        finish(under_way)
    assert (list(list_books(ports)), stored()) == ([kept], before)
    assert "5 A" in live_text(choose_book(ports))
    with pytest.raises(UnknownBook):
        remove_book(own)
    again = publish(book, ports, book=gone)
    assert (again.status, again.embedded, pointer(own).previous) == ("published", 0, None)

import os
import time

import pytest

from askbook.errors import PublishRefused
from askbook.models.book import Block, Page
from askbook.publishing.chunking.chunker import chunk_book
from askbook.publishing.losses import Changes, Comparison
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.reading.book import read_book
from askbook.reading.sources.files import open_files
from tests.publishing.support import documents_embedded, make_ports, pointer, prose, serving, write, write_book

pytestmark = pytest.mark.usefixtures("memory_index")


def pages(count=10, text=prose):
    return {f"ch{number}.md": f"# Chapter {number}\n\n{text(number)}" for number in range(count)}


def text_of(ports, texts, anchored=False):
    """Of pages by path, or with `anchored` of one PDF's pages."""
    blocks = {key: Block(kind="paragraph", text=text, anchor=key if anchored else None) for key, text in texts.items()}
    files = {"a.pdf": list(blocks.values())} if anchored else {path: [block] for path, block in blocks.items()}
    book = [Page(path=path, url=f"/{path}", title=path, blocks=own) for path, own in files.items()]
    return chunk_book(book, ports.settings, ports.embedder_spec)


def require_safe(comparison, is_crawl=False):
    if reasons := list(comparison.losses((), is_crawl)):
        raise PublishRefused("\n".join(reasons))


@pytest.mark.parametrize(("before", "after"), [(10, 8), (3, 2), (2, 1)])
def test_a_book_may_lose_a_little_or_one_page(ports, book, before, after):
    publish(write_book(book, pages=before), ports)

    assert publish(write_book(book, pages=after), ports).pages == after


@pytest.mark.parametrize(("before", "after"), [(10, 6), (3, 1)])
def test_a_greater_loss_needs_force_and_costs_nothing(ports, book, before, after):
    first = publish(write_book(book, pages=before), ports)
    write_book(book, pages=after, limit="2 A")

    with pytest.raises(PublishRefused, match=rf"(?s)% of the live text.*joint00{after}\.md.*--force"):
        publish(book, ports)

    assert pointer(ports).live.id == first.edition
    assert len(documents_embedded(ports)) == first.chunks
    assert publish(book, ports, force=True).pages == after


@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize(
    "text",
    [lambda n: f"Down for maintenance ({n}).", lambda n: prose(n + 100), lambda n: prose(n, 2)],
    ids=["maintenance", "another book", "cut short"],
)
def test_as_many_pages_with_other_text_are_refused(ports, book, count, text):
    publish(write(book, pages(count)), ports)

    with pytest.raises(PublishRefused, match="of the live text"):
        publish(write(book, pages(count, text)), ports)

    assert overview(ports).last_publish.status == "failed"


def test_the_report_counts_what_is_added_changed_and_removed(ports, book):
    assert publish(write(book, pages()), ports).changes is None
    edited = pages(9)
    edited["ch0.md"] = edited["ch0.md"][:-1] + " today."
    edited["ch1.md"] += " Pumps hum. Valves hiss."

    changes = publish(write(book, edited), ports).changes

    assert changes == Changes(added=2, changed=1, removed=8, before=80)
    assert changes.summary() == "Sentences: 2 added, 1 changed and 8 removed, of 80 that were live."


def test_renamed_files_and_other_chunk_sizes_change_nothing(ports, book):
    publish(write(book, pages()), ports)
    write(book, {f"part/{name}": text for name, text in pages().items()})

    assert publish(book, make_ports(chunk_tokens=40)).changes == Changes(before=80)


def test_a_word_changed_in_every_sentence_is_no_loss_even_in_renamed_files(ports, book):
    publish(write(book, pages(text=lambda n: prose(n).replace(".", " in 2026."))), ports)
    later = pages(text=lambda n: prose(n).replace(".", " in 2027."))

    changes = publish(write(book, {f"new-{name}": text for name, text in later.items()}), ports).changes

    assert changes == Changes(changed=80, before=80)


def test_edits_are_followed_into_a_chapter_with_another_name_and_title(ports):
    kept, edited = "The arm has six joints.", "Each joint of the arm is turned by a {} motor that sits in its base."
    live = text_of(ports, {"arms.md": f"{kept} {edited.format('small')}"})
    new = text_of(ports, {"limbs.md": f"{kept} {edited.format('large')}"})
    assert Comparison(live, new).changes == Changes(changed=1, before=2)


def test_words_from_all_over_another_pdf_do_not_pass_for_an_edit(ports):
    live = text_of(ports, {"page=1": "The arm of the robot is in the hall."}, anchored=True)
    others = ["The arm broke.", "One of the legs fell.", "A robot is here.", "Wait in the hall."]
    new = text_of(ports, {f"page={number}": text for number, text in enumerate(others, 1)}, anchored=True)
    assert Comparison(live, new).changes.removed == 1


def test_text_with_no_spaces_is_compared_too(ports):
    live = text_of(ports, {"a": "关节的电流上限是五安。齿轮比是一百比一。"})
    new = text_of(ports, {"a": "关节的电流上限是三安。网站正在维护。"})

    assert Comparison(live, new).changes == Changes(added=1, changed=1, removed=1, before=2)


def test_each_page_of_a_pdf_counts_as_a_page(ports):
    live, new = (text_of(ports, {f"page={n}": prose(n) for n in range(1, last + 1)}, True) for last in (10, 6))

    with pytest.raises(PublishRefused, match=r"a\.pdf#page=7"):
        require_safe(Comparison(live, new))


def test_one_crawled_page_that_becomes_a_notice_is_refused_in_any_language(ports):
    texts = {f"p{n}": prose(n) for n in range(10)}
    comparison = Comparison(text_of(ports, texts), text_of(ports, texts | {"p3": "Seite nicht gefunden."}))

    require_safe(comparison)
    with pytest.raises(PublishRefused, match=r"(?s)error page.*p3"):
        require_safe(comparison, is_crawl=True)


@pytest.mark.parametrize(
    "body", ["", '{"error": "no such page"}', "<h1>Page not found</h1>", "<h1>Bitte anmelden</h1>"]
)
def test_a_live_page_that_its_site_answers_with_something_else_stops_the_crawl(ports, book, body):
    links = " ".join(f"<a href='{n}.html'>{n}</a>" for n in range(6))
    files = {f"{n}.html": f"<main><h1>Part {n}</h1><p>{prose(n)}</p></main>" for n in range(6)}
    files["index.html"] = f"<nav>{links}</nav><main><h1>Arms</h1><p>{prose(9)}</p></main>"

    with serving(write(book, files)) as url:
        publish(url, ports)
        (book / "3.html").write_text(body)
        os.utime(book / "3.html", (time.time() + 5,) * 2)  # The server compares whole seconds.
        with pytest.raises(PublishRefused, match=r"/3\.html"):
            publish(url, ports)


def test_a_real_book_may_go_from_its_sources_to_its_site_but_not_become_another(ports, shared):
    def text(name):
        book = read_book(open_files(shared / "books" / name, ports.settings), ports.settings)
        return chunk_book(book.pages, ports.settings, ports.embedder_spec)

    sources = text("numerics-docusaurus-katex/docs")
    require_safe(Comparison(sources, text("numerics-docusaurus-katex/site")))
    with pytest.raises(PublishRefused, match="100% of the live text"):
        require_safe(Comparison(sources, text("thermo-notebooks/notebooks")))

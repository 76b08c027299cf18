"""/read and /chat, over HTTP."""

import base64
import io
import threading
import time
from urllib.parse import quote

import httpx
import jwt
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from askbook.api.server import make_app
from askbook.models.editions import pages_key
from askbook.settings import load_settings
from askbook.wiring import Wiring
from tests.api.serving import serving
from tests.pages.books import COURSE, epub
from tests.publishing.support import make_ports, pointer, prose
from tests.reading.formats.pdf.pdfs import line, pdf, styled
from tests.release.restore import RELEASES, restore_home

SECRET = "s" * 32


def soup(reply):
    return BeautifulSoup(reply.text, "lxml")


def texts(page, selector):
    return [element.text.strip() for element in page.select(selector)]


def test_a_page_looks_as_it_was_written_and_its_text_stays_text(published):
    client = published(COURSE)
    reply = client.get("/read/arms.md")
    page = soup(reply).article
    assert texts(page, "h1, h2#reach") == ['Arms <i id="probe">', "Reach"]
    assert "An arm lifts, and an <em>arm</em> has <strong>six <a href=" in reply.text
    assert {link.text: link["href"] for link in page.select("a")} == {
        "joints": "/read/legs.md?book=default#knee",
        "a maker": "https://example.org/?a=1&b=2",
        "¹": "/read/arms.md?book=default#note-1",
    }
    assert texts(page, ".footnotes #note-1") == ["In its manual."]
    assert texts(page, "blockquote em, .note strong, ol ul strong, td em") == [
        "strong",
        "Mind the gap",
        "room",
        "Wrist",
    ]
    assert texts(page, "p code, .math") == ["<joint>", "a < b", "x < y"]
    assert (page.img["alt"], client.get(page.img["src"]).headers["Content-Type"]) == ("A red arm", "image/png")
    assert not page.select("#probe, joint, script, [onclick]")
    assert "default-src 'self';" in reply.headers["Content-Security-Policy"]


def test_a_citation_of_a_book_with_no_site_opens_its_page_in_a_browser(published):
    client = published(COURSE)
    (citation, *_) = client.post("/ask", json={"question": "What is the knee fuse rated?"}).json()["citations"]
    assert citation["quote"] in client.get(citation["url"], headers={"Accept": "text/html"}).text
    assert client.get(citation["url"]).json()["error"]["code"] == "not_found"


def test_an_unreleased_page_is_like_a_missing_one_and_homework_ends_at_its_questions(published):
    client = published(COURSE)
    hidden, missing = client.get("/read/exam.md"), client.get("/read/nothing.md")
    assert (hidden.status_code, hidden.text) == (404, missing.text)
    assert texts(soup(client.get("/chat")), "nav a")[1:] == ["Homework", "Legs"]
    assert "Secret" not in client.get("/read/arms.md").text
    assert texts(soup(client.get("/read/homework.md")), "article p")[:-1] == [
        "It is due on Friday.",
        "Problem 1: Find the rope speed.",
    ]
    statuses = [client.get(path).status_code for path in ("/chat?book=no", "/chat?book=<b>", "/read/legs.md?sheet=1")]
    assert statuses == [404] * 3


def test_pages_need_sign_in_and_a_token_for_their_book(published, monkeypatch):
    monkeypatch.setenv("ASKBOOK_TOKEN_SECRET", SECRET)
    client = published(COURSE)

    def get(path, book):
        token = book and jwt.encode({"sub": "sam", "exp": time.time() + 600, "books": [book]}, SECRET)
        return client.get(path, headers={"Authorization": f"Bearer {token}"} if token else {})

    for path in ("/chat", "/read/legs.md"):
        replies = [get(path, book) for book in (None, "other", "default")]
        assert [(reply.status_code, "Legs" in reply.text) for reply in replies] == [(401, False)] * 2 + [(200, True)]
    assert soup(client.get("/chat", headers={"Accept-Language": "ar-EG"})).html["dir"] == "rtl"


def test_a_page_has_its_books_language_and_any_file_name(published):
    name = "الأسبوع 1/50% #2?.md"
    client = published({name: "# المحركات\n\nيدور المحرك بسرعة ثابتة.", "askbook.toml": 'language = "ar"'})
    (link,) = soup(client.get("/chat")).select("nav a")
    assert link["href"] == f"/read/{quote(name)}?book=default"
    page = soup(client.get(link["href"]))
    assert (page.html["lang"], page.html["dir"], page.summary.text, page.h1.text) == (
        "ar",
        "rtl",
        "المحتويات",
        "المحركات",
    )


def test_this_page_is_the_chapter_that_is_open(published):
    formula = "<math><mfenced><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow></mfenced></math>"
    chapters = {
        "a": f'<h1>Arms</h1><p>Arms lift {formula}, unlike <a href="b.xhtml">legs</a>. {prose(1)}</p>',
        "b": f"<h1>Legs</h1><p>Legs walk on the ground in steps. {prose(2)}</p>",
    }
    sheets = [[line(sentence, 100 + 12 * at) for at, sentence in enumerate(prose(n, 3).split(". "))] for n in range(24)]
    client = published({"a.epub": epub(**chapters), "b.pdf": pdf(sheets, [("Gears", 1), ("Belts", 9), ("Cams", 22)])})
    page = soup(client.get("/read/a.epub/a.xhtml")).article
    assert texts(page, ".math") == [r"\left( a + b \right)"]

    def summarised(address):
        asked = {"question": "Summarise this page", "task": "summary", "page_url": f"{client.base_url}{address}"}
        return {citation["section"][-1] for citation in client.post("/ask", json=asked).json()["citations"]}

    assert summarised(page.a["href"]) == {"Legs"}
    assert summarised("/read/b.pdf#page=12") == {"Belts"}


def picture_of(sheet):
    return Image.open(io.BytesIO(base64.b64decode(sheet["picture"].partition(",")[2])))


def test_a_pdf_gives_its_print_and_where_its_words_are_but_nothing_hidden(published):
    seen = line("The wrist fuse is rated 7 A.", 396, x=306)
    comment = "/Annots [<< /Subtype /FreeText /Rect [0 692 200 792] /AP << /N 5 0 R >> /Contents (Key: 42) >>]"
    data = pdf([[seen, styled("1 g", line("The answer is zebra.", 500))], [line("Legs walk far.", 200)]])
    commented = pdf([[seen.replace("wrist", "ankle"), line("Under the comment.", 50)]], page_keys=comment)
    files = {"a.pdf": data, "b.pdf": commented, "hw.pdf": pdf([[line("Problem 1: Find x.", 99)]])}
    client = published(files | {"askbook.toml": 'hints_only = ["hw.pdf"]'})
    assert texts(soup(client.get("/read/a.pdf")), ".sheet") == ["The wrist fuse is rated 7 A.", "Legs walk far."]
    assert not soup(client.get("/read/a.pdf?text=1")).select(".sheet")

    sheet = client.get("/read/a.pdf?sheet=1").json()
    assert "".join(word[0] for word in sheet["words"]).strip() == "The wrist fuse is rated 7 A."
    _, left, top, width, height = sheet["words"][0]
    assert (left, top + height) == pytest.approx((0.5, 398 / 612), abs=0.005)
    picture = picture_of(sheet)
    word = [round(share * picture.width) for share in (left, top, left + width, top + height)]
    assert picture.crop(word).convert("L").getextrema() == (0, 255)
    assert picture_of(client.get("/read/b.pdf?sheet=1").json()).crop((0, 0, 400, 200)).getcolors(1)
    absent = ("a.pdf?sheet=3", "a.pdf?sheet=-1", "a.pdf?sheet=x", "hw.pdf?sheet=1")
    assert [client.get(f"/read/{address}").status_code for address in absent] == [404] * 4


def test_a_sheet_is_refused_while_the_queue_to_draw_is_full(published, monkeypatch):
    monkeypatch.setattr("askbook.pages.printed._QUEUE", queue := threading.Semaphore(0))
    client = published({"a.pdf": pdf([[line("The wrist fuse is rated 7 A.", 99)]])})
    assert client.get("/read/a.pdf?sheet=1").status_code == 429
    queue.release()
    assert [client.get("/read/a.pdf?sheet=1").status_code for _ in range(2)] == [200, 200]


def test_a_page_is_put_together_from_its_chunks_if_its_own_file_is_damaged(published):
    text = f"# Gears\n\n{prose(1, 90)}\n\n## Teeth\n\n### Wear\n\n- Oil them\n- Wipe them\n\n```sh\noil\n\nwipe\n```"
    client, ports = published({"gears.md": text}), make_ports()
    whole = soup(client.get("/read/gears.md")).article
    ports.blobs.put(pages_key(pointer(ports).live.id), b"damaged")
    rebuilt = soup(client.get("/read/gears.md")).article
    assert len(rebuilt.select("p")) > len(whole.select("p"))
    assert rebuilt.text.split() == whole.text.split()
    assert texts(rebuilt, "h2, h3, li, pre") == texts(whole, "h2, h3, li, pre")


@pytest.mark.parametrize("release", RELEASES)
def test_an_edition_of_an_earlier_release_is_read_with_no_new_publish(release, home):
    restore_home(release, home)
    with serving(make_app(Wiring(load_settings()))) as url, httpx.Client(base_url=url, timeout=120) as client:
        pages = [soup(client.get(link["href"])).article for link in soup(client.get("/chat")).select("nav a")]
    assert all(page.h1.text and page.p.text for page in pages)
    assert any("5 A" in page.text for page in pages)

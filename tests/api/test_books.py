"""Several books behind one API."""

import pytest

import askbook
from askbook.editions.books import for_book
from askbook.serving import live
from askbook.serving.question_log import read_log
from tests.api.course import KILNS, publish_pottery
from tests.api.stage import FUSE, keyless_ports, paid_ports, publish_book
from tests.api.test_sign_in import SECRET, bearer, site_token


@pytest.fixture
def two_books(serve):
    ports = keyless_ports()
    publish_pottery(ports)
    return ports, serve(ports)


def test_a_book_is_chosen_by_name_then_by_the_page_then_as_the_default(two_books):
    _, api = two_books
    choices = [
        ({"book": "pottery", "page_url": "https://book.example/power"}, "pottery"),
        ({"page_url": "https://book.example/pottery/kilns#top"}, "pottery"),
        ({"page_url": "https://book.example/pottery-wheel"}, "default"),
        ({"page_url": "https://other.example/pottery/kilns"}, "default"),
        ({}, "default"),
    ]
    for fields, book in choices:
        answer = api.ask(KILNS, **fields)
        assert (answer["book"], answer["status"]) == (book, "quoted" if book == "pottery" else "not_found"), fields
        assert api.post("/search", json={"query": KILNS, **fields}).json()["book"] == book
        assert [api.get(path, params=fields).json()["book"] for path in ("/health", "/outline")] == [book] * 2


def test_an_unknown_book_is_404_on_every_route(api):
    replies = [
        api.post("/ask", json={"question": FUSE, "book": "absent"}),
        api.post("/search", json={"query": FUSE, "book": "absent"}),
        api.post("/feedback", json={"answer_id": "a", "helpful": True, "book": "absent"}),
        api.get("/health?book=absent"),
        api.get("/outline?book=absent"),
    ]
    assert [reply.status_code for reply in replies] == [404] * 5
    assert api.get("/outline?book=../x").status_code == 422


def test_the_only_book_needs_no_name_and_one_of_several_does(serve, monkeypatch):
    monkeypatch.setattr(live, "POINTER_SECONDS", 0)
    publish_pottery(ports := keyless_ports())
    api = serve(ports, published=False)
    assert api.ask(KILNS)["book"] == "pottery"
    publish_pottery(ports, "glazes", "https://glazes.example/")
    refused = api.post("/ask", json={"question": KILNS})
    assert (refused.status_code, "glazes, pottery" in refused.text) == (422, True)
    assert api.get("/health").status_code == 200


def test_the_books_and_their_outlines_are_listed(two_books):
    _, api = two_books
    listed = api.get("/books").json()["books"]
    assert [book["id"] for book in listed] == ["default", "pottery"]
    assert listed[1] == {"id": "pottery", "title": "Pots", "language": "en"}
    assert api.get("/outline?book=pottery").json()["starters"] == ["What is a kiln?"]
    first, *rest = api.get("/outline").json()["pages"]
    assert [page["path"] for page in rest] == ["02-control.md", "03-models.md"]
    assert first["headings"][0] == {"text": "1.1 Fuses", "level": 2, "url": "https://book.example/power#11-fuses"}


def test_each_book_has_its_own_log_and_conversations(either_state, two_books):
    ports, api = two_books
    pots = api.ask(KILNS, book="pottery")
    assert api.ask(FUSE, session_id=pots["session_id"])["session_id"] != pots["session_id"]
    assert api.get(f"/sessions/{pots['session_id']}").json()["book"] == "pottery"
    api.post("/feedback", json={"answer_id": pots["answer_id"], "helpful": False})
    logs = [list(read_log(for_book(ports, book).state)) for book in ("default", "pottery")]
    assert [[(entry.question, entry.helpful) for entry in log] for log in logs] == [[(FUSE, None)], [(KILNS, False)]]


def test_the_books_share_the_budget_but_not_their_cached_answers(serve, windows):
    publish_pottery(ports := paid_ports(daily_answers=1))
    api = serve(ports)
    assert api.ask(FUSE)["status"] == "answered"
    other = api.ask(FUSE, book="pottery")
    assert (other["status"], "budget" in other["degraded"]) == ("not_found", True)


def test_a_token_opens_only_the_books_that_it_names(serve):
    publish_pottery(ports := keyless_ports(token_secret=SECRET))
    api, headers = serve(ports), bearer(site_token(books=["pottery"]))
    assert [book["id"] for book in api.get("/books", headers=headers).json()["books"]] == ["pottery"]
    assert api.get("/outline", headers=headers).json()["book"] == "pottery"
    for query in ({"book": "default"}, {"book": "absent"}, {"page_url": "https://book.example/power"}):
        assert api.get("/outline", params=query, headers=headers).status_code == 401


def test_a_session_withholds_the_answers_of_a_replaced_edition(serve, monkeypatch):
    monkeypatch.setattr(live, "POINTER_SECONDS", 0)
    api = serve(ports := keyless_ports())
    session = api.ask(FUSE)["session_id"]
    publish_book(ports, fuse="2 A")
    api.ask(FUSE, session_id=session)
    old, new = api.get(f"/sessions/{session}").json()["turns"]
    assert (old["question"], old["answer"], old["withheld"]) == (FUSE, "", True)
    assert ("2 A" in new["answer"], new["withheld"]) == (True, False)


def test_python_names_a_book_and_a_scope(fakes, tmp_path):
    (tmp_path / "kilns.md").write_text("# Kilns\n\nA bisque firing is as hot as 1,000 °C.\n")
    askbook.publish(tmp_path / "kilns.md", book="pottery")
    assert askbook.ask(KILNS, book="pottery", scope={"within": ["kilns.md"]}, task="answer").book == "pottery"
    with pytest.raises(askbook.AskbookError, match="no book absent"):
        askbook.search(KILNS, book="absent")

"""The tokens that askbook signs itself, and the books that only they open."""

import secrets

import pytest

from askbook.editions.books import for_book
from askbook.serving.assistant import Assistant
from askbook.serving.tokens import mint, signing_key
from tests.api.stage import FUSE, keyless_ports, publish_book
from tests.api.test_sign_in import CODE, SECRET, ask, bearer, site_token

COURSE, OTHER_COURSE = "course-" + "a" * 20, "course-" + "b" * 20


@pytest.mark.parametrize(
    ("settings", "credential"),
    [({}, "none"), ({"access_code": CODE}, CODE), ({"token_secret": SECRET}, site_token())],
    ids=["open", "code", "site"],
)
def test_a_courses_book_opens_only_to_a_token_that_names_it(serve, settings, credential):
    ports = keyless_ports(**settings)
    publish_book(for_book(ports, COURSE))
    api, key = serve(ports), signing_key(ports.state)
    student = mint(key, "ada", 60, [COURSE])
    assert ask(api, student, book=COURSE).json()["status"] == "quoted"
    assert ask(api, student, book="default").status_code == 401

    assert ask(api, credential).json()["book"] == "default"
    assert [book["id"] for book in api.get("/books", headers=bearer(credential)).json()["books"]] == ["default"]
    other, expired = mint(key, "ada", 60, [OTHER_COURSE], [OTHER_COURSE]), mint(key, "ada", -1, [COURSE])
    for refused in (credential, other, expired, mint(secrets.token_hex(), "ada", 60, [COURSE])):
        assert ask(api, refused, book=COURSE).status_code == 401
        assert api.post("/search", json={"query": FUSE, "book": COURSE}, headers=bearer(refused)).status_code == 401
    assert "from your course" in ask(api, expired, book=COURSE).json()["error"]["message"]


def test_only_a_token_with_teaches_makes_an_instructor():
    ports = keyless_ports(token_secret=SECRET)
    key, sign_in = signing_key(ports.state), Assistant(ports).sign_in
    tokens = [mint(key, "ada", 60, ["a"]), mint(key, "bo", 60, [], ["a"]), site_token(teaches=["a"]), site_token()]
    readers = [sign_in("192.0.2.1", token) for token in tokens]
    assert [set(reader.teaches) for reader in readers] == [set(), {"a"}, {"a"}, set()]
    assert all(reader.may_read("a") for reader in readers)
    # The site's "ada" is not askbook's.
    assert len({reader.id for reader in readers}) == 3

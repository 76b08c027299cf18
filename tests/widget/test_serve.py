"""The widget with the real API: `askbook serve` on the example book, and a site on another origin."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from click.testing import CliRunner
from playwright.sync_api import expect

from askbook.api import server
from askbook.cli.main import main
from askbook.models.answers import NOT_FOUND
from tests.api.serving import serving
from tests.fakes.models import HashEmbedder, OverlapReranker
from tests.widget.stage import lit_text

BOOK = Path(__file__).parents[2] / "examples/book"
QUESTION = "What is the matrix that maps joint velocities to the velocity of the end effector?"


@pytest.fixture
def serve(monkeypatch):
    """Runs the command with instant models, up to where it would block, and then serves on a thread."""
    monkeypatch.setattr("askbook.adapters.providers.local.search.LocalEmbedder", HashEmbedder)
    monkeypatch.setattr("askbook.adapters.providers.local.search.LocalReranker", OverlapReranker)
    apps = []
    monkeypatch.setattr(server, "run", lambda ports, host, _, show, __: apps.append(server.make_app(ports, host, show)))

    @contextmanager
    def serve(*arguments):
        result = CliRunner().invoke(main, ["serve", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        with serving(apps.pop()) as url:
            yield url

    return serve


def test_a_newcomer_asks_follows_the_citation_and_sees_the_sentence(serve, reader):
    with serve(BOOK) as url:
        reader.page.goto(url)
        turn = reader.ask(question=QUESTION)
        turn.locator("p", has_text="The Jacobian is the matrix").get_by_role("link").click()
        reader.page.wait_for_url("**/read/03-kinematics.md*")
        assert lit_text(reader.page).startswith("The Jacobian is the matrix that maps")
        expect(reader.page.locator("main .katex-display").first).to_be_visible()
        expect(reader.panel).to_contain_text("Section 3.3")
        assert Axe().run(reader.page).response["violations"] == []


def test_a_site_on_another_origin_can_ask_rate_and_forget(serve, reader):
    with serve(BOOK), serve() as url:
        reader.visit(script=f"{url}/widget.js")
        expect(reader.ask(question=QUESTION).locator(".katex").first).to_be_visible()
        reader.button("Helpful").click()
        expect(reader.panel).to_contain_text("Thank you.")
        with reader.page.expect_request(lambda request: request.method == "POST") as asked:
            reader.ask(question="Why?")
        session = f"{url}/sessions/{asked.value.post_data_json['session_id']}"
        assert reader.page.request.get(session).status == 200
        reader.button("New chat").click()
        reader.wait_until(lambda: reader.page.request.get(session).status == 404)
        expect(reader.ask(question="How do I bake sourdough bread?")).to_contain_text(NOT_FOUND)


def test_an_enrolled_reader_signs_in_narrows_the_scope_and_studies(serve, reader, monkeypatch):
    monkeypatch.setenv("ASKBOOK_ACCESS_CODE", "robots-2027")
    with serve(BOOK), serve() as url:
        reader.visit(script=f"{url}/widget.js", attributes=f'data-page-url="{url}/kinematics"')
        reader.open()
        reader.page.get_by_label("Class code").fill("robots-2027")
        reader.button("Sign in").click()
        reader.button("Summarise this page").click()
        expect(reader.panel.locator(".answer")).to_contain_text("Inverse Kinematics")
        # The chapter has no review questions, and with no model none is made up.
        reader.button("Quiz me").click()
        expect(reader.panel.locator(".notice")).to_contain_text("model")
        expect(reader.button("Quiz me")).to_be_hidden()
        reader.choose_scope("These chapters", "Chapter 4")
        expect(reader.ask(question="What is integral windup?").locator(".label").first).to_contain_text("Chapter 4")
        expect(reader.ask(question=QUESTION)).not_to_contain_text("Section 3.3")


def test_two_books_that_only_their_addresses_tell_apart_have_a_chat_each(serve, reader):
    for name in ("arms", "eyes"):
        arguments = ["ingest", str(BOOK), "--book", name, "--base-url", f"{reader.site.url}/{name}/"]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    with serve() as url:
        for name, asked in (("arms", ["arms?"]), ("eyes", ["eyes?"]), ("arms", ["arms?", "arms?"])):
            reader.visit(f"/{name}/kinematics", script=f"{url}/widget.js")
            reader.ask(question=f"{name}?")
            expect(reader.panel.locator(".turn:has(.answer) .question")).to_have_text(asked)


def test_a_missing_source_is_explained_and_nothing_is_stored(tmp_path, home):
    result = CliRunner().invoke(main, ["serve", str(tmp_path / "nowhere")])
    assert result.exit_code == 1
    assert "There is no folder or file" in result.stderr
    assert not home.exists()

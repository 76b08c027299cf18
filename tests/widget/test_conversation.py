"""The conversation lasts as long as the server's session."""

from playwright.sync_api import expect


def test_it_survives_navigation_and_reloads_without_taking_the_focus(reader):
    reader.ask(question="First?")
    reader.page.evaluate("history.pushState({}, '', '/routed'); document.body = document.createElement('body')")
    reader.ask(question="Second?")
    assert reader.asked()[1]["page_url"].endswith("/routed")
    reader.visit("/other")
    expect(reader.panel.get_by_role("heading", level=3)).to_have_text(["First?", "Second?"])
    expect(reader.box).not_to_be_focused()
    reader.ask()
    assert reader.asked()[2]["session_id"] == "s1"


def test_it_ends_after_thirty_idle_minutes(reader):
    reader.page.clock.set_fixed_time(0)
    reader.ask()
    reader.page.clock.set_fixed_time(29 * 60)
    reader.page.reload()
    expect(reader.page.locator(".turn")).to_have_count(1)
    reader.page.clock.set_fixed_time(31 * 60)
    reader.ask(question="Later?")
    expect(reader.panel.get_by_role("heading", level=3)).to_have_text(["Later?"])
    assert "session_id" not in reader.asked()[1]
    reader.page.clock.set_fixed_time(62 * 60)
    reader.page.reload()
    expect(reader.panel).to_contain_text("What would you like to know?", use_inner_text=True)
    assert "Later?" not in reader.page.evaluate("JSON.stringify(sessionStorage)")


def test_new_chat_deletes_it_here_and_on_the_server(reader):
    reader.ask(question="Private?")
    reader.button("New chat").click()
    expect(reader.page.locator(".turn")).to_have_count(0)
    reader.wait_until(lambda: reader.api.sent("DELETE", "/sessions/s1"))
    assert "Private?" not in reader.page.evaluate("JSON.stringify(sessionStorage)")
    reader.ask()
    assert "session_id" not in reader.asked()[1]


def test_an_answer_that_arrives_after_new_chat_is_deleted_too(reader):
    reader.api.gate.clear()
    reader.send("Private?")
    reader.wait_until(reader.asked)
    reader.button("New chat").click()
    reader.api.gate.set()
    reader.wait_until(lambda: reader.api.sent("DELETE", "/sessions/s1"))
    expect(reader.page.locator(".turn")).to_have_count(0)


def test_a_question_cut_off_by_a_reload_can_be_retried(reader):
    reader.api.gate.clear()
    reader.send("Slow?")
    reader.page.reload()
    reader.api.gate.set()
    reader.button("Try again").click()
    expect(reader.page.locator(".turn")).to_contain_text("Slow?Joint angles fix")


def test_it_works_where_storage_is_refused(reader):
    refuse = "Object.defineProperty(window, 'sessionStorage', { get() { throw new Error('denied') } })"
    reader.visit(head=f"<script>{refuse}</script>")
    reader.ask()
    reader.ask()
    expect(reader.page.locator(".answer")).to_have_count(2)
    assert reader.asked()[1]["session_id"] == "s1"


def test_new_chat_while_offline_deletes_the_session_once_the_connection_is_back(reader):
    reader.ask()
    reader.page.context.set_offline(True)
    with reader.page.expect_event("requestfailed", lambda request: request.method == "DELETE"):
        reader.button("New chat").click()
    expect(reader.page.locator(".turn")).to_have_count(0)
    reader.page.context.set_offline(False)
    reader.wait_until(lambda: reader.api.sent("DELETE", "/sessions/s1"))
    reader.page.wait_for_function("!JSON.stringify(localStorage).includes('s1')")


def test_a_half_typed_question_outlasts_a_citation_and_escape_still_closes(reader):
    reader.publish("/kinematics")
    turn = reader.ask()
    reader.box.fill("And what ab")
    turn.locator("a.number").click()
    reader.page.wait_for_url("**/kinematics*")
    expect(reader.box).to_have_value("And what ab")
    reader.page.keyboard.press("Escape")
    expect(reader.panel).to_be_hidden()

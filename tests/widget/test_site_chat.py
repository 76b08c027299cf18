"""The chat as a student meets it, on a Docusaurus build."""

import pytest
from playwright.sync_api import expect

from tests.widget.stage import PHONE, QUIZ, SENTENCE, Stream, answer, citation, claim, not_found


def go_by_menu(reader, title):
    reader.page.locator(".menu__link", has_text=title).click()
    expect(reader.page.locator("article h1")).to_contain_text(title)


@pytest.mark.parametrize("loads_page", [False, True], ids=["routed", "loaded"])
def test_two_books_on_one_site_have_a_chat_a_draft_and_a_quiz_each(reader, chapters, loads_page):
    def go(name):
        reader.page.goto(chapters[name]) if loads_page else go_by_menu(reader, name.title())

    reader.api.book_at = lambda page_url: "arms" if "kinematics" in page_url else "eyes"
    reader.api.outline["pages"] = []
    questions = reader.panel.locator(".question")
    reader.page.goto(chapters["kinematics"], wait_until="networkidle")
    reader.ask((200, {**QUIZ[1], "book": "arms"}, {}), "Arms?").locator(".choice").first.click()
    reader.box.fill("Half about arms")
    go("sensors")
    expect(questions).to_have_count(0)
    expect(reader.box).to_have_value("")
    expect(reader.button("Quiz me")).to_be_visible()
    expect(reader.button("Continue the quiz")).to_be_hidden()
    reader.ask(answer("Eyes.", book="eyes", session_id="s2"), "Eyes?")
    go("kinematics")
    expect(questions).to_have_text(["Arms?"])
    expect(reader.box).to_have_value("Half about arms")
    reader.ask()
    assert [sent.get("session_id") for sent in reader.asked()] == [None, None, "s1"]


def test_a_question_asked_before_the_pages_book_is_known_goes_to_that_books_chat(reader, chapters):
    reader.api.book_at = lambda page_url: "arms" if "kinematics" in page_url else "eyes"
    reader.page.goto(chapters["kinematics"])
    reader.ask(answer("Arms.", book="arms"), "Arms?")
    reader.button("Close").click()
    reader.page.goto(chapters["sensors"] + "?askbook=Eyes?")
    expect(reader.panel.locator(".turn:has(.answer) .question")).to_have_text(["Eyes?"])
    assert "session_id" not in reader.asked()[1]
    reader.page.goto(chapters["kinematics"])
    expect(reader.panel.locator(".question")).to_have_text(["Arms?"])


def test_up_to_holds_on_later_pages_and_only_this_page_follows_the_reader(reader, chapters):
    reader.page.goto(chapters["control"], wait_until="networkidle")
    reader.choose_scope("Up to where I have read")
    reader.panel.get_by_role("combobox").select_option("sensors.md")
    assert reader.scope_of_next_question() == {"up_to": "sensors.md"}
    go_by_menu(reader, "Exercises")
    assert reader.scope_of_next_question() == {"up_to": "sensors.md"}
    reader.choose_scope("Only this page")
    assert reader.scope_of_next_question() == {"within": ["exercises.md"]}
    go_by_menu(reader, "Kinematics")
    assert reader.scope_of_next_question() == {"within": ["kinematics.md"]}
    reader.button("Answer from: Only this page").click()
    expect(reader.panel.get_by_label("Only this page")).to_be_checked()


def test_a_double_click_sends_and_stop_keeps_the_checked_claims(reader, chapters):
    stream = Stream()
    reader.api.replies.append(stream.reply)
    reader.page.goto(chapters["kinematics"])
    reader.open()
    reader.box.fill("Why?")
    reader.button("Send").dblclick(delay=60)
    stream.claim("Half.")
    expect(reader.panel.locator(".partial")).to_contain_text("Half.")
    reader.page.wait_for_timeout(500)
    with reader.page.expect_event("requestfailed", lambda request: request.url.endswith("/ask")):
        reader.button("Stop").click()
    expect(reader.box).to_be_focused()
    reader.page.reload()
    expect(reader.panel.locator(".turn")).to_have_text("Why?Half.\u20601 You stopped this answer.Try again")
    assert len(reader.asked()) == 1
    stream.end()


def test_study_buttons_stay_after_a_turn_and_an_exercises_page_offers_only_a_hint(reader, chapters):
    chips = reader.panel.locator(".chip")
    reader.page.goto(chapters["kinematics"], wait_until="networkidle")
    reader.ask()
    expect(chips).to_have_text(["Summarise this page", "Quiz me"])
    chips.first.click()
    expect(reader.panel.locator(".answer")).to_have_count(2)
    go_by_menu(reader, "Exercises")
    expect(chips).to_have_text(["Give me a hint"])
    reader.api.replies.append(answer("Start from the weight.", task="hint"))
    chips.click()
    expect(reader.button("Another hint, please")).to_be_visible()
    assert [sent.get("task") for sent in reader.asked()] == [None, "summary", "hint"]


def test_with_no_model_a_quiz_that_the_page_lacks_is_explained_and_not_offered_again(reader, chapters):
    reader.api.outline["has_model"] = False
    reader.api.replies.append(not_found(task="quiz", notice="This page has no review questions."))
    reader.page.goto(chapters["kinematics"], wait_until="networkidle")
    reader.open()
    reader.button("Quiz me").click()
    expect(reader.panel.locator(".answer")).to_contain_text("This page has no review questions.")
    expect(reader.button("Quiz me")).to_be_hidden()
    go_by_menu(reader, "Sensors")
    expect(reader.button("Quiz me")).to_be_visible()


def test_every_empty_chat_says_that_questions_are_logged_if_they_are(reader, chapters):
    logged = reader.panel.get_by_text("Questions are logged")
    reader.api.outline["logs_questions"] = False
    reader.page.goto(chapters["kinematics"])
    reader.open()
    expect(reader.button("Quiz me")).to_be_visible()
    expect(logged).to_be_hidden()
    reader.api.outline["logs_questions"] = True
    reader.page.reload()
    reader.ask()
    reader.button("New chat").click()
    expect(logged).to_be_in_viewport()


@pytest.mark.parametrize("device", [PHONE], ids=["phone"])
def test_on_a_phone_citation_numbers_are_big_enough_and_a_long_formula_shows_that_it_scrolls(reader, chapters):
    reader.page.goto(chapters["sensors"])
    claims = claim(SENTENCE, (1, 2)), f"$$\n\\frac{{{'x + ' * 30}1}}{{2}}\n$$"
    turn = reader.ask(answer(*claims, citations=[citation(), citation(2)]))
    expect(turn.locator(".katex-display")).to_be_visible()
    sizes = turn.locator("a.number").evaluate_all("links => links.flatMap(a => [a.offsetWidth, a.offsetHeight])")
    assert min(sizes) >= 24
    formula = turn.locator(".formula .wide")
    assert formula.evaluate("box => box.scrollWidth > box.clientWidth")
    # The shadow at the right edge is drawn until the formula has been scrolled to its end.
    formula.locator(".math").evaluate("math => math.style.opacity = 0")
    box = formula.bounding_box()
    edge = {"x": box["x"] + box["width"] - 10, "y": box["y"], "width": 8, "height": 8}
    assert reader.page.screenshot(clip=edge) != reader.page.screenshot(clip={**edge, "x": box["x"] + 100})
    formula.locator(".math").evaluate("math => math.style.opacity = 1")

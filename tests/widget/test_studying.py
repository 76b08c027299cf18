"""The chips of an empty chat, hints, quizzes, and the files that a reader saves."""

import csv

from markdown_it import MarkdownIt
from playwright.sync_api import expect

from askbook.models.answers import Claim
from tests.widget.stage import LABEL, QUIZ, SENTENCE, answer, citation, claim, not_found, sections


def saved(reader, button):
    with reader.page.expect_download() as download:
        reader.button(button).click()
    return download.value.path().read_text("utf-8")


def type_answer(reader, text):
    expect(reader.page.get_by_label("Your answer")).to_be_focused()
    reader.page.keyboard.type(f"{text}\n")


def test_an_empty_chat_offers_a_summary_a_quiz_and_the_books_starters(reader):
    reader.api.list_pages(("arms",), ("maps",))
    reader.api.outline["starters"] = ["What is a robot?"]
    reader.open()
    expect(reader.button("What is a robot?")).to_be_visible()
    expect(reader.button("Summarise this page")).to_be_hidden()
    reader.visit("/arms", lang="es")
    expect(reader.page.locator(".starter")).to_be_visible()
    label = reader.page.locator(".chip").first.inner_text()
    reader.button(label).click()
    expect(reader.page.locator(".question")).to_have_text(label)
    expect(reader.page.locator(".answer")).to_be_visible()
    [sent] = reader.asked()
    assert (sent["question"], sent["task"], sent["scope"]) == ("Resume esta página", "summary", {"within": ["arms.md"]})


def test_with_no_model_a_button_that_the_author_renamed_sends_the_words_that_the_server_knows(reader):
    reader.api.outline["has_model"] = False
    reader.visit(attributes="""data-strings='{"quizMe": "Grill me"}'""")
    reader.open()
    reader.button("Grill me").click()
    expect(reader.page.locator(".turn:has(.answer) .question")).to_have_text("Grill me")
    assert [(sent["question"], sent["task"]) for sent in reader.asked()] == [("Quiz me", "quiz")]


def test_places_to_read_are_one_list_of_links(reader):
    cited = [citation(n, "K", f"/chapter-{n}", f"Source: Chapter {n}: K") for n in (1, 2)]
    places = [Claim(text=f"- Chapter {n}: K", citations=(n,)) for n in (1, 2)]
    turn = reader.ask(answer(*places, citations=cited, status="quoted"))
    expect(turn.locator(".answer")).to_have_text("Chapter 1: K Chapter 2: K", use_inner_text=True)
    expect(turn.get_by_role("link", name="Chapter 2: K")).to_have_attribute("href", f"{reader.site.url}/chapter-2")


def test_a_hint_names_each_section_once_and_offers_another(reader):
    turn = reader.ask(answer("Start from the angles.", task="hint", related=sections(LABEL, "Source: Torque")))
    expect(turn.locator(".sections a")).to_have_text(["Torque"])
    reader.button("Another hint, please").click()
    expect(reader.page.locator(".answer")).to_have_count(2)
    assert reader.asked()[1]["task"] == "hint"
    turn = reader.ask(answer("- Torque", status="quoted", task="hint"))
    expect(turn.get_by_role("button", name="Another hint")).to_have_count(0)


def test_a_quiz_by_keyboard_shows_the_deciding_sentence_and_repeats_what_was_missed(reader):
    reader.open()
    assert reader.api.received("GET", "/widget/study.js") == []
    reader.api.replies.append(QUIZ)
    reader.button("Quiz me").click()
    quiz = reader.page.locator(".quiz")
    expect(quiz.get_by_text("What fixes the pose?").locator("xpath=ancestor::div[1]")).to_be_focused()
    for hidden in (SENTENCE, "lidar", "distance"):
        expect(reader.panel).not_to_contain_text(hidden)
    reader.page.keyboard.press("1")
    expect(quiz).to_contain_text("Not quite.")
    expect(quiz.locator("blockquote")).to_have_text(SENTENCE)
    expect(quiz.get_by_role("link", name=LABEL)).to_have_attribute("href", f"{reader.site.url}/kinematics#forward")
    reader.page.keyboard.press("Enter")
    type_answer(reader, " LIDAR.")
    expect(quiz).to_contain_text("Right.")
    reader.page.keyboard.press("Enter")
    expect(quiz).to_contain_text("One that you missed")
    reader.page.keyboard.press("2")
    reader.page.keyboard.press("Enter")
    expect(quiz).to_contain_text("1 of 2 right the first time")
    expect(quiz.get_by_role("link")).to_have_text([LABEL.removeprefix("Source: ")])
    assert len(reader.asked()) == 1


def test_a_quiz_outlasts_the_page_and_the_chat_and_the_reader_marks_other_wordings(reader):
    reader.ask(QUIZ).locator(".choice").last.click()
    reader.button("Next").click()
    reader.visit("/other")
    expect(reader.panel).to_contain_text("Question 2 of 2")
    reader.button("New chat").click()
    reader.button("Continue the quiz").click()
    type_answer(reader, "laser scanner")
    reader.button("I had it").click()
    expect(reader.panel).to_contain_text("2 of 2 right")
    reader.button("New chat").click()
    expect(reader.button("Continue the quiz")).to_be_hidden()


def test_a_quiz_item_that_nothing_checked_is_marked_also_on_its_card(reader):
    first, second = QUIZ[1]["quiz"]
    turn = reader.ask((200, {**QUIZ[1], "quiz": [{**first, "support": "unchecked"}, second]}, {}))
    expect(turn.locator(".badge")).to_have_text("not checked")
    turn.locator(".choice").first.click()
    expect(turn).to_contain_text("could not be checked against its quote")
    reader.button("End the quiz").click()
    assert ["(not checked)" in row for row in saved(reader, "Save as flashcards").splitlines()[2:]] == [True, False]


def test_a_quiz_that_could_not_load_can_be_tried_again(reader):
    reader.api.broken.add("/widget/study.js")
    expect(reader.ask(QUIZ)).to_contain_text("could not be reached")
    reader.api.broken.clear()
    reader.button("Try again").click()
    expect(reader.panel).to_contain_text("Question 1 of 2")


def test_cards_are_one_row_each_with_their_source_and_text_stays_text(reader):
    reader.ask(QUIZ).locator(".choice").first.click()
    reader.button("End the quiz").click()
    expect(reader.panel).to_contain_text("0 of 1 right")
    separator, html, *rows = saved(reader, "Save as flashcards").splitlines()
    assert (separator, html) == ("#separator:tab", "#html:true")
    (first, first_back), (second, second_back) = csv.reader(rows, delimiter="\t")
    assert first == "<div>What fixes the pose?</div><ul><li><div>Mass</div></li><li><div>Angles \\(q\\)</div></li></ul>"
    assert SENTENCE in first_back
    assert second == "<div>=A _____ &#60;b&#62;&#34;measures&#34;&#60;/b&#62;&#9;distance.</div>"
    assert second_back.endswith(f"<a href='{reader.site.url}/sensors#lidar'>Source: Lidar</a>")


def test_the_chat_is_saved_as_markdown_with_links_and_no_markup_of_the_readers(reader):
    doubtful = Claim(text="Use <i>it</i> as `a<b`, [see](/x).", citations=(1,), uncertain=True)
    reader.ask(answer(doubtful, "```c\nint a;\n```"), "Is *p <b>?")
    reader.ask(answer(claim("It is 3.", support="unchecked", kind="worked"), closest=True), "Mine?")
    reader.ask(not_found(), "Pizza?")
    page = MarkdownIt().render(saved(reader, "Save the chat as Markdown"))
    link = f'<a href="{reader.site.url}/kinematics#forward">'
    assert "<h2>Is *p &lt;b&gt;?</h2>" in page
    assert f"Use &lt;i&gt;it&lt;/i&gt; as <code>a&lt;b</code>, [see](/x). {link}[1]</a> (uncertain)" in page
    assert f"may not answer your question</p>\n<p>It is 3. {link}[1]</a> (Worked from [1]) (not checked)" in page
    assert '<code class="language-c">int a;\n</code>' in page
    assert f"{link}{LABEL}</a></p>\n<blockquote>\n<p>{SENTENCE}" in page
    assert page.endswith("<h2>Pizza?</h2>\n<p>Information not found in the book.</p>\n")

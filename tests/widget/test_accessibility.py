"""axe-core at WCAG 2.2 AA in each state of the widget, and what a screen reader is told."""

import pytest
from playwright.sync_api import expect

from tests.widget.stage import (
    EVERYTHING,
    LABEL,
    QUIZ,
    SENTENCE,
    Stream,
    answer,
    citation,
    claim,
    error,
    not_found,
    sections,
    violations,
)

# Records the text that is put into any live region of the widget. The nearest region around a change decides.
LISTEN = """root => {
  window.heard = [];
  new MutationObserver((changes) => changes.forEach(({ target, addedNodes }) => {
    const region = target.closest?.("[aria-live], [role=log], [role=status], [role=alert]");
    if (region && region.ariaLive != "off") heard.push(...[...addedNodes].map((node) => node.textContent));
  })).observe(root, { childList: true, subtree: true });
}"""


def states_before_a_question(reader):
    reader.page.locator("article p").first.select_text()
    expect(reader.button("Ask about this")).to_be_visible()
    yield "closed, with a selection"
    reader.api.sign_in, reader.api.accepted = ["code", "token"], {"right"}
    reader.button("Ask about this").click()
    code = reader.page.get_by_label("Class code")
    code.fill("wrong")
    code.press("Enter")
    expect(reader.panel).to_contain_text("not accepted")
    yield "signing in"
    code.fill("right")
    code.press("Enter")
    expect(reader.button("Quiz me")).to_be_visible()
    reader.box.fill("x" * 2001)
    yield "empty, with too long a question"
    reader.box.fill("")
    for kind in ("Up to where I have read", "These chapters"):
        reader.choose_scope(kind)
        yield kind
        reader.button("Done").click()


def states_of_a_reply(reader):
    stream = Stream()
    reader.api.replies.append(stream.reply)
    reader.send("Why?")
    stream.sources(LABEL)
    expect(reader.panel).to_contain_text("Reading these")
    yield "reading"
    stream.claim("Half.")
    expect(reader.panel).to_contain_text("Still writing")
    yield "writing"
    reader.button("Stop").click()
    stream.end()
    yield "stopped"
    turn = reader.ask(EVERYTHING)
    expect(turn.locator(".katex-display")).to_be_visible()
    yield "written"
    turn.get_by_role("button", name="Not helpful").click()
    expect(turn.get_by_role("textbox")).to_be_in_viewport()
    yield "commenting"
    many = [citation(n) for n in range(1, 5)]
    replies = {
        "closest": answer(SENTENCE, status="quoted", closest=True, degraded=["generator"]),
        "hint": answer(claim("Look.", (1, 2, 3, 4)), citations=many, task="hint", related=sections("Source: Torque")),
        "refused": not_found(LABEL, contact="ta@example.edu", suggestions=["What is a robot?"]),
        "limited": error(429),
        "rejected": error(422),
        "down": error(503),
    }
    for name, reply in replies.items():
        reader.button("New chat").click()
        reader.ask(reply)
        yield name
    reader.ask(answer("Once.", edition="old"))
    reader.ask(answer("Now."))
    reader.panel.locator(".old").scroll_into_view_if_needed()
    yield "old"


def states_of_a_quiz(reader):
    reader.button("New chat").click()
    choice = reader.ask(QUIZ).locator(".choice").first
    expect(choice).to_be_visible()
    yield "choosing"
    choice.click()
    yield "wrong"
    reader.button("Next").click()
    yield "typing"
    reader.page.get_by_label("Your answer").fill("laser")
    reader.button("Check").click()
    yield "marking"
    reader.button("I had it").click()
    reader.panel.locator(".choice").last.click()
    yield "right"
    reader.button("Next").click()
    yield "score"


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_in_any_state(reader, chapters, theme, width):
    """The theme sets only colours and the width only sizes, so each is tried once."""
    page = reader.page
    page.set_viewport_size({"width": width, "height": 800})
    page.add_init_script(f"localStorage.theme = '{theme}'")
    reader.api.outline["starters"] = ["What is a robot?"]
    page.goto(chapters["sensors"], wait_until="networkidle")
    expect(reader.panel).to_have_css("color-scheme", theme)
    found = {
        state: violations(page, "askbook-widget")
        for states in (states_before_a_question, states_of_a_reply, states_of_a_quiz)
        for state in states(reader)
    }
    assert {state: faults for state, faults in found.items() if faults} == {}


@pytest.mark.parametrize("width", [360, 1280])
def test_axe_sees_into_the_panel(reader, width):
    reader.page.set_viewport_size({"width": width, "height": 800})
    turn = reader.ask()
    turn.locator(".content p").first.evaluate("text => text.style.color = '#ccc'")
    turn.locator(".feedback button").evaluate_all("all => all.forEach(one => one.style.width = '18px')")
    assert {rule for rule, _ in violations(reader.page, "askbook-widget")} == {"color-contrast", "target-size"}


@pytest.mark.parametrize(("theme", "accent"), [("light", "#25c2a0"), ("dark", "navy")])
def test_an_accent_that_is_too_faint_for_its_theme_is_made_readable(reader, theme, accent):
    reader.visit(attributes=f'data-theme="{theme}" data-accent="{accent}"')
    reader.ask(EVERYTHING)
    assert violations(reader.page) == []


def test_a_screen_reader_is_told_of_each_reply_once(reader, chapters):
    page, stream = reader.page, Stream()
    page.goto(chapters["sensors"])
    page.locator("askbook-widget .root").evaluate(LISTEN)
    reader.api.replies.append(stream.reply)
    reader.send("Why?")
    claims = claim("It is $x^2$."), claim("It is cheap.", support="doubtful")
    for each in claims:
        stream.claim(each.text)
    expect(reader.panel.locator("a.number")).to_have_count(2)
    stream.send("answer", answer(*claims)[1])
    stream.end()
    expect(reader.panel.locator(".answer .katex")).to_be_visible()
    reader.ask(error(503))
    told = [words.split(" What is marked")[0].split(" Your question")[0] for words in page.evaluate("heard")]
    assert told == [
        "Searching the book…",
        "It is x^2. It is cheap. uncertain",
        "Searching the book…",
        "The assistant is temporarily unavailable.",
    ]
    reader.button("Close").click()
    page.reload()
    page.locator("askbook-widget .root").evaluate(LISTEN)
    reader.open()
    expect(reader.panel.locator(".answer .katex")).to_be_visible()
    assert page.evaluate("heard") == []

"""Following citations on whole builds, whose own scripts route, scroll, fold and draw math."""

import re

import pytest
from playwright.sync_api import expect

from askbook.text.fragments import link_to_quote
from tests.widget.stage import PHONE, Stream, answer, citation, lit_text, on
from tools.sites import GENERATORS

SOLUTIONS = "A target strictly inside the workspace has two solutions, called elbow-up and elbow-down."
DAMPING = "Damped least squares keeps the joint speeds bounded there, at the price of a small tracking error."


def cited(url, quote, n=1, context=None):
    return citation(n, quote, link_to_quote(url, quote, context or quote))


def section(reader, url, name):
    """Each generator makes its own id for a heading."""
    found = re.search(rf'id="?([\w.-]*{name})[" >]', reader.page.request.get(url).text())
    return f"{url}#{found[1]}"


def visit_and_ask(reader, url, *citations):
    reader.page.goto(url, wait_until="networkidle")
    return reader.ask(answer("Yes.", citations=citations))


def test_the_second_citation_on_a_page_puts_out_the_first(reader, chapters):
    page, url = reader.page, chapters["kinematics"]
    first = "Near a singularity, a slow motion of the hand can demand very high joint speeds."
    turn = visit_and_ask(reader, chapters["sensors"], cited(url, first), cited(url, DAMPING, 2))
    for index, quote in enumerate((first, DAMPING)):
        turn.locator("a.source").nth(index).click()
        reader.wait_until(lambda quote=quote: lit_text(page) == quote)
    browsers_light = "paragraph => getComputedStyle(paragraph, '::target-text').backgroundColor"
    assert page.locator("article p", has_text=first).evaluate(browsers_light) == "rgba(0, 0, 0, 0)"


@pytest.mark.parametrize("how", [{"modifiers": ["Control"]}, {"button": "middle"}], ids=["ctrl", "middle"])
def test_a_new_tab_lights_the_cited_section_though_the_opening_words_come_earlier_too(reader, chapters, how):
    quote = "For the two-link arm, $\\det J$, which is zero when the arm is fully stretched or fully folded."
    turn = visit_and_ask(
        reader, chapters["sensors"], cited(section(reader, chapters["kinematics"], "singularities"), quote)
    )
    with reader.page.context.expect_page() as opened:
        turn.locator("a.source").click(**how)
    tab = opened.value
    tab.bring_to_front()
    tab.wait_for_load_state("networkidle")
    assert re.fullmatch(r"For the two-link arm, det.{,120}fully stretched or fully folded\.", lit_text(tab))
    expect(tab.locator("article p", has_text="A singularity is")).to_be_in_viewport()


@on("docusaurus", "quarto", "vitepress", "furo", "mkdocs")
@pytest.mark.parametrize("with_sentence", [False, True], ids=["alone", "with-sentence"])
def test_a_cited_formula_is_lit(reader, chapters, with_sentence):
    lead = "For the two-link arm, the law of cosines gives the elbow angle:"
    formula = "$$\n\\cos\\theta_2 = \\frac{x^2 + y^2 - l_1^2 - l_2^2}{2 l_1 l_2}\n$$"
    both, url = f"{lead}\n\n{formula}", section(reader, chapters["kinematics"], "inverse-kinematics")
    turn = visit_and_ask(reader, chapters["sensors"], cited(url, both if with_sentence else formula, context=both))
    turn.locator("a.source").click()
    lit = lit_text(reader.page)
    assert lit.startswith(lead) == with_sentence
    assert re.match(r"\W*cos.*x.*y", lit.removeprefix(lead))
    assert "right-hand side" not in lit


@on("docusaurus", "furo", "vitepress")
@pytest.mark.parametrize("start", ["exercises", "sensors"], ids=["same-page", "other-page"])
def test_a_quote_that_starts_in_a_summary_is_unfolded(reader, chapters, start):
    folded, url = "Holding the parcel takes a shoulder torque of about 3.4 newton metres.", chapters["exercises"]
    source = citation(1, f"Solution\n\n{folded}", f"{url}#:~:text=Solution,newton%20metres%2E")
    visit_and_ask(reader, chapters[start], source).locator("a.source").click()
    assert re.fullmatch(f"Solution ?{folded}", lit_text(reader.page))
    reader.page.wait_for_timeout(1000)
    expect(reader.page.locator("details p", has_text=folded).last).to_be_in_viewport(ratio=1)


@on(*GENERATORS)
@pytest.mark.parametrize("start", ["kinematics", "control"], ids=["same-page", "other-page"])
def test_back_returns_to_the_place_in_the_page(reader, chapters, start):
    page = reader.page
    turn = visit_and_ask(
        reader, chapters[start], cited(section(reader, chapters["kinematics"], "singularities"), DAMPING)
    )
    page.evaluate("scrollTo({ top: 300, behavior: 'instant' })")
    turn.locator("a.source").click()
    assert lit_text(page) == DAMPING
    page.wait_for_function("scrollY > 600")
    page.go_back()

    def is_back():
        return (page.url, page.evaluate("scrollY")) == (chapters[start], pytest.approx(300, abs=3))

    page.wait_for_url(chapters[start])
    reader.wait_until(is_back)
    page.wait_for_timeout(1000)  # The site's scripts and the widget's have time to scroll away again.
    reader.wait_until(is_back)


@pytest.mark.parametrize("device", [{"viewport": {"width": 1280, "height": 800}}, PHONE], ids=["wide", "phone"])
def test_an_old_answers_citation_keeps_the_place_in_the_chat(reader, chapters):
    visit_and_ask(reader, chapters["sensors"], cited(chapters["control"], "PID"))
    reader.ask(answer("Two.", citations=[cited(chapters["kinematics"], SOLUTIONS)]), "How many solutions?")
    for _ in range(3):
        reader.ask()
    source = reader.panel.locator("a.source", has_text=SOLUTIONS)
    source.evaluate("link => link.scrollIntoView({ block: 'center' })")
    height = source.evaluate("link => link.getBoundingClientRect().top")
    source.click()
    assert lit_text(reader.page) == SOLUTIONS
    reader.page.evaluate("askbook.open()")
    expect(source).to_be_in_viewport()
    below_top = "link => link.getBoundingClientRect().top - visualViewport.offsetTop"
    assert source.evaluate(below_top) == pytest.approx(height, abs=2)


def test_a_citation_followed_while_the_answer_streams_keeps_the_claims_and_gets_the_rest(reader, chapters):
    cut_off, resumed, source = Stream(), Stream(), cited(chapters["kinematics"], SOLUTIONS)
    reader.api.replies += [cut_off.reply, resumed.reply]
    reader.page.goto(chapters["sensors"])
    reader.send("How many solutions?")
    cut_off.claim("There are two.", source)
    reader.panel.locator("a.number").click()
    assert lit_text(reader.page) == SOLUTIONS
    expect(reader.panel.locator(".partial")).to_contain_text("There are two.")
    resumed.send("answer", answer("There are two.", "Take the nearer.", citations=[source])[1])
    expect(reader.panel.locator(".answer")).to_contain_text("Take the nearer.")
    first, second = reader.asked()
    assert second == {**first, "retry": True}
    cut_off.end()
    resumed.end()

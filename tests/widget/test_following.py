"""Following a citation lights its quote."""

import pytest
from playwright.sync_api import expect

from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.tree import Document
from askbook.reading.sources.limits import Budget
from askbook.settings import Settings
from askbook.text.fragments import link_to_quote
from tests.widget.stage import SENTENCE, answer, citation, lit_text

GAP = '<div style="height: 3000px"></div>'
MATH = '<span class="katex"><math><mi>n</mi></math><span>n</span></span>'
# The book's Markdown, its page, and the words that should be lit.
QUOTES = [
    (
        "Call `rclpy.init()` before you make any node, & then re-use it (100%).",
        "<p>Call <code>rclpy.init()</code> <em>before</em>\nyou make <b>any</b> node, &amp; then re-use it (100%).",
        "Call rclpy.init() before you make any node, & then re-use it (100%).",
    ),
    (
        "An arm that has $n$ joints needs the $n$th motor to be the lightest.",
        f"<p>An arm that has {MATH} joints needs the {MATH}th motor to be the lightest.",
        "An arm that has nn joints needs the nnth motor to be the lightest.",
    ),
    (
        "```yaml\narm_controller:\n  - joints:   $six$\n```",
        "<pre><div><b>arm_controller</b>:<br></div><div>  - joints:   $six$<br></div></pre>",
        "arm_controller: - joints: $six$",
    ),
    ("| Wrist fuse rating | 3 A |", "<table><tr><td>Wrist fuse rating <td>3 A</table>", "Wrist fuse rating 3 A"),
    ("2. Don't skip the homing.", "<ol><li>Don’t skip the homing.</ol>", "Don’t skip the homing."),
]


def cite(reader, path, quote=SENTENCE):
    turn = reader.ask(answer("Yes.", citations=[citation(quote=quote, url=link_to_quote(path, quote, quote))]))
    turn.locator("a.source").click()


@pytest.mark.parametrize(("quote", "html", "words"), QUOTES)
def test_the_browser_and_the_widget_both_find_the_quote(reader, quote, html, words):
    reader.site.pages["/plain"] = f"<!doctype html><p>Other words.{GAP}<div id=here>{html}</div>{GAP}"
    reader.visit("/book", body=f"{GAP}<div id=here>{html}</div>{GAP}")
    cite(reader, "/book", quote)
    assert lit_text(reader.page) == words
    expect(reader.page.locator("#here")).to_be_in_viewport()
    cite(reader, "/plain", quote)
    expect(reader.page.locator("#here:target, #here :target")).to_be_in_viewport()


def test_on_the_same_page_it_lights_the_quote_in_its_section_with_no_reload(reader):
    reader.visit("/book/index.html", body=f"<p>{SENTENCE}{GAP}<h2 id=fk>FK</h2><p id=here>{SENTENCE}</p>{GAP}")
    reader.page.evaluate("window.stayed = true")
    for _ in range(2):
        reader.page.evaluate("scrollTo(0, 0)")
        cite(reader, "/book#fk")
        expect(reader.page.locator("#here")).to_be_in_viewport()
    assert reader.page.url.endswith("/book/index.html#fk")
    assert reader.page.evaluate("window.stayed")


def test_the_browsers_earlier_match_gives_way_to_the_cited_section(reader):
    reader.publish("/next", body=f"<p id=early>{SENTENCE}{GAP}<h2 id=fk>FK</h2><p id=here>{SENTENCE}</p>{GAP}")
    cite(reader, "/next#fk")
    reader.page.wait_for_url("**/next*")
    reader.page.wait_for_timeout(600)
    expect(reader.page.locator("#here")).to_be_in_viewport()
    assert reader.page.evaluate("getComputedStyle(early, '::target-text').backgroundColor") == "rgba(0, 0, 0, 0)"


def test_a_short_quote_is_told_from_its_twin_by_the_words_before_it(reader):
    reader.visit(body=f"<p>Why?{GAP}<p id=here>It repeats. Why?</p>")
    url = link_to_quote("/", "Why?", "It repeats. Why?")
    reader.ask(answer("Yes.", citations=[citation(url=url)])).locator("a.number").click()
    assert lit_text(reader.page) == "Why?"
    expect(reader.page.locator("#here")).to_be_in_viewport()


def test_on_another_page_the_chat_stays_and_the_light_outlasts_a_redraw(reader):
    reader.publish("/next", body=f"{GAP}<p id=here>{SENTENCE}</p>")
    cite(reader, "/next")
    expect(reader.page.locator("#here")).to_be_in_viewport()
    expect(reader.panel).to_contain_text("What fixes the pose?")
    reader.page.evaluate("here.outerHTML = here.outerHTML")
    reader.wait_until(lambda: lit_text(reader.page) == SENTENCE)


@pytest.mark.parametrize(
    "hiding",
    [
        "<details><summary>Answer</summary>{}</details>",
        "<div><ul><li role=tab>A<li role=tab onclick='b.hidden = false'>B</ul>"
        "<div><div role=tabpanel>A</div><div role=tabpanel id=b hidden>{}</div></div></div>",
    ],
)
def test_a_folded_quote_is_unfolded(reader, hiding):
    reader.visit(body=hiding.format(f"<p id=here>{SENTENCE}</p>"))
    cite(reader, "/")
    expect(reader.page.locator("#here")).to_be_visible()


def test_words_that_a_slow_script_draws_are_lit_when_they_appear(reader):
    reader.page.clock.install()
    reader.visit(body=f"{GAP}<pre id=here></pre>{GAP}")
    cite(reader, "/")
    reader.page.clock.run_for(10_000)
    reader.page.evaluate("text => here.textContent = text", SENTENCE)
    assert lit_text(reader.page) == SENTENCE
    expect(reader.page.locator("#here")).to_be_in_viewport()


def test_marks_and_reading_aids_do_not_hide_a_quote(reader):
    reader.visit(body="<p><ruby>関節<rp>(</rp><rt>かんせつ</rt></ruby>が動く。<p>كَتَبَ الوَلَدُ الدَّرْسَ")
    for quote, words in {"関節かんせつが動く。": "関節(かんせつが動く。", "كتب الولد الدرس": "كَتَبَ الوَلَدُ الدَّرْسَ"}.items():
        cite(reader, "/", quote)
        assert lit_text(reader.page) == words


@pytest.mark.parametrize(
    "sentence", ["肩のモーターで動く{関節}は速い。", "{関節}は{肩}の{力}で動く。", "{関節}が動く。"]
)
def test_a_sentence_with_ruby_is_lit_from_the_text_that_was_indexed(reader, sentence):
    readings = {"関節": "かんせつ", "肩": "かた", "力": "ちから"}
    marked = sentence.format_map(
        {word: f"<ruby>{word}<rp>（</rp><rt>{kana}</rt></ruby>" for word, kana in readings.items()}
    )
    body = f"<p>腕は長い。</p><p id=here>{marked}</p>"
    document = Document(body, Budget(Settings()))
    quote = blocks_of(document, document.root)[-1].text
    reader.visit(body=body, lang="ja")
    cite(reader, "/", quote)
    assert lit_text(reader.page) == reader.page.locator("#here").text_content()


def test_after_a_republish_the_open_page_is_reloaded_and_old_answers_are_marked(reader):
    old, new = "The arm of this robot can lift two kilograms.", "The arm of this robot can lift three kilograms."
    reader.visit(body=f"<p>{old}")
    cite(reader, "/", old)
    expect(reader.panel).not_to_contain_text("The book has changed")
    reader.publish("/", body=f"<p>{new}")
    reader.api.health["edition"] = "next"
    reply = answer("Three.", citations=[citation(quote=new, url=link_to_quote("/", new, new))], edition="next")
    turn = reader.ask(reply)
    with reader.page.expect_event("load"):
        turn.locator("a.source").click()
    assert lit_text(reader.page) == new
    expect(reader.page.locator(".turn").first).to_contain_text("The book has changed since this answer.")
    expect(turn).not_to_contain_text("The book has changed")


def test_words_that_are_gone_still_lead_to_their_section(reader):
    reader.visit(body=f"{GAP}<h2 id=fk>FK</h2>{GAP}")
    cite(reader, "/#fk")
    expect(reader.page.locator("#fk")).to_be_in_viewport()


@pytest.mark.parametrize(("indent", "stays"), [(0, True), (200, False)])
def test_on_a_tablet_the_panel_stays_unless_it_hides_any_of_the_quote(reader, indent, stays):
    reader.page.set_viewport_size({"width": 900, "height": 800})
    reader.visit(body=f'{GAP}<p style="margin-left: {indent}px">{SENTENCE}</p>{GAP}')
    cite(reader, "/")
    expect(reader.panel).to_be_visible(visible=stays)


def test_on_a_phone_the_panel_makes_way(reader):
    reader.page.set_viewport_size({"width": 375, "height": 667})
    cite(reader, "/")
    assert lit_text(reader.page) == SENTENCE
    expect(reader.panel).to_be_hidden()

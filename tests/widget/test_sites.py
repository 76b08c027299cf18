"""The widget on whole builds, with their own scripts and styles. All but Docusaurus are for `make test-sites`."""

import pytest
from playwright.sync_api import expect

from askbook.text.fragments import link_to_quote
from tests.widget.stage import PHONE, answer, citation, drag_across, lit_text, on, overlap
from tools.sites import GENERATORS

WITH_DARK_THEME = ("docusaurus", "mdbook", "vitepress", "jupyter-book", "furo")
PROSE = "Choose the solution nearest to the current joint angles, so that the arm does not swing suddenly"
CODE = "x = l1 * cos(shoulder) + l2 * cos(shoulder + elbow)"
FOLDED = "Holding the parcel takes a shoulder torque of about 3.4 newton metres."
# Whether the page's own text is uppermost at both ends of every lit line. Code may run on inside its scrolling box.
ALL_LIT_TEXT_SHOWS = """() => {
  const [range] = CSS.highlights.get("askbook-quote") ?? [];
  const block = range?.startContainer.parentElement.closest("pre, p, details");
  const edge = block?.localName == "pre" ? block.getBoundingClientRect().right - 4 : Infinity;
  const lines = [...(range?.getClientRects() ?? [])].filter((line) => line.width > 4 && line.left + 2 < edge);
  return lines.length > 0 && lines.every(({ left, right, top, height }) =>
    [left + 2, Math.min(right - 2, edge)].every((x) => block.contains(document.elementFromPoint(x, top + height / 2))));
}"""


def case(generator, *others):
    return pytest.param(generator, *others, marks=() if generator == "docusaurus" else pytest.mark.sites)


def follow(reader, quote):
    page, width = reader.page, reader.page.viewport_size["width"]
    reader.open()
    page.locator("askbook-widget a.source", has_text=quote).click()
    reader.wait_until(lambda: lit_text(page) == quote)
    page.wait_for_function(ALL_LIT_TEXT_SHOWS)
    expect(reader.panel).to_be_visible(visible=width > 390)
    # On a phone, a site's own formulas may be wider than the window.
    assert width == 390 or page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("generator", "theme"),
    [case(name, "light") for name in GENERATORS] + [case(name, "dark") for name in WITH_DARK_THEME],
)
def test_all_of_a_cited_sentence_shows_at_every_width(reader, chapters, theme):
    reader.page.emulate_media(color_scheme=theme)
    reader.page.add_init_script(f"localStorage.theme = '{theme}'")
    reader.page.goto(chapters["kinematics"])
    quotes = {PROSE: "kinematics", CODE: "kinematics", FOLDED: "exercises"}
    urls = {quote: link_to_quote(chapters[name], quote, quote) for quote, name in quotes.items()}
    reader.ask(answer("Yes.", citations=[citation(n, *cited) for n, cited in enumerate(urls.items(), 1)]))
    expect(reader.panel).to_have_css("color-scheme", theme)
    follow(reader, FOLDED)
    for width in (1920, 1280, 1024, 390):
        reader.page.set_viewport_size({"width": width, "height": 800})
        if width == 390:
            # mdBook folds its sidebar for a phone only as the page loads.
            reader.page.reload()
        follow(reader, CODE)
        follow(reader, PROSE)


@on("docusaurus", "quarto")
def test_a_formula_that_the_mouse_crosses_is_sent_as_tex(reader, chapters):
    reader.page.goto(chapters["kinematics"])
    expect(reader.button("Ask the book")).to_be_visible()
    paragraph = reader.page.locator("p", has_text="The Jacobian is the matrix")
    drag_across(reader.page, paragraph.locator(".katex, math").first)
    reader.button("Ask about this").click()
    reader.ask()
    assert reader.asked()[0]["selected_text"] == "$v = J \\dot{\\theta}$"


@on("vitepress")
def test_a_formula_with_no_tex_is_sent_as_its_symbols_in_order(reader, chapters):
    reader.page.goto(chapters["kinematics"])
    expect(reader.button("Ask the book")).to_be_visible()
    paragraph = reader.page.locator("p", has_text="The Jacobian is the matrix")
    paragraph.scroll_into_view_if_needed()
    paragraph.select_text()
    reader.button("Ask about this").click()
    reader.ask()
    assert "joint torques that produce it, τ=JTF." in reader.asked()[0]["selected_text"]


@on(*GENERATORS)
def test_the_chat_and_its_room_last_through_the_sites_own_navigation(reader, generator, chapters):
    page = reader.page
    page.goto(chapters["exercises"])
    text = page.locator("p", has_text="These exercises build on")
    reader.ask(question="First?")
    assert not overlap(text, reader.panel)
    page.evaluate("window.stayed = true")
    text.get_by_role("link", name="kinematics").click()
    text = page.locator("p", has_text="Kinematics describes motion")
    expect(text).to_be_visible()
    expect(reader.panel).to_be_visible()
    reader.ask(question="Second?")
    expect(reader.panel.get_by_role("heading", level=3)).to_have_text(["First?", "Second?"])
    assert "kinematics" in reader.asked()[1]["page_url"]
    assert page.evaluate("Boolean(window.stayed)") == (generator in ("docusaurus", "vitepress"))
    assert not overlap(text, reader.panel)
    assert text.bounding_box()["width"] > 440


@on(*GENERATORS)
def test_the_panel_covers_none_of_the_text(reader, chapters):
    reader.page.goto(chapters["kinematics"])
    reader.open()
    text = reader.page.locator("p", has_text="Kinematics describes motion")
    for width in (1920, 1024, 1280):
        reader.page.set_viewport_size({"width": width, "height": 800})
        reader.wait_until(lambda: not overlap(text, reader.panel))


@on("quarto", "jupyter-book")
def test_a_menu_that_shrinks_with_the_page_stays_readable_beside_the_panel(reader, chapters):
    reader.page.set_viewport_size({"width": 1024, "height": 800})
    reader.page.goto(chapters["kinematics"])
    reader.open()
    assert reader.page.get_by_role("link", name="Chapter 2: Sensors").first.bounding_box()["width"] > 130
    assert reader.page.locator("p", has_text="Kinematics describes motion").bounding_box()["width"] > 380


@on("docusaurus")
def test_back_to_top_and_the_button_can_both_be_used(reader, chapters):
    page = reader.page
    page.goto(chapters["kinematics"])
    expect(page.locator("html")).to_have_attribute("data-has-hydrated", "true")
    for height in (1200, 900):
        page.evaluate("height => { scrollTo(0, height); return new Promise(requestAnimationFrame) }", height)
    back = page.get_by_role("button", name="Scroll back to top")
    expect(back).to_have_css("opacity", "1")
    assert not overlap(back, reader.button("Ask the book"))
    back.click()
    page.wait_for_function("scrollY == 0")


def is_on_screen(element):
    """On a phone the window grows with the page's widest line, and the screen shows only a part of it."""
    return element.evaluate("""element => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const { offsetLeft: x, offsetTop: y, width, height } = visualViewport;
      return right > left && left > x - 1 && top > y - 1 && right < x + width + 1 && bottom < y + height + 1;
    }""")


@pytest.mark.parametrize("device", [PHONE], ids=["phone"])
@pytest.mark.parametrize("pan", [0, 150])
def test_a_formula_wider_than_the_phone_leaves_the_button_and_panel_on_screen(reader, chapters, pan):
    page = reader.page
    page.goto(chapters["kinematics"])
    page.wait_for_function("innerWidth > visualViewport.width + 100")
    swipe = {"x": 300, "y": 200, "xDistance": -pan, "yDistance": -300, "speed": 3000}
    page.context.new_cdp_session(page).send("Input.synthesizeScrollGesture", swipe)
    page.wait_for_function(f"visualViewport.offsetLeft >= {pan / 2}")
    reader.wait_until(lambda: is_on_screen(reader.button("Ask the book")))
    reader.button("Ask the book").dispatch_event("click")
    reader.ask()
    assert is_on_screen(reader.panel)
    assert is_on_screen(reader.button("Close"))


MENU_BUTTONS = {
    "docusaurus": ".navbar__toggle",
    "mkdocs": ".md-header__button[for=__drawer]",
    "furo": ".nav-overlay-icon",
    "read-the-docs": ".wy-nav-top i",
    "mdbook": "#mdbook-sidebar-toggle",
    "vitepress": ".VPLocalNav .menu",
    # The theme draws two of these, and wires up only the first, which is hidden.
    "jupyter-book": ".primary-toggle",
}


@on(*MENU_BUTTONS)
@pytest.mark.parametrize("device", [PHONE], ids=["phone"])
def test_the_button_gives_way_to_an_open_menu(reader, generator, chapters):
    page, launcher = reader.page, reader.page.locator(".launcher")
    toggle = page.locator(MENU_BUTTONS[generator]).first
    page.goto(chapters["exercises"], wait_until="networkidle")
    expect(launcher).to_be_visible()
    toggle.dispatch_event("click")
    expect(launcher).to_be_hidden()
    if generator in ("mdbook", "read-the-docs"):
        toggle.dispatch_event("click")
    else:
        page.mouse.click(380, 400)
    expect(launcher).to_be_visible()


@on(*GENERATORS)
def test_one_tab_reaches_the_button(reader, chapters):
    reader.page.goto(chapters["kinematics"])
    expect(reader.button("Ask the book")).to_be_visible()
    reader.page.keyboard.press("Tab")
    expect(reader.button("Ask the book")).to_be_focused()

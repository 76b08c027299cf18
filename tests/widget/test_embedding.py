"""The widget as a guest on someone's site: its settings, theme and styles."""

import pytest
from playwright.sync_api import expect

from askbook.widget.assets import asset
from tests.widget.stage import EVERYTHING, LONG, answer

PHONE = {"width": 340, "height": 640}


def test_data_attributes_set_title_accent_position_starters_and_shortcut(reader):
    settings = 'data-title="Tutor" data-accent="gold" data-position="left" data-shortcut="j" data-starters="A? | B, c?"'
    reader.visit(attributes=settings)
    expect(reader.button("Tutor")).to_have_css("background-color", "rgb(255, 215, 0)")
    expect(reader.button("Tutor")).to_have_css("color", "rgb(0, 0, 0)")
    assert reader.button("Tutor").bounding_box()["x"] < 50
    reader.page.keyboard.press("Control+j")
    reader.button("B, c?").click()
    expect(reader.page.get_by_role("dialog", name="Tutor")).to_contain_text("Joint angles fix")
    assert reader.asked()[0]["question"] == "B, c?"


def test_a_wrong_attribute_is_reported_and_replaced(reader):
    with reader.page.expect_console_message(lambda message: 'data-accent="bleu"' in message.text):
        reader.visit(attributes='data-accent="bleu"')
    expect(reader.button("Ask the book")).to_have_css("background-color", "rgb(79, 70, 229)")


def test_the_api_is_beside_the_script_unless_a_self_hosted_copy_names_it(reader):
    reader.visit(script=f"{reader.api.url}/prod/widget.js?v=2")
    reader.ask()
    assert reader.api.sent("POST", "/prod/ask")
    reader.site.pages["/js/copy.js"] = asset("widget.js").body.decode()
    reader.visit(script="/js/copy.js", attributes=f'data-api="{reader.api.url}/stage"')
    expect(reader.ask(answer("$x$")).locator(".katex")).to_be_visible()
    assert reader.api.sent("POST", "/stage/ask")


def test_it_loads_once_and_from_the_head(reader):
    reader.visit(head=f'<script src="{reader.api.url}/widget.js"></script>')
    expect(reader.button("Ask the book")).to_have_count(1)


def test_it_works_under_a_strict_content_security_policy(reader):
    allowed = "; ".join(f"{kind}-src {reader.api.url}" for kind in ("script", "connect", "font"))
    reader.site.headers["Content-Security-Policy"] = (
        f"default-src 'none'; {allowed}; require-trusted-types-for 'script'"
    )
    reader.page.add_init_script(
        "refused = []; addEventListener('securitypolicyviolation', e => refused.push(e.sample))"
    )
    expect(reader.ask(EVERYTHING).locator(".katex").first).to_be_visible()
    expect(reader.panel).to_have_css("position", "fixed")
    assert reader.page.evaluate("refused") == []


@pytest.mark.parametrize(
    ("css", "darken"),
    [
        ("", "document.documentElement.dataset.theme = 'dark'"),
        (".navy { background: hsl(226 23% 11%) }", "document.documentElement.className = 'navy'"),
        ("body { transition: .2s } [x] { background: oklch(.2 0 0) }", "document.body.setAttribute('x', '')"),
        ("</style><style media=none id=s>body { color: #eee }", "s.media = 'all'"),
    ],
)
def test_it_follows_the_sites_theme(reader, css, darken):
    reader.visit(head=f"<style>{css}</style>")
    reader.open()
    expect(reader.panel).to_have_css("color-scheme", "light")
    reader.page.evaluate(darken)
    expect(reader.panel).to_have_css("color-scheme", "dark")


def test_the_systems_theme_counts_only_where_the_site_follows_it(reader):
    reader.page.emulate_media(color_scheme="dark")
    reader.open()
    expect(reader.panel).to_have_css("color-scheme", "light")
    reader.visit(head='<meta name="color-scheme" content="light dark">')
    expect(reader.panel).to_have_css("color-scheme", "dark")
    reader.page.emulate_media(color_scheme="light")
    expect(reader.panel).to_have_css("color-scheme", "light")


def test_styles_stay_apart_both_ways(reader):
    css = "code { background: #000 !important } * { color: red !important; letter-spacing: 9px; font-size: 40px }"
    reader.visit(head=f"<style>{css}</style>", body='<p class="panel">Text</p>')
    code = reader.ask(answer("Use `ros2`.")).locator("code")
    expect(code).to_have_css("letter-spacing", "normal")
    expect(code).to_have_css("background-color", "rgb(244, 245, 247)")
    expect(code).to_have_css("color", "rgb(27, 31, 39)")
    reader.page.evaluate("document.documentElement.dataset.theme = 'dark'")
    expect(code).to_have_css("background-color", "rgb(43, 46, 54)")
    expect(code).to_have_css("color", "rgb(234, 236, 240)")
    expect(reader.page.locator("main p")).to_have_css("position", "static")


def test_on_a_phone_it_fills_the_screen_and_nothing_spills(reader):
    reader.page.set_viewport_size(PHONE)
    expect(reader.ask(EVERYTHING, LONG).locator(".katex-display")).to_be_visible()
    assert reader.panel.bounding_box() == {"x": 0, "y": 0, **PHONE}
    assert reader.panel.evaluate("panel => panel.matches(':modal')")
    assert reader.page.locator(".scroller").evaluate("area => area.scrollWidth - area.clientWidth") == 0

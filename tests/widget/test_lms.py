"""Launches from Open edX's LTI platform, in a frame on another site, with third-party cookies blocked."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from askbook.api.server import make_app
from askbook.editions.books import for_book
from askbook.lti.registry import Platform, add_platform, course_id
from askbook.publishing.pipeline import publish
from tests.api.serving import serving
from tests.api.stage import FUSE, RATING, keyless_ports, write_book
from tests.fakes.openedx import open_edx
from tests.widget.chromium import chromium, find_chromium
from tests.widget.stage import lit_text, skip_unless_in_ci


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        skip_unless_in_ci("browser tests need chromium on PATH")
    with chromium("--test-third-party-cookie-phaseout") as started:
        yield started


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campus")
    ports = keyless_ports(home=folder / "home")
    with serving(make_app(ports)) as tool, open_edx(tool) as port:
        lms = f"http://localhost:{port}"
        addresses = {"auth_url": f"{lms}/auth", "keys_url": f"http://127.0.0.1:{port}/keys"}
        platform = Platform(issuer=lms, client_id="client-1", deployment="1", **addresses)
        add_platform(ports.state, platform)
        publish(str(write_book(folder / "book")), for_book(ports, course_id(platform, "robots-101")))
        yield SimpleNamespace(lms=lms, tool=tool)


def launch(page, campus, query="role=student"):
    page.goto(f"{campus.lms}/course?{query}")
    return page.frame_locator("#tool")


def ask(tool):
    box = tool.locator("askbook-widget textarea")
    box.fill(FUSE)
    box.press("Enter")
    expect(tool.locator(".turn").get_by_text(RATING).first).to_be_visible()


def test_a_student_is_launched_in_a_frame_asks_and_follows_a_citation(page, campus):
    requests = []
    page.on("request", lambda request: requests.append(request))
    tool = launch(page, campus)
    ask(tool)
    tool.locator(".marks a").first.click()
    expect(tool.get_by_role("heading", name="1.1 Fuses")).to_be_visible()
    frame = page.frames[-1]
    assert frame.url.startswith(f"{campus.tool}/read/01-power.md?book=course-")
    assert RATING in lit_text(frame)

    assert frame.evaluate("document.cookie = 'a=1; Secure; SameSite=None', document.cookie.includes('a=1')") is False
    token = next(sent.headers["authorization"] for sent in requests if sent.url.endswith("/ask")).split()[1]
    addresses = [frame.url, *(f"{sent.url.partition('#')[0]} {sent.headers.get('referer')}" for sent in requests)]
    assert not [address for address in addresses if token in address]


def test_the_platforms_storage_carries_a_launch_that_loses_its_cookie(page, campus):
    def authenticate_without_cookies(route):
        page.context.clear_cookies()
        route.continue_()

    page.route("**/auth?*", authenticate_without_cookies)
    ask(launch(page, campus, "role=student&storage=1"))
    expect(launch(page, campus).get_by_text("begun in another browser")).to_be_visible()


def test_a_frame_that_can_keep_nothing_offers_a_new_window(page, campus):
    page.add_init_script("Object.defineProperty(document, 'cookie', { get: () => '', set() {} })")
    with page.context.expect_page() as opened:
        launch(page, campus).get_by_role("button", name="Open in a new window").click()
    ask(opened.value)


def test_an_instructor_is_launched_into_the_instructors_page(page, campus):
    expect(launch(page, campus, "role=instructor").get_by_text("01-power.md").first).to_be_visible()


def test_the_platform_accepts_the_link_that_an_instructor_adds(page, campus):
    tool = launch(page, campus, "role=instructor&message=LtiDeepLinkingRequest")
    expect(tool.get_by_role("link", name="Ask the book")).to_have_attribute("href", f"{campus.tool}/lti/launch")

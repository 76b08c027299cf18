import pytest
from playwright.sync_api import expect

from tests.widget.chromium import chromium, find_chromium
from tests.widget.stage import Api, Reader, Site, listening, skip_unless_in_ci

expect.set_options(timeout=15_000)
# Jupyter Book declares a name twice on every page. Docusaurus fails on a resize while it redraws a listing.
SITES_OWN_FAULTS = ("THEBE_JS_URL", "Cannot destructure property 'scrollWidth'")


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since Playwright keeps an event loop running that other tests would trip over."""
    if not find_chromium():
        skip_unless_in_ci("browser tests need chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        faults = []
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda fault: faults.append(fault))
        yield page
        assert not [fault for fault in faults if not any(known in fault.message for known in SITES_OWN_FAULTS)]


@pytest.fixture
def reader(page):
    with listening(Site()) as site, listening(Api()) as api:
        yield Reader(page, site, api)
        api.gate.set()

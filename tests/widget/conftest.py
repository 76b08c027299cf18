import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.widget.chromium import chromium, find_chromium
from tests.widget.stage import Api, Reader, Site, listening, skip_unless_in_ci
from tools.sites import Unavailable, build

expect.set_options(timeout=60_000)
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
def device():
    """Options for the browser's context. A test may parametrize it."""
    return {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture
def page(browser, device):
    with browser.new_context(**device) as context:
        faults = []
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda fault: faults.append(fault))
        yield page
        assert not [fault for fault in faults if not any(known in fault.message for known in SITES_OWN_FAULTS)]


@pytest.fixture
def reader(page, request):
    with listening(Site()) as site, listening(Api()) as api:
        yield Reader(page, site, api)
        if folder := os.environ.get("SCREENSHOTS"):
            page.context.pages[-1].screenshot(path=Path(folder, re.sub(r"\W+", "-", request.node.name) + ".png"))
        api.gate.set()


@pytest.fixture
def generator():
    """The site generator whose build `chapters` serves. A test may parametrize it."""
    return "docusaurus"


@pytest.fixture
def chapters(generator, reader):
    """Serves a real build with the scripted API beside it, and gives the addresses of its chapters."""
    try:
        folder = reader.api.folder = build(generator)
    except Unavailable as missing:
        skip_unless_in_ci(str(missing))
    found = {name: next(folder.glob(f"*{name}*")) for name in ("sensors", "kinematics", "control", "exercises")}
    urls = {name: f"{reader.api.url}/{path.name}{'/' * path.is_dir()}" for name, path in found.items()}
    reader.api.outline["pages"] = [
        {"path": f"{name}.md", "url": url, "title": name.title(), "place": [], "hints_only": name == "exercises"}
        for name, url in urls.items()
    ]
    return urls

"""Starts the Chromium on PATH so that it can reach nothing but loopback."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

# The headless shell has the same engine and no windows, so a test costs far less in it.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Each test opens a window, whose address bar and spare renderer would cost more than the test.
_COSTLY = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,SpareRendererForSitePerProcess"
# The flag replaces Playwright's own, so this repeats the features that would hold back input or use the network.
_INTRUSIVE = "PaintHolding,HttpsUpgrades,MediaRouter,DialMediaRouteProvider,OptimizationHints,Translate"
_QUIET = [
    f"--disable-features={_COSTLY},{_INTRUSIVE}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=[*_QUIET, *flags])

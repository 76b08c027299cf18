"""Puts a page in a frame on another site."""

from html import escape

SITE = "http://localhost/course"


def framed(page, url):
    """The other site is answered inside the browser, so nothing is asked of the network. Gives the frame."""
    frame = f'<iframe src="{escape(url)}" title="Book" style="width: 96vw; height: 92vh"></iframe>'
    page.route(SITE, lambda route: route.fulfill(content_type="text/html", body=frame))
    page.context.grant_permissions(["local-network-access"])
    page.goto(SITE)
    return page.locator("iframe").element_handle().content_frame()


def block_third_parties(page):
    """As Chrome's setting does: a frame on another site has no cookies, and its storage throws."""
    page.add_init_script(
        """if (window !== top) {
          const denied = { get() { throw new DOMException("Access is denied.", "SecurityError") } };
          Object.defineProperties(window, { localStorage: denied, sessionStorage: denied });
          Object.defineProperty(document, "cookie", { get: () => "", set() {} });
        }"""
    )

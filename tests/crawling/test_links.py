from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbook.crawling.urls import normalise, path_of
from askbook.errors import SourceError
from askbook.ports import Response
from askbook.publishing.inspection import inspect
from askbook.reading.formats.html.styles import MAX_CSS_BYTES
from tests.crawling.support import Reply, crawl, html, paths, reasons, redirect


def test_links_frames_and_refreshes_are_followed_once_each(site):
    site.pages = {
        "/": '<!doctype html><meta http-equiv="Refresh" content="0; url=intro.html">',
        "/intro.html": html("Intro", "a#top", "./a?tab=2", "caf%C3%A9 bar/", "x.png", "x.pdf", "mailto:me", "http://["),
        "/a": html("Arms", "/intro.html") + '<noscript><iframe src="toc.html"></iframe></noscript>',
        "/toc.html": html("Motors", "b", head='<base href="/deep/">'),
        "/deep/b": html("Brakes"),
        "/caf%C3%A9%20bar/": html("Coffee"),
    }

    assert {page.title for page in crawl(site.url).pages} >= {"Intro", "Arms", "Brakes", "Coffee"}
    assert [site.asked.count(path) for path in ("/intro.html", "/a", "/x.png", "/x.pdf")] == [1, 1, 0, 0]


@pytest.mark.parametrize("before", ["<font>" * 900, "<html></html>", "<p><td><li>"])
def test_links_are_found_in_untidy_pages(site, before):
    site.pages = {"/": f"<!doctype html>{before}<A HREF=next>on</A>", "/next": html("Arms")}

    assert "/next" in paths(crawl(site.url))


def test_no_link_or_redirect_leads_out_of_the_site(site, other):
    outside = [other.url, other.url.removeprefix("http:"), "/shop", "../shop", "%2e%2e/shop", "..%2fshop", "/books"]
    site.pages = {
        "/book/": html("Home", "away", "up", *outside),
        "/book/away": redirect(f"{other.url}/book/"),
        "/book/up": redirect("/shop"),
    }

    book = crawl(f"{site.url}/book/")

    assert paths(book) == ["/book/"]
    assert [path for path in site.asked if "shop" in path or "books" in path] == []
    assert reasons(book)["/book/away"] == f"it redirects out of the site, to {other.url}/book/"


def test_a_first_page_that_redirects_elsewhere_names_the_address_to_give(site, other):
    site.pages["/"] = redirect(f"{other.url}/book/")

    with pytest.raises(SourceError, match=f"redirects to {other.url}/book/"):
        crawl(site.url)


@pytest.mark.parametrize("front", [redirect("/book/"), html("Home", "/book/a", "/blog")], ids=["redirect", "page"])
def test_a_folder_may_be_given_without_its_slash(site, front):
    site.pages = {"/book": front, "/book/": html("Home", "a", "/blog"), "/book/a": html("Arms"), "/blog": html("News")}

    assert [page.title for page in crawl(f"{site.url}/book").pages] == ["Home", "Arms"]


def test_a_page_stands_for_its_folder(site):
    site.pages = {"/docs/intro": html("Intro", "arms", "/blog"), "/docs/arms": html("Arms"), "/blog": html("News")}

    assert paths(crawl(f"{site.url}/docs/intro")) == ["/docs/arms", "/docs/intro"]


def test_a_folder_that_is_one_page_of_a_book_gets_a_warning(site):
    site.pages = {"/docs/intro/": html("Intro", "../arms/"), "/docs/arms/": html("Arms")}

    book = crawl(f"{site.url}/docs/intro/")

    assert paths(book) == ["/docs/intro/"]
    assert "top folder" in book.warnings[0]


def test_plain_http_is_followed_to_https_and_never_back(ports):
    pages = {"https://book.example/": html("Home", "http://book.example/a"), "https://book.example/a": html("Arms")}

    def get(url, headers, max_bytes, timeout):
        if url.startswith("http:"):
            assert not url.endswith("/a")
            return Response(308, {"location": url.replace("http:", "https:")}, b"")
        return Response(200 if url in pages else 404, {}, pages.get(url, "").encode())

    ports = ports.replace(fetcher=SimpleNamespace(get=get))

    assert [page.url for page in inspect("http://book.example", ports).book.pages] == list(pages)


def test_redirects_and_canonical_copies_leave_one_page(site, other):
    canonical = f'<link rel="canonical" href="{other.url}/arms/">'
    site.pages = {
        "/": html("Home", "old", "copy", "arms", "arms/", "arms/index.html"),
        "/old": redirect("/arms"),
        "/arms": redirect("/arms/"),
        "/arms/": html("Arms", head=canonical),
        "/arms/index.html": html("Arms", head=canonical),
        "/copy": html("Arms, to print", head=canonical),
    }

    book = crawl(site.url)

    assert paths(book) == ["/", "/arms/"]
    assert reasons(book)["/copy"] == "it is a copy of /arms/"


def test_a_template_that_calls_the_home_page_canonical_loses_no_page(site):
    head = '<link rel="canonical" href="/">'
    site.pages = {"/": html("Home", *"abc", head=head)} | {f"/{name}": html(name, head=head) for name in "abc"}

    assert paths(crawl(site.url)) == ["/", "/a", "/b", "/c"]


def test_a_host_that_answers_everything_does_not_trap_the_crawl(site):
    site.missing = Reply(html("Home", "deeper/"))

    assert paths(crawl(site.url)) == ["/"]


def test_robots_rules_hold_for_links_and_redirects(site):
    site.pages = {
        "/robots.txt": "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: askbook\nDisallow: /private*",
        "/": html("Home", "private/a", "door", "open"),
        "/door": redirect("/private/b"),
        "/open": html("Open"),
    }

    book = crawl(site.url)

    assert paths(book) == ["/", "/open"]
    assert all("robots.txt forbids" in reasons(book)[path] for path in ("/door", "/private/a"))
    assert not any(path.startswith("/private") for path in site.asked)


def test_a_site_closed_by_robots_says_how_to_open_it(site):
    site.pages = {"/robots.txt": "User-agent: *\nDisallow: /", "/": html("Home")}

    with pytest.raises(SourceError, match="User-agent: askbook"):
        crawl(site.url)

    assert set(site.asked) == {"/robots.txt"}


def test_excluded_pages_are_not_downloaded_but_others_lead_to_included_ones(site):
    site.pages = {"/": html("Home", "admin", "menu"), "/menu": html("Menu", "docs/a"), "/docs/a": html("Arms")}
    site.pages["/admin"] = Reply(status=401)

    assert paths(crawl(site.url, exclude="admin", include="docs/")) == ["/docs/a"]


@pytest.mark.parametrize(("header", "meta"), [("; charset=koi8-r", "utf-8"), ("", "koi8-r")])
def test_the_charset_of_the_reply_outranks_the_page(site, header, meta):
    body = html("Motor", head=f'<meta charset="{meta}">', text="Мотор даёт момент.").encode("koi8-r")
    site.pages["/"] = Reply(body, headers={"Content-Type": f"text/html{header}"})

    assert crawl(site.url).pages[0].blocks[1].text == "Мотор даёт момент."


def test_a_base_url_gives_a_preview_its_public_links(site):
    site.pages = {"/preview/": html("Home", "a", "gone"), "/preview/a": html("Arms")}

    book = crawl(f"{site.url}/preview/", base_url="https://book.example/v2")

    assert [page.url for page in book.pages] == ["https://book.example/v2/", "https://book.example/v2/a"]
    assert list(reasons(book)) == ["/v2/gone"]


@given(st.lists(st.sampled_from([*"/\\.a?#%:@ é\ud800", "..", "%2e", "%2F", "%ff", "//", "http:"]), max_size=10))
def test_an_address_has_one_spelling_and_never_steps_up(parts):
    url = normalise("".join(parts), "https://book.example/docs/")

    assert url is None or (normalise(url) == url and ".." not in path_of(url).split("/"))


def test_a_style_sheet_over_the_limit_is_asked_for_once_and_taken_to_hide_a_key(site):
    head = '<link rel="stylesheet" href="/a.css">'
    site.pages = {
        "/book/": html("Home", "cams", head=head),
        "/book/cams": html("Cams", head=head, text='They lift. <span class="solution">Twelve.</span>'),
        "/a.css": " " * (MAX_CSS_BYTES + 1),
    }

    [cams] = [page for page in crawl(f"{site.url}/book/").pages if page.title == "Cams"]
    assert (cams.blocks[-1].text, site.asked.count("/a.css")) == ("They lift.", 1)


def test_the_sites_own_style_sheets_hide_text(site, other):
    head = "".join(f'<link rel="stylesheet" href="{to}">' for to in ("/a.css?v=2", "gone.css", f"{other.url}/b.css"))
    site.pages = {
        "/book/": html("Home", "cams", head=head),
        "/book/cams": html("Cams", head=head, text='They lift. <span class="key">Twelve.</span>'),
        "/a.css": ".key { display: none }",
    }

    [cams] = [page for page in crawl(f"{site.url}/book/").pages if page.title == "Cams"]
    assert (cams.blocks[-1].text, site.asked.count("/a.css")) == ("They lift.", 1)

import gzip
import zipfile

import pytest

from askbook.errors import SourceError
from tests.crawling.support import Reply, crawl, html, paths, reasons, redirect, sitemap


def serve_book(site, top="/"):
    site.pages |= {top: html("Home", "unlisted"), f"{top}a": html("Arms"), f"{top}b/": html("Brakes")}
    site.pages[f"{top}unlisted"] = html("Draft")


def test_a_sitemap_says_which_pages_there_are(site):
    serve_book(site)
    site.pages["/sitemap.xml"] = sitemap(f"{site.url}/a", f"{site.url}/b/", f"{site.url}/gone")

    book = crawl(site.url)

    assert paths(book) == ["/", "/a", "/b/"]
    assert {page.url for page in book.pages} == {f"{site.url}{path}" for path in paths(book)}
    assert reasons(book) == {"/gone": "the site answered 404"}
    assert book.warnings == ()


def test_index_files_gzip_and_a_sitemap_named_by_robots(site):
    serve_book(site)
    index = sitemap(
        f"{site.url}/maps/1.xml.gz", f"{site.url}/maps/2.xml", f"{site.url}/maps/all.xml", kind="sitemapindex"
    )
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url}/maps/all.xml",
        "/maps/all.xml": index,
        "/maps/1.xml.gz": gzip.compress(sitemap(f"{site.url}/a").encode()),
        "/maps/2.xml": sitemap(f"{site.url}/b/"),
    }

    assert paths(crawl(site.url)) == ["/", "/a", "/b/"]
    assert paths(crawl(f"{site.url}/maps/all.xml")) == ["/a", "/b/"]


def test_a_missing_part_of_an_index_fails_the_crawl(site):
    serve_book(site)
    site.pages["/sitemap.xml"] = sitemap(f"{site.url}/part.xml", kind="sitemapindex")

    with pytest.raises(SourceError, match=r"part\.xml, which is missing"):
        crawl(site.url)


@pytest.mark.parametrize(("named", "served"), [("/", "/"), ("/book/", "/book/"), ("/book/", "/"), ("/", "/book/")])
def test_a_placeholder_host_is_read_from_the_site_given(site, other, named, served):
    serve_book(site, served)
    site.pages[f"{served}a"] = html("Arms", head=f'<link rel="canonical" href="{other.url}{named}a">')
    site.pages["/robots.txt"] = f"Sitemap: {other.url}{named}sitemap.xml"
    site.pages[f"{served}sitemap.xml"] = sitemap(f"{other.url}{named}part.xml", kind="sitemapindex")
    site.pages[f"{served}part.xml"] = sitemap(f"{other.url}{named}a", f"{other.url}{named}b/")

    book = crawl(site.url + served)

    assert paths(book) == [served, f"{served}a", f"{served}b/"]
    assert all(page.url.startswith(site.url) for page in book.pages)
    assert other.url in book.warnings[0]


def test_a_host_that_answers_everything_does_not_hide_the_base_path(site, other):
    serve_book(site)
    site.missing = Reply(site.pages["/"])
    site.pages["/sitemap.xml"] = sitemap(f"{other.url}/book/a", f"{other.url}/book/b/")

    assert paths(crawl(site.url)) == ["/", "/a", "/b/"]


def test_listed_pages_outside_the_site_are_not_requested(site, other):
    serve_book(site, "/book/")
    listed = [f"{site.url}/book/a", f"{site.url}/book/b/", f"{site.url}/bookshop/", f"{other.url}/book/unlisted"]
    site.pages["/sitemap.xml"] = sitemap(*listed)

    book = crawl(f"{site.url}/book/")

    assert paths(book) == ["/book/", "/book/a", "/book/b/"]
    assert "/bookshop/" not in site.asked
    assert "other hosts" in book.warnings[0]


@pytest.mark.parametrize("useless", [sitemap(), sitemap("/"), "<urlset><url>", html("Home"), Reply(status=403)])
def test_links_are_followed_when_the_sitemap_is_of_no_use(site, useless):
    serve_book(site)
    site.pages["/sitemap.xml"] = useless

    assert paths(crawl(site.url)) == ["/", "/unlisted"]


def test_a_broken_sitemap_that_was_given_is_an_error(site):
    site.pages["/sitemap.xml"] = "<urlset><url>"

    with pytest.raises(SourceError, match="whole sitemap"):
        crawl(f"{site.url}/sitemap.xml")


def test_entities_in_a_sitemap_are_not_resolved(site, tmp_path):
    serve_book(site)
    (tmp_path / "address").write_text(f"{site.url}/unlisted")
    site.pages["/map.xml"] = (
        f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{(tmp_path / "address").as_uri()}">]>'
        f"<urlset><url><loc>&x;</loc></url><url><loc>{site.url}/a</loc></url></urlset>"
    )

    assert paths(crawl(f"{site.url}/map.xml")) == ["/a"]


def test_a_sitemap_is_not_followed_to_another_host(site, other):
    serve_book(site)
    site.pages |= {path: redirect(other.url + path) for path in ("/robots.txt", "/sitemap.xml")}

    assert paths(crawl(site.url)) == ["/", "/unlisted"]


def test_an_address_may_name_a_book_that_is_one_file(site, tmp_path):
    with zipfile.ZipFile(tmp_path / "book.zip", "w") as archive:
        archive.writestr("arms.md", "# Arms\n\nAn arm has six joints.")
    site.pages = {"/book.zip": (tmp_path / "book.zip").read_bytes(), "/notes.md": "# Notes\n\nOil the gears."}

    assert paths(crawl(f"{site.url}/book.zip")) == ["arms.md"]
    assert [page.title for page in crawl(f"{site.url}/notes.md").pages] == ["Notes"]

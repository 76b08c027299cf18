import gzip
from email.utils import formatdate

import pytest

from askbook.errors import PublishRefused, SourceError, Unavailable
from askbook.evaluation.gate import check_edition
from askbook.publishing.pipeline import publish
from askbook.publishing.run import Job, Request
from tests.crawling.support import FakeSite, Reply, crawl, html, paths, reasons, redirect
from tests.publishing.support import begin, calls_of, live_text, make_ports, pointer

PAGES = [f"/p{number}" for number in range(9)]


@pytest.fixture(autouse=True)
def ten_pages(site):
    site.pages = {"/": html("Home", *PAGES)} | {path: html(f"Topic {path[1:]}") for path in PAGES}


def downloaded(site):
    return {path for path, status in site.log if status == 200}


def test_a_second_crawl_downloads_only_what_changed(site, ports):
    publish(site.url, ports)
    site.log.clear()
    assert publish(site.url, ports).status == "unchanged"
    assert downloaded(site) == set()

    site.pages["/p3"] = html("Topic p3", text="This page explains Topic p3 at some length. The limit is 2 A.")
    assert publish(site.url, ports).embedded == 1
    assert downloaded(site) == {"/p3"}
    assert "2 A" in live_text(ports)


def test_a_date_is_trusted_only_once_its_second_has_passed(site, ports):
    site.etags = False
    site.pages["/p1"] = Reply(html("Old"), headers={"Last-Modified": formatdate(1e9, usegmt=True)})
    site.pages["/p2"] = Reply(html("New"), headers={"Last-Modified": formatdate(4e9, usegmt=True)})
    publish(site.url, ports)
    site.log.clear()

    assert publish(site.url, ports).status == "unchanged"
    assert {("/p1", 304), ("/p2", 200)} <= set(site.log)


def test_an_expired_or_damaged_copy_is_downloaded_again(site, ports):
    publish(site.url, ports)
    expired, damaged, *_ = ports.blobs.sizes("crawl/")
    ports.blobs.delete([expired])
    ports.blobs.put(damaged, ports.blobs.get(damaged)[:-3])

    assert publish(site.url, ports).status == "unchanged"


@pytest.mark.parametrize("status", [404, 410])
def test_only_404_and_410_remove_a_page(site, ports, status):
    publish(site.url, ports)
    site.pages["/p3"] = Reply(status=status)

    assert publish(site.url, ports).pages == 9
    assert "p3" not in live_text(ports)


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Reply(status=500), Unavailable, "/p3 answered 500"),
        (Reply(status=403), SourceError, "/p3 answered 403"),
        (Reply(status=301), SourceError, "/p3 answered 301"),
        (redirect("/p3"), SourceError, "/p3 redirects without end"),
        (redirect("ftp://127.0.0.1/"), PublishRefused, "/p3: it redirects out of the site"),
        (Reply(b"<!doctype html>" + b" " * (1 << 20)), PublishRefused, "/p3: it is larger than 1 MiB"),
        (Reply("<!doctype html>" + "<div>" * 9000 + "deep"), PublishRefused, "/p3: "),
    ],
    ids=["500", "403", "no location", "loop", "off the site", "too large", "unreadable"],
)
def test_a_live_page_that_fails_is_never_dropped(site, reply, error, cause):
    ports = make_ports(max_page_mb=1)
    first = publish(site.url, ports)
    site.pages["/p3"] = reply

    with pytest.raises(error, match=cause):
        publish(site.url, ports)

    assert pointer(ports).live.id == first.edition


def test_a_page_that_hangs_is_given_up_and_asked_for_again(site):
    site.pages = {"/": html("Home", "slow"), "/slow": [Reply(html("Late"), delay=30), html("Prompt")]}

    assert [page.title for page in crawl(site.url, crawl_timeout=0.5).pages] == ["Home", "Prompt"]


def test_passing_faults_are_retried_from_where_the_crawl_was(site, ports, waits):
    site.pages["/p8"] = [Reply(status=503), Reply(status=429, headers={"Retry-After": "50"}), html("Last")]

    assert publish(site.url, ports).pages == 10
    assert site.asked.count("/p0") == 1
    assert waits == [50]


def test_robots_that_cannot_be_read_is_not_taken_as_consent(site):
    site.pages["/robots.txt"] = Reply(status=503)

    with pytest.raises(Unavailable, match=r"robots\.txt answered 503"):
        crawl(site.url)

    assert set(site.asked) == {"/robots.txt"}


def test_a_site_that_is_down_fails_at_once_and_changes_nothing(ports, waits):
    with FakeSite() as closed:
        pass

    with pytest.raises(SourceError, match="cannot be reached"):
        publish(closed.url, ports)

    assert (waits, pointer(ports)) == ([], None)


def test_a_crawl_resumes_across_deadlines(site, ports):
    calls = list(calls_of(Job(ports, out_of_time=lambda: True), begin(ports, Request(source=site.url))))

    assert [name for name, _ in calls].count("plan") == 5
    assert [site.asked.count(path) for path in ("/robots.txt", *PAGES)] == [1] * 10
    assert (calls[-1][1].status, calls[-1][1].pages) == ("published", 10)


@pytest.mark.parametrize("bound", [{"crawl_max_pages": 9}, {"crawl_max_mb": 1}, {"crawl_max_seconds": 1e-6}])
def test_passing_a_bound_fails_the_crawl_and_names_the_setting(site, bound):
    site.pages |= {path: html(path) + " " * 200_000 for path in PAGES}

    with pytest.raises(SourceError, match=f"ASKBOOK_{next(iter(bound)).upper()}"):
        crawl(site.url, **bound)


def test_the_size_limit_is_for_the_unpacked_page(site):
    packed = gzip.compress(html("Huge").encode() + b" " * (2 << 20))
    site.pages["/p0"] = Reply(packed, headers={"Content-Encoding": "gzip", "Content-Type": "text/html"})

    assert "larger than 1 MiB" in reasons(crawl(site.url, max_page_mb=1))["/p0"]


@pytest.mark.parametrize(("robots", "allowed"), [("", {2, 3}), ("User-agent: *\nCrawl-delay: 0.01", {1})])
def test_concurrency_is_bounded(site, robots, allowed):
    site.pages |= {path: Reply(site.pages[path], delay=0.1) for path in PAGES} | {"/robots.txt": robots}

    assert len(paths(crawl(site.url, crawl_concurrency=3))) == 10
    assert site.most_busy in allowed


def test_a_site_may_carry_a_question_file(site, ports):
    site.pages["/askbook-questions.yaml"] = "- question: What does topic p3 explain?\n  contains: [p3 at some length]"

    assert publish(site.url, ports, gate=check_edition).gate.found == 1

import pytest

from tests.reading.books import html_page, paths, read, reasons, texts, urls

BODY = '<h1>Arms</h1><p>Arms have joints.</p><h2 id="size">Size</h2><p>They are long.</p>'
MENU = '<ul><li><a href="a.html">Arms</a><li><a href="b.html">Legs</a></ul>'

# The frame that each generator puts around a page, cut to what tells it apart.
FRAMES = {
    "Docusaurus": '<div id="__docusaurus"><main><div class="theme-doc-markdown">{}</div><div>Edit me</div></main>',
    "mdBook": '<h2>Shortcuts</h2><h1 class="menu-title">Book</h1><main>{}<span class="boring">fn</span></main>',
    "Sphinx": '<div class="related">Up</div><div class="body" role="main">{}</div><div class="sphinxsidebar">Up</div>',
    "MkDocs": '<div class="md-content"><article class="md-content__inner">{}<aside class="md-source-file">2024',
    "Jupyter Book": '<h1>Logo</h1><div id="jb-print-docs-body"><h1>Arms</h1></div><main id="main-content">{}</main>',
    "DocBook": '<div class="navheader"><table><tr><th>Arms</table></div><div class="toc">Contents</div>{}',
    "VitePress": '<div class="VPContent"><div>On this page</div><main><div class="vp-doc">{}</div></main>Next page',
    "Starlight": '<header>Book</header><main><div class="sl-markdown-content">{}</div><footer>Edit</footer></main>',
    "Quarto": '<div id="quarto-sidebar">Book</div><main id="quarto-document-content">{}<p class=quarto-title-meta>Me',
    "bookdown": '<div class="book-body"><h1>Book</h1><div class="page-inner"><section class="normal">{}</section>Next',
    "unknown, with main": "<header><h1>Book</h1></header><main>{}<p>Last updated 2 days ago</p></main><p>© Me</p>",
    "unknown, with divs": f'<div id="header"><h1>Book</h1></div><div class="left">{MENU}</div><div>{{}}</div>'
    '<div><a href="b.html">Next: Legs</a></div><div class="footer">© Me</div>',
    "hand-written": '<form><input></form><p>You are here: <a href="/">Home</a><p>Level: 3{}<p><a rel=next href=b>☞</a>',
    "Texinfo": '<div><p>Next: <a href="b">Legs</a>, Previous: <a href="c">Hips</a>, Up: <a href="d">Top</a></div>{}',
    "with its own contents": '{}<h2>Contents</h2><ul><li><a href="#a">Arms</a><li><a href="#size">Size</a></ul>',
    "laid out in a table": f"<table><tr><td>{MENU}<td>{{}}</table>",
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_only_the_content_is_read(frame):
    [page] = read({"a.html": "<title>Arms | Book</title>" + frame.format(BODY)}).pages
    assert (page.title, texts(page)) == ("Arms", ["Arms have joints.", "Size", "They are long."])


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Arms - Book</title><h2>Arms</h2><p>Text.<h2>More</h2>", "Arms"),
        ("<title>Arms | Book</title><p>Text.<h2>First part</h2>", "Arms"),
        ('<p class="menu-title"><title>A</title><main><h3>Appendix A</h3><p>Text.<h3>More</h3></main>', "Appendix A"),
        ("<p>Text.", "Robot arms"),
    ],
)
def test_the_title_of_a_page_without_an_h1(html, title):
    [page] = read({"02-robot_arms.html": html}).pages
    assert (page.title, page.blocks[0].text, page.blocks[0].level) == (title, title, 1)


def test_a_name_and_a_footer_on_every_page_are_not_its_title_or_text():
    frame = "<h1>My Book</h1><h2>{0}</h2><p>On {0}.</p><p>Wear goggles.</p><p>Copyright 2020 Me.</p>"
    book = read({f"{name}.html": frame.format(name) for name in ("Arms", "Feet", "Legs")})
    assert (book.pages[0].title, texts(book.pages[0])) == ("Arms", ["On Arms.", "Wear goggles."])


def test_a_section_with_the_id_of_a_menu_and_a_list_of_links_in_the_text_are_kept():
    html = f'<h1>T</h1><section id="navigation"><p>Robots plan.</p></section><h2>See also</h2>{MENU}'
    assert texts(read({"a.html": html}).pages[0]) == ["Robots plan.", "See also", "- Arms\n- Legs"]


LINKS = "".join(f'<li><a href="c{number}.html">Chapter about things</a>' for number in range(12))
CLUTTER = {
    "404.html": ("<h1>Oops</h1><p>Nothing is here.", "the 404 page"),
    "search.html": ("<h1>Search</h1><input><p>Please activate JavaScript.", "the search page"),
    "tags/ros.html": ('<h1>1 doc tagged with "ros"</h1><a href="../a.html">All about arms</a>', "a tag page"),
    "genindex.html": ("<h1>Index</h1><p>arm, leg", "an index"),
    "contents.html": (f"<h1>The book</h1><ol>{LINKS}</ol>", "a list of links"),
    "old.html": ('<meta http-equiv="Refresh" content="0; URL=a.html"><p>Wait.', "a redirect"),
    "moved.html": ('<h1>Arms</h1><p>This page has moved <a href="a.html">here</a>.', "a redirect"),
    "blank.html": ('<meta name="robots" content="noindex"><h1>Blank</h1><p>Filler.', "a stub marked noindex"),
    "everything.html": (html_page("Arms") + html_page("Legs"), "it repeats the whole book on one page"),
    "index.html": (html_page("Arms"), "it repeats a.html"),
    "blog.html": (
        '<div id="__docusaurus"><h1>News</h1><p>Hello.',
        "Docusaurus made it as a home, blog, category, tag, search or 404 page",
    ),
}


@pytest.mark.parametrize("name", CLUTTER)
def test_clutter_pages_are_skipped_with_their_reason(name):
    html, reason = CLUTTER[name]
    book = read(
        {"a.html": html_page("Arms"), "b.html": html_page("Legs"), name: html.replace("</main><head></head><main>", "")}
    )
    assert (paths(book), reasons(book)) == (["a.html", "b.html"], {name: reason})


def test_chapters_that_are_only_named_like_clutter_are_kept():
    names = ["search.html", "tags.html", "print.html", "http/404.html", "index.html", "one.html"]
    pages = {name: html_page(f"Topic {name}", f"<p>{name} is explained at some length here.</p>") for name in names}
    assert sorted(paths(read(pages))) == sorted(names)


def test_a_preview_site_with_noindex_everywhere_is_read():
    head = '<meta name="robots" content="noindex">'
    assert len(read({"a.html": html_page("A", head=head), "b.html": html_page("B", head=head)}).pages) == 2


def test_urls_are_spelt_as_the_site_spells_them_but_never_name_its_host():
    def canonical(url):
        return html_page(url, head=f'<link rel="canonical" href="{url}">')

    pages = {
        "docs/arm/index.html": canonical("https://placeholder.example/base/docs/arm"),
        "docs/leg.html": canonical("https://placeholder.example/docs/leg"),
        "docs/toe.html": canonical("https://placeholder.example/"),
        "docs/hip/index.html": canonical("file:///home/me/docs/hip"),
        "Café au lait.HTM": html_page("Café"),
    }
    assert set(urls(read(pages, "https://book.example/b")).values()) == {
        f"https://book.example/b/{route}"
        for route in ("docs/arm", "docs/leg", "docs/toe.html", "docs/hip/", "Caf%C3%A9%20au%20lait.HTM")
    }


def test_sentences_that_open_like_navigation_and_a_quiz_are_kept():
    html = (
        '<h1>T</h1><p>Next, open <a href="b.html">the file</a><p>Up to <a href="c.html">six joints</a>:'
        "<form><p>Which bends?</p><label><input type=radio>Knee</label></form>"
    )
    assert texts(read({"a.html": html}).pages[0]) == [
        "Next, open the file",
        "Up to six joints:",
        "Which bends?",
        "Knee",
    ]

"""What `askbook serve` gives of a built site."""

import pytest

from askbook.preview.book import Preview
from askbook.preview.site import Hidden
from askbook.reading.book import read_book
from askbook.reading.sources.files import open_files
from askbook.settings import Settings
from tests.reading.formats.pdf.pdfs import line, pdf


def html(title, head=""):
    body = f"<main><h1>{title}</h1><p>All about {title}, told at enough length to be a page.</p></main>"
    return f"<!doctype html><html><head>{head}<title>{title}</title></head><body>{body}</body></html>"


def preview_of(folder, contents, **settings):
    for path, content in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Preview(open_files(folder, Settings()), Settings(**settings))


@pytest.fixture
def site(tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/link.txt").symlink_to(tmp_path / "outside.txt")
    head = '<link rel="stylesheet" href="/my%20book/v2/assets/main.css"><link rel="icon" href="/favicon.ico">'
    pages = {"index.html": "Home", "docs/arms/index.html": "Arms", "docs/legs.html": "Legs"}
    files = {path: html(title, head) for path, title in pages.items()}
    return preview_of(tmp_path / "site", {**files, "assets/main.css": "p {}", ".env": "private"})


def test_a_site_is_served_as_it_is_under_its_base_path(site, tmp_path):
    assert site.base_url == "/my%20book/v2/"
    assert site.reply("/").headers["Location"] == site.base_url
    assert site.reply("/my book/v2/assets/main.css").headers["Content-Type"] == "text/css"
    for path in ("docs/legs", "docs/legs.html"):
        assert site.reply(f"/my book/v2/{path}").data == (tmp_path / "site/docs/legs.html").read_bytes()


@pytest.mark.parametrize(("asked", "given"), [("", "/"), ("/docs/arms", "/docs/arms/"), ("/docs/legs/", "/docs/legs")])
def test_a_page_is_moved_to_where_its_relative_links_work(site, asked, given):
    assert site.reply(f"/my book/v2{asked}").headers["Location"] == f"/my%20book/v2{given}"
    assert site.reply(f"/my book/v2{given}").status == 200


@pytest.mark.parametrize(
    "path", ["../outside.txt", "docs/../../outside.txt", "link.txt", ".env", "assets/", "no", "\0"]
)
def test_nothing_outside_the_source_or_hidden_in_it_is_served(site, path):
    assert site.reply(f"/my book/v2/{path}") is None
    assert site.reply(f"/{path}") is None


def test_a_file_is_served_as_it_was_when_the_source_was_opened(site, tmp_path):
    (tmp_path / "site/docs/legs.html").write_text(html("Exams"))
    assert b"All about Legs" in site.reply("/my book/v2/docs/legs").data


def test_a_built_site_gives_its_downloads_as_they_are_and_its_own_404_page(tmp_path):
    notebook = '{"cells": [{"cell_type": "markdown", "source": "# Lab\\nTurn the wrist slowly."}]}'
    downloads = {
        "lab.ipynb": notebook.encode(),
        "notes.txt": b"Oil the knee weekly.",
        "a.pdf": pdf([[line("Hips.", 99)]]),
    }
    preview = preview_of(tmp_path, {"index.html": html("Home"), "404.html": html("Lost"), **downloads})
    assert {name: preview.reply(f"/{name}").data for name in downloads} == downloads
    assert (preview.missing().status, b"All about Lost" in preview.missing().data) == (404, True)


def test_beside_a_demo_in_a_markdown_folder_only_what_a_page_needs_is_served(tmp_path):
    private = {"answers.md": "# Key\n\n42.", "key/a.png": "x", "key/b.html": html("Key"), "marks.csv": "Sam,3"}
    private |= {"draft.md": "---\naskbook: false\n---\n# Draft\n\nLater.", "askbook.toml": ""}
    public = {"demo.html": html("Demo"), "demo.js": "go()", "arm.png": "x"}
    preview = preview_of(
        tmp_path, {"arms.md": "# Arms\n\nArms lift.", **public, **private}, exclude=("answers.md", "key/")
    )
    assert [name for name in (*public, *private) if preview.reply(f"/{name}")] == list(public)


def test_no_file_of_a_site_gives_the_text_of_an_unreleased_page(tmp_path):
    secret = "All about Exams, told at enough length to be a page."
    copies = {
        "search.json": f'{{"text": "Exams\\n{secret}"}}',
        "assets/page.js": f'p("{secret.replace("E", chr(92) + "u0045")}")',
        "print.html": html("Whole book", '<meta name="askbook" content="ignore">').replace(
            "</main>", f"<p>{secret}</p></main>"
        ),
        "_sources/exams.txt": secret,
        "_downloads/book.pdf": "%PDF-",
    }
    others = {"index.html": html("Home"), "assets/main.js": 'menu("Home")'}
    preview = preview_of(tmp_path, {"exams.html": html("Exams"), **copies, **others})
    names = ["exams.html", "exams", *copies, *others]
    assert [name for name in names if preview.reply(f"/{name}", Hidden(frozenset({"exams.html"})))] == list(others)
    assert [name for name in names if preview.reply(f"/{name}")] == names


def test_no_menu_names_an_unreleased_page(tmp_path):
    menu = '<a href="arms.html">Arms</a><a href="cams.html#top"><b>9.</b> Followers</a>'
    prose = '<p>Later we meet <a href="cams.html">other parts</a>.</p><p><a href="cams.html">Next: Cams</a></p></main>'
    trimmed = {
        "toc.js": f"this.innerHTML = '{menu}';",
        "arms.html": html("Arms", '<link rel="next" title="Cams" href="cams.html">').replace("</main>", prose + menu),
    }
    withheld = {
        "titles.js": 'menu(["Arms", "Cams"])',
        "routes.js": 'menu([{label: "Followers", to: "/cams"}])',
        "legs.html": html("Legs", "<script>next('Cams')</script>"),
    }
    preview = preview_of(tmp_path, {"cams.html": html("Cams"), **trimmed, **withheld})
    hidden = Hidden(frozenset({"cams.html"}))
    assert [name for name in withheld if preview.reply(f"/{name}", hidden)] == []
    script, page = (preview.reply(f"/{name}", hidden).data.decode() for name in trimmed)
    assert script == """this.innerHTML = '<a href="arms.html">Arms</a>';"""
    assert "Later we meet other parts." in page
    assert [word for word in ("cams", "followers") if word in page.lower()] == []


@pytest.mark.parametrize(("caption", "path"), [("\n  Cams\n", "cams.html"), ("Part 2: Cams", "index.html")])
def test_a_menu_loses_a_caption_that_names_an_unreleased_page_and_the_page_is_still_served(tmp_path, caption, path):
    label = """ aria-label="Expand sidebar category 'Cams'\""""
    menu = f'<nav><p><span>{caption}</span><button{label}></button></p><p>Limbs</p><a href="arms.html">Arms</a></nav>'
    page = html("Arms", "<script>if (a > b) go(a < c)</script>").replace("<main>", f"{menu}<main>")
    preview = preview_of(tmp_path, {path: html("Cams"), "arms.html": page})
    served = preview.reply("/arms.html", Hidden(frozenset({path})))
    assert served.body == page.replace(caption, "").replace(label, "")


def test_the_pictures_and_downloads_that_only_an_unreleased_page_shows_are_withheld(tmp_path):
    own = '<img src="fig.png" srcset="fig%202.png 2x, /book/img/key.svg 3x"><a href=../key.py>Key</a>'
    logo = '<img src="/book/img/logo.png">'
    pages = {
        "exams/index.html": html("Exams").replace("</main>", f"{own}{logo}</main>"),
        "arms/index.html": html("Arms").replace("</main>", f'<img src="fig.png">{logo}</main>'),
    }
    hidden, shown = ["exams/fig.png", "exams/fig 2.png", "img/key.svg", "key.py"], ["arms/fig.png", "img/logo.png"]
    preview = preview_of(tmp_path, pages | dict.fromkeys([*hidden, *shown], "x"))
    withheld = Hidden(frozenset({"exams/index.html"}))
    assert [name for name in (*hidden, *shown) if preview.reply(f"/book/{name}", withheld)] == shown
    assert all(preview.reply(f"/book/{name}") for name in hidden)


def test_the_base_path_of_a_real_docusaurus_site_is_found(shared):
    files = open_files(shared / "books/physical-ai-a/site", Settings())
    assert Preview(files, Settings()).base_url == "/Physical-AI-Humanoid-Robotics/"


def test_the_configuration_above_a_docs_folder_is_neither_served_nor_included(tmp_path):
    (tmp_path / "docusaurus.config.js").write_text("const key = 'private';")
    path = "askbook-project/docusaurus.config.js"
    pages = {
        "a.md": f'# Arms\n\nArms reach.\n\n--8<-- "{path}"',
        "b.md": "# Legs\n\nLegs walk.",
        "demo.html": html("Demo"),
    }
    preview = preview_of(tmp_path / "docs", pages)
    assert preview.reply("/demo.html").status == 200
    assert preview.reply(f"/{path}") is None
    text = str(read_book(open_files(tmp_path / "docs", Settings()), Settings()).pages)
    assert ("Arms reach." in text, "private" in text) == (True, False)

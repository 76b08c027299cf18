import pytest

from askbook.reading.book import read_book
from askbook.reading.sources.files import open_files, zip_files
from askbook.settings.reading import ReadingSettings
from tests.reading.books import markdown_page as page
from tests.reading.books import paths, read, reasons, texts, urls, zipped

DOCS = {
    "docs/intro.md": page("Intro", "slug: /\nsidebar_position: 1"),
    "docs/02-arms/index.md": page("Arms"),
    "docs/02-arms/01-joints.md": page("Joints"),
    "docs/02-arms/links.mdx": page("Links", "id: bars"),
    "docs/02-arms/hands.md": page("Hands", "slug: grip/hand"),
    "docs/03-legs/03-legs.md": page("Legs"),
    "docs/2024-05-notes.md": page("Notes"),
}
REPOSITORY = {
    "docusaurus.config.ts": "// docs: { path: 'old' }\nexport default {presets: [['classic', {docs: {}}]]}",
    "README.md": page("How to build"),
    "blog/news.md": page("News"),
    "build/docs/index.html": "<h1>Stale</h1><p>Text.",
    "node_modules/x/docs/README.md": page("A package"),
    "docs/draft.md": page("Draft", "draft: true"),
    "docs/_parts/a.md": page("Partial"),
    "docs/askbook-questions.yaml": "- question: Why?",
    "versioned_docs/version-1.0/intro.md": page("Old"),
    "i18n/fr/docusaurus-plugin-content-docs/current/intro.md": page("Bonjour"),
    **DOCS,
}


@pytest.mark.parametrize("root", ["", "website/"])
def test_a_docusaurus_repository_gives_its_docs_at_their_urls(root):
    book = read({root + path: text for path, text in REPOSITORY.items()}, "https://b.example/")
    assert [page.url.removeprefix("https://b.example") for page in book.pages] == [
        "/docs/",
        "/docs/arms/",
        "/docs/arms/joints",
        "/docs/arms/grip/hand",
        "/docs/arms/bars",
        "/docs/legs/",
        "/docs/2024-05-notes",
    ]
    skipped = reasons(book)
    assert skipped[f"{root}docs/draft.md"] == "a draft"
    assert skipped[f"{root}blog/"] == f"outside the book, which is in {root}docs/"
    assert "ASKBOOK_VERSIONS" in skipped[f"{root}versioned_docs/version-1.0/"]
    assert "ASKBOOK_LOCALES" in skipped[f"{root}i18n/fr/"]


def test_settings_bring_in_versions_and_locales():
    found = set(urls(read(REPOSITORY, versions="1.0", locales="*")).values())
    assert {"/docs/1.0/intro", "/fr/docs/intro"} < found


def test_the_configuration_moves_the_docs_and_their_route():
    config = (
        "presets: [['classic', {docs: {path: 'book', routeBasePath: '/'}, blog: {path: 'b'}}]], trailingSlash: true"
    )
    assert urls(read({"docusaurus.config.js": config, "book/a.md": page("A")})) == {"book/a.md": "/a/"}


RELEASED = {**REPOSITORY, "versions.json": '["1.0"]', "versioned_docs/version-1.0/cams.md": page("Cams")}


def test_the_version_that_the_site_serves_is_read_in_its_own_order():
    book = read({**RELEASED, "versioned_sidebars/version-1.0-sidebars.json": '{"book": ["cams", "intro"]}'})
    assert [(page.url, page.version) for page in book.pages] == [("/docs/cams", ""), ("/docs/intro", "")]
    assert "unreleased" in reasons(book)["docs/02-arms/"]


def test_the_unreleased_version_is_read_when_asked_for_or_served():
    assert urls(read(RELEASED, versions="next"))["docs/02-arms/01-joints.md"] == "/docs/next/arms/joints"
    served = {**RELEASED, "docusaurus.config.ts": "docs: {lastVersion: 'current'}"}
    assert urls(read(served))["docs/02-arms/01-joints.md"] == "/docs/arms/joints"


def test_a_pattern_for_the_working_copy_covers_its_releases():
    assert paths(read(RELEASED, exclude="docs/cams.md")) == ["versioned_docs/version-1.0/intro.md"]
    assert len(read(RELEASED, include="docs/").pages) == 2


def test_a_sidebar_gives_the_order_and_the_modules():
    sidebars = """export default {book: ['z', {type: 'category', label: 'Module 1: A', items: ['m/b', 'm/a']},
        {type: 'category', label: 'Module 2: B', items: [{type: 'doc', id: 'c', label: 'Chapter 1: C'}]}]}"""
    docs = {"z": "Welcome", "m/01-a": "Chapter 2: A", "m/b": "Chapter 1: B", "c": "C"}
    book = read(
        {"docusaurus.config.js": "", "sidebars.js": sidebars, **{f"docs/{k}.md": page(v) for k, v in docs.items()}}
    )
    assert [page.place for page in book.pages] == [
        (),
        ("Module 1", "Chapter 1"),
        ("Module 1", "Chapter 2"),
        ("Module 2", "Chapter 1"),
    ]


def test_categories_give_positions_and_labels():
    book = read(
        {
            "a/_category_.json": '{\n\t"label": "Part II",\n\t"position": 2\n}',
            "a/x.md": page("Chapter 1: X"),
            "b/_category_.yml": "label: Part I\nposition: 1",
            "b/y.md": page("Chapter 1: Y"),
        }
    )
    assert [page.place for page in book.pages] == [("Part I", "Chapter 1"), ("Part II", "Chapter 1")]


@pytest.mark.parametrize(("option", "url"), [("", "/01-b/"), ("use_directory_urls: false", "/01-b.html")])
def test_mkdocs(option, url):
    config = f"docs_dir: src\n{option}\nx: !!python/name:a.b\nnav:\n  - z.md\n  - Arms:\n    - '2. B': 01-b.md"
    book = read({"mkdocs.yml": config, "src/01-b.md": page("B"), "src/z.md": page("Z"), "README.md": page("R")})
    assert paths(book) == ["src/z.md", "src/01-b.md"]
    assert (book.pages[1].url, book.pages[1].place) == (url, ("Chapter 2",))


def test_mdbook_numbers_its_summary_and_hides_lines():
    book = read(
        {
            "book.toml": "[book]",
            "src/SUMMARY.md": "# Summary\n\n[Foreword](f.md)\n\n- [B](b.md)\n  - [A](a.md)\n- [C](c/README.md)",
            "src/a.md": "## A\n\n```rust\n{{#include ../x.rs:2:3}}\n```\n\n## More",
            "x.rs": "one\n# hidden\n#[shown]\nfour",
            **{f"src/{name}.md": page(name) for name in ("f", "b", "c/README", "unlisted")},
        }
    )
    assert [(page.url, page.place) for page in book.pages] == [
        ("/f.html", ()),
        ("/b.html", ("Chapter 1",)),
        ("/a.html", ("Chapter 1", "Section 1.1")),
        ("/c/", ("Chapter 2",)),
    ]
    assert (book.pages[2].title, texts(book.pages[2])[0]) == ("A", "```rust\n#[shown]\n```")


@pytest.mark.parametrize(
    ("files", "url"),
    [
        ({"docs/.vitepress/config.mjs": "cleanUrls: true", "docs/g/01-a.md": page("A")}, "/g/01-a"),
        ({"astro.config.mjs": "", "src/content/docs/g/My Page.mdx": page("A")}, "/g/my-page/"),
        ({"_quarto.yml": "book:\n  chapters: [a.qmd]", "a.qmd": page("A"), "b.qmd": page("B")}, "/a.html"),
        ({"_toc.yml": "root: a", "a.md": page("A"), "_build/html/a.html": "<p>Built."}, "/a.html"),
        ({"SUMMARY.md": "* [A](g/a.md)", "g/a.md": page("A")}, "/g/a"),
    ],
)
def test_other_generators(files, url):
    assert list(urls(read(files)).values()) == [url]


def test_docusaurus_is_known_without_its_configuration():
    assert paths(read({"docs/a.md": page("A"), "versioned_docs/version-1/a.md": page("A")})) == ["docs/a.md"]


def test_a_sample_project_or_a_chapter_called_summary_does_not_take_over_the_book():
    files = {"a.md": page("A"), "SUMMARY.md": page("S"), "examples/mkdocs.yml": "", "examples/docs/b.md": page("B")}
    assert paths(read(files)) == ["a.md", "examples/docs/b.md", "SUMMARY.md"]


def test_aliases_in_a_configuration_are_not_followed():
    assert urls(read({"mkdocs.yml": "nav: &nav [a.md, *nav]", "docs/a.md": page("A")})) == {"docs/a.md": "/a/"}


@pytest.mark.parametrize(
    ("option", "is_computed"),
    [
        ("routeBasePath: base", True),
        ("routeBasePath: `/${term}`", True),
        ("routeBasePath: 'a' + b", True),
        ("routeBasePath, id: 'a'", True),
        ("routeBasePath: '/', sidebarPath: path.join(here)", False),
    ],
)
def test_a_route_that_docusaurus_computes_is_reported(option, is_computed):
    book = read({**DOCS, "docusaurus.config.js": f"export default {{presets: [['classic', {{docs: {{{option}}}}}]]}}"})
    assert any("computes `routeBasePath`" in warning for warning in book.warnings) == is_computed


@pytest.mark.parametrize(
    ("above", "base_url", "url"),
    [
        ({"docusaurus.config.ts": ""}, "https://b.example/book/", "https://b.example/book/docs/a"),
        ({"docusaurus.config.ts": ""}, "https://b.example/book/docs", "https://b.example/book/docs/a"),
        ({"docusaurus.config.js": "docs: {routeBasePath: '/'}"}, "https://b.example", "https://b.example/a"),
        ({"docusaurus.config.js": "", "versions.json": '["1.0"]'}, None, "/docs/next/a"),
        ({}, None, "/a"),
    ],
)
def test_a_docs_folder_on_its_own_gets_its_route_from_the_project_above_it(tmp_path, above, base_url, url):
    (tmp_path / "docs").mkdir()
    for path, text in {**above, "docs/a.md": page("A"), "README.md": page("Not the book")}.items():
        (tmp_path / path).write_text(text)
    settings = ReadingSettings()
    files = open_files(tmp_path / "docs", settings)
    uploaded = zip_files(zipped({f"book/{path}": files.read(path) for path in files.sizes}), settings)
    for book in (read_book(files, settings, base_url), read_book(uploaded, settings, base_url)):
        assert (urls(book), book.skipped, book.warnings) == ({"a.md": url}, (), ())


@pytest.mark.parametrize(("base_url", "is_doubtful"), [("https://b.example/", True), ("https://b.example/docs", False)])
def test_a_docs_folder_with_no_project_above_it_says_that_its_links_are_in_doubt(base_url, is_doubtful):
    book = read({"arms/_category_.json": "{}", "arms/a.md": page("A")}, base_url)
    assert any("end --base-url" in warning for warning in book.warnings) == is_doubtful


@pytest.mark.parametrize(
    "configuration",
    [
        {"mkdocs.yml": "exclude_docs: |\n  later/  # Next term.\n"},
        {"mkdocs.yml": "draft_docs: |\n  cams.md\n"},
        {"docs/_toc.yml": "root: gears", "docs/_config.yml": "only_build_toc_files: true"},
        {"docs/_toc.yml": "root: gears", "docs/_config.yml": "exclude_patterns: [_build, later/*]"},
        {"docs/conf.py": "extensions = ['myst_parser']\nexclude_patterns = [\n  # 'gears.md',\n  'later',\n]"},
        {"docs/conf.py": "extensions = ['myst_parser']\nexclude_patterns = ['old[0-9].md', 'later']"},
        {
            "docs/_toc.yml": "root: gears",
            "docs/_config.yml": "exclude_patterns: [_build]\nsphinx: {config: {exclude_patterns: [later/*]}}",
        },
        {"docs/.vitepress/config.js": "export default {srcExclude: ['[ab].md', '**/cams.md']}"},
        {"docs/_quarto.yml": "project:\n  render: ['*.md', '!later/']"},
        {"docs/.vitepress/config.js": "export default {srcExclude: ['**/cams.md']}"},
        {"docusaurus.config.js": "presets: [['classic', {docs: {exclude: ['later/**']}}]]"},
    ],
)
def test_a_page_that_the_generator_is_told_to_leave_out_is_read_only_if_included(configuration):
    files = {"docs/gears.md": "# Gears\n\nThey mesh.", "docs/later/cams.md": "# Cams\n\nThey lift.", **configuration}
    assert paths(read(files)) == ["docs/gears.md"]
    assert len(read(files, include=("*", "docs/later/cams.md")).pages) == 2


def test_a_hidden_solution_directive_is_left_out():
    page = "# Gears\n\nThey mesh.\n\n```{solution} one\n:hidden:\nTwelve.\n```"
    assert "Twelve" not in str(read({"_toc.yml": "root: gears", "gears.md": page}).pages)

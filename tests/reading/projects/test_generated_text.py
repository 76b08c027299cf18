"""Sources give the text and the URLs that their generator would."""

import pytest

from tests.reading.books import markdown_page, of_markdown, read, texts, urls

JUPYTER_BOOK = {"_toc.yml": "root: a", "_config.yml": "parse:\n  myst_substitutions:\n    robot: '*Wren*'"}
TABLE = "| Joint | Limit |\n| --- | --- |\n| Elbow, left | `2.6` |\n| Wrist |  |"


@pytest.mark.parametrize("fence", ["```", ":::"])
@pytest.mark.parametrize(
    "directive",
    [
        "{list-table} Limits\n:header-rows: 1\n\n* - Joint\n  - Limit\n* - Elbow, left\n  - `2.6`\n* - Wrist\n  -",
        '{csv-table} Limits\n:header: "Joint", "Limit"\n\n"Elbow, left", `2.6`\nWrist,',
        "{csv-table} Limits\n---\nheader-rows: 1\ndelim: ;\n---\nJoint;Limit\nElbow, left;`2.6`\nWrist;",
        "{csv-table} Limits\n:file: limits.csv\n:header-rows: 1",
    ],
)
def test_myst_tables_are_tables(fence, directive):
    others = {"limits.csv": 'Joint,Limit\n"Elbow, left",`2.6`\nWrist,\n'}
    assert of_markdown(f"{fence}{directive}\n{fence}\n\nAfter.", others=others) == ["Limits", TABLE, "After."]


@pytest.mark.parametrize(
    ("project", "name", "front_matter"),
    [
        (JUPYTER_BOOK, "a.md", "x: y"),
        ({}, "a.md", "myst:\n  substitutions:\n    robot: Wren"),
        ({}, "a.md", "substitutions:\n  robot: '{{ name }}'\n  name: Wren"),
        ({"conf.py": "extensions = ['myst_parser']\nmyst_substitutions = {\n 'robot': 'Wren',\n}"}, "a.md", "x: y"),
        ({"mkdocs.yml": "extra:\n  robot: Wren"}, "docs/a.md", "x: y"),
    ],
)
def test_a_substitution_is_its_value_except_in_code(project, name, front_matter):
    page = f"---\n{front_matter}\n---\n# A\n\n{{{{ robot }}}} and {{{{other}}}}, not `{{{{ robot }}}}`."
    assert texts(read({**project, name: page}).pages[0]) == ["Wren and {{other}}, not `{{ robot }}`."]


QUARTO = {
    "_quarto.yml": "book:\n  chapters: [index.qmd, arms.qmd, legs.qmd]\n  appendices: [data.qmd]",
    "_variables.yml": "robot:\n  name: Wren",
    "refs.bib": "@book{craig,\n author = {Craig, John and Ann Lee},\n year = 2005}",
    "index.qmd": "# Preface {.unnumbered}\n\nSee @sec-reach, @fig-arm, @tbl-links, [-@eq-reach], @thm-one and @sec-d.",
    "arms.qmd": "# Arms\n\n{{< var robot.name >}} has one.^[It *folds*.] Write `@fig-arm` or {{{< var x >}}}.\n\n"
    "## Reach {#sec-reach}\n\n![The arm](arm.png){#fig-arm}\n\n$$\nr = a + b\n$$ {#eq-reach}\n\n"
    "| a |\n|---|\n| 1 |\n\n: Links {#tbl-links}\n\n::: {#thm-one}\n## Bound\n\nIt is finite [@craig, p. 3].\n:::",
    "legs.qmd": "---\ntitle: Legs\n---\n\nMail a@b.org, as @craig says.\n\n"
    "```{python}\n#| label: fig-gait\n#| fig-cap: A gait\n#| echo: false\nplot()\n```",
    "data.qmd": "# Data {#sec-d}\n\nNone.",
}


def test_a_quarto_book_has_its_variables_numbers_notes_and_citations():
    pages = {page.title: texts(page) for page in read(QUARTO).pages}
    assert pages == {
        "Preface": ["See Section 1.1, Figure 1.1, Table 1.1, 1.1, Theorem 1.1 and Section A."],
        "1 Arms": [
            "Wren has one.¹ Write `@fig-arm` or {{< var x >}}.",
            "1. It folds.",
            "1.1 Reach",
            "Figure 1.1: The arm",
            "$$\nr = a + b\n\\tag{1.1}\n$$",
            "| a |\n| --- |\n| 1 |",
            "Table 1.1: Links",
            "Theorem 1.1 (Bound)\nIt is finite (Craig and Lee 2005, p. 3).",
        ],
        "2 Legs": ["Mail a@b.org, as Craig and Lee (2005) says.", "Figure 2.1: A gait"],
        "Appendix A Data": ["None."],
    }


BOOKDOWN = {
    "_bookdown.yml": "book_filename: robots",
    "index.Rmd": "---\ntitle: Robots\n---\n\n# Preface {-}\n\nSee Chapter \\@ref(legs), Figure \\@ref(fig:arm), "
    "Equation \\@ref(eq:r) and Appendix \\@ref(data).",
    "01-arms.Rmd": "\\mainmatter\n\n# (PART) Bodies {-}\n\n# Robot arms\n\nArms\\index{arm} reach `r 1 + 1` m.\n\n"
    "## Reach\n\n(ref:arm) The robot's *arm*.\n\n```{r arm, echo=FALSE, fig.cap='(ref:arm)'}\nplot(1)\n```\n\n"
    "\\begin{equation}\nr = 1 (\\#eq:r)\n\\end{equation}\n\n# Walking {#legs}\n\n```{block2, type='note'}\nStep.\n```",
    "02-end.Rmd": "# (APPENDIX) Appendix {-}",
    "03-data.Rmd": "# Data\n\nNone.",
    "README.md": markdown_page("Readme"),
}


def test_a_bookdown_book_has_the_pages_and_text_of_its_site():
    book = read(BOOKDOWN)
    assert [(page.url, page.title, page.place) for page in book.pages] == [
        ("/", "Preface", ()),
        ("/robot-arms.html", "Chapter 1 Robot arms", ("Chapter 1",)),
        ("/legs.html", "Chapter 2 Walking", ("Chapter 2",)),
        ("/data.html", "Appendix A Data", ("Appendix A",)),
    ]
    assert [texts(page) for page in book.pages[:3]] == [
        ["See Chapter 2, Figure 1.1, Equation (1.1) and Appendix A."],
        [
            "Arms reach [computed value] m.",
            "1.1 Reach",
            "Figure 1.1: The robot’s arm.",
            "$$\n\\begin{equation}\nr = 1 \\tag{1.1}\n\\end{equation}\n$$",
        ],
        ["Step."],
    ]
    assert book.warnings == ("01-arms.Rmd has values that code computes, which only the built site has.",)


def test_bookdown_may_give_each_section_a_page():
    book = read(BOOKDOWN | {"_output.yml": "bookdown::gitbook:\n  split_by: section"})
    assert list(urls(book).values()) == ["/", "/robot-arms.html", "/reach.html", "/legs.html", "/data.html"]


@pytest.mark.parametrize("config", [{"hugo.toml": "title = 'B'"}, {"config.yaml": "baseURL: /"}, {}])
def test_hugo_pages_have_the_urls_of_their_site(config):
    pages = {
        "content/docs/_index.md": markdown_page("Docs"),
        "content/docs/01 Arms.md": markdown_page("Arms"),
        "content/docs/legs/index.md": markdown_page("Legs", "slug: walking"),
        "content/old.md": markdown_page("Old", "url: /new/place/"),
        "themes/book/README.md": markdown_page("Theme"),
    }
    assert set(urls(read(pages | config)).values()) == {"/docs/", "/docs/01-arms/", "/docs/walking/", "/new/place/"}


HUGO_PAGES = {
    "docs/_index.md": "title: Docs",
    "docs/01 Arms.md": "title: Arms & Hands (v2.0)",
    "docs/Deep Part/_index.md": "title: Deep",
    "docs/Deep Part/more/x.md": "title: Ex\nslug: My Slug",
    "posts/a&b.md": "title: First Post\ndate: 2024-03-05T10:00:00Z",
    "posts/u.md": "url: /new/Place",
    "posts/t.md": "title: Tok\nurl: /:section/z/:title/",
}


# As Hugo 0.168 builds them.
@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", "/docs/ /docs/01-arms/ /docs/deep-part/ /docs/deep-part/more/my-slug/ /posts/ab/"),
        (
            "[permalinks]\ndocs = '/book/:sections/:title/'\nposts = '/:year/:month/:day/:slug/'",
            "/docs/ /book/docs/arms-hands-v2.0/ /docs/deep-part/ /book/docs/deep-part/ex/ /2024/03/05/first-post/",
        ),
        (
            "[permalinks.page]\ndocs = '/:sections[last]/:slugorcontentbasename/'\n"
            "[permalinks.section]\ndocs = '/s/:sections[1:]/'",
            "/s/ /docs/01-arms/ /s/deep-part/ /deep-part/my-slug/ /posts/ab/",
        ),
        (
            "uglyURLs = true",
            "/docs/ /docs/01-arms.html /docs/deep-part/ /docs/deep-part/more/my-slug.html /posts/ab.html",
        ),
    ],
)
def test_hugo_permalinks_are_followed(config, expected):
    pages = {f"content/{path}": markdown_page(path, fields) for path, fields in HUGO_PAGES.items()}
    found = urls(read(pages | {"hugo.toml": config}))
    assert [found[path] for path in pages] == [*expected.split(), "/new/Place/", "/posts/z/tok/"]


def test_a_permalink_that_cannot_be_followed_gives_a_warning():
    book = read({"hugo.toml": "[permalinks]\ndocs = '/:weekday/:title'", "content/docs/a.md": markdown_page("A")})
    assert "does not know :weekday" in book.warnings[0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{< hint warning >}}\nHot.\n{{< /hint >}}", ["Warning\nHot."]),
        ('{{< tabs "id" >}}\n{{% tab "Linux" %}}\nUse apt.\n{{% /tab %}}\n{{< /tabs >}}', ["Linux\nUse apt."]),
        ('{{< highlight go "linenos=table" >}}\nx := *p\n{{< /highlight >}}', ["```go\nx := *p\n```"]),
        ('See [legs]({{< relref "legs.md" >}}) of {{< param robot >}}.', ["See legs of Wren."]),
        ('{{< figure src="a.png"\n  caption="An arm" >}}', ["An arm"]),
        ("So {{< katex >}}a_1 * b_1{{< /katex >}}, {{< badge >}}new{{< /badge >}}.", ["So $a_1 * b_1$, new."]),
        ("Write `{{</* ref x */>}}`. {{< youtube abc >}}", ["Write `{{< ref x >}}`."]),
        ("Ask.\n\n{{% solution %}}\n42\n{{% /solution %}}", ["Ask."]),
    ],
)
def test_hugo_shortcodes_give_their_text(source, expected):
    others = {"hugo.toml": "[params]\nrobot = 'Wren'"}
    assert of_markdown(source, "content/a.md", others, ignore_selector=".solution") == expected


def test_a_shortcode_that_only_the_site_knows_gives_a_warning():
    book = read({"hugo.toml": "", "content/a.md": "# A\n\nThe limit is {{< limit >}}."})
    assert book.warnings == ("content/a.md uses the shortcode limit, whose output only the built site has.",)


@pytest.mark.parametrize(
    ("written", "title"), [(r"Launch \ud83d\ude80", "Launch 🚀"), (r"Launch\0 \ud83d", "Launch �")]
)
def test_escapes_in_front_matter_are_read(written, title):
    book = read({"a.md": f'---\ntitle: "{written}"\n---\nText.', "_category_.json": f'{{"label": "{written}"}}'})
    assert book.pages[0].title == title
    assert title in book.model_dump_json()

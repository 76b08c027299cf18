"""Text that a reader cannot see, and speaker notes, in the formats that are read through HTML."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.books import of_html, of_markdown, read, texts, zipped

HIDDEN_HTML = [
    "<p hidden>@</p>",
    '<p style="DISPLAY: none">@</p>',
    '<p class="solution" style="display:none">@</p>',
    '<p style="opacity:0">@</p>',
    '<p style="font-size: 0px">@</p>',
    '<p><span style="color:#FFF">@</span></p>',
    '<p><font color="white">@</font></p>',
    '<div style="background:navy"><p style="color:navy">@</p></div>',
    '<p style="position:absolute;left:-9999px">@</p>',
    '<style>/* key */ .aside-a, p.key {display: none}</style><p class="key">@</p>',
    "<p><del>@</del></p>",
]
SHOWN_HTML = [
    "<p>@</p>",
    "<ul><li>@</li></ul>",
    "<table><tr><th>a</th><th>b</th></tr><tr><td>@</td><td>1</td></tr></table>",
    "<details><summary>More</summary>@</details>",
    '<div><button>Show</button><p class="solution" style="display:none">@</p></div>',
    '<p style="opacity:0.5; font-size:0.8em">@</p>',
    '<div style="background:navy"><p style="color:white">@</p></div>',
    '<style>@media print {.wide {display: none}}</style><p class="wide">@</p>',
    '<style>.more {display: none} .more.open {display: block}</style><p class="more">@</p>',
]
HIDDEN_MARKDOWN = [
    "::: {.hidden}\n@\n:::",
    '::: {.content-visible when-profile="teacher"}\n@\n:::',
    '::: {.content-hidden when-format="html"}\n@\n:::',
    "::: {.content-hidden}\n@\n:::",
    "Some [@]{.hidden} text.",
    '## {visibility="hidden"}\n\n@\n\n## Next',
    "~~@~~",
]
SHOWN_MARKDOWN = [
    "> @",
    "1. *@*",
    "```\n@\n```",
    '::: {.content-visible when-format="html"}\n@\n:::',
    '::: {.content-hidden when-format="pdf"}\n@\n:::',
    "[@]{.underline}",
]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Gears\n\nThey turn."}, *cells]})


def epub(body, css=""):
    return zipped(
        {
            "content.opf": '<package><item id="a" href="text/a.xhtml"/><itemref idref="a"/></package>',
            "text/a.xhtml": f'<link rel="stylesheet" href="../a.css"/><h1>Gears</h1><p>They turn.</p>{body}',
            "a.css": css,
        }
    )


WRITERS = {
    "a.html": lambda parts: f"<main><h1>Gears</h1><p>They turn.</p>{''.join(parts)}</main>",
    "a.epub": lambda parts: epub("".join(parts)),
    "a.qmd": lambda parts: "\n\n".join(["# Gears", "They turn.", *parts]),
    "a.ipynb": lambda parts: notebook(*({"cell_type": "markdown", "source": part} for part in parts)),
}


def all_text(book):
    return " ".join(block.text for page in book.pages for block in page.blocks)


def left_out(book):
    return {part.what: part.count for part in book.left_out}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_each_word_is_read_if_it_can_be_seen_and_else_is_counted(name, data):
    is_markdown = name in ("a.qmd", "a.ipynb")
    hidden = HIDDEN_HTML + HIDDEN_MARKDOWN * is_markdown
    forms = data.draw(st.lists(st.sampled_from(hidden + SHOWN_HTML + SHOWN_MARKDOWN * is_markdown), max_size=8))
    words = [f"word{number}x" for number in range(len(forms))]
    parts = [
        form.replace("@media", "\0").replace("@", word).replace("\0", "@media")
        for form, word in zip(forms, words, strict=True)
    ]
    book = read({name: WRITERS[name](parts)})
    assert [word in all_text(book) for word in words] == [form not in hidden for form in forms]
    assert sum(left_out(book).values()) == sum(form in hidden for form in forms)


def test_a_linked_style_sheet_hides_text():
    key, css = '<p class="key">Twelve newtons.</p>', ".key { display: none }"
    page = f'<link rel="stylesheet" href="../a.css"><h1>Gears</h1><p>They turn.</p>{key}'
    for book in (read({"one/a.html": page, "a.css": css}), read({"a.epub": epub(key, css)})):
        assert (texts(book.pages[0]), left_out(book)) == (["They turn."], {"hidden word": 2})


def test_slides_that_a_script_shows_in_turn_are_read():
    body = "<style>.part {display: none}</style><div class=part>Gears turn slowly.</div><script src=show.js></script>"
    assert of_html(body) == ["Gears turn slowly."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "class: center\n# Gears\nThey turn.\n???\nWhisper.\n---\n# Cams\nThey lift."),
        ("a.md", "---\nmarp: true\n---\n# Gears\nThey turn.\n\n<!-- Whisper. -->\n\n---\n# Cams\nThey lift."),
        ("slides.md", "# Gears\nThey turn.\n\nNote: Whisper.\n\n---\n# Cams\nThey lift.\n\n---\n"),
        ("a.qmd", "# Gears\nThey turn.\n\n::: {.notes}\nWhisper.\n:::\n\n# Cams\nThey lift."),
        (
            "a.html",
            "<div class=reveal><h1>Gears</h1>They turn.<aside class=notes>Whisper.</aside><h1>Cams</h1>They lift.",
        ),
        (
            "a.ipynb",
            notebook(
                {"cell_type": "markdown", "source": "Whisper.", "metadata": {"slideshow": {"slide_type": "notes"}}},
                {"cell_type": "markdown", "source": "# Cams\nThey lift."},
            ),
        ),
    ],
)
def test_speaker_notes_are_read_only_when_asked_for(name, text):
    book = read({name: text})
    assert (texts(book.pages[0]), left_out(book)) == (["They turn.", "Cams", "They lift."], {"speaker note": 1})
    assert texts(read({name: text}, speaker_notes=True).pages[0]) == ["They turn.", "Whisper.", "Cams", "They lift."]


def test_a_note_in_an_ordinary_page_is_read():
    assert of_markdown("Note: oil them.\n\n---\n\nThen turn.\n\n---") == ["Note: oil them.", "Then turn."]


def test_remark_slides_have_their_title_and_none_of_their_marks():
    deck = (
        "class: middle\n\n.title[Gears] <br> .author[ME 201]\n---\nname: toc\n\nclass: left\n# Outline\n"
        ".left-column[See .red[[the list](a.html)] of `x[1]`.]\n--\nMore.\n---\nexclude: true\n# Old\nTwelve.\n"
    )
    [page] = read({"a.md": deck}).pages
    assert (page.title, texts(page)) == ("Gears", ["ME 201", "Outline", "See the list of `x[1]`.", "More."])


@pytest.mark.parametrize(
    "cell",
    [
        {"source": "twelve", "metadata": {"tags": ["remove-input"]}},
        {"source": "twelve", "metadata": {"nbsphinx": "hidden"}},
        {"source": "#| include: false\ntwelve", "outputs": [{"text": "twelve"}]},
    ],
)
def test_a_cell_that_the_site_removes_is_left_out(cell):
    book = read({"a.ipynb": notebook(cell)})
    assert (texts(book.pages[0]), list(left_out(book))) == (["They turn."], ["hidden word"])


@pytest.mark.parametrize(
    "text",
    [
        "% Twelve.",
        "{% comment %}\nTwelve.\n{% endcomment %}",
        "```{only} latex\nTwelve.\n```",
        "```{code-cell} python\n:tags: [remove-cell]\ntwelve\n```",
    ],
)
def test_what_a_generator_removes_is_left_out(text):
    assert of_markdown(f"They turn.\n\n{text}", others={"_toc.yml": "root: a"}) == ["They turn."]

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.books import of_html, of_markdown, read

MARKS = """<div> </div> <p> <pre> </pre> <table> <tr> <td> <th> </table> <ul> <li> <h1> <h2> </h2> <math> <mfrac> <svg>
<a <Tabs> </Tabs> <B/> <CodeBlock> > { } {/* */} $ $$ \\( \\[ ` ``` ```{note} ::: :::tip !!! === | |-| # ## - 1. [ ]
[^1] [^1]: ( ) --- import export const = " ' \\ & <!-- --> askbook-ignore-start colspan=9 role=tablist role=tab"""
soup = st.lists(st.sampled_from([*MARKS.split(), "word", " ", "\n", "\n\n", "    ", "\t", "é", "\0"]), max_size=40)
code = st.lists(
    st.from_regex(r"( {0,8}|\t)[a-z<>&*_$\\{}`]{1,6}( {1,3}[a-z])?", fullmatch=True), min_size=1, max_size=6
)


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.mdx", "a.txt"])
@settings(max_examples=150)
@given(soup)
def test_any_file_is_a_page_with_a_title_or_is_skipped_with_a_reason(name, pieces):
    book = read({name: "".join(pieces)})
    assert len(book.pages) + len(book.skipped) == 1
    assert not [skip for skip in book.skipped if "reader failed" in skip.reason]
    for page in book.pages:
        assert (page.blocks[0].level, page.blocks[0].text.replace("`", "")) == (1, page.title)
        assert all(block.text.strip() for block in page.blocks)


@given(code)
def test_code_comes_back_as_written(lines):
    text = "\n".join(lines)
    for [block] in (of_html(f"<pre>{html.escape(text)}</pre>"), of_markdown(f"~~~\n{text}\n~~~", "a.mdx")):
        assert re.fullmatch(rf"(`{{3,}})\n{re.escape(text)}\n\1", block)

import json

import pytest

from tests.reading.books import failures, paths, read, reasons, texts, zipped


def epub(doctype="", **changes):
    items = {"nav": "nav.xhtml", "z": "text/z%201.xhtml", "a": "text/a.xhtml"}
    manifest = "".join(f'<item id="{key}" href="{href}" properties="{key}"/>' for key, href in items.items())
    spine = "".join(f'<itemref idref="{key}"/>' for key in items)
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="E/p.opf"/></container>',
        "E/p.opf": f'{doctype}<package xmlns="urn:opf"><title>&x;</title>{manifest}{spine}</package>',
        "E/nav.xhtml": '<nav><ol><li><a href="text/z%201.xhtml#s">1. Arms</a><li><a href="text/a.xhtml">2. Legs</a>',
        "E/text/z 1.xhtml": '<?xml version="1.0"?><h1><a id="s"/>Arms</h1><p>Long<span epub:type="pagebreak">7</span>.',
        "E/text/a.xhtml": f"{doctype}<html><body><h2>Legs</h2><p>Strong &x;.</p></body></html>",
    }
    return zipped({path: text for path, text in (files | changes).items() if text})


def test_an_epub_is_read_in_the_order_of_its_spine():
    book = read({"b.epub": epub()})
    assert [(page.path, page.title, page.place) for page in book.pages] == [
        ("b.epub/E/text/z 1.xhtml", "Arms", ("Chapter 1",)),
        ("b.epub/E/text/a.xhtml", "Legs", ("Chapter 2",)),
    ]
    assert (texts(book.pages[0]), book.pages[0].blocks[0].anchor) == (["Long."], "s")
    assert list(reasons(book)) == ["b.epub/E/nav.xhtml"]


@pytest.mark.parametrize("include", ["", "*.epub"])
def test_an_epub_chapter_can_be_excluded(include):
    book = read({"b.epub": epub()}, include=include, exclude="a.xhtml")
    assert [page.title for page in book.pages] == ["Arms"]


def test_no_entity_is_resolved(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    for definition in (f'SYSTEM "{(tmp_path / "secret").as_uri()}"', '"SEC&#82;ET"'):
        book = read({"b.epub": epub(f"<!DOCTYPE a [<!ENTITY x {definition}>]>")})
        assert texts(book.pages[1]) == ["Strong &x;."]
        assert "SECRET" not in book.model_dump_json()


def test_a_missing_chapter_fails_by_name_and_drm_fails_the_file():
    book = read({"b.epub": epub(**{"E/text/a.xhtml": ""})})
    assert (len(paths(book)), list(failures(book))) == (1, ["b.epub/E/text/a.xhtml"])
    locked = epub(**{"META-INF/encryption.xml": '<e><CipherReference URI="E/text/a.xhtml"/></e>'})
    assert "DRM" in failures(read({"b.epub": locked}))["b.epub"]


def code_cell(source, *outputs, tags=()):
    return {"cell_type": "code", "source": source, "outputs": outputs, "metadata": {"tags": tags}}


def test_a_notebook_gives_its_text_code_and_textual_outputs():
    cells = [
        {"cell_type": "markdown", "source": ["# Heat\n", "\n", "So $q_1 = m c_p$."]},
        code_cell(["if x:\n", "    y()"], {"text": ["10%\r100%\n"]}, {"data": {"text/plain": "42"}}),
        code_cell("plot()", {"data": {"image/png": "AAAA", "text/plain": ["<Figure size 640x480>"]}}),
        code_cell(
            "frame", {"data": {"text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>"}}, tags=["remove-input"]
        ),
        code_cell("", {"ename": "ValueError", "evalue": "\x1b[31mbad", "traceback": ["noise"]}),
        code_cell("solution()", tags=["askbook-ignore"]),
        code_cell("setup()", tags=["remove-cell"]),
    ]
    notebook = json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "python"}}})
    [page] = read({"ch/heat.ipynb": notebook, "ch/.ipynb_checkpoints/heat.ipynb": notebook}).pages
    assert (page.title, page.url) == ("Heat", "/ch/heat.html")
    assert texts(page) == [
        "So $q_1 = m c_p$.",
        "```python\nif x:\n    y()\n```",
        "```\n100%\n```",
        "```\n42\n```",
        "```python\nplot()\n```",
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
        "```\nValueError: bad\n```",
    ]


def test_plain_text_is_read_by_its_layout():
    text = (
        "Robot arms\n==========\n\nCHAPTER 1\n\nA *star* and a <tag> stay, and a wrapped con-\ntroller is joined.\n\n"
        "1.1 Steps\n\nDo this:\n1. Oil it\n   well.\n2. Run it.\n\n    if x:\n        y()\n"
    )
    [page] = read({"a.txt": text}).pages
    assert [(block.level, block.text) for block in page.blocks] == [
        (1, "Robot arms"),
        (2, "CHAPTER 1"),
        (0, "A *star* and a <tag> stay, and a wrapped controller is joined."),
        (3, "1.1 Steps"),
        (0, "Do this:"),
        (0, "1. Oil it well.\n2. Run it."),
        (0, "```\nif x:\n    y()\n```"),
    ]

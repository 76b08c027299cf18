"""Strategies for files of each format. Their words are the strings in that format's reader, so they keep up with it."""

import ast
import io
import json
import re
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pptx
from hypothesis import strategies as st

from askbook.reading import formats
from tests.reading.books import zipped
from tests.reading.formats.office.files import NAMESPACES, saved, word
from tests.reading.formats.pdf.pdfs import FONTS, circle, grid, line, pdf, rule

_FORMATS = Path(formats.__file__).parent
_MARKS = [
    *"<>{}[]()$`|#*_-=!:;'\"\\&%^~@/.,+? \t\n",
    "\n\n",
    "    ",
    "```",
    ":::",
    "---\n",
    "$$",
    "<!--",
    "-->",
    "{{",
    "}}",
]
_ODD = ["0", "1", "2", "-1", "99", "999999999999", "²", "٣", "é", "\u200b", "\U0001d465", "中", "א", "word", "a.md", ""]
_TAGS = "div p pre code table tr td th ul ol li h1 h2 a img span sup math mfrac mi svg details dl dt dd main nav script"


@cache
def _words(pattern: str) -> list[str]:
    nodes = (node for file in sorted(_FORMATS.glob(pattern)) for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    code_like = (text for text in strings if not re.search(r"[a-z]+ [a-z]+ [a-z]+ .*[.;]", text))
    return sorted({word for text in code_like for word in re.findall(r"[A-Za-z][A-Za-z0-9_-]*", text)})


def _soup(*pieces: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
    """Sometimes a stretch is repeated thousands of times, to find work that grows faster than the input."""
    text = st.lists(st.one_of(st.sampled_from(_MARKS), st.sampled_from(_ODD), *pieces), min_size=1, max_size=30)
    joined = text.map("".join)
    repeated = st.builds(lambda start, part: start + "".join(part[:4]) * 5000, joined, text)
    return st.integers(0, 19).flatmap(lambda chance: repeated if chance == 19 else joined)


def _html() -> st.SearchStrategy[str]:
    word, tag = st.sampled_from(_words("html/*.py") + _ODD), st.sampled_from(_TAGS.split())
    names = st.sampled_from(["class", "id", "href", "role", "colspan", "rowspan", "start", "alt", "type", "style"])
    opening = st.builds('<{} {}="{}">'.format, tag | word, names | word, word)
    return _soup(opening, tag.map("<{}>".format), tag.map("</{}>".format), word)


def _markdown() -> st.SearchStrategy[str]:
    word = st.sampled_from(_words("markdown/**/*.py"))
    forms = [
        "\n```{{{}}}\n",
        "\n:::{}\n",
        "\n!!! {}\n",
        "{{{{< {} >}}}}",
        "{{{{#{} a.md}}}}",
        "{{% {} %}}",
        "<{} ",
        "\n{}: ",
    ]
    forms += ["{{{}}}`", "\n:{}: ", "\n- {}", "\n| {} |", "\n# {}", "[^{}]", "\n> {}"]
    return _soup(word, st.builds(str.format, st.sampled_from(forms), word))


def _notebook() -> st.SearchStrategy[str]:
    keys = st.sampled_from([*_words("notebook.py"), "source", "outputs", "text", "data", "metadata", "tags", "level"])
    leaves = st.none() | st.integers() | keys | _markdown()
    values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8)
    cells = st.fixed_dictionaries(
        {"cell_type": st.sampled_from(["code", "markdown", "heading", "raw"]), "source": values},
        optional=dict.fromkeys(("outputs", "metadata", "level"), values),
    )
    return st.fixed_dictionaries({"cells": st.lists(cells, max_size=3), "metadata": values}).map(json.dumps)


def _captions() -> st.SearchStrategy[str]:
    clock = st.from_regex(r"([0-9]{1,3}:)?[0-9]{1,2}:[0-9]{2}[.,][0-9]{1,4}", fullmatch=True)
    timing = st.builds("\n{} --> {}\n".format, clock, clock)
    soup = _soup(
        timing, st.sampled_from(["NOTE ", "STYLE\n", "REGION\n", "<v ", "<i>", "&amp;", "&#1;", "<00:00:01.000>"])
    )
    return st.builds("{}{}{}".format, st.sampled_from(["", "WEBVTT\n"]), timing, soup)


def _epub() -> st.SearchStrategy[bytes]:
    word = st.sampled_from([*_words("epub.py"), "a.xhtml", "a", "../a", "#", "http://["])
    item = st.builds('<{} id="{}" href="{}" {}="{}"/>'.format, word, word, word, word, word)
    package = '<package><item id="a" href="a.xhtml"/><item id="n" href="n" properties="nav"/><itemref idref="a"/>{}'
    parts = {"content.opf": _soup(item).map(package.format), "a.xhtml": _html(), "n": _html().map("<nav>{}".format)}
    return st.fixed_dictionaries(parts).map(zipped)


def _pdf() -> st.SearchStrategy[bytes]:
    texts = st.sampled_from(
        ["1", "x", "=", ".", "(", ")", "{", "|", "•", "´", "$", "lim", "(1.2)", "Note", "Chapter 1", "con-"]
    )
    texts |= st.sampled_from(["The arm has six joints and", "it moves.", "Contents", "A . . . . . . 3", "`"])
    x, y = st.integers(72, 130) | st.sampled_from([72, 200, 320, -5]), st.integers(90, 130) | st.sampled_from([40, 760])
    sizes = st.sampled_from([10, 10, 10, 7, 5, 18, 40, 0, 900])
    marks = st.builds(line, texts, y, sizes, x, st.sampled_from(list(FONTS)))
    marks |= st.builds(lambda a, b, c: rule(a, c, b, c), x, x, y) | st.builds(lambda a, b, c: rule(c, a, c, b), y, y, x)
    marks |= st.builds(circle, x, y)
    marks |= st.builds(grid, st.integers(1, 3), st.integers(1, 4), x, y, st.just(20)).map("\n".join)
    pages = st.lists(st.lists(marks, min_size=1, max_size=40), min_size=1, max_size=3)
    return st.builds(pdf, pages, st.lists(st.tuples(st.sampled_from(["x", "Chapter 1", "."]), st.just(1)), max_size=2))


def _xml(prefix: str, usual: list[str]) -> st.SearchStrategy[str]:
    word = st.sampled_from(_words("office/*.py"))
    name = st.builds("{}:{}".format, st.sampled_from([prefix, prefix, "m"]), st.sampled_from(usual) | word)
    value = (st.sampled_from(_ODD) | word).map(quoteattr)

    def around(inner: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
        return st.builds(
            "<{0} {1}={2}>{3}</{0}>".format, name, st.just("val") | word, value, st.lists(inner).map("".join)
        )

    return st.recursive(
        st.sampled_from(_ODD).map(f"<{prefix}:r><{prefix}:t>{{}}</{prefix}:t></{prefix}:r>".format), around
    )


def _with_part(empty: Callable[[], bytes], name: str, mark: str) -> Callable[[str], bytes]:
    """Puts XML into a part of a real file, before `mark`."""

    @cache
    def parts() -> dict[str, bytes]:
        with zipfile.ZipFile(io.BytesIO(empty())) as archive:
            return {part: archive.read(part) for part in archive.namelist()}

    return lambda xml: zipped({**parts(), name: parts()[name].replace(mark.encode(), f"{xml}{mark}".encode(), 1)})


def _one_slide() -> bytes:
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[1])
    return bytes(saved(deck))


def _docx() -> st.SearchStrategy[bytes]:
    xml = _xml("w", ["p", "r", "pPr", "rPr", "numPr", "numId", "ilvl", "tbl", "tr", "tc", "tcPr", "oMath", "e"])
    holders = st.sampled_from(["<w:p {}>{}</w:p>", "<w:p {}><m:oMath>{}</m:oMath></w:p>", "<w:tbl {}>{}</w:tbl>"])
    body = st.builds(str.format, holders, st.just(NAMESPACES), xml)
    return body.map(_with_part(lambda: bytes(word("")), "word/document.xml", "</w:body>"))


def _pptx() -> st.SearchStrategy[bytes]:
    xml = _xml("a", ["p", "r", "pPr", "rPr", "buAutoNum", "graphic", "graphicData", "tbl", "tr", "tc", "oMath"])
    kinds = st.sampled_from(["sp", "grpSp", "pic", "graphicFrame", "cxnSp"])
    shape = st.builds("<p:{0} {1}><a:p>{2}</a:p>{2}</p:{0}>".format, kinds, st.just(NAMESPACES), xml)
    return shape.map(_with_part(_one_slide, "ppt/slides/slide1.xml", "</p:spTree>"))


def strategies() -> dict[str, st.SearchStrategy[bytes]]:
    """By the suffix of the file."""
    texts = {"html": _html(), "txt": _soup(), "ipynb": _notebook(), "vtt": _captions()}
    texts |= dict.fromkeys(("md", "mdx", "qmd", "Rmd", "hugo.md"), _markdown())
    packed = {"epub": _epub(), "pdf": _pdf(), "docx": _docx(), "pptx": _pptx()}
    return {suffix: strategy.map(str.encode) for suffix, strategy in texts.items()} | packed

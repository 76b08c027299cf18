"""What each sample page shows a reader, taken from its HTML with another parser and none of the reader's code."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup, Tag


@dataclass(frozen=True)
class Layout:
    """Where a book has its text, what in it is not text, and which of its files are no pages."""

    content: str
    unseen: str
    clutter: str = "$^"


LAYOUTS = {
    "physical-ai-a": Layout(".theme-doc-markdown", ".hash-link"),
    "numerics-docusaurus-katex": Layout(".theme-doc-markdown", ".hash-link"),
    "rust-book-mdbook": Layout("main", ".boring", r"(print|toc|index|closures)\.html|\w+-edition/.*"),
    "python-tutorial-sphinx": Layout("div.body", ".headerlink, .toctree-wrapper", r"(search|genindex)\.html"),
    "cp-algorithms-mkdocs": Layout(
        "article",
        ".headerlink, .sponsor-banner, .md-content__button, .page-metadata",
        r"(404|tags|navigation|preview)\.html",
    ),
    "thermo-jupyterbook": Layout(
        "main#main-content",
        ".headerlink, .toctree-wrapper, .prev-next-area, .prev-next-bottom",
        r"(search|genindex|index)\.html",
    ),
    "diveintopython3-handwritten": Layout(
        "body", "form, form + p, #level, p.v, p.c", r"(blank|table-of-contents)\.html"
    ),
    "debmake": Layout("body", ".navheader, .navfooter, div.toc"),
}
_BLOCK_TAGS = "p, div, li, td, th, dt, dd, pre, br, h1, h2, h3, h4, h5, h6, figcaption, summary, label, aside, sup, sub"


@dataclass(frozen=True)
class Expected:
    title: str
    code_lines: Counter[str]
    words: Counter[str]
    ids: frozenset[str]


def words_of(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_²³¹⁰-⁹₀-₉]{2,}", text.lower()))


def lines_of(text: str) -> Counter[str]:
    return Counter(line.rstrip() for line in text.replace("\xa0", " ").split("\n") if line.strip())


def expected_of(site: Path, path: str, layout: Layout) -> Expected | None:
    """None for a page that is clutter, or has nothing but its title."""
    soup = BeautifulSoup((site / path).read_bytes().decode().replace("\0", ""), "html5lib")
    content = soup.select_one(layout.content)
    if content is None or re.fullmatch(layout.clutter, path) or soup.select_one("meta[http-equiv=refresh]"):
        return None
    ids = frozenset(str(tag.get("id") or tag.get("name")) for tag in soup.select("[id], a[name]"))
    for formula in content.select(".katex"):
        formula.string = "".join(tex.get_text() for tex in formula.select("annotation"))
    for tag in content.select(f"script, style, nav, {layout.unseen}"):
        tag.extract()
    heading = content.select_one("h1, h2, h3")
    title = heading.get_text() if heading else ""
    code_lines = sum((lines_of(_code_text(code)) for code in content.select("pre")), Counter[str]())
    for tag in content.select(_BLOCK_TAGS):
        tag.insert_before(" ")
        tag.insert_after(" ")
    words = words_of(content.get_text())
    return Expected(title, code_lines, words, ids) if words != words_of(title) else None


def _code_text(code: Tag) -> str:
    for line_break in code.select("br"):
        line_break.replace_with("\n")
    return code.get_text()

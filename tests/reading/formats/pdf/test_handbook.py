"""Pages of a real LaTeX book."""

import pypdfium2
import pytest

from askbook.reading.formats.pdf.extraction import extract
from askbook.reading.formats.pdf.page import page_of
from askbook.reading.plan import SourceFile

EXPECTED = [
    (16, "−2³¹...2³¹ − 1"),
    (17, "10⁹ + 7"),
    (20, r"\sum_{x=1}^{n} x = 1 + 2 + 3 + ... + n = \frac{n(n + 1)}{2}"),
    (22, "x ∉ S"),
    (26, "É. Tardos"),
    (31, "| n ≤ 10⁶ | O(n log n) or O(n) |"),
    (86, r"\prod_{a=1}^{⌈n/2⌉}\prod_{b=1}^{⌈m/2⌉}"),
    (112, r"d - 1), \min_{x∈S}"),
    (148, "[Diagram with the labels 1, 2, 3, 4, 5, 6]\nThis part"),
    (200, "Now Kőnig’s theorem"),
    (207, "we write a ∤ b. For"),
    (207, r"y = \sqrt[3]{3},"),
    (214, "ax + by = c"),
    (215, "a_k X_k X_k_(m_k)⁻¹ mod m_k"),
    (215, "x = 3 mod 5\nx = 4 mod 7"),
    (234, r"-1 & n - 1 & \cdots & -1 \\ ⋮ & ⋮ & ⋱ & ⋮"),
    (294, "Stańczyk"),
]


@pytest.fixture(scope="module")
def page(shared, tmp_path_factory):
    path = tmp_path_factory.mktemp("handbook") / "part.pdf"
    with (
        pypdfium2.PdfDocument(shared / "books/handbook-latex-pdf/book.pdf") as book,
        pypdfium2.PdfDocument.new() as part,
    ):
        part.import_pages(book, sorted({number - 1 for number, _ in EXPECTED}))
        part.save(path)
    return page_of(extract(str(path), max_pages=100), SourceFile(path="a.pdf", format="pdf", source="a.pdf"))


@pytest.mark.parametrize(("number", "text"), EXPECTED)
def test_it_says_what_the_page_shows(page, number, text):
    assert text in "\n".join(block.text for block in page.blocks), f"on page {number}"

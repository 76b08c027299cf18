"""Formulas as pdfTeX sets them. formulas.pdf is made from formulas.tex, by `pdflatex formulas.tex`."""

from pathlib import Path

import pytest

from askbook.reading.formats.pdf.extraction import extract
from askbook.reading.formats.pdf.page import page_of
from askbook.reading.plan import SourceFile
from tests.reading.formats.pdf.pdfs import line, rule, texts_of

EXPECTED = [
    r"1$\frac{1}{2}$ and then e^(−x²/2) and 2^(2^n)",
    r"0.$\overline{3}$ and $\overline{AB}$ and $\overline{x + y}$",
    r"x̂, v⃗ and $\overrightarrow{AB}$",
    "a wide hat [formula not readable], and",
    "a small matrix [formula not readable] and",
    "X₁_(2)⁻¹",
    "a ∤ b, a ⩽ b, a ≰ b, A ⊊ B",
    r"A $\overset{f}{→}$ B and a $\overset{?}{=}$ b and x → y, p ⇒ q, p ⇔ q",
    r"\sum_{\substack{i<n \\ j<m}} a_{ij} = 5",
    r"\frac{x^{3}}{3}|_{0}^{2} = \left[ \frac{x^{2}}{2} \right]_{1}^{3} - \frac{4}{3}",
    "f(x) = (x + 1)^{2} \\tag{1}\n$$\n$$\n= x^{2} + 2x + 1 \\tag{2}",
    r"{2a} \quad y = \sqrt{\frac{1}{n}}",
    r"\text{argmax }_{θ} L(θ)",
    r"S = a + \frac{1}{2} + i + j - 7 \tag{3}",
    "The tower is shown below here:\n[formula not readable]\nThe end",
]


@pytest.fixture(scope="module")
def page():
    pdf = extract(str(Path(__file__).with_name("formulas.pdf")), max_pages=10)
    return page_of(pdf, SourceFile(path="a.pdf", format="pdf", source="a.pdf"))


@pytest.mark.parametrize("text", EXPECTED)
def test_a_formula_is_read_or_marked(page, text):
    assert text in "\n".join(block.text for block in page.blocks)


def test_the_author_is_told_where_formulas_were_lost(page):
    assert page.warnings == ("a.pdf has formulas that could not be read, marked [formula not readable], on page 1.",)


def test_a_bar_over_the_last_digits_of_a_number_is_kept():
    assert texts_of(line("0.16", 100), rule(84.5, 91.8, 89.5, 91.8), line("is a sixth.", 100, x=93)) == [
        r"$0.1\overline{6}$ is a sixth."
    ]

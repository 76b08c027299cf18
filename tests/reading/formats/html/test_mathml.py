import pytest

from askbook.reading.formats.glyphs import LOST_FORMULA
from tests.reading.books import of_html

X, N, TWO = "<mi>x</mi>", "<mi>n</mi>", "<mn>2</mn>"
SQUARE = f"<msup>{X}{TWO}</msup>"
COLUMN = f"<mtable><mtr><mtd>{X}</mtd></mtr><mtr><mtd>{TWO}</mtd></mtr></mtable>"


@pytest.mark.parametrize("alttext", ["Alternative text not available", "x squared", "eq_12.png", "", "math"])
def test_a_description_never_replaces_the_formula(alttext):
    assert of_html(f'<p><math alttext="{alttext}">{SQUARE}</math>') == ["$x^{2}$"]


def test_mathml_may_have_a_prefix():
    math = (
        '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:msup><m:mn>2</m:mn><m:mn>31</m:mn></m:msup></m:math>'
    )
    assert of_html(f"<p>{math}") == ["$2^{31}$"]


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        (f"<mi>sin</mi><mo>&#x2061;</mo><mi>θ</mi><mo>≤</mo>{TWO}", r"\sin \theta \leq 2"),
        (f'<mfenced open="{{" close="">{X}{N}</mfenced>', r"\left\{ x , n \right."),
        (f'<mfenced open="∥" close="∥">{COLUMN}</mfenced>', r"\left\| \begin{matrix}x \\ 2\end{matrix} \right\|"),
        (f'<mfenced><mfrac linethickness="0">{N}{TWO}</mfrac></mfenced>', r"\left( { n \atop 2 } \right)"),
        (f"<msup>{SQUARE}{N}</msup>", "{ x^{2} }^{n}"),
        (f"<mo>{{</mo><mover>{X}<mo>˙</mo></mover><mo>}}</mo>", r"\{ \dot{x} \}"),
        (f"<mover><mrow>{X}<mo>+</mo>{N}</mrow><mo>¯</mo></mover>", r"\overline{ x + n }"),
        ("<mn>1</mn><mn>0</mn><mo>.</mo><mn>5</mn><mtext>in 1 2</mtext>", r"10.5 \text{in 1 2}"),
        (f'<semantics>{X}<annotation-xml encoding="MathML-Presentation">{X}</annotation-xml></semantics>', "x"),
    ],
)
def test_mathml_keeps_its_meaning(mathml, tex):
    assert of_html(f"<p><math>{mathml}</math>") == [f"${tex}$"]


@pytest.mark.parametrize(
    "formula",
    [
        f"<math><msup>{TWO}</msup></math>",
        "<math><apply><power/><cn>2</cn><cn>31</cn></apply></math>",
        '<span class="katex"><span class="katex-html" aria-hidden="true">2<span>31</span></span></span>',
        "<mjx-container><svg><g/></svg></mjx-container>",
    ],
)
def test_a_formula_that_cannot_be_recovered_is_marked(formula):
    assert of_html(f"<p>So {formula} holds.") == [f"So {LOST_FORMULA} holds."]


def test_the_text_after_an_unclosed_formula_keeps_its_own_formulas():
    assert of_html('<span class="katex-error">x = 1\n\nThen $y$ is 2.</span>') == ["x = 1", "Then $y$ is 2."]


def test_a_displayed_formula_after_an_unclosed_one_is_still_a_block():
    assert of_html('<span class="katex-error">x = 1\n\n$$y = 2$$</span>') == ["x = 1", "$$\ny = 2\n$$"]

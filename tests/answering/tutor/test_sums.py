import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbook.answering.tutor.sums import BadSum, numbers_in, values_in, work_out


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("(82-70)/8", 1.5),
        ("2^10", 1024),
        ("3 × 4 − 2", 10),
        ("sqrt(16) + ln(e)", 5),
        ("median([3, 9, 4, 7])", 5.5),
        ("mean(1, 2, 6)", 3),
        ("comb(5, 2) * factorial(3)", 60),
        ("round(2/3, 2)", 0.67),
    ],
)
def test_arithmetic_is_worked_out(expression, result):
    assert work_out(expression).result == pytest.approx(result)


@pytest.mark.parametrize(
    "expression",
    [
        *("9**9**9", "factorial(10**9)", "'a' * 10**9", "[1] * 10**9", "1 << 99999999", "1/0", "1e999", "(-8)**0.5"),
        *("__import__('os').getcwd()", "(1).real", "x + 1", "[n for n in [1]]", "lambda: 1", "sqrt", "[1]", "", "3 kg"),
        *("(" * 250 + "1" + ")" * 250, "1+" * 400 + "1", "round(1, 10**30 * 1e300)", "sqrt(x=4)", "\0", "True"),
    ],
)
def test_anything_else_is_refused_and_nothing_is_run(expression):
    with pytest.raises(BadSum):
        work_out(expression)


@given(st.text("0123456789+-*/^().,e[] ", max_size=30))
def test_any_text_gives_a_number_or_a_reason(expression):
    try:
        assert isinstance(work_out(expression).result, float)
    except BadSum as error:
        assert str(error)


@pytest.mark.parametrize(
    ("text", "result", "is_stated"),
    [
        ("It is 1.67.", 5 / 3, True),
        ("It is 1.68.", 5 / 3, False),
        ("It is 2.", 1.5, False),
        ("Es 1,5.", 1.5, True),
        ("It is 1,230.", 1234, True),
        ("It is 1237.", 1234, False),
        ("It is 20.", 21, False),
        ("It is $12.5\\%$.", 0.125, True),
        ("It is $\\frac{3}{4}$.", 0.75, True),
        ("It is $3.2\\times10^{5}$ J.", 321_000, True),
        ("It is 3.2 × 10⁻⁵.", 3.2e-5, True),
        ("It is 3.2e5.", 3.2e4, False),
        ("It is 1.5 below.", -1.5, True),
        ("It is −1.5.", 1.5, False),
        ("هو ١٫٥", 1.5, True),
        ("It is 0.", 0, True),
    ],
)
def test_a_result_is_stated_by_a_number_that_rounds_from_it(text, result, is_stated):
    assert any(number.states(result) for number in numbers_in(text)) is is_stated


def test_a_list_typed_without_spaces_gives_each_of_its_numbers():
    assert values_in(["mine are 12,15,7 and 120 130"]) >= {12, 15, 7, 120, 130}

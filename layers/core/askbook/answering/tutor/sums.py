"""Reads the numbers in a text, and works out the sums that a model gives for them."""

import ast
import math
import operator
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from simpleeval import InvalidExpression, SimpleEval

_LONGEST_SUM = 600
# 171! is too large for a float.
_LARGEST_COUNT = 170
# Rounding 1.5 to "2" is too coarse to count as stating it, and so is rounding 21 to "20".
_ROUNDING, _ROUNDING_TO_TENS = 0.05, 0.01

_SUPERSCRIPT = re.compile("[⁻⁺]?[⁰¹²³⁴-⁹]+")
_TEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_TEX_MARKS = re.compile(r"\\[,;:! ]|[${}`]|\\(?=%)")
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)\]%°-])[-−–])?(?P<digits>\d+(?:[.,]\d+)*(?: \d{3}\b)*|(?<![\w.])\.\d+)"
    r"(?:(?:[eE]| ?(?:[×x*·]|\\times|\\cdot) ?10 ?(?:\^|\*\*)\(?)(?P<power>[-−+]?\d{1,3})\b)?"
    r"(?=(?P<percent> ?%)|[/⁄](?P<over>[1-9]\d{0,8})\b|)"
)
_WITH_SEPARATORS = re.compile(r"(?:\d{1,3}(?:[, ]\d{2,3})*[, ]\d{3}|\d*)(?:\.\d+)?")


@dataclass(frozen=True)
class Number:
    """A number as written. Each of its `readings` is a value, and how far off a result may be and round to it.

    There can be several: "1,500" is one and a half in some languages, and "25%" is both 25 and 0.25.
    """

    text: str
    readings: tuple[tuple[float, float], ...]
    is_negative: bool

    def states(self, result: float) -> bool:
        """A negative result may be given without its sign, as in "1.5 below the mean"."""
        if self.is_negative and result > 0:
            return False
        size = abs(result)
        return any(abs(size - value) <= min(slack, _ROUNDING * size) + 1e-9 * size for value, slack in self.readings)

    def is_among(self, values: set[float]) -> bool:
        return any(value in values for value, _ in self.readings)


def numbers_in(text: str) -> Iterator[Number]:
    text = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub(r"^\g<0>", text)).replace("٫", ".").replace("٬", ",")
    for match in _NUMBER.finditer(_TEX_MARKS.sub("", _TEX_FRACTION.sub(r" \1/\2 ", text))):
        digits = match["digits"]
        forms = dict.fromkeys([digits, digits.translate(str.maketrans(",.", ".,"))])
        whole = [re.sub("[, ]", "", form) for form in forms if _WITH_SEPARATORS.fullmatch(form)]
        # "1.500" is read as fifteen hundred only second; and what is no one number, such as "1,2,3", is a list.
        for written in [whole] if whole else [[part] for part in re.findall(r"\d+", digits)]:
            yield Number(match[0], tuple(_readings(written, match)), bool(match["minus"]))


def values_in(texts: Iterable[str]) -> set[float]:
    """Every value that the texts' numbers may mean, with "3,5" and "120 130" also read as two numbers each."""
    text = "\n".join(texts)
    numbers = [*numbers_in(text), *numbers_in(re.sub(r"(?<=\d)[, ](?=\d)", " ; ", text))]
    return {value for number in numbers for value, _ in number.readings}


def _readings(forms: Iterable[str], match: re.Match[str]) -> Iterator[tuple[float, float]]:
    power = int((match["power"] or "0").replace("−", "-"))
    for form in forms:
        whole, point, decimals = form.partition(".")
        for shift in (power, power - 2) if match["percent"] else (power,):
            value, slack = float(f"{form}e{shift}"), float(f"0.5e{shift - len(decimals)}")
            if not point and (zeros := len(whole) - len(whole.rstrip("0"))):
                slack = max(slack, min(float(f"0.5e{shift + zeros}"), _ROUNDING_TO_TENS * value))
            yield value, slack
        if match["over"]:
            yield float(form) / int(match["over"]), 0


class BadSum(ValueError):
    """The expression is not plain arithmetic, or has no finite result."""


@dataclass(frozen=True)
class Sum:
    """`steps` are the values met on the way, from the operands to the result."""

    expression: str
    result: float
    steps: tuple[float, ...]

    def __str__(self) -> str:
        return f"{self.expression} = {self.result:.10g}"


def work_out(expression: str) -> Sum:
    """Every value is a float and the text is short, so no expression can take much time or memory."""
    if len(expression) > _LONGEST_SUM:
        raise BadSum(f"A sum may have {_LONGEST_SUM} characters at most.")
    calculator = _Calculator()
    try:
        tree = ast.parse(expression.translate(_SIGNS).strip(), mode="eval").body
        result = calculator.eval(expression, tree)
    except (InvalidExpression, SyntaxError, ArithmeticError, ValueError, TypeError, RecursionError) as error:
        raise BadSum(f"`{expression}` cannot be worked out. Give plain arithmetic, with no names or units.") from error
    if not isinstance(result, float) or not math.isfinite(result):
        raise BadSum(f"`{expression}` does not give one finite number.")
    return Sum(expression, result, tuple(calculator.steps))


def _of_counts(function: Callable[..., int]) -> Callable[..., int]:
    def bounded(*counts: float) -> int:
        if not all(count.is_integer() and count <= _LARGEST_COUNT for count in counts):
            raise ValueError(f"Counts must be whole, and {_LARGEST_COUNT} at most.")
        return function(*map(int, counts))

    return bounded


def _of_a_list(function: Callable[[list[float]], float]) -> Callable[..., float]:
    return lambda *values: function(values[0] if len(values) == 1 else list(values))


_SIGNS = str.maketrans({"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-"})
_OPERATORS: dict[type, Callable[..., float]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: math.pow},
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_MATH = "sqrt exp log log2 log10 sin cos tan asin acos atan atan2 hypot radians degrees floor ceil erf"
_STATISTICS = "mean median stdev pstdev variance pvariance"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _MATH.split()},
    **{name: _of_a_list(getattr(statistics, name)) for name in _STATISTICS.split()},
    **{name: _of_counts(getattr(math, name)) for name in ("factorial", "comb", "perm")},
    **{"min": min, "max": max, "sum": _of_a_list(math.fsum), "abs": abs, "ln": math.log},
    "round": lambda value, places=0: round(value, int(places)),
}


class _Calculator(SimpleEval):  # type: ignore[misc]
    """simpleeval with numbers, lists, arithmetic and the functions above, and nothing else of Python."""

    def __init__(self) -> None:
        super().__init__(operators=_OPERATORS, functions=FUNCTIONS, names={"pi": math.pi, "e": math.e})
        kept = (ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
        self.nodes: dict[type, Callable[..., Any]] = {kind: self.nodes[kind] for kind in kept}
        self.nodes[ast.List] = lambda node: [self._eval(element) for element in node.elts]
        self.steps: list[float] = []

    def _eval(self, node: ast.AST) -> float | list[float]:
        value = super()._eval(node)
        if isinstance(value, list):
            return value
        if type(value) not in (int, float):
            raise TypeError("Only numbers can be worked with.")
        self.steps.append(float(value))
        return float(value)

"""A stored number as its format code shows it in a cell or a chart: 0.58 as 58%, 46082 as 1 Mar 2026."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

# The codes that a workbook names by number alone. The short date (14) follows the reader's country, so it is
# written with the month's name, as are the East Asian dates.
BUILT_IN_CODES = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00", "$#,##0", "$#,##0", "$#,##0.00", "$#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "d mmm yyyy", "d-mmm-yy", "d-mmm", "mmm-yy"), 9)),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "d mmm yyyy h:mm"), 18)),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "d mmm yyyy"),
    **dict.fromkeys(range(32, 36), "h:mm"),
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"), 45)),
}
_TOKEN = re.compile(
    r'(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|y+|m+|d+|h+|s+|(?:[0#?]+ +)?[0#?]+/[\d#?]+'
    r"|\.?[0#?][0#?,.]*(?:e[+-]0+)?|."
)
_DATE_PART = re.compile(r"(?i)[ymdhs]+|\[(h+|m+|s+)\]")
_CONDITION = re.compile(r"\[(<?)(>?)(=?)(-?\d+\.?\d*)\]")
_LONGEST_CODE = 255
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)


def shown_number(stored: str, code: str, is_1904: bool = False) -> str:
    """`is_1904` says that the file counts days from 1904. Text, and a number that its code cannot show, stay as is."""
    with suppress(ValueError, ArithmeticError):
        # Office shows 15 digits at most, which hides the error of binary fractions.
        amount = Decimal(f"{float(stored):.15g}")
        tokens, amount = _section(code[:_LONGEST_CODE] or "General", amount)
        if any(map(_DATE_PART.fullmatch, tokens)):
            return _date(float(amount), tokens, is_1904).strip()
        return "-" * (amount < 0) + _number(abs(amount), tokens).strip()
    return stored


def _section(code: str, amount: Decimal) -> tuple[list[str], Decimal]:
    """A code has sections for positive, negative and zero amounts, unless it states conditions of its own."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if not _CONDITION.search(code):
        if amount < 0 and len(sections) > 1:
            return sections[1], -amount
        return sections[2 if amount == 0 and len(sections) > 2 else 0], amount
    for tokens in sections:
        test = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        if not test or ("<" if amount < Decimal(test[4]) else ">" if amount > Decimal(test[4]) else "=") in test[0]:
            return tokens, amount
    return ["General"], amount


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _number(amount: Decimal, tokens: list[str]) -> str:
    amount *= 100 ** tokens.count("%")
    places = [index for index, token in enumerate(tokens) if re.match(r"\.?[0#?]", token)]
    general = f"{amount.normalize():f}" if not amount or 1e-9 < amount < 1e15 else f"{amount.normalize():E}"
    pieces = [general if token.lower() in ("general", "@") else _literal(token) for token in tokens]
    if len(places) == 1:
        pieces[places[0]] = _digits(amount, tokens[places[0]])
    elif places:
        # A pattern such as 000-0000 is filled from the right.
        rest = general
        for index in reversed(places):
            cut = 0 if index == places[0] else -len(tokens[index])
            pieces[index], rest = rest[cut:].zfill(tokens[index].count("0")), rest[:cut]
    return "".join(pieces)


def _digits(amount: Decimal, pattern: str) -> str:
    if "/" in pattern:
        below = pattern.partition("/")[2]
        whole, rest = divmod(Fraction(amount), 1) if " " in pattern else (0, Fraction(amount))
        denominator = int(below) if below.isdigit() else rest.limit_denominator(10 ** len(below) - 1).denominator
        numerator = round(rest * denominator)
        return f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)
    pattern, _, exponent = pattern.upper().partition("E")
    if exponent:
        power = amount.adjusted() if amount else 0
        return f"{_digits(amount.scaleb(-power), pattern)}E{power:+0{len(exponent)}}"
    # Each comma at the end divides by a thousand.
    amount /= 1000 ** (len(pattern) - len(pattern.rstrip(",")))
    before, _, after = pattern.rstrip(",").partition(".")
    rounded = _EXACT.quantize(amount, Decimal(10) ** -len(after))
    units, _, decimals = format(rounded, ",f" if "," in before else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return f"{units.zfill(before.count('0'))}.{decimals}".rstrip(".")


def _date(days: float, tokens: list[str], is_1904: bool) -> str:
    seconds = round(days * 86400)
    # Excel counts a 29 February 1900 that never was.
    start = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30 if days > 60 else 31)
    moment = start + timedelta(seconds=seconds)
    codes = [token.lower() for token in tokens]
    has_noon = "am/pm" in codes or "a/p" in codes
    numbers = {"d": moment.day, "m": moment.month, "h": (moment.hour % 12 or 12) if has_noon else moment.hour}
    numbers |= {"s": moment.second, "[h": seconds // 3600, "[m": seconds // 60, "[s": seconds}
    names = {"yy": "%y", "yyy": "%Y", "yyyy": "%Y", "y": "%y", "mmm": "%b", "mmmm": "%B", "mmmmm": "%b"}
    names |= {"ddd": "%a", "dddd": "%A", "am/pm": "%p", "a/p": "%p"}
    units = " " + "".join(code.strip("[")[0] for code in codes if _DATE_PART.fullmatch(code)) + " "
    pieces, place = [], 0
    for token, code in zip(tokens, codes, strict=True):
        is_part = bool(_DATE_PART.fullmatch(code))
        place += is_part
        if code in names:
            pieces.append(moment.strftime(names[code]))
        elif is_part and (unit := code[: 1 + code.startswith("[")]) in numbers:
            # "m" means minutes after hours or before seconds, and the month elsewhere.
            is_minute = unit == "m" and (units[place - 1] == "h" or units[place + 1] == "s")
            pieces.append(str(moment.minute if is_minute else numbers[unit]).zfill(len(code.strip("[]"))))
        else:
            pieces.append(_literal(token))
    return "".join(pieces)

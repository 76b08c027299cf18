"""Removes what could identify a reader, or unlock an account, from text that is to be kept.

When in doubt it removes. A long number is taken for a phone number unless its form or context shows it is a quantity.
"""

import re

# Latin, Greek and Cyrillic only. In a script with no spaces, the whole sentence would match as part of the address.
_LETTER = r"A-Za-z\u00c0-\u052f"
_LOCAL = rf"[{_LETTER}\d_.!#$%&'*+/?^`{{|}}~-]"
_LABEL = rf"[{_LETTER}\d-]{{1,63}}"
# Checked before _EMAIL, since finding the @ is far quicker than trying that whole pattern at every letter.
_AT = re.compile(r"@|%40| ?[(\[](?i:at)[)\]] ?")
_EMAIL = re.compile(rf"{_LOCAL}{{1,64}}(?:{_AT.pattern})(?:{_LABEL}\.){{1,8}}[{_LETTER}]{{2,}}")

_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)", re.S)
_PREFIXED_KEY = re.compile(
    r"(?<![\w-])(?:"
    r"(?:AKIA|ASIA)[A-Z0-9]{12,}"
    r"|AIza[\w-]{16,}"
    r"|eyJ[\w-]{8,}(?:\.[\w-]+){1,4}"
    r"|(?:sk|pk|rk|gh[pousr]|github_pat|glpat|hf|npm|xox[a-z])[-_](?=[\w-]*[A-Z0-9]|[a-z]{20})[\w-]{12,}"
    r")",
    re.A,
)
_NAMED_SECRET = re.compile(
    r"((?:password|passwd|secret|token|(?:api|access|secret|private)[ _-]?key)[\"']?\s?[:=]\s{0,3}[\"']?)[^\s\"']{4,}",
    re.I,
)
# In prose, "the token is passed on" holds no secret, and "my password is hunter2" does.
_TOLD_SECRET = re.compile(r"\b((?:password|token|key|secret) is |bearer )(?=\S{0,80}\d)(?=\S{0,80}[a-z])\S{6,}", re.I)
_URL_LOGIN = re.compile(r"(?<=://)[^\s/:@]+:[^\s/@]+(?=@)")

_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")
_DIGEST = re.compile(r"(?=[a-f-]{0,31}\d)[\da-f][\da-f-]{31}", re.I)
_UNBROKEN = re.compile(r"(?<![A-Za-z\d])(?:[A-Z\d]{32}|[a-z\d]{32}|(?=[a-z]*\d+[a-z]+\d)[a-z\d]{20})")
_WORD_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")

_IP_ADDRESS = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<![\w:])[\da-f]{4}:(?:[\da-f]{0,4}:){2,6}[\da-f]{1,4}\b", re.I | re.A
)
_DIGIT_RUN = re.compile(r"(?<!\d)(?<!0x)(?:\+ ?|\((?=\+?\d{1,5}\))\+?)?\d(?:(?: / |[\s./)(\u2010-\u2015-]{0,2})\d){6,}")
_NOT_A_PHONE = re.compile(
    r"\d{4}-\d\d-\d\d(?: \d\d)?|\d\d?[./-]\d\d?[./-]\d{4}"  # a date
    r"|(?:1\d|20)\d\d[\u2013-](?:1\d|20)\d\d"  # years
    r"|(?:\d(?: -?|/))*\d+\.\d+(?:(?: -?|/)(?:\d+\.\d+|\d))*"  # decimals, alone or in a row
    r"|\d(?: -?\d)+|[1-9]\d?(?: -?\d\d?)+"  # a row of small numbers
    r"|[1-9]\d{0,5}(?: ?000)+"  # a round quantity
    r"|[1-9]0{5,}\d{1,2}|9{7,}\d{0,2}"  # next to a power of ten
    r"|[01]+"  # binary
)
_BEFORE_A_QUANTITY = re.compile(
    r"(?:\b(?:mod|modulo|modulus|prime|factori[sz]e|times|divided by)|[%×·÷^√≤≥≈]|\w \*(?= )|\d ?[+−*]) ?\Z", re.I
)
_AFTER_A_QUANTITY = re.compile(
    r" ?(?:[%×·÷^≤≥≈]|[+−*] ?\d|(?:[kMGTmµn]?(?:m|s|g|Hz|J|W|Wh|V|eV|Pa|i?B)|N|K|mol)(?![\w'’])"
    r"|(?:is |a )*prime\b|(?:mod|modulo|times|(?:byte|bit|second|year|meter|metre|step|element|operation)s)\b)"
)


def redact(text: str) -> str:
    """The text with `[email]`, `[key]`, `[address]` and `[phone]` in place of such things."""
    text = _PRIVATE_KEY.sub("[key]", text)
    text = _URL_LOGIN.sub("[key]", text)
    text = _EMAIL.sub("[email]", text) if _AT.search(text) else text
    text = _PREFIXED_KEY.sub("[key]", text)
    text = _NAMED_SECRET.sub(r"\1[key]", text)
    text = _TOLD_SECRET.sub(r"\1[key]", text)
    text = _LONG_RUN.sub(lambda run: "[key]" if _looks_random(run[0]) else run[0], text)
    text = _IP_ADDRESS.sub("[address]", text)
    return _DIGIT_RUN.sub(lambda run: run[0] if _is_quantity(run) else "[phone]", text)


def _is_quantity(run: re.Match[str]) -> bool:
    if _NOT_A_PHONE.fullmatch(run[0]):
        return True
    if not re.fullmatch(r"[1-9]\d{0,39}|[1-9]\d{0,2}(?: \d{3}){2,12}", run[0]):
        return False
    number, before = int(run[0].replace(" ", "")), run.string[max(run.start() - 12, 0) : run.start()]
    # No phone or card has over 19 digits. The limits of integer types are powers of two, or one less.
    is_known = len(str(number)) > 19 or number.bit_count() == 1 or (number + 1).bit_count() == 1
    return is_known or bool(_BEFORE_A_QUANTITY.search(before) or _AFTER_A_QUANTITY.match(run.string, run.end()))


def _looks_random(run: str) -> bool:
    """Identifiers and paths are made of words; a key changes between digits and cases every few characters."""
    if _DIGEST.search(run) or _UNBROKEN.search(run):
        return True
    parts = _WORD_PARTS.findall(run)
    if all(len(part) > 1 and part.isalpha() for part in parts):
        return False
    in_words = sum(len(part) for part in parts if len(part) >= 4 and re.search("[aeiouy]", part))
    pieces = len(re.split("[/_-]", run))
    return in_words < 0.6 * sum(map(len, parts)) and len(parts) > 2 * pieces

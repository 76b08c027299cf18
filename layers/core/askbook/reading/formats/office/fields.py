"""Word's fields. Most store the text that they show, but Word draws some from their code each time it opens a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from askbook.reading.formats.glyphs import LOST_FORMULA, UNREADABLE
from askbook.reading.formats.office.equations import tex_of_text
from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.symbols import signs_of
from askbook.reading.formats.xml import Element, attribute, child, is_on, name_of, number, value

# These mark a place or set a value, and show nothing.
_SILENT = frozenset({"", "XE", "TC", "TA", "RD", "SET", "ASK", "ADVANCE", "PRIVATE", "ADDIN", "FORMTEXT"})
_EQ_TOKEN = re.compile(r"\\(?:[lrbfpv]c ?\\.|[a-zA-Z]+ ?-?\d*\s*|.)|.", re.DOTALL)


@dataclass
class _Field:
    start: Element
    code: str = ""
    is_past_code: bool = False
    has_result: bool = False


def fill_in_fields(root: Element, omissions: LeftOutTally) -> None:
    """Adds to each field that stores no text a `shown` element with what Word would draw, or `tex` for a formula."""
    counted = 0
    for field, outer in _fields(root):
        kind, _, rest = re.sub(r"^\s*(\w+)\s*", r"\1 ", field.code).partition(" ")
        counted += (kind := kind.upper()).startswith("AUTONUM")
        is_settled = field.has_result or field.start.get("removed")
        text = "" if is_settled else _drawn(kind, rest.strip(), field.start, counted)
        if outer and not outer.is_past_code:
            # A field within another's code is a part of that code.
            outer.code += rest if kind == "EQ" else text or ""
            continue
        if outer:
            outer.has_result = True
        omissions.add("empty field", int(text is None))
        if text:
            is_tex = kind == "EQ" and bool(re.search(r"[\\^_]", text))
            field.start.addnext(shown := etree.Element("tex" if is_tex else "shown"))
            shown.text = text


def _fields(root: Element) -> Iterator[tuple[_Field, _Field | None]]:
    """Each field as it ends, with the field around it. A field is a row of marks, which may cross paragraphs."""
    fields: list[_Field] = []
    for element in list(root.iter("{*}fldChar", "{*}instrText", "{*}t", "{*}fldSimple", "{*}sym", "{*}drawing")):
        name, step, inner = name_of(element), attribute(element, "fldCharType"), fields[-1] if fields else None
        if name == "fldSimple":
            start = etree.SubElement(etree.SubElement(element, "r"), "start")
            has_result = any(text.text for text in element.iter("{*}t"))
            yield _Field(start, attribute(element, "instr") or "", has_result=has_result), inner
        elif step == "begin":
            fields.append(_Field(element))
        elif inner is None:
            continue
        elif step == "end":
            yield fields.pop(), fields[-1] if fields else None
        elif step == "separate":
            inner.is_past_code = True
        elif inner.is_past_code:
            inner.has_result = True
        elif name == "instrText" or (name == "sym" and inner.code.strip()):
            inner.code += symbol_of(element) if name == "sym" else element.text or ""
            element.tag = "instrText"


def symbol_of(element: Element) -> str:
    """The sign that a `sym` element draws."""
    code = attribute(element, "char") or ""
    is_code = re.fullmatch("[0-9a-fA-F]{1,4}", code)
    return _sign(int(code, 16), attribute(element, "font") or "") if is_code else UNREADABLE


def _sign(code: int, font: str) -> str:
    return signs_of(chr(code), font) if 32 <= code < 0xD800 or 0xE000 <= code < 0xFFFE else UNREADABLE


def _drawn(kind: str, rest: str, start: Element, counted: int) -> str | None:
    """None if it cannot be worked out. `counted` is the number of AUTONUM fields so far."""
    if (box := child(start, "ffData/checkBox")) is not None:
        state = child(box, "checked")
        return "☒" if is_on(child(box, "default") if state is None else state) else "☐"
    if (menu := child(start, "ffData/ddList")) is not None:
        entries = dict(enumerate(menu.iterchildren("{*}listEntry")))
        return attribute(entries.get(number(value(menu, "result") or value(menu, "default"))))
    if kind == "SYMBOL" and (code := re.match(r"0[xX]([0-9a-fA-F]{1,4})|\d{1,5}", rest)):
        font = re.search(r'\\f\s*(?:"([^"]*)"|(\S+))', rest)
        return _sign(int(code[1], 16) if code[1] else int(code[0]), font[1] or font[2] or "" if font else "")
    if kind == "EQ":
        return _equation(rest)
    if kind in ("MACROBUTTON", "GOTOBUTTON"):
        return rest.partition(" ")[2].strip()
    return f"{counted}." if kind.startswith("AUTONUM") else "" if kind in _SILENT else None


def _equation(code: str) -> str:
    """An EQ field, such as `\\f(3,4)`, as TeX."""
    # Word also uses one to set a pronunciation above a word, of which only the word is wanted.
    if ruby := re.fullmatch(r"\\\* jc.*\\o(?:\\a\w)?\(\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)", code[:1000]):
        return ruby[1]
    tokens = iter(_EQ_TOKEN.findall(re.sub(r"\\\* *\w+", "", code)))
    try:
        # Where the decimal sign is a comma, arguments are parted by semicolons.
        return ",".join(_arguments(tokens, ";" if ";" in code else ",")).strip()
    except (LookupError, RecursionError):
        return LOST_FORMULA


def _arguments(tokens: Iterator[str], separator: str) -> list[str]:
    """Reads up to the bracket that closes the arguments."""
    arguments, switches = [""], list[str]()
    for token in tokens:
        if token == ")":
            break
        if re.match(r"\\[a-zA-Z]", token):
            switches.append(token[1:].strip().lower())
        elif token == "(":
            inner = _arguments(tokens, separator)
            arguments[-1] += _construct(switches, inner) if switches else f"({separator.join(inner)})"
            switches = []
        elif token == separator:
            arguments.append("")
        else:
            arguments[-1] += tex_of_text(token[-1])
    return arguments


def _construct(switches: list[str], parts: list[str]) -> str:
    options = {switch[:2]: switch[2:].strip().removeprefix("\\") for switch in switches[1:]}
    joined = ",".join(parts)
    match switches[0]:
        case "f":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "r":
            return rf"\sqrt{f'[{parts[0]}]' if parts[1:] and parts[0].strip() else ''}{{{parts[-1]}}}"
        case "s":
            return (
                f"{{}}^{{{parts[0]}}}_{{{parts[1]}}}" if parts[1:] else f"{'_' if 'do' in options else '^'}{{{joined}}}"
            )
        case "i":
            sign = r"\sum" if "su" in options else r"\prod" if "pr" in options else r"\int"
            return f"{options.get('fc') or options.get('vc') or sign}_{{{parts[0]}}}^{{{parts[1]}}} {parts[2]}"
        case "b":
            both = options.get("bc", "" if options else "(")
            left, right = options.get("lc", both), options.get("rc", both.translate(str.maketrans("([{<", ")]}>")))
            return rf"\left{tex_of_text(left) or '.'}{joined}\right{tex_of_text(right) or '.'}"
        case "a":
            width = max(number(options.get("co")), 1)
            rows = (" & ".join(parts[start : start + width]) for start in range(0, len(parts), width))
            return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
        case "x":
            return rf"\{'overline' if options.keys() == {'to'} else 'boxed'}{{{joined}}}"
        case "o":
            return rf"\overset{{{' '.join(parts[1:])}}}{{{parts[0]}}}"
    return {"l": joined, "d": " "}[switches[0]]

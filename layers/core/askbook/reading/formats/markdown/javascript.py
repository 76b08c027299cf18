"""Just enough JavaScript to step over it and to read its literals. None is ever run."""

import re
from dataclasses import dataclass

STRING = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[\s\S]|[^`\\])*`"""
COMMENT = r"/\*[\s\S]*?\*/|(?<![:\w])//[^\n]*"

# An unclosed brace in prose must not cost a pass over the rest of the file.
_LONGEST_EXPRESSION = 50_000
_DEEPEST_BRACKETS = 40
# An apostrophe after a letter is the text of a nested element, not the start of a string.
_BRACES = re.compile(rf"(?<!\w')(?<!\w(?='))(?:{STRING})|{COMMENT}|[{{}}]")
_BRACKETS = re.compile(rf"(?<!\w(?='))(?:{STRING})|{COMMENT}|[(\[{{}}\])]|\n[ \t]*(?=\n)|\n(?=import |export )")
_LITERAL = re.compile(STRING)
_TAG_START = re.compile(r"<(/?)([A-Za-z][\w.:-]*(?=[\s/>])|(?=>))")
_TAG_END = re.compile(r"\s*(/?)>")
_ATTRIBUTE = re.compile(r"""\s*(?:([\w:@.#-]+)(?:\s*=\s*("[^"]*"|'[^']*'|(?=\{)|[^\s"'<>`]+?(?=\s|/?>)))?|(?=\{))""")


@dataclass(frozen=True)
class Tag:
    """A JSX or HTML tag. An attribute that is an expression keeps its braces."""

    name: str
    attributes: dict[str, str]
    closing: bool
    empty: bool
    end: int


def expression_end(source: str, start: int) -> int | None:
    """The position after the brace that closes the one at `start`."""
    depth = 0
    for token in _BRACES.finditer(source, start, start + _LONGEST_EXPRESSION):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
        if depth > _DEEPEST_BRACKETS:
            break
    return None


def statement_end(source: str, start: int) -> int:
    """The first blank line, import or export that is outside all brackets."""
    depth, first_gap = 0, None
    for token in _BRACKETS.finditer(source, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0].startswith("\n"):
            first_gap = first_gap or token.start()
            if depth <= 0:
                return token.start()
            if depth > _DEEPEST_BRACKETS:
                break
    # Brackets that never balance must not take the rest of the page with them.
    return first_gap if depth > 0 and first_gap else len(source)


def string_value(code: str) -> str | None:
    code = code.strip()
    if not _LITERAL.fullmatch(code):
        return None
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), code[1:-1])


def tag_at(source: str, start: int) -> Tag | None:
    if not (opening := _TAG_START.match(source, start)):
        return None
    position, attributes = opening.end(), {}
    while not (end := _TAG_END.match(source, position)):
        if not (attribute := _ATTRIBUTE.match(source, position)):
            return None
        position, value = attribute.end(), attribute[2] or ""
        if value[:1] in ("'", '"'):
            value = value[1:-1]
        elif source.startswith("{", position):
            if (after := expression_end(source, position)) is None:
                return None
            position, value = after, source[position:after]
        attributes[attribute[1] or ""] = value
    return Tag(opening[2], attributes, closing=bool(opening[1]), empty=bool(end[1]), end=end.end())

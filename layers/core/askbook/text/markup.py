"""The inline marks of the book's Markdown: `code` and $math$."""

import re
from typing import Literal

InlineKind = Literal["text", "code", "math"]

# Pandoc's rule keeps "$5 and $10" out of math: no space inside either dollar, and no digit after the second.
INLINE = re.compile(
    r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>[^\n]+?)(?<!`)(?P=ticks)(?!`)"
    r"|\$\$(?P<display>[^$]+)\$\$"
    r"|(?<![\\$])\$(?![\s$])(?P<math>(?:[^$`\n\\]|\\.)+?)(?<!\s)\$(?!\d)"
)
CELL_BAR = re.compile(r"(?<!\\)\|")


def inline_parts(text: str) -> list[tuple[InlineKind, str]]:
    """The text in order, as prose, code and TeX, without the marks."""
    parts: list[tuple[InlineKind, str]] = []
    done = 0
    for match in INLINE.finditer(text):
        parts.append(("text", text[done : match.start()]))
        parts.append(("code", _unpad(match["code"])) if match["code"] else ("math", match["math"] or match["display"]))
        done = match.end()
    parts.append(("text", text[done:]))
    # In prose, `\$` is a dollar sign that would otherwise open math.
    return [(kind, part.replace("\\$", "$") if kind == "text" else part) for kind, part in parts if part]


def _unpad(code: str) -> str:
    return code[1:-1] if code.startswith(" ") and code.endswith(" ") and code.strip() else code


def cells_of(row: str) -> list[str]:
    """The cells of a table's row, or of the first line of its header."""
    return [cell.strip() for cell in CELL_BAR.split(row.partition("\n")[0])[1:-1]]

"""Cuts Markdown into runs: stretches of words that look the same, and lie in one block, once a site has drawn them.

Math, list markers, fences and the bars of a table are drawn differently, so they end a run. An empty run stands
wherever the page may show something that no run holds.
"""

import re
from collections.abc import Iterator

from askbook.text.markup import CELL_BAR, inline_parts
from askbook.text.scripts import HAN, UNSPACED, ScriptPattern, count_han

# Each word keeps the space after it, if it has one, since not every script puts spaces between words.
Run = list[str]

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_MARKER = re.compile(r"^\s*(?:(?:[-*+]|\d+[.)])\s+|\[\d+\])")
# A listing keeps its spaces, and browsers differ on whether a search must too.
_WIDE_SPACE = re.compile(r"\s{2,}|\t")
# A word that touches a gap, such as math, has no boundary of its own.
# Sites may turn "--" and "..." into other characters.
_GAP = "\0"
_UNSTABLE = re.compile(r"\0|(?<=\w)--|^-{2,}$|\.\.\.")
# Browsers find the words of unspaced scripts with a dictionary, so we cut only where every one agrees: after
# punctuation, and beside a gap.
_BOUNDARY = ScriptPattern(
    rf"(?<= )|(?<=[，。、；：！？])(?=[\w\0“「『（《])|(?<=[{UNSPACED}])(?=\0)|(?<=\0)(?=[{UNSPACED}，。、；：！？])"
)
# What may be ruby: a reading that the page draws above its characters, and that our text has in brackets after them.
_RUBY = ScriptPattern(rf"(?<=[{HAN}])\(([^(){HAN}\0]{{1,20}})\)")


def runs_between(markdown: str, start: int, end: int) -> list[Run]:
    """The runs of `markdown[start:end]`. The rest of the text says whether a line is code, math or prose."""
    runs: list[Run] = []
    for offset, kind, line in _lines(markdown):
        if offset < end and offset + len(line) >= start:
            part = line[max(start - offset, 0) : end - offset]
            runs += [run if any(map(str.isalnum, "".join(run))) else [] for run in _runs(kind, part)]
    return runs


def _lines(markdown: str) -> Iterator[tuple[int, str, str]]:
    """Each line with its offset and its kind."""
    offset, closer = 0, ""
    for line in markdown.split("\n"):
        if closer:
            closer = "" if line.strip() == closer else closer
            kind = "code" if closer not in ("", "$$") else "unseen"
        elif (fence := _FENCE.match(line)) or line.strip() == "$$":
            closer, kind = fence[1] if fence else "$$", "unseen"
        else:
            kind = "row" if line.lstrip().startswith("|") else "prose"
        yield offset, kind, line
        offset += len(line) + 1


def _runs(kind: str, line: str) -> list[Run]:
    match kind:
        case "code":
            return [_words(part) for part in _WIDE_SPACE.split(line.strip())]
        case "row":
            cells = CELL_BAR.split(line.strip().removeprefix("|").removesuffix("|"))
            return [run for cell in cells for run in _prose_runs(cell.replace("\\|", "|"))]
        case "prose":
            return _prose_runs(_MARKER.sub("", line))
    return [[]]


def _prose_runs(text: str) -> list[Run]:
    runs: list[Run] = [[]]
    shown = "".join(_GAP if kind == "math" else content for kind, content in inline_parts(text))
    for word in _words(_without_ruby_brackets(shown)):
        if _UNSTABLE.search(word.rstrip()):
            runs += [[], []]
        else:
            runs[-1].append(word)
    return runs


def _without_ruby_brackets(text: str) -> str:
    """Chromium matches ruby with no brackets. A few brackets may be the page's own, so there a run ends instead."""
    ruby = _RUBY.for_text(text)
    is_surely_ruby = len(ruby.findall(text)) >= max(3, count_han(text) / 2)
    return ruby.sub(r"\1" if is_surely_ruby else _GAP, text)


def _words(text: str) -> Run:
    return [word for word in _BOUNDARY.for_text(text).split(" ".join(text.split())) if word]

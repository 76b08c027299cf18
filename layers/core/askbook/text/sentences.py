"""Finds where sentences end, but never inside code or math."""

import re

from askbook.text.markup import INLINE

_END = re.compile(r"""[.!?…]["'”’)\]]*(?:\[\d+\])*(?P<gap> +)(?=["'“‘(\[]*(?P<next>[\w`$]))|[。！？](?P<none>)(?=\w)""")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\[.])(?:[A-Z]|e\.g|i\.e|cf|vs|viz|approx|ca?|al|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Rev|Inc|Ltd|Co"
    r"|[Ff]igs?|[Ee]qs?|[Ee]qn|[Ss]ec|[Cc]h|[Nn]o|[Vv]ol|pp?|[Rr]ef|v)\.$"
)
_LIST_NUMBER = re.compile(r"\s*(?:\w+ )?\d+(?:\.\d+)*\.")


def sentence_ranges(line: str) -> list[tuple[int, int]]:
    """The start and end of each sentence of one line."""
    masked = INLINE.sub(lambda match: "`" + "_" * (len(match[0]) - 1), line)
    ranges = []
    start = len(line) - len(line.lstrip())
    for match in _END.finditer(masked):
        end = match.start("gap") if match["gap"] else match.end()
        goes_on = (
            (match["next"] or "").islower()
            or _ABBREVIATION.search(masked[max(0, end - 12) : end])
            or _LIST_NUMBER.fullmatch(masked, start, end)
        )
        if not goes_on:
            ranges.append((start, end))
            start = match.end()
    end = len(line.rstrip())
    return [*ranges, (start, end)] if start < end else ranges

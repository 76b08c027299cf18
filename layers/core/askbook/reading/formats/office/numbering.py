"""The numbers of headings and list items. A file stores only the rules, and Office counts as it draws."""

import re

from askbook.reading.formats.office.numerals import numeral
from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.symbols import bullet_mark
from askbook.reading.formats.xml import Element, attribute, child, is_on, number, value


def marker_of(label: str) -> str:
    """Markdown numbers a list only with plain digits, so any other label is written after a dash."""
    return f"{plain[1]}." if (plain := re.fullmatch(r"([0-9]+)[.)]?", label)) else f"- {label}".strip()


class Numbering:
    """The lists of a Word file. Several lists may share one definition, and then they count on from each other."""

    def __init__(self, root: Element, omissions: LeftOutTally) -> None:
        def by_id(name: str) -> dict[str | None, Element]:
            return {attribute(item, f"{name}Id"): item for item in root.iterchildren(f"{{*}}{name}")}

        self._lists, self._definitions = by_id("num"), by_id("abstractNum")
        # A definition may only name a list style, whose levels are in another definition.
        self._of_style = {value(item, "styleLink"): key for key, item in self._definitions.items()}
        self._omissions = omissions
        self._counts: dict[str | None, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, stated_depth: int | None, style_id: str | None) -> tuple[str | None, int]:
        """An item's label and depth. The label is empty for a plain bullet, and None if there is no such list."""
        if (own := self._lists.get(list_id)) is None:
            return None, 0
        shared = value(own, "abstractNumId")
        if list_style := value(self._definitions.get(shared), "numStyleLink"):
            shared = self._of_style.get(list_style, shared)
        counts = self._counts.setdefault(shared, {})
        overrides = {number(attribute(item, "ilvl")): item for item in own.iterchildren("{*}lvlOverride")}
        rules = [*self._definitions.get(shared, own).iterchildren("{*}lvl"), *own.iter("{*}lvl")]
        levels = {number(attribute(rule, "ilvl")): rule for rule in rules}
        of_style = (level for level, rule in levels.items() if style_id and value(rule, "pStyle") == style_id)
        depth = next(of_style, 0) if stated_depth is None else stated_depth

        def count_at(level: int) -> int:
            return counts.get(level, number(value(levels.get(level), "start"), 1))

        counts[depth] = count_at(depth) + (depth in counts)
        if (list_id, depth) not in self._started:
            self._started.add((list_id, depth))
            counts[depth] = number(value(overrides.get(depth), "startOverride"), counts[depth])
        for level in [level for level in counts if level > depth]:
            if depth < number(value(levels.get(level), "lvlRestart"), level):
                del counts[level]
        rule = levels.get(depth)
        pattern = (value(rule, "lvlText") or "")[:100]
        if value(rule, "numFmt") == "bullet":
            return bullet_mark(pattern, attribute(child(rule, "rPr/rFonts"), "ascii") or ""), depth

        def shown(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            stated = None if is_on(child(rule, "isLgl")) else child(levels.get(level), "numFmt")
            text = numeral(count_at(level), attribute(stated, "format") or attribute(stated) or "decimal")
            self._omissions.add("list number format", int(text is None))
            return str(count_at(level)) if text is None else text

        return re.sub(r"%([1-9])", shown, pattern).strip(), depth

"""The numbers of headings and list items. A file stores only the rules, and Office counts as it draws.

The styles of numbers are those of ECMA-376, `ST_NumberFormat`.
"""

import re

from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.symbols import bullet_mark
from askbook.reading.formats.xml import Element, attribute, child, is_on, number, value


def _run(first: str, length: int) -> str:
    return "".join(chr(ord(first) + step) for step in range(length))


_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_HEBREW = "אבגדהוזחטיכלמנסעפצקרשת"
_HEBREW_WORTHS = dict(zip(_HEBREW[::-1], (400, 300, 200, *range(100, 10, -10), *range(10, 0, -1)), strict=True))
_CHINESE = "〇一二三四五六七八九"
# After its last letter, an alphabet starts again with each letter doubled.
_ALPHABETS = {
    "letter": _run("a", 26),
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "α, β, γ, ...": "αβγδεζηθικλμνξοπρστυφχψω",
    "chicago": "*†‡§",
    "hebrew2": _HEBREW,
    "arabicalpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicabjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "hindivowels": _run("क", 37),
    "hindiconsonants": _run("अ", 16),
    "thailetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "aiueo": _run("ｱ", 44) + "ｦﾝ",
    "aiueofullwidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    **dict.fromkeys(
        ("iroha", "irohafullwidth"), "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテ"
    ),
}
# After its last sign, a series goes on in plain digits.
_SERIES = {
    **dict.fromkeys(("decimalenclosedcircle", "decimalenclosedcirclechinese"), _run("①", 20)),
    "decimalenclosedparen": _run("⑴", 20),
    "decimalenclosedfullstop": _run("⒈", 20),
    "ideographenclosedcircle": _run("㈠", 10),
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographzodiac": "子丑寅卯辰巳午未申酉戌亥",
}
_DIGITS = {
    **dict.fromkeys(("decimal", "decimalhalfwidth"), _run("0", 10)),
    **dict.fromkeys(("decimalfullwidth", "decimalfullwidth2"), _run("０", 10)),
    **dict.fromkeys(("ideographdigital", "taiwanesedigital", "japanesedigitaltenthousand", "koreandigital2"), _CHINESE),
    "koreandigital": "영일이삼사오육칠팔구",
    "hindinumbers": _run("०", 10),
    "thainumbers": _run("๐", 10),
}
# The digits, then the sign for ten.
_COUNTING = {
    **dict.fromkeys(("chinesecounting", "taiwanesecounting", "japanesecounting"), _CHINESE + "十"),
    **dict.fromkeys(("chinesecountingthousand", "taiwanesecountingthousand"), _CHINESE + "十"),
    "chineselegalsimplified": "零壹贰叁肆伍陆柒捌玖拾",
    "ideographlegaltraditional": "零壹貳參肆伍陸柒捌玖拾",
    "koreancounting": "영일이삼사오육칠팔구십",
}
_WORDS = {
    "cardinaltext": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen",
    "ordinaltext": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth",
}
# PowerPoint's name for a style, without its punctuation, and Word's.
_SLIDE_STYLES = {
    **{"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"},
    **{"circleNum": "decimalEnclosedCircle", "ea1": "chineseCounting", "arabic1": "arabicAlpha"},
    **{"arabic2": "arabicAbjad", "hebrew2": "hebrew2", "thaiAlpha": "thaiLetters", "thaiNum": "thaiNumbers"},
    **{"hindiAlpha1": "hindiConsonants", "hindiAlpha": "hindiVowels", "hindiNum": "hindiNumbers"},
}


def numeral(count: int, style: str) -> str | None:
    """`style` is Word's name for it, such as "upperRoman". None if the count cannot be written in that style."""
    name = re.sub("upper|lower", "", style.lower())
    if name in ("none", "bullet"):
        return ""
    if name in _DIGITS:
        return str(count).translate(str.maketrans("0123456789", _DIGITS[name]))
    if padded := re.match("0+1", "01" if name == "decimalzero" else name):
        return str(count).zfill(len(padded[0]))
    text = _spelt(count, name) if 0 < count < 4000 else None
    return text.upper() if text and ("upper" in style.lower() or style[0].isupper()) else text


def slide_label(count: int, scheme: str) -> str:
    """`scheme` is PowerPoint's name for a style with its punctuation, such as "alphaLcParenR"."""
    style = next((style for name, style in _SLIDE_STYLES.items() if scheme.startswith(name)), "decimal")
    pattern = "({})" if "ParenBoth" in scheme else "{})" if "ParenR" in scheme else "{}" if "Plain" in scheme else "{}."
    return pattern.format(numeral(count, style) or count)


def _spelt(count: int, name: str) -> str | None:
    if name in _ALPHABETS:
        rounds, place = divmod(count - 1, len(_ALPHABETS[name]))
        return _ALPHABETS[name][place] * (rounds + 1)
    if name in _SERIES:
        return _SERIES[name][count - 1 : count] or str(count)
    if name in _WORDS:
        return "".join(_WORDS[name].split()[count - 1 : count]) or None
    if name in _COUNTING and count < 100:
        signs, (tens, units) = _COUNTING[name], divmod(count, 10)
        return signs[tens] * (tens > 1) + signs[10] * (tens > 0) + signs[units] * (units > 0)
    if name in ("roman", "hebrew1"):
        text = ""
        for letters, worth in (_ROMAN if name == "roman" else _HEBREW_WORTHS).items():
            text, count = text + letters * (count // worth), count % worth
        # Hebrew writes 15 and 16 as 9+6 and 9+7.
        return text.replace("יה", "טו").replace("יו", "טז")
    ending = "th" if 10 < count % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(count % 10, "th")
    return {"ordinal": f"{count}{ending}", "hex": f"{count:X}", "numberindash": f"- {count} -"}.get(name)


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
            return bullet_mark(pattern, value(rule, "rPr/rFonts", "ascii") or ""), depth

        def shown(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            stated = None if is_on(child(rule, "isLgl")) else child(levels.get(level), "numFmt")
            text = numeral(count_at(level), attribute(stated, "format") or attribute(stated) or "decimal")
            self._omissions.add("list number format", int(text is None))
            return str(count_at(level)) if text is None else text

        return re.sub(r"%([1-9])", shown, pattern).strip(), depth

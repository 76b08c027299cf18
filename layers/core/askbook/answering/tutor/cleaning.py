"""Takes links and span numbers out of what the model wrote, and leaves its code and TeX as they are."""

import re

from askbook.text.markup import INLINE
from askbook.text.spans import ITEM_MARK

VERBATIM = re.compile(rf"(?s:```.*?```)|{INLINE.pattern}")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
_SPAN_MARK = re.compile(r"(?:^|(?<=[.!?])| +)(?:\[\d+(?:, *\d+)*\])+(?=[.,;:]?(?:\s|$))")
_ADDRESS = re.compile(r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|\b(?:javascript|mailto):(?=\S))[^\s<>\"'`)\]]*", re.I)
_FENCE_LINE = re.compile(r"^ *(?:```|~~~)[\w+#-]* *$", re.MULTILINE)
# Stands for a piece of code or TeX while the prose around it is cleaned. Private-use characters are in no book.
_HELD = re.compile("\ue000(\\d+)\ue001")


def cleaned(written: str, book: str) -> str:
    """Empty if the text is only a code fence, or has a web address that the book lacks."""
    held: list[str] = []

    def hold(match: re.Match[str]) -> str:
        held.append(match[0])
        return f"\ue000{len(held) - 1}\ue001"

    prose = VERBATIM.sub(hold, written.replace("\ue000", ""))
    while (unlinked := _LINK.sub(r"\1", prose)) != prose:
        prose = unlinked
    # A "[0, 1]" that the book has is an interval or a list, and no span number.
    prose = _SPAN_MARK.sub(lambda mark: mark[0] if "," in mark[0] and mark[0].strip() in book else "", prose)
    text = _HELD.sub(lambda mark: held[int(mark[1])], prose).strip()
    return text if _FENCE_LINE.sub("", text).strip() and not has_new_address(text, book) else ""


def has_new_address(text: str, source: str) -> bool:
    return bool(written := _addresses(text)) and not written <= _addresses(source)


def _addresses(text: str) -> set[str]:
    return {address.rstrip(".,;:") for address in _ADDRESS.findall(text)}


def without_item_mark(text: str) -> str:
    return text[mark.end() :] if (mark := ITEM_MARK.match(text)) else text


def wording(text: str) -> str:
    """Equal for texts that differ only in spacing, a list mark, backticks, the first capital or the full stop."""
    words = " ".join(without_item_mark(text).replace("`", "").split()).rstrip(".。")
    return words[:1].lower() + words[1:]

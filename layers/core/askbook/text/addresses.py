"""Keys for the places that a reader can name: a page, "chapter 3", "section 3.2", "listing 4-1"."""

import re
from urllib.parse import unquote, urlsplit

FOOTNOTE = "footnote"

_KINDS = {"ch": "chapter", "sec": "section", "§": "section", "fig": "figure", "eq": "equation"}
NAMED_PLACE = re.compile(
    r"(?<!\w)(?P<kind>part|module|unit|week|chapter|lesson|appendix|section|listing|figure|table|example|exercise"
    r"|equation|theorem|lemma|definition|algorithm|problem|lab|ch|sec|fig|eq|§)(?:\.?\s+|\.?(?=\d))\(?"
    r"(?P<number>(?:\d+|(?-i:(?!I (?!of|in|about)[a-z])(?:[IVX]+|[A-Z]))|(?<=appendix )[a-z])(?:[.\-–]\d+)*)\b",
    re.IGNORECASE,
)
_DIVISION = re.compile(
    r"\W*(?i:(volume|book|part|module|unit|week|day|chapter|ch|appendix|annex|lesson|lecture|lab|section))\.?[\s_-]*"
    r"(\d{1,3}(?:\.\d+)*|(?<![a-zA-Z])(?:[IVX]+|[A-Z](?:\.\d+)*"
    r"|(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)))(?![^\W_]|['’/])"
)
_PAGE_SUFFIX = re.compile(r"(?:/index)?(?:\.html?|\.xhtml|\.mdx?|\.ipynb)?/*$", re.IGNORECASE)


def place_address(match: re.Match[str]) -> str:
    """The index's key for a match of NAMED_PLACE. "Fig. 4-1" and "figure 4.1" get the same key."""
    kind = match["kind"].lower()
    number = ".".join(part.lstrip("0") or "0" for part in re.split(r"[.\-–]", match["number"].lower()))
    # Readers call section 3.2 "chapter 3.2" too.
    return f"{'section' if kind in ('ch', 'chapter') and '.' in number else _KINDS.get(kind, kind)} {number}"


def leading_divisions(label: str) -> list[str]:
    """What a title or a folder's name opens with: "module-1 ch03 Arms" gives ["Module 1", "Chapter 3"]."""
    found = []
    while match := _DIVISION.match(label):
        word = "Chapter" if match[1].lower() == "ch" else match[1].capitalize()
        found.append(f"{word} {re.sub(r'^0+(?=[0-9])', '', match[2])}")
        label = label[match.end() :]
    return found


def page_address(url: str) -> str:
    """The same key for every spelling of a page's URL, whatever its host."""
    try:
        path = urlsplit(url).path
    except ValueError:
        path = ""
    return "page /" + _PAGE_SUFFIX.sub("", "/" + unquote(path).lstrip("/"), count=1).lstrip("/").lower()

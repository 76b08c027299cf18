"""What Quarto and bookdown add to Markdown: labels, references, citations and chunks of code.

No code is run: only what the source states is read. Numbers are left as marks for `numbering`.
"""

import codecs
import re
from collections.abc import Callable, Mapping
from html import escape

from lxml import etree

from askbook.reading.assembling.numbering import APPENDIX, PART, REFERENCE, UNNUMBERED, mark
from askbook.reading.formats.html.tree import HEADINGS, LABEL, Element, become, classes, plain_text
from askbook.reading.formats.markdown.context import code_html, sub_outside_code
from askbook.reading.sources.limits import Budget

_NAMES = {
    "sec": "Section",
    "fig": "Figure",
    "tab": "Table",
    "tbl": "Table",
    "eq": "Equation",
    "lst": "Listing",
    "thm": "Theorem",
    "lem": "Lemma",
    "cor": "Corollary",
    "prp": "Proposition",
    "cnj": "Conjecture",
    "def": "Definition",
    "exm": "Example",
    "exr": "Exercise",
}
_KINDS = {name.lower(): kind for kind, name in reversed(_NAMES.items())}
_KEY = r"\w+(?:[:./-]\w+)*"
_TEXT_DEFINITION = r"^\(ref:(?P<name>[\w-]+)\) +(?P<text>.+)\n"
_SYNTAX = "|".join(
    (
        r"\\@ref\((?P<label>[^()\s]+)\)",
        r"\(\\#(?P<equation>eq:[\w/-]+)\)",
        r"\$\$ *\{#(?P<display>eq-[\w-]+)[^{}\n]*\}",
        r"^!\[(?P<alt>[^\n]{0,2000}?)\](?P<link>\([^()\n]*\))\{[^{}\n]*?#(?P<figure>fig-[\w-]+)[^{}\n]*\}",
        r"^(?:Table)?: +(?:\(\\#(?P<tab>tab:[\w-]+)\) *(?P<after>.*)"
        r"|(?P<before>.*)\{[^{}\n]*?#(?P<tbl>tbl-[\w-]+)[^{}\n]*\})",
        rf"\[(?P<cited>[^][@]{{0,100}}(?<![^\s\[-])@{_KEY}[^][]{{0,500}})\](?![(\[{{])",
        rf"(?<![\w\\/.])(?P<bare>-?@{_KEY})",
        # TeX that only a PDF acts on.
        r"\\index\{(?:[^{}]|\{[^{}]*\})*+\}|^\\(?:(?:front|main|back)matter|newpage|clear(?:double)?page|appendix) *$",
        r"^\\let\\\w+\\\w+ *$",
    )
)
_DIVISION = re.compile(r"\((PART\\?\*?|APPENDIX)\).*")

COMPUTED = "[computed value]"

_STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_INLINE = r"(?<!`)`(?:r|\{(?:r|python|julia)\}) +[^`]{1,2000}`"
_LITERAL = re.compile(rf"`r +(?:if *\((?:knitr::)?is_(html|latex)_output\(\)\) *)?(?=[^`]{{2,2000}}`)({_STRING}) *`")
_HEADER = re.compile(r"\{ *(?P<engine>[\w=]+)[ ,]*(?P<label>[\w:./-]+(?= *[,}]| +[\w.]+ *=))?")
_HEADER_OPTION = re.compile(rf"([\w.]+) *= *({_STRING}|\w+)")
_CELL_OPTION = re.compile(r"^(?:#|//|%%)\| *(?:([\w.-]+) *[:=] *(.*)|.*)\n", re.MULTILINE)
_TABLE_CAPTION = re.compile(rf"\bcaption *= *({_STRING})")
_GRAPHICS = re.compile(rf"include_graphics\( *(?:c\( *)?({_STRING})")
_HIDING = ("false", "f")


def _numbered(kind: str, label: str) -> str:
    return f"{_NAMES[kind]} {mark(_KINDS[_NAMES[kind].lower()], label)}: "


def with_marks(text: str, citations: Mapping[str, str], budget: Budget) -> str:
    def replacement(match: re.Match[str]) -> str:
        if match["label"]:
            number = mark(REFERENCE, match["label"])
            return f"({number})" if match["label"].startswith("eq:") else number
        if label := match["equation"] or match["display"]:
            return rf"\tag{{{mark('eq', label)}}}" + "$$" * bool(match["display"])
        if match["figure"]:
            return f"![]{match['link']}\n\n" + _numbered("fig", match["figure"]) + match["alt"]
        if label := match["tab"] or match["tbl"]:
            return "\n" + _numbered("tab", label) + (match["after"] or match["before"] or "")
        if match["cited"] or match["bare"]:
            return _cited(match["cited"] or match["bare"], citations, in_brackets=bool(match["cited"]))
        return ""

    return sub_outside_code(_SYNTAX, replacement, _with_text_references(text, budget))


def _with_text_references(text: str, budget: Budget) -> str:
    """bookdown's `(ref:name) Text.` names a text, most often for a caption in a chunk's header."""
    texts: dict[str, str] = {}

    def define(match: re.Match[str]) -> str:
        texts[match["name"]] = match["text"].strip()
        return ""

    def use(match: re.Match[str]) -> str:
        budget.spend(len(found := texts.get(match["name"], match[0])) / 20)
        return found

    text = sub_outside_code(_TEXT_DEFINITION, define, text)
    reference = r"\(ref:(?P<name>[\w-]+)\)"
    text = re.sub(
        r"(?m)^```\{.*|\bcaption *=.*",
        lambda header: re.sub(reference, lambda m: use(m).replace("'", "’").replace('"', "”"), header[0]),
        text,
    )
    return sub_outside_code(reference, use, text)


def _cited(text: str, citations: Mapping[str, str], in_brackets: bool) -> str:
    """As Pandoc's default style shows it: `[@knuth, p. 3]` is "(Knuth 1984, p. 3)", and `@knuth` "Knuth (1984)"."""
    is_citation = False

    def shown(match: re.Match[str]) -> str:
        nonlocal is_citation
        key, kind = match[2], match[2].partition("-")[0].lower()
        if kind in _NAMES and "-" in key:
            number = mark(REFERENCE, kind + key[len(kind) :])
            return number if match[1] or text[: match.start()].strip()[-1:].isalpha() else f"{_NAMES[kind]} {number}"
        is_citation = True
        if key not in citations:
            return key if in_brackets else match[0]
        author, _, year = citations[key].rpartition(" ")
        year = year if in_brackets else f"({year})"
        return year if match[1] else f"{author} {year}"

    text = re.sub(rf"(-?)@({_KEY})", shown, text)
    return f"({text})" if in_brackets and is_citation else text


def mark_elements(root: Element) -> None:
    """Mark the headings, which have their ids by now, and the boxes that are numbered, such as theorems."""
    for box in list(root.iter("div")):
        _mark_box(box)
    is_chapter_numbered = True
    for heading in list(root.iter(*HEADINGS)):
        if division := _DIVISION.fullmatch(plain_text(heading)):
            become(heading, "p", mark(APPENDIX if division[1] == "APPENDIX" else PART))
            continue
        is_numbered = "unnumbered" not in classes(heading)
        is_chapter_numbered = is_numbered if heading.tag == "h1" else is_chapter_numbered
        kind = heading.tag[1] if is_numbered and is_chapter_numbered else UNNUMBERED
        heading.text = mark(kind, heading.get("id", "")) + (heading.text or "")


def _mark_box(box: Element) -> None:
    label = box.get("id", "")
    if (kind := label.partition("-")[0]) not in _NAMES or kind == "sec":
        if not (kind := next((_KINDS[name] for name in classes(box) if name in _KINDS and name != "section"), "")):
            return
        label = f"{kind}:{label}"
    paragraphs = box.findall("p")
    if kind in ("fig", "tbl", "lst") and paragraphs:
        paragraphs[-1].text = _numbered(kind, label) + (paragraphs[-1].text or "")
        return
    name = box.get("name", "")
    for old in list(filter(plain_text, box.iterchildren(LABEL, *HEADINGS)))[:1]:
        name = name or (plain_text(old) if old.tag != LABEL else "")
        become(old, "span", "")
    title = etree.Element(LABEL)
    title.text = _numbered(kind, label).removesuffix(": ") + f" ({name})" * bool(name)
    box.insert(0, title)


def without_inline_code(text: str) -> str:
    """A string stands for itself, also within code, where it is how a book shows R Markdown without running it."""

    def literal(match: re.Match[str]) -> str:
        return "" if match[1] == "latex" else _unquoted(match[2])

    return sub_outside_code(_INLINE, COMPUTED, _LITERAL.sub(literal, text))


def _unquoted(value: str) -> str:
    if not re.fullmatch(_STRING, value):
        return value
    return re.sub(r"""\\(x[2-7][0-9a-fA-F]|[n\\'"])""", lambda m: codecs.decode(m[0], "unicode_escape"), value[1:-1])


def chunk_html(info: str, body: str, render: Callable[[str], str]) -> str | None:
    """The code of a chunk, if it is shown, and the caption of what it draws. None if the fence is only code."""
    if not (header := _HEADER.match(info)):
        return None
    stated = [*_HEADER_OPTION.findall(info), *_CELL_OPTION.findall(body)]
    options = {name.replace(".", "-"): _unquoted(value.strip()) for name, value in stated}
    engine, label = header["engine"], options.get("label") or header["label"] or ""
    if engine.startswith("=") or options.get("include", "").lower() in _HIDING:
        return body if engine == "=html" else ""
    if engine in ("block", "block2", "asis", "proof", "remark", "solution") or engine.title() in _NAMES.values():
        named = f'id="{escape(label)}" name="{escape(options.get("name", ""))}"'
        return f'<div class="{escape(engine)}" {named}>{render(body)}</div>'
    code = "" if options.get("echo", "").lower() in _HIDING else code_html(_CELL_OPTION.sub("", body), engine)
    if options.get("eval", "").lower() in _HIDING:
        return code
    table = options.get("tbl-cap") or (
        _unquoted(found[1]) if "kable" in body and (found := _TABLE_CAPTION.search(body)) else ""
    )
    captions = (("fig", options.get("fig-cap")), ("tab", table))
    code += "".join(f'<p><img src="{escape(_unquoted(path))}"></p>' for path in _GRAPHICS.findall(body))
    return code + "".join(render(_caption(kind, label, text)) for kind, text in captions if text)


def _caption(kind: str, label: str, text: str) -> str:
    """Quarto's labels start with their kind, and bookdown puts it in front."""
    key = label if re.match(r"(fig|tbl)-", label) else f"{kind}:{label}"
    return _numbered(kind, key) + text

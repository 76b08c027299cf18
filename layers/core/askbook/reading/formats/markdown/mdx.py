"""Syntax rules for MDX: imports and exports, tags, and expressions in braces. A component gives only its text."""

import re
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.markdown.context import (
    INTERRUPTS,
    Context,
    code_html,
    context_of,
    label_html,
    line_start,
    line_text,
    replace_lines,
    tex_html,
)
from askbook.reading.formats.markdown.javascript import (
    COMMENT,
    STRING,
    Tag,
    expression_end,
    statement_end,
    string_value,
    tag_at,
)

_IMPORT = re.compile(r"""import\s+(?:([\w$]+)?[\s,]*(?:\{[^{}]*\}|\*\s+as\s+\w+)?\s*from\s*)?['"]([^'"\n]+)['"];?""")
_EXPORT = re.compile(r"export\s+(?:(?:const|let|var)\s+[\w$]+\s*=|function\b|default\s+(?:function|[(\w]+\W)|\{)")
_CONSTANT = re.compile(rf"export\s+\w+\s+([\w$]+)\s*=\s*({STRING}|-?[\d.]+)")
_CODE_BLOCK_BODY = re.compile(r"(.*?)</CodeBlock>", re.DOTALL)
_RAW_TAGS = ("pre", "script", "style", "textarea", "svg", "math")
_RAW_HTML = re.compile(rf"<(?:!--|(?:{'|'.join(_RAW_TAGS)})\b)", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    r"</?(?:[A-Z]|(?:div|table|t[rdh]|thead|tbody|details|summary|[uo]l|li|p|h\d|figure|section)\b)"
)

_HTML_TAGS = frozenset(
    """a abbr address article aside audio b bdi big blockquote br button caption center cite code col colgroup dd del
    details dfn div dl dt em figcaption figure font footer form h1 h2 h3 h4 h5 h6 header hr i iframe img input ins kbd
    label li main mark math nav noscript ol p picture pre q rp rt ruby s samp script section small source span strike
    strong style sub summary sup svg table tbody td tfoot th thead time tr tt u ul var video wbr""".split()  # noqa: SIM905
)
_VOID_TAGS = frozenset({"br", "col", "hr", "img", "input", "source", "wbr"})
_AS_HTML = {"Details": "details", "Summary": "summary", "Head": "template", "head": "template", "Table": "table"}
_LABEL_PROPERTIES = ("label", "title", "summary", "question", "caption")
_TEXT_PROPERTIES = ("alt", "text", "description", "answer", "explanation")
_PICTURE_PATH = re.compile(r"""[^'"`\s]{1,500}\.(?:png|jpe?g|gif|svg|webp|avif)\b""", re.IGNORECASE)
_NAMED_BY = {"TabItem": "value", "Admonition": "type", "Aside": "type"}


def mdx_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "module", _module)
    parser.block.ruler.before("fence", "tags", _tags, {"alt": INTERRUPTS})
    parser.block.ruler.before("fence", "expression", _expression)
    parser.block.ruler.at("html_block", _html, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.push("unwrap", _unwrap_tags)
    parser.inline.ruler.before("html_inline", "tag", _inline_tag)
    parser.inline.ruler.before("html_inline", "inline_expression", _inline_expression)


def _line_at(state: StateBlock, line: int, position: int) -> int:
    """The line that holds a position at or after `line`."""
    while line < state.lineMax - 1 and state.eMarks[line] < position:
        line += 1
    return line


def _module(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    start, context = line_start(state, line), context_of(state)
    if found := _IMPORT.match(state.src, start):
        context.imports[found[1] or ""] = found[2]
        return replace_lines(state, "", _line_at(state, line, found.end()))
    if not _EXPORT.match(state.src, start):
        return False
    if constant := _CONSTANT.match(state.src, start):
        context.values[constant[1]] = string_value(constant[2]) or constant[2]
    return replace_lines(state, "", _line_at(state, line, statement_end(state.src, start)))


def _tags(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Tags with nothing else on their lines. What stands between them is Markdown."""
    position, context = line_start(state, line), context_of(state)
    if not state.src.startswith("<", position):
        return False
    tags: list[Tag] = []
    while (tag := tag_at(state.src, position)) and _is_markup(tag, context) and tag.name not in _RAW_TAGS:
        if tag.name == "CodeBlock" and not tags and (body := _CODE_BLOCK_BODY.match(state.src, tag.end)):
            return silent or replace_lines(state, _code_block(state, tag, body[1]), _line_at(state, line, body.end()))
        tags.append(tag)
        last = _line_at(state, line, tag.end)
        position = state.skipSpaces(tag.end)
        if last < end and position >= state.eMarks[last]:
            if not context.is_mdx and not any(map(_holds_markdown, tags)):
                return False
            html = "" if silent else "".join(_html_of(tag, context, block=True) for tag in tags)
            return silent or replace_lines(state, html, last)
    return False


def _html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark's block of HTML, except in MDX, where the text between tags is Markdown."""
    context = context_of(state)
    if not _RAW_HTML.match(line_text(state, line)):
        tag = tag_at(state.src, line_start(state, line))
        if context.is_mdx or (tag and not _is_markup(tag, context)):
            return False
    return html_block(state, line, end, silent)


def _unwrap_tags(state: StateCore) -> None:
    """A `p` around a line that opens a larger element would close that element early."""
    for opener, inline, closer in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        if opener.type == "paragraph_open" and _BLOCK_TAG.match(inline.content):
            for token in (opener, closer):
                token.type, token.content, token.hidden = "html_block", "<hr>", False


def _holds_markdown(tag: Tag) -> bool:
    return not tag.name.islower() or "markdown" in tag.attributes


def _code_block(state: StateBlock, tag: Tag, body: str) -> str:
    body = body.strip()
    code = (_value_of(body[1:-1], context_of(state)) or "") if body.startswith("{") else body
    return code_html(code, tag.attributes.get("language", ""), tag.attributes.get("title", ""))


def _expression(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """A comment or some code in braces, which unlike an inline one may hold blank lines."""
    start, context = line_start(state, line), context_of(state)
    text = line_text(state, line)
    if not (text.startswith("{/*") or (context.is_mdx and text.startswith("{"))):
        return False
    if (after := expression_end(state.src, start)) is None:
        return False
    last = _line_at(state, line, after)
    if last == line or state.src[after : state.eMarks[last]].strip():
        return False
    return replace_lines(state, escape(_value_of(state.src[start + 1 : after - 1], context) or ""), last)


def _inline_tag(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "<" or not (tag := tag_at(state.src, state.pos)) or tag.end > state.posMax:
        return False
    if not silent and _is_markup(tag, context_of(state)):
        opens_line = state.pos == 0 or not state.src[state.src.rfind("\n", 0, state.pos) + 1 : state.pos].strip()
        state.push("html_inline", "", 0).content = _html_of(tag, context_of(state), block=opens_line)
    elif not silent:
        state.pending += state.src[state.pos : tag.end]
    state.pos = tag.end
    return True


def _inline_expression(state: StateInline, silent: bool) -> bool:
    context = context_of(state)
    if state.src[state.pos] != "{" or not (context.is_mdx or state.src.startswith("{/*", state.pos)):
        return False
    if (after := expression_end(state.src, state.pos)) is None or after > state.posMax:
        return False
    code = state.src[state.pos + 1 : after - 1]
    text = _value_of(code, context)
    if text is None and not re.search(r"=>|\w\(|<\w|^(props|frontMatter)\.", code):
        return False
    if not silent:
        state.pending += text or ""
    state.pos = after
    return True


def _value_of(expression: str, context: Context) -> str | None:
    """The text of what is between braces, if that is a comment, a literal or a known name."""
    if (text := string_value(expression)) is not None:
        return text
    code = re.sub(COMMENT, "", expression).strip()
    if not code and expression.strip():
        return ""
    if code in context.imports and re.search(r"raw-loader!|\?raw$", context.imports[code]):
        return context.load(re.sub(r"^.*!|\?raw$", "", context.imports[code]))
    return context.values.get(code, code if re.fullmatch(r"-?[\d.]+", code) else None)


def _is_markup(tag: Tag, context: Context) -> bool:
    """False for `List<String>` and `<your-name>`, which are words that the author forgot to escape."""
    name = tag.name.lower()
    if name in _HTML_TAGS and (name in _VOID_TAGS or name in ("p", "li", "td", "tr") or tag.attributes):
        return True
    if name == "askbook-part" or name in context.closed_tags or tag.name in context.imports:
        return True
    return (tag.empty and (context.is_mdx or tag.name[:1].isupper())) or (not name and context.is_mdx)


def _html_of(tag: Tag, context: Context, block: bool) -> str:
    properties = {name: _property(value, context) for name, value in tag.attributes.items()}
    for name in ("src", "img"):
        # As in `src={require("./a.png").default}`, or a name that was imported.
        given = tag.attributes.get(name, "")[:600]
        if given.startswith("{") and (path := _PICTURE_PATH.search(context.imports.get(given.strip("{ }"), given))):
            properties[name] = path[0]
    if re.search(r"\.mdx?$", context.imports.get(tag.name, ""), re.IGNORECASE):
        return "" if tag.closing else context.render(context.imports[tag.name], properties)
    if tag.name in ("Mermaid", "Code") and (code := properties.get("value") or properties.get("code")):
        return code_html(code, properties.get("lang", "mermaid" if tag.name == "Mermaid" else ""))
    if tag.name in ("InlineMath", "BlockMath") and "math" in properties:
        return tex_html(properties["math"], display=tag.name == "BlockMath")
    if tag.name == "Tabs":
        context.tab_labels |= _tab_labels(tag.attributes.get("values", ""))
    elif tag.name == "TabItem" and properties.get("value") in context.tab_labels:
        properties.setdefault("label", context.tab_labels[properties["value"]])
    is_html = tag.name.islower() or (tag.name.isupper() and tag.name.lower() in _HTML_TAGS)
    is_component = not is_html and tag.name not in _AS_HTML
    name = _AS_HTML.get(tag.name) or ("askbook-component" if is_component else tag.name.lower())
    if tag.closing:
        return f"</{name}>"
    opening = f"<{name}{_attributes(tag, properties)}>"
    if is_component or tag.name == "Details":
        opening += _texts(tag, properties, block)
    return opening + (f"</{name}>" if tag.empty and name not in _VOID_TAGS else "")


def _tab_labels(values: str) -> dict[str, str]:
    """From `values={[{label: 'Linux', value: 'l'}]}`."""
    tabs = [dict(re.findall(rf"(\w+)\s*:\s*({STRING})", tab)) for tab in values.split("}")]
    return {tab["value"][1:-1]: tab["label"][1:-1] for tab in tabs if "value" in tab and "label" in tab}


def _property(value: str, context: Context) -> str:
    return (_value_of(value[1:-1], context) or "") if value.startswith("{") else unescape(value)


def _attributes(tag: Tag, properties: dict[str, str]) -> str:
    """A component has its name as a class, so that a selector can leave out `<Solution>` as `.Solution`."""
    kept = {name.lower(): value for name, value in properties.items() if re.fullmatch(r"[\w-]+", name)}
    names = [kept.pop("classname", ""), kept.pop("class", ""), "" if tag.name.islower() else tag.name]
    return "".join(f' {name}="{escape(value)}"' for name, value in {**kept, "class": " ".join(names).strip()}.items())


def _texts(tag: Tag, properties: dict[str, str], block: bool) -> str:
    label = next(filter(None, map(properties.get, _LABEL_PROPERTIES)), "")
    label = label or properties.get(_NAMED_BY.get(tag.name, ""), "").capitalize()
    texts = [text for text in map(properties.get, _TEXT_PROPERTIES) if text]
    if block or tag.name in _NAMED_BY:
        return label_html(label) + "".join(f"<p>{escape(text)}</p>" for text in texts)
    return escape(" ".join([label, *texts]).strip()) if tag.empty else ""

"""The HTML that stands for a JSX tag or expression. A component's text is kept, and its tag is not."""

import re
from html import escape, unescape

from askbook.reading.formats.markdown.context import Context, code_html, label_html, tex_html
from askbook.reading.formats.markdown.javascript import COMMENT, STRING, Tag, string_value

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


def value_of(expression: str, context: Context) -> str | None:
    """The text of what is between braces, if that is a comment, a literal or a known name."""
    if (text := string_value(expression)) is not None:
        return text
    code = re.sub(COMMENT, "", expression).strip()
    if not code and expression.strip():
        return ""
    if code in context.imports and re.search(r"raw-loader!|\?raw$", context.imports[code]):
        return context.load(re.sub(r"^.*!|\?raw$", "", context.imports[code]))
    return context.values.get(code, code if re.fullmatch(r"-?[\d.]+", code) else None)


def is_markup(tag: Tag, context: Context) -> bool:
    """False for `List<String>` and `<your-name>`, which are words that the author forgot to escape."""
    name = tag.name.lower()
    if name in _HTML_TAGS and (name in _VOID_TAGS or name in ("p", "li", "td", "tr") or tag.attributes):
        return True
    if name == "askbook-part" or name in context.closed_tags or tag.name in context.imports:
        return True
    return (tag.empty and (context.is_mdx or tag.name[:1].isupper())) or (not name and context.is_mdx)


def html_of(tag: Tag, context: Context, block: bool) -> str:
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
    return (value_of(value[1:-1], context) or "") if value.startswith("{") else unescape(value)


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

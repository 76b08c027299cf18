"""Renders one Markdown page, with its partials and includes, to blocks."""

import posixpath
import re
from collections import Counter
from dataclasses import replace
from functools import partial

from lxml import etree
from markdown_it.token import Token

from askbook.errors import SourceError
from askbook.models.book import Block
from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.clutter import remove_opted_out, settle_speaker_notes
from askbook.reading.formats.html.navigation import links_in
from askbook.reading.formats.html.tabs import LABEL
from askbook.reading.formats.html.tree import HEADINGS, Document, plain_text
from askbook.reading.formats.markdown.context import Context, sub_outside_code
from askbook.reading.formats.markdown.crossrefs import mark_elements, with_marks
from askbook.reading.formats.markdown.fences import fence_html
from askbook.reading.formats.markdown.front_matter import split_front_matter
from askbook.reading.formats.markdown.includes import with_includes
from askbook.reading.formats.markdown.knitr import COMPUTED, without_inline_code
from askbook.reading.formats.markdown.parser import parser_for
from askbook.reading.formats.markdown.slugs import Slugs
from askbook.reading.formats.markdown.tables import finish_list_tables
from askbook.reading.formats.markdown.templates import filled_in
from askbook.reading.plan import PANDOC_TOOLS, SiteLayout, Tool
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB, format_of, suffix_of
from askbook.reading.sources.limits import Budget
from askbook.settings.reading import ReadingSettings

_MAX_INCLUDE_DEPTH = 10
_MAX_INCLUDES = 2000
_SIGNS_OF_MDX = re.compile(r"""^import .+ from ['"]@(theme|site)/|^import \w+ from ['"].+\.mdx?['"]|^<Tabs\b""", re.M)
_MDX_RANGE_MARK = re.compile(r"\{/\*\s*(askbook-ignore-(?:start|end))\s*\*/\}")
_TEMPLATE_COMMENT = r"\{%-? *comment *-?%\}(?s:.)*?(?:\{%-? *endcomment *-?%\}|\Z)"
_PICTURE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]{2000,}")
_BLOCK_TAG = re.compile(
    r"</?(?:[A-Z]|(?:div|table|t[rdh]|thead|tbody|details|summary|[uo]l|li|p|h\d|figure|section)\b)"
)


class Renderer:
    def __init__(self, files: Files, site: SiteLayout, tool: Tool | None, settings: ReadingSettings) -> None:
        self._files, self._site, self._tool, self._settings = files, site, tool, settings
        self._included_bytes = self._included_files = 0
        self._budget, self._variables = Budget(settings), site.variables
        self._embedded: dict[str, str] = {}
        self.warnings: list[str] = []
        self.left_out: Counter[str] = Counter()
        self.links: tuple[str, ...] = ()
        self.ignore_selector_matched = False

    def page_html(self, text: str, path: str, fields: dict[str, str]) -> str:
        """`fields` are the page's front matter."""
        self._variables = self._site.variables | fields
        return self.html(text, (path,), {f"frontMatter.{name}": value for name, value in fields.items()})

    def html(self, text: str, chain: tuple[str, ...], values: dict[str, str] | None = None) -> str:
        """`chain` leads from the page to the file that `text` is from."""
        text = _MDX_RANGE_MARK.sub(
            r"<!-- \1 -->", _PICTURE_DATA.sub(lambda data: self.embed(data[0]), self._expanded(text, chain))
        )
        text = filled_in(text, self._tool, self._variables, self._budget, partial(self._warn, chain[-1]))
        if self._tool in PANDOC_TOOLS:
            text = with_marks(without_inline_code(text), self._site.citations, self._budget)
            if COMPUTED in text:
                self._warn(chain[-1], "has values that code computes, which only the built site has")
        if self._tool == "jupyter-book" and suffix_of(chain[-1]) == ".md":
            # MyST's comments.
            text = sub_outside_code(r"^ {0,3}%(?![%\d]).*\n?", lambda _: "", text)
        text = sub_outside_code(_TEMPLATE_COMMENT, lambda _: "", text)
        # Where `#` is typed with the Option key, the space after it often comes out as a no-break space.
        text = sub_outside_code("(?<=#)\xa0", lambda _: " ", text)
        # With no blank line after a tag, CommonMark would show the picture's link as text.
        text = sub_outside_code(r"(?<=</div>\n) {0,3}!\[", lambda _: "\n![", text)
        suffix = suffix_of(chain[-1])
        context = Context(
            is_mdx=suffix == ".mdx" or self._tool == "docusaurus" or bool(_SIGNS_OF_MDX.search(text)),
            budget=self._budget,
            load=partial(self._load, chain=chain),
            render=partial(self._partial, chain=chain),
            values=dict(values or {}),
            closed_tags=frozenset(name.lower() for name in re.findall(r"</([A-Za-z][\w.:-]*)\s*>", text)),
            # Some converters escape all punctuation, and then `\(` is only a bracket.
            escapes_brackets=len(re.findall(r"[a-z]\\\.\s", text)) > 1,
        )
        return self._render(text, context)

    def embed(self, source: str) -> str:
        """A short link that stands for a picture's own data, which would be slow to parse."""
        self._embedded[link := f"embedded-picture-{len(self._embedded)}.png"] = source
        return link

    def _warn(self, path: str, problem: str) -> None:
        self.warnings.append(f"{path} {problem}.")

    def _render(self, text: str, context: Context) -> str:
        parser, env = parser_for(context.is_mdx, self._tool in PANDOC_TOOLS), {"context": context}
        # The content of a directive is parsed again at each level of nesting.
        self._budget.spend(1 + len(text) / 100)
        tokens = parser.parse(text, env)
        for index, token in enumerate(tokens):
            if token.type == "fence":
                inner = partial(self._render, context=replace(context))
                token.type, token.content = (
                    "html_block",
                    fence_html(token.info.strip(), token.content, self._tool, inner, context.load),
                )
            elif token.type == "paragraph_open" and _BLOCK_TAG.match(tokens[index + 1].content):
                _unwrap(token, tokens[index + 2])
        html: str = parser.renderer.render(tokens, parser.options, env)
        return html

    def _expanded(self, text: str, chain: tuple[str, ...]) -> str:
        def load(reference: str) -> str:
            path = self._find(reference, chain)
            text = self._read(path)
            if path and format_of(path) == "markdown":
                return self._expanded(split_front_matter(text)[1], (*chain, path))
            return text

        return with_includes(text, self._tool, load)

    def _load(self, reference: str, chain: tuple[str, ...]) -> str:
        return self._read(self._find(reference, chain))

    def _partial(self, reference: str, properties: dict[str, str], chain: tuple[str, ...]) -> str:
        if not (path := self._find(reference, chain)):
            return ""
        values = {f"props.{name}": value for name, value in properties.items()}
        return self.html(split_front_matter(self._read(path))[1], (*chain, path), values)

    def _find(self, reference: str, chain: tuple[str, ...]) -> str | None:
        """Only files of the source are found, wherever the reference points."""
        relative = re.sub(r"^(@site|@|~)?/", "", reference)
        folders = [posixpath.dirname(chain[-1]), self._site.root, posixpath.join(self._site.root, "docs")]
        paths = [posixpath.normpath(posixpath.join(folder, relative)) for folder in folders[relative != reference :]]
        path = next((path for path in [*paths, relative.removeprefix("docs/")] if path in self._files.sizes), None)
        if path is None:
            self._warn(chain[-1], f"includes {reference}, which is not in the source; its text is missing")
        elif path in chain or len(chain) > _MAX_INCLUDE_DEPTH:
            raise SourceError(f"it includes {path} in a circle, or over {_MAX_INCLUDE_DEPTH} levels deep")
        return path

    def _read(self, path: str | None) -> str:
        if path is None:
            return ""
        self._included_bytes += self._files.sizes[path]
        self._included_files += 1
        if self._included_bytes > self._settings.max_page_mb * MIB or self._included_files > _MAX_INCLUDES:
            raise SourceError(f"it includes more than ASKBOOK_MAX_PAGE_MB, or over {_MAX_INCLUDES} files; split it")
        try:
            return decode_text(self._files.read(path))
        except SourceError as error:
            raise SourceError(f"it includes {path}: {error}") from None

    def blocks(self, html: str) -> list[Block]:
        document = Document(f"<body>{html}", Budget(self._settings))
        for element in document.select("[classname]"):
            element.set("class", element.get("classname", ""))
        for image in document.root.iter("img"):
            if source := self._embedded.get(image.get("src", "")):
                image.set("src", source)
        settle_speaker_notes(document, bool(self._settings.speaker_notes))
        finish_list_tables(document)
        _hide_sections(document)
        self._name_headings(document)
        if self._tool in PANDOC_TOOLS:
            mark_elements(document.root)
        self.ignore_selector_matched = remove_opted_out(document, self._settings.ignore_selector)
        blocks = blocks_of(document, document.root)
        self.links = links_in(document.root)
        self.left_out += document.left_out
        return blocks

    def _name_headings(self, document: Document) -> None:
        slugs = Slugs(self._tool)
        # Quarto writes the title of a callout or a tab as a heading, and shows it as a label.
        for label in list(document.select("[class*=callout-] > h2, [class*=callout-] > h3, .panel-tabset > *")):
            label.tag = LABEL if label.tag in HEADINGS else label.tag
        for index, heading in enumerate(document.root.iter(*HEADINGS)):
            if heading.get("id") or heading.find("a[@name]") is not None or heading.find("a[@id]") is not None:
                continue
            slug = slugs.make(plain_text(heading))
            # Docusaurus gives an h1 no id.
            if heading.tag != "h1" or not (self._tool == "docusaurus" or (self._tool is None and index == 0)):
                heading.set("id", slug)


def _hide_sections(document: Document) -> None:
    """In Quarto's slides, a heading that is marked hidden takes its whole section with it."""
    for heading in list(document.select("[data-hidden-section]")):
        section = etree.Element("div")
        heading.addprevious(section)
        ends = HEADINGS[: int(heading.tag[1])]
        section.append(heading)
        while (part := section.getnext()) is not None and part.tag not in ends:
            section.append(part)
        document.leave_out(section, "hidden word")


def _unwrap(opener: Token, closer: Token) -> None:
    """A `p` around a line that opens a larger element would close that element early."""
    for token in (opener, closer):
        token.type, token.content, token.hidden = "html_block", "<hr>", False

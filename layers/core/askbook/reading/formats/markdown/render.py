"""Renders one Markdown page, with its partials and includes, to a document for the HTML reader."""

import re
from collections import Counter
from functools import partial

from lxml import etree

from askbook.models.book import Block
from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.clutter import remove_opted_out, settle_speaker_notes
from askbook.reading.formats.html.styles import project_style_sheets
from askbook.reading.formats.html.tree import HEADINGS, LABEL, Document, classes, plain_text
from askbook.reading.formats.markdown.addresses import slug_of
from askbook.reading.formats.markdown.containers import BOX
from askbook.reading.formats.markdown.context import Context, sub_outside_code
from askbook.reading.formats.markdown.front_matter import split_front_matter
from askbook.reading.formats.markdown.includes import Chain, Includes
from askbook.reading.formats.markdown.pandoc import COMPUTED, mark_elements, with_marks, without_inline_code
from askbook.reading.formats.markdown.parser import render
from askbook.reading.formats.markdown.templates import filled_in
from askbook.reading.plan import PANDOC_TOOLS, SiteLayout, SiteTool
from askbook.reading.sources.files import Files, MemoryFiles
from askbook.reading.sources.kinds import suffix_of
from askbook.reading.sources.limits import Budget
from askbook.settings.reading import ReadingSettings

_SIGNS_OF_MDX = re.compile(r"""^import .+ from ['"]@(theme|site)/|^import \w+ from ['"].+\.mdx?['"]|^<Tabs\b""", re.M)
_MDX_RANGE_MARK = re.compile(r"\{/\*\s*(askbook-ignore-(?:start|end))\s*\*/\}")
_TEMPLATE_COMMENT = r"\{%-? *comment *-?%\}(?s:.)*?(?:\{%-? *endcomment *-?%\}|\Z)"
_MYST_COMMENT = r"^ {0,3}%(?![%\d]).*\n?"
_PICTURE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]{2000,}")
# What themes put around a page's text. An author's style sheet may name it, as in `.md-typeset .solution`.
_FRAME = '<body><main><article class="content markdown md-typeset vp-doc rst-content bd-content sl-markdown-content">'
# Quarto writes the title of a callout or a tab as a heading, and shows it as a label.
_LABELS = "[class*=callout-] > h2, [class*=callout-] > h3, .panel-tabset > *, .panel-tabset > section > *"


class Renderer:
    """For one page. `warnings` gathers what could not be filled in."""

    def __init__(self, files: Files, site: SiteLayout, tool: SiteTool | None, settings: ReadingSettings) -> None:
        self._site, self._tool, self._settings = site, tool, settings
        self._budget, self._variables = Budget(settings), site.variables
        self._css = project_style_sheets(files, site.root, site.theme or site.root) if site.tool else []
        self._embedded: dict[str, str] = {}
        self.warnings: list[str] = []
        self._includes = Includes(files, site.root, tool, settings.max_page_mb, self.warnings)

    def page_html(self, text: str, path: str, fields: dict[str, str]) -> str:
        """`fields` are the page's front matter."""
        self._variables = self._site.variables | fields
        return self._html(text, (path,), {f"frontMatter.{name}": value for name, value in fields.items()})

    def _partial_html(self, reference: str, properties: dict[str, str], chain: Chain) -> str:
        path, text = self._includes.load(reference, chain)
        values = {f"props.{name}": value for name, value in properties.items()}
        return self._html(split_front_matter(text)[1], (*chain, path), values)

    def _html(self, text: str, chain: Chain, values: dict[str, str]) -> str:
        text = self._preprocessed(self._includes.expanded(text, chain), chain[-1])
        context = Context(
            tool=self._tool,
            is_mdx=suffix_of(chain[-1]) == ".mdx" or self._tool == "docusaurus" or bool(_SIGNS_OF_MDX.search(text)),
            budget=self._budget,
            load=lambda reference: self._includes.load(reference, chain)[1],
            render=partial(self._partial_html, chain=chain),
            values=values,
            closed_tags=frozenset(name.lower() for name in re.findall(r"</([A-Za-z][\w.:-]*)\s*>", text)),
            # Some converters escape all punctuation, and then `\(` is only a bracket.
            escapes_brackets=len(re.findall(r"[a-z]\\\.\s", text)) > 1,
        )
        return render(text, context)

    def _preprocessed(self, text: str, path: str) -> str:
        """What the generator does to a file before it parses it."""
        text = _MDX_RANGE_MARK.sub(r"<!-- \1 -->", _PICTURE_DATA.sub(self._embed, text))
        text = filled_in(text, self._tool, self._variables, self._budget, partial(self._warn, path))
        if self._tool in PANDOC_TOOLS:
            text = with_marks(without_inline_code(text), self._site.citations, self._budget)
            if COMPUTED in text:
                self._warn(path, "has values that code computes, which only the built site has")
        if self._tool == "jupyter-book" and suffix_of(path) == ".md":
            text = sub_outside_code(_MYST_COMMENT, "", text)
        text = sub_outside_code(_TEMPLATE_COMMENT, "", text)
        # Where `#` is typed with the Option key, the space after it often comes out as a no-break space.
        text = sub_outside_code("(?<=#)\xa0", " ", text)
        # With no blank line after a tag, CommonMark would show the picture's link as text.
        return sub_outside_code(r"(?<=</div>\n) {0,3}!\[", "\n![", text)

    def _embed(self, data: re.Match[str]) -> str:
        """A short link that stands for a picture's own data, which would be slow to parse."""
        self._embedded[link := f"embedded-picture-{len(self._embedded)}.png"] = data[0]
        return link

    def _warn(self, path: str, problem: str) -> None:
        self.warnings.append(f"{path} {problem}.")

    def document(self, html: str) -> Document:
        document = Document(_FRAME + html, Budget(self._settings))
        document.css[:0] = self._css
        for box in list(document.root.iter(BOX)):
            box.tag = "div"
        for element in document.root.iterfind(".//*[@classname]"):
            element.set("class", element.get("classname", ""))
        for image in document.root.iter("img"):
            if source := self._embedded.get(image.get("src", "")):
                image.set("src", source)
        _make_sections(document)
        settle_speaker_notes(document, bool(self._settings.speaker_notes))
        self._name_headings(document)
        if self._tool in PANDOC_TOOLS:
            mark_elements(document.root)
        remove_opted_out(document, self._settings.ignore_selector)
        return document

    def _name_headings(self, document: Document) -> None:
        used: Counter[str] = Counter()
        for label in document.select(_LABELS):
            label.tag = LABEL if label.tag in HEADINGS else label.tag
        for index, heading in enumerate(document.root.iter(*HEADINGS)):
            if heading.get("id") or heading.find("a[@name]") is not None or heading.find("a[@id]") is not None:
                continue
            slug = slug_of(plain_text(heading), self._tool, used)
            # Docusaurus gives an h1 no id.
            if heading.tag != "h1" or not (self._tool == "docusaurus" or (self._tool is None and index == 0)):
                heading.set("id", slug)


def blocks_of_markdown(text: str, anchor: str | None, top_level: int, settings: ReadingSettings) -> list[Block]:
    """Text that is no file of the book, such as a transcript. It has no pictures, and `#` starts at `top_level`."""
    renderer = Renderer(MemoryFiles({}), SiteLayout(), None, settings)
    document = renderer.document(renderer.page_html(text, "text.md", {}))
    blocks = blocks_of(document, document.root)
    levels = (block.level and min(block.level + top_level - 1, 6) for block in blocks)
    return [
        block.model_copy(update={"anchor": anchor, "level": level, "figures": ()})
        for block, level in zip(blocks, levels, strict=True)
    ]


def _make_sections(document: Document) -> None:
    """Pandoc gives a heading's classes to its whole section, so that what hides the one hides the other."""
    for heading in [found for found in document.root.iter(*HEADINGS) if found.get("data-section-class")]:
        section = etree.Element("section", {"class": heading.get("data-section-class", "")})
        heading.addprevious(section)
        ends = HEADINGS[: int(heading.tag[1])]
        section.append(heading)
        while (part := section.getnext()) is not None and part.tag not in ends:
            section.append(part)
        if "hidden" in classes(section):
            document.leave_out(section, "hidden word")

"""Reads a Jupyter notebook: its text, its code, and the outputs that are text or pictures."""

import json
import re
from collections.abc import Callable
from html import escape
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from askbook.errors import SourceError
from askbook.reading.assembling.titles import titled
from askbook.reading.formats.html.blocks import blocks_of
from askbook.reading.formats.html.page import page_of_document
from askbook.reading.formats.markdown.addresses import route_of_source
from askbook.reading.formats.markdown.context import code_html
from askbook.reading.formats.markdown.front_matter import split_front_matter
from askbook.reading.formats.markdown.page import refuse_by_front_matter
from askbook.reading.formats.markdown.render import Renderer
from askbook.reading.plan import ParsedPage, Plan, SiteLayout, SourceFile
from askbook.reading.sources.decoding import decode_text, tidy_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.limits import Budget, size_error
from askbook.settings.reading import ReadingSettings

# A progress bar redraws its line after a carriage return.
_OVERDRAWN = re.compile(r"^[^\n]*\r(?!\n)", re.MULTILINE)
_PICTURE = re.compile(rb'("(?:image/(?!svg)\w+|application/pdf|png|jpeg)":\s*)"[^"]*+(?<!\\)"')
# What a cell or an output costs of a `Budget`, however little it holds.
_CELL_PARTS = 8
_QUARTO_OPTIONS = {"include": "remove-cell", "echo": "remove-input", "output": "remove-output"}
_SWITCHED_OFF = re.compile(r"^#\| *(include|echo|output) *: *false", re.MULTILINE)
_OBJECT = re.compile(r"\[?<[\w.]+[^\n]*>\]?")


def _joined(value: object) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return tidy_text(_OVERDRAWN.sub("", text))


_Text = Annotated[str, BeforeValidator(_joined)]


class _Output(BaseModel):
    text: _Text = ""
    data: dict[str, Any] = {}
    png: _Text = ""
    ename: _Text = ""
    evalue: _Text = ""


class _CellMetadata(BaseModel):
    tags: list[str] = []
    slideshow: dict[str, Any] = {}
    nbsphinx: Any = None


class _Cell(BaseModel):
    cell_type: str = "code"
    source: _Text = Field(default="", validation_alias=AliasChoices("source", "input"))
    level: int = 1
    outputs: list[_Output] = []
    attachments: dict[str, dict[str, Any]] | None = None
    metadata: _CellMetadata = _CellMetadata()


def read_notebook(files: Files, entry: SourceFile, plan: Plan, settings: ReadingSettings) -> ParsedPage:
    cells, metadata = _parse(_without_pictures(files.read(entry.path), settings), Budget(settings))
    fields: dict[str, str] = {name: str(value) for name, value in metadata.items()}
    if cells and cells[0].cell_type in ("raw", "markdown"):
        front_matter, cells[0].source = split_front_matter(cells[0].source)
        fields |= front_matter
    refuse_by_front_matter(fields)
    # On their own, notebooks are most often published as a Jupyter Book.
    site = plan.site if plan.site.tool else SiteLayout(tool="jupyter-book")
    renderer = Renderer(files, site, site.tool, settings)
    language = _language(metadata)
    html = "".join(
        _cell_html(cell, language, lambda text: renderer.page_html(text, entry.path, fields)) for cell in cells
    )
    document = renderer.document(html)
    title, blocks = titled(blocks_of(document, document.root), entry.path, stated=fields.get("title", ""))
    return page_of_document(
        document,
        document.root,
        entry,
        route=route_of_source(entry, site, fields),
        title=title,
        blocks=blocks,
        warnings=tuple(renderer.warnings),
        margins=tuple(cell.source[:200] for cell in cells if cell.cell_type == "raw"),
    )


def _without_pictures(data: bytes, settings: ReadingSettings) -> str:
    """Pictures are most of a large notebook. They go before it is parsed, which takes many times its size.

    Each leaves the place where it lies in the file.
    """
    size = len(data) - sum(picture.end() - picture.end(1) for picture in _PICTURE.finditer(data))
    if fault := size_error(size, "markdown", settings):
        raise SourceError(f"without its pictures {fault}")
    text = decode_text(_PICTURE.sub(lambda one: b'%b"bytes:%d-%d"' % (one[1], one.end(1) + 1, one.end() - 1), data))
    Budget(settings).spend(text.count("{") + text.count("[") / 4)
    return text


def _parse(text: str, budget: Budget) -> tuple[list[_Cell], dict[str, Any]]:
    try:
        notebook = json.loads(text)
        # Before version 4, cells were kept in worksheets.
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        budget.spend(_CELL_PARTS * sum(1 + len(cell.get("outputs") or ()) for cell in cells))
        return [_Cell.model_validate(cell) for cell in cells], dict(notebook.get("metadata") or {})
    except json.JSONDecodeError as error:
        raise SourceError(f"it is not valid JSON at line {error.lineno}; open and save it in Jupyter") from None
    except (AttributeError, LookupError, TypeError, ValueError, ValidationError):
        raise SourceError("it is not a Jupyter notebook: it has no list of cells") from None


def _language(metadata: dict[str, Any]) -> str:
    for group, name in (("kernelspec", "language"), ("language_info", "name")):
        if isinstance(metadata.get(group), dict) and metadata[group].get(name):
            return str(metadata[group][name])
    return ""


def _cell_html(cell: _Cell, language: str, render: Callable[[str], str]) -> str:
    """A cell has its tags as classes, so that `askbook-ignore` and selectors work on it."""
    tags = [tag.replace("_", "-") for tag in cell.metadata.tags]
    if cell.cell_type == "code":
        tags += [_QUARTO_OPTIONS[name] for name in _SWITCHED_OFF.findall(cell.source)]
        outputs = "".join(_output_html(output, render) for output in cell.outputs)
        html = _hidden_if("remove-input" in tags, code_html(cell.source, language))
        html += _hidden_if("remove-output" in tags, outputs)
    elif cell.cell_type == "raw":
        html = _hidden_if(True, escape(cell.source))
    else:
        for name, forms in (cell.attachments or {}).items():
            cell.source = cell.source.replace(f"attachment:{name}", _picture_in(forms))
        html = render(f"{'#' * min(cell.level, 6)} {cell.source}" if cell.cell_type == "heading" else cell.source)
    if "remove-cell" in tags or cell.metadata.nbsphinx == "hidden":
        return _hidden_if(True, escape(cell.source))
    html = f'<section class="{escape(" ".join(tags))}">{html}</section>'
    is_note = cell.metadata.slideshow.get("slide_type") == "notes"
    return f'<askbook-part class="speaker-notes">{html}</askbook-part>' if is_note else html


def _hidden_if(is_hidden: bool, html: str) -> str:
    """Marked and not dropped, so that its words are counted as left out."""
    return f"<askbook-part hidden>{html}</askbook-part>" if is_hidden else html


def _picture_in(forms: dict[str, Any]) -> str:
    """A link to the picture among the forms of an output, if it has one."""
    for kind in sorted(filter(forms.get, forms)):
        if kind.startswith("image/") and (body := _joined(forms[kind])):
            data = f"data:{kind},{quote(body)}" if "svg" in kind else f"data:{kind};base64,{body}"
            return body if body.startswith("bytes:") else data
    return ""


def _output_html(output: _Output, render: Callable[[str], str]) -> str:
    if output.ename:
        return code_html(f"{output.ename}: {output.evalue}", "")
    if link := _picture_in({"image/png": output.png} | output.data):
        return f'<p><img src="{escape(link)}"></p>'
    if "<table" in (html := _joined(output.data.get("text/html"))):
        return html
    if markdown := _joined(output.data.get("text/markdown") or output.data.get("text/latex")):
        return render(markdown)
    text = output.text or _joined(output.data.get("text/plain"))
    # `<Figure size 640x480>` only stands in for a picture.
    return "" if output.data and _OBJECT.fullmatch(text.strip()) else code_html(text, "")

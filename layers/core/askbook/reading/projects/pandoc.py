"""Quarto and bookdown projects."""

import re

from askbook.reading.formats.markdown.front_matter import flattened, split_front_matter
from askbook.reading.plan import SiteLayout
from askbook.reading.projects.configuration import Config, Project, nested
from askbook.reading.projects.menus import menu_of_yaml
from askbook.reading.routes import is_index, key_of
from askbook.reading.sources.kinds import MIB, suffix_of

_ENTRY = re.compile(r"@\w+\s*\{\s*([^\s,{}]+)\s*,([^@]*)")
_FIELD = re.compile(r"""\b(author|editor|year|date)\s*=\s*(?:\{((?:[^{}]|\{[^{}]*\})*+)\}|"([^"]*)"|(\d+))""", re.I)
_LARGEST_BIBLIOGRAPHY = 5 * MIB


def quarto_project(config: Config) -> Project:
    options = config.yaml()
    appendices = menu_of_yaml(nested(options, "book", "appendices"))
    menu = menu_of_yaml(nested(options, "book", "chapters")) + appendices
    first_appendix = (path for path in config.paths() if appendices and key_of(path) == appendices[0].target)
    numbering = nested(options, "format", "html", "number-sections") or options.get("number-sections", "true")
    site = SiteLayout(
        tool="quarto",
        root=config.root,
        language=str(options.get("lang", "")),
        variables=flattened(options) | flattened(config.yaml("_variables.yml")),
        citations=_citations(config),
        numbered=bool(menu) and str(numbering).lower() == "true",
        first_appendix=next((config.root + path for path in first_appendix), ""),
    )
    rendered = map(str, nested(options, "project", "render") or ())
    unbuilt = tuple(f"/{path[1:]}" for path in rendered if path.startswith("!"))
    return Project(site, {config.root: ""}, menu, bool(menu), unbuilt)


def bookdown_project(config: Config) -> Project:
    options, index = config.yaml(), split_front_matter(config.text("index.Rmd"))[0]
    outputs = flattened(config.yaml("_output.yml"), "output.") | index
    chapter_name = nested(options, "language", "ui", "chapter_name") or options.get("chapter_name", "Chapter ")
    site = SiteLayout(
        tool="bookdown",
        root=config.root,
        language=index.get("lang", ""),
        citations=_citations(config),
        numbered=outputs.get("output.bookdown::gitbook.number_sections", "").lower() not in ("false", "no"),
        chapter_name=chapter_name if isinstance(chapter_name, str) else "",
        split_by=outputs.get("output.bookdown::gitbook.split_by", "chapter"),
    )
    # Without a list, bookdown takes the index and then every R Markdown file by name.
    names = [name for name in config.paths() if suffix_of(name) == ".rmd" and not name.startswith(("_", "README"))]
    names = [name for name in names if "/" not in name or "rmd_subdir" in options]
    listed = nested(options, "rmd_files", "html") or options.get("rmd_files")
    menu = menu_of_yaml(listed or sorted(names, key=lambda name: (not is_index(name), name)))
    return Project(site, {config.root: ""}, menu, listed_only=True)


def _citations(config: Config) -> dict[str, str]:
    """The authors and year of each entry of the project's BibTeX files, as a citation shows them."""
    citations = {}
    for name in config.paths():
        if suffix_of(name) == ".bib" and config.files.sizes[config.root + name] <= _LARGEST_BIBLIOGRAPHY:
            for key, body in _ENTRY.findall(config.text(name, _LARGEST_BIBLIOGRAPHY)):
                fields = {field.lower(): "".join(forms) for field, *forms in _FIELD.findall(body)}
                if people := fields.get("author") or fields.get("editor"):
                    citations[key] = f"{_authors(people)} {(fields.get('year') or fields.get('date', 'n.d.'))[:4]}"
    return citations


def _authors(people: str) -> str:
    names = [_surname(person.strip()) for person in re.split(r"\s+and\s+(?![^{}]*\})", people)]
    if len(names) > 3:
        return f"{names[0]} et al."
    return " and ".join(names) if len(names) < 3 else f"{names[0]}, {names[1]}, and {names[2]}"


def _surname(person: str) -> str:
    """Of "Knuth, Donald", "Donald Knuth" or "{R Core Team}"."""
    is_whole = person.startswith("{") or "," in person
    return re.sub(r"\\\W|[{}]", "", person.partition(",")[0] if is_whole else person.rpartition(" ")[2])

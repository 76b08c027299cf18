"""Quarto and bookdown projects."""

import re

from askbook.reading.formats.markdown.front_matter import flattened, load_yaml, split_front_matter
from askbook.reading.plan import MenuItem, SiteLayout
from askbook.reading.projects.configuration import Project, config_text, nested
from askbook.reading.projects.menus import menu_of_yaml
from askbook.reading.routes import is_index, key_of
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB, suffix_of
from askbook.settings.reading import ReadingSettings

_ENTRY = re.compile(r"@\w+\s*\{\s*([^\s,{}]+)\s*,([^@]*)")
_FIELD = re.compile(r"""\b(author|editor|year|date)\s*=\s*(?:\{((?:[^{}]|\{[^{}]*\})*+)\}|"([^"]*)"|(\d+))""", re.I)
_LARGEST_BIBLIOGRAPHY = 5 * MIB


def quarto_project(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    options = load_yaml(config_text(files, config))
    appendices = menu_of_yaml(nested(options, "book", "appendices"))
    menu = menu_of_yaml(nested(options, "book", "chapters")) + appendices
    first_appendix = (path for path in files.sizes if appendices and key_of(path) == root + appendices[0].target)
    numbering = nested(options, "format", "html", "number-sections") or options.get("number-sections", bool(menu))
    site = SiteLayout(
        tool="quarto",
        root=root,
        pretty_urls=False,
        number_prefixes=False,
        language=str(options.get("lang", "")),
        variables=flattened(options) | flattened(load_yaml(config_text(files, f"{root}_variables.yml"))),
        citations=_citations(files, root),
        numbered=bool(menu) and str(numbering).lower() == "true",
        first_appendix=next(first_appendix, ""),
    )
    return Project(site, {root: ""}, menu=menu, listed_only=bool(menu))


def bookdown_project(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    options = load_yaml(config_text(files, config))
    outputs = flattened(load_yaml(config_text(files, f"{root}_output.yml")))
    index = split_front_matter(config_text(files, f"{root}index.Rmd"))[0]
    stated = {name.removeprefix("output."): value for name, value in (outputs | index).items()}
    chapter_name = nested(options, "language", "ui", "chapter_name") or options.get("chapter_name", "Chapter ")
    site = SiteLayout(
        tool="bookdown",
        root=root,
        pretty_urls=False,
        number_prefixes=False,
        language=index.get("lang", ""),
        citations=_citations(files, root),
        numbered=stated.get("bookdown::gitbook.number_sections", "").lower() not in ("false", "no"),
        chapter_name=chapter_name if isinstance(chapter_name, str) else "",
        split_by=stated.get("bookdown::gitbook.split_by", "chapter"),
    )
    listed = options.get("rmd_files")
    menu = menu_of_yaml(nested(listed, "html") or listed) or _chapters(files, root, "rmd_subdir" in options)
    return Project(site, {root: ""}, menu=menu, listed_only=True)


def _chapters(files: Files, root: str, in_subfolders: bool) -> tuple[MenuItem, ...]:
    """Without a list, bookdown takes the index and then every R Markdown file by name."""
    names = [path.removeprefix(root) for path in files.sizes if path.startswith(root) and suffix_of(path) == ".rmd"]
    kept = [name for name in names if not name.startswith(("_", "README")) and (in_subfolders or "/" not in name)]
    return tuple(MenuItem(target=key_of(name), trail=()) for name in sorted(kept, key=lambda n: (not is_index(n), n)))


def _citations(files: Files, root: str) -> dict[str, str]:
    """The authors and year of each entry of the project's BibTeX files, as a citation shows them."""
    citations = {}
    for path, size in files.sizes.items():
        if path.startswith(root) and suffix_of(path) == ".bib" and size <= _LARGEST_BIBLIOGRAPHY:
            for key, body in _ENTRY.findall(config_text(files, path, _LARGEST_BIBLIOGRAPHY)):
                fields = {name.lower(): "".join(forms) for name, *forms in _FIELD.findall(body)}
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

"""Finds the book in a generator's project, and how that generator would serve it."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from askbook.errors import SourceError
from askbook.reading.decoding import decode_text
from askbook.reading.files import Files
from askbook.reading.formats import MIB, format_of
from askbook.reading.markdown.front_matter import load_yaml
from askbook.reading.markdown.javascript import COMMENT, STRING
from askbook.reading.menus import menu_of_script, menu_of_summary, menu_of_yaml
from askbook.reading.plan import MenuItem, Site
from askbook.settings.reading import ReadingSettings


@dataclass(frozen=True)
class Project:
    """`shelves` maps each folder of pages to the route it is served under. `others` gives why a folder is left out."""

    site: Site = field(default_factory=Site)
    shelves: dict[str, str] = field(default_factory=lambda: {"": ""})
    others: dict[str, str] = field(default_factory=dict)
    menu: tuple[MenuItem, ...] = ()
    listed_only: bool = False
    warnings: tuple[str, ...] = ()


def config_text(files: Files, path: str) -> str:
    """Empty if the file is absent. A configuration that cannot be read stops the run, as every URL depends on it."""
    if path not in files.sizes:
        return ""
    try:
        if files.sizes[path] > 5 * MIB:
            raise SourceError("it is over 5 MiB")
        return decode_text(files.read(path))
    except SourceError as error:
        raise SourceError(f"{path} cannot be read: {error}.") from None


def _folder(root: str, name: object) -> str:
    path = posixpath.normpath(posixpath.join(root, str(name)))
    return "" if path == "." else f"{path}/"


def _script(files: Files, path: str) -> str:
    return re.sub(f"({STRING})|{COMMENT}", lambda match: match[1] or "", config_text(files, path))


def _option(script: str, name: str) -> str | None:
    match = re.search(rf"""\b{name}["']?\s*[:=]\s*(?:['"`]([^'"`\n]*)['"`]|(true|false))""", script)
    return (match[2] or match[1]) if match else None


def _enclosed(script: str, opening: str) -> list[str]:
    """The first level of each object literal that the pattern opens."""
    objects = []
    for match in re.finditer(opening + r"\s*\(?\s*\{", script):
        depth, kept = 1, []
        for piece in re.split(r"([{}])", script[match.end() :]):
            depth += (piece == "{") - (piece == "}")
            if depth == 0:
                break
            kept += [piece] if depth == 1 else []
        objects.append("".join(kept))
    return objects


def _docusaurus(files: Files, config: str, root: str, settings: ReadingSettings) -> Project:
    script = _script(files, config)
    instances = _enclosed(script, r"""(?:\bdocs["']?\s*:|content-docs["']\s*,)""") or [""]
    shelves = {}
    for options in instances:
        route = _option(options, "routeBasePath")
        shelves[_folder(root, _option(options, "path") or "docs")] = _folder(
            "", ("docs" if route is None else route).strip("/")
        )
    if _option(script, "docs") != "false" and not re.search(r"""\bdocs["']?\s*:\s*\{""", script):
        shelves = {f"{root}docs/": "docs/", **shelves}
    folder, route = next(iter(shelves.items()))
    versions = re.findall(r'"([^"]+)"', config_text(files, f"{root}versions.json"))
    default = _option(script, "lastVersion") or next(iter(versions), "current")
    others = {
        f"{root}versioned_docs/": "another version; see ASKBOOK_VERSIONS",
        f"{root}i18n/": "another locale; see ASKBOOK_LOCALES",
    }
    for locale, version, place in _docusaurus_copies(files, root):
        wanted = (not locale or is_wanted(locale, settings.locales)) and (
            version == "current" or is_wanted(version, settings.versions)
        )
        if wanted:
            name = "" if version == default else "next/" if version == "current" else f"{version}/"
            shelves[place] = f"{locale}/".lstrip("/") + route + name
    warnings: tuple[str, ...] = ()
    if default != "current":
        shelves[folder] = f"{route}next/"
        warnings = (
            f"{folder} is read, which the site serves under /{route}next/. "
            f"For version {default}, which it serves by default, give the built site or set ASKBOOK_VERSIONS.",
        )
    slash = _option(script, "trailingSlash")
    site = Site(
        tool="docusaurus",
        root=root,
        number_prefixes=_option(script, "numberPrefixParser") != "false",
        trailing_slash={"true": True, "false": False}.get(slash or ""),
    )
    sidebars = "".join(_script(files, f"{root}sidebars.{suffix}") for suffix in ("js", "ts", "mjs", "cjs", "json"))
    return Project(site, shelves, others, menu_of_script(sidebars), warnings=warnings)


def _docusaurus_copies(files: Files, root: str) -> list[tuple[str, str, str]]:
    """The locale, version and folder of each further copy of the docs."""
    pattern = re.compile(
        re.escape(root) + r"(?:versioned_docs|i18n/([^/]+)/docusaurus-plugin-content-docs)/(?:version-)?([^/]+)/"
    )
    return sorted({(match[1] or "", match[2], match[0]) for path in files.sizes if (match := pattern.match(path))})


def is_wanted(name: str, wanted: tuple[str, ...]) -> bool:
    return "*" in wanted or name.lower() in map(str.lower, wanted)


def _mkdocs(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    options = load_yaml(config_text(files, config))
    pretty = str(options.get("use_directory_urls", "true")).lower() != "false"
    site = Site(tool="mkdocs", root=root, pretty_urls=pretty, number_prefixes=False, trailing_slash=True)
    return Project(site, {_folder(root, options.get("docs_dir", "docs")): ""}, menu=menu_of_yaml(options.get("nav")))


def _mdbook(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    folder = _folder(root, _option(config_text(files, config), "src") or "src")
    menu = menu_of_summary(config_text(files, f"{folder}SUMMARY.md"), numbered=True)
    site = Site(tool="mdbook", root=root, pretty_urls=False, number_prefixes=False)
    return Project(site, {folder: ""}, menu=menu, listed_only=bool(menu))


def _vitepress(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    script = _script(files, config)
    folder = _folder(root, _option(script, "srcDir") or ".")
    pretty = _option(script, "cleanUrls") == "true"
    site = Site(tool="vitepress", root=folder, pretty_urls=pretty, number_prefixes=False)
    return Project(site, {folder: ""}, menu=menu_of_script(script.partition("sidebar")[2]))


def _starlight(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    site = Site(tool="starlight", root=root, number_prefixes=False, trailing_slash=True)
    menu = menu_of_script(_script(files, config).partition("sidebar")[2])
    return Project(site, {f"{root}src/content/docs/": ""}, menu=menu)


def _quarto(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    options = load_yaml(config_text(files, config))
    book = options.get("book")
    menu = menu_of_yaml([book.get("chapters"), book.get("appendices")]) if isinstance(book, dict) else ()
    site = Site(tool="quarto", root=root, pretty_urls=False, number_prefixes=False)
    return Project(site, {root: ""}, menu=menu, listed_only=bool(menu))


def _jupyter_book(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    site = Site(tool="jupyter-book", root=root, pretty_urls=False, number_prefixes=False)
    return Project(site, {root: ""}, menu=menu_of_yaml(load_yaml(config_text(files, config))))


def _gitbook(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    site = Site(tool="gitbook", root=root, pretty_urls=f"{root}book.json" not in files.sizes, number_prefixes=False)
    return Project(site, {root: ""}, menu=menu_of_summary(config_text(files, config), numbered=False))


_CONFIGS: dict[str, Callable[[Files, str, str, ReadingSettings], Project]] = {
    r"docusaurus\.config\.[cm]?[jt]s": _docusaurus,
    r"mkdocs\.ya?ml": _mkdocs,
    r"book\.toml": _mdbook,
    r"\.vitepress/config\.m?[jt]s": _vitepress,
    r"astro\.config\.m?[jt]s": _starlight,
    r"_quarto\.ya?ml": _quarto,
    r"_toc\.yml": _jupyter_book,
    r"(?<![^/])(?<!/)SUMMARY\.md": _gitbook,
}


def find_project(files: Files, settings: ReadingSettings) -> Project:
    """The outermost project that has pages; or else the source as a plain folder."""
    pattern = re.compile(r"((?:[^/]+/){0,3}?)(?:" + "|".join(f"({config})" for config in _CONFIGS) + ")")
    found = [match for path in files.sizes if (match := pattern.fullmatch(path))]
    sources = [path for path in files.sizes if format_of(path) in ("markdown", "notebook")]
    for match in sorted(found, key=lambda match: (match[1].count("/"), match.lastindex, match[0])):
        describe = list(_CONFIGS.values())[(match.lastindex or 2) - 2]
        project = describe(files, match[0], match[1], settings)
        if any(path.startswith(tuple(project.shelves)) for path in sources):
            return project
    return Project()

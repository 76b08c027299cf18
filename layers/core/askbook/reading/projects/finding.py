"""Finds the book in a generator's project, and how that generator would serve it."""

import re
from collections.abc import Callable

from askbook.reading.formats.markdown.front_matter import flattened, load_toml, load_yaml
from askbook.reading.formats.markdown.hugo import unknown_tokens
from askbook.reading.formats.markdown.javascript import STRING, string_value
from askbook.reading.plan import SiteLayout
from askbook.reading.projects.configuration import Project, config_text, folder_in, nested, option_in, script_text
from askbook.reading.projects.docusaurus import docusaurus_project
from askbook.reading.projects.menus import menu_of_script, menu_of_summary, menu_of_yaml
from askbook.reading.projects.pandoc import bookdown_project, quarto_project
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import format_of
from askbook.reading.sources.selection import excluded
from askbook.settings.reading import ReadingSettings


def _mkdocs(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    options = load_yaml(config_text(files, config))
    pretty = str(options.get("use_directory_urls", "true")).lower() != "false"
    language = str(nested(options, "theme", "language") or nested(options, "theme", "locale"))
    site = SiteLayout(
        tool="mkdocs",
        root=root,
        pretty_urls=pretty,
        number_prefixes=False,
        trailing_slash=True,
        language=language,
        variables=flattened(options.get("extra")),
    )
    return Project(site, {folder_in(root, options.get("docs_dir", "docs")): ""}, menu=menu_of_yaml(options.get("nav")))


def _mdbook(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    text = config_text(files, config)
    return _mdbook_in(files, root, folder_in(root, option_in(text, "src") or "src"), option_in(text, "language") or "")


def _mdbook_in(files: Files, root: str, folder: str, language: str = "") -> Project:
    menu = menu_of_summary(config_text(files, f"{folder}SUMMARY.md"), numbered=True)
    site = SiteLayout(tool="mdbook", root=root, language=language, pretty_urls=False, number_prefixes=False)
    return Project(site, {folder: ""}, menu=menu, listed_only=bool(menu))


def _vitepress(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    script = script_text(files, config)
    folder = folder_in(root, option_in(script, "srcDir") or ".")
    pretty = option_in(script, "cleanUrls") == "true"
    site = SiteLayout(
        tool="vitepress",
        root=folder,
        language=option_in(script, "lang") or "",
        pretty_urls=pretty,
        number_prefixes=False,
    )
    return Project(site, {folder: ""}, menu=menu_of_script(script.partition("sidebar")[2]))


def _starlight(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    site = SiteLayout(tool="starlight", root=root, number_prefixes=False, trailing_slash=True)
    menu = menu_of_script(script_text(files, config).partition("sidebar")[2])
    return Project(site, {f"{root}src/content/docs/": ""}, menu=menu)


def _jupyter_book(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    options = load_yaml(config_text(files, f"{root}_config.yml"))
    values = nested(options, "parse", "myst_substitutions") or nested(options, "sphinx", "config", "myst_substitutions")
    site = SiteLayout(
        tool="jupyter-book",
        root=root,
        pretty_urls=False,
        number_prefixes=False,
        language=str(nested(options, "sphinx", "config", "language")),
        variables=flattened(values),
    )
    return Project(site, {root: ""}, menu=menu_of_yaml(load_yaml(config_text(files, config))))


def _sphinx(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    """Sphinx reads Markdown as Jupyter Book does. Only the literal values of its configuration are read."""
    script = config_text(files, config)
    if not re.search(r"myst[_-](parser|nb)", script):
        return Project(page_folders={})
    values = re.search(r"(?ms)^myst_substitutions *= *\{.*?\} *$", script)
    pairs = re.findall(rf"({STRING})\s*:\s*({STRING})", values[0] if values else "")
    site = SiteLayout(
        tool="jupyter-book",
        root=root,
        pretty_urls=False,
        number_prefixes=False,
        language=option_in(script, "language") or "",
        variables={name[1:-1]: string_value(value) or "" for name, value in pairs},
    )
    return Project(site, {root: ""})


def _hugo(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    text = config_text(files, config)
    stated = flattened(load_toml(text) if config.endswith(".toml") else load_yaml(text))
    # Hugo's own keys may be in any case.
    options = {name.lower(): value for name, value in stated.items()}
    language = options.get("defaultcontentlanguage", "en")
    folder = options.get(f"languages.{language}.contentdir") or options.get("contentdir", "content")
    content = folder_in(root, folder)
    stated_links = {
        name.removeprefix("permalinks."): text for name, text in options.items() if name.startswith("permalinks.")
    }
    # Without a kind before it, a pattern is for the pages of a section.
    permalinks = {name if "." in name else f"page.{name}": text for name, text in stated_links.items()}
    unknown = {name: tokens[0] for name, text in permalinks.items() if (tokens := unknown_tokens(text))}
    indexes = (path for path in files.sizes if path.startswith(content) and path.endswith("/_index.md"))
    site = SiteLayout(
        tool="hugo",
        permalinks={name: text for name, text in permalinks.items() if name not in unknown},
        sections=tuple(path.removeprefix(content).rpartition("/")[0] for path in indexes),
        keeps_case=options.get("disablepathtolower", "").lower() == "true",
        root=root,
        pretty_urls=options.get("uglyurls", "").lower() != "true",
        number_prefixes=False,
        language=options.get("defaultcontentlanguage") or options.get("languagecode", ""),
        variables={
            name.partition(".")[2]: value for name, value in stated.items() if name.lower().startswith("params.")
        },
    )
    in_subfolder = options.get("defaultcontentlanguageinsubdir", "").lower() == "true"
    warnings = (
        f"{config}: askbook does not know {token} in `permalinks`, so links may be wrong. Publish the built site."
        for token in sorted(set(unknown.values()))
    )
    return Project(site, {content: f"{language}/" * in_subfolder}, warnings=tuple(warnings))


def _maybe_hugo(files: Files, config: str, root: str, settings: ReadingSettings) -> Project:
    """Hugo's older name for its configuration is one that any project may use."""
    has_content = any(path.startswith(f"{root}content") for path in files.sizes)
    if has_content and "baseurl" in config_text(files, config).lower():
        return _hugo(files, config, root, settings)
    return Project(page_folders={})


def _summary(files: Files, config: str, root: str, _settings: ReadingSettings) -> Project:
    """A GitBook, or the sources of an mdBook without their configuration. Only GitBook lists chapters with `*`."""
    summary = config_text(files, config)
    if not (menu := menu_of_summary(summary, numbered=False)):
        return Project(page_folders={})
    if "* [" not in summary and not {"book.json", ".gitbook.yaml"} & files.sizes.keys():
        return _mdbook_in(files, root, root)
    site = SiteLayout(tool="gitbook", root=root, pretty_urls="book.json" not in files.sizes, number_prefixes=False)
    return Project(site, {root: ""}, menu=menu)


_CONFIGS: dict[str, Callable[[Files, str, str, ReadingSettings], Project]] = {
    r"docusaurus\.config\.[cm]?[jt]s": docusaurus_project,
    r"mkdocs\.ya?ml": _mkdocs,
    r"book\.toml": _mdbook,
    r"\.vitepress/config\.m?[jt]s": _vitepress,
    r"astro\.config\.m?[jt]s": _starlight,
    r"_quarto\.ya?ml": quarto_project,
    r"_bookdown\.yml": bookdown_project,
    r"_toc\.yml": _jupyter_book,
    r"conf\.py": _sphinx,
    r"(?:config/_default/)?hugo\.(?:toml|ya?ml|json)|config/_default/config\.(?:toml|ya?ml)": _hugo,
    r"config\.(?:toml|ya?ml)": _maybe_hugo,
    r"^SUMMARY\.md": _summary,
}
_DOCUSAURUS_SIGN = re.compile(r"((?:[^/]+/)*?)(?:versioned_docs/|i18n/[^/]+/docusaurus-plugin-|sidebars\.[jt]s$)")
_HUGO_SIGN = re.compile(r"((?:[^/]+/)?)content/(?:[^/]+/)*_index\.md")
_SAMPLES = re.compile(r"(^|/)(examples?|samples?|demos?|tests?|fixtures|templates?)/")


def find_project(files: Files, settings: ReadingSettings) -> Project:
    """The outermost project that has pages; or else the source as a plain folder."""
    pattern = re.compile(r"((?:[^/]+/){0,3}?)(?:" + "|".join(f"({config})" for config in _CONFIGS) + ")")
    implied = {f"{sign[1]}docusaurus.config.js" for path in files.sizes if (sign := _DOCUSAURUS_SIGN.match(path))}
    implied |= {f"{sign[1]}hugo.toml" for path in files.sizes if (sign := _HUGO_SIGN.fullmatch(path))}
    found = [
        match
        for path in (*files.sizes, *sorted(implied))
        if (match := pattern.fullmatch(path)) and not _SAMPLES.search(match[1]) and not excluded(match[1], settings)
    ]
    sources = [path for path in files.sizes if format_of(path) in ("markdown", "notebook")]
    for match in sorted(found, key=lambda match: (match[1].count("/"), match[0] not in files.sizes, match.lastindex)):
        describe = list(_CONFIGS.values())[(match.lastindex or 2) - 2]
        project = describe(files, match[0], match[1], settings)
        if any(path.startswith(tuple(project.page_folders)) for path in sources):
            return project
    return Project()

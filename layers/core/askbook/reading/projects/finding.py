"""Finds the book in a generator's project, and how that generator would serve it."""

import re
from collections.abc import Callable

from askbook.reading.formats.markdown.addresses import unknown_tokens
from askbook.reading.formats.markdown.front_matter import flattened, load_toml
from askbook.reading.formats.markdown.javascript import STRING, string_value
from askbook.reading.plan import SiteLayout
from askbook.reading.projects.configuration import Config, Project, folder_in, nested, option_in, paths_in
from askbook.reading.projects.docusaurus import docusaurus_project, route_of_docs_folder
from askbook.reading.projects.menus import menu_of_script, menu_of_summary, menu_of_yaml
from askbook.reading.projects.pandoc import bookdown_project, quarto_project
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import PROJECT_ABOVE, format_of
from askbook.reading.sources.selection import excluded
from askbook.settings.reading import ReadingSettings

# The Markdown of a folder with no generator gets the URLs that Docusaurus would give it.
PLAIN_SITE = SiteLayout(pretty_urls=True, number_prefixes=True)
CATEGORY = re.compile(r"(.*/)?_category_\.(json|ya?ml)")
_BARE_DOCS = (
    "This looks like a Docusaurus `docs` folder without its project, so links may lead nowhere. If the site serves "
    "its pages under /docs/, end --base-url with that. Or give the project's folder."
)


def _mkdocs(config: Config) -> Project:
    options = config.yaml()
    site = SiteLayout(
        tool="mkdocs",
        root=config.root,
        pretty_urls=str(options.get("use_directory_urls")).lower() != "false",
        trailing_slash=True,
        language=str(nested(options, "theme", "language") or nested(options, "theme", "locale")),
        variables=flattened(options.get("extra")),
    )
    folder = folder_in(config.root, options.get("docs_dir", "docs"))
    unbuilt = f"{nested(options, 'exclude_docs')}\n{nested(options, 'draft_docs')}"
    patterns = tuple(line.partition(" #")[0].strip() for line in unbuilt.split("\n"))
    return Project(site, {folder: ""}, menu_of_yaml(options.get("nav")), unbuilt=patterns)


def _mdbook(config: Config, usual_folder: str = "src") -> Project:
    text = config.text("book.toml")
    folder = folder_in("", option_in(text, "src") or usual_folder)
    menu = menu_of_summary(config.text(f"{folder}SUMMARY.md"), numbered=True)
    site = SiteLayout(tool="mdbook", root=config.root, language=option_in(text, "language"))
    return Project(site, {config.root + folder: ""}, menu, listed_only=bool(menu))


def _summary(config: Config) -> Project | None:
    """A GitBook, or the sources of an mdBook without their configuration. Only GitBook lists chapters with `*`."""
    summary, paths = config.text(), config.paths()
    if not (menu := menu_of_summary(summary, numbered=False)):
        return None
    if "* [" not in summary and "book.json" not in paths and ".gitbook.yaml" not in paths:
        return _mdbook(config, ".")
    return Project(SiteLayout(tool="gitbook", pretty_urls="book.json" not in paths), {"": ""}, menu)


def _vitepress(config: Config) -> Project:
    script = config.script()
    folder = folder_in(config.root, option_in(script, "srcDir"))
    is_clean = option_in(script, "cleanUrls") == "true"
    site = SiteLayout(
        tool="vitepress",
        root=folder,
        theme=f"{config.root}.vitepress/",
        language=option_in(script, "lang"),
        pretty_urls=is_clean,
    )
    return Project(
        site, {folder: ""}, menu_of_script(script.partition("sidebar")[2]), unbuilt=paths_in(script, "srcExclude")
    )


def _starlight(config: Config) -> Project:
    site = SiteLayout(tool="starlight", root=config.root, pretty_urls=True, trailing_slash=True)
    menu = menu_of_script(config.script().partition("sidebar")[2])
    return Project(site, {f"{config.root}src/content/docs/": ""}, menu)


def _jupyter_book(config: Config) -> Project:
    options = config.yaml("_config.yml")
    sphinx = nested(options, "sphinx", "config")
    values = flattened(nested(options, "parse", "myst_substitutions") or nested(sphinx, "myst_substitutions"))
    site = SiteLayout(tool="jupyter-book", root=config.root, language=str(nested(sphinx, "language")), variables=values)
    lists = [nested(holder, "exclude_patterns") for holder in (options, sphinx)]
    unbuilt = tuple(f"/{pattern}" for patterns in lists if isinstance(patterns, list) for pattern in patterns)
    menu = menu_of_yaml(config.yaml())
    listed_only = bool(menu) and str(options.get("only_build_toc_files")).lower() == "true"
    return Project(site, {config.root: ""}, menu, listed_only, unbuilt)


def _sphinx(config: Config) -> Project | None:
    """Sphinx reads Markdown as Jupyter Book does. Only the literal values of its configuration are read."""
    script = config.text()
    if not re.search(r"myst[_-](parser|nb)", script):
        return None
    stated = re.search(r"(?ms)^myst_substitutions *= *\{.*?\} *$", script)
    pairs = re.findall(rf"({STRING})\s*:\s*({STRING})", stated[0] if stated else "")
    values = {name[1:-1]: string_value(value) or "" for name, value in pairs}
    site = SiteLayout(tool="jupyter-book", root=config.root, language=option_in(script, "language"), variables=values)
    return Project(site, {config.root: ""}, unbuilt=paths_in(script, "exclude_patterns"))


def _hugo(config: Config) -> Project:
    stated = flattened(load_toml(config.text()) if config.name.endswith(".toml") else config.yaml())
    # Hugo's own keys may be in any case.
    options = {name.lower(): value for name, value in stated.items()}
    language = options.get("defaultcontentlanguage", "en")
    folder = options.get(f"languages.{language}.contentdir") or options.get("contentdir", "content")
    content = folder_in(config.root, folder)
    permalinks, warnings = {}, []
    for name, pattern in _below("permalinks", options).items():
        if unknown := unknown_tokens(pattern):
            warnings.append(
                f"{config.root}{config.name}: askbook does not know {unknown[0]} in `permalinks`, so links may be "
                "wrong. Publish the built site."
            )
        else:
            # Without a kind before it, a pattern is for the pages of a section.
            permalinks[name if "." in name else f"page.{name}"] = pattern
    indexes = (path for path in config.files.sizes if path.startswith(content) and path.endswith("/_index.md"))
    site = SiteLayout(
        tool="hugo",
        root=config.root,
        permalinks=permalinks,
        sections=tuple(path.removeprefix(content).rpartition("/")[0] for path in indexes),
        keeps_case=options.get("disablepathtolower", "").lower() == "true",
        pretty_urls=options.get("uglyurls", "").lower() != "true",
        language=options.get("defaultcontentlanguage") or options.get("languagecode", ""),
        variables=_below("params", stated),
    )
    in_subfolder = options.get("defaultcontentlanguageinsubdir", "").lower() == "true"
    return Project(site, {content: f"{language}/" * in_subfolder}, warnings=tuple(warnings))


def _below(key: str, options: dict[str, str]) -> dict[str, str]:
    return {name.partition(".")[2]: value for name, value in options.items() if name.lower().startswith(f"{key}.")}


def _maybe_hugo(config: Config) -> Project | None:
    """Hugo's older name for its configuration is one that any project may use."""
    has_content = any(path.startswith("content") for path in config.paths())
    return _hugo(config) if has_content and "baseurl" in config.text().lower() else None


# By the name of the configuration. Where one folder has several, the first here counts.
_GENERATORS: dict[str, Callable[[Config], Project | None]] = {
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
_CONFIG = re.compile(r"((?:[^/]+/){0,3}?)(?:" + "|".join(f"({name})" for name in _GENERATORS) + ")")
_DOCUSAURUS_SIGN = re.compile(r"((?:[^/]+/)*?)(?:versioned_docs/|i18n/[^/]+/docusaurus-plugin-|sidebars\.[jt]s$)")
_HUGO_SIGN = re.compile(r"((?:[^/]+/)?)content/(?:[^/]+/)*_index\.md")
_SAMPLES = re.compile(r"(^|/)(examples?|samples?|demos?|tests?|fixtures|templates?)/")


def find_project(files: Files, settings: ReadingSettings, base_url: str) -> Project:
    """The outermost project that has pages; or else the source as a plain folder."""
    implied = {f"{sign[1]}docusaurus.config.js" for path in files.sizes if (sign := _DOCUSAURUS_SIGN.match(path))}
    implied |= {f"{sign[1]}hugo.toml" for path in files.sizes if (sign := _HUGO_SIGN.fullmatch(path))}
    found = filter(None, map(_CONFIG.fullmatch, (*files.sizes, *sorted(implied))))
    sources = [path for path in files.sizes if format_of(path) in ("markdown", "notebook")]
    for match in sorted(found, key=lambda match: (match[1].count("/"), match[0] not in files.sizes, match.lastindex)):
        root, describe = match[1], list(_GENERATORS.values())[(match.lastindex or 2) - 2]
        config = Config(files, settings, root, match[0].removeprefix(root))
        if root == PROJECT_ABOVE:
            return Project(PLAIN_SITE, {"": route_of_docs_folder(config, base_url)})
        project = None if _SAMPLES.search(root) or excluded(root, settings) else describe(config)
        if project and any(path.startswith(tuple(project.page_folders)) for path in sources):
            return project
    may_lack_route = "://" in base_url and "/docs/" not in base_url and any(map(CATEGORY.fullmatch, files.sizes))
    return Project(PLAIN_SITE, {"": ""}, warnings=(_BARE_DOCS,) * may_lack_route)

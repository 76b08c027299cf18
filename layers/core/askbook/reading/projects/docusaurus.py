"""The docs of a Docusaurus project, with their versions and locales."""

import re

from askbook.reading.plan import SiteLayout, Variant
from askbook.reading.projects.configuration import Config, Project, folder_in, option_in, paths_in
from askbook.reading.projects.menus import menu_of_script
from askbook.reading.sources.variants import is_wanted

# An option whose value is anything but one plain string.
_COMPUTED = re.compile(r"""(?:^|,)\s*["']?(routeBasePath|path)\b(?!["']?\s*:\s*['"`][^'"`$]*['"`]\s*(?:,|$))""")
# A folder with another copy of the docs. The groups are its locale and its version.
_COPY = re.compile(r"(?:versioned_docs|i18n/([^/]+)/docusaurus-plugin-content-docs)/(?:version-)?([^/]+)/")


def docusaurus_project(config: Config) -> Project:
    script, root, settings = config.script(), config.root, config.settings
    (folder, route), *further = _docs_routes(script, root).items()
    copies = {("", "current"): folder}
    copies |= {(copy[1] or "", copy[2]): root + copy[0] for copy in map(_COPY.match, sorted(config.paths())) if copy}
    served = _served_version(config, script)
    # A repository may lack the release that it names, and then only the working copy can be read.
    read = served if ("", served) in copies else "current"
    page_folders, variants = {copies["", read]: route, **dict(further)}, {}
    for (locale, version), place in copies.items():
        name = "next" if version == "current" else version
        is_version_wanted = version == read or any(is_wanted(known, settings.versions) for known in (name, version))
        if is_version_wanted and (not locale or is_wanted(locale, settings.locales)):
            page_folders[place] = f"{locale}/".lstrip("/") + route + f"{name}/" * (version != served)
            variants[place] = Variant(version="" if version == read else name, locale=locale.lower())
    others = {
        f"{root}versioned_docs/": "another version; see ASKBOOK_VERSIONS",
        f"{root}i18n/": "another locale; see ASKBOOK_LOCALES",
    }
    if folder not in page_folders:
        others[folder] = f"the unreleased version, while the site serves {served}; ASKBOOK_VERSIONS=next adds it"
    site = SiteLayout(
        tool="docusaurus",
        root=root,
        language=option_in(script, "defaultLocale"),
        pretty_urls=True,
        number_prefixes=option_in(script, "numberPrefixParser") != "false",
        trailing_slash={"true": True, "false": False}.get(option_in(script, "trailingSlash")),
    )
    sidebars = "".join(config.script(f"sidebars.{suffix}") for suffix in ("js", "ts", "mjs", "cjs", "json"))
    released = config.text(f"versioned_sidebars/version-{read}-sidebars.json").replace(f"version-{read}/", "")
    warnings = tuple(
        f"{root}{config.name} computes `{name}`, which askbook cannot follow, so citations may lead nowhere. "
        "Give the built site."
        for name in dict.fromkeys(_COMPUTED.findall(",".join(_docs_options(script))))
    )
    menu = menu_of_script(released or sidebars)
    unbuilt = paths_in(_docs_options(script)[0], "exclude")
    return Project(
        site,
        page_folders,
        menu,
        unbuilt=unbuilt,
        others=others,
        warnings=warnings,
        variants=variants,
        working_folder=folder,
    )


def route_of_docs_folder(config: Config, base_url: str) -> str:
    """The route of a `docs` folder that is given alone, unless the author has put it into `base_url` already."""
    script = config.script()
    route = _docs_routes(script, "").get("docs/", "")
    if route and f"/{route}" in base_url:
        return ""
    return route + "next/" * (_served_version(config, script) != "current")


def category_of(config: Config) -> tuple[float | None, str]:
    """The position and label that a `_category_.json` gives its folder."""
    fields = config.yaml()
    position = re.fullmatch(r"-?\d{1,9}(\.\d+)?", str(fields.get("position")))
    return float(position[0]) if position else None, str(fields.get("label", ""))


def _served_version(config: Config, script: str) -> str:
    releases = re.findall(r'"([^"]+)"', config.text("versions.json"))
    return option_in(script, "lastVersion") or next(iter(releases), "current")


def _docs_options(script: str) -> list[str]:
    """The options of the preset's docs, then those of each further docs plugin."""
    preset = _enclosed(script, r"""\bdocs["']?\s*:""") or [""] * (option_in(script, "docs") != "false")
    return [*preset, *_enclosed(script, r"""content-docs["']\s*,""")] or [""]


def _docs_routes(script: str, root: str) -> dict[str, str]:
    """The route of each folder of docs."""
    routes = {}
    for options in _docs_options(script):
        route = option_in(options, "routeBasePath", "docs").strip("/")
        routes[folder_in(root, option_in(options, "path") or "docs")] = folder_in("", route)
    return routes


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

"""The docs of a Docusaurus project, with their versions and locales."""

import re

from askbook.reading.plan import SiteLayout, Variant
from askbook.reading.projects.configuration import Project, config_text, folder_in, option_in, script_text
from askbook.reading.projects.menus import menu_of_script
from askbook.reading.sources.files import Files
from askbook.reading.sources.variants import is_wanted
from askbook.settings.reading import ReadingSettings

# An option whose value is anything but one plain string.
_COMPUTED = re.compile(r"""(?:^|,)\s*["']?(routeBasePath|path)\b(?!["']?\s*:\s*['"`][^'"`$]*['"`]\s*(?:,|$))""")


def docusaurus_project(files: Files, config: str, root: str, settings: ReadingSettings) -> Project:
    script = script_text(files, config)
    page_folders = _docs_folders(script, root)
    folder, route = next(iter(page_folders.items()))
    versions = re.findall(r'"([^"]+)"', config_text(files, f"{root}versions.json"))
    default = option_in(script, "lastVersion") or next(iter(versions), "current")
    copies = [("", "current", folder), *_copies(files, root)]
    served = next((place for locale, version, place in copies if (locale, version) == ("", default)), folder)
    # A repository may lack the release that it names, and then only the working copy can be read.
    read = "current" if served == folder else default
    del page_folders[folder]
    page_folders, variants = {served: route, **page_folders}, {}
    for locale, version, place in copies:
        name = "next" if version == "current" else version
        is_version_wanted = version == read or any(is_wanted(known, settings.versions) for known in (name, version))
        if is_version_wanted and (not locale or is_wanted(locale, settings.locales)):
            page_folders[place] = f"{locale}/".lstrip("/") + route + f"{name}/" * (version != default)
            variants[place] = Variant(version="" if version == read else name, locale=locale.lower())
    others = {
        f"{root}versioned_docs/": "another version; see ASKBOOK_VERSIONS",
        f"{root}i18n/": "another locale; see ASKBOOK_LOCALES",
    }
    if folder not in page_folders:
        others[folder] = f"the unreleased version, while the site serves {default}; ASKBOOK_VERSIONS=next adds it"
    site = SiteLayout(
        tool="docusaurus",
        root=root,
        language=option_in(script, "defaultLocale") or "",
        number_prefixes=option_in(script, "numberPrefixParser") != "false",
        trailing_slash={"true": True, "false": False}.get(option_in(script, "trailingSlash") or ""),
    )
    sidebars = "".join(script_text(files, f"{root}sidebars.{suffix}") for suffix in ("js", "ts", "mjs", "cjs", "json"))
    released = config_text(files, f"{root}versioned_sidebars/version-{read}-sidebars.json")
    menu = menu_of_script(released.replace(f"version-{read}/", "") or sidebars)
    warnings = tuple(
        f"{config} computes `{name}`, which askbook cannot follow, so citations may lead nowhere. Give the built site."
        for name in dict.fromkeys(_COMPUTED.findall(",".join(_docs_options(script))))
    )
    return Project(site, page_folders, others, menu, warnings=warnings, variants=variants, working_folder=folder)


def _docs_options(script: str) -> list[str]:
    """Those of the preset's docs, then of each further docs plugin."""
    preset = _enclosed(script, r"""\bdocs["']?\s*:""") or [""] * (option_in(script, "docs") != "false")
    return [*preset, *_enclosed(script, r"""content-docs["']\s*,""")] or [""]


def _docs_folders(script: str, root: str) -> dict[str, str]:
    """The route of each folder of docs."""
    page_folders = {}
    for options in _docs_options(script):
        route = option_in(options, "routeBasePath")
        folder = folder_in(root, option_in(options, "path") or "docs")
        page_folders[folder] = folder_in("", ("docs" if route is None else route).strip("/"))
    return page_folders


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


def _copies(files: Files, root: str) -> list[tuple[str, str, str]]:
    """The locale, version and folder of each further copy of the docs."""
    pattern = re.compile(
        re.escape(root) + r"(?:versioned_docs|i18n/([^/]+)/docusaurus-plugin-content-docs)/(?:version-)?([^/]+)/"
    )
    return sorted({(match[1] or "", match[2], match[0]) for path in files.sizes if (match := pattern.match(path))})

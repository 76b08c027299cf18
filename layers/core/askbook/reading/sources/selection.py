"""Decides from its path whether a file is to be read, and says why not."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache

from pathspec import GitIgnoreSpec

from askbook.errors import SettingsError
from askbook.models.book import Rules
from askbook.models.gate import QUESTION_FILES
from askbook.settings.reading import ReadingSettings

_BUILD_FOLDERS = re.compile(
    r"(?:.*?/)?(?:_sources|_static|_modules|_downloads|_images|_build|_freeze|_astro|site_libs|\.vitepress|pagefind)/"
)
_HOUSEKEEPING = re.compile(
    r"(?:robots|llms(?:-\w+)?|humans|ads|security|cmakelists|(?:requirements|constraints)[\w.-]*|runtime|authors|notice)\.txt"
    r"|(?:licen[sc]e|copying|ofl)(?:[-_.][\w.-]+)?\.txt|(?-i:.*[-_.]LICEN[SC]E)(?:-[0-9a-f]{8})?\.txt|.*\.license\.txt|google[0-9a-f]{16}\.html",
    re.IGNORECASE,
)
_REPOSITORY_NOTES = re.compile(r"(?:LICEN[SC]E[\w.-]*|CODE_OF_CONDUCT|CLAUDE|AGENTS)\.md")


@cache
def _patterns(lines: tuple[str, ...], setting: str) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(line.removeprefix("./") for line in lines)
    except (ValueError, re.error) as error:
        raise SettingsError(f"{setting} has a pattern that is not valid: {error}. Correct it.") from None


def matches(patterns: tuple[str, ...], path: str, setting: str) -> bool:
    """Whether `.gitignore`-style patterns match a path. `setting` is named if one is not valid."""
    return bool(patterns) and _patterns(patterns, setting).match_file(path)


def literal_pattern(path: str) -> str:
    """The pattern that matches this path and no other."""
    return "/" * ("/" not in path) + re.sub(r"[][*?!#\\]", r"\\\g<0>", path)


def chosen_patterns(settings: ReadingSettings) -> tuple[str, ...]:
    """The patterns of `include` that pick files out. `*` only keeps what would be read anyway."""
    return tuple(pattern for pattern in settings.include if pattern.strip("*/.") and not pattern.startswith("!"))


def excluded(path: str, rules: Rules | ReadingSettings) -> str | None:
    """Applies only the exclude patterns: for folders and EPUB chapters, which include patterns need not name."""
    is_excluded = matches(rules.exclude, path, "ASKBOOK_EXCLUDE")
    return "it matches ASKBOOK_EXCLUDE or `exclude` in askbook.toml" if is_excluded else None


def left_out(path: str, rules: Rules | ReadingSettings, alias: str | None = None) -> str | None:
    """Why the author's patterns leave a path out, if they do. A pattern for its `alias` counts for it too."""
    paths = (path, alias or path)
    if reason := excluded(path, rules) or (alias and excluded(alias, rules)):
        return reason
    if rules.include and not any(matches(rules.include, path, "ASKBOOK_INCLUDE") for path in paths):
        return "it does not match ASKBOOK_INCLUDE or `include` in askbook.toml"
    return None


def check_selectors(settings: ReadingSettings) -> None:
    # Imported here because the function that assembles a book uses this module and has no HTML parser.
    from cssselect import SelectorError
    from lxml import etree

    from askbook.reading.formats.html.tree import compile_selector

    selectors = {"CONTENT": settings.content_selector, "IGNORE": settings.ignore_selector}
    for name, selector in selectors.items():
        try:
            compile_selector(selector or "*")(etree.Element("html"))
        except (SelectorError, etree.XPathError) as error:
            raise SettingsError(f"ASKBOOK_{name}_SELECTOR is not a CSS selector: {error}. Correct it.") from None


def is_question_file(path: str) -> bool:
    return posixpath.basename(path).lower().startswith("askbook-questions.")


def question_file(paths: Iterable[str]) -> str | None:
    """Of several, the outermost, and then the first in the order that `askbook eval` and the crawler follow."""
    names = {path: posixpath.basename(path).lower() for path in paths if is_question_file(path)}
    ranks = {path: (path.count("/"), [*QUESTION_FILES, name].index(name)) for path, name in names.items()}
    return min((path for path in ranks if not build_folder(path)), key=ranks.__getitem__, default=None)


def build_folder(path: str) -> str | None:
    """The folder of a generator's own files that holds the path, if one does."""
    match = _BUILD_FOLDERS.match(path)
    return match[0] if match and not re.search(r"_build/html/(?!.*(?<![^/])_)", path) else None


def reason_by_name(source: str, kind: str, underscores_hide: bool) -> str | None:
    name = posixpath.basename(source)
    if _HOUSEKEEPING.fullmatch(name) or _REPOSITORY_NOTES.fullmatch(source):
        return "a licence or a tool's file"
    if source in ("404.md", "404.mdx"):
        return "the 404 page"
    hidden = any(part.startswith("_") for part in source.split("/")) and not name.startswith("_index.")
    if kind in ("markdown", "notebook") and hidden and underscores_hide:
        return "a partial: its name or folder starts with an underscore"
    return None

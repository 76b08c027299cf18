"""Which files the author's rules and a file's name leave out, and what a change in the rules would reveal."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from pathspec import GitIgnoreSpec

from askbook.errors import SettingsError
from askbook.models.book import Revealed, Rule, Rules
from askbook.models.gate import QUESTION_FILES
from askbook.reading.plan import ParsedPage, SourceFile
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


def matched_patterns(paths: Sequence[str], settings: ReadingSettings) -> tuple[Rule, ...]:
    rules = [Rule(setting="include", value=pattern) for pattern in settings.include]
    rules += [Rule(setting="exclude", value=pattern) for pattern in settings.exclude]
    return tuple(rule for rule in rules if any(_matches(rule.value.removeprefix("!"), path) for path in paths))


def matched_selectors(pages: Sequence[ParsedPage], settings: ReadingSettings) -> Iterator[Rule]:
    # An HTML page that the content selector does not match is skipped.
    if settings.content_selector and any(page.format == "html" for page in pages):
        yield Rule(setting="content_selector", value=settings.content_selector)
    if settings.ignore_selector and any(page.ignore_selector_matched for page in pages):
        yield Rule(setting="ignore_selector", value=settings.ignore_selector)


def revealed_in(
    entry: SourceFile,
    pages: Sequence[ParsedPage],
    former: Rules,
    settings: ReadingSettings,
    read_with: Callable[[ReadingSettings], Sequence[ParsedPage]],
) -> Iterator[Revealed]:
    """The pages of a file that the former rules would have left out, or read with less text."""
    for page in pages:
        if path := next((path for path in (page.path, entry.alias) if path and excluded(path, former)), None):
            pattern = next(pattern for pattern in former.exclude if _matches(pattern, path))
            yield Revealed(rule=Rule(setting="exclude", value=pattern), path=page.path)
        elif left_out(entry.path, former, entry.alias):
            yield Revealed(rule=Rule(setting="include", value=",".join(former.include)), path=page.path)
    for setting in ("content_selector", "ignore_selector"):
        selector = getattr(former, setting)
        if pages and selector and selector != getattr(settings, setting):
            before = {page.path: _words(page) for page in read_with(settings.model_copy(update={setting: selector}))}
            for page in pages:
                if not _words(page) <= before.get(page.path, Counter()):
                    yield Revealed(rule=Rule(setting=setting, value=selector), path=page.path)


def _matches(pattern: str, path: str) -> bool:
    return matches((pattern,), path, "ASKBOOK_INCLUDE or ASKBOOK_EXCLUDE")


def _words(page: ParsedPage) -> Counter[str]:
    """Words are compared, not blocks, so that a paragraph that only gets shorter does not count as new text."""
    return Counter(word for block in page.blocks for word in block.text.split())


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

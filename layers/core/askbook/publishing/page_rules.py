"""Applies a book's release dates and `hints_only` patterns to its pages, and finds the rules that match nothing."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from urllib.parse import unquote, urlsplit

from pathspec import GitIgnoreSpec

from askbook.models.book import Book, Page
from askbook.models.config import BookConfig, LoadedConfig
from askbook.models.outline import OutlinePage
from askbook.reading.plan import Plan
from askbook.reading.sources.course import opening_date
from askbook.reading.sources.kinds import is_tool_path

# If one of these matches nothing, the text that it was meant to hide may be in the book under another name.
_HIDING = ("exclude", "ignore_selector", "hints_only", "release")


def apply_page_rules(pages: Sequence[Page], plan: Plan, config: BookConfig) -> list[OutlinePage]:
    names = _PageNames(pages, plan)
    hinted = set(names.matching(config.hints_only))
    # A page that several releases name, or that the LMS also dates, waits for the last of them.
    releases = sorted(config.release, key=lambda release: release.opens_at)
    opens_at = {path: release.opens_at for release in releases for path in names.matching(release.pages)}
    return [
        OutlinePage(
            **page.model_dump(include={"path", "url", "title", "place", "version", "locale", "links"}),
            opens_at=max(filter(None, [opens_at.get(page.path), opening_date(page.path, plan.course)]), default=None),
            hints_only=page.path in hinted,
        )
        for page in pages
    ]


def unmatched_rules(book: Book, plan: Plan, loaded: LoadedConfig) -> tuple[list[str], list[str]]:
    """A message for each rule that matches nothing: first those that were to hide text, then the others."""
    config, names = loaded.config, _PageNames(book.pages, plan)
    skipped = [file.path for file in book.skipped]
    page_patterns = [("hints_only", pattern) for pattern in config.hints_only]
    page_patterns += [("release", pattern) for release in config.release for pattern in release.pages]
    unmatched: list[tuple[str, str]] = [(rule.setting, rule.value) for rule in book.unmatched]
    for key, pattern in page_patterns:
        plain = pattern.removeprefix("!").removeprefix("./")
        if not (any(names.matching([plain])) or any(GitIgnoreSpec.from_lines([plain]).match_files(skipped))):
            unmatched.append((key, pattern))
    paths = [*(page.path for page in book.pages), *skipped]
    doubts, harmless = [], []
    for key, value in unmatched:
        # Tools' folders, such as .git, are never read or listed.
        if value in config.to_come or (key == "exclude" and is_tool_path(value.removeprefix("./").strip("/"))):
            continue
        origin = loaded.origins.get(key, {}).get(value, f"ASKBOOK_{key.upper()}")
        message = f"{origin}: {value!r} in `{key}` matches nothing in the book."
        if key in ("include", "exclude", "hints_only", "release") and paths:
            message += f" The nearest path is {_nearest(value, paths)!r}."
        if key in _HIDING and not value.startswith("!"):
            mark = f"to_come = [{json.dumps(value, ensure_ascii=False)}]"
            doubts.append(f"{message} Correct it or, if it is for text still to come, put {mark} in askbook.toml.")
        else:
            harmless.append(f"{message} Check its spelling.")
    return doubts, harmless


def _nearest(pattern: str, paths: Sequence[str]) -> str:
    """A pattern may give a file or a folder, with or without the folders above it."""
    folders = (path[: at + 1] for path in paths for at, mark in enumerate(path) if mark == "/")
    wanted = pattern.lstrip("!./").lower()
    depth = wanted.rstrip("/").count("/") + 1
    candidates = reversed([*folders, *paths])  # Of those that end alike, the first is kept.
    endings = {"/".join(path.lower().split("/")[-depth - path.endswith("/") :]): path for path in candidates}
    return endings[get_close_matches(wanted, endings, n=1, cutoff=0)[0]]


class _PageNames:
    """A pattern may name a page by its file or by its address. It also covers the page's other versions and locales."""

    def __init__(self, pages: Sequence[Page], plan: Plan) -> None:
        crawled = {entry.url: entry.path for entry in plan.entries if entry.url}
        aliases = {entry.path: entry.alias for entry in plan.entries if entry.alias}
        root = urlsplit(plan.base_url or "").path.rstrip("/")
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        for page in pages:
            url = urlsplit(page.url)
            address = unquote(url.path)
            files = (page.path, aliases.get(page.path, page.path), crawled.get(page.url, page.path))
            own = (*files, address.removeprefix(root))
            shared = f"{_without_variant(address, page).rstrip('/')}?{url.query}#{url.fragment}"
            self._names[shared] |= {form.lstrip("/") for name in own for form in (name, _without_variant(name, page))}
            self._paths[shared].append(page.path)

    def matching(self, patterns: Sequence[str]) -> Iterator[str]:
        """The paths of the pages that match."""
        spec = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
        found = (shared for shared, names in self._names.items() if patterns and _matches(spec, names))
        return (path for shared in found for path in self._paths[shared])


def _matches(spec: GitIgnoreSpec, names: set[str]) -> bool:
    """An exception, written with `!`, holds under whichever name it is given."""
    verdicts = {spec.check_file(name).include for name in names}
    return True in verdicts and False not in verdicts


def _without_variant(path: str, page: Page) -> str:
    marks = {page.version.lower(), f"version-{page.version.lower()}", page.locale.lower()} - {""}
    return "/".join(part for part in path.split("/") if part.lower() not in marks)

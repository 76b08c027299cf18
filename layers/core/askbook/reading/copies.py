"""Finds the pages that are other versions, translations or repeats of the book's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from askbook.reading.plan import Sheet
from askbook.reading.projects import is_wanted
from askbook.reading.routes import is_index, key_of, natural_key
from askbook.settings.reading import ReadingSettings

_VERSION = re.compile(r"(?:v|version-)?\d+(?:\.(?:\d+|x))+(?:-\w+)?|(?:v|version-)\d+|next|latest|stable|dev|nightly")
# Codes that are also likely names of chapters, such as `ml`, `cv` and `os`, are not here.
_LOCALE = re.compile(
    r"(?:ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|ms|nb|nl|pl|pt|ro|ru|sk|sl|sr|sv"
    r"|sw|ta|th|tr|uk|ur|vi|zh)(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl))?"
)
_PREFERRED = ("stable", "latest", "en", "en-us", "en-gb", "en_us")
_FORMAT_RANK = {"html": 0, "markdown": 1, "notebook": 2, "epub": 3, "pdf": 4, "text": 5}


def other_editions(sheets: Sequence[Sheet], settings: ReadingSettings) -> dict[str, str]:
    """The reason for leaving out each page of another version or locale."""
    reasons = {}
    versions = {sheet.path: sheet.other_version for sheet in sheets if sheet.other_version}
    if len(versions) == len(sheets):
        versions = {}
    for path, name in {**_variants(sheets, _VERSION, _same_title), **versions}.items():
        if not is_wanted(name, settings.versions):
            reasons[path] = f"version {name}; see ASKBOOK_VERSIONS"
    for path, name in _variants(sheets, _LOCALE, _may_be_translation).items():
        if not is_wanted(name, settings.locales):
            reasons[path] = f"locale {name}; see ASKBOOK_LOCALES"
    return reasons


def _same_title(name: str, sheet: Sheet, twin: Sheet) -> bool:
    """Folders `1.1` and `1.2` may be sections, each with its own `index` and `exercises`."""
    return sheet.title == twin.title or not (is_index(sheet.path) or re.fullmatch(r"\d+\.[1-9]\d*", name))


def _may_be_translation(name: str, sheet: Sheet, twin: Sheet) -> bool:
    return not sheet.language or sheet.language[:2] == name[:2] or sheet.language == twin.language != ""


def _variants(
    sheets: Sequence[Sheet], pattern: re.Pattern[str], alike: Callable[[str, Sheet, Sheet], bool]
) -> dict[str, str]:
    """The pages under a folder (or with a suffix) whose name fits, if it mirrors the pages of the default one."""
    by_key = {key_of(sheet.path.lower()): sheet for sheet in sheets}
    families: dict[str, dict[str, dict[str, Sheet]]] = defaultdict(lambda: defaultdict(dict))
    for key, sheet in by_key.items():
        if found := _split_at(key, pattern):
            parent, name, bare = found
            families[parent][name][bare] = sheet
    variants = {}
    for members in families.values():
        plain = {bare: by_key[bare] for pages in members.values() for bare in pages if bare in by_key}
        has_plain = any(_mirrors(name, pages, plain, alike) for name, pages in members.items())
        default = None if has_plain else _default(members, pattern)
        for name, pages in members.items():
            if name != default and _mirrors(name, pages, members[default] if default else plain, alike):
                variants.update({sheet.path: name for sheet in pages.values()})
    return variants


def _split_at(key: str, pattern: re.Pattern[str]) -> tuple[str, str, str] | None:
    """What precedes the variant's name, the name, and the key without it."""
    parts = key.split("/")
    for index, part in enumerate(parts):
        if pattern.fullmatch(part):
            return "/".join(parts[:index]), part, "/".join(parts[:index] + parts[index + 1 :])
    stem, dot, suffix = key.rpartition(".")
    return (".", suffix, key_of(stem)) if dot and pattern is _LOCALE and pattern.fullmatch(suffix) else None


def _default(members: dict[str, dict[str, Sheet]], pattern: re.Pattern[str]) -> str:
    if preferred := next((name for name in _PREFERRED if name in members), None):
        return preferred
    if pattern is _LOCALE:
        return max(members, key=lambda name: len(members[name]))
    return max(members, key=lambda name: (any(map(str.isdigit, name)), natural_key(name.lstrip("version-"))))


def _mirrors(
    name: str, pages: dict[str, Sheet], originals: dict[str, Sheet], alike: Callable[[str, Sheet, Sheet], bool]
) -> bool:
    twins = [bare for bare, sheet in pages.items() if bare in originals and alike(name, sheet, originals[bare])]
    inner = [
        bare
        for bare in twins
        if not is_index(pages[bare].path)
        or pages[bare].title == originals[bare].title
        or pages[bare].language != originals[bare].language
    ]
    return bool(inner) and len(twins) * 2 >= min(len(pages), len(originals))


def repeats(sheets: Sequence[Sheet]) -> dict[str, str]:
    """The reason for leaving out each page whose text is elsewhere in the book."""
    reasons = _index_copies(sheets) | _print_pages(sheets)
    return reasons | _other_formats([sheet for sheet in sheets if sheet.path not in reasons])


def _index_copies(sheets: Sequence[Sheet]) -> dict[str, str]:
    """mdBook serves its first page a second time as `index.html`, and some hosts want both `x.html` and `x/`."""
    by_text = defaultdict(list)
    for sheet in sheets:
        by_text[tuple(block.text for block in sheet.blocks)].append(sheet.path)
    reasons = {}
    for paths in by_text.values():
        original = min(paths, key=is_index)
        for path in paths:
            if path != original and (key_of(path) == key_of(original) or (is_index(path) and not is_index(original))):
                reasons[path] = f"it repeats {original}"
    return reasons


def _print_pages(sheets: Sequence[Sheet]) -> dict[str, str]:
    texts = {sheet.path: {block.text for block in sheet.blocks if block.kind != "heading"} for sheet in sheets}
    uses = Counter(text for own in texts.values() for text in own)
    reasons = {}
    for sheet in sheets:
        own = texts[sheet.path]
        is_named = bool(re.search(r"(^|/)_?print(_page)?$", key_of(sheet.path)))
        if not is_named and (len(own) < len(uses) / 3 or sum(uses[text] > 1 for text in own) < 0.8 * len(own)):
            continue
        held = sum(len(other) < len(own) and len(other & own) >= 0.8 * len(other) for other in texts.values())
        if held >= 2 or (is_named and sheet.noindex and len(sheets) > 1):
            reasons[sheet.path] = "it repeats the whole book on one page"
    return reasons


def _phrases(sheet: Sheet) -> set[int]:
    words = re.findall(r"[^\W\d_]+", " ".join(block.text for block in sheet.blocks).lower())
    return set(map(hash, zip(words, words[1:], words[2:], words[3:], strict=False)))


def _other_formats(sheets: Sequence[Sheet]) -> dict[str, str]:
    """A site often comes with its sources, or with itself as a PDF."""
    formats = sorted({sheet.format for sheet in sheets}, key=_FORMAT_RANK.__getitem__)
    known: set[int] = set()
    reasons = {}
    for kind in formats if len(formats) > 1 else ():
        phrases = {sheet.path: _phrases(sheet) for sheet in sheets if sheet.format == kind}
        for path, own in phrases.items():
            if len(own) >= 20 and len(own & known) >= 0.8 * len(own):
                reasons[path] = "the book has its text in another format"
        known.update(*phrases.values())
    return reasons

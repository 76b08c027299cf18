"""Finds the pages that belong to another version or locale of the book."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from askbook.reading.plan import ParsedPage, Variant
from askbook.reading.routes import is_index, key_of, natural_key
from askbook.settings.reading import ReadingSettings

_VERSION = re.compile(r"(?:v|version-)?\d+(?:\.(?:\d+|x))+(?:-\w+)?|(?:v|version-)\d+|next|latest|stable|dev|nightly")
# Codes that are likelier as the names of chapters, such as `ml`, `cv` and `os`, are not here.
_LOCALE = re.compile(
    r"(?:ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|ms|nb|nl|pl|pt|ro|ru|sk|sl|sr|sv"
    r"|sw|ta|th|tr|uk|ur|vi|zh)(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl))?"
)
_PREFERRED = ("stable", "latest", "en", "en-us", "en-gb", "en_us")
_ENOUGH_WORDS = 40

# Pages by their key with the name of the version or locale taken out.
_Pages = dict[str, ParsedPage]


def is_wanted(name: str, wanted: tuple[str, ...]) -> bool:
    return "*" in wanted or name.lower() in map(str.lower, wanted)


def variants_of(pages: Sequence[ParsedPage]) -> dict[str, Variant]:
    """The version and locale of each page, going by its banner, its language and its path."""
    bannered = {page.path: page.other_version for page in pages if page.other_version}
    versions = _mirrored(pages, _VERSION, _is_version_of) | (bannered if len(bannered) < len(pages) else {})
    locales = _mirrored(pages, _LOCALE, _is_translation_of) | _in_other_languages(pages)
    return {
        page.path: Variant(version=versions.get(page.path, ""), locale=locales.get(page.path, "")) for page in pages
    }


def unwanted(variant: Variant, settings: ReadingSettings) -> str | None:
    """The reason for leaving out such a page, unless the settings ask for it."""
    if variant.locale and not is_wanted(variant.locale, settings.locales):
        return f"locale {variant.locale}; see ASKBOOK_LOCALES"
    if variant.version and not is_wanted(variant.version, settings.versions):
        return f"version {variant.version}; see ASKBOOK_VERSIONS"
    return None


def _in_other_languages(pages: Sequence[ParsedPage]) -> dict[str, str]:
    """A page in a folder named for its language, which is not that of the pages outside such folders."""
    named = {
        page.path: folder
        for page in pages
        for folder in page.path.lower().split("/")[:-1]
        if page.language and folder in (page.language, page.language.partition("-")[0])
    }
    defaults = Counter(page.language for page in pages if page.language and page.path not in named)
    default = max(defaults, key=defaults.__getitem__, default=None)
    return {
        page.path: named[page.path] for page in pages if page.path in named and default not in (None, page.language)
    }


def _mirrored(
    pages: Sequence[ParsedPage], pattern: re.Pattern[str], mirrors: Callable[[str, _Pages, _Pages], bool]
) -> dict[str, str]:
    """The pages under a folder (or with a suffix) whose name fits the pattern, if it mirrors the default one."""
    by_key = {key_of(page.path).lower(): page for page in pages}
    families: dict[str, dict[str, _Pages]] = defaultdict(lambda: defaultdict(dict))
    folders = {key[: slash.start()] for key in by_key for slash in re.finditer("/", key)}
    for key, page in by_key.items():
        if found := _split_at(key, pattern, is_folder=key in folders or is_index(page.path)):
            parent, name, bare = found
            families[parent][name][bare] = page
    variants: dict[str, str] = {}
    for members in families.values():
        originals = {bare: by_key[bare] for pages in members.values() for bare in pages if bare in by_key}
        if not any(mirrors(name, pages, originals) for name, pages in members.items()):
            originals = members.pop(_default(members))
        for name, member in members.items():
            if mirrors(name, member, originals):
                variants |= {page.path: name for page in member.values()}
    return variants


def _split_at(key: str, pattern: re.Pattern[str], is_folder: bool) -> tuple[str, str, str] | None:
    """What precedes the variant's name, the name, and the key without it. A page named `tr` is no locale."""
    parts = key.split("/")
    for index, part in enumerate(parts if is_folder else parts[:-1]):
        if pattern.fullmatch(part):
            return "/".join(parts[:index]), part, "/".join(parts[:index] + parts[index + 1 :])
    stem, dot, suffix = key.rpartition(".")
    return (".", suffix, key_of(stem)) if dot and pattern is _LOCALE and pattern.fullmatch(suffix) else None


def _default(members: dict[str, _Pages]) -> str:
    """The stable or English one; else the highest version, or the fullest locale."""

    def rank(name: str) -> tuple[object, ...]:
        return natural_key(re.sub(r"^\D+", "", name)), len(members[name])

    return next((name for name in _PREFERRED if name in members), max(members, key=rank))


def _is_most(twins: int, pages: _Pages, originals: _Pages) -> bool:
    return twins > 0 and twins * 2 >= min(len(pages), len(originals))


def _is_version_of(name: str, pages: _Pages, originals: _Pages) -> bool:
    """Compare titles, since folders `1.1` and `1.2` may be sections, and `dev` a guide for developers."""
    is_plain_version = bool(re.fullmatch(r"v.*\d.*|.*\.[0x]|.*\..*\..*", name))
    twins = sum(
        page.title == originals[bare].title
        or (is_plain_version and not is_index(page.path) and key_of(originals[bare].path).lower() == bare)
        for bare, page in pages.items()
        if bare in originals
    )
    return _is_most(twins, pages, originals)


def _is_translation_of(_name: str, pages: _Pages, originals: _Pages) -> bool:
    """A language code in the path is not proof: `it/` may be a chapter on IT, and `Element.id` a reference page."""
    twins = [(page, originals[bare]) for bare, page in pages.items() if bare in originals]
    if any(_in_different_languages(page, original) for page, original in twins[:5]):
        return True
    # Every folder has an `index`. An untranslated copy keeps its title.
    named = [page.title == original.title for page, original in twins if not is_index(page.path)]
    is_copy = any(page.title == original.title for page, original in twins)
    return (is_copy or len(named) > 1) and len(twins) * 2 >= len(pages)


def _in_different_languages(page: ParsedPage, other: ParsedPage) -> bool:
    """Any two pages of some length in one language share their commonest words."""
    if page.language and other.language and page.language != other.language:
        return True
    ours, theirs = _word_counts(page), _word_counts(other)
    shared = sum(word in theirs for word, _ in ours.most_common(10))
    return min(ours.total(), theirs.total()) >= _ENOUGH_WORDS and shared < 3


def _word_counts(page: ParsedPage) -> Counter[str]:
    prose = " ".join(block.text for block in page.blocks[:200] if block.kind in ("paragraph", "list"))
    return Counter(re.findall(r"[^\W\d]{1,12}", re.sub("`[^`]*`", "", prose.lower())))

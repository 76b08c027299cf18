"""What the author's rules match, and what a change in them would reveal."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from askbook.models.book import Revealed, Rule, Rules
from askbook.reading.plan import ParsedPage, SourceFile
from askbook.reading.sources.selection import excluded, left_out, matches
from askbook.settings.reading import ReadingSettings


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

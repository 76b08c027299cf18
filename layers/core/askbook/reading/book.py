"""Reads a book in three steps, so that the middle one can be shared among several Lambda calls."""

from collections.abc import Mapping
from functools import partial
from pkgutil import resolve_name

from askbook.errors import AskbookError, SourceError
from askbook.models.book import Book, Revealed, Rules, Skipped
from askbook.reading.assembling.assembly import assemble
from askbook.reading.figures.finding import Finder
from askbook.reading.figures.keeping import PictureStore, with_stored_figures
from askbook.reading.figures.scans import NO_MODEL, Untranscribed, with_transcripts
from askbook.reading.formats.html.navigation import Navigation
from askbook.reading.formats.html.page import read_html
from askbook.reading.formats.html.tree import TOO_DEEP
from askbook.reading.formats.markdown.page import read_markdown
from askbook.reading.formats.notebook import read_notebook
from askbook.reading.plan import Batch, NotAPage, ParsedPage, Plan, SourceFile, Withdrawn
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import FORMATS
from askbook.reading.sources.limits import BookSize
from askbook.reading.sources.selection import matched_patterns, matched_selectors, revealed_in
from askbook.reading.sources.survey import survey
from askbook.settings.reading import ReadingSettings

__all__ = ["assemble", "read_batch", "read_book", "survey"]


def read_book(
    files: Files,
    settings: ReadingSettings,
    base_url: str | None = None,
    urls: Mapping[str, str] | None = None,
    former: Rules | None = None,
) -> Book:
    plan = survey(files, settings, base_url, urls, former)
    return assemble(plan, [read_batch(files, plan, 0, len(plan.entries), settings)], settings)


def read_batch(
    files: Files, plan: Plan, start: int, stop: int, settings: ReadingSettings, store: PictureStore | None = None
) -> Batch:
    """Read `plan.entries[start:stop]`. A file that cannot be read is skipped as failed, with its cause.

    Figures and scans are kept only if there is a `store` for them.
    """
    pages: list[ParsedPage] = []
    skipped: list[Skipped] = []
    revealed: list[Revealed] = []
    navigation, size = Navigation(), BookSize(settings)
    for entry in plan.entries[start:stop]:
        found = _read_or_skip(files, entry, plan, settings, navigation)
        size.add(_pages(found))
        finder = Finder(files, entry, plan, settings, store.download if store else None)
        pages += [with_stored_figures(page, finder, store, settings.max_parser_mb) for page in _pages(found)]
        skipped += [item for item in found if isinstance(item, Skipped)]
        if plan.former:
            revealed += revealed_in(
                entry, _pages(found), plan.former, settings, partial(_read_again, files, entry, plan)
            )
    # The survey could not see the paths of an EPUB's chapters.
    chapters = ({page.path for page in pages} | {skip.path for skip in skipped}) - {
        entry.path for entry in plan.entries
    }
    batch = Batch(
        pages=tuple(pages),
        skipped=tuple(skipped),
        following=navigation.following,
        menus=tuple(dict.fromkeys(menu for menu in navigation.menus.values() if len(menu) > 1)),
        matched=(*matched_patterns(list(chapters), settings), *matched_selectors(pages, settings)),
        revealed=tuple(revealed),
    )
    return batch if store else with_transcripts(batch, lambda _: Untranscribed(NO_MODEL), settings)


def _pages(found: list[ParsedPage | Skipped]) -> list[ParsedPage]:
    return [item for item in found if isinstance(item, ParsedPage)]


def _read_again(files: Files, entry: SourceFile, plan: Plan, settings: ReadingSettings) -> list[ParsedPage]:
    return _pages(_read_or_skip(files, entry, plan, settings, Navigation()))


def _read_or_skip(
    files: Files, entry: SourceFile, plan: Plan, settings: ReadingSettings, navigation: Navigation
) -> list[ParsedPage | Skipped]:
    try:
        return _read(files, entry, plan, settings, navigation)
    except NotAPage as reason:
        # A server that is failing sends an empty page, or its generator's own, as readily as an error.
        suspect = entry.url is not None and not isinstance(reason, Withdrawn)
        return [Skipped(path=entry.path, reason=str(reason), suspect=suspect)]
    except SourceError as error:
        cause = str(error)
    except RecursionError:
        cause = TOO_DEEP
    except (AskbookError, OSError):
        raise
    except Exception as error:
        # A parser's bug on one file is reported with that file's name, and the other files are still read.
        cause = f"the reader failed on it: {error!r}"
    return [Skipped(path=entry.path, reason=cause, failed=True)]


def _read(
    files: Files, entry: SourceFile, plan: Plan, settings: ReadingSettings, navigation: Navigation
) -> list[ParsedPage | Skipped]:
    match entry.format:
        case "html":
            return [read_html(files, entry, settings, navigation)]
        case "markdown":
            return [*read_markdown(files, entry, plan, settings)]
        case "notebook":
            return [read_notebook(files, entry, plan, settings)]
    found = resolve_name(FORMATS[entry.format].reader)(files.read(entry.path), entry, settings)
    return found if isinstance(found, list) else [found]

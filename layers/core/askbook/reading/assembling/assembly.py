"""The last step of reading: puts the parsed pages in order and leaves out copies."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import get_args

from askbook.models.book import Book, Page, Rule, Skipped
from askbook.reading.assembling.copies import downloads, noindex_stubs, repeats, without_boilerplate
from askbook.reading.assembling.holding_back import held_back
from askbook.reading.assembling.numbering import numbered
from askbook.reading.assembling.order import in_reading_order, links_between, locator_for, merged_menu
from askbook.reading.assembling.places import in_english, places_of
from askbook.reading.assembling.titles import told_apart
from askbook.reading.plan import Batch, ParsedPage, Plan, Variant
from askbook.reading.routes import key_of, natural_key, shown_path, url_of, without_number_prefix
from askbook.reading.sources.course import with_due_date
from askbook.reading.sources.limits import BookSize, check_page_count
from askbook.reading.sources.variants import unwanted, variants_of
from askbook.settings.reading import ReadingSettings

_CONTENTS_PAGE = re.compile(r"|toc|summary|(table.?of.?)?contents", re.IGNORECASE)


def assemble(plan: Plan, read: Iterable[Batch], settings: ReadingSettings) -> Book:
    batches, size = [], BookSize(settings)
    for batch in read:
        size.add(batch.pages)
        batches.append(batch)
    pages = [with_due_date(page, plan.course.get(page.path), settings) for batch in batches for page in batch.pages]
    check_page_count(len(pages), settings)
    variants = _variants(pages, plan)
    locator = locator_for(plan, pages)
    menu = merged_menu(dict.fromkeys([plan.menu, *(menu for batch in batches for menu in batch.menus)]), locator)
    next_pages = {path: locator.find(key) for batch in batches for path, key in batch.following.items()}
    in_contents = _in_contents(pages, plan, [*menu, *next_pages.values()])
    loose = {entry.path for entry in plan.entries if entry.loose} - in_contents
    loose = (loose - plan.course.keys()) | {path for path, item in plan.course.items() if item.loose}
    held = held_back(pages, loose, settings)
    reasons = _reasons_to_skip([page for page in pages if page.path not in held], variants, plan, settings)
    skipped = {path: Skipped(path=path, reason=reason) for path, reason in reasons.items()} | held
    following = {path: after for path, after in next_pages.items() if after and path not in skipped}
    kept = [page for page in in_reading_order(pages, plan, menu, following) if page.path not in skipped]
    kept = numbered(kept, plan.site)
    links = links_between(kept, plan.base_url)
    shown = {page.path: _shown(page) for page in kept}
    finished = []
    for variant in sorted({variants[page.path] for page in kept}, key=lambda v: (v.locale, natural_key(v.version))):
        own = told_apart(without_boilerplate([page for page in kept if variants[page.path] == variant]), loose)
        places = places_of({page.path: _english_trail(page, plan, menu) for page in own})
        finished += [
            _page(page, plan, variant, places[page.path], [shown[path] for path in links[page.path]]) for page in own
        ]
    revealed = [found for batch in batches for found in batch.revealed if found.path in shown]
    return Book(
        pages=tuple(finished),
        skipped=_all_skipped(plan, batches, skipped.values()),
        left_out=tuple(part.model_copy(update={"path": shown[page.path]}) for page in kept for part in page.left_out),
        warnings=tuple(dict.fromkeys([*plan.warnings, *(warning for page in kept for warning in page.warnings)])),
        unmatched=_unmatched(plan, batches, variants, settings),
        revealed=tuple(found.model_copy(update={"path": shown[found.path]}) for found in revealed),
    )


def _in_contents(pages: Sequence[ParsedPage], plan: Plan, in_navigation: Iterable[str | None]) -> set[str]:
    """The pages that the author has given a place in the book: by menus, by a position, or from a contents page."""
    paths = set(filter(None, in_navigation))
    # A built site may have pages that its menus leave out.
    if len(paths) > 1 and not plan.site.tool:
        paths |= {page.path for page in pages if page.format == "html" and not page.root_guessed}
    fronts = [page.path for page in pages if _CONTENTS_PAGE.fullmatch(key_of(page.path))]
    links = links_between(pages, plan.base_url) if fronts else {}
    paths |= {page.path for page in pages if page.position is not None}
    # A front page that mentions a few files is not a table of contents, unless listing them is most of what it does.
    lists = {page.path for page in pages if page.path in fronts and len(links[page.path]) > 2 and _is_a_list(page)}
    return paths.union(*(links[path] for path in fronts if path in lists or 2 * len(links[path]) >= len(pages)))


def _is_a_list(page: ParsedPage) -> bool:
    return sum(len(block.text) * (1 if block.kind == "list" else -1) for block in page.blocks if not block.level) > 0


def _variants(pages: Sequence[ParsedPage], plan: Plan) -> dict[str, Variant]:
    """The configuration of a Docusaurus project has settled its versions and locales already."""
    if plan.site.tool == "docusaurus":
        stated = {entry.path: entry.variant for entry in plan.entries}
        return {page.path: stated.get(page.path, Variant()) for page in pages}
    return variants_of(pages)


def _reasons_to_skip(
    pages: Sequence[ParsedPage], variants: Mapping[str, Variant], plan: Plan, settings: ReadingSettings
) -> dict[str, str]:
    reasons = {}
    if plan.site.tool != "docusaurus":
        reasons = {path: reason for path, variant in variants.items() if (reason := unwanted(variant, settings))}
    for variant in set(variants.values()):
        own = [page for page in pages if variants[page.path] == variant]
        for find in (repeats, noindex_stubs, partial(downloads, settings=settings)):
            reasons |= find([page for page in own if page.path not in reasons])
    return reasons


def _unmatched(
    plan: Plan, batches: Sequence[Batch], variants: Mapping[str, Variant], settings: ReadingSettings
) -> tuple[Rule, ...]:
    """The author's rules that match nothing in the book."""
    matched = {*plan.matched, *(rule for batch in batches for rule in batch.matched)}
    # The current version and the default locale may be named too, by a folder or by their language.
    folders = {name.removeprefix("version-") for entry in plan.entries for name in entry.path.lower().split("/")[:-1]}
    languages = {plan.site.language.lower(), *(page.language for batch in batches for page in batch.pages)}
    names = {
        "versions": {"*", *folders, *(variant.version.lower() for variant in variants.values())},
        "locales": {"*", *folders, *languages, *(variant.locale for variant in variants.values())},
    }
    rules = []
    for setting in get_args(Rule.model_fields["setting"].annotation):
        given = getattr(settings, setting) or ()
        rules += [Rule(setting=setting, value=value) for value in ([given] if isinstance(given, str) else given)]
    return tuple(
        rule for rule in rules if rule not in matched and rule.value.lower() not in names.get(rule.setting, ())
    )


def _all_skipped(plan: Plan, batches: Sequence[Batch], later: Iterable[Skipped]) -> tuple[Skipped, ...]:
    urls = {entry.path: entry.url for entry in plan.entries}
    found = [skip for batch in batches for skip in batch.skipped]
    found += dict.fromkeys(later)
    named = [skip.model_copy(update={"path": shown_path(skip.path, urls.get(skip.path))}) for skip in found]
    return tuple(sorted([*plan.skipped, *named], key=lambda skip: natural_key(skip.path)))


def _shown(page: ParsedPage) -> str:
    return shown_path(page.path, None if page.format == "epub" else page.url)


def _page(page: ParsedPage, plan: Plan, variant: Variant, place: tuple[str, ...], links: list[str]) -> Page:
    return Page(
        path=_shown(page),
        url=page.url or url_of(page.route, plan.base_url),
        title=page.title,
        blocks=page.blocks,
        place=place,
        language=(page.language or variant.locale or plan.site.language).lower().replace("_", "-"),
        locale=variant.locale,
        version=variant.version,
        links=tuple(links),
    )


def _english_trail(page: ParsedPage, plan: Plan, menu: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    trail = _trail(page, plan, menu)
    # A template's `lang="en"` is often left as it is in a book in another script.
    is_english = page.language.startswith("en") and not re.search(r"[^\W\x00-\x7f]{2}", page.title)
    return trail if is_english else tuple(map(in_english, trail))


def _trail(page: ParsedPage, plan: Plan, menu: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    if page.path in menu or page.format not in ("markdown", "notebook"):
        return (*menu.get(page.path, ()), *page.trail, page.title)
    # A generated sidebar shows each folder by its label, or else by its name.
    names = page.path.split("/")[:-1]
    labels = (
        plan.folders.get("/".join(names[:depth]), (None, ""))[1] or without_number_prefix(name)
        for depth, name in enumerate(names, 1)
    )
    return (*labels, *page.trail, page.title)

"""Refuses a publish or a rollback that would show text which was hidden, unless the author gives --reveal.

Hidden text is known by its content as well as its path, and each edition hands on what it knows to the next. So text
stays hidden when its file is renamed, or is deleted and later put back.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from posixpath import basename

from askbook.editions.files import load_config, load_omissions, load_outline
from askbook.editions.stored import chunks_of
from askbook.editions.visibility import WHEN_ALL_IS_OPEN, Visibility, is_open
from askbook.errors import EditionError
from askbook.languages import Analyzer, analyzer_for
from askbook.models.book import Chunk, Revealed, Rule
from askbook.models.config import BookConfig
from askbook.models.editions import Edition, Omissions, Pointer
from askbook.models.outline import Outline, OutlinePage
from askbook.ports import Blobs
from askbook.publishing.losses import phrases_of, sentences_of
from askbook.publishing.omissions import SELECTORS, earlier_omissions, handed_on, rolled_back
from askbook.reading.routes import file_of, is_index
from askbook.reading.sources.selection import excluded, left_out
from askbook.reading.summary import listed

# Pages share stock sentences. Hidden ones count when they are most of a page's new text, or this many characters of it.
_REVEALING_CHARACTERS = 300
_HIDING_KEYS = {"include", "exclude", "hints_only", "release", "speaker_notes", *SELECTORS}
_UNQUOTABLE = "\0"  # No page has this path.

_DATED = "Text is held back until a release date, by a [[release]] rule in askbook.toml."
_HINTS = "Exercises and solutions are hidden by `hints_only` in askbook.toml."
_LEFT_OUT = "These files were held back or excluded, under this name or another."
_WITHDRAWN = "The source of the live edition has these files, and leaves them out."
_PICTURES = "These pictures were excluded, under this name or another."
_MARKED = "Text was left out by `askbook-ignore`."
_NOTES = "Speaker notes were left out, since `speaker_notes` was not set."


@dataclass(frozen=True)
class Exposure:
    """What one edition shows and hides. Its text is read only if a comparison needs it."""

    outline: Outline
    config: BookConfig
    omissions: Omissions
    chunks: Callable[[], Iterable[Chunk]]
    analyzer: Analyzer

    @classmethod
    def of(cls, blobs: Blobs, edition: Edition) -> "Exposure":
        files = load_outline(blobs, edition), load_config(blobs, edition), load_omissions(blobs, edition)
        return cls(*files, partial(chunks_of, blobs, edition.id), analyzer_for(edition.language))

    @cached_property
    def pages(self) -> dict[str, OutlinePage]:
        return {page.path: page for page in self.outline.pages}

    @cached_property
    def sentences(self) -> dict[str, set[str]]:
        """What each page shows once it is open. Those that `hints_only` hides are under `_UNQUOTABLE`."""
        found: defaultdict[str, set[str]] = defaultdict(set)
        visibility = Visibility.of(self.outline, self.chunks, self.analyzer)
        for page, quotable, rest in visibility.divide(self.chunks(), WHEN_ALL_IS_OPEN):
            found[page.path].update(sentences_of(quotable))
            found[_UNQUOTABLE].update(sentences_of(rest))
        return found

    def shown(self, now: datetime) -> set[str]:
        return set().union(*(self.sentences[page.path] for page in self.outline.pages if is_open(page, now)))

    def hidden_sentences(self, now: datetime) -> dict[str, datetime | None]:
        """By fingerprint, the date until which each is hidden, or None if no date opens it."""
        hidden = {mark: until for mark, until in self.omissions.sentences.items() if until is None or until > now}
        closed = [page for page in self.outline.pages if not is_open(page, now)]
        if not (hidden or closed or any(page.hints_only for page in self.outline.pages)):
            return {}
        hidden |= dict.fromkeys(map(_fingerprint, self.sentences[_UNQUOTABLE]))
        for page in sorted(closed, key=lambda page: page.opens_at or now, reverse=True):
            hidden |= dict.fromkeys(map(_fingerprint, self.sentences[page.path]), page.opens_at)
        shown = set(map(_fingerprint, self.shown(now)))
        return {mark: until for mark, until in hidden.items() if mark not in shown}


def check_reveals(
    blobs: Blobs, pointer: Pointer, new: Exposure, by_rules: Sequence[Revealed] | None
) -> tuple[list[str], Omissions]:
    """Why making `new` live would reveal text, and the record to store with it.

    `by_rules` is what reading the source found. It is None for a rollback, which reads no source.
    """
    assert pointer.live is not None
    now, known = datetime.now(UTC), earlier_omissions(blobs, pointer)
    sentences: dict[str, datetime | None] = {}
    if edition := rolled_back(pointer):
        with suppress(EditionError):
            sentences = Exposure.of(blobs, edition).hidden_sentences(now)
    try:
        live = Exposure.of(blobs, pointer.live)
        known = known.model_copy(update={"sentences": sentences | live.hidden_sentences(now)})
        found = [*_by_text(live, new, known, now, by_rules is None), *_by_file(live, new, known, by_rules)]
        paths: defaultdict[str, list[str]] = defaultdict(list)
        for why, path in dict.fromkeys([*found, *_by_picture(new.omissions, known)]):
            paths[why].append(path)
        reasons = [f"{why} This would reveal:{listed(own)}" for why, own in paths.items()]
    except EditionError:
        reasons = list(_if_rules_differ(blobs, pointer.live, new.config))
    return reasons, handed_on(known, new.omissions, new.pages)


def _by_text(
    live: Exposure, new: Exposure, known: Omissions, now: datetime, is_rollback: bool
) -> Iterator[tuple[str, str]]:
    """An author may move a date to another that is still to come. A rollback may not do that unasked."""

    def opens_early(page: OutlinePage, until: datetime) -> bool:
        return until > now and (is_open(page, now) or (is_rollback and (page.opens_at or now) < until))

    shown = live.shown(now) if known.sentences else set()
    for page in new.outline.pages:
        before = live.pages.get(page.path)
        if before and before.hints_only and not page.hints_only:
            yield _HINTS, page.path
        if before and before.opens_at and opens_early(page, before.opens_at):
            yield _DATED, page.path
        fresh = new.sentences[page.path] - shown if known.sentences else set()
        sizes = {_HINTS: 0, _DATED: 0}
        for sentence in fresh:
            until = known.sentences.get(_fingerprint(sentence), now)
            if until is None or opens_early(page, until):
                sizes[_DATED if until else _HINTS] += len(sentence)
        if sum(sizes.values()) > min(sum(map(len, fresh)) / 2, _REVEALING_CHARACTERS):
            yield max(sizes, key=sizes.__getitem__), page.path


def _by_file(
    live: Exposure, new: Exposure, known: Omissions, by_rules: Sequence[Revealed] | None
) -> Iterator[tuple[str, str]]:
    """A page that has only sentences of the live edition reveals nothing, whichever file it comes from."""
    suspects = []
    if by_rules is None:
        by_rules = list(_by_comparing_rules(live, new))
        suspects = [(_WITHDRAWN, path) for path in live.omissions.skipped if path in new.pages]
    suspects += [
        (_rule_text(found.rule), found.path)
        for found in by_rules
        if found.rule.setting in SELECTORS or found.path not in live.pages
    ]
    named = {path for _, path in suspects}
    digests = set(known.files.values()) - {""}
    moved = {basename(path) for path in known.files.keys() - new.omissions.files.keys()}
    edited = _edited_copies(live, new, known)
    for path in new.pages:
        file = file_of(path)
        is_moved = basename(path) in moved and not is_index(path)
        is_known = path in known.files or file in known.files or new.omissions.read.get(file) in digests or is_moved
        if (is_known or path in edited) and path not in live.pages and path not in named:
            suspects.append((_LEFT_OUT, path))
        if new.omissions.ignore_marks.get(file, 0) < live.omissions.ignore_marks.get(file, 0):
            suspects.append((_MARKED, path))
        if new.omissions.reads_notes and known.with_notes and (path in known.with_notes or path not in live.pages):
            suspects.append((_NOTES, path))
    shown = live.shown(WHEN_ALL_IS_OPEN) if suspects else set()
    return ((why, path) for why, path in suspects if not new.sentences[path] <= shown)


def _edited_copies(live: Exposure, new: Exposure, known: Omissions) -> set[str]:
    """The new pages that have most of what readers had not seen of a hidden file, now gone from the source."""
    gone = [known.samples.get(digest, ()) for path, digest in known.files.items() if path not in new.omissions.files]
    added = new.pages.keys() - live.pages.keys()
    if not (added and any(gone)):
        return set()
    shown = set(phrases_of(live.shown(WHEN_ALL_IS_OPEN)))
    unseen = [set(sample) - shown for sample in gone]
    phrases = ((path, set(phrases_of(new.sentences[path]))) for path in added)
    return {path for path, own in phrases if any(2 * len(sample & own) > len(sample) for sample in unseen)}


def _by_picture(new: Omissions, known: Omissions) -> Iterator[tuple[str, str]]:
    """The new edition's pictures that were hidden, unless the live edition shows a copy."""
    hidden, shown = set(known.files.values()), set(known.pictures.values())
    for path, digest in new.pictures.items():
        if digest not in shown and (digest in hidden or path in known.files or excluded(path, known.rules)):
            yield _PICTURES, path


def _by_comparing_rules(live: Exposure, new: Exposure) -> Iterator[Revealed]:
    """The pages of an edition that the live edition's rules may have cut or left out."""
    rules = live.omissions.rules
    for path in new.pages:
        if left_out(path, rules):
            setting = "exclude" if left_out(path, rules.model_copy(update={"include": ()})) else "include"
            yield Revealed(rule=Rule(setting=setting, value=",".join(getattr(rules, setting))), path=path)
        for name in SELECTORS:
            if (selector := getattr(rules, name)) and selector != getattr(new.omissions.rules, name):
                yield Revealed(rule=Rule(setting=name, value=selector), path=path)


def _if_rules_differ(blobs: Blobs, live: Edition, config: BookConfig) -> Iterator[str]:
    """Publishing again is the remedy for a damaged edition, so only a change of rules stands in its way."""
    with suppress(EditionError):
        if load_config(blobs, live).model_dump(include=_HIDING_KEYS) != config.model_dump(include=_HIDING_KEYS):
            yield "The rules that hide text have changed, and the live edition is too damaged to compare with."


def _rule_text(rule: Rule) -> str:
    where = f"in askbook.toml, or as ASKBOOK_{rule.setting.upper()}"
    return f"Text was left out by the rule `{rule.setting}` = {rule.value!r} ({where})."


def _fingerprint(sentence: str) -> str:
    return hashlib.blake2b(sentence.encode(), digest_size=8).hexdigest()

"""Compares a new edition's text with the live one's, and finds the losses that only --force allows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from askbook.models.base import Frozen
from askbook.models.book import Chunk, Skipped
from askbook.reading.summary import listed
from askbook.text.scripts import HAN, HIRAGANA, KATAKANA

# Rougher than the analysis of a language, but the same for every edition. A line of code or a row counts as one.
_SENTENCE_END = re.compile(r"\n|(?<=[.!?।۔؟]) +|(?<=[。！？])")
_WORD = re.compile(rf"[{HAN}{HIRAGANA}{KATAKANA}]|[^\W{HAN}{HIRAGANA}{KATAKANA}]+")
# A sentence was edited, not removed, if its page's new text has this share of its pairs of words.
_EDITED_SHARE = 1 / 3
# A page is followed into each that took this share of its text unchanged. Any two books share a few sentences.
_MOVED_SHARE = 0.1
_MOST_NAMESAKES = 5
_MOST_LOST = 0.3
# A live page has become a stub if nearly all its text is gone, and what it has now is this short.
_STUB_CHARACTERS = 400

# How often each page has each sentence.
_Sentences = Counter[tuple[str, str]]


class Changes(Frozen):
    """How many sentences a publish adds, changes and removes, and how many the live edition had."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    before: int = 0

    def summary(self) -> str:
        return (
            f"Sentences: {self.added:,} added, {self.changed:,} changed and {self.removed:,} removed, "
            f"of {self.before:,} that were live."
        )


class BookText:
    """An edition's sentences by page. Each page of a PDF counts as a page."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.sentences: _Sentences = Counter()
        self.sizes: Counter[str] = Counter()  # In characters, in reading order.
        self.titles: dict[str, str] = {}
        self.paths: dict[str, str] = {}
        for chunk in chunks:
            page = f"{chunk.path}#{chunk.anchor}" if (chunk.anchor or "").startswith("page=") else chunk.path
            self.titles[page], self.paths[page] = chunk.title, chunk.path
            for sentence in sentences_of(chunk.text):
                self.sentences[page, sentence] += 1
                self.sizes[page] += len(sentence)


@dataclass(frozen=True)
class Comparison:
    """`lost` holds the characters of each live page that are neither kept, moved nor edited."""

    live: BookText
    new: BookText
    changes: Changes
    lost: Counter[str]

    @property
    def removed_pages(self) -> list[str]:
        return [page for page in self.live.paths if page not in self.new.paths]

    def losses(self, skipped: Sequence[Skipped], is_crawl: bool) -> list[str]:
        """The reasons to refuse the publish."""
        return [*self._unreadable(skipped), *(list(self._large_loss()) or (self._stubs() if is_crawl else ()))]

    def _unreadable(self, skipped: Sequence[Skipped]) -> Iterator[str]:
        """A file that cannot be read is not the same as one that the author removed."""
        # What failed may be the page itself, or the folder, EPUB or PDF that it is in.
        holders = {page[: end.start()] for page in self.removed_pages for end in re.finditer("[/#]|$", page)}
        if failed := [file for file in skipped if (file.failed or file.suspect) and file.path.rstrip("/") in holders]:
            yield f"Pages that are live could not be read:{listed([f'{file.path}: {file.reason}' for file in failed])}"

    def _large_loss(self) -> Iterator[str]:
        lost, before, after = self.lost.total(), self.live.sizes.total(), self.new.sizes.total()
        # Losing one page is allowed unless it is most of the book. Otherwise a book of three could never lose any.
        is_minor = lost * 2 <= before or (lost < _STUB_CHARACTERS and after * 3 > before)
        if lost > _MOST_LOST * before and not (len(self.lost) == 1 and is_minor):
            pages = [f"{page} ({size / self.live.sizes[page]:.0%})" for page, size in self.lost.most_common()]
            yield (
                f"This would remove or replace {lost / before:.0%} of the live text, and the limit is "
                f"{_MOST_LOST:.0%}. Check that the source is the whole book. Another book needs its own id, with "
                f"--book. The text is lost from:{listed(pages)}"
            )

    def _stubs(self) -> Iterator[str]:
        """A server may answer 200 with an error, a login form or a notice, in any language."""
        live, new = self.live.sizes, self.new.sizes
        emptied = (page for page, lost in self.lost.items() if lost > 0.9 * live[page])
        if stubs := [page for page in emptied if 0 < new[page] < min(live[page] / 2, _STUB_CHARACTERS)]:
            yield f"Pages that are live now hold only a few other words, as an error page does:{listed(stubs)}"


def sentences_of(text: str) -> Iterator[str]:
    return filter(_WORD.search, map(str.strip, _SENTENCE_END.split(text)))


def compare(live: BookText, new: BookText) -> Comparison:
    gone, fresh = live.sentences - new.sentences, new.sentences - live.sentences
    moved = _on_any_page(gone) & _on_any_page(fresh)
    written = list(_without(fresh, moved))
    # Each new pair of words is used once, so that one new sentence cannot stand for many like it.
    unused: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for page, sentence in written:
        unused[page].update(_pairs(sentence))
    successors = _successors(live, new)
    lost: Counter[str] = Counter()
    changed = removed = 0
    for page, sentence in _without(gone, moved):
        if any(_take_pairs(sentence, unused[successor]) for successor in successors[page]):
            changed += 1
        else:
            removed += 1
            lost[page] += len(sentence)
    changes = Changes(
        added=max(len(written) - changed, 0), changed=changed, removed=removed, before=live.sentences.total()
    )
    return Comparison(live, new, changes, lost)


def _successors(live: BookText, new: BookText) -> dict[str, list[str]]:
    """Where to look for each live page's edits: in itself, where its other sentences went, or under its title."""
    holders = {sentence: page for page, sentence in new.sentences}
    went_to: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for page, sentence in live.sentences:
        if (page, sentence) not in new.sentences and sentence in holders:
            went_to[page][holders[sentence]] += len(sentence)

    def name(text: BookText, page: str) -> tuple[str, str]:
        return text.titles[page], page.removeprefix(text.paths[page])

    renamed = defaultdict(list)
    for page in new.paths:
        if page not in live.paths:
            renamed[name(new, page)].append(page)
    return {
        page: [
            *([page] if page in new.paths else renamed[name(live, page)][:_MOST_NAMESAKES]),
            *(holder for holder, size in went_to[page].most_common() if size >= _MOVED_SHARE * live.sizes[page]),
        ]
        for page in live.paths
    }


def _on_any_page(sentences: _Sentences) -> Counter[str]:
    return Counter(sentence for _, sentence in sentences.elements())


def _without(sentences: _Sentences, moved: Counter[str]) -> Iterator[tuple[str, str]]:
    left = moved.copy()
    for page, sentence in sentences.elements():
        left[sentence] -= 1
        if left[sentence] < 0:
            yield page, sentence


def _take_pairs(sentence: str, unused: Counter[tuple[str, str]]) -> bool:
    """Whether `unused` has enough of the sentence's pairs of words for an edit of it. If so, they are used up."""
    pairs = Counter(_pairs(sentence))
    shared = pairs & unused
    is_edited = shared.total() >= _EDITED_SHARE * pairs.total()
    if is_edited:
        unused.subtract(shared)
    return is_edited


def _pairs(sentence: str) -> Iterator[tuple[str, str]]:
    return pairwise(["", *_WORD.findall(sentence.lower()), ""])

"""Compares a new edition's text with the live one's, and finds the losses that only --force allows."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from askbook.models.base import Frozen
from askbook.models.book import Chunk, Skipped
from askbook.reading.summary import listed
from askbook.text.scripts import HAN, HIRAGANA, KATAKANA

# Rougher than the analysis of a language, but the same for every edition. A line of code or a row counts as one.
_SENTENCE_END = re.compile(r"\n|(?<=[.!?।۔؟]) +|(?<=[。！？])")
_CHARACTER = re.compile(f"[{HAN}{HIRAGANA}{KATAKANA}]")
_WORD = re.compile(rf"{_CHARACTER.pattern}|[^\W{HAN}{HIRAGANA}{KATAKANA}]+")
# A sentence was edited, not removed, if the new sentences have more than this share of its phrases.
_EDITED_SHARE = 1 / 3
_MOST_LOST = 0.3
# A live page has become a stub if nearly all its text is gone, and what it has now is this short.
_STUB_CHARACTERS = 400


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


def sentences_of(text: str) -> Iterator[str]:
    return filter(_WORD.search, map(str.strip, _SENTENCE_END.split(text)))


def phrases_of(sentences: Iterable[str]) -> Iterator[int]:
    """A hash of each run of three words, or of five Chinese or Japanese characters. A sentence's ends count too."""
    for sentence in sentences:
        words, size = ["", *_WORD.findall(sentence.lower()), ""], 5 if _CHARACTER.search(sentence) else 3
        for at in range(max(len(words) - size, 0) + 1):
            yield zlib.crc32(" ".join(words[at : at + size]).encode())


class Comparison:
    """`lost` holds the characters of each live page that are neither kept, moved nor edited."""

    def __init__(self, live: Iterable[Chunk], new: Iterable[Chunk]) -> None:
        before, after = _sentences_by_page(live), _sentences_by_page(new)
        self.live, self.new = _sizes(before), _sizes(after)
        self.removed_pages = [page for page in self.live if page not in self.new]
        self.lost: Counter[str] = Counter()
        gone = before - after
        fresh = Counter(sentence for _, sentence in (after - before).elements())
        written = fresh - Counter(sentence for _, sentence in gone.elements())
        moved, unused = fresh - written, Counter(phrases_of(written.elements()))
        changed = removed = 0
        for page, sentence in gone.elements():
            if moved[sentence]:
                moved[sentence] -= 1
                continue
            phrases = Counter(phrases_of([sentence]))
            if (shared := phrases & unused).total() > _EDITED_SHARE * phrases.total():
                unused.subtract(shared)  # So that one new sentence cannot stand for many like it.
                changed += 1
            else:
                removed += 1
                self.lost[page] += len(sentence)
        added = max(written.total() - changed, 0)
        self.changes = Changes(added=added, changed=changed, removed=removed, before=before.total())

    def losses(self, skipped: Sequence[Skipped], is_crawl: bool) -> Iterator[str]:
        """The reasons to refuse the publish."""
        # What could not be read may be the page itself, or the folder, EPUB or PDF that it is in.
        holders = {page[: end.start()] for page in self.removed_pages for end in re.finditer("[/#]|$", page)}
        if failed := [file for file in skipped if (file.failed or file.suspect) and file.path.rstrip("/") in holders]:
            yield f"Pages that are live could not be read:{listed([f'{file.path}: {file.reason}' for file in failed])}"
        lost, before = self.lost.total(), self.live.total()
        # Losing one page is allowed unless it is most of the book. Otherwise a book of three could never lose any.
        is_minor = lost * 2 <= before or (lost < _STUB_CHARACTERS and self.new.total() * 3 > before)
        if lost > _MOST_LOST * before and not (len(self.lost) == 1 and is_minor):
            pages = [f"{page} ({size / self.live[page]:.0%})" for page, size in self.lost.most_common()]
            yield (
                f"This would remove or replace {lost / before:.0%} of the live text, and the limit is "
                f"{_MOST_LOST:.0%}. Check that the source is the whole book. Another book needs its own id, with "
                f"--book. The text is lost from:{listed(pages)}"
            )
        elif is_crawl and (stubs := list(filter(self._is_stub, self.lost))):
            yield f"Pages that are live now hold only a few other words, as an error page does:{listed(stubs)}"

    def _is_stub(self, page: str) -> bool:
        """A server may answer 200 with an error, a login form or a notice, in any language."""
        size = self.live[page]
        return self.lost[page] > 0.9 * size and 0 < self.new[page] < min(size / 2, _STUB_CHARACTERS)


def _sentences_by_page(chunks: Iterable[Chunk]) -> Counter[tuple[str, str]]:
    """How often each page has each sentence. Each page of a PDF counts as a page."""
    return Counter(
        (f"{chunk.path}#{chunk.anchor}" if (chunk.anchor or "").startswith("page=") else chunk.path, sentence)
        for chunk in chunks
        for sentence in sentences_of(chunk.text)
    )


def _sizes(sentences: Counter[tuple[str, str]]) -> Counter[str]:
    """The characters of each page, in reading order."""
    sizes: Counter[str] = Counter()
    for page, sentence in sentences.elements():
        sizes[page] += len(sentence)
    return sizes

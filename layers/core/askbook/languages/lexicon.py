"""The book's own vocabulary: how rare each term is, how words are spelt, and what its acronyms stand for."""

import math
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache

from pydantic import Field

from askbook.languages.analyzer import ANALYSIS, Analyzer, analyzer_for
from askbook.models.base import FORMAT, Frozen
from askbook.models.book import Chunk

_ACRONYM = r"[A-Z][A-Za-z]{0,5}[A-Z]"
_ACRONYM_LAST = re.compile(rf" \(({_ACRONYM})s?\)")
_ACRONYM_FIRST = re.compile(rf"\b({_ACRONYM})s? \(([A-Za-z][A-Za-z -]{{5,80}})\)")


class Lexicon(Frozen):
    """`terms` counts the chunks that hold each term. `words` is most frequent first."""

    format: int = FORMAT
    language: str = "en"
    analysis: int = ANALYSIS
    chunks: int = 0
    terms: dict[str, int] = Field(default_factory=dict)
    words: tuple[str, ...] = ()
    acronyms: dict[str, str] = Field(default_factory=dict)

    @property
    def analyzer(self) -> Analyzer:
        """The analysis that made these terms, and the edition's index."""
        return analyzer_for(self.language)

    def rarity(self, term: str) -> float:
        """From near 0 for a term in every chunk to 1 for one in none."""
        return _rarity(self.terms.get(term, 0), self.chunks)

    def has(self, word: str) -> bool:
        """Whether the book uses the word, in any inflection. Stop words count as used."""
        return all(term in self.terms for term in self.analyzer.terms_of_word(word)[:1])

    def is_everywhere(self, term: str) -> bool:
        return self.terms.get(term, 0) > max(self.chunks / 8, 20)

    def is_subject(self, term: str) -> bool:
        """Whether the whole book is about it."""
        return self.terms.get(term, 0) > max(self.chunks / 4, 20)

    def coverage(self, wanted: Iterable[str], held: Container[str]) -> float:
        """The share of the `wanted` terms that are in `held`, weighted by rarity."""
        return self.coverage_of(wanted)(held)

    def coverage_of(self, wanted: Iterable[str]) -> Callable[[Container[str]], float]:
        """`coverage`, for the same terms in many texts."""
        counts, chunks = self.terms, self.chunks
        rarities = {term: _rarity(counts.get(term, 0), chunks) for term in wanted}
        total = sum(rarities.values()) or 1
        return lambda held: sum([rarity for term, rarity in rarities.items() if term in held]) / total


@lru_cache(maxsize=4096)
def _rarity(holding: int, chunks: int) -> float:
    return 1 - math.log(holding + 1) / math.log(chunks + 2)


def build_lexicon(chunks: Iterable[Chunk], analyzer: Analyzer) -> Lexicon:
    terms: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    acronyms: dict[str, str] = {}
    count = 0
    for chunk in chunks:
        count += 1
        words = dict.fromkeys(analyzer.words(chunk.document))
        terms.update(list(dict.fromkeys(term for word in words for term in analyzer.terms_of_word(word))))
        spellings.update(word.lower() for word in words if word.isalpha() and 4 <= len(word) <= 30)
        for acronym, phrase in _acronyms(chunk.document, analyzer.stop_words):
            acronyms.setdefault(acronym.lower(), phrase.lower())
    by_frequency = tuple(word for word, _ in spellings.most_common())
    return Lexicon(
        language=analyzer.language.code,
        analysis=analyzer.version,
        chunks=count,
        terms=dict(terms),
        words=by_frequency,
        acronyms=acronyms,
    )


def _acronyms(text: str, stop_words: Container[str]) -> Iterator[tuple[str, str]]:
    """From "Zero Moment Point (ZMP)" and "ZMP (Zero Moment Point)"."""
    before = [(match[1], text[max(0, match.start() - 80) : match.start()]) for match in _ACRONYM_LAST.finditer(text)]
    for acronym, phrase in before + _ACRONYM_FIRST.findall(text):
        words = re.findall(r"[A-Za-z]+", phrase)
        for length in range(len(acronym), len(acronym) + 3):
            if _spells(acronym.lower(), [word.lower() for word in words[-length:]], stop_words):
                yield acronym, " ".join(words[-length:])
                break


def _spells(acronym: str, words: list[str], stop_words: Container[str]) -> bool:
    initials = "".join(word[0] for word in words), "".join(word[0] for word in words if word not in stop_words)
    return acronym in initials and acronym not in stop_words

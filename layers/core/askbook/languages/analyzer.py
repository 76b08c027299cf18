"""Text analysis: how an edition's text becomes words, terms, sparse vectors, sentences and token counts.

An edition stores terms, so it must be searched with the analysis that indexed it. A change to a word's terms needs
a new version, with the old one kept in `editions/migration.py`. Recognising a further operator does not, since older
editions only lack its term.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any
from zlib import crc32

from askbook.languages.language import Language, language_for
from askbook.languages.words import WordSplitter, characters_of, is_symbol, is_unspaced
from askbook.models.book import Chunk
from askbook.models.vectors import Sparse
from askbook.text import tokens
from askbook.text.scripts import count_han, fold
from askbook.text.sentences import SentenceSplitter
from askbook.text.spans import Span, cut_spans

# The version that new editions are indexed with.
ANALYSIS = 2

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\d_A-Z./:-]+|\d+")
_JOINER = re.compile(r"[_./:-]+")
_ENDING = re.compile(r"['’](?:s\b)?|(?<=[A-Z]{2})s\b")
_HEADING_NUMBER = re.compile(r"^(?:\w+ )??[\d.]+:? ")
_ENGLISH_ENDINGS = ("", "s", "es", "ed", "d", "ing", "ly")
# With no stemmer, a word's first letters stand in for its stem.
_PREFIX_LETTERS = 5
# Titles and headings recur in every answer, so the terms of a text this short are remembered.
_SHORT_TEXT = 120

# BM25. Editions store vectors made with the first three, so a change to those needs a new analysis version.
_SATURATION = 0.9
_LENGTH_EFFECT = 0.6
# Fixed, so that a chunk's vector does not depend on the rest of the book.
_TYPICAL_TERMS = 70
_PAIR_WEIGHT = 0.4
_DEFINITION_WEIGHT = 0.6


class Analyzer:
    """The current analysis of one language. Get one from `analyzer_for`; threads may share it."""

    version = ANALYSIS

    def __init__(self, language: Language) -> None:
        self.language = language
        self.is_english = language.code == "en"
        self.stop_words = frozenset(fold(language.stop_words).split())
        self.terms_of_word = lru_cache(maxsize=50_000)(self._terms_of_word)
        self.term_set = lru_cache(maxsize=1024)(lambda text: frozenset(self._terms(text)))
        self._remembered_terms = lru_cache(maxsize=4096)(self._terms)
        self._remembered_spans = lru_cache(maxsize=1024)(lambda passage: cut_spans(passage, self._split_sentences))
        self._stemming = threading.Lock()

    def words(self, text: str) -> list[str]:
        """Words, identifiers and operators in their own case. Text with no spaces gives overlapping pairs."""
        return self._split_words(fold(text))

    def terms(self, text: str) -> list[str]:
        return list(self._remembered_terms(text) if len(text) <= _SHORT_TEXT else self._terms(text))

    def terms_of_words(self, words: Iterable[str]) -> tuple[str, ...]:
        """Each term once."""
        return tuple(dict.fromkeys(chain.from_iterable(map(self.terms_of_word, words))))

    def key(self, name: str) -> str:
        """The same for every inflection of a name."""
        return "".join(self._whole_terms(name))

    def names_defined(self, text: str) -> set[str]:
        """The keys of what sentences such as "X is a…", "X: …" and "X (Y) means…" are about."""
        return {self.key(name) for match in self._definition.finditer(text) for name in match.groups() if name} - {""}

    def names_in_heading(self, heading: str) -> set[str]:
        """The keys of "2.1 X (Y)" or "X: more words"."""
        names = re.split(r"[():]", _HEADING_NUMBER.sub("", heading))[:2]
        return {self.key(name) for name in (*names, heading)} - {""}

    def names_opened(self, chunk: Chunk) -> set[str]:
        """The keys of the headings that the chunk comes first under."""
        opened = chunk.section[len(chunk.section) - chunk.opens :]
        return {name for heading in opened for name in self.names_in_heading(heading)}

    def name_asked(self, question: str) -> str | None:
        """X, if the question is "what is X?" in this language."""
        match = re.fullmatch(rf"¿?(?:{self.language.asks_definition or '(?!)'})\W*", question, re.IGNORECASE)
        return next(filter(None, match.groups()), None) if match else None

    def document_vector(self, document: str) -> Sparse:
        """BM25 weights of a chunk's terms, pairs of adjacent terms and defined names. The index supplies the IDF."""
        path, _, text = document.partition("\n")
        names = self.names_defined(text) | self.names_in_heading(path.rpartition(" > ")[2])
        terms = self.terms(document)
        length = sum(not is_symbol(term) for term in terms)
        counts = Counter(crc32(term.encode()) for term in (*terms, *self._pairs(document), *_marked(names)))
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / _TYPICAL_TERMS)
        return Sparse(tuple(counts), tuple(count * (_SATURATION + 1) / (count + damping) for count in counts.values()))

    def query_vector(
        self, text: str, context: str = "", context_weight: float = 0, defined: Iterable[str] = ()
    ) -> Sparse:
        """Empty when there are only stop words. `defined` holds the keys of names whose definition is wanted."""
        weights: dict[int, float] = {}
        # The text comes last, so a term that the context has too gets the text's weight.
        for part, weight in ((context, context_weight), (text, 1.0)):
            weights |= {crc32(pair.encode()): weight * _PAIR_WEIGHT for pair in self._pairs(part)}
            weights |= {crc32(term.encode()): weight for term in self.terms(part)}
        weights |= {crc32(name.encode()): _DEFINITION_WEIGHT for name in _marked(defined)}
        return Sparse(tuple(weights), tuple(weights.values()))

    def sentence_ranges(self, line: str) -> list[tuple[int, int]]:
        """The start and end of each sentence of one line."""
        return self._split_sentences(line)

    def spans(self, passage: str) -> list[Span]:
        """Sentences, list items, table headers and rows, code blocks and formulas, in order."""
        return list(self._remembered_spans(passage))

    def count_tokens(self, text: str) -> int:
        """As this language's embedders do. Texts joined by white space count as the sum of their counts."""
        return tokens.count_tokens(text) if self.is_english else tokens.estimate_multilingual_tokens(text)

    def is_common(self, word: str) -> bool:
        """Whether the word is made of everyday words and numbers. Only English has a list of those."""
        if not self.is_english or not word.isascii():
            return False
        known = tokens.vocabulary()
        return all(
            any(stem in known or stem + "e" in known for stem in {part.removesuffix(end) for end in _ENGLISH_ENDINGS})
            or part.removeprefix("re").removeprefix("un") in known
            for part in re.findall(r"[a-z]+", word.lower())
        )

    def _terms(self, text: str) -> tuple[str, ...]:
        return tuple(chain.from_iterable(map(self.terms_of_word, self.words(text))))

    def _terms_of_word(self, word: str) -> tuple[str, ...]:
        """The whole word's term first, then its parts'. A stop word has none."""
        if is_symbol(word):
            # "$5" may be a price.
            return (word, word[-1]) if word[-1].isdigit() else (word,)
        if is_unspaced(word):
            # A Chinese character has a meaning of its own; a letter of the other scripts does not.
            return tuple(dict.fromkeys([word, *(characters_of(word) if count_han(word[0]) else ())]))
        return self._stems(word)

    def _stems(self, word: str) -> tuple[str, ...]:
        """An identifier such as `use_sim_time` counts both whole and in parts."""
        word = _ENDING.sub("", word)
        if word.lower() in self.stop_words:
            return ()
        pieces = _JOINER.split(word)
        whole = word if word[0].isdigit() and "." in word else "".join(pieces)
        segments = [_JOINER.sub("", segment) for segment in re.split(r"[./:]+", word)]
        forms = [form.lower() for form in (whole, *segments, *pieces, *_PART.findall(word))]
        forms = [form for form in forms if form and form not in self.stop_words]
        if not self.language.has_stemmer:
            return tuple(dict.fromkeys([*forms, *(form[:_PREFIX_LETTERS] for form in forms if not form[0].isdigit())]))
        with self._stemming:
            return tuple(
                dict.fromkeys(stem or form for stem, form in zip(self._stemmer.stemWords(forms), forms, strict=True))
            )

    def _whole_terms(self, text: str) -> list[str]:
        return [terms[0] for word in self.words(text) if (terms := self.terms_of_word(word))]

    def _pairs(self, text: str) -> list[str]:
        lines = ([term for term in self._whole_terms(line) if not is_symbol(term)] for line in text.split("\n"))
        return [f"{first} {second}" for line in lines for first, second in pairwise(line)]

    # Built on first use, since each stage of publishing needs only some of them.

    @cached_property
    def _stemmer(self) -> Any:
        import Stemmer

        return Stemmer.Stemmer(self.language.code)

    @cached_property
    def _split_words(self) -> WordSplitter:
        return WordSplitter(self.stop_words, joins_apostrophes=self.is_english)

    @cached_property
    def _split_sentences(self) -> SentenceSplitter:
        return SentenceSplitter(self.language.abbreviations, self.stop_words, any_script=not self.is_english)

    @cached_property
    def _definition(self) -> re.Pattern[str]:
        stops, colon = ("", "") if self.is_english else ("。，：；（）", "|：(?=.)")
        return re.compile(
            rf"(?:^(?:- |\d+\. |\| )?|(?<=\. ){'|(?<=。)' if stops else ''})"
            rf"(?P<name>[^\n.,:;=|(){stops}]{{2,50}}?)(?: \((?P<alias>[^()\n]{{2,50}})\))?"
            rf"(?::(?= \S){colon}| [=|—–-] |{self.language.defines or '(?!)'})",
            re.MULTILINE,
        )


def _marked(names: Iterable[str]) -> list[str]:
    """A term for each defined name, which no ordinary word can match."""
    return [f"={name}" for name in sorted(names)]


def analyzer_for(language: str = "en") -> Analyzer:
    """The analysis of a language, given as a tag such as "en" or "pt-BR"."""
    return _analyzer(language_for(language).code)


@cache
def _analyzer(code: str) -> Analyzer:
    return Analyzer(language_for(code))

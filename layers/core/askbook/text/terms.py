"""BM25 as sparse vectors, over terms, pairs of neighbouring terms, and the names that a text defines.

The index supplies the IDF. Editions store these vectors, so a change to how terms are made is a change of format.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

from askbook.models.vectors import Sparse
from askbook.text.definitions import names_defined, names_in_heading
from askbook.text.words import terms_of, terms_of_word, words_of

_SATURATION = 0.9
_LENGTH_EFFECT = 0.6
# Fixed, so that a chunk's vector does not depend on the rest of the book.
_TYPICAL_TERMS = 70
_PAIR_WEIGHT = 0.4
_DEFINITION_WEIGHT = 0.6


def document_terms(text: str) -> Sparse:
    terms = terms_of(text)
    counts = Counter(crc32(term.encode()) for term in (*terms, *_pairs(text), *_definitions(text)))
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(terms) / _TYPICAL_TERMS)
    return Sparse(tuple(counts), tuple(count * (_SATURATION + 1) / (count + damping) for count in counts.values()))


def query_terms(text: str, context: str = "", context_weight: float = 0, defined: Iterable[str] = ()) -> Sparse:
    """Empty when there are only stop words. `defined` holds the names whose definition is wanted."""
    weights: dict[int, float] = {}
    for words, weight in ((context, context_weight), (text, 1.0)):
        weights |= {crc32(pair.encode()): weight * _PAIR_WEIGHT for pair in _pairs(words)}
        weights |= {crc32(term.encode()): weight for term in terms_of(words)}
    weights |= {crc32(f"={name}".encode()): _DEFINITION_WEIGHT for name in sorted(defined)}
    return Sparse(tuple(weights), tuple(weights.values()))


def _definitions(document: str) -> list[str]:
    path, _, text = document.partition("\n")
    return [f"={name}" for name in sorted(names_defined(text) | names_in_heading(path.rpartition(" > ")[2]))]


def _pairs(text: str) -> list[str]:
    lines = ([terms[0] for word in words_of(line) if (terms := terms_of_word(word))] for line in text.split("\n"))
    return [f"{first} {second}" for line in lines for first, second in pairwise(line)]

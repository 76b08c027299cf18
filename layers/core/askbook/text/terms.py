"""BM25 as sparse vectors. The index supplies the IDF."""

from collections import Counter
from zlib import crc32

from askbook.models.vectors import Sparse
from askbook.text.words import terms_of

_SATURATION = 1.2
_LENGTH_EFFECT = 0.6
# Fixed, so that a chunk's vector does not depend on the rest of the book.
_TYPICAL_TERMS = 70


def document_terms(text: str) -> Sparse:
    counts = Counter(crc32(term.encode()) for term in terms_of(text))
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * counts.total() / _TYPICAL_TERMS)
    return Sparse(tuple(counts), tuple(count * (_SATURATION + 1) / (count + damping) for count in counts.values()))


def query_terms(text: str) -> Sparse:
    """Empty when the text has only stop words."""
    indices = tuple(dict.fromkeys(crc32(term.encode()) for term in terms_of(text)))
    return Sparse(indices, (1.0,) * len(indices))

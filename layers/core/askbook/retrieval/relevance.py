"""The signs, short of reading the passages, that the book has something to say on a question."""

import math
import re
from collections.abc import Container
from statistics import fmean

from askbook.languages import Lexicon
from askbook.languages.detection import other_language
from askbook.languages.words import is_symbol
from askbook.retrieval.interpreting import Query
from askbook.retrieval.ranking import Ranking
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.spelling import is_everyday
from askbook.retrieval.weights import Features

# Between these two relevances, a quote is offered only as the closest passage. The fit shifts each relevance model,
# so that the same thresholds serve them all.
SURE, REFUSED = 0.8, 0.4
# Below this, the author's report counts a plainly worded question as being about something else.
OFF_TOPIC = 0.1

_BEST, _MOST_BEHIND = 3, 1
# A book of this many chunks has every word that is usual in its subject.
_FULL_BOOK = 500
_FEW_WORDS, _CLEAR_LEAD = 3, 0.5
_LONG_QUESTION = 200
_DEFINING = ("defines", "opens topic", "symbol")
_IDENTIFIER = re.compile(r"_|::|[a-z]{2}[A-Z][a-z]")


def signals(query: Query, ranking: Ranking, retriever: Retriever) -> Features:
    """Multilingual models may be asked in another language than the book's, and shared words then say nothing."""
    lexicon = retriever.lexicon
    is_foreign = retriever.index.edition.multilingual and other_language(query.text, lexicon) is not None
    features = {"other language": 1.0} if is_foreign else _word_signals(query, ranking, lexicon)
    if reranks := sorted((c.features["rerank"] for c in ranking.candidates if "rerank" in c.features), reverse=True):
        # A second opinion is not worth a provider's fee and delay.
        if not (is_foreign or retriever.pays_to_rerank) and (rest := _without_books_subject(query, ranking, lexicon)):
            documents = [found.chunk.document for found in ranking.candidates[:_BEST]]
            reranks = sorted(retriever.rerank(rest, documents) or reranks, reverse=True)
        # One passage may hold the whole answer, so the others can pull its score down only a little.
        features["rerank"] = fmean(max(each, reranks[0] - _MOST_BEHIND) for each in (reranks[0], *reranks[:_BEST]))
    if ranking.cosine is not None:
        features["cosine"] = ranking.cosine
    return features


def is_lookup(query: Query, ranking: Ranking) -> bool:
    """Whether the question is about an operator alone, which the best passage names. The models cannot read one."""
    is_symbols = bool(query.words) and all(map(is_symbol, query.words))
    return is_symbols and bool(ranking.candidates[0].features["symbol"])


def stands_out(query: Query, ranking: Ranking, lexicon: Lexicon, found: Features) -> bool:
    """Whether the reranker puts one passage far above all others, for a few plain words of which it has some.

    The models score every passage low for "what's the late policy" if the book never says "policy". A question
    with two words that the book lacks is more likely about something else.
    """
    scores = sorted((each.features["rerank"] for each in ranking.candidates if "rerank" in each.features), reverse=True)
    is_plain = len(query.words) <= _FEW_WORDS and not (found.get("unknown jargon") or found.get("missing name"))
    has_lead = len(scores) > 1 and scores[0] > max(scores[1] + _CLEAR_LEAD, -_CLEAR_LEAD)
    lacking = sum(not _is_among(word, lexicon.terms, lexicon) for word in query.words)
    return is_plain and has_lead and lacking <= 1 and bool(found.get("coverage"))


def is_plainly_worded(query: Query, lexicon: Lexicon) -> bool:
    """Whether a low relevance can only be for the subject: not for the language, length, spelling or pasted text."""
    is_known = all(is_everyday(word, lexicon) or _is_among(word, lexicon.terms, lexicon) for word in query.words)
    is_short = len(query.text) < _LONG_QUESTION and not query.is_long
    return bool(query.words) and is_known and is_short and other_language(query.text, lexicon) is None


def _without_books_subject(query: Query, ranking: Ranking, lexicon: Lexicon) -> str | None:
    """The rest of a question that names the book's subject beside a word that the book never uses.

    Every passage of a book on Python seems relevant to "what do pythons eat", but none does to "what do eat".
    """
    if ranking.asked != query.text or all(term in lexicon.terms for term in query.subject):
        return None
    subject = [word for word in query.words if lexicon.is_subject(lexicon.analyzer.terms_of_word(word)[0])]
    if not subject or len(subject) == len(query.words):
        return None
    return " ".join(re.sub(rf"\b(?:{'|'.join(map(re.escape, subject))})\b", " ", query.text).split())


def _word_signals(query: Query, ranking: Ranking, lexicon: Lexicon) -> dict[str, float]:
    best = ranking.candidates[:_BEST]
    held = [lexicon.analyzer.term_set(found.chunk.document) for found in best]
    coverage = max(lexicon.coverage(query.subject or lexicon.analyzer.terms(ranking.asked), terms) for terms in held)
    # Among a story's details, or the names in pasted code, one strange word says little.
    words = () if query.is_long else query.words
    names = [word for word in words if _is_name(word, query.text)]
    unknown = [word for word in words if not _is_among(word, lexicon.terms, lexicon)]
    fullness = min(math.log(lexicon.chunks + 1, _FULL_BOOK), 1)
    jargon = [1 if word in names else fullness for word in unknown if word in names or not is_everyday(word, lexicon)]
    is_exact = coverage == 1 and any(map(_IDENTIFIER.search, query.words))
    return {
        "coverage": coverage,
        "heading": max(found.features["heading"] for found in best),
        "defined": is_exact or any(found.features[name] for found in best for name in _DEFINING),
        "unknown jargon": max(jargon, default=0),
        "missing name": any(not _is_among(name, frozenset().union(*held), lexicon) for name in names),
        "long": query.is_long,
    }


def _is_name(word: str, question: str) -> bool:
    """An identifier, or a word with a capital that no sentence's start or shouting explains."""
    if _IDENTIFIER.search(word):
        return True
    starts_sentence = re.search(rf"(?:^|[.?!:]\s+|[¿¡]){re.escape(word)}", question) is not None
    is_shouted = question.isupper() or question.istitle()
    return not is_shouted and len(word) > 1 and any(letter.isupper() for letter in word[starts_sentence:])


def _is_among(word: str, terms: Container[str], lexicon: Lexicon) -> bool:
    """Whether the word is there whole or, if it is no identifier, in all its parts."""
    whole, *parts = lexicon.analyzer.terms_of_word(word)
    return whole in terms or (bool(parts) and "_" not in word and all(part in terms for part in parts))

"""Finds the language of a book, and tells when a short text is in another one.

py3langid decides, but it takes most of a second to load and is unsure of a few words. So function words and the book's
vocabulary are counted first, which settles nearly every case.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from askbook.languages.analyzer import analyzer_for
from askbook.languages.language import WITH_WORD_LISTS, language_for
from askbook.languages.lexicon import Lexicon
from askbook.languages.words import is_symbol
from askbook.models.book import Page
from askbook.models.language import language_code
from askbook.text.markup import INLINE

_CODE = re.compile(
    r"```.*?(?:```|$)|(?<![!-~])[!-~]*?(?:[_/\\=<>{}\d]|[a-zA-Z][.(:]+[a-zA-Z]|[a-z][A-Z])[!-~]*", re.DOTALL
)
_NOT_LATIN = re.compile("[^\0-\u02ff\u1e00-\u1eff]")
_VARIABLE = re.compile("[Α-ω]?.")
_SAMPLE_CHARACTERS, _SAMPLES = 500, 120
# Most English prose has this share of English function words, and other languages have far less.
_FUNCTION_WORDS = 0.25
# How far, in log-odds, the detector must prefer another language to the expected one.
_SAMPLE_MARGIN, _SHORT_MARGIN = 40, 8
_MIXED_SHARE = 0.2


@dataclass(frozen=True)
class BookLanguage:
    """`is_mixed` when a good part of the book is in other languages. `warning` is for the author."""

    code: str
    is_mixed: bool = False
    warning: str | None = None


def book_language(pages: Sequence[Page], chosen: str | None = None) -> BookLanguage:
    """The author's `chosen` language, or else the pages' own.

    The text outranks `lang` attributes and configuration, which site generators fill with "en" by default.
    """
    declared = Counter(code for page in pages if (code := language_code(page.language)))
    expected = language_code(chosen or "") or max(declared, key=declared.__getitem__, default="en")
    found = _languages_of(_samples(pages), expected)
    commonest = max([expected, *found], key=found.__getitem__)
    code = expected if chosen else commonest
    warning = None
    if commonest != code:
        warning = f"The language is set to '{code}', but most of the text looks like '{commonest}'. Check the setting."
    elif code != expected and declared:
        warning = (
            f"The pages say that they are in '{expected}', but the text is in '{code}', so it is indexed as that. "
            "To choose, set `language` in askbook.toml."
        )
    return BookLanguage(code, found.total() - found[code] > max(_MIXED_SHARE * found.total(), 1), warning)


def other_language(question: str, lexicon: Lexicon) -> str | None:
    """The best guess at a question's language if that is not the book's. None if it is, or may be."""
    analyzer = lexicon.analyzer

    def chunks_with(word: str) -> int:
        return min((lexicon.terms.get(term, 0) for term in analyzer.terms(word)), default=0)

    # One quoted "de" or "que" does not make it a word of the book.
    return _other_language(question, lexicon.language, chunks_with, often=max(lexicon.chunks // 20, 3))


def is_written_in(text: str, language: str) -> bool:
    """Whether a sentence may be in the language. Names and terms alone, with no sign of another, count as in it."""
    return _other_language(text, language_for(language).code, lambda word: 0, often=1) is None


def _other_language(text: str, code: str, chunks_with: Callable[[str], int], often: int) -> str | None:
    prose, analyzer = _prose(text), analyzer_for(code)
    words = [word for word in analyzer_for("und").words(prose) if not (_VARIABLE.fullmatch(word) or is_symbol(word))]
    # Capitals alone are an acronym.
    words = list(dict.fromkeys(word.lower() for word in words if prose.isupper() or not word.isupper()))
    others = [word for word in words if word not in analyzer.stop_words]
    if all(map(chunks_with, others)):
        return None
    own = len(words) - len(others)
    unknown = [word for word in others if not chunks_with(word) and not analyzer.is_common(word)]

    in_other_script = [word for word in unknown if _NOT_LATIN.match(word)]
    if len(in_other_script) > own + sum(bool(_NOT_LATIN.match(word)) for word in others if word not in unknown):
        return _detected(re.sub("[A-Za-z]+ ?", "", prose), code, _SHORT_MARGIN)

    rare = {word for word in others if chunks_with(word) < often}
    signs = {other: len(rare & listed) for other, listed in _function_words().items() if other != code}
    rival = max(signs, key=signs.__getitem__)
    shared = len(_function_words()[rival].intersection(words)) - signs[rival]
    if signs[rival] >= 2 and signs[rival] + shared > own:
        return rival
    is_doubtful = signs[rival] > own - shared or (own <= shared and len(unknown) >= max(2, len(words) / 2))
    return _detected(prose, code, _SHORT_MARGIN) if is_doubtful else None


def _languages_of(samples: Sequence[str], expected: str) -> Counter[str]:
    doubtful = [sample for sample in samples if not (expected == "en" and _is_plainly_english(sample))]
    # So few could not change the outcome, and the detector need not be loaded.
    asked = doubtful if len(doubtful) > _MIXED_SHARE * len(samples) else []
    found = Counter(_detected(sample, expected, _SAMPLE_MARGIN) or expected for sample in asked)
    found[expected] += len(samples) - len(asked)
    return found


def _is_plainly_english(sample: str) -> bool:
    words, stop_words = sample.lower().split(), analyzer_for("en").stop_words
    return sum(word in stop_words for word in words) >= _FUNCTION_WORDS * len(words)


def _detected(text: str, expected: str, margin: float) -> str | None:
    """The detector's choice, if it clearly prefers it to the `expected` language."""
    scores: dict[str, float] = dict(_identifier().rank(text.lower()))
    best = max(scores, key=scores.__getitem__)
    is_clear = expected in scores and scores[best] - scores[expected] > margin
    return code if is_clear and (code := language_code(best)) != expected else None


def _samples(pages: Iterable[Page]) -> list[str]:
    """Stretches of prose from all through the book."""
    blocks = [block.text for page in pages for block in page.blocks if block.kind in ("paragraph", "list")]
    text = "\n".join(blocks)
    step = max(len(text) // _SAMPLES, _SAMPLE_CHARACTERS)
    samples = (_prose(text[start : start + _SAMPLE_CHARACTERS]) for start in range(0, len(text), step))
    return [sample for sample in samples if sample.strip()]


def _prose(text: str) -> str:
    """Without code, math, numbers, paths and identifiers, which look the same in every language."""
    return _CODE.sub(" ", INLINE.sub(" ", text))


@cache
def _function_words() -> dict[str, frozenset[str]]:
    return {code: analyzer_for(code).stop_words.union(language_for(code).romanized.split()) for code in WITH_WORD_LISTS}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # Its three-letter classes are mostly close relatives, such as Wu and Nigerian Pidgin, that win on short texts.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier

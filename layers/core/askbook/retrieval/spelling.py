"""Brings a reader's words closer to the book's: typos mended, regional spellings matched, acronyms spelt out."""

import re
from collections.abc import Callable, Iterable

from askbook.languages import Lexicon
from askbook.languages.phrasing import subject_words
from askbook.text.tokens import vocabulary

_PLAIN_WORD = re.compile(r"(?<![\w`/.'’-])[^\W\d_]{4,30}(?![\w`/(-]|\.\w)")
_DOUBLED = re.compile(r"(.)\1")
_VOWEL = re.compile("[aeiou]")
_SHORTHAND = {"wat": "what", "wht": "what", "whats": "what is", "wats": "what is", "diff": "difference"}
# Spellings that sound alike, as replacements that give both the same letters.
_SOUNDS = {"ck": "k", "x": "ks", "ph": "f", "c": "k", "z": "s", "y": "i", "our": "or", "tre": "ter"}
_NEGATING_PREFIXES = ("a", "un", "in", "im", "non", "dis")
_MOST_CORRECTIONS, _MOST_TRIED = 8, 2
# A word this long may have two slips, and one this short only two letters swapped or a vowel left out.
_LONG, _SHORT = 9, 4


def corrected(text: str, lexicon: Lexicon, is_in_scope: Callable[[str], bool] = bool) -> str:
    """Respells each word that the book lacks, if the pages in scope have one very like it."""
    for short, long in _SHORTHAND.items() if lexicon.language == "en" else ():
        if not lexicon.has(short) or short in lexicon.analyzer.stop_words:
            text = re.sub(rf"(?<![\w`-]){short}(?![\w`-])", long, text, flags=re.IGNORECASE)
    words = [word for word in dict.fromkeys(_PLAIN_WORD.findall(text)) if word[1:].islower()]
    unknown = [word for word in subject_words(" ".join(words), lexicon) if not lexicon.has(word)]
    mended = {
        word: next(filter(is_in_scope, _respellings(word.lower(), lexicon)[:_MOST_TRIED]), None)
        for word in unknown[:_MOST_CORRECTIONS]
    }
    # With most of its words still unknown, the text is in another language, and their likeness is chance.
    if sum(not (mended.get(word) or is_everyday(word, lexicon)) for word in unknown) > len(words) / 3 + 1:
        return text
    return _PLAIN_WORD.sub(lambda match: mended.get(match[0]) or match[0], text)


def with_acronyms(text: str, lexicon: Lexicon) -> str:
    """Adds a line for the book's long form of each acronym in the text, and for its acronym of each long form."""
    words = [word.lower() for word in lexicon.analyzer.words(text)]
    spaced = f" {' '.join(words).replace('-', ' ')} "
    long_forms = [lexicon.acronyms[word] for word in words if word in lexicon.acronyms]
    short_forms = [acronym for acronym, phrase in lexicon.acronyms.items() if f" {phrase} " in spaced]
    return "\n".join([text, *long_forms, *short_forms])


def opposites(words: Iterable[str], lexicon: Lexicon) -> list[str]:
    """The opposites that the book uses: "synchronous" for "asynchronous", and the other way round."""
    prefixes = _NEGATING_PREFIXES if lexicon.language == "en" else ()
    found = []
    for word in (word.lower() for word in words if word.isalpha()):
        forms = (form for prefix in prefixes for form in (word.removeprefix(prefix), prefix + word) if form != word)
        # Short words pair by accident, as "put" and "input" do.
        long_enough = (form for form in forms if min(len(form), len(word)) >= 6)
        found += [form for form in long_enough if lexicon.has(form) and form in lexicon.words][:1]
    return found


def is_everyday(word: str, lexicon: Lexicon) -> bool:
    """Whether the word is in general use. The list of such words has some only inflected: "baked", but not "bake"."""
    stem = word.lower().removesuffix("e")
    is_inflected = lexicon.language == "en" and any(stem + ending in vocabulary() for ending in ("ed", "ing"))
    return is_inflected or lexicon.analyzer.is_common(word)


def _respellings(word: str, lexicon: Lexicon) -> list[str]:
    """The book's words that sound like it, nearest first. An everyday word gives way only to its regional spelling."""
    # Imported here, since most questions have no word to mend.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(word, lexicon.words, scorer=OSA.distance, score_cutoff=3, limit=40)
    sound = _sound(word)
    if is_everyday(word, lexicon):
        return [other for other, _, _ in near if len(word) > _SHORT + 1 and _sound(other) == sound]
    allowed = 0 if len(word) <= _SHORT else 2 if len(word) >= _LONG else 1
    choices = []
    for other, typed, frequency_rank in near:
        # The book may have only the plural of what the reader meant.
        alike = other if word.endswith("s") else other.removesuffix("s")
        sounds = [_DOUBLED.sub(r"\1", spelling) for spelling in (sound, _sound(alike))]
        is_shuffled = typed <= 1 + (len(word) > _SHORT) and sorted(other) == sorted(word)
        lacks_a_vowel = typed == 1 and len(other) > len(word) and _VOWEL.sub("", other) == _VOWEL.sub("", word)
        slips = 0 if is_shuffled or lacks_a_vowel else min(OSA.distance(*sounds), typed)
        if slips <= allowed and (not slips or sounds[0][0] == sounds[1][0]):
            choices.append((slips, typed, frequency_rank, other))
    return [choice[-1] for choice in sorted(choices)]


def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS.items():
        word = word.replace(spelling, sound)
    return word

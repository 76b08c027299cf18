"""What askbook knows of one language. Each has a module in `wordlists`; the rest get a neutral default."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

from askbook.models.language import language_code

WITH_WORD_LISTS = ("en", "ar", "de", "es", "fr", "hi", "it", "ja", "pt", "ru", "ur", "zh")

# Snowball's stemmers, by ISO 639-1 code.
_STEMMED = "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv ta tr yi"


@dataclass(frozen=True, eq=False)
class Language:
    """The defaults are those of a language with no word lists.

    Editions store terms made with `stop_words` and `defines`, so a change to either needs a new analysis version.
    """

    code: str
    # Function words only, separated by white space. A word that could be a textbook's subject does not belong here.
    stop_words: str = ""
    # Function words as people type them in Latin letters. They serve only to recognise the language.
    romanized: str = ""
    # A regular expression for the text before a full stop that does not end a sentence.
    abbreviations: str = ""
    # A regular expression for what follows a name that is being defined, such as " is a ".
    defines: str = ""
    # A regular expression for a whole question that asks for a definition. The group that matches is the name.
    asks_definition: str = ""
    # How the language writes each kind of numbered place, such as {"Chapter": "Capítulo {}"}.
    places: Mapping[str, str] = field(default_factory=dict)

    # The rest are phrases between commas. English has patterns instead, in `phrasing.py`.
    greetings: str = ""
    thanks: str = ""
    # Words about the asking, such as "explain" and "summarise".
    requests: str = ""
    this_page: str = ""
    # Signs that a question follows up the last one: anywhere in it, and at its start.
    pronouns: str = ""
    continuations: str = ""
    how_or_why: str = ""
    # Openings of a sentence that needs the one before it.
    dangling: str = ""

    @property
    def has_stemmer(self) -> bool:
        return self.code in _STEMMED.split()


@cache
def language_for(tag: str) -> Language:
    code = language_code(tag) or "und"
    if code not in WITH_WORD_LISTS:
        return Language(code)
    language: Language = import_module(f"askbook.languages.wordlists.{code}").LANGUAGE
    return language

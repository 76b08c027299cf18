"""Works out what to search for from how the reader put it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from askbook.languages import Lexicon
from askbook.languages.notices import reader_language
from askbook.languages.places import places_in_english
from askbook.languages.study import button_language
from askbook.models.answers import Question
from askbook.models.outline import Outline, OutlinePage
from askbook.models.vectors import Search, Sparse
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.pasted import split_message
from askbook.retrieval.phrasing import SmallTalk, phrasing_of, small_talk_in, subject_words, terms_of
from askbook.retrieval.places import Mention, Place, mentioned, opened_by, page_at, spelt_out
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.spelling import corrected, is_in_book, opposites, with_acronyms
from askbook.text.addresses import NAMED_PLACE, page_address, place_address

Link = Literal["ellipsis", "pronoun", "continuation"]

_CONTEXT_CHARACTERS = 400
_CONTEXT_TURNS = 3
_LONGEST_NAME = 4
_MOST_ADDRESSES = 3
# A title is named when all of it, or all of the question, is matched, and this much of the other.
_PART_MATCHED = 0.3
_SECOND_WORD = re.compile(r"(?<=\w )[A-Za-z]+\b(?!-)")
_BLANK = re.compile(r"(?<!\w)_{3,}(?!\w)")


@dataclass(frozen=True)
class Query:
    """What a question asks, in the forms that the steps of retrieval need."""

    # The question with its typos mended and without what was pasted. `keywords` adds acronyms and opposites.
    text: str
    keywords: str
    # The whole message, if something was pasted in it, and the error that it reports.
    pasted: str
    error: str
    # Whether it has several sentences, or anything pasted.
    is_long: bool
    # The selection or the earlier questions, and how the question's wording refers to them.
    context: str
    link: Link | None
    # The words that name a subject, and their terms: none in "explain this" or "summarise section 3.2".
    words: tuple[str, ...]
    subject: tuple[str, ...]
    # The keys of what it wants defined, and the two things that it compares.
    names: frozenset[str]
    sides: tuple[str, ...]
    # The place of the outline that it names, and the text without that name; or a name such as "lab 9" that is none.
    place: Place | None
    rest: str
    missing: str
    # The index's keys of what else it names, such as "table 3.1".
    addresses: tuple[str, ...]
    # The page being read and its key, and the 3 of "question 3".
    here: OutlinePage | None
    page: str | None
    item: str | None
    small_talk: SmallTalk | None
    # The language to give notices in.
    language: str

    @property
    def with_context(self) -> str:
        return f"{self.context} {self.text}".strip()


@dataclass(frozen=True)
class Vocabulary:
    """Asks whether the pages in scope have a word. The lexicon cannot say, since it counts the whole book."""

    lexicon: Lexicon
    index: BookIndex

    def uses(self, word: str) -> bool:
        return self._finds(self.lexicon.analyzer.query_vector(word))

    def defines(self, name: str) -> bool:
        """Whether a sentence defines the name, or a heading is made of it."""
        key = self.lexicon.analyzer.key(name)
        return bool(key) and self._finds(self.lexicon.analyzer.query_vector("", defined=[key]))

    def _finds(self, terms: Sparse) -> bool:
        return bool(terms.indices and self.index.search([Search(terms, 1)])[0])


def interpret(question: Question, retriever: Retriever) -> Query:
    lexicon, outline = retriever.lexicon, retriever.outline
    vocabulary = Vocabulary(lexicon, retriever.index)
    phrasing = phrasing_of(lexicon)
    message = split_message(question.text, lexicon.analyzer)
    text = _BLANK.sub(phrasing.blank, message.asked).strip() or message.asked
    # An error's words are the program's, so they are never typos.
    if not message.error and not small_talk_in(text):
        text = corrected(text, lexicon, vocabulary.uses)
    small_talk = small_talk_in(text)
    here = page_at(question.page_url, outline)
    page = page_address(here.url if here else question.page_url) if question.page_url else None
    place, rest, missing = _mention(text, outline, here, lexicon)
    if not message.error:
        text = spelt_out(text, outline, lambda word: _is_a_word(word, lexicon))
    earlier = question.history[-1].question if question.history else ""
    if place and phrasing.continuation.search(text) and not subject_words(rest, lexicon):
        # "What about hw3?" asks the last question again, of another place.
        before = _mention(earlier, outline, here, lexicon)
        text = rest = before.rest if before.place and subject_words(before.rest, lexicon) else rest
    addresses, unnamed = _addresses(rest if place else text, lexicon)
    words = subject_words(unnamed, lexicon)
    if button := button_language(question.text):
        words = []
    elif not (words or place or addresses or small_talk):
        words = _listed_subject(text, vocabulary)
    if not place and not addresses:
        if here and not question.selected_text and phrasing.this_page.search(text):
            place = Place.of([here])
        elif phrasing.this_book.search(text) and not subject_words(phrasing.this_book.sub(" ", text), lexicon):
            place, words = Place.of(outline.pages[:1]), []
        elif phrasing.overview.search(text) and (titled := _page_titled(words, lexicon, outline)):
            place, words = opened_by(titled, outline), []
    # "Why is it asynchronous?", where the book says only "synchronous", has a false premise and not a strange subject.
    words = [word if is_in_book(word, lexicon) else next(iter(opposites([word], lexicon)), word) for word in words]
    item = phrasing.item.search(unnamed) or (None if words else phrasing.item.search(text))
    return Query(
        text=text,
        keywords="\n".join([with_acronyms(text, lexicon), *opposites(subject_words(unnamed, lexicon), lexicon)]),
        pasted=message.pasted,
        error=message.error,
        is_long=bool(message.pasted or message.error) or _sentences_with_subject(text, lexicon) > 1,
        context=_context(question, vocabulary),
        link=_link(text, words, lexicon),
        words=tuple(words),
        subject=terms_of(words, lexicon),
        names=frozenset() if message.error or not words else _names(text, words, lexicon),
        sides=_sides(text, lexicon),
        place=place,
        rest=rest,
        missing=missing,
        addresses=addresses,
        here=here,
        page=page,
        item=item[1] if item and not message.pasted else None,
        small_talk=small_talk,
        language=button or reader_language(question.text, lexicon),
    )


def _mention(text: str, outline: Outline, here: OutlinePage | None, lexicon: Lexicon) -> Mention:
    """The outline has "Chapter 3" for "chapter three" and for "Capítulo 3"."""
    numbers = phrasing_of(lexicon).numbers
    plain = text if lexicon.language == "en" and text.isascii() else places_in_english(text)
    plain = _SECOND_WORD.sub(lambda m: str(numbers.index(m[0].lower()) + 1) if m[0].lower() in numbers else m[0], plain)
    mentions = [mentioned(each, outline, here, lexicon) for each in dict.fromkeys([text, plain])]
    return next((each for each in mentions if each.place), None) or mentions[-1]._replace(rest=text)


def _is_a_word(word: str, lexicon: Lexicon) -> bool:
    """Not an abbreviation. The book may use one too, but that has no vowel."""
    has_vowel = re.search("(?i)[aeiouy]", word) is not None
    return has_vowel and (is_in_book(word, lexicon) or lexicon.analyzer.is_common(word))


def _addresses(text: str, lexicon: Lexicon) -> tuple[tuple[str, ...], str]:
    """The keys of the tables, listings and the like that the text names, and the text without them."""
    text = text if lexicon.language == "en" and text.isascii() else places_in_english(text)
    return tuple(map(place_address, NAMED_PLACE.finditer(text)))[:_MOST_ADDRESSES], NAMED_PLACE.sub(" ", text)


def _page_titled(words: Sequence[str], lexicon: Lexicon, outline: Outline) -> OutlinePage | None:
    """The page whose title the words give, as in "the gist of the classes chapter"."""
    asked = terms_of(words, lexicon)
    best, named = 0.0, None
    for page in outline.pages:
        title_words = subject_words(NAMED_PLACE.sub(" ", page.title), lexicon)
        title = [term for word in title_words for term in _parts(word, lexicon) if not term[0].isdigit()]
        least, most = sorted([lexicon.coverage(title, asked), lexicon.coverage(asked, title)])
        if most == 1 and least > max(best, _PART_MATCHED):
            best, named = least, page
    return named


def _parts(word: str, lexicon: Lexicon) -> Sequence[str]:
    """A reader may leave out the hyphens of "Sim-to-Real"."""
    terms = lexicon.analyzer.terms_of_word(word)
    return terms[1:] or terms


def _listed_subject(text: str, vocabulary: Vocabulary) -> list[str]:
    """The book outranks the word lists: "what does continue do" and "explain code points" have a subject after all."""
    analyzer, phrasing = vocabulary.lexicon.analyzer, phrasing_of(vocabulary.lexicon)
    words = [word for word in analyzer.words(text) if analyzer.terms_of_word(word)]
    if (match := phrasing.about_word.fullmatch(text)) and match["word"] in words:
        return [match["word"]]
    if phrasing.pronoun.search(text) or phrasing.overview.search(text) or phrasing.this_page.search(text):
        return []
    return next((name for name in (words, words[1:]) if vocabulary.defines(" ".join(name))), [])


def _sentences_with_subject(text: str, lexicon: Lexicon) -> int:
    return sum(bool(subject_words(text[start:end], lexicon)) for start, end in lexicon.analyzer.sentence_ranges(text))


def _link(text: str, words: Sequence[str], lexicon: Lexicon) -> Link | None:
    """An ellipsis names no subject, or only an attribute of one: "why?", "any drawbacks?"."""
    phrasing = phrasing_of(lexicon)
    if all(word.lower() in phrasing.attributes for word in words):
        return None if words and phrasing.about_word.fullmatch(text) else "ellipsis"
    if phrasing.pronoun.search(text):
        return "pronoun"
    return "continuation" if phrasing.continuation.search(text) else None


def _names(text: str, words: Sequence[str], lexicon: Lexicon) -> frozenset[str]:
    """A few words with no "how" or "why" ask what they mean: "mutex?", "what even is ownership".

    The name is also tried without the words that are all over the book: one on ROS defines "action", not "ROS action".
    """
    analyzer = lexicon.analyzer
    names = [analyzer.name_asked(text) or ""]
    if len(words) <= _LONGEST_NAME and not phrasing_of(lexicon).how_or_why.search(text):
        rare = [word for word in words if not lexicon.is_everywhere(analyzer.terms_of_word(word)[0])]
        names += [" ".join(words), " ".join(rare or words[:1])]
    return frozenset(map(analyzer.key, names)) - {""}


def _sides(text: str, lexicon: Lexicon) -> tuple[str, ...]:
    phrasing = phrasing_of(lexicon)
    parts = [phrasing.compares.sub(" ", part) for part in phrasing.between_sides.split(text)]
    sides = [" ".join(words) for part in parts if (words := subject_words(part, lexicon))]
    return tuple(sides[:2]) if phrasing.compares.search(text) and len(sides) > 1 else ()


def _context(question: Question, vocabulary: Vocabulary) -> str:
    """The selection; else the last question that named or selected anything, and those that it followed up in turn."""
    if question.selected_text:
        return " ".join(question.selected_text.split())[:_CONTEXT_CHARACTERS]
    lexicon = vocabulary.lexicon
    earlier: list[str] = []
    for turn in reversed(question.history):
        if turn.selected_text:
            earlier.insert(0, " ".join(turn.selected_text.split())[:_CONTEXT_CHARACTERS])
            break
        text = split_message(turn.question, lexicon.analyzer).asked
        places, rest = _addresses(text, lexicon)
        if (words := subject_words(rest, lexicon)) or places:
            earlier.insert(0, text)
            if len(earlier) == _CONTEXT_TURNS or not _link(text, words, lexicon):
                break
    return corrected(" ".join(earlier)[-_CONTEXT_CHARACTERS:], lexicon, vocabulary.uses)

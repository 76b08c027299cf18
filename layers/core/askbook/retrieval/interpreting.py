"""Works out what to search for from how the reader put it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from askbook.languages import Lexicon
from askbook.languages.notices import reader_language
from askbook.languages.phrasing import ABOUT_WORD, phrasing_for, small_talk_in, subject_words
from askbook.languages.places import places_in_english
from askbook.languages.study import button_language, read_request
from askbook.models.answers import Question
from askbook.models.outline import OutlinePage
from askbook.models.vectors import Search
from askbook.retrieval.pasted import split_message
from askbook.retrieval.places import Mention, Place, mentioned, page_at, spelt_out
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.spelling import corrected, opposites, with_acronyms
from askbook.text.addresses import NAMED_PLACE, page_address, place_address

FollowUp = Literal["ellipsis", "pronoun", "continuation"]

_CONTEXT_CHARACTERS = 400
_CONTEXT_TURNS = 3
_LONGEST_NAME = 4
_MOST_ADDRESSES = 3
_BLANK = re.compile(r"(?<!\w)_{3,}(?!\w)")
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen twenty""".split()  # noqa: SIM905
_NUMBER_WORD = re.compile(rf"(?<=\w )(?ai:{'|'.join(_NUMBERS)})\b(?!-)")
_THIS_BOOK = re.compile(
    r"(?i)(?:\b(?:topics|subjects) (?:\w+ ){1,3})?\b(?:this|the) (?:book|textbook|course|guide|manual)\b"
)
# A question with no other words than these is about the last subject.
_ATTRIBUTES = re.compile(
    r"(?i)examples?|default|long|many|often|big|fast|cost|value|units?|size|limits?|limitations|(?:dis)?advantages"
    r"|benefits|drawbacks|downsides|pros|cons|alternatives|difference|purpose|used?|steps|next|types|syntax|formula|fix"
)


@dataclass(frozen=True)
class Query:
    """What a question asks, in the forms that the steps of retrieval need."""

    question: Question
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
    link: FollowUp | None
    # The words that name a subject, and their terms: none in "explain this" or "summarise section 3.2".
    words: tuple[str, ...]
    subject: tuple[str, ...]
    # The keys of what it wants defined.
    names: frozenset[str]
    # The place of the outline that it names, and the text without that name; or a name such as "lab 9" that is none.
    place: Place | None
    rest: str
    missing: str
    # The index's keys of what else it names, such as "table 3.1".
    addresses: tuple[str, ...]
    # The page being read and its key in the index.
    here: OutlinePage | None
    page: str | None
    # The kind of small talk that it is, and the language to give notices in.
    small_talk: str | None
    language: str

    @property
    def with_context(self) -> str:
        return f"{self.context} {self.text}".strip()


def interpret(question: Question, retriever: Retriever) -> Query:
    lexicon, phrasing = retriever.lexicon, phrasing_for(retriever.lexicon.language)
    message = split_message(question.text, lexicon.analyzer)
    text = _BLANK.sub("what" if lexicon.language == "en" else "", message.asked).strip() or message.asked
    # An error's words are the program's, so they are never typos.
    if not message.error and not small_talk_in(text):
        text = _corrected(text, retriever)
    small_talk, button = small_talk_in(text), button_language(question.text)
    here = page_at(question.page_url, retriever.outline)
    place, rest, missing = _mention(text, here, retriever)
    if not message.error:
        text = spelt_out(text, retriever.outline, lambda word: _is_a_word(word, lexicon))
    if place and question.history and phrasing.continuation.search(text) and not subject_words(rest, lexicon):
        # "What about hw3?" asks the last question again, of another place.
        before = _mention(question.history[-1].question, here, retriever)
        text = rest = before.rest if before.place and subject_words(before.rest, lexicon) else rest
    addresses, unnamed = _addresses(rest if place else text, retriever)
    words = [] if button else subject_words(unnamed, lexicon)
    if not (words or place or addresses or small_talk or button):
        words = _listed_subject(text, retriever)
    if not place and not addresses:
        if here and not question.selected_text and phrasing.this_page.search(text):
            place = Place.of([here])
        elif _THIS_BOOK.search(text) and not subject_words(_THIS_BOOK.sub(" ", text), lexicon):
            place, words = Place.of(retriever.outline.pages[:1]), []
    # "Why is it asynchronous?", where the book says only "synchronous", has a false premise and not a strange subject.
    words = [word if lexicon.has(word) else next(iter(opposites([word], lexicon)), word) for word in words]
    languages = small_talk.languages if small_talk else ()
    language = button or reader_language(question.text, lexicon)
    return Query(
        question=question,
        text=text,
        keywords="\n".join([with_acronyms(text, lexicon), *opposites(subject_words(unnamed, lexicon), lexicon)]),
        pasted=message.pasted,
        error=message.error,
        is_long=bool(message.pasted or message.error) or _sentences_with_subject(text, lexicon) > 1,
        context=_context(question, retriever),
        link=_link(text, words, lexicon),
        words=tuple(words),
        subject=lexicon.analyzer.terms_of_words(words),
        names=frozenset() if message.error or not words else _names(text, words, lexicon),
        place=place,
        rest=rest,
        missing=missing,
        addresses=addresses,
        here=here,
        page=question.page_url and page_address(here.url if here else question.page_url),
        small_talk=small_talk.kind if small_talk else None,
        language=languages[0] if languages and language not in languages else language,
    )


def _corrected(text: str, retriever: Retriever) -> str:
    """Only to words of the pages in scope, or a correction would give away a word of a page that is not yet open."""
    return corrected(text, retriever.lexicon, lambda word: bool(retriever.matching(word, 1)))


def _mention(text: str, here: OutlinePage | None, retriever: Retriever) -> Mention:
    """The outline has "Chapter 3" for "chapter three" and for "Capítulo 3"."""
    plain = _NUMBER_WORD.sub(lambda word: str(_NUMBERS.index(word[0].lower()) + 1), _in_english(text, retriever))
    mentions = [mentioned(each, retriever.outline, here, retriever.lexicon) for each in dict.fromkeys([text, plain])]
    return next((each for each in mentions if each.place), None) or mentions[-1]._replace(rest=text)


def _addresses(text: str, retriever: Retriever) -> tuple[tuple[str, ...], str]:
    """The keys of the tables, listings and the like that the text names, and the text without them."""
    text = _in_english(text, retriever)
    return tuple(map(place_address, NAMED_PLACE.finditer(text)))[:_MOST_ADDRESSES], NAMED_PLACE.sub(" ", text)


def _in_english(text: str, retriever: Retriever) -> str:
    return text if retriever.lexicon.language == "en" and text.isascii() else places_in_english(text)


def _is_a_word(word: str, lexicon: Lexicon) -> bool:
    """As opposed to an abbreviation. The book may use one of those too, but it has no vowel."""
    return bool(re.search("(?i)[aeiouy]", word)) and (lexicon.has(word) or lexicon.analyzer.is_common(word))


def _listed_subject(text: str, retriever: Retriever) -> list[str]:
    """The book outranks the word lists: "what does continue do" and "explain code points" have a subject after all."""
    analyzer, phrasing = retriever.analyzer, phrasing_for(retriever.lexicon.language)
    words = [word for word in analyzer.words(text) if analyzer.terms_of_word(word)]
    if (match := ABOUT_WORD.fullmatch(text)) and match["word"] in words:
        return [match["word"]]
    if phrasing.pronoun.search(text) or phrasing.this_page.search(text) or read_request(text).request == "summary":
        return []
    for name in filter(None, (words, words[1:])):
        if retriever.index.search([Search(analyzer.query_vector("", defined=[analyzer.key(" ".join(name))]), 1)])[0]:
            return name
    return []


def _sentences_with_subject(text: str, lexicon: Lexicon) -> int:
    return sum(bool(subject_words(text[start:end], lexicon)) for start, end in lexicon.analyzer.sentence_ranges(text))


def _link(text: str, words: Sequence[str], lexicon: Lexicon) -> FollowUp | None:
    """An ellipsis names no subject, or only an attribute of one: "why?", "any drawbacks?"."""
    phrasing = phrasing_for(lexicon.language)
    if all(map(_ATTRIBUTES.fullmatch, words)):
        return None if words and ABOUT_WORD.fullmatch(text) else "ellipsis"
    if phrasing.pronoun.search(text):
        return "pronoun"
    return "continuation" if phrasing.continuation.search(text) else None


def _names(text: str, words: Sequence[str], lexicon: Lexicon) -> frozenset[str]:
    """A few words with no "how" or "why" ask what they mean: "mutex?", "what even is ownership".

    The name is also tried without the words that are all over the book: one on ROS defines "action", not "ROS action".
    """
    analyzer = lexicon.analyzer
    names = [analyzer.name_asked(text) or ""]
    if len(words) <= _LONGEST_NAME and not phrasing_for(lexicon.language).how_or_why.search(text):
        rare = [word for word in words if not lexicon.is_everywhere(analyzer.terms_of_word(word)[0])]
        names += [" ".join(words), " ".join(rare or words[:1])]
    return frozenset(map(analyzer.key, names)) - {""}


def _context(question: Question, retriever: Retriever) -> str:
    """The selection; else the last question that named or selected anything, and those that it followed up in turn."""
    if question.selected_text:
        return " ".join(question.selected_text.split())[:_CONTEXT_CHARACTERS]
    earlier: list[str] = []
    for turn in reversed(question.history):
        if turn.selected_text:
            earlier.insert(0, " ".join(turn.selected_text.split())[:_CONTEXT_CHARACTERS])
            break
        text = split_message(turn.question, retriever.analyzer).asked
        places, rest = _addresses(text, retriever)
        if (words := subject_words(rest, retriever.lexicon)) or places:
            earlier.insert(0, text)
            if len(earlier) == _CONTEXT_TURNS or not _link(text, words, retriever.lexicon):
                break
    return _corrected(" ".join(earlier)[-_CONTEXT_CHARACTERS:], retriever)

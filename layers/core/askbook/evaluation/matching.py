"""Whether some text of the book, or of an answer, is what a label names."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

import Stemmer
from rapidfuzz.distance import LCSseq

from askbook.models.book import Passage
from askbook.text.wording import plain_words, word_runs

_LINK_TARGET = re.compile(r"\]\([^)]*\)")
_SITE = re.compile(r"^\w+://[^/]*")
_PAGE_SUFFIX = re.compile(r"\.(?:html?|xhtml|mdx?|markdown|ipynb|rst|txt|pdf)$")


def words(text: str) -> list[str]:
    """Lower-case words, without Markdown link targets or escapes."""
    return plain_words(_LINK_TARGET.sub(" ", text).replace("\\", ""))


def within(budget: int, passages: Iterable[Passage]) -> list[Passage]:
    """The first `budget` characters of the passages, so that longer ones have no advantage."""
    kept = []
    for passage in passages:
        if budget <= 0:
            break
        kept.append(passage.model_copy(update={"text": passage.text[:budget]}))
        budget -= len(passage.text)
    return kept


def is_page(expected: str, passage: Passage) -> bool:
    """Whether `expected` is the page's file, its URL, the end of either, or its title."""
    wanted = _page_name(expected)
    names = (_page_name(passage.path), _page_name(passage.url))
    return expected.casefold() == passage.title.casefold() or any(
        name == wanted or name.endswith(f"/{wanted}") for name in names
    )


def _page_name(path: str) -> str:
    path = unquote(_SITE.sub("", path).partition("#")[0]).replace("\\", "/").lower().removeprefix("./")
    return f"/{_PAGE_SUFFIX.sub('', path.strip('/'))}".removesuffix("/index").strip("/")


def says(text: str, phrase: str) -> bool:
    """Whether the text has the phrase's words in a row, whatever their case and punctuation."""
    return bool(words(phrase)) and _in_a_row(words(phrase), words(text))


def mentions(text: str, phrase: str) -> bool:
    """As `says`, but "joints" serves for "joint". A phrase with no words, such as `==`, is sought as it is."""
    if not words(phrase):
        return phrase in text
    stem = Stemmer.Stemmer("english").stemWords
    return _in_a_row(stem(words(phrase)), stem(words(text)))


def _in_a_row(wanted: Sequence[str], seen: Sequence[str]) -> bool:
    return f" {' '.join(wanted)} " in f" {' '.join(seen)} "


def holds(texts: Iterable[str], evidence: str, enough: int) -> bool:
    """Whether the texts have half of the evidence's word triples, or `enough` of them."""
    if len(words(evidence)) < 3:
        return any(says(text, evidence) for text in texts)
    wanted = word_runs(words(evidence), 3)
    seen = {trigram for text in texts for trigram in word_runs(words(text), 3)}
    return len(wanted & seen) >= min(len(wanted) / 2, enough)


def rouge_l(answer: str, reference: str) -> float:
    """The F1 of the longest common subsequence of words."""
    said, wanted = words(answer), words(reference)
    return 2 * LCSseq.similarity(said, wanted) / (len(said) + len(wanted)) if said and wanted else 0.0

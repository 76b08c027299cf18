"""Shows the figure that a reader asks to see, with the book's words for it."""

import re
from itertools import chain

from askbook.answering.citations import Quote, Supported, cited_draft, related
from askbook.models.answers import Diagnostics, Result
from askbook.models.book import Chunk
from askbook.models.figures import HAS_FIGURE, Figure
from askbook.models.vectors import Search, Sparse, Vector
from askbook.retrieval.interpreting import Query
from askbook.retrieval.retriever import Retriever

_PICTURE = (
    r"(?:diagram[ame]{0,2}|figur[ea]|picture|pic|image[nm]?|photo(?:graph)?|foto|graph|gr[aá]fico|chart|plot|map"
    r"|illustration|drawing|sketch|schematic|flow ?chart|screenshot|schéma|abbildung|рисунок|схем[ау]|график)s?\b"
)
_SEE = r"(?:show|display|see|view|look at|where.?s|where is|is there|are there|explain|describe)"
_SEE_ABROAD = r"\b(?:mu[eé]stra|mostr|montre|zeig|покажи)\w*|给我看|見せて"
_KIND = r"(?:(?!(?:in|on|of|to|if|that|how|why|an?) )[\w-]+ ){0,3}"
# Graphs, maps and images are subjects too, so the word must be what is asked for, as it is not in "explain graph
# colouring" or "is there a cycle in a graph".
_ASKS_FOR_PICTURE = re.compile(
    rf"^\W*(?:an? |the )?{_PICTURE} of\b|\b{_SEE} (?:me |us )?(?:an? |the |any |that )?{_KIND}{_PICTURE}"
    r"(?=\W*$| [\"“']| (?:of|for|about|showing|again|with|where|that|on|please)\b)"
    rf"|\bwhat does the {_KIND}{_PICTURE} show\W*$|(?:{_SEE_ABROAD}).*(?:\b{_PICTURE}|[图図])|図を見せて",
    re.IGNORECASE,
)
_REQUEST_WORDS = re.compile(rf"\b(?:{_PICTURE}|{_SEE}|please|pls|showing|book)\b|{_SEE_ABROAD}", re.IGNORECASE)
_SHOW_ME = re.compile(r"(?i)\b(?:show me|(?:can|could|let) (?:i|me) see) (?:the|an?)\b")
_HITS = 8
# The shares of the request that the figure's own words and its passage must hold, on average, and to be sure.
_ENOUGH, _SURE = 0.4, 0.6
_LONGEST_QUOTE = 900


def figure_asked_for(query: Query, retriever: Retriever) -> Result | None:
    """None unless the question asks to see something, and a figure matches it."""
    lexicon = retriever.lexicon
    is_named = bool(_ASKS_FOR_PICTURE.search(query.text))
    if query.addresses or query.pasted or not (is_named or _SHOW_ME.search(query.text)):
        return None
    subject = _REQUEST_WORDS.sub(" ", query.rest or query.text)
    subject = subject if lexicon.analyzer.terms(subject) and query.link != "ellipsis" else query.context
    if not (terms := lexicon.analyzer.terms(subject)):
        return None
    coverage = lexicon.coverage_of(terms)

    def match(found: tuple[Chunk, Figure]) -> float:
        chunk, figure = found
        own = f"{figure.description} {chunk.text[figure.start : figure.end]}"
        return sum(coverage(lexicon.analyzer.term_set(text)) for text in (own, f"{own} {chunk.document}")) / 2

    # The closest in meaning come first, so that they win a tie.
    vectors: list[Vector | Sparse] = [*retriever.embed([query.text]), lexicon.analyzer.query_vector(subject)]
    within = query.place.ranges if query.place else None
    hits = chain(*retriever.index.search([Search(vector, _HITS, HAS_FIGURE, within) for vector in vectors]))
    figures = [(hit.chunk, figure) for hit in hits for figure in hit.chunk.visible_figures]
    best = max(figures, key=match, default=None)
    # "Show me the formula" names no picture, and is best answered by a quote unless a figure has its own words for it.
    if best is None or match(best) < (_ENOUGH if is_named else _SURE):
        return None
    chunk, figure = best
    if not (is_named or figure.caption or figure.is_described):
        return None
    words = chunk.text[figure.start : figure.end]
    spans = lexicon.analyzer.spans(words)
    words = words[: max([spans[0].end, *(span.end for span in spans if span.end <= _LONGEST_QUOTE)])]
    draft = cited_draft("quoted", [Supported(words, (Quote(chunk, words, figure),))], closest=match(best) < _SURE)
    return Result(draft=draft, diagnostics=Diagnostics(relevance=match(best), nearest=related(chunk)))

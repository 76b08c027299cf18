"""Dense and keyword search in one round trip, and whether the question follows up its context."""

from collections.abc import Sequence
from dataclasses import dataclass

from askbook.languages.phrasing import subject_terms
from askbook.models.book import Chunk
from askbook.models.vectors import Hit, Search, Sparse, Vector
from askbook.retrieval.interpreting import Query
from askbook.retrieval.retriever import CONTEXT_WEIGHT, HITS, Retriever

_NEARBY_HITS = 3
# Below this summed rarity, a question's own words are too common to stand alone.
_VAGUE = 1.8
# A question also follows up if its context raises its best cosine by this much, on the embedder's scale.
_CONTEXT_GAIN = 1.25


@dataclass(frozen=True)
class Hits:
    """`lists` are by the name of their feature.

    A question is searched for both with and without its context and what was pasted. The "other" lists are for the
    reading that was not chosen. `nearby` are the best chunks in the places named or on the page being read.
    """

    lists: dict[str, list[Hit]]
    nearby: tuple[Chunk, ...]
    follows_up: bool

    @property
    def chunks(self) -> list[Chunk]:
        listed = (hit.chunk for hits in self.lists.values() for hit in hits)
        return list({chunk.chunk_id: chunk for chunk in (*listed, *self.nearby)}.values())


def search(query: Query, selected: Sequence[Chunk], retriever: Retriever) -> Hits:
    """`selected` are the chunks that hold the reader's selection."""
    analyzer, vector_of = retriever.analyzer, retriever.analyzer.query_vector
    own = vector_of(query.keywords, defined=query.names)
    wider = own
    if query.context or query.pasted:
        wider = vector_of(query.keywords, f"{query.context}\n{query.pasted}", CONTEXT_WEIGHT)
    dense = retriever.embed([query.text, f"{query.context} {query.pasted or query.text}".strip()])
    vectors: dict[str, Vector | Sparse] = {"keywords": own, "other keywords": wider}
    vectors |= dict(zip(("cosine", "other cosine"), dense, strict=False))
    main = [Search(vector, HITS) for vector in vectors.values()]
    addresses = query.addresses or ((query.page,) if query.page else ())
    plain: list[Vector | Sparse] = [*dense[:1], own]
    nearby = [Search(vector, _NEARBY_HITS, address) for address in addresses for vector in plain]
    found = retriever.index.search([*main, *nearby])

    lists = dict(zip(vectors, found, strict=False))
    is_selected = any(query.link or analyzer.term_set(chunk.document).intersection(query.subject) for chunk in selected)
    follows_up = bool(query.context) and (is_selected or _follows_up(query, lists, retriever))
    if follows_up:
        lists = {name: lists[name.removeprefix("other ") if " " in name else f"other {name}"] for name in lists}
    return Hits(lists, tuple(hit.chunk for hits in found[len(main) :] for hit in hits), follows_up)


def _follows_up(query: Query, lists: dict[str, list[Hit]], retriever: Retriever) -> bool:
    lexicon = retriever.lexicon
    if query.link == "ellipsis":
        return True
    if query.link == "continuation":
        # "What about pizza?" follows up only if the book speaks of pizza and the earlier subject together.
        earlier = subject_terms(query.context, lexicon)
        held = [lexicon.analyzer.term_set(hit.chunk.document) for hit in lists["other keywords"][:_NEARBY_HITS]]
        if not any(lexicon.coverage(query.subject, terms) > 0.5 and terms.intersection(earlier) for terms in held):
            return False
    is_vague = sum(map(lexicon.rarity, query.subject)) <= _VAGUE
    alone, with_context = (hits[0].score if (hits := lists.get(name)) else 0 for name in ("cosine", "other cosine"))
    context_helps = (with_context - alone) / retriever.embedder.scale.spread > _CONTEXT_GAIN
    if query.link is None:
        # Other languages may leave their pronouns out, and then only the two signs together can tell.
        return lexicon.language != "en" and is_vague and context_helps
    return is_vague or context_helps

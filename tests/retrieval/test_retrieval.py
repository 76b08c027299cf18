import pytest

from askbook.adapters.providers.cohere import Reranker
from askbook.models.vectors import Hit, Reranked, Sparse
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.fakes.models import HashEmbedder, OverlapReranker


@pytest.mark.parametrize(
    ("history", "query", "expected"),
    [
        (["Tell me about the belt"], "What supply does it have?", ("2.1 Power", "02-belt.md")),
        (["Tell me about the arm"], "What supply does it have?", ("1.1 Power", "01-arm.md")),
        (["Tell me about the belt", "thanks", "Is it long?"], "and the supply?", ("2.1 Power", "02-belt.md")),
        (["Why does a belt wander?", "How are its rollers skewed?"], "What is a gasket?", ("1.2 Parts", "01-arm.md")),
        ([], "is_slack", ("2.2 Start-up", "02-belt.md")),
        ([], "gaskit", ("1.2 Parts", "01-arm.md")),
    ],
)
def test_the_best_passage(shelf, history, query, expected):
    best = shelf.search(query, history=history)[0]
    assert (best.section[-1], best.path) == expected


def test_a_search_never_refuses_and_its_scores_fall(shelf):
    scores = [passage.score for passage in shelf.search("sourdough", k=7)]
    assert len(scores) == 7
    assert scores == sorted(scores, reverse=True)


def ask_with_cosines(shelf, question, best, embedder, reranker):
    """The first hit of a dense search gets the cosine `best`, and the others a low one."""
    ports = shelf.ports(cache_hours=0).replace(embedder=embedder, reranker=reranker)
    index = ports.index

    class OneStandsOut:
        def __getattr__(self, name):
            return getattr(index, name)

        def search(self, collection, searches, timeout):
            return [
                hits
                if isinstance(asked.vector, Sparse)
                else [Hit(h.chunk, 0.1 if n else best) for n, h in enumerate(hits)]
                for asked, hits in zip(searches, index.search(collection, searches), strict=True)
            ]

    assistant = Assistant(ports.replace(index=OneStandsOut()))
    return assistant.ask(AskRequest(question=question))


class Unsure(OverlapReranker):
    def rerank(self, query, documents, timeout):
        return Reranked([0.3] + [0.02] * (len(documents) - 1))


@pytest.mark.parametrize(
    ("provider", "reranker"),
    [("local", None), ("cohere", None), ("openai", None), ("cohere", Unsure("cohere")), ("openai", Unsure("cohere"))],
)
@pytest.mark.parametrize(("best", "status"), [(0.48, "quoted"), (0.1, "not_found")])
def test_a_modest_cosine_that_stands_out_is_an_answer(shelf, provider, reranker, best, status):
    answer = ask_with_cosines(shelf, "What makes the conveyor band drift?", best, HashEmbedder(provider), reranker)
    assert answer.status == status


class Scoring(OverlapReranker):
    """A provider that gives one passage its score, and the rest none."""

    scale = Reranker.scale

    def __init__(self, best):
        super().__init__("cohere")
        self.best = best

    def rerank(self, query, documents, timeout):
        return Reranked([self.best * ("rollers" in document) for document in documents])


@pytest.mark.parametrize(
    ("question", "best", "outcome"),
    [
        ("Why does a belt wander?", 0.95, ("quoted", False)),
        ("What makes the belt drift?", 0.95, ("quoted", True)),
        ("What makes the belt drift?", 0.5, ("quoted", True)),
        ("What makes the belt drift?", 0, ("not_found", False)),
    ],
)
def test_one_passage_s_score_from_a_provider_gets_it_quoted_and_its_words_make_it_sure(shelf, question, best, outcome):
    ports = shelf.ports(cache_hours=0).replace(reranker=Scoring(best))
    answer = Assistant(ports).ask(AskRequest(question=question))
    assert (answer.status, answer.closest) == outcome


@pytest.mark.parametrize(
    ("question", "is_closest"), [("Why does a belt wander?", False), ("Why do belts veer or stray?", True)]
)
def test_a_cosine_on_an_estimated_scale_cannot_alone_make_a_quote_sure(shelf, question, is_closest):
    answer = ask_with_cosines(shelf, question, 0.95, HashEmbedder("openai"), None)
    assert (answer.status, answer.closest) == ("quoted", is_closest)

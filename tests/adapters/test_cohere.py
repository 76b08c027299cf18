import pytest

from askbook.errors import RateLimited, Rejected, TextTooLong
from tests.fakes.loopback import Response


def test_a_full_batch_is_embedded_in_order_in_one_call(use, cohere):
    ports = use(cohere)
    texts = [f"joint{number}" for number in range(ports.embedder_spec.batch)]
    embedded = ports.embedder.embed(texts, "search_document", 30)
    assert [len(vector) for vector in embedded.vectors] == [1024] * 96
    assert embedded.tokens >= 96
    assert len(cohere.requests) == 1
    assert embedded.vectors[95] == ports.embedder.embed(texts[95:], "search_query", 10).vectors[0]


def test_a_long_document_is_refused_rather_than_cut_but_a_long_query_is_cut(use, cohere):
    embedder = use(cohere).embedder
    assert embedder.embed(["word " * 510], "search_document", 10).tokens == 510
    with pytest.raises(TextTooLong):
        embedder.embed(["short", "word " * 511], "search_document", 10)
    assert len(embedder.embed(["word " * 2000], "search_query", 10).vectors) == 1


def test_a_400_for_short_texts_is_reported_as_it_is(use, cohere):
    cohere.inject(Response(400, {"message": "a parameter is wrong"}))
    with pytest.raises(Rejected, match="a parameter is wrong"):
        use(cohere).embedder.embed(["short"], "search_document", 10)


def test_the_minutes_quota_is_a_rate_limit(use, cohere):
    cohere.inputs_per_minute = 3
    embedder = use(cohere).embedder
    embedder.embed(["a", "b"], "search_document", 10)
    with pytest.raises(RateLimited):
        embedder.embed(["c", "d"], "search_document", 10)


def test_another_model_may_have_another_size(use, cohere):
    embedder = use(cohere, ASKBOOK_EMBED_MODEL="embed-v4.0").embedder
    assert (embedder.name, len(embedder.embed(["a"], "search_query", 10).vectors[0])) == ("embed-v4.0", 1536)


def test_scores_come_in_the_order_given_and_a_blank_document_scores_nothing(use, cohere):
    ranked = use(cohere).reranker.rerank("wrist fuse", ["a motor", " ", "the wrist fuse", "a fuse"], 10)
    assert ranked.scores[2] > ranked.scores[3] > ranked.scores[0] > ranked.scores[1] == 0
    assert ranked.tokens > 0


def test_nothing_to_do_makes_no_call(use, cohere):
    ports = use(cohere)
    assert ports.embedder.embed([], "search_query", 10).vectors == []
    assert (ports.reranker.rerank("fuse", [], 10).scores, ports.reranker.rerank(" ", ["a"], 10).scores) == ([], [0])
    assert cohere.requests == []


def test_embedding_and_reranking_share_one_connection(use, cohere):
    ports = use(cohere)
    for _ in range(2):
        ports.embedder.embed(["fuse"], "search_query", 10)
        ports.reranker.rerank("fuse", ["a fuse"], 10)
    assert cohere.connections == 1

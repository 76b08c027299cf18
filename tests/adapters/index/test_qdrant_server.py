import pytest

from askbook.errors import Rejected, Unavailable
from askbook.models.vectors import Search, Sparse
from askbook.publishing.pipeline import publish
from tests.adapters.samples import point
from tests.fakes.models import HashEmbedder
from tests.fakes.qdrant import KEY, cloud_key
from tests.publishing.support import write_book


def test_a_collection_has_the_designed_shape(use, qdrant):
    use(qdrant).index.create("book", 1024)
    assert qdrant.collections["book"].config == {
        "vectors": {"dense": {"size": 1024, "distance": "Cosine"}},
        "sparse_vectors": {"bm25": {"modifier": "idf"}},
        "hnsw_config": {"m": 16, "ef_construct": 100},
    }


def test_indexes_that_a_crash_left_unmade_are_made_by_the_next_create(use, qdrant):
    index = use(qdrant).index
    qdrant.inject("server_error", times=1, route="/index")
    with pytest.raises(Unavailable):
        index.create("book", 3)
    with pytest.raises(Rejected, match="keyword index"):
        index.in_order("book", "page a", None, 1)
    index.create("book", 3)
    assert index.in_order("book", "page a", None, 1) == []


def test_several_searches_take_one_request_on_the_open_connection(use, qdrant):
    index = use(qdrant).index
    index.create("book", 3)
    qdrant.requests.clear()
    index.search("book", [Search((1, 0, 0), 5), Search(Sparse((1,), (1,)), 5)])
    [request] = qdrant.requests
    assert request.body["searches"][0]["params"]["hnsw_ef"] == 128
    assert qdrant.connections == 1


def test_a_large_write_is_sent_in_parts(use, qdrant, tmp_path):
    publish(write_book(tmp_path / "book", pages=150), use(qdrant).replace(embedder=HashEmbedder(dimensions=8)))
    writes = [request for request in qdrant.calls("/points") if request.method == "PUT"]
    assert [len(request.body["points"]) for request in writes] == [256, 44]


def test_a_write_that_was_not_finished_is_not_taken_as_done(use, qdrant):
    index = use(qdrant).index
    index.create("book", 3)
    qdrant.inject("wait_timeout")
    with pytest.raises(Unavailable):
        index.upsert("book", [point(0)])


def test_the_key_is_sent_with_a_warning_if_in_the_clear(use, qdrant):
    qdrant.key = KEY
    with pytest.warns(UserWarning, match="insecure"):
        assert use(qdrant).index.collections() == []


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure")
@pytest.mark.parametrize(("expires", "said"), [(86400, "expired on 1970-01-02"), (2**33, "denied access")])
def test_an_expired_key_is_named_as_the_cause(use, qdrant, expires, said):
    qdrant.key = KEY
    with pytest.raises(Rejected, match=said):
        use(qdrant, QDRANT_API_KEY=cloud_key(exp=expires)).index.collections()


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure")
def test_answering_needs_only_the_read_only_key_and_publishing_does_not_use_it(use, qdrant):
    use(qdrant).index.create("book", 3)
    qdrant.key = KEY
    index = use(qdrant, QDRANT_API_KEY="wrong", QDRANT_READ_API_KEY=KEY).index
    assert index.count("book") == 0
    assert (
        index.search("book", [Search((1, 0, 0), 1)])
        == [index.in_order("book", "a", None, 1)]
        == [index.fetch("book", [])]
    )
    with pytest.raises(Rejected, match="in QDRANT_API_KEY"):
        index.drop("book")

"""The contract of Index: Qdrant Edge, before and after `finish`, a fake server, and a real one at QDRANT_URL."""

import math
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from askbook.errors import CollectionMissing, Rejected
from askbook.models.vectors import Search, Sparse
from tests.adapters.samples import chunk, point, random_points

RARE, COMMON = 2**32 - 1, 7
POINTS = [
    point(2, (0, 1, 0), {COMMON: 1.0}, addresses=("page a", "section 1")),
    point(0, (3, 0, 0), {RARE: 1.0, COMMON: 0.5}, text="```yaml\narm:\n  é: 6\n```", addresses=("page a",)),
    point(1, (1, 1, 0), {COMMON: 2.0}, addresses=("page b",)),
    point(3, (-1, 0, 0)),
]


@pytest.fixture(params=["edge", "edge-archive", "fake-server", "real-server"])
def index(request, use, given_environment):
    if request.param == "real-server":
        if not given_environment.get("QDRANT_URL"):
            pytest.skip("QDRANT_URL is not set")
        return use(**{name: value for name, value in given_environment.items() if name.startswith("QDRANT_")}).index
    return use(request.getfixturevalue("qdrant")).index if request.param == "fake-server" else use().index


@pytest.fixture
def name(index):
    name = f"askbook-test-{uuid.uuid4().hex}"
    yield name
    index.drop(name)


@pytest.fixture
def book(index, name, request):
    index.create(name, 3)
    index.upsert(name, POINTS)
    if request.node.callspec.params["index"] != "edge":
        index.finish(name)
        assert index.verify(name) == len(POINTS)
    return name


def ranking(hits):
    return [(hit.chunk.position, pytest.approx(hit.score, abs=1e-4)) for hit in hits]


def idf(holders):
    """Qdrant counts only the points that have any term."""
    return math.log(1 + (len(POINTS) - 1 - holders + 0.5) / (holders + 0.5))


def test_dense_scores_are_cosines(index, book):
    [hits] = index.search(book, [Search((2, 0, 0), 3)])
    assert ranking(hits) == [(0, 1), (1, math.sqrt(0.5)), (2, 0)]
    assert hits[0].chunk == POINTS[1].chunk


def test_sparse_scores_weigh_rare_terms_and_leave_out_chunks_without_any(index, book):
    [hits] = index.search(book, [Search(Sparse((RARE, COMMON), (1, 1)), 10)])
    assert ranking(hits) == [(0, idf(1) + idf(3) / 2), (1, 2 * idf(3)), (2, idf(3))]


def test_an_address_narrows_the_search_but_terms_weigh_as_in_the_whole_book(index, book):
    dense, sparse = index.search(book, [Search((1, 0, 0), 9, "page a"), Search(Sparse((COMMON,), (1,)), 9, "page a")])
    assert ranking(dense) == [(0, 1), (2, 0)]
    assert ranking(sparse) == [(2, idf(3)), (0, idf(3) / 2)]


def test_searches_that_can_match_nothing_find_nothing(index, book):
    hopeless = [
        Search(Sparse((), ()), 5),
        Search(Sparse((9,), (1,)), 5),
        Search((1, 0, 0), 5, "page"),
        Search((1, 0, 0), 0),
    ]
    assert [len(hits) for hits in index.search(book, [*hopeless, Search((1, 0, 0), 1)])] == [0, 0, 0, 0, 1]
    assert index.search(book, []) == []


def test_an_address_gives_its_first_chunks_in_reading_order(index, book):
    assert index.in_order(book, "page a", None, 5) == [POINTS[1].chunk, POINTS[0].chunk]
    assert index.in_order(book, "page a", None, 1) == [POINTS[1].chunk]
    assert index.in_order(book, "page a", None, 0) == index.in_order(book, "page z", None, 5) == []


def test_ranges_of_positions_narrow_every_way_of_looking(index, book):
    ends = (range(0, 1), range(2, 9))
    dense, sparse, both = index.search(
        book,
        [
            Search((1, 1, 0), 9, within=(range(2, 4),)),
            Search(Sparse((COMMON,), (1,)), 1, within=ends),
            Search((1, 0, 0), 9, "page a", (range(1, 3),)),
        ],
    )
    assert [hit.chunk.position for hit in dense] == [2, 3]
    assert ranking(sparse) == [(2, idf(3))]
    assert ranking(both) == [(2, 0)]
    assert index.in_order(book, "page a", (range(1, 3),), 1) == [POINTS[0].chunk]
    assert [found.position for found in index.in_order(book, None, ends[::-1], 9)] == [0, 2, 3]
    assert [found.position for found in index.in_order(book, None, ends, 2)] == [0, 2]


@pytest.mark.parametrize("nowhere", [(), (range(2, 2),), (range(7, 9),)])
def test_no_positions_means_nothing_and_not_everything(index, book, nowhere):
    assert index.search(book, [Search((1, 0, 0), 9, within=nowhere)]) == [[]]
    assert index.in_order(book, "page a", nowhere, 9) == index.in_order(book, None, nowhere, 9) == []


def test_fetch_keeps_the_order_asked_and_skips_what_is_not_there(index, book):
    ids = [chunk(3).chunk_id, chunk(99).chunk_id, chunk(1).chunk_id]
    assert [found.position for found in index.fetch(book, ids)] == [3, 1]
    assert index.fetch(book, []) == []


def test_writing_again_replaces_a_point_and_keeps_the_rest(index, book):
    index.search(book, [Search((1, 0, 0), 1)])
    index.create(book, 3)
    index.upsert(book, [point(0, (0, 0, 1), text="Mended.")])
    assert index.count(book) == 4
    dense, sparse = index.search(book, [Search((0, 0, 1), 1), Search(Sparse((RARE,), (1,)), 5)])
    assert (dense[0].chunk.text, sparse) == ("Mended.", [])


def test_a_new_collection_is_listed_and_empty(index, name):
    index.create(name, 3)
    assert name in index.collections()
    assert (index.count(name), index.search(name, [Search((1, 0, 0), 5)])) == (0, [[]])


def test_a_dropped_collection_is_missing_even_to_one_who_has_read_it(index, book):
    calls = [
        lambda: index.count(book),
        lambda: index.verify(book),
        lambda: index.in_order(book, None, (range(9),), 1),
        lambda: index.search(book, [Search((1, 0, 0), 1)]),
        lambda: index.in_order(book, "page a", None, 1),
        lambda: index.fetch(book, [chunk(0).chunk_id]),
        lambda: index.upsert(book, POINTS),
    ]
    for call in calls:
        call()
    index.drop(book)
    for call in calls:
        with pytest.raises(CollectionMissing, match="rebuild"):
            call()
    assert book not in index.collections()


def test_a_vector_of_the_wrong_size_is_refused_and_changes_nothing(index, book):
    with pytest.raises(Rejected):
        index.upsert(book, [point(8), point(9, (1, 0))])
    with pytest.raises(Rejected):
        index.search(book, [Search((1, 0), 1)])
    assert index.count(book) == 4


def test_threads_write_and_search_at_once(index, name):
    points = random_points(80)
    index.create(name, 8)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda start: index.upsert(name, points[start : start + 10]), range(0, 80, 10)))
        best = threads.map(lambda each: index.search(name, [Search(each.dense, 1)])[0][0].chunk, points)
        assert list(best) == [each.chunk for each in points]

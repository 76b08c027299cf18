"""A stack uses a Qdrant server exactly when its URL is stored."""

import uuid

import pytest

from askbook.errors import CollectionMissing, Unavailable
from tests.adapters.index.test_edge import POINTS, nearest, publish
from tests.fakes.aws import FailingAws


def test_an_edition_goes_on_answering_from_edge_until_it_is_rebuilt_on_a_new_server(use, aws, qdrant):
    path = f"/askbook/{uuid.uuid4().hex}"
    aws.client("ssm").put_parameter(Name=f"{path}/GEMINI_API_KEY", Value="key", Type="SecureString")
    assert publish(use(**aws.new_stores(), ASKBOOK_SECRETS=path).index, "old").kind == "qdrant-edge"

    aws.client("ssm").put_parameter(Name=f"{path}/QDRANT_URL", Value=qdrant.url, Type="SecureString")
    index = use().index
    assert nearest(index, "old") == POINTS[7].chunk
    with pytest.raises(CollectionMissing):
        index.verify("old")
    assert publish(index, "new").kind == "qdrant-server"
    assert (index.collections(), list(qdrant.collections)) == (["new", "old"], ["new"])
    index.drop("old")
    assert index.collections() == ["new"]


def test_a_stack_closes_an_edge_index_that_it_no_longer_needs(use, aws):
    ports = use(**aws.new_stores(), ASKBOOK_SECRETS=f"/askbook/{uuid.uuid4().hex}")
    publish(ports.index)
    ports.blobs.delete(list(ports.blobs.sizes("editions/")))
    assert nearest(ports.index) == POINTS[7].chunk
    ports.index.close("book")
    with pytest.raises(CollectionMissing):
        nearest(ports.index)


def test_an_unreadable_key_store_is_not_taken_for_having_no_server(use):
    with FailingAws() as aws, pytest.raises(Unavailable, match="QDRANT_URL"):
        use(aws, ASKBOOK_SECRETS="/askbook/any", ASKBOOK_WORK_BUCKET="any").index.create("book", 3)

import math

import pytest

from askbook import quotas
from askbook.errors import (
    AskbookError,
    BadReply,
    RateLimited,
    Rejected,
    SettingsError,
    TextTooLong,
    Unavailable,
)
from askbook.models.vectors import Embedded
from askbook.publishing import steps
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import begin_rebuild, rebuild
from askbook.publishing.run import Job
from tests.fakes.models import HashEmbedder
from tests.publishing.support import (
    documents_embedded,
    live_text,
    make_ports,
    pointer,
    write_book,
)

pytestmark = pytest.mark.usefixtures("memory_index")


class Troubled(HashEmbedder):
    """A paid embedder that calls `trouble` before each batch."""

    def __init__(self, trouble):
        super().__init__("cohere", "embed-english-v3.0", dimensions=32)
        self.trouble = trouble

    def embed(self, texts, input_type, timeout):
        return self.trouble(texts) or super().embed(texts, input_type, timeout)


def cohere_ports(trouble=lambda texts: None, **settings):
    return make_ports(Troubled(trouble), cohere_api_key="test", **settings)


def raising(error):
    def trouble(texts):
        raise error

    return trouble


def test_a_minute_of_429_on_the_third_batch_is_waited_out(book, waits):
    def trouble(texts):
        if len(ports.embedder.batches) == 2 and sum(waits) < 60:
            assert pointer(ports).live is None
            raise RateLimited("Cohere answered 429.")

    ports = cohere_ports(trouble)

    report = publish(write_book(book, pages=100), ports)

    assert [len(texts) for _, texts in ports.embedder.batches] == [96, 96, 8]
    assert (report.status, report.embedded, report.reused) == ("published", 200, 0)


def test_publishing_leaves_the_readers_share_of_each_minute(book, monkeypatch):
    minute, paid = [quotas.window(quotas.MINUTE)], []
    monkeypatch.setattr(quotas, "window", lambda length: minute[-1])
    monkeypatch.setattr(steps.time, "sleep", lambda seconds: minute.append(minute[-1] + 1))
    ports = cohere_ports(lambda texts: paid.extend([minute[-1]] * len(texts)), embed_per_minute=4)

    publish(write_book(book, pages=20), ports)

    assert len(paid) == 40
    assert max(map(paid.count, paid)) == 3
    assert len(minute) > 10, "more waits than one allowance of retries"


def test_a_rebuild_embeds_lost_vectors_again_however_many_minutes_it_takes(book, monkeypatch):
    minute = [quotas.window(quotas.MINUTE)]
    monkeypatch.setattr(quotas, "window", lambda length: minute[-1])
    monkeypatch.setattr(steps.time, "sleep", lambda seconds: minute.append(minute[-1] + 1))
    ports = cohere_ports(lambda texts: None, embed_per_minute=4)
    publish(write_book(book, pages=20), ports)
    ports.index.drop(pointer(ports).live.collection)
    ports.blobs.delete(list(ports.blobs.sizes("vectors/")))
    began = len(minute)

    assert steps.run_stage(rebuild, Job(ports), begin_rebuild(ports)).status == "rebuilt"

    assert ports.index.count(pointer(ports).live.collection) == 40
    assert len(minute) - began > 10, "more waits than one allowance of retries"


def test_a_passing_fault_is_retried_five_times_with_doubling_waits(book, waits):
    with pytest.raises(Unavailable):
        publish(book, cohere_ports(raising(Unavailable("Cohere answered 503."))))

    assert all(0.75 * most <= wait <= most for wait, most in zip(waits, [1, 2, 4, 8, 16], strict=True))


def test_a_rate_limit_outlasts_several_minutes_and_heeds_retry_after(book, waits):
    with pytest.raises(RateLimited):
        publish(book, cohere_ports(raising(RateLimited("Cohere answered 429.", retry_after=40))))

    assert sum(waits) > 240
    assert all(40 <= wait <= 60 for wait in waits)


def test_a_bad_key_is_not_retried_and_status_explains_it(book, waits):
    ports = cohere_ports(raising(Rejected("Cohere refused COHERE_API_KEY.")))

    with pytest.raises(Rejected):
        publish(book, ports)

    last = overview(ports).last_publish
    assert (last.status, last.stage, last.error) == ("failed", "embed", "Cohere refused COHERE_API_KEY.")
    assert waits == []


@pytest.mark.parametrize("vectors", [[[1.0]] * 7, [[1.0]] * 7 + [[1.0, 2.0]], [[math.nan]] * 8, [[]] * 8])
def test_unusable_vectors_are_never_cached(book, vectors):
    ports = cohere_ports(lambda texts: Embedded(vectors))

    with pytest.raises(BadReply):
        publish(book, ports)

    assert ports.blobs.sizes("vectors/") == {}


def test_a_refused_chunk_is_embedded_in_pieces_and_loses_no_text(book):
    def trouble(texts):
        if any(len(text) > 150 for text in texts):
            raise TextTooLong("Too long.")

    sentences = [f"Fuse number {number} is rated at {number} A." for number in range(12)]
    (book / "fuses.md").write_text("# Fuses\n\n" + " ".join(sentences))
    ports = cohere_ports(trouble)

    report = publish(book, ports)

    assert all(sentence in live_text(ports) for sentence in sentences)
    assert set(live_text(ports).split()) <= set(" ".join(documents_embedded(ports)).split())
    assert report.embedded == report.chunks < len(documents_embedded(ports))
    again = publish(book, ports)
    assert (again.status, again.chunks, again.embedded) == ("unchanged", report.chunks, 0)


def test_an_embedder_that_refuses_everything_ends_the_run(book):
    with pytest.raises(AskbookError, match="refuses"):
        publish(book, cohere_ports(raising(TextTooLong("Too long."))))


@pytest.mark.parametrize("damage", [lambda blobs, key: blobs.delete([key]), lambda blobs, key: blobs.put(key, b"x")])
def test_the_catalogue_is_only_a_shortcut(ports, book, damage):
    publish(book, ports)
    damage(ports.blobs, next(key for key in ports.blobs.sizes("vectors/") if "catalogue" in key))

    assert publish(write_book(book, limit="2 A"), ports).embedded == 1


def test_vectors_of_two_sizes_under_one_name_are_refused(ports, book):
    publish(book, ports)

    with pytest.raises(SettingsError, match="another size"):
        publish(write_book(book, limit="2 A"), make_ports(HashEmbedder(dimensions=16)))

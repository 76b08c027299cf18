"""These download and convert the two multilingual models on their first run."""

import math

import pytest

from askbook.adapters.providers.local.search import MultilingualEmbedder, MultilingualReranker
from askbook.errors import TextTooLong
from tests.languages.books import PROSE


@pytest.fixture(scope="module")
def embedder():
    return MultilingualEmbedder()


def test_a_translation_is_nearer_than_another_subject(embedder):
    english, far, *others = embedder.embed([PROSE["en"], "Knead the dough.", *PROSE.values()], "search_query").vectors
    near = dict(zip(PROSE, others, strict=True))
    assert math.dist(english, near["en"]) < 0.05
    farthest = max(math.dist(english, near[code]) for code in ("es", "ru", "ar", "hi", "zh"))
    assert farthest < math.dist(english, far) - 0.5


@pytest.mark.parametrize(("plain", "aided"), [("المضخة", "الْمِضَخَّةُ"), ("井戸の水", "井戸(いど)の水(みず)")])
def test_reading_aids_do_not_change_a_vector(embedder, plain, aided):
    assert embedder.embed([plain], "search_query").vectors == embedder.embed([aided], "search_query").vectors


def test_a_long_query_is_cut_but_a_long_document_is_refused(embedder):
    assert embedder.embed([PROSE["zh"] * 40], "search_query").tokens == 512
    with pytest.raises(TextTooLong):
        embedder.embed([PROSE["zh"] * 40], "search_document")


def test_the_reranker_finds_the_answer_across_languages():
    passages = ["Knead the dough. " * 200, "The wrist fuse is rated at 3 amps."]
    unrelated, answer = MultilingualReranker().rerank("¿De cuántos amperios es el fusible?", passages).scores
    assert unrelated < 0.05 < 0.5 < answer

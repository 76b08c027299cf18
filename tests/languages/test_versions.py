"""Editions store terms, so a released analysis may never change. To change one, add a version."""

from hashlib import sha256

from askbook.editions.migration import analyzer_of
from askbook.languages.language import WITH_WORD_LISTS, language_for
from tests.languages.books import PROSE

DOCUMENT = "\n".join(
    [
        "Robots > 2.1 Servo Motors (Hobby)",
        "A servo is a motor. Céleron's IMUs don't use_sim_time, /robot/cmd_vel, ROS-2 or v1.2.3 && `if` $@ x²!",
        "| Torque | `a\\|b` | 3 N·m |",
        *PROSE.values(),
    ]
)


def digest(*vectors):
    pairs = [(index, round(value, 6)) for v in vectors for index, value in zip(v.indices, v.values, strict=True)]
    return sha256(repr(pairs).encode()).hexdigest()[:16]


def test_version_1_gives_the_vector_of_the_first_release_whatever_the_language():
    assert digest(analyzer_of("zh", 1).document_vector(DOCUMENT)) == "77245ba0acf5356d"


def test_version_2_gives_the_vectors_that_it_always_has():
    analyzers = [analyzer_of(code, 2) for code in (*WITH_WORD_LISTS, "nl", "th")]
    # Each language's stop words are content words to the others, so any change to a list shows.
    stop_words = " ".join(language_for(code).stop_words for code in WITH_WORD_LISTS)
    assert digest(*(analyzer.document_vector(DOCUMENT + stop_words) for analyzer in analyzers)) == "ce581615468e6a81"

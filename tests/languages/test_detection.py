from types import SimpleNamespace

import pytest

from askbook.editions.migration import read_lexicon
from askbook.languages.detection import book_language, is_written_in, other_language
from tests.languages.books import PROSE, lexicon_of, page_of

ENGLISH = lexicon_of(PROSE["en"], "The de Broglie wave, Schrödinger's equation, and a `Vec<T>` of ROS nodes.")
CHINESE = lexicon_of(PROSE["zh"], "`echo`命令输出文本，here document 是一种输入方法。", language="zh")


def book_in(*languages, declared=""):
    return [page_of(*[PROSE[language]] * 20, language=declared) for language in languages]


@pytest.mark.parametrize("language", PROSE)
def test_a_book_s_language_is_found_from_its_text(language):
    found = book_language(book_in(language))
    assert (found.code, found.is_mixed, found.warning) == (language, False, None)


def test_the_text_outranks_a_generator_s_default_and_the_author_is_told():
    found = book_language(book_in("es", declared="en-US"))
    assert found.code == "es"
    assert "askbook.toml" in found.warning


def test_the_author_outranks_the_text_and_is_told():
    found = book_language(book_in("es"), chosen="pt-BR")
    assert found.code == "pt"
    assert "'es'" in found.warning


@pytest.mark.parametrize(("declared", "expected"), [("", "en"), ("de-CH", "de"), ("zh_Hans", "zh"), ("{{lang}}", "en")])
def test_with_too_little_text_the_pages_say(declared, expected):
    assert book_language([page_of("`ls -l`", "OK", language=declared)]).code == expected


def test_a_book_with_a_large_part_in_another_language_is_mixed():
    assert book_language(book_in("en", "en", "es")).is_mixed
    assert not book_language([*book_in("en", "en", "en"), page_of(PROSE["es"])]).is_mixed


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("¿Qué hace una válvula?", "es"),
        ("que es un pump", "es"),
        ("Wie funktioniert die Pumpe?", "de"),
        ("Comment fonctionne la pompe ?", "fr"),
        ("Hoe werkt een waterpomp precies?", "nl"),
        ("Что такое ROS?", "ru"),
        ("pump کیا ہے؟", "ur"),
        ("pump क्या है?", "hi"),
        ("pump kya hota hai", "hi"),
        ("什么是 ROS node？", "zh"),
        ("ポンプとは何ですか", "ja"),
        ("ปั๊มคืออะไร", "th"),
    ],
)
def test_a_question_in_another_language_is_noticed(question, language):
    assert other_language(question, ENGLISH) == language


@pytest.mark.parametrize(
    "question",
    [
        "pump?",
        "de Broglie",
        "wat is moravecs paradocks",
        "Who was Leonardo da Vinci?",
        "what does α mean",
        "Δx ≥ ħ/2?",
        'why does println!("Здравствуйте") fail',
        "What does 水泵 mean?",
        "ImportError: No module named rclpy",
        "sudo apt install ros-humble-desktop",
        "",
        "👍",
    ],
)
def test_names_typos_symbols_and_code_are_not_another_language(question):
    assert other_language(question, ENGLISH) is None


@pytest.mark.parametrize(
    ("question", "language"),
    [("echo 怎么用", None), ("here document", None), ("$?", None), ("How do I print a line of text?", "en")],
)
def test_a_chinese_book_may_be_asked_for_its_english_terms(question, language):
    assert other_language(question, CHINESE) == language


def test_a_translated_sentence_is_told_from_the_book_s():
    assert [code for code in ("en", "es", "ur") if is_written_in(PROSE["es"], code)] == ["es"]


@pytest.mark.parametrize(
    ("question", "words"),
    [("¿Qué hace una válvula?", "pregunta en inglés"), ("什么是水泵？", "请用英语提问"), ("ปั๊มคืออะไร", "searched")],
)
def test_an_english_book_asks_for_english_in_both_languages(shelf, question, words):
    notice = shelf.ask(question).notice
    assert "ask in English" in notice and words in notice


@pytest.mark.parametrize(("language", "taken_for"), [("en", "en"), ("es", "und"), ("zh", "und"), ("hi", "und")])
def test_an_edition_of_the_first_release_is_taken_for_english_only_if_it_is(language, taken_for):
    stored = lexicon_of(PROSE[language], analysis=1).model_dump_json(exclude={"language", "analysis"})
    lexicon = read_lexicon(stored, SimpleNamespace(language="en", analysis=1))
    assert (lexicon.language, lexicon.analyzer.version) == (taken_for, 1)

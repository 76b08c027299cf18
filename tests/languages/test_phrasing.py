import pytest

from askbook.languages import analyzer_for
from askbook.languages.phrasing import phrasing_for, small_talk_in


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("¡Buenos dias!", "greeting"),
        ("你好！", "greeting"),
        ("مَرْحَبًا", "greeting"),
        ("Vielen Dank.", "thanks"),
        ("धन्यवाद 🙏", "thanks"),
        ("Hola, ¿qué es una bomba?", None),
        ("你好，什么是水泵？", None),
        ("", None),
    ],
)
def test_a_message_that_is_only_a_courtesy_is_known_in_any_language(text, kind):
    assert getattr(small_talk_in(text), "kind", None) == kind


@pytest.mark.parametrize(
    ("language", "question", "subject"),
    [
        ("es", "Explicame esto, por favor", []),
        ("es", "Explica la bomba", ["bomba"]),
        ("de", "Fasse dieses Kapitel bitte zusammen", []),
        ("ru", "Объясни этот абзац", []),
        ("hi", "इसे समझाइए", []),
        ("zh", "请解释一下这段话", []),
        ("zh", "请总结本章的主要内容", []),
        ("zh", "解释一下水泵", ["水泵"]),
        ("ja", "このページを要約してください", []),
    ],
)
def test_words_about_the_asking_name_no_subject(language, question, subject):
    analyzer, requests = analyzer_for(language), phrasing_for(language).requests
    words = [word for word in analyzer.words(question) if analyzer.terms_of_word(word)]
    assert [word for word in words if word.lower() not in requests] == subject


@pytest.mark.parametrize(
    ("language", "pattern", "matched", "unmatched"),
    [
        ("es", "continuation", "¿Y la válvula?", "¿Yacen la bomba y la válvula?"),
        ("es", "this_page", "resume esta pagina", "resume estas paginaciones"),
        ("hi", "pronoun", "यह क्या करता है?", "यहाँ पंप है"),
        ("zh", "dangling", "这意味着水泵停了。", "水泵在这里。"),
        ("th", "pronoun", None, "ปั๊มคืออะไร"),
    ],
)
def test_phrases_match_whole_words_where_they_belong(language, pattern, matched, unmatched):
    search = getattr(phrasing_for(language), pattern).search
    assert [text for text in (matched, unmatched) if text and search(text)] == ([matched] if matched else [])

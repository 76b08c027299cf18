import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbook.editions.migration import analyzer_of
from askbook.errors import EditionError
from askbook.languages import ANALYSIS, analyzer_for
from askbook.languages.language import WITH_WORD_LISTS
from askbook.languages.words import is_symbol
from tests.languages.books import PROSE, lexicon_of

english = analyzer_for("en")


@pytest.mark.parametrize(
    ("language", "asked", "written"),
    [
        ("en", "cmd_vel", "/robot/cmd_vel"),
        ("en", "sim time", "use_sim_time"),
        ("en", "emergency stop", "EmergencyStop"),
        ("en", "ros2", "ROS-2"),
        ("en", "ROS 2", "ros2"),
        ("en", "Celeron's", "Céleron"),
        ("en", "tuning motors", "tune a motor"),
        ("en", "IMUs", "IMU"),
        ("en", "机器", "机器人"),
        ("es", "¿Qué son las valvulas?", "una válvula"),
        ("de", "Waermepumpen", "die Wärmepumpe"),
        ("de", "Strasse", "Straßen"),
        ("fr", "eau", "l’eau"),
        ("ru", "насосы", "насо́сом"),
        ("ru", "объем", "объём"),
        ("el", "ΑΝΤΛΙΕΣ", "αντλίες"),
        ("tr", "ISIK", "ışık"),
        ("vi", "may bom nuoc", "máy bơm nước"),
        ("ar", "المضخة", "الْمِضَخَّةُ"),
        ("ar", "الْمِضَخَّةُ", "المضـــخه"),
        ("ar", "انابيب ٣", "أنابيب 3"),
        ("ur", "پاني", "پانی"),
        ("fa", "میرود", "می\u200cرود"),
        ("he", "משאבה", "מַשְׁאֵבָה"),
        ("hi", "टंकियों", "टंकी"),
        ("hi", "पम्प", "पंप"),
        ("hi", "जमीन", "ज़मीन"),
        ("bn", "পাম্প", PROSE["bn"]),
        ("th", "วาล์ว", PROSE["th"]),
        ("th", "หยุดน้ำ", "หยุด\u200bน้ำ"),
        ("zh", "阀门是什么", PROSE["zh"]),
        ("zh", "水泵", "水（shuǐ）泵（bèng）"),
        ("zh", "ＢＡＳＨ变量", "Bash 变量"),
        ("ja", "井戸水", "井戸（いど）水"),
        ("ja", "井戸（いど）", "井戸の水"),
        ("ja", "ﾎﾟﾝﾌﾟ", PROSE["ja"]),
        ("ko", "밸브", PROSE["ko"]),
    ],
)
def test_a_reader_s_terms_are_among_the_book_s(language, asked, written):
    terms = analyzer_for(language).terms
    assert set() < set(terms(asked)) <= set(terms(written))


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [("ru", "мой", "мои"), ("ja", "バス", "パス"), ("hi", "दिन", "दान"), ("th", "ข้าว", "ข่าว"), ("zh", "上海", "海上")],
)
def test_a_mark_or_an_order_that_makes_another_word_is_kept(language, one, other):
    analyzer = analyzer_for(language)
    assert analyzer.words(one) != analyzer.words(other)


@pytest.mark.parametrize("language", ["hi", "bn", "ar", "ur"])
def test_combining_marks_do_not_cut_a_word(language):
    assert len(analyzer_for(language).words(PROSE[language])) == len(PROSE[language].split())


@pytest.mark.parametrize("language", PROSE)
def test_composed_and_decomposed_text_have_the_same_terms(language):
    terms = analyzer_for(language).terms
    assert terms(unicodedata.normalize("NFD", PROSE[language])) == terms(PROSE[language]) != []


def test_a_whole_identifier_is_a_term_that_its_parts_lack():
    assert set(english.terms("use_sim_time")) > set(english.terms("time to use the sim"))


@pytest.mark.parametrize(
    ("symbol", "asked", "written"),
    [
        ("&&", "What does && do?", "Write `a && b` for both."),
        ("//", "what is //?", "17 // 3  # floor division"),
        ("..=", "What does `..=` mean?", "for x in 1..=5 {"),
        ("%in%", "what's %in%", "x %in% y"),
        ("?", "What is the ? operator", "The `?` operator returns early."),
        ("::", "what does :: mean", "The `::` syntax"),
        ("!=", "is != the same as not", "if a != b:"),
        ("->", "what is -> for", "fn five() -> i32"),
        ("||", "what does || do", "| `\\|\\|` | or |"),
        ("$@", "what is $@", 'echo "$@"'),
        ("$?", "$?是什么意思？", "`$?`为上一个命令的退出码"),
        ("$#", "$# 是什么", "`$#`：参数的总数。"),
        ("$$", "what is $$", "`$$` is the id of the process"),
        ("$0", "变量$0是什么", "`$0`：脚本文件名。"),
        ("∑", "what does ∑ mean", "The sum ∑ runs over i."),
        ("`if`", "what does `if` do", "An `if` expression branches."),
    ],
)
def test_operators_and_symbols_are_terms(symbol, asked, written):
    assert symbol in set(english.terms(asked)) & set(english.terms(written))
    assert is_symbol(symbol)


@pytest.mark.parametrize(
    "text",
    [
        "Really?!",
        "why??",
        "Well... no - yes.",
        "| a | b |\n| --- | :-: |",
        "It costs $50, or 10%.",
        "$$\nx\n$$",
        "and/or",
    ],
)
def test_punctuation_is_no_term(text):
    assert not any(map(is_symbol, english.terms(text)))


def test_languages_that_differ_by_a_sign_differ_in_their_terms():
    assert len({tuple(english.terms(name)) for name in ("C", "C++", "C#")}) == 3


@pytest.mark.parametrize(
    ("language", "question", "text"),
    [
        ("en", "What's a servo motor?", "It hums. A servo motor is a motor with feedback."),
        ("en", "what are servo motors", "Servo motors (servos) are motors with feedback."),
        ("en", "Define servo motor", "- Servo motor: turns to an angle"),
        ("en", "What's a servo motor?", "| Servo motor | turns to an angle |"),
        ("es", "¿Qué es una válvula?", "Las válvulas son unas piezas que cierran."),
        ("de", "Was ist ein Ventil?", "Ein Ventil ist ein Bauteil."),
        ("ru", "Что такое клапан?", "Клапан — это деталь."),
        ("zh", "什么是阀门？", "水会流动。阀门是一种部件。"),
        ("ja", "ポンプとは？", "ポンプとは、水を送る機械です。"),
    ],
)
def test_a_definition_is_matched_with_the_question_for_it(language, question, text):
    analyzer = analyzer_for(language)
    assert analyzer.key(analyzer.name_asked(question)) in analyzer.names_defined(text)


def test_a_heading_defines_its_name_and_a_mention_does_not():
    assert english.key("servo motor") in english.names_in_heading("2.1 Servo Motors (Hobby)")
    assert english.key("servo motor") not in english.names_defined("The servo motor is loud. Oil the servo motor: now")
    assert english.name_asked("How does a servo motor work?") is None


@pytest.mark.parametrize(
    ("language", "gap", "sentences"),
    [
        ("es", " ", ["Lo dijo el Sr. García en EE. UU. ayer.", "¿Por qué?", "¡Él lo sabe!"]),
        ("de", " ", ["Es gilt z. B. diese Regel.", "Am 3. Oktober kam er.", "„Halt!“", "Über Nacht ging er."]),
        ("fr", " ", ["Il dit « Stop ! »", "Pourquoi ?", "Voir M. Dupont."]),
        ("ru", " ", ["Это писал А. С. Пушкин.", "Он жил в г. Москве."]),
        ("ar", " ", ["ما هي المضخة؟", "هي آلة.", "تنقل الماء."]),
        ("ur", " ", ["یہ پمپ ہے۔", "یہ کیا کرتا ہے؟"]),
        ("hi", " ", ["यह पंप है।", "डॉ. राव ने इसे बनाया।"]),
        ("zh", "", ["他说：“停下。”", "`a。b`不会断开！", "bash 也是如此。"]),
        ("ja", "", ["「止まれ。」と言った。", "ポンプが止まった。"]),
        ("th", " ", [f"{PROSE['th']} {PROSE['th']}", PROSE["th"]]),
    ],
)
def test_sentences_end_as_the_language_ends_them(language, gap, sentences):
    assert [span.text for span in analyzer_for(language).spans(gap.join(sentences))] == sentences


def test_other_scripts_are_not_counted_letter_by_letter():
    assert analyzer_for("ru").count_tokens(PROSE["ru"]) < english.count_tokens(PROSE["ru"]) / 2


def test_the_lexicon_remembers_its_analysis_and_the_book_s_acronyms():
    lexicon = lexicon_of("Keep the Zero Moment Point (ZMP) inside.", "DoF (degrees of freedom) and a GPU (fast chip)")
    assert lexicon.acronyms == {"zmp": "zero moment point", "dof": "degrees of freedom"}
    assert lexicon_of(PROSE["pt"], language="pt-BR").analyzer is analyzer_for("pt")


def test_an_edition_from_a_newer_askbook_says_to_upgrade():
    with pytest.raises(EditionError, match="Upgrade"):
        analyzer_of("en", ANALYSIS + 1)


@given(
    st.sampled_from([*WITH_WORD_LISTS, "th", "tr", "xx"]),
    st.text(st.characters(codec="utf-8") | st.sampled_from("`$|\\.:_'’ \n。（）" + "".join(PROSE.values()))),
)
def test_any_text_can_be_analysed(language, text):
    analyzer = analyzer_for(language)
    vector = analyzer.document_vector(text)
    assert all(analyzer.terms(text))
    assert set(analyzer.query_vector(text).indices) <= set(vector.indices)
    assert all(text[span.start : span.end] == span.text for span in analyzer.spans(text))

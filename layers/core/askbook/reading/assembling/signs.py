"""The words that mark a private file, in English and then in the other languages that have word lists.

The patterns match names that `words_of` has made plain. In them, `_` stands for an optional space.
"""

import re
import unicodedata

_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+")
# Every Chinese or Japanese word below. These scripts have no spaces, so `words_of` puts some around each.
_unspaced_words: set[str] = set()


def unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def _any_of(words: str) -> re.Pattern[str]:
    """Matches whole words, with or without Arabic's attached article."""
    _unspaced_words.update(_UNSPACED.findall(words := unaccented(words)))
    return re.compile(rf"(?<!\S)(?:ال)?(?:{'|'.join(words.split()).replace('_', ' ?')})(?!\S)")


_ASSIGNMENTS = """hw home_works? assignments? psets? problem_sets?
    tareas? deberes devoirs? hausaufgaben? compit[io] дз домашнее_задание 作业 作業 宿題 課題 واجب गृह_कार्य"""
_ANSWERS = """solutions? answers? solución(?:es|ario)? respuestas corrigés? réponses (?:muster)?lo?e?sung(?:en)?
    antworten soluzion[ei] risposte solução soluções respostas gabarito решени[ея] ответы
    حل حلول إجابات جوابات हल उत्तर"""

SOLUTIONS = _any_of(f"{_ANSWERS} solns? sols solved resuelt[oa]s? resolvid[oa]s? svolt[io] lösungs(?:blatt|vorschlag)")
EXAM = _any_of(
    r"""exams? examination mid_terms? prelims? examen(?:es|s)? exames? esam[ei] (?:abschluss|nach)?klausur(?:en)?
    pru?e?fung(?:en)? экзамен\w* 考试 考試 试卷 試卷 试题 試題 試験問題 امتحان(?:ات)? परीक्षा"""
)
DRAFT = _any_of(
    """drafts? wip unpublished unreleased borrador(?:es)? brouillons? entwurf entwürfe bozz[ae] rascunhos? черновики?
    草稿 下書き مسود[ةہ] मसौदा ड्राफ्ट"""
)
# Words that mark a file wherever they stand in its name.
ALWAYS = {
    "solutions": _any_of(
        r"""(?:answer|solution|exam|quiz)s?_keys? mark(?:ing)?_schemes? solutions?_manual with_(?:answers|solutions)
        (?:model|worked)_(?:answers|solutions) 答案 解答 उत्तर_कुंजी (?:test|question|exam)_banks? marking_guides?
        teaching_notes? (?:instructor|teacher|ta)s?_(?:s_)?(?:only|copy|version|edition|guide|manual|notes|resources)"""
    ),
    "marks": _any_of(
        """grade_(?:book|sheet)s? mark_(?:book|sheet)s? calificaciones (?:lista|acta|pauta)_de_notas relevé_de_notes
        notenliste ведомость 成绩单 成绩表 成績單 成績表 كشف_(?:ال)?درجات अंक_(?:सूची|तालिका)"""
    ),
    "a list of people": _any_of(
        "rosters? (?:class|student)_lists? teilnehmerliste список_(?:студентов|группы) 花名册 名簿"
    ),
    "private": _any_of(
        """confidential do_not_(?:share|post|publish|distribute) not_for_students staff_only form_responses
        saved_chat recording_new_chat letters?_of_recommendation (?:recommendation|accommodation)_letters?
        confidencial confidentiel vertraulich конфиденциально"""
    ),
}
# Words with other meanings ("z-scores", "t-test", "private methods"), which mark a file only if it names no subject.
ALONE = {
    "a draft": DRAFT,
    "solutions": _any_of("keys? sol ans correction 答え"),
    "an exam": _any_of(
        r"""tests? quiz(?:zes)? (?:\A(?:\w+_\d+_)?|take_home_)final mt_\d parcial partiel provas? контрольная зачёт
        测验 試験 テスト اختبار پرچہ प्रश्न_पत्र"""
    ),
    "marks": _any_of("grades marks scores noten voti оценки 成绩 成績 درجات نمبرات अंक"),
    "a list of people": _any_of(
        """students enroll?ments? participants alumnos estudiantes alunos étudiants élèves studenti студенты
        名单 名單 طلاب طلباء छात्र (?:lab|project|study)_(?:groups|teams|partners)"""
    ),
    "private": _any_of("private secret hidden instructors? teachers? privad[oa] privé privat[oa]?"),
}
# Words that mark a folder, though a page of that name is for students.
PRIVATE_FOLDER = _any_of("submissions graded marked tas?")
ASSIGNMENT = _any_of(_ASSIGNMENTS)
DONE = _any_of(r"(?:worked|completed|graded)$")
COURSEWORK = _any_of(
    rf"""{_ASSIGNMENTS} ps problems? exercises? labs? (?:work)?sheets? tutorials? quiz(?:zes)? tests? exams? mid_terms?
    final ejercicios? prácticas? examen exercices? td tp ue?bung(?:en|sblatt)? aufgaben? blatt klausur eserciz[io]+
    exercícios? list[ae] elenco задани[ея] задачи упражнения 习题 练习 演習 期中 期末 中間 تمارين تمرين مشق अभ्यास"""
)
# What any file of a course may have in its name: numbers, a course code, a term, a version.
FILLER = _any_of(
    r"""[a-z]{2,4}_\d{3,5} \d+ [a-dv] i+ the to for of and all my chapter ch week unit part section lecture class course
    student term semester spring summer fall autumn winter version form copy new old make_up export
    d[aeiou] de[lrs] degli l[ae]s? zu[mr]? к по работа 学生 班级 第 章 回 の 的 के क[ीा] सूची کے ک[یا] قائمة
    capít[ou]lo chapitre kapitel глава فصل باب अध्याय tema semana semaine woche settimana"""
)
ABOUT_AN_EXAM = _any_of(
    r"""reviews? revisions? practice sample mock study guide prep\w* infos? informa[ctz]ion\w* schedules? dates?
    polic(?:y|ies) rules logistics topics tips formulas? format faq about projects? reports? presentations? rubrics?
    expect recap
    repaso simulacro guía revisão simulado ripasso simulazione wiederholung vorbereitung подготовк[аи]
    复习 複習 復習 模拟 模擬 大纲 対策 常见问题解答 مراجعة تیاری तैयारी"""
)
LESSON = _any_of("lectures? lec slides lessons? lección leçon vorlesung lezione aula лекция 讲义 講義 محاضرة व्याख्यान")
STUDENT_COLUMN = _any_of(
    r"""students?(?:_(?:name|id|no|number|e_mail))? (?:sur|user|(?:first|last|family|given)_)name net_id apellidos?
    alumnos? estudiante aluno prénom étudiant (?:nach|vor)name matrikelnummer cognome matricola фио фамилия студент
    (?:学生_)?姓名 学号 氏名 学籍番号 (?:اسم_ال)?طالب(?:_علم)? छात्र"""
)
NAME_COLUMN = _any_of("(?:full_)?name last e_mail id nom nombre nome имя 名前 اسم نام नाम")
MARK_COLUMN = _any_of(
    r"""grades? marks? scores? hw home_work quiz exam mid_term final notas? calificación punkte voto оценка балл\w*
    成绩 成績 分数 点数 درجة نمبر अंक"""
)
STAFF = _any_of(r"office role instructors? tas? staff assistants? authors? contributors? maintainers? contacts?")
COURSE_RULES = _any_of(
    r"worth weight\w* counts? make_ups? regrades? late dropped curved? polic(?:y|ies) accommodations? bring missed"
)
NOT_A_PERSON = _any_of(
    r"""\w+day jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sept?(?:ember)? oct(?:ober)?
    nov(?:ember)? dec(?:ember)? week chapters? room total grades? polic(?:y|ies) bring"""
)
# This one matches a line of unaccented text, such as "Solution 2:".
_LABELS = unaccented(f"{_ANSWERS} ans respuesta réponse antwort risposta resposta ответ 答案 解答 答え 解 إجابة جواب")
SOLUTION_LABEL = re.compile(
    rf"^(?:worked |model |ال)?(?:{'|'.join(_LABELS.split())})[ \d.]*(?:[:.—–]|$)", re.IGNORECASE | re.MULTILINE
)
_UNSPACED_WORD = re.compile("|".join(sorted(_unspaced_words, key=len, reverse=True)))


def words_of(name: str) -> str:
    """In lower case with no accents: "HW3_Solutions" becomes "hw 3 solutions"."""
    spaced = _UNSPACED_WORD.sub(r" \g<0> ", re.sub(r"(?<=[a-zA-Z])(?=[A-Z][a-z])", " ", unaccented(name)))
    # Python does not count Devanagari's vowel signs as letters.
    return " ".join(re.findall(r"(?:[^\W\d_]|[\u0900-\u0963])+|\d+", spaced.lower()))

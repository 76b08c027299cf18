"""Holds back loose files that look private: solutions, exams, drafts, marks and lists of people.

A file is loose if no table of contents or site build has it. When in doubt it is held back, since the author is told
and one line lets it in, while a published answer key cannot be taken back.
"""

import json
import posixpath
import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import zip_longest

from askbook.models.book import Block, Skipped
from askbook.reading.plan import ParsedPage
from askbook.reading.routes import file_of
from askbook.reading.sources.selection import literal_pattern, matches
from askbook.settings.reading import ReadingSettings

_BOOK_CHARACTERS = 30_000


def _any_of(words: str) -> re.Pattern[str]:
    """Matches whole words of a name that `_words` has made plain. `_` stands for an optional space."""
    return re.compile(rf"\b(?:{'|'.join(words.split()).replace('_', ' ?')})\b")


_SOLUTIONS = _any_of(
    r"""solutions? solns? sols answers? solved soluciones solucion(?:ario)? respuestas corriges?
    (?:muster)?lo?e?sung(?:en)? gabarito solucoes respostas soluzioni решения ответы \w*(?:答案|解答)\w* الحلول حلول"""
)
_EXAM = _any_of(
    r"""exams? examination mid_terms? prelims? examen(?:es|s)? klausur(?:en)? pru?e?fung esame экзамен
    \w*(?:试卷|試題|試験問題) امتحان"""
)
_DRAFT = _any_of(r"drafts? wip unpublished unreleased borrador brouillon entwurf черновик 草稿")
# Words that mark a file wherever they stand in its name.
_ALWAYS = {
    "solutions": _any_of(
        r"""(?:answer|solution|exam|quiz)s?_keys? mark(?:ing)?_schemes? solutions?_manual with_(?:answers|solutions)
        (?:model|worked)_(?:answers|solutions)
        (?:instructor|teacher)s?_(?:s_)?(?:only|copy|version|edition|guide|manual|notes)"""
    ),
    "marks": _any_of(r"grade_(?:book|sheet)s? mark_(?:book|sheet)s? calificaciones notenliste \w*成[绩績]\w*"),
    "a list of people": _any_of(r"rosters? (?:class|student)_lists? \w*名[单簿]"),
    "private": _any_of(r"confidential do_not_(?:share|post|publish|distribute) not_for_students (?:staff|tas?)_only"),
}
# Words with other meanings ("z-scores", "t-test", "private methods"), which mark a file only if it names no subject.
_ALONE = {
    "a draft": _DRAFT,
    "solutions": _any_of("keys? sol ans"),
    "an exam": _any_of(r"tests? quiz(?:zes)? \A(?:\w+_\d+_)?final"),
    "marks": _any_of("grades marks scores noten оценки"),
    "a list of people": _any_of("students enroll?ments? participants"),
    "private": _any_of("private secret hidden instructors? teachers?"),
}
_ASSIGNMENT = _any_of(r"hw home_works? assignments? psets? problem_sets?")
_DONE = _any_of(r"(?:worked|completed|graded)$")
_COURSEWORK = _any_of(
    r"""hw home_works? assignments? psets? problem_sets? ps problems? exercises? labs? (?:work)?sheets? tutorials?
    quiz(?:zes)? tests? exams? mid_terms? final"""
)
# What any file of a course may have in its name: numbers, a course code, a term, a version.
_FILLER = _any_of(
    r"""[a-z]{2,4}_\d{3,5} \d+ [a-dv] i+ the to for of and all my chapter ch week unit part section lecture class course
    student term semester spring summer fall autumn winter version copy new old make_up export"""
)
_ABOUT_AN_EXAM = _any_of(
    r"""reviews? revision practice sample mock study guide prep\w* info\w* schedules? dates? polic(?:y|ies) rules
    logistics topics tips formulas? format faq about projects? reports? presentations? rubrics? repaso"""
)
_LESSON = _any_of("lectures? lec slides lessons?")
_NOTICE = re.compile(
    r"\b(?:DRAFT|CONFIDENTIAL|(?i:not for students|(?:instructors?|teachers?|staff|TAs?|graders?)(?: use)? only"
    r"|do not (?:share|show|give|distribute|release|post)\b.{0,20}\bstudents))\b|(?i:[(\[]draft\b)"
)
_EXAM_COVER = re.compile(
    r"\bdo not (?:open|turn)\b.{0,40}\buntil\b|\btime allowed\b"
    r"|\bname\W{0,3}_{4}(?s:.*)closed.book",
    re.I,
)
_SOLUTION_LABEL = re.compile(r"^(?:worked |model )?(?:solution|answer|ans)\b[ \d.]*(?:[:.—–]|$)", re.I | re.M)
_PERSON = r"[A-ZÀ-ÞА-Я][^\W\d_]{1,20}(?:[-'’][^\W\d_]{1,20})?(?:,? [A-ZÀ-ÞА-Я][^\W\d_]{0,20}\.?){1,2}"
_EMAIL_OR_ID = r"[\w.+-]{1,40}@[\w.-]{1,60}|[A-Za-z]{0,3}\d{6,10}\b"
_MARK = r"\d{1,3}(?:[./]\d+)?%?(?![\w-])|[A-F][+-]?(?!\w)"
# A person with their marks, address or ID: "Ada Obi | 91 | B+", "Ada Obi scored 91".
_RECORD = re.compile(rf"\b({_PERSON})(?: (?:scored|got))?(?:[ \t|,:;(<–—-]{{1,9}}(?:{_EMAIL_OR_ID}|{_MARK})){{1,40}}")
_STUDENT_COLUMN = _any_of(
    r"""students?(?:_(?:name|id|no|number|e_mail))? (?:sur|user|(?:first|last|family|given)_)name net_id apellidos?
    alumnos? nachname matrikelnummer 姓名 学号 фио"""
)
_NAME_COLUMN = _any_of("(?:full_)?name nom nombre e_mail id")
_MARK_COLUMN = _any_of(r"grades? marks? scores? hw home_work quiz exam mid_term final notas? \w*成[绩績] оценка")
_STAFF = _any_of(r"office role instructors? tas? staff assistants? authors? contributors? maintainers? contacts?")
_LIQUID = re.compile(r"\d ?(?:[mµ]?L|ml|m?M|m?mol)\b")
_RULES = _any_of(
    r"worth weight\w* counts? make_ups? regrades? late dropped curved? polic(?:y|ies) accommodations? bring missed"
)
_QUESTION = re.compile(
    r"\w \w+\?|^\W*(?:(?:problem|question|q) ?\d|\d+[.)] )|\d (?:points|pts|marks)[)\]]", re.I | re.M
)
_WEIGHT = re.compile(r"^[-|] .*?\b(\d{1,2}) ?%\W*$", re.M)
# What may be a person: a capital within a sentence, a word before a number in a list, or someone who got a mark.
_NAME = re.compile(
    r"(?<=[\w,:;] )[A-Z]\w+|(?:\b[A-Z]\w+|(?<=^[-|] )\w\w+)(?=\W{1,4}(?:\d|[A-F]\b)| (?:scored|got|has|missed)\b)", re.M
)
_NOT_A_PERSON = _any_of(
    r"""\w+day jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sept?(?:ember)? oct(?:ober)?
    nov(?:ember)? dec(?:ember)? week chapters? room total grades? polic(?:y|ies) bring"""
)


def held_back(pages: Sequence[ParsedPage], loose: Collection[str], settings: ReadingSettings) -> dict[str, Skipped]:
    """The notice for each page that is held back, by the page's path. `loose` holds paths of files."""
    held = {}
    book_size = sum(map(_size, pages))
    for page in pages:
        file = file_of(page.path)
        if file not in loose or _is_named(file, settings):
            continue
        kind, sign = _kind_of_path(_telling_path(file, page)), "its path"
        if not kind and page.format != "epub":
            kind, sign = _kind_of_text(page, settings), "its text"
            # Open textbooks are often published with "Draft" on their cover.
            if kind == "a draft" and _size(page) > max(book_size / 2, _BOOK_CHARACTERS):
                continue
        if kind:
            line = json.dumps([*(settings.include or ["*"]), literal_pattern(file)], ensure_ascii=False)
            reason = f"{sign} marks it as {kind}. To read it, put in askbook.toml: include = {line}"
            held[page.path] = Skipped(path=file, reason=reason, held_back=True)
    return held


def _size(page: ParsedPage) -> int:
    return sum(len(block.text) for block in page.blocks)


def _is_named(path: str, settings: ReadingSettings) -> bool:
    """Whether a pattern lets the file in on purpose: by its name, or as `solutions/`. `*.pdf` may match by accident."""
    names = (posixpath.basename(path), posixpath.basename(literal_pattern(path)))
    return any(
        (posixpath.basename(pattern) in names or _kind_of_path(pattern)) and matches((pattern,), path, "include")
        for pattern in settings.naming_patterns
    )


def _words(name: str) -> str:
    """In lower case with no accents: "HW3_Solutions" becomes "hw 3 solutions"."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-zA-Z])(?=[A-Z][a-z])", " ", plain).lower()))


def _subject(words: str) -> list[str]:
    """What is left of a name without the words that any piece of coursework may have."""
    return _FILLER.sub("", _COURSEWORK.sub("", words)).split()


def _telling_path(path: str, page: ParsedPage) -> str:
    """The path without the words of the file's name that its text shows to be harmless."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    words = _words(name)
    words = "page" if words in ("exams", "grades", "marks") and _is_policy(page) else _without_liquids(words, page)
    return posixpath.join(folder, f"{words}.page")


def _without_liquids(words: str, page: ParsedPage) -> str:
    """Takes "solutions" out of "buffer solutions", if the text measures out a buffer solution and labels no answer."""
    found = re.search(r"(\w+) solutions?\b", words)
    if not found or not _subject(found[1]) or _ABOUT_AN_EXAM.search(found[1]) or _ALWAYS["solutions"].search(words):
        return words
    text = "\n".join(block.text for block in page.blocks if not block.level)
    is_liquid = f"{found[1]} solution" in text.lower() and _LIQUID.search(text)
    is_key = _ALONE["solutions"].search(words) or any(_SOLUTION_LABEL.search(block.text) for block in page.blocks)
    return words.replace(found[0], found[1], 1) if is_liquid and not is_key else words


def _is_policy(page: ParsedPage) -> bool:
    """Whether it tells its reader the rules, sets no question and names nobody."""
    text = "\n".join(block.text for block in page.blocks)
    if len(set(_RULES.findall(_words(text)))) < 2 or not re.search(r"(?i)\byour?\b", text) or _QUESTION.search(text):
        return False
    # The parts of a grade may have any names, and are known by adding up.
    if sum(map(int, _WEIGHT.findall(text))) == 100:
        text = _WEIGHT.sub("", text)
    return all(_NOT_A_PERSON.search(name) or _COURSEWORK.search(name) for name in map(_words, _NAME.findall(text)))


def _kind_of_path(path: str) -> str:
    names = [_words(name) for name in posixpath.splitext(path)[0].split("/")]
    # A review sheet in the folder `exams` is for students.
    is_about_exam = bool(_ABOUT_AN_EXAM.search(" ".join(names)))
    for words in reversed(names):
        # A lone `quiz.md` or `test.md` is as likely to be a self-check, and `instructor.md` introduces someone.
        if words is names[-1] and words in ("quiz", "test", "instructor", "instructors", "teacher", "teachers"):
            continue
        if kind := _kind_of_name(words, is_about_exam):
            return kind
        telling = _FILLER.sub("", words).split() or [""]
        if _DRAFT.fullmatch(telling[0]) or _DRAFT.fullmatch(telling[-1]):
            return "a draft"
        if _SOLUTIONS.fullmatch(telling[-1]) and not _LESSON.search(words):
            return "solutions"
        if _EXAM.search(words) and not is_about_exam and not _LESSON.search(words):
            return "an exam"
    return ""


def _kind_of_name(words: str, is_about_exam: bool) -> str:
    """What private kind a file name or title marks, if any. These signs must not match "Aqueous solutions"."""
    if kind := next((kind for kind, marker in _ALWAYS.items() if marker.search(words)), ""):
        return kind
    if _SOLUTIONS.search(words) and (_COURSEWORK.search(words) or not _subject(_SOLUTIONS.sub("", words))):
        return "solutions"
    if _ASSIGNMENT.search(words) and _DONE.search(words):
        return "solutions"
    for kind, marker in [*_ALONE.items(), ("an exam", _EXAM)]:
        if marker.search(words) and not _subject(marker.sub("", words)):
            is_other_work = is_about_exam or _ASSIGNMENT.search(words) or _LESSON.search(words)
            if kind != "an exam" or not is_other_work:
                return kind
    return ""


def _kind_of_text(page: ParsedPage, settings: ReadingSettings) -> str:
    title = _without_liquids(_words(page.title), page)
    is_about_exam = bool(_ABOUT_AN_EXAM.search(f"{_words(page.path)} {title}"))
    opening = [line for block in page.blocks[1:4] if block.kind == "paragraph" for line in block.text.split("\n")[:4]]
    subtitles = [_words(line) for line in opening if len(line) < 60 and not re.search(r"[:.%?]", line)]
    for words in [title, *subtitles]:
        # A one-word title, such as "Grades" or "Exams", is not enough: it often heads a page of course policy.
        kind = _kind_of_name(words, is_about_exam)
        if kind and (" " in words or kind == "a draft" or (kind == "solutions" and words == title)):
            return kind
    if not is_about_exam and re.search(r"\b(?:final|mid ?term) exam(?:ination)?$", _FILLER.sub("", title).strip()):
        return "an exam"
    if any(len(line) < 160 and _NOTICE.search(line) for line in [page.title, *opening]):
        return "private"
    if not is_about_exam and _EXAM_COVER.search("\n".join(block.text[:500] for block in page.blocks[:6])):
        return "an exam"
    # A page under `hints_only` is expected to have solutions.
    if not matches(settings.page_patterns, page.path, "hints_only") and _has_solutions(page):
        return "solutions"
    return "marks or a list of people" if _lists_people(page) else ""


def _has_solutions(page: ParsedPage) -> bool:
    """By nbgrader's mark, or by "Solution" labels in an assignment. In a chapter, those label worked examples."""
    if any(block.kind == "code" and "# BEGIN SOLUTION" in block.text for block in page.blocks):
        return True
    if not _ASSIGNMENT.search(_words(f"{page.path} {page.title}")):
        return False
    answered = 0
    for block, after in zip_longest(page.blocks, page.blocks[1:]):
        if label := _SOLUTION_LABEL.search(block.text):
            # A label with nothing under it is a space for the student's own answer.
            answered += bool(block.text[label.end() :].strip(" _.\n") or (block.level and after and not after.level))
    return answered >= 3


def _lists_people(page: ParsedPage) -> bool:
    """Whether much of the page is rows about people. A chapter's example table is a small part of it."""
    body = [block for block in page.blocks if block.kind not in ("heading", "code", "math")]
    size = sum(len(block.text) for block in body)
    if 2 * sum(len(block.text) for block in body if _is_table_of_people(block)) > size:
        return True
    # A table whose first row is a record has no header to go by.
    texts = (block.text for block in body if block.kind != "table" or _RECORD.search(block.text.partition("\n")[0]))
    records = [record for text in texts for record in _RECORD.finditer(text)]
    if len(records) < 3 or 5 * sum(len(record[0]) for record in records) < 2 * size:
        return False
    # "Final Project 30" has the shape of a record too.
    is_coursework = any(_COURSEWORK.search(_words(record[1])) for record in records[:10])
    return not is_coursework and not _STAFF.search(_words(f"{page.path} {page.title}"))


def _is_table_of_people(block: Block) -> bool:
    if block.kind != "table":
        return False
    header, _, *rows = block.text.split("\n")
    columns = [_words(cell) for cell in header.split("|")]
    if any(map(_STUDENT_COLUMN.fullmatch, columns)):
        return True
    if not any(map(_NAME_COLUMN.fullmatch, columns)) or any(map(_STAFF.search, columns)):
        return False
    # "Name | Score" may list the course's assignments.
    if any(_COURSEWORK.search(_words(row)) for row in rows) and "@" not in block.text:
        return False
    sign = _EMAIL_OR_ID if "id" in columns else "@"
    people = sum(bool(re.search(sign, row) or _RECORD.search(row)) for row in rows)
    return any(map(_MARK_COLUMN.search, columns)) or 2 * people > len(rows)

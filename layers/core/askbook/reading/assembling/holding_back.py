"""Holds back loose files that look private: solutions, exams, drafts, marks and lists of people.

A file is loose if no table of contents or site build has it. When in doubt it is held back, since the author is told
and one line lets it in, while a published answer key cannot be taken back.
"""

import json
import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import zip_longest

from askbook.models.book import Block, Skipped
from askbook.reading.assembling import signs
from askbook.reading.assembling.signs import unaccented, words_of
from askbook.reading.plan import ParsedPage
from askbook.reading.routes import file_of
from askbook.reading.sources.selection import literal_pattern, matches
from askbook.settings.reading import ReadingSettings

_BOOK_CHARACTERS = 30_000
_NOTICE = re.compile(
    r"\b(?:DRAFT|BORRADOR|BROUILLON|ENTWURF|BOZZA|RASCUNHO|ЧЕРНОВИК|CONFIDEN[CT]I[AE]L|VERTRAULICH)\b|(?i:[(\[]draft\b"
    r"|\bnot for students\b|\b(?:instructors?|teachers?|staff|TAs?|graders?)(?: use)? only\b"
    r"|\bdo not (?:share|show|give|distribute|release|post)\b.{0,20}\bstudents\b)"
)
_EXAM_TITLE = re.compile(r"\b(?:final|mid ?term) exam(?:ination)?$")
_EXAM_COVER = re.compile(
    r"(?i)\bdo not (?:open|turn)\b.{0,40}\buntil\b|\btime allowed\b|\bname\W{0,3}_{4}(?s:.*)closed.book"
)
# Two or three capitalised words, the same in Arabic or Devanagari, which have no capitals, or a Chinese name.
_PERSON = (
    r"[A-ZÀ-ÞА-Я][^\W\d_]{1,20}(?:[-'’][^\W\d_]{1,20})?(?:,? [A-ZÀ-ÞА-Я][^\W\d_]{0,20}\.?){1,2}"
    r"|(?:[ء-ۓ\u0900-\u0963]{2,20} ){1,2}[ء-ۓ\u0900-\u0963]{2,20}|[\u4e00-\u9fff]{2,4}"
)
_EMAIL = r"[\w.+-]{1,40}@[\w.-]{1,60}"
_EMAIL_OR_ID = rf"{_EMAIL}|[A-Za-z]{{0,3}}\d{{6,10}}\b"
_MARK = r"\d{1,3}(?:[./]\d+)?%?(?![\w-])|[A-F][+-]?(?!\w)"
_GAP = r"[ \t|,:;(<–—：，、،-]{1,9}"
# A person with their marks, address or ID: "Ada Obi | 91 | B+", "Ada Obi scored 91".
_RECORD = re.compile(rf"\b({_PERSON})(?: (?:scored|got))?(?:{_GAP}(?:{_EMAIL_OR_ID}|{_MARK})){{1,40}}")
# The same in words: "Ada Obi | absent", "Ada Obi - extension until Friday".
_REMARK = re.compile(
    rf"\b(?:{_PERSON}){_GAP}(?:\w+ \| ){{0,20}}(?i:absent|present|excused|extension|extra time)\b.{{0,30}}"
)
_SET_PAPER = re.compile(r"(?i)\bname\W{0,3}_{4}|\d (?:points?|pts|marks?)[)\]]")
# By these, nbgrader and Otter know what to take out of the students' copy.
_GRADING_MARK = re.compile(r"# BEGIN (?:SOLUTION|HIDDEN TESTS)|\S +# SOLUTION\b")
_LIQUID = re.compile(r"\d ?(?:[mµ]?L|ml|m?M|m?mol)\b")
_QUESTION = re.compile(
    r"\w \w+\?|^\W*(?:(?:problem|question|q) ?\d|\d+[.)] )|\d (?:points|pts|marks)[)\]]", re.I | re.M
)
_WEIGHT = re.compile(r"^[-|] .*?\b(\d{1,2}) ?%\W*$", re.M)
# What may be a person: a capital within a sentence, a word before a number in a list, or someone who got a mark.
_NAME = re.compile(
    r"(?<=[\w,:;] )[A-Z]\w+|(?:\b[A-Z]\w+|(?<=^[-|] )\w\w+)(?=\W{1,4}(?:\d|[A-F]\b)| (?:scored|got|has|missed)\b)", re.M
)


def held_back(pages: Sequence[ParsedPage], loose: Collection[str], settings: ReadingSettings) -> dict[str, Skipped]:
    """The notice for each page that is held back, by the page's path. `loose` holds paths of files."""
    held = {}
    book_size = sum(len(block.text) for page in pages for block in page.blocks)
    for page in pages:
        file = file_of(page.path)
        if file not in loose or _is_named(file, settings):
            continue
        kind, sign = _kind_of_path(_telling_path(file, page)), "its path"
        if not kind and page.format != "epub":
            kind, sign = _kind_of_text(page, settings), "its text"
            # Open textbooks are often published with "Draft" on their cover.
            if kind == "a draft" and len(_text(page)) > max(book_size / 2, _BOOK_CHARACTERS):
                continue
        if kind:
            line = json.dumps([*(settings.include or ["*"]), literal_pattern(file)], ensure_ascii=False)
            reason = f"{sign} marks it as {kind}. To read it, put in askbook.toml: include = {line}"
            held[page.path] = Skipped(path=file, reason=reason, held_back=True)
    return held


def _text(page: ParsedPage) -> str:
    return "\n".join(block.text for block in page.blocks)


def _is_named(path: str, settings: ReadingSettings) -> bool:
    """Whether a pattern lets the file in on purpose: by its name, or as `solutions/`. `*.pdf` may match by accident."""
    names = (posixpath.basename(path), posixpath.basename(literal_pattern(path)))
    return any(
        (posixpath.basename(pattern) in names or _kind_of_path(pattern)) and matches((pattern,), path, "include")
        for pattern in settings.naming_patterns
    )


def _subject(words: str) -> list[str]:
    """What is left of a name without the words that any piece of coursework may have."""
    return signs.FILLER.sub("", signs.COURSEWORK.sub("", words)).split()


def _telling_path(path: str, page: ParsedPage) -> str:
    """The path, with the words of the file's name that have two meanings settled by its text."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    words = words_of(name)
    words = "page" if words in ("exams", "grades", "marks") and _is_policy(page) else _without_liquids(words, page)
    # "Mitosis quiz" and "Mitosis KEY" name a subject, as "t-test" and "public key" do.
    as_exam = re.sub(r"\b(?:quiz|test)(?=(?: \d+)*$)", "exam", words)
    if as_exam != words and _SET_PAPER.search(_text(page)):
        words = as_exam
    if re.search(r"[a-z].*(?<![A-Z])KEY\b", name):
        words += " answer key"
    return posixpath.join(folder, f"{words}.page")


def _without_liquids(words: str, page: ParsedPage) -> str:
    """Takes "solutions" out of "buffer solutions", if the text measures out a buffer solution and labels no answer."""
    found = re.search(r"(\w+) solutions?\b", words)
    if not found or not _subject(found[1]) or signs.ABOUT_AN_EXAM.search(found[1]):
        return words
    text = "\n".join(block.text for block in page.blocks if not block.level)
    is_liquid = f"{found[1]} solution" in text.lower() and _LIQUID.search(text)
    is_key = signs.ALWAYS["solutions"].search(words) or signs.ALONE["solutions"].search(words)
    is_solved = is_key or signs.SOLUTION_LABEL.search(_text(page))
    return words.replace(found[0], found[1], 1) if is_liquid and not is_solved else words


def _is_policy(page: ParsedPage) -> bool:
    """Whether the page tells its reader the rules, sets no question and names nobody."""
    text = _text(page)
    rules = set(signs.COURSE_RULES.findall(words_of(text)))
    if len(rules) < 2 or not re.search(r"(?i)\byour?\b", text) or _QUESTION.search(text):
        return False
    # The parts of a grade may have any names, and are known by adding up.
    if sum(map(int, _WEIGHT.findall(text))) == 100:
        text = _WEIGHT.sub("", text)
    names = map(words_of, _NAME.findall(text))
    return all(signs.NOT_A_PERSON.search(name) or signs.COURSEWORK.search(name) for name in names)


def _kind_of_path(path: str) -> str:
    names = [words_of(name) for name in posixpath.splitext(path)[0].split("/")]
    # A review sheet in the folder `exams` is for students.
    is_about_exam = bool(signs.ABOUT_AN_EXAM.search(" ".join(names)))
    for words in reversed(names):
        # A lone `quiz.md` or `test.md` is as likely to be a self-check, and `instructor.md` introduces someone.
        if words is names[-1] and words in ("quiz", "test", "instructor", "instructors", "teacher", "teachers"):
            continue
        if kind := _kind_of_name(words, is_about_exam):
            return kind
        telling = signs.FILLER.sub("", words).split() or [""]
        if signs.DRAFT.fullmatch(telling[0]) or signs.DRAFT.fullmatch(telling[-1]):
            return "a draft"
        if words is not names[-1] and signs.PRIVATE_FOLDER.search(words) and len(_subject(words)) == 1:
            return "private"
        is_key = telling[-1] == "key" and (signs.COURSEWORK.search(words) or re.search(r"\d key", words))
        if (is_key or signs.SOLUTIONS.fullmatch(telling[-1])) and not signs.LESSON.search(words):
            return "solutions"
        if signs.EXAM.search(words) and not is_about_exam and not signs.LESSON.search(words):
            return "an exam"
    return ""


def _kind_of_name(words: str, is_about_exam: bool) -> str:
    """What private kind a file name or title marks, if any. These signs must not match "Aqueous solutions"."""
    if kind := next((kind for kind, marker in signs.ALWAYS.items() if marker.search(words)), ""):
        return kind
    names_no_subject = signs.COURSEWORK.search(words) or not _subject(signs.SOLUTIONS.sub("", words))
    is_done = signs.ASSIGNMENT.search(words) and signs.DONE.search(words)
    if is_done or (signs.SOLUTIONS.search(words) and names_no_subject):
        return "solutions"
    for kind, marker in [*signs.ALONE.items(), ("an exam", signs.EXAM)]:
        if marker.search(words) and not _subject(marker.sub("", words)):
            is_other_work = is_about_exam or signs.ASSIGNMENT.search(words) or signs.LESSON.search(words)
            if kind != "an exam" or not is_other_work:
                return kind
    return ""


def _kind_of_text(page: ParsedPage, settings: ReadingSettings) -> str:
    title = _without_liquids(words_of(page.title), page)
    is_about_exam = bool(signs.ABOUT_AN_EXAM.search(f"{words_of(page.path)} {title}"))
    opening = [line for block in page.blocks[1:4] if block.kind == "paragraph" for line in block.text.split("\n")[:4]]
    # A whole book may have any running head.
    opening += page.margins if len(_text(page)) < _BOOK_CHARACTERS else ()
    subtitles = [words_of(line) for line in opening if len(line) < 60 and not re.search(r"[:.%?：。，、？।۔؟]", line)]
    for words in [title, *subtitles]:
        # A one-word title, such as "Grades" or "Exams", is not enough: it often heads a page of course policy.
        kind = _kind_of_name(words, is_about_exam)
        if kind and (" " in words or kind == "a draft" or (kind == "solutions" and words == title)):
            return kind
    if not is_about_exam and _EXAM_TITLE.search(signs.FILLER.sub("", title).strip()):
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
    """By a grading tool's mark, or by "Solution" labels in an assignment. In a chapter, those label worked examples."""
    if any(map(_GRADING_MARK.search, [*page.margins, *(block.text for block in page.blocks if block.kind == "code")])):
        return True
    if not signs.ASSIGNMENT.search(words_of(f"{page.path} {page.title}")):
        return False
    answered = 0
    for block, after in zip_longest(page.blocks, page.blocks[1:]):
        if label := signs.SOLUTION_LABEL.search(text := unaccented(block.text)):
            # A label with nothing under it is a space for the student's own answer.
            answered += bool(text[label.end() :].strip(" _.\n") or (block.level and after and not after.level))
    return answered >= 3


def _lists_people(page: ParsedPage) -> bool:
    """Whether much of the page is rows about people. A chapter's example table is a small part of it."""
    body = [block for block in page.blocks if block.kind not in ("heading", "code", "math")]
    size = sum(len(block.text) for block in body)
    tables = sum(len(block.text) for block in body if _is_table_of_people(block))
    # The marks may be one sheet of a workbook.
    if 2 * tables > size or (tables and page.format == "xlsx"):
        return True
    if signs.STAFF.search(words_of(f"{page.path} {page.title}")):
        return False
    prose = "\n".join(block.text for block in body if block.kind != "table")
    remarks = [remark for block in body for remark in _REMARK.finditer(block.text)]
    if ("@" in prose and _fills(list(re.finditer(_EMAIL, prose)), size)) or _fills(remarks, size):
        return True
    # A table whose first row is a record has no header to go by.
    texts = (block.text for block in body if block.kind != "table" or _RECORD.search(block.text.partition("\n")[0]))
    records = [record for text in texts for record in _RECORD.finditer(text)]
    # "Final Project 30" has the shape of a record too.
    return _fills(records, size) and not any(signs.COURSEWORK.search(words_of(record[1])) for record in records[:10])


def _fills(found: Sequence[re.Match[str]], size: int) -> bool:
    return len(found) >= 3 and 5 * sum(len(match[0]) for match in found) >= 2 * size


def _is_table_of_people(block: Block) -> bool:
    if block.kind != "table":
        return False
    header, _, *rows = block.text.split("\n")
    columns = [words_of(cell) for cell in header.split("|")]
    if any(map(signs.STUDENT_COLUMN.fullmatch, columns)):
        return True
    if any(map(signs.STAFF.search, columns)):
        return False
    if not any(map(signs.NAME_COLUMN.fullmatch, columns)):
        return 2 * len(set(re.findall(_EMAIL, block.text))) > max(len(rows), 8)
    # "Name | Score" may list the course's assignments.
    if any(signs.COURSEWORK.search(words_of(row)) for row in rows) and "@" not in block.text:
        return False
    sign = _EMAIL_OR_ID if "id" in columns else "@"
    people = sum(bool(re.search(sign, row) or _RECORD.search(row)) for row in rows)
    return any(map(signs.MARK_COLUMN.search, columns)) or 2 * people > len(rows)

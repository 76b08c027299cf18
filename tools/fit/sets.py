"""The labelled question sets, each published into a home of its own."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from askbook.editions.pointer import live_edition
from askbook.evaluation.bench import Bench
from askbook.evaluation.cases import Case, read_questions
from askbook.publishing.pipeline import publish
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.retriever import Retriever
from askbook.settings import Settings
from askbook.wiring import Wiring

ENGLISH_SETS = ("robotics", "squad2", "aws-docs", "mtrag", "fairytaleqa", "psychology", "rustquiz")
_STUDENTS_BOOKS = {
    "robotics": "physical-ai-a",
    "python": "python-tutorial-sphinx",
    "rust": "rust-book-mdbook",
    "thermo": "thermo-jupyterbook",
}
# Every third question is enough where the same ones are asked again, in another language or of another book.
_THINNING = 3
_LANGUAGES, _ASKED_OF_ENGLISH = ("es", "de", "ru", "ar", "hi", "zh"), ("es", "zh", "hi")


@dataclass(frozen=True)
class Part:
    """Questions on one book. Parts with the same `name` are reported together, and with the same `fold` left out."""

    name: str
    fold: str
    book: Path
    cases: tuple[Case, ...]
    multilingual: bool = False


def part(name: str, book: Path, questions: Path, multilingual: bool = False) -> Part:
    return Part(name, name, book, tuple(read_questions(questions)), multilingual)


def english_parts(folder: Path) -> list[Part]:
    books = {name: folder / f"books/{book}/site" for name, book in _STUDENTS_BOOKS.items()}
    questions = folder / "questions"
    students = [part("students", book, questions / f"students/{name}.jsonl") for name, book in books.items()]
    others = [
        part(name, books.get(name, questions / name / "book"), questions / name / "questions.jsonl")
        for name in ENGLISH_SETS
    ]
    psychology, rust = others[-2:]
    course = folder / "courses/environmental-systems"
    others.append(part("course", course / "book", course / "questions.jsonl"))
    return [*students, *others, _borrowed(psychology, rust), _borrowed(rust, psychology)]


def _borrowed(lender: Part, borrower: Part) -> Part:
    """One textbook's questions, put to another. Without them, nearly every long question would be answerable."""
    cases = (Case(id=case.id, question=case.question, answerable=False) for case in lender.cases[::_THINNING])
    return Part("borrowed", "borrowed", borrower.book, tuple(cases))


def multilingual_parts(folder: Path) -> list[Part]:
    """Every language has the same questions, so the folds are halves of the articles, across all languages."""

    def of(language: str) -> Part:
        home = folder / "languages" / language
        return part(language, home / "book", home / "questions.jsonl", multilingual=True)

    def of_english(language: str) -> Part:
        pairs = zip(english.cases, of(language).cases, strict=True)
        cases = tuple(case.model_copy(update={"question": other.question}) for case, other in pairs)
        return replace(english, name=f"{language} of en", cases=cases)

    def half(whole: Part, parity: int) -> Part:
        cases = [
            case for n, case in enumerate(whole.cases) if (pages.index(case.page) if case.page else n) % 2 == parity
        ]
        return replace(whole, fold=f"half {parity + 1}", cases=tuple(cases))

    english = of("en")
    pages = sorted({case.page for case in english.cases if case.page})
    wholes = [*map(of, _LANGUAGES), *map(of_english, _ASKED_OF_ENGLISH)]
    wholes = [replace(whole, cases=whole.cases[n % _THINNING :: _THINNING]) for n, whole in enumerate(wholes)]
    # XQuAD's questions reuse their paragraph's words. Alone, they would teach a rule that refuses a student's.
    students = part(
        "students", folder / f"books/{_STUDENTS_BOOKS['python']}/site", folder / "questions/students/python.jsonl", True
    )
    return [*(half(whole, parity) for whole in wholes for parity in (0, 1)), students]


def open_book(source: Part, work: Path) -> Retriever:
    """Publishes the book under `work`, unless it is there unchanged."""
    return _opened(source.book.resolve(), source.multilingual, work)


@cache
def _opened(book: Path, multilingual: bool, work: Path) -> Retriever:
    models = _models(multilingual)
    settings = Settings(
        home=work / f"{book.parent.name}{'-multilingual' * multilingual}",
        multilingual=multilingual,
    )
    ports = Wiring(settings, embedder=models.embedder, reranker=models.reranker)
    publish(book, ports, base_url="https://book.example/")
    edition = live_edition(ports.state)
    assert edition is not None
    served = Bench(ports, edition).run(lambda toolkit: toolkit.retriever).value
    # A request's own ports stop at its deadline.
    index = BookIndex(ports.index, edition)
    return replace(served, index=index, embedder=ports.embedder, reranker=ports.reranker)


@cache
def _models(multilingual: bool) -> Wiring:
    """One copy of the models for all the books."""
    return Wiring(Settings(multilingual=multilingual))

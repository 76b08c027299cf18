"""How often the writer's first prompt holds the labelled evidence, with no reranker.

python -m benchmarks.evidence [--work FOLDER] [--misses] [SET ...]
"""

import argparse
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.briefing import first_brief
from askbook.evaluation.bench import Bench
from askbook.evaluation.cases import Case, read_questions
from askbook.evaluation.matching import holds
from askbook.models.answers import Turn
from askbook.publishing.pipeline import publish
from askbook.serving.live import live_edition
from askbook.settings import Settings
from askbook.wiring import Wiring

SHARED = Path(__file__).parents[2] / "shared"
TARGET = 0.95
_SITES = {
    "robotics": "physical-ai-a",
    "python": "python-tutorial-sphinx",
    "rust": "rust-book-mdbook",
    "thermo": "thermo-jupyterbook",
}
_SHARED_TRIGRAMS = 40


def question_sets() -> dict[Path, Path]:
    """Each question file, and its book."""
    files = sorted([*SHARED.glob("questions/*/*.jsonl"), *SHARED.glob("courses/*/questions.jsonl")])
    sites = {file: _SITES.get(file.stem) or _SITES.get(file.parent.name) for file in files}
    return {file: SHARED / f"books/{site}/site" if site else file.parent / "book" for file, site in sites.items()}


def is_shown(case: Case, toolkit: Toolkit) -> bool:
    """Earlier questions are given without their answers, so a follow-up gets no help from passages cited before."""
    history = [Turn(question=earlier, answer="", status="answered") for earlier in case.recent_history]
    chunks = first_brief(case.as_question(history), toolkit).chunks
    texts = {gold: [chunk.text for chunk in chunks if chunk.path == gold.page] for gold in case.golds}
    return any(on and (not gold.evidence or holds(on, gold.evidence, _SHARED_TRIGRAMS)) for gold, on in texts.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--work", type=Path, default=Path(".cache/evidence"), help="where the books are published")
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit("The question sets in ../shared are not here.")
    total: Counter[bool] = Counter()
    for file, book in question_sets().items():
        name = f"{file.parent.name}/{file.stem}".removesuffix("/questions")
        if arguments.sets and name not in arguments.sets:
            continue
        ports = Wiring(Settings(home=arguments.work / book.parent.name), reranker=None)
        publish(book, ports, base_url="https://book.example/")
        bench = Bench(ports, live_edition(ports))
        marks = {case: bench.run(partial(is_shown, case)).value for case in read_questions(file) if case.in_scope}
        total.update(marks.values())
        print(f"{name:<26}{sum(marks.values()):>4} of {len(marks)}", flush=True)
        for case in marks if arguments.misses else ():
            if not marks[case]:
                print(f"    {case.question[:100]!r} in {case.page}")
    print(f"{'All':<26}{total[True]:>4} of {total.total()}: {total[True] / total.total():.1%}, target {TARGET:.0%}")
    sys.exit(total[True] < TARGET * total.total())


if __name__ == "__main__":
    main()

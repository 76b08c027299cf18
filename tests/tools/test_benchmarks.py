"""Each benchmark runs to its end, at a tiny size. Whether it meets its targets is not tested."""

import json
import os
import subprocess
import sys

import pytest

from benchmarks.serving_rig import EXAMPLE_QUESTIONS, first_questions
from tests.aws.books import pdf
from tests.aws.support import write
from tests.figures.support import png
from tools.aws.bundles import ROOT

PAGE = """# Wrist

The wrist fuse is rated 3 A, and it sits behind the cover of the hand.

## Belt

The drive belt is made of rubber, and it must be replaced once in every year.
"""
CASES = [
    {"question": "What is the wrist fuse rated?", "page": "wrist.md", "evidence": "The wrist fuse is rated 3 A"},
    {"question": "What is the drive belt made of?", "page": "wrist.md", "evidence": "made of rubber"},
    {"question": "Where does the wrist fuse sit?", "page": "wrist.md", "evidence": "behind the cover"},
]
BOOK = "--book questions/tiny/book --questions questions/tiny/questions.jsonl"
ARGUMENTS = {
    "cold_start": "--source --rounds 1",
    "cost": BOOK,
    "evidence": "--work work",
    "figures": "questions/tiny --count 1",
    "handler": f"{BOOK} --books 2",
    "index": "--chunks 300",
    "insights": "--questions 50",
    "keyless": BOOK,
    "links": "questions/tiny/book --quotes 2",
    "load": "--readers 2 --seconds 4 --fakes",
    "pdf": "manual.pdf",
    "publishing": f"{BOOK} --only again",
    "quality": BOOK,
    "reading": "",
    "reading_growth": ". --times 2",
    "reading_limits": "pictures.ipynb",
    "stack": "--pages 2",
    "whole_request": f"{BOOK} --count 1",
}
# The libraries that these compare askbook with are installed only by `make bench`.
NEEDS = {"keyless": "haystack", "reading": "trafilatura", "pdf": "pdfplumber"}
# A benchmark exits with a number when it misses a target, and with a message when it cannot go on.
RUN = """
import importlib, pathlib, sys
benchmark = importlib.import_module(sys.argv.pop(1))
benchmark.SHARED = pathlib.Path.cwd()  # Where some look for real books.
try:
    benchmark.main()
except SystemExit as end:
    if end.code not in (None, 0, 1):
        raise
"""
NAMES = sorted(file.stem for file in (ROOT / "benchmarks").glob("*.py") if "\ndef main()" in file.read_text())


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_runs(name, tmp_path):
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    files = {
        "questions/tiny/book/wrist.md": PAGE.encode(),
        "questions/tiny/book/wrist.jpg": png(),
        "questions/tiny/questions.jsonl": "\n".join(map(json.dumps, CASES)).encode(),
        "books/tiny/wrist.html": f"<main><h1>Wrist</h1><p>{PAGE}</p></main>".encode(),
        "manual.pdf": pdf("The wrist fuse is rated 3 A, and it sits behind the cover of the hand."),
    }
    command = [sys.executable, "-c", RUN, f"benchmarks.{name}", *ARGUMENTS[name].split()]
    variables = os.environ | {"PYTHONPATH": str(ROOT), "ASKBOOK_MAX_FILE_MB": "2"}
    ran = subprocess.run(command, cwd=write(tmp_path, files), env=variables, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert any(character.isdigit() for character in ran.stdout), "it printed no figure"


def test_the_example_books_small_talk_is_not_timed_as_a_question():
    questions = first_questions(EXAMPLE_QUESTIONS)
    assert len(questions) > 10
    assert "hi" not in questions

"""Figures with no key: how many are shown when asked for, and what 300 add to a publish.

python -m benchmarks.figures ../shared/books/economics-figures
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from askbook.models.figures import Origin
from askbook.publishing.pipeline import publish
from askbook.reading.figures.reducing import reduce_picture
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from askbook.settings import load_settings
from askbook.wiring import Wiring

FIGURES_A_PAGE = 10


def count_shown(folder: Path, home: Path) -> str:
    ports = Wiring(load_settings(home=home), generators=())
    publish(folder / "book", ports)
    assistant, shown = Assistant(ports), []
    for case in map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()):
        if case.get("form") == "figure":
            wanted = reduce_picture((folder / "book" / case["image"]).read_bytes(), Origin(), 400)
            urls = [
                one.figure.url for one in assistant.ask(AskRequest(question=case["question"])).citations if one.figure
            ]
            pictures = (assistant.figure(url.partition("?")[0].rpartition("/")[2]) for url in urls)
            shown.append(any(picture and picture.data == wanted for picture in pictures))
    return f"{sum(shown)} of {len(shown)}"


def write_book(source: Path, folder: Path, count: int, has_pictures: bool) -> Path:
    """A section of one paragraph for each figure, which is far less text than a textbook has."""
    texts = [text for page in sorted(source.rglob("*.md")) for text in page.read_text(encoding="utf-8").split("\n\n")]
    paragraphs = cycle(sorted((text for text in texts if text[:1].isalpha()), key=len, reverse=True)[:100])
    pictures = cycle(sorted(source.rglob("*.jpg")))
    folder.mkdir()
    for number in range(count):
        with (folder / f"{number // FIGURES_A_PAGE}.md").open("a", encoding="utf-8") as page:
            page.write(f"## Topic {number}\n\n{next(paragraphs)}\n\n![]({number}.jpg)\n\nFigure {number}: A graph.\n\n")
        if has_pictures:
            # Bytes after the end give each copy a hash of its own.
            (folder / f"{number}.jpg").write_bytes(next(pictures).read_bytes() + str(number).encode())
    return folder


def seconds_to_publish(book: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"ASKBOOK_HOME": f"{book}-home"}
    subprocess.run([sys.executable, "-m", "askbook", "ingest", book], env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=300)
    arguments = parser.parse_args()
    folder, count = arguments.folder, arguments.count
    with tempfile.TemporaryDirectory() as work:
        print("Shown when asked for:", count_shown(folder, Path(work, "home")))
        text, whole = (
            write_book(folder / "book", Path(work, str(pictures)), count, pictures) for pictures in (False, True)
        )
        for label, book in (("Text alone", text), (f"With {count} figures", whole), ("Unchanged", whole)):
            print(f"{label}: {seconds_to_publish(book):.1f} CPU seconds")


if __name__ == "__main__":
    main()

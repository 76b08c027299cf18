"""Time and memory as a page or a Word file grows tenfold: `python -m benchmarks.reading_growth`."""

import argparse
import io
import multiprocessing
import re
import resource
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import docx

from askbook.reading.book import read_book
from askbook.reading.formats.office.word import word_content
from askbook.reading.sources.files import MemoryFiles
from askbook.settings.reading import ReadingSettings

# Linear growth would be 1.
_TARGET = 1.5

_RUN = '<w:r><w:rPr><w:color w:val="333333"/></w:rPr><w:t>word </w:t></w:r>'
_CELL = f"<w:tc><w:p>{_RUN}</w:p></w:tc>"
# The markup around each shape, and the part that is repeated. Each invites a search of all the parts for every part.
_WORD_SHAPES = {
    "rows": ('<w:tbl><w:tblPr><w:tblStyle w:val="MediumShading1"/></w:tblPr>{}</w:tbl>', f"<w:tr>{_CELL * 2}</w:tr>"),
    "paragraphs in a cell": ("<w:tbl><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>", f"<w:p>{_RUN}</w:p>"),
    "runs in a paragraph": ("<w:p>{}</w:p>", _RUN),
    "joined paragraphs": ("{}<w:p/>", f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{_RUN}</w:p>"),
}
_WORD_PARTS = 800


def _cost(path: Path, times: int) -> tuple[float, float]:
    """CPU seconds, and MiB over the warm process's peak, to read the page with its content repeated."""
    settings = ReadingSettings(max_page_mb=1000)
    read_book(MemoryFiles({path.name: b"# Warm\n\n<p>up"}), settings)
    data = path.read_bytes()
    start, end = match.span(1) if (match := re.search(rb"<main>(.*)</main>", data, re.DOTALL)) else (0, len(data))
    before, began = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    book = read_book(MemoryFiles({path.name: data[:start] + data[start:end] * times + data[end:]}), settings)
    seconds = time.process_time() - began
    if not book.pages:
        raise RuntimeError(f"{path} was not read: {book.skipped}")
    units_in_mib = 1 << (20 if sys.platform == "darwin" else 10)
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / units_in_mib


def _in_fresh_process(path: Path, times: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, path, times).result()


def _word_seconds(body: str) -> float:
    """The least CPU time of three readings of a Word file with that body."""
    docx.Document().save(empty := io.BytesIO())
    with tempfile.NamedTemporaryFile() as file:
        with ZipFile(empty) as source, ZipFile(file, "w") as archive:
            for name in source.namelist():
                archive.writestr(name, source.read(name).replace(b"<w:body>", f"<w:body>{body}".encode()))
        file.flush()
        return min(timeit.repeat(lambda: word_content(file.name), timer=time.process_time, number=1, repeat=3))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="the folder that holds books/")
    parser.add_argument("--times", type=int, default=10, help="how many times the content is repeated")
    options = parser.parse_args()
    worst = 0.0
    for pattern in ("books/**/*.html", "questions/*/book/**/*.md"):
        paths = list(options.shared.glob(pattern))
        if not paths:
            parser.error(f"nothing matches {options.shared / pattern}")
        path = max(paths, key=lambda path: path.stat().st_size)
        small, large = _in_fresh_process(path, 1), _in_fresh_process(path, options.times)
        print(f"{path.name}, {path.stat().st_size / 1024:,.0f} KiB, and {options.times} times its content:")
        for unit, one, many in zip(("CPU s", "MiB"), small, large, strict=True):
            # A small page may fit in memory that the process has already.
            ratio = many / max(one, 1 if unit == "MiB" else 0.01)
            worst = max(worst, ratio / options.times)
            print(f"  {unit:<6}{one:>8.2f}{many:>9.2f}   x{ratio:.1f} (target: at most x{_TARGET * options.times:g})")
    for name, (frame, part) in _WORD_SHAPES.items():
        one, many = (_word_seconds(frame.format(part * _WORD_PARTS * times)) for times in (1, options.times))
        worst = max(worst, many / one / options.times)
        print(f"Word, {_WORD_PARTS} {name}: {one:.2f} and {many:.2f} CPU s, x{many / one:.1f}")
    return int(worst > _TARGET)


if __name__ == "__main__":
    sys.exit(main())

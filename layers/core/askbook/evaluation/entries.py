"""Reads the entries of a file of labelled data: YAML, CSV, JSON lines or JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import yaml

from askbook.errors import SourceError
from askbook.reading.sources.decoding import decode_text

# Where an entry stands in its file, and its fields.
Entries = Iterator[tuple[str, object]]

# A file that was pasted from a chat may still have its code fence. The lines stay, so that errors name the right one.
_PASTED_FENCE = re.compile(r"\A(\s*)(?:```|~~~)[`~]*[\w ]*(\n.*?)(?:^(?:```|~~~)[`~]*\s*)?\Z", re.DOTALL | re.MULTILINE)
_YAML_NULLS = ("null", "~")
# Spreadsheets may put a `sep=,` line, a title or empty rows above the header.
_CSV_HEADER = re.compile(r'^(?:.*[,;\t])?[" ]*(?:question|claim)[" ]*(?:[,;\t].*)?$', re.IGNORECASE | re.MULTILINE)


def file_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def entries_in(name: str, data: bytes) -> Entries:
    """The file's name gives its format."""
    reader = _READERS.get(PurePosixPath(name).suffix.lower())
    if reader is None:
        raise SourceError(f"{name} is of no known format. Its name must end in one of {', '.join(_READERS)}.")
    try:
        text = decode_text(data)
    except SourceError as error:
        raise SourceError(f"Cannot read {name}: {error}.") from None
    return reader(name, _PASTED_FENCE.sub(r"\1\2", text))


def _yaml_entries(name: str, text: str) -> Entries:
    # BaseLoader keeps every scalar as written, so `no` and `0.50` stay the words that an answer must hold.
    try:
        loader = yaml.BaseLoader(text)
        root = loader.get_single_node()
        if isinstance(root, yaml.MappingNode):
            root = next((value for key, value in root.value if key.value == "questions"), root)
        if root is not None and not isinstance(root, yaml.SequenceNode):
            raise SourceError(f"{name} is not a list. Begin each question with `- question:`.")
        for node in root.value if root else ():
            entry = loader.construct_object(node, deep=True)
            if isinstance(entry, dict):
                entry = {key: value for key, value in entry.items() if value not in _YAML_NULLS}
            yield f"line {node.start_mark.line + 1}", entry
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{name}, line {mark.line + 1}" if mark else name
        problem = getattr(error, "problem", "it cannot be parsed")
        raise SourceError(f"{where}: not valid YAML ({problem}). Put quotes round text with : ? or #.") from None


def _csv_entries(name: str, text: str) -> Entries:
    start = header.start() if (header := _CSV_HEADER.search(text)) else 0
    skipped, table = text.count("\n", 0, start), text[start:]
    # Spreadsheets in much of Europe write semicolons.
    delimiter = max(",;\t", key=table.partition("\n")[0].count)
    rows = csv.DictReader(io.StringIO(table), delimiter=delimiter, strict=True, skipinitialspace=True)
    if text.strip() and not header:
        raise SourceError(f"{name}, line 1: no `question` column. A CSV needs a header row that names it.")
    try:
        for row in rows:
            if any(row.pop(None, ())):
                raise csv.Error("more cells than the header has")
            if any(cell and cell.strip() for cell in row.values()):
                yield f"line {skipped + rows.line_num}", row
    except csv.Error as error:
        where = f"{name}, line {skipped + rows.reader.line_num}"
        raise SourceError(f"{where}: not valid CSV ({error}). Put quotes round a cell with '{delimiter}'.") from None


def _jsonl_entries(name: str, text: str) -> Entries:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {number}", _json(f"{name}, line {number}", line, "Write one object on each line.")


def _json_entries(name: str, text: str) -> Entries:
    remedy = "Write a list of objects, or name the file .jsonl."
    entries = _json(name, text, remedy)
    if not isinstance(entries, list):
        raise SourceError(f"{name} is not a list. {remedy}")
    return ((f"entry {number}", entry) for number, entry in enumerate(entries, 1))


def _json(where: str, text: str, remedy: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{where}: not valid JSON ({getattr(error, 'msg', 'too large')}). {remedy}") from None


_READERS: dict[str, Callable[[str, str], Entries]] = {
    ".yaml": _yaml_entries,
    ".yml": _yaml_entries,
    ".csv": _csv_entries,
    ".jsonl": _jsonl_entries,
    ".json": _json_entries,
}

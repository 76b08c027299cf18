"""Reads a question file: YAML, CSV, JSON lines or JSON."""

import codecs
import csv
import difflib
import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import yaml
from pydantic import ValidationError

from askbook.errors import SourceError
from askbook.evaluation.cases import Case
from askbook.models.gate import QUESTION_FILES

# Where an entry stands in its file, and its fields.
Entries = Iterator[tuple[str, object]]

_FIELDS = (*Case.model_fields, "must_contain", "expected_pages")
_REMARKS = ("note", "notes", "comment", "style")
_YAML_NULLS = ("null", "~")

logger = logging.getLogger(__name__)


def read_questions(path: Path) -> tuple[Case, ...]:
    """The questions in a file, or in the question file of a book's folder."""
    if path.is_dir():
        path = next((path / name for name in QUESTION_FILES if (path / name).is_file()), path / QUESTION_FILES[0])
    try:
        return parse_questions(str(path), path.read_bytes())
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Give the path of a question file.") from None


def parse_questions(name: str, data: bytes) -> tuple[Case, ...]:
    """The questions in a file's bytes. Its name gives the format."""
    reader = _READERS.get(PurePosixPath(name).suffix.lower())
    if reader is None:
        raise SourceError(f"{name} is not a question file. Its name must end in one of {', '.join(_READERS)}.")
    entries = [(place, _fields(f"{name}, {place}", entry)) for place, entry in reader(name, _decode(name, data))]
    if not entries:
        raise SourceError(f"{name} holds no questions. Add some, or delete the file.")
    cases = tuple(_case(f"{name}, {place}", {"id": place, **fields}) for place, fields in entries)
    if unknown := sorted({key for _, fields in entries for key in fields}.difference(_FIELDS, _REMARKS)):
        logger.warning("%s: ignored %r. The fields are %s.", name, unknown, ", ".join(Case.model_fields))
    return cases


def _decode(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise SourceError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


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
    # Spreadsheets in much of Europe write semicolons.
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for row in rows:
            if any(row.pop(None, ())):
                raise csv.Error("more cells than the header has")
            if any(cell and cell.strip() for cell in row.values()):
                yield f"line {rows.line_num}", row
    except csv.Error as error:
        raise SourceError(
            f"{name}, line {rows.reader.line_num}: not valid CSV ({error}). Put quotes round a cell with '{delimiter}'."
        ) from None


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


def _fields(where: str, entry: object) -> dict[str, object]:
    """The entry's filled fields, with "Out of scope" spelled `out_of_scope`."""
    if isinstance(entry, str):
        return {"question": entry}
    if not isinstance(entry, dict):
        raise SourceError(f"{where}: this is not a question. Give it a `question` field.")
    fields = {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in entry.items()}
    for key in fields:
        if key not in _FIELDS and (meant := difflib.get_close_matches(key, _FIELDS, 1, 0.8)):
            raise SourceError(f"{where}: there is no field `{key}`. Did you mean `{meant[0]}`?")
    return {key: value for key, value in fields.items() if value is not None and value != ""}


def _case(where: str, fields: dict[str, object]) -> Case:
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field = f"`{fault['loc'][0]}`: " if fault["loc"] else ""
        problem = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing":
            raise SourceError(f"{where}: no `question`. Each entry needs one, and a CSV a header row.") from None
        raise SourceError(f"{where}: {field}{problem}. Correct the entry.") from None

"""Reads and writes files of labelled questions or claims: YAML, CSV, JSON lines or JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from askbook.errors import SourceError
from askbook.models.prompts import Json
from askbook.reading.sources.decoding import decode_text

# Where an entry stands in its file, and its fields.
Entries = Iterator[tuple[str, object]]
Written = list[dict[str, str]]
Labelled = TypeVar("Labelled", bound=BaseModel)

# A file that was pasted from a chat may still have its code fence. The lines stay, so that errors name the right one.
_PASTED_FENCE = re.compile(r"\A(\s*)(?:```|~~~)[`~]*[\w ]*(\n.*?)(?:^(?:```|~~~)[`~]*\s*)?\Z", re.DOTALL | re.MULTILINE)
_YAML_NULLS = ("null", "~")
# Spreadsheets may put a `sep=,` line, a title or empty rows above the header.
_CSV_HEADER = re.compile(r'^(?:.*[,;\t])?[" ]*(?:question|claim)[" ]*(?:[,;\t].*)?$', re.IGNORECASE | re.MULTILINE)


class FileFormat(NamedTuple):
    read: Callable[[str, str], Entries]
    write: Callable[[Written], str]


def file_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def entries_in(name: str, data: bytes, noun: str) -> list[tuple[str, Json]]:
    """Each entry's place in the file, and its fields, with "Out of scope" spelled `out_of_scope`.

    The file's name gives its format. `noun` is the main field, and an entry that is only a text gives that one.
    """
    read, entries = format_of(name).read, []
    try:
        text = decode_text(data)
    except SourceError as error:
        raise SourceError(f"Cannot read {name}: {error}.") from None
    for place, entry in read(name, _PASTED_FENCE.sub(r"\1\2", text)):
        if not isinstance(fields := {noun: entry} if isinstance(entry, str) else entry, dict):
            raise SourceError(f"{name}, {place}: this is not a {noun}. Give it a `{noun}` field.")
        entries.append((place, {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in fields.items()}))
    if not entries:
        raise SourceError(f"{name} holds no {noun}s. Add some, or delete the file.")
    return entries


def validated(kind: type[Labelled], name: str, place: str, fields: Json) -> Labelled:
    """An empty field counts as absent, and an entry with no `id` is named by its place."""
    try:
        return kind.model_validate({"id": place} | {key: one for key, one in fields.items() if one not in (None, "")})
    except ValidationError as error:
        fault = error.errors()[0]
        field = f"`{fault['loc'][0]}`: " if fault["loc"] else ""
        problem = fault["msg"].removeprefix("Value error, ")
        raise SourceError(f"{name}, {place}: {field}{problem}. Correct the entry.") from None


def format_of(name: str) -> FileFormat:
    if (suffix := PurePosixPath(name).suffix.lower()) not in _FORMATS:
        raise SourceError(f"{name} is of no known format. Its name must end in one of {', '.join(_FORMATS)}.")
    return _FORMATS[suffix]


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


def _as_yaml(entries: Written) -> str:
    return yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=120)


def _as_csv(entries: Written) -> str:
    """An apostrophe keeps a spreadsheet from running a reader's question as a formula."""
    text = io.StringIO()
    rows = csv.DictWriter(text, dict.fromkeys(name for entry in entries for name in entry))
    rows.writeheader()
    for entry in entries:
        rows.writerow({name: "'" * cell.startswith(tuple("=+-@\t\r")) + cell for name, cell in entry.items()})
    return "\ufeff" + text.getvalue()


def _as_jsonl(entries: Written) -> str:
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


_FORMATS = {
    ".yaml": FileFormat(_yaml_entries, _as_yaml),
    ".yml": FileFormat(_yaml_entries, _as_yaml),
    ".csv": FileFormat(_csv_entries, _as_csv),
    ".jsonl": FileFormat(_jsonl_entries, _as_jsonl),
    ".json": FileFormat(_json_entries, partial(json.dumps, ensure_ascii=False, indent=2)),
}

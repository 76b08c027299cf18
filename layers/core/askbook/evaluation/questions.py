"""Reads a question file."""

import difflib
import logging
import re
from pathlib import Path

from pydantic import ValidationError

from askbook.errors import SourceError
from askbook.evaluation.cases import Case
from askbook.evaluation.entries import entries_in, file_bytes
from askbook.models.gate import QUESTION_FILES

_FIELDS = tuple(Case.model_fields)
_REMARKS = ("note", "notes", "comment", "style")

logger = logging.getLogger(__name__)


def read_questions(path: Path) -> tuple[Case, ...]:
    """The questions in a file, or in the question file of a book's folder."""
    if path.is_dir():
        path = next((path / name for name in QUESTION_FILES if (path / name).is_file()), path / QUESTION_FILES[0])
    return parse_questions(str(path), file_bytes(path))


def parse_questions(name: str, data: bytes) -> tuple[Case, ...]:
    """The questions in a file's bytes. Its name gives the format."""
    entries = [(place, _fields(f"{name}, {place}", entry)) for place, entry in entries_in(name, data)]
    if not entries:
        raise SourceError(f"{name} holds no questions. Add some, or delete the file.")
    cases = tuple(_case(f"{name}, {place}", {"id": place, **fields}) for place, fields in entries)
    if unknown := sorted({key for _, fields in entries for key in fields}.difference(_FIELDS, _REMARKS)):
        logger.warning("%s: ignored %r. The fields are %s.", name, unknown, ", ".join(Case.model_fields))
    return cases


def _fields(where: str, entry: object) -> dict[str, object]:
    """The entry's filled fields, with "Out of scope" spelled `out_of_scope`."""
    if isinstance(entry, str):
        return {"question": entry}
    if not isinstance(entry, dict):
        raise SourceError(f"{where}: this is not a question. Give it a `question` field.")
    fields = {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in entry.items()}
    for key in fields:
        meant = difflib.get_close_matches(key, _FIELDS, 1, 0.8)
        if meant and meant[0] not in fields:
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
            raise SourceError(f"{where}: no `question`. Each entry needs one.") from None
        raise SourceError(f"{where}: {field}{problem}. Correct the entry.") from None

"""The lines that askbook itself says to a reader, in each language that the widget has."""

import json
from functools import cache
from pathlib import Path

from askbook.languages.detection import other_language
from askbook.languages.lexicon import Lexicon


def notice(key: str, language: str, **fields: object) -> str:
    """The line of `notices.json` with that key, in English if the language has none."""
    lines = _notices()[key]
    return lines.get(language, lines["en"]).format(**fields)


def reader_language(question: str, lexicon: Lexicon) -> str:
    """The book's language, unless the question is plainly in another."""
    return other_language(question, lexicon) or lexicon.language


@cache
def _notices() -> dict[str, dict[str, str]]:
    notices: dict[str, dict[str, str]] = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    return notices

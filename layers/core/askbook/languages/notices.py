"""The lines that askbook itself says to a reader, in each language that the widget has."""

import json
from functools import cache
from pathlib import Path

from askbook.languages.detection import other_language
from askbook.languages.language import language_for
from askbook.languages.lexicon import Lexicon


def notice(key: str, language: str, **fields: object) -> str:
    """The line of `notices.json` with that key, in English if the language has none."""
    lines = _notices()[key]
    return lines.get(language, lines["en"]).format(**fields)


def reader_language(question: str, lexicon: Lexicon) -> str:
    """The book's language, unless the question is plainly in another."""
    return other_language(question, lexicon) or lexicon.language


def language_notice(question: str, lexicon: Lexicon) -> str | None:
    """Says which language to ask in, or None if the question is in the book's.

    A short question's language may be guessed wrong, so the line is in English first and then in that language.
    """
    asked_in = other_language(question, lexicon)
    if asked_in is None:
        return None
    book = language_for(lexicon.language)
    name = language_for("en").names.get(book.code, f"the book's language ({book.code})")
    local = next((known for known in (language_for(asked_in), book) if known.ask_in and book.code in known.names), book)
    lines = [f"This book can only be searched in {name}. Please ask in {name}."]
    if local.ask_in:
        lines.append(local.ask_in.format(local.names[book.code]))
    return " ".join(lines)


@cache
def _notices() -> dict[str, dict[str, str]]:
    notices: dict[str, dict[str, str]] = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    return notices

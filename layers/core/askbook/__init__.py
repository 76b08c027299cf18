"""Answers questions from a book, with each claim linked to the sentence it came from.

The names in `__all__` are the public interface. Everything else in the package may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askbook.errors import AskbookError
    from askbook.library import ask, publish, search
    from askbook.models.answers import NOT_FOUND, Answer, SearchResult
    from askbook.publishing.history import Report
    from askbook.settings import Settings

__all__ = ["NOT_FOUND", "Answer", "AskbookError", "Report", "SearchResult", "Settings", "ask", "publish", "search"]

# Imported on first use, so that the command line and each Lambda function load only what they need.
_HOMES = {
    "NOT_FOUND": "models.answers",
    "Answer": "models.answers",
    "AskbookError": "errors",
    "Report": "publishing.history",
    "SearchResult": "models.answers",
    "Settings": "settings",
    "ask": "library",
    "publish": "library",
    "search": "library",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'askbook' has no attribute {name!r}")
    return getattr(import_module(f"askbook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

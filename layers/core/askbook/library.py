"""askbook as Python functions. Without `settings`, each reads the environment as the command line does."""

from collections import deque
from collections.abc import Mapping, Sequence
from os import PathLike

from askbook.evaluation.gate import check_edition
from askbook.models.answers import Answer, Mode, SearchResult, TaskName
from askbook.publishing import pipeline
from askbook.publishing.history import Report
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest, SearchRequest, checked
from askbook.settings import Settings, load_settings
from askbook.wiring import Wiring


class _Installation:
    def __init__(self, ports: Wiring) -> None:
        self.ports = ports
        self.assistant = Assistant(ports)


_recent: deque[_Installation] = deque(maxlen=4)


def publish(
    source: str | PathLike[str],
    *,
    book: str | None = None,
    config: str | PathLike[str] | None = None,
    base_url: str | None = None,
    force: bool = False,
    reveal: bool = False,
    settings: Settings | None = None,
) -> Report:
    """Make a folder, file, zip, site or sitemap the live edition. A refusal raises and changes nothing.

    `book` is the id to publish it under. `config` is a file to use in place of the source's askbook.toml.
    `force` lets live text be lost, and `reveal` lets hidden text be seen.
    """
    installation = _installation(settings)
    report = pipeline.publish(
        source,
        installation.ports,
        book=book,
        config=config,
        base_url=base_url,
        force=force,
        reveal=reveal,
        gate=check_edition,
    )
    # An assistant may go on with the edition it has for a few seconds, which would surprise the caller.
    installation.assistant = Assistant(installation.ports)
    return report


def ask(
    question: str,
    *,
    session_id: str | None = None,
    selected_text: str | None = None,
    page_url: str | None = None,
    mode: Mode = "direct",
    task: TaskName | None = None,
    book: str | None = None,
    scope: Mapping[str, object] | None = None,
    settings: Settings | None = None,
) -> Answer:
    """Answer from the live edition. Pass an answer's `session_id` to ask a follow-up.

    `scope` is `{"within": [page or folder, ...]}`, `{"up_to": page}` or both.
    """
    context = {"session_id": session_id, "selected_text": selected_text, "page_url": page_url}
    request = checked(AskRequest, question=question, mode=mode, task=task, book=book, scope=scope, **context)
    return _installation(settings).assistant.ask(request)


def search(
    query: str,
    *,
    k: int = 5,
    history: Sequence[str] = (),
    page_url: str | None = None,
    book: str | None = None,
    scope: Mapping[str, object] | None = None,
    settings: Settings | None = None,
) -> SearchResult:
    """The `k` best passages. `history` is the earlier questions, oldest first."""
    request = checked(SearchRequest, query=query, k=k, history=history, page_url=page_url, book=book, scope=scope)
    return _installation(settings).assistant.search(request)


def _installation(settings: Settings | None) -> _Installation:
    """Models and indexes stay loaded for as long as the settings stay the same."""
    chosen = settings or load_settings()
    chosen = chosen.model_copy(update={"home": chosen.home.expanduser().resolve()})
    known = next((known for known in list(_recent) if known.ports.settings == chosen), None)
    if known is None:
        _recent.append(known := _Installation(Wiring(chosen)))
    return known

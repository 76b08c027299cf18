"""What may be used to answer one question, and how its progress is told to a listener."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from askbook.answering.citations import Supported, cited_draft, related_sections
from askbook.models.answers import Draft, Result
from askbook.models.book import Chunk
from askbook.models.config import BookConfig
from askbook.models.events import ClaimEvent, Listener, SourcesEvent
from askbook.models.figures import Picture
from askbook.models.verdicts import Verifier
from askbook.ports import Generator
from askbook.retrieval.retriever import Retriever
from askbook.settings.providers import PROMPT_CHARACTERS

Remember = Callable[[str, Callable[[], Result]], Result]


def make_afresh(key: str, make: Callable[[], Result]) -> Result:
    return make()


class Delivery:
    """Tells a listener which sections are being read, and then each claim once it is checked."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self._has_sent_sources = False
        self._sent: list[ClaimEvent] = []

    @property
    def is_streaming(self) -> bool:
        return self._listener is not None

    def send_sources(self, chunks: Sequence[Chunk]) -> None:
        if self._listener and chunks:
            self._listener(SourcesEvent(sources=related_sections(chunks)))
            self._has_sent_sources = True

    def send_claims(self, so_far: Sequence[Supported]) -> None:
        if self._listener and so_far:
            self.finish(cited_draft("answered", so_far))

    def finish(self, draft: Draft) -> None:
        """Send what is still unsent, so that a quoted or cached answer has the same events as a written one."""
        if not self._listener:
            return
        if not self._has_sent_sources:
            self._listener(SourcesEvent(sources=related_sections(draft.citations)))
            self._has_sent_sources = True
        events = [
            ClaimEvent(claim=claim, citations=tuple(cited for cited in draft.citations if cited.n in claim.citations))
            for claim in draft.claims
        ]
        # If the claims already sent were withdrawn, send no more: their citation numbers would clash. The client
        # replaces them all with the final answer.
        if events[: len(self._sent)] == self._sent:
            for event in events[len(self._sent) :]:
                self._listener(event)
                self._sent.append(event)


@dataclass(frozen=True)
class Toolkit:
    """Plain ports, which give a result or raise a ServiceError. Limits, retries and cost are in their wrappers.

    The retriever holds only what is in the reader's scope. Claims are checked by the `judge` or by the
    local `verifier`, never both. `remember(key, make)` gives the result that was made under that key for this edition
    and scope, or else makes it and keeps it. `picture(name)` gives a figure's bytes, if they can be had.
    """

    retriever: Retriever
    generator: Generator | None
    refusal_threshold: float | None
    seconds_left: Callable[[], float]
    judge: Generator | None = None
    verifier: Verifier | None = None
    config: BookConfig = field(default_factory=BookConfig)
    prompt_characters: int = PROMPT_CHARACTERS
    delivery: Delivery = field(default_factory=Delivery)
    remember: Remember = make_afresh
    picture: Callable[[str], Picture | None] = lambda name: None

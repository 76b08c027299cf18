"""The ports as one request sees them. Each call is counted and timed, and a failure is recorded."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from askbook.answering.toolkit import Toolkit
from askbook.errors import AskbookError, BadReply, QuotaSpent, RateLimited, Rejected, ServiceError
from askbook.models.answers import Degraded
from askbook.models.book import Chunk
from askbook.models.prompts import OnText, Prompt, Reply
from askbook.models.vectors import Embedded, Hit, InputType, Ranges, Reranked, Search
from askbook.models.verdicts import Hypothesis, Verdict, Verifier
from askbook.ports import TIMEOUT, Embedder, Generator, IndexReader, Model, Price, Reranker
from askbook.quotas import MINUTE, Step, is_paid
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.retriever import Retriever
from askbook.serving.context import COOLDOWN, WAITING, RequestContext, TimedOut
from askbook.serving.limits import Allowance, NotCalled
from askbook.serving.live import OpenEdition
from askbook.serving.scope import View
from askbook.settings import Settings

T = TypeVar("T")

# A quota for a day or a month is worth asking about far less often than an outage.
_COOLDOWN_FOR_A_SPENT_QUOTA = 300


class Guard:
    """Every model call of one request goes through it. With no `allowance` nothing is counted."""

    def __init__(self, settings: Settings, context: RequestContext, allowance: Allowance | None) -> None:
        self._settings, self.context, self._allowance = settings, context, allowance
        self._results: dict[Hashable, Any] = {}

    def call(self, step: Step, model: Model, work: Callable[[float], T], amount: int = 1) -> T:
        """Run `work` with its timeout, or raise an AskbookError that says why there is no result."""
        self.context.stop_if_cancelled()
        seconds, service = self._seconds_for(step, model), f"{model.provider} {step}"
        if not is_paid(model):
            return self.context.compute(step, model.name, partial(work, seconds), seconds)

        def count() -> None:
            if self._allowance:
                self._allowance.take(step, model, amount)

        # Count first, or a reader with no budget would take the one trial after a cooldown and call nothing.
        if not (is_cooling_down := self.context.breakers.is_cooling_down(service)):
            count()
            seconds = self._seconds_for(step, model)  # Counting may have been slow.
        if is_cooling_down or not self.context.breakers.admits(service):
            raise NotCalled(f"{model.name} has been failing, so it is left alone for now. Run `askbook doctor`.")
        try:
            with self.context.timing(step):
                result = self.context.attempt(f"model {model.name}", work, seconds, before_retry=count)
        except AskbookError as error:
            self._learn(step, service, error)
            raise
        self.context.breakers.succeeded(service)
        return result

    def call_or_skip(self, part: Degraded, step: Step, model: Model, work: Callable[[float], T], amount: int = 1) -> T:
        """A `part` that has failed once is `degraded`, and is not called again in this request."""
        if part in self.context.degraded:
            raise NotCalled(f"The {part} is skipped in this request.")
        try:
            return self.call(step, model, work, amount)
        except AskbookError as error:
            self.context.skip(part, error)
            raise ServiceError(str(error)) from error

    def once(self, asked: Hashable, call: Callable[[], T]) -> T:
        """A request may search for the same words twice, as when it falls back on quotes, and should pay once."""
        if asked not in self._results:
            self._results[asked] = call()
        return cast(T, self._results[asked])

    def charge(self, model: Model, input_tokens: int, output_tokens: int = 0) -> None:
        if is_paid(model):
            price = Price(*self._settings.prices.get(model.name, model.price))
            self.context.usage.add(price, input_tokens, output_tokens)

    def _seconds_for(self, step: Step, model: Model) -> float:
        left = self.context.left_for_models()
        if left < self.context.quick_call / 10:
            raise NotCalled(f"No time was left for {model.name}. See ASKBOOK_REQUEST_DEADLINE.")
        if step == "generate":
            return min(left, self._settings.model_timeout)
        # A local model may have a queue, but must leave time for the steps after it.
        return min(left, self.context.quick_call) if is_paid(model) else left * 0.75

    def _learn(self, step: Step, service: str, error: AskbookError) -> None:
        breakers = self.context.breakers
        if isinstance(error, QuotaSpent):
            breakers.cool_down(service, _COOLDOWN_FOR_A_SPENT_QUOTA)
        elif isinstance(error, RateLimited):
            breakers.cool_down(service, min(error.retry_after or COOLDOWN, MINUTE))
        elif isinstance(error, BadReply) and step == "generate":
            # The question may be what was blocked, and one reader must not turn the model off for the rest.
            breakers.succeeded(service)
        else:
            breakers.failed(service)


def make_toolkit(book: OpenEdition, view: View, guard: Guard) -> Toolkit:
    """What answering may use: the view's part of the book, and the ports behind the guard."""
    ports, settings = book.ports, book.ports.settings
    reranker, generators = ports.reranker, ports.generators
    retriever = Retriever(
        BookIndex(TimedIndex(ports.index, guard.context), book.edition, view.within, view.shortened),
        book.lexicon,
        GuardedEmbedder(ports.embedder, guard, book.edition.dimensions),
        GuardedReranker(reranker, guard) if reranker else None,
        outline=view.outline,
        exercises=view.exercises,
    )
    generator = GuardedGenerator(list(generators), guard) if generators else None
    local = TimedVerifier(ports.verifier, guard.context) if generator and ports.verifier else None
    return Toolkit(
        retriever,
        generator,
        settings.refusal_threshold,
        guard.context.left_for_models,
        judge=generator.as_judge() if generator and not local and settings.verifier != "off" else None,
        verifier=local,
        config=book.config.model_copy(update={"starters": view.starters}),
        prompt_characters=settings.prompt_characters,
        picture=lambda name: guard.context.optional("figure", partial(book.stored_picture, guard.context, name)),
    )


class GuardedEmbedder:
    def __init__(self, model: Embedder, guard: Guard, dimensions: int) -> None:
        self.provider, self.name, self.price, self.scale = model.provider, model.name, model.price, model.scale
        self._model, self._guard, self._dimensions = model, guard, dimensions

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        def work(seconds: float) -> Embedded:
            embedded = self._model.embed(texts, input_type, seconds)
            self._guard.charge(self, embedded.tokens)
            if [len(vector) for vector in embedded.vectors] != [self._dimensions] * len(texts):
                raise BadReply(
                    f"{self.name} did not give each query a vector of the edition's {self._dimensions} "
                    "dimensions. If the model has changed, publish the book again."
                )
            return embedded

        call = partial(self._guard.call_or_skip, "embedder", "embed", self, work, len(texts))
        return self._guard.once((self, input_type, *texts), call)


class GuardedReranker:
    def __init__(self, model: Reranker, guard: Guard) -> None:
        self.provider, self.name, self.price, self.scale = model.provider, model.name, model.price, model.scale
        self._model, self._guard = model, guard

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked:
        def work(seconds: float) -> Reranked:
            reranked = self._model.rerank(query, documents, seconds)
            self._guard.charge(self, reranked.tokens)
            self._guard.context.usage.cost += reranked.fee
            return reranked

        call = partial(self._guard.call_or_skip, "reranker", "rerank", self, work)
        return self._guard.once((self, query, *documents), call)


class GuardedGenerator:
    """Uses the first of the models that has not failed in this request. `part` is what `degraded` calls it."""

    def __init__(self, models: list[Generator], guard: Guard, part: Degraded = "generator") -> None:
        self.provider, self.name, self.price = models[0].provider, models[0].name, models[0].price
        self._models, self._guard, self._context, self._part = models, guard, guard.context, part

    def as_judge(self) -> "GuardedGenerator":
        """The two share one list, so that neither waits for a model that has failed the other."""
        return GuardedGenerator(self._models, self._guard, "verifier")

    def generate(self, prompt: Prompt, timeout: float = TIMEOUT, on_text: OnText | None = None) -> Reply:
        if on_text is None:
            return self._first_reply(prompt, None)
        # `on_text` runs on this thread, so the time that it takes does not count against the model.
        texts: SimpleQueue[str | None] = SimpleQueue()
        reply = WAITING.submit(self._first_reply, prompt, texts.put)
        reply.add_done_callback(lambda _: texts.put(None))
        for text in iter(texts.get, None):
            on_text(text)
        return reply.result()

    def _first_reply(self, prompt: Prompt, on_text: OnText | None) -> Reply:
        while len(self._models) > 1:
            model = self._models[0]
            try:
                return self._guard.call("generate", model, partial(self._generate, model, prompt, on_text))
            except AskbookError as error:
                self._context.faults[model.provider] = error
                del self._models[0]
        work = partial(self._generate, self._models[0], prompt, on_text)
        return self._guard.call_or_skip(self._part, "generate", self._models[0], work)

    def _generate(self, model: Generator, prompt: Prompt, on_text: OnText | None, seconds: float) -> Reply:
        due = time.monotonic() + seconds

        def relay(text: str) -> None:
            if on_text is None or time.monotonic() > due:
                raise TimedOut(f"model {model.name}", seconds)  # The request has gone on without this call.
            self._context.stop_if_cancelled()
            on_text(text)

        try:
            reply = model.generate(prompt, seconds, relay) if on_text else model.generate(prompt, seconds)
        except ServiceError as error:
            # A model that takes no pictures refuses the request. Some local servers fail instead, and say why.
            is_refusal = type(error) is Rejected or "image" in str(error).lower()
            if not (prompt.pictures and is_refusal):
                raise
            return self._generate(model, replace(prompt, pictures=()), on_text, max(due - time.monotonic(), 0.001))
        self._guard.charge(model, reply.input_tokens, reply.output_tokens)
        self._context.exchanges.append((prompt, reply))
        return reply


class TimedVerifier:
    def __init__(self, verifier: Verifier, context: RequestContext) -> None:
        self.name = verifier.name
        self._verifier, self._context = verifier, context

    def check(self, checks: Sequence[Hypothesis], timeout: float) -> list[Verdict]:
        self._context.stop_if_cancelled()
        try:
            return self._context.compute("verify", self.name, partial(self._verifier.check, checks, timeout), timeout)
        except AskbookError as error:
            raise ServiceError(str(error)) from error


class TimedIndex:
    def __init__(self, index: IndexReader, context: RequestContext) -> None:
        self._index, self._read = index, context.read_index

    def search(self, collection: str, searches: Sequence[Search], timeout: float = 10) -> list[list[Hit]]:
        return self._read(partial(self._index.search, collection, searches))

    def in_order(
        self, collection: str, address: str | None, within: Ranges | None, limit: int, timeout: float = 10
    ) -> list[Chunk]:
        return self._read(partial(self._index.in_order, collection, address, within, limit))

    def fetch(self, collection: str, chunk_ids: Sequence[str], timeout: float = 10) -> list[Chunk]:
        return self._read(partial(self._index.fetch, collection, chunk_ids))

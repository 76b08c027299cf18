"""Shows the model the figures of the best passages. Each gets a span of its own, to cite for what is seen in it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from askbook.answering.citations import Quote, figure_quote
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.prompts import Spans
from askbook.models.book import Chunk
from askbook.models.prompts import Prompt

MOST_PICTURES = 2

_RULE = """

The attached pictures are the book's own, and are those of spans {spans}, in that order. What can be seen in one is \
as good as the book's text, and rests on that span. A value read off a graph is approximate. If no picture is \
attached, nothing is known of them but the spans' words."""


def show_figures(best: Sequence[Chunk], spans: Spans, toolkit: Toolkit) -> str:
    """The lines to add to the book's text. A figure may also be in the passage next to the best, which refers to it."""
    if toolkit.verifier:  # It reads only text, and would reject whatever the writer saw.
        return ""
    shown, lines = {chunk.position: chunk for chunk in spans.chunks}, []
    beside = [shown.get(chunk.position + step) for chunk in best[:1] for step in (1, -1)]
    near = [chunk for chunk in beside if chunk and chunk.path == best[0].path]
    for chunk in filter(None, (shown.get(one.position) for one in (*best[:3], *near, *best[3:]))):
        for figure in chunk.visible_figures:
            is_new = all(figure.name != _name_in(spans.quotes[number]) for number in spans.pictures)
            if is_new and len(spans.pictures) < MOST_PICTURES and (picture := toolkit.picture(figure.name)):
                number = len(spans.quotes) + 1
                spans.quotes[number], spans.pictures[number] = figure_quote(chunk, figure, spans.analyzer), picture
                lines.append(f"\n[{number}] (Picture) {' '.join(spans.quotes[number].text.split())}")
    return "\n\n## Pictures" + "".join(lines) if lines else ""


def with_pictures(prompt: Prompt, spans: Spans, numbers: Iterable[int] | None = None) -> Prompt:
    """With the pictures of those spans, or of all."""
    wanted = list(spans.pictures if numbers is None else numbers)
    if not wanted:
        return prompt
    rule = _RULE.format(spans=" and ".join(map(str, wanted)))
    return replace(prompt, system=prompt.system + rule, pictures=tuple(spans.pictures[number] for number in wanted))


def pictures_beside(cited: Iterable[int], spans: Spans) -> list[int]:
    """The spans of the pictures that are on a cited page."""
    paths = {spans.quotes[number].chunk.path for number in cited}
    return [number for number in spans.pictures if spans.quotes[number].chunk.path in paths]


def has_picture(cited: Iterable[int], spans: Spans) -> bool:
    """Whether a cited passage has a picture that was shown."""
    pictured = {spans.quotes[number].chunk for number in spans.pictures}
    return any(spans.quotes[number].chunk in pictured for number in cited)


def _name_in(quote: Quote) -> str:
    return quote.figure.name if quote.figure else ""

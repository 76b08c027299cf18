"""Gives out a figure only while the words that it goes with may be shown."""

from datetime import UTC, datetime
from functools import partial

from askbook.models.figures import Figure, Picture, figure_key
from askbook.serving.context import RequestContext
from askbook.serving.live import OpenEdition

_MOST_PLACES = 100


def visible_picture(
    live: OpenEdition, name: str, context: RequestContext, now: datetime | None = None
) -> Picture | None:
    """None both for a figure that is hidden and for one that does not exist, so that the reply tells nothing."""
    find = partial(live.ports.index.at_address, live.edition.collection, Figure(name=name).address, _MOST_PLACES)
    chunks = context.read_index(find)
    divided = live.contents.visibility.divide(chunks, now or datetime.now(UTC))
    for chunk, (_, shown, _) in zip(chunks, divided, strict=True):
        if any(figure.name == name and figure.end <= len(shown) for figure in chunk.figures):
            return stored_picture(live, name, context)
    return None


def stored_picture(live: OpenEdition, name: str, context: RequestContext) -> Picture | None:
    data = context.start("store of files", partial(live.ports.blobs.get, figure_key(live.edition.id, name)))()
    return Picture(data=data) if data else None

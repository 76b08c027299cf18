"""Reduces and stores the pictures of a file that has been read, and names those that are left out."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from askbook.errors import SourceError
from askbook.models.book import Block, LeftOut
from askbook.models.figures import Origin
from askbook.reading.figures.finding import Finder, PictureFetcher
from askbook.reading.formats.isolation import isolated
from askbook.reading.plan import ParsedPage

# Threads hide the wait for a site or a bucket.
_THREADS = 4
_DRAWN_AT_ONCE = 50
_MOST_NAMED = 10
_NO_TIME = "picture that there was no time to read (split the file)"

# A stored picture's name, an empty one for an icon, or why it was left out.
NameOrFault = str | SourceError


@dataclass(frozen=True)
class PictureStore:
    """`known` holds the names of the pictures that are stored already, which are not reduced again."""

    put: Callable[[str, bytes], None]
    known: set[str]
    download: PictureFetcher | None = None
    out_of_time: Callable[[], bool] = lambda: False


def with_stored_figures(page: ParsedPage, finder: Finder, store: PictureStore | None, max_mib: int) -> ParsedPage:
    """With no `store`, the page loses its figures."""
    origins = list(dict.fromkeys(filter(None, (figure.origin for block in page.blocks for figure in block.figures))))
    if not origins:
        return page
    if store is None:
        outcomes: list[NameOrFault] = [""] * len(origins)
    elif page.format == "pdf":
        groups = (origins[start : start + _DRAWN_AT_ONCE] for start in range(0, len(origins), _DRAWN_AT_ONCE))
        outcomes = [outcome for group in groups for outcome in _keep_drawn(group, finder.data, store, max_mib)]
    else:
        with ThreadPoolExecutor(_THREADS) as threads:
            outcomes = list(threads.map(partial(_keep, page.path, finder, store, max_mib), origins))
    found = dict(zip(origins, outcomes, strict=True))
    blocks = tuple(_named(block, found) if block.figures else block for block in page.blocks)
    return page.model_copy(update={"blocks": blocks, "left_out": (*page.left_out, *_left_out(found))})


def _keep(page: str, finder: Finder, store: PictureStore, max_mib: int, origin: Origin) -> NameOrFault:
    """The name is a hash of the original, so that a picture that has not changed is never decoded again."""
    if store.out_of_time():
        return SourceError(_NO_TIME)
    try:
        data = finder.find(origin.source, page)
        if (name := _name_of(data, repr((origin.crop, origin.covers)))) in store.known:
            return name
        from askbook.reading.figures.reducing import reduce_picture  # Slow to import, and many books have no picture.

        reduced = reduce_picture(data, origin, max_mib)
    except SourceError as error:
        return error
    return _put(store, reduced, name) if reduced else ""


def _keep_drawn(origins: Sequence[Origin], pdf: bytes, store: PictureStore, max_mib: int) -> list[NameOrFault]:
    from askbook.reading.formats.pdf.pictures import draw_areas  # As slow to import.

    if store.out_of_time():
        return [SourceError(_NO_TIME)] * len(origins)
    try:
        drawn = isolated(partial(draw_areas, origins=origins), pdf, max_mib)
    except SourceError:
        if len(origins) == 1:
            return [SourceError("picture that cannot be drawn (export the PDF again, or raise ASKBOOK_MAX_PARSER_MB)")]
        halves = origins[: len(origins) // 2], origins[len(origins) // 2 :]
        return [outcome for half in halves for outcome in _keep_drawn(half, pdf, store, max_mib)]
    with ThreadPoolExecutor(_THREADS) as threads:
        return list(threads.map(lambda data: _put(store, data, _name_of(data)) if data else "", drawn))


def _name_of(data: bytes, shown: str = "") -> str:
    digest = hashlib.sha256(data)
    digest.update(shown.encode())
    return digest.hexdigest()[:32]


def _put(store: PictureStore, data: bytes, name: str) -> str:
    if name not in store.known:
        store.put(name, data)
        store.known.add(name)
    return name


def _named(block: Block, outcomes: dict[Origin, NameOrFault]) -> Block:
    names = ((figure, figure.origin and outcomes[figure.origin]) for figure in block.figures)
    kept = {name: figure for figure, name in names if name and isinstance(name, str)}
    figures = tuple(figure.model_copy(update={"name": name, "origin": None}) for name, figure in kept.items())
    return block.model_copy(update={"figures": figures})


def _left_out(outcomes: dict[Origin, NameOrFault]) -> Iterator[LeftOut]:
    places = defaultdict(list)
    for origin, outcome in outcomes.items():
        if isinstance(outcome, SourceError):
            source = "embedded" if origin.source.startswith(("data:", "bytes:")) else origin.source[:200]
            places[str(outcome)].append(f"page {origin.page}" if origin.page else source)
    for what, names in places.items():
        yield LeftOut(what=what, count=len(names), where=", ".join(names[:_MOST_NAMED]))

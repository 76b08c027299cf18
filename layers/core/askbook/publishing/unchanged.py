"""Recognises a local source that has not changed, so that publishing it again need not read its pages."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from askbook.editions import stored
from askbook.editions.integrity import is_intact
from askbook.editions.pointer import live_edition
from askbook.errors import EditionError
from askbook.models.editions import Edition, edition_prefix
from askbook.ports import Blobs, Ports
from askbook.publishing.runs.history import Notes
from askbook.publishing.runs.run import Request, Run


class _Reading(Notes):
    """What reading a source gave besides the edition. `source_version` covers all that went into it."""

    source_version: str


def source_version(digests: dict[str, str], request: Request, ports: Ports) -> str:
    """A digest of the files, the request, the settings and askbook's own code."""
    given = request.model_dump_json(include={"base_url", "config"})
    settings = ports.settings.model_dump_json(exclude={"book", "home"})
    return hashlib.sha256(json.dumps([digests, given, settings, _code_version()]).encode()).hexdigest()


def save_reading(blobs: Blobs, run: Run, notes: Notes) -> None:
    stored.save(blobs, _key(run.id), [_Reading(**dict(notes), source_version=run.source_version)])


def keep_reading(blobs: Blobs, run: Run, live: Edition) -> None:
    """Changed files gave the same edition. Record them as its source, so that the next publish can skip them."""
    if data := blobs.get(_key(run.id)):
        blobs.put(_key(live.id), data)


def reading_of(blobs: Blobs, edition: Edition) -> Notes:
    return stored.load(blobs, _key(edition.id), Notes)


def if_unchanged(ports: Ports, version: str) -> tuple[Edition, Notes] | None:
    """The live edition and the notes on reading it, if a publish would only make it again."""
    live = live_edition(ports.state)
    with suppress(EditionError):
        reading = live and stored.load(ports.blobs, _key(live.id), _Reading)
        if live and reading and reading.source_version == version:
            embedder = ports.for_language(live.language, live.multilingual).embedder_name
            if embedder == live.embedder and is_intact(ports, live):
                return live, Notes(skipped=reading.skipped, left_out=reading.left_out, warnings=reading.warnings)
    return None


def _key(edition: str) -> str:
    return f"{edition_prefix(edition)}reading.json.gz"


@cache
def _code_version() -> str:
    """A digest of askbook's source: an upgrade may read the same files differently, and keep its version number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).hexdigest()

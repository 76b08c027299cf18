"""Whether an edition's index and files are all there and undamaged."""

import json
import zlib

from askbook.editions import stored
from askbook.editions.outline import load_config, load_outline
from askbook.errors import EditionError
from askbook.models.editions import Edition, chunks_key
from askbook.ports import Blobs, Ports


def is_intact(ports: Ports, edition: Edition) -> bool:
    """Whether it can answer, and could be rebuilt."""
    try:
        require_files(ports.blobs, edition)
        return _has_lexicon(ports.blobs, edition) and ports.index.verify(edition.collection) == edition.chunks
    except EditionError:
        return False


def require_files(blobs: Blobs, edition: Edition) -> None:
    """Check the files that only a new publish can restore."""
    stored.require_whole(blobs, chunks_key(edition.id))
    load_outline(blobs, edition)
    load_config(blobs, edition)


def _has_lexicon(blobs: Blobs, edition: Edition) -> bool:
    data = stored.require(blobs, edition.lexicon_key)
    if edition.lexicon_crc is not None:
        return zlib.crc32(data) == edition.lexicon_crc
    try:
        return bool(json.loads(data))
    except ValueError:
        return False

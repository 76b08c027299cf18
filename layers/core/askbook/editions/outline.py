"""The outline, the book's settings and the record of omissions that are stored beside an edition."""

from askbook.editions.migration import read_file
from askbook.models.config import BookConfig
from askbook.models.editions import Edition, Omissions, config_key, omissions_key, outline_key
from askbook.models.outline import Outline
from askbook.ports import Blobs


def load_outline(blobs: Blobs, edition: Edition) -> Outline:
    return read_file(blobs, edition, outline_key, Outline)


def load_config(blobs: Blobs, edition: Edition) -> BookConfig:
    return read_file(blobs, edition, config_key, BookConfig)


def load_omissions(blobs: Blobs, edition: Edition) -> Omissions:
    return read_file(blobs, edition, omissions_key, Omissions)

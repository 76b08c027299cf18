"""Chooses where things are kept: on AWS if the settings name a place there, and otherwise on the local disk."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from askbook.adapters.keys import ServiceKey
from askbook.adapters.providers import PROVIDERS
from askbook.errors import SettingsError
from askbook.ports import Blobs, Fetcher, Index, State
from askbook.settings import Settings, variable_name

if TYPE_CHECKING:
    from askbook.adapters.aws.control import Control
    from askbook.adapters.aws.s3_blobs import S3Blobs
    from askbook.adapters.aws.secrets import SecretStore
    from askbook.adapters.aws.stack import Stack


def key_fields() -> list[str]:
    """Whatever a stack keeps in its store of secrets, by the name of its setting."""
    others = ("qdrant_url", "qdrant_api_key", "qdrant_read_api_key", "access_code", "token_secret")
    return [*(provider.key for provider in PROVIDERS.values()), *others]


def keys(settings: Settings) -> dict[str, ServiceKey]:
    """By the name of the setting."""
    store = _secret_store(settings.secrets)
    found = {field: ServiceKey(settings, field, store) for field in key_fields()}
    if settings.secrets and settings.write_secrets not in (None, settings.secrets):
        # IAM cannot divide a secret, so the key that writes to Qdrant is kept out of it.
        found["qdrant_api_key"] = ServiceKey(settings, "qdrant_api_key", _secret_store(settings.write_secrets))
    return found


def index(settings: Settings, keys: Mapping[str, ServiceKey]) -> Index:
    if settings.qdrant_url:
        return _qdrant_server(keys)
    if not settings.secrets:
        return _qdrant_edge(settings)
    from askbook.adapters.index.switching import SwitchingIndex

    return SwitchingIndex(keys["qdrant_url"], partial(_qdrant_server, keys), partial(_qdrant_edge, settings))


def blobs(settings: Settings) -> Blobs:
    if settings.work_bucket:
        return bucket(settings.work_bucket)
    _refuse_if_deployed(settings, "work_bucket")
    from askbook.adapters.local.folder_blobs import FolderBlobs

    return FolderBlobs(settings.home.expanduser() / "blobs")


def state(settings: Settings) -> State:
    if settings.table:
        from askbook.adapters.aws.dynamo_state import DynamoState

        return DynamoState(settings.table)
    _refuse_if_deployed(settings, "table")
    from askbook.adapters.local.sqlite_state import SqliteState

    return SqliteState(settings.home.expanduser() / "state.sqlite")


def fetcher() -> Fetcher:
    from askbook.adapters.web import WebFetcher

    return WebFetcher()


def bucket(name: str) -> "S3Blobs":
    from askbook.adapters.aws.s3_blobs import S3Blobs

    return S3Blobs(name)


def aws_control() -> "Control":
    from askbook.adapters.aws.control import Control

    return Control()


def open_stack(name: str) -> "Stack":
    from askbook.adapters.aws.stack import Stack

    return Stack(name)


def _secret_store(name: str | None) -> "SecretStore | None":
    if name is None:
        return None
    from askbook.adapters.aws.secrets import SecretStore

    return SecretStore(name)


def _qdrant_server(keys: Mapping[str, ServiceKey]) -> Index:
    from askbook.adapters.index.qdrant_server import QdrantServer

    return QdrantServer(keys["qdrant_url"], keys["qdrant_api_key"], keys["qdrant_read_api_key"])


def _qdrant_edge(settings: Settings) -> Index:
    from askbook.adapters.index.edge.index import EdgeIndex
    from askbook.adapters.index.edge.store import move_format_1
    from askbook.adapters.local.folder_blobs import FolderBlobs

    if not settings.deployed and (format_1 := settings.home.expanduser() / "index").is_dir():
        move_format_1(FolderBlobs(format_1), blobs(settings))
    return EdgeIndex(blobs(settings), settings.index_mib)


def _refuse_if_deployed(settings: Settings, field: str) -> None:
    if settings.deployed:
        raise SettingsError(f"{variable_name(field)} is not set, and AWS has no local store. Set it.")

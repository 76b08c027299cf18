"""A book's own settings, as `askbook.toml` gives them and an edition keeps them."""

from datetime import datetime

from pydantic import Field

from askbook.models.base import Frozen

CONFIG_FILE = "askbook.toml"


class Release(Frozen):
    """Pages that match one of the patterns cannot be reached before `opens_at`."""

    pages: tuple[str, ...]
    opens_at: datetime


class BookConfig(Frozen):
    """The keys of askbook.toml. In the copy that an edition stores, environment variables are already applied."""

    title: str | None = None
    language: str | None = None
    multilingual: bool = False
    timezone: str | None = None
    contact: str | None = None
    speaker_notes: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    content_selector: str | None = None
    ignore_selector: str | None = None
    versions: tuple[str, ...] = ()
    locales: tuple[str, ...] = ()
    hints_only: tuple[str, ...] = ()
    instructions: str = ""
    starters: tuple[str, ...] = ()
    to_come: tuple[str, ...] = ()
    release: tuple[Release, ...] = ()


class ConfigFile(Frozen):
    name: str
    text: str


class LoadedConfig(Frozen):
    """`origins` has the place of each pattern or selector, such as "askbook.toml, line 3". `doubts` stop a publish."""

    config: BookConfig = BookConfig()
    origins: dict[str, dict[str, str]] = Field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

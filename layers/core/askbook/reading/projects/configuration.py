"""What a project says about its book, and how to read that without running it."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from askbook.errors import SourceError
from askbook.reading.formats.markdown.front_matter import LONGEST_YAML
from askbook.reading.formats.markdown.javascript import COMMENT, STRING
from askbook.reading.plan import MenuItem, SiteLayout, Variant
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB

_YAML = (".yml", ".yaml", "_category_.json")


@dataclass(frozen=True)
class Project:
    """`page_folders` maps a folder to the route it is served under. `others` gives why a folder is left out."""

    site: SiteLayout = field(default_factory=SiteLayout)
    page_folders: dict[str, str] = field(default_factory=lambda: {"": ""})
    others: dict[str, str] = field(default_factory=dict)
    menu: tuple[MenuItem, ...] = ()
    listed_only: bool = False
    warnings: tuple[str, ...] = ()
    variants: dict[str, Variant] = field(default_factory=dict)
    # Where the author writes the pages that the folders in `variants` are releases or translations of.
    working_folder: str = ""


def config_text(files: Files, path: str, limit: int = 2 * MIB) -> str:
    """Empty if the file is absent. A configuration that cannot be read stops the run, as every URL depends on it."""
    if path not in files.sizes:
        return ""
    try:
        if files.sizes[path] > (limit := LONGEST_YAML if path.endswith(_YAML) else limit):
            raise SourceError(f"it is over {limit:,} bytes")
        return decode_text(files.read(path))
    except SourceError as error:
        raise SourceError(f"{path} cannot be read: {error}.") from None


def folder_in(root: str, name: object) -> str:
    path = posixpath.normpath(posixpath.join(root, str(name)))
    return "" if path == "." else f"{path}/"


def script_text(files: Files, path: str) -> str:
    return re.sub(f"({STRING})|{COMMENT}", lambda match: match[1] or "", config_text(files, path))


def nested(options: object, *names: str) -> Any:
    """The value under those keys of a configuration, or an empty string."""
    for name in names:
        options = options.get(name, "") if isinstance(options, dict) else ""
    return options


def option_in(script: str, name: str) -> str | None:
    match = re.search(rf"""\b{name}["']?\s*[:=]\s*(?:['"`]([^'"`\n]*)['"`]|(true|false))""", script)
    return (match[2] or match[1]) if match else None

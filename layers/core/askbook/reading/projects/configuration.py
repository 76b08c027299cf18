"""What a project says about its book, and how to read that without running it."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from askbook.errors import SourceError
from askbook.reading.formats.markdown.front_matter import LONGEST_YAML, load_yaml
from askbook.reading.formats.markdown.javascript import COMMENT, STRING
from askbook.reading.plan import MenuItem, SiteLayout, Variant
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB
from askbook.settings.reading import ReadingSettings


@dataclass(frozen=True)
class Project:
    """`page_folders` maps a folder to the route it is served under. `others` gives why a folder is left out."""

    site: SiteLayout
    page_folders: dict[str, str]
    menu: tuple[MenuItem, ...] = ()
    listed_only: bool = False
    # Patterns, from a folder of pages, for the files that the generator is told to leave out.
    unbuilt: tuple[str, ...] = ()
    others: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    variants: dict[str, Variant] = field(default_factory=dict)
    # Where the author writes the pages that the folders in `variants` are releases or translations of.
    working_folder: str = ""


@dataclass(frozen=True)
class Config:
    """A generator's configuration file, `name`, in the project's top folder, `root`.

    Its methods read that file, or else the one that they are given the name of. An absent file is empty.
    """

    files: Files
    settings: ReadingSettings
    root: str
    name: str

    def text(self, name: str = "", limit: int = 2 * MIB) -> str:
        """A configuration that cannot be read stops the run, as every URL depends on it."""
        if (path := self.root + (name or self.name)) not in self.files.sizes:
            return ""
        try:
            if self.files.sizes[path] > limit:
                raise SourceError(f"it is over {limit:,} bytes")
            return decode_text(self.files.read(path))
        except SourceError as error:
            raise SourceError(f"{path} cannot be read: {error}.") from None

    def yaml(self, name: str = "") -> dict[str, Any]:
        """Also reads JSON, which may be indented with tabs as YAML may not."""
        return load_yaml(self.text(name, LONGEST_YAML).expandtabs(2))

    def script(self, name: str = "") -> str:
        """JavaScript without its comments."""
        return re.sub(f"({STRING})|{COMMENT}", lambda match: match[1] or "", self.text(name))

    def paths(self) -> list[str]:
        """The project's files, from `root`."""
        return [path.removeprefix(self.root) for path in self.files.sizes if path.startswith(self.root)]


def folder_in(root: str, name: object) -> str:
    path = posixpath.normpath(posixpath.join(root, str(name)))
    return "" if path == "." else f"{path}/"


def nested(options: object, *names: str) -> Any:
    """The value under those keys of a configuration, or an empty string."""
    for name in names:
        options = options.get(name, "") if isinstance(options, dict) else ""
    return options


def option_in(script: str, name: str, default: str = "") -> str:
    """The first string, `true` or `false` that JavaScript, Python or TOML gives to a name."""
    match = re.search(rf"""\b{name}["']?\s*[:=]\s*(?:['"`]([^'"`\n]*)['"`]|(true|false))""", script)
    return (match[2] or match[1]) if match else default


def paths_in(script: str, name: str) -> tuple[str, ...]:
    """The strings of the list that JavaScript or Python gives to a name, as patterns from the top folder."""
    found = re.search(rf"""\b{name}["']?\s*[:=]\s*\[((?:{STRING}|[^]])*)""", re.sub(r"(?m)^\s*#.*", "", script))
    return tuple(f"/{path[1:-1]}" for path in re.findall(STRING, found[1] if found else ""))

"""Finds a book's own settings, and combines them with the variables that override them."""

import logging
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path

from askbook.errors import SettingsError, SourceError
from askbook.models.config import CONFIG_FILE, BookConfig, ConfigFile, LoadedConfig
from askbook.publishing.config_file import parse_config
from askbook.reading.sources.files import Files
from askbook.reading.sources.selection import excluded
from askbook.settings import Settings, variable_name

ConfigPath = str | PathLike[str]

# A file given with --config travels in the run's record, which Step Functions limits to 256 KiB.
_MAX_KIB = 32
_HIDING_KEY = re.compile(rb"(?m)^[^\w#]*(?:exclude|include|hints_only|release|\w+_selector)\b")


def read_config_file(path: ConfigPath | None) -> ConfigFile | None:
    """The file of `--config`, if one is given."""
    if path is None:
        return None
    place = Path(path).expanduser()
    try:
        with place.open("rb") as opened:
            file = _decoded(place.name.encode(errors="replace").decode(), opened.read(_MAX_KIB * 1024 + 1))
    except OSError as error:
        raise SettingsError(f"The settings file {place} cannot be opened: {error.strerror}. Check the path.") from None
    parse_config(file)
    return file


def require_no_config_beside(source: str, config: ConfigPath | None) -> None:
    """An author may well keep askbook.toml beside build/ or a PDF, and believe that it hides what it names."""
    beside, inside = Path(source).expanduser().parent / CONFIG_FILE, Path(source, CONFIG_FILE).expanduser()
    with suppress(OSError):
        if config is not None or inside.is_file():
            return
        if _HIDING_KEY.search(beside.read_bytes()):
            raise SettingsError(
                f"{beside} hides text, but it is outside the source and would not be used. Give it with --config, or "
                "give another file there if it is not this book's."
            )
        logging.getLogger(__name__).warning("%s is outside the source and is not used. Give it with --config.", beside)


def config_of(files: Files, settings: Settings, given: ConfigFile | None = None) -> LoadedConfig:
    """The `given` file, or else askbook.toml at the top of the source, with the variables applied."""
    file = given or _in_source(files)
    loaded = parse_config(file) if file else LoadedConfig()
    variables = {
        name: value
        for name in BookConfig.model_fields
        if name in Settings.model_fields and (value := getattr(settings, name)) not in (None, ())
    }
    own, origins = loaded.config, loaded.origins
    # A variable adds to what the file hides. If it replaced the file's rule, it would publish that text.
    if "exclude" in variables:
        variables["exclude"] = tuple(dict.fromkeys((*variables["exclude"], *own.exclude)))
    if own.ignore_selector and variables.get("ignore_selector", own.ignore_selector) != own.ignore_selector:
        variables["ignore_selector"] += f", {own.ignore_selector}"
    replaced = [name for name in variables if name not in ("exclude", "ignore_selector")]
    return LoadedConfig(
        config=own.model_copy(update=variables),
        origins={name: lines for name, lines in origins.items() if name not in replaced},
        warnings=tuple(
            f"{variable_name(name)} overrides `{name}` in {file.name}."
            for name in replaced
            if file and getattr(own, name) and getattr(own, name) != variables[name]
        ),
        doubts=() if file else _misplaced(files, settings),
    )


def source_settings(files: Files, settings: Settings, config_path: ConfigPath | None = None) -> Settings:
    """The settings that a publish would read the source with."""
    return settings.with_config(config_of(files, settings, read_config_file(config_path)).config)


def _in_source(files: Files) -> ConfigFile | None:
    # Going on without it would publish whatever it leaves out.
    try:
        if unlisted := next((file for file in files.skipped if file.path == CONFIG_FILE), None):
            raise SourceError(unlisted.reason)
        name = next((path for path in files.sizes if path.lower() == CONFIG_FILE), None)
        if name is None:
            return None
        _require_small(name, files.sizes[name])
        return _decoded(name, files.read(name))
    except SourceError as error:
        raise SettingsError(f"{CONFIG_FILE} cannot be read: {error}.") from None


def _misplaced(files: Files, settings: Settings) -> tuple[str, ...]:
    """Such as docs/askbook.toml, or the askbook.toml.txt that Notepad saves. The author believes that it applies."""
    paths = [path for path in files.sizes if path.lower().rpartition("/")[2].startswith(CONFIG_FILE)]
    advice = f"Only {CONFIG_FILE} at the top of the source is; move it there, or give it with --config."
    return tuple(
        f"{path} is not used as the book's settings. {advice}" for path in paths if not excluded(path, settings)
    )[:3]


def _decoded(name: str, data: bytes) -> ConfigFile:
    from askbook.reading.sources.decoding import decode_text  # Slow to import, and an unchanged book needs none.

    _require_small(name, len(data))
    try:
        return ConfigFile(name=name, text=decode_text(data))
    except SourceError as error:
        raise SettingsError(f"{name} cannot be read: {error}.") from None


def _require_small(name: str, size: int) -> None:
    if size > _MAX_KIB * 1024:
        raise SettingsError(f"{name} is over the limit of {_MAX_KIB} KiB. Name folders in it, not each of their files.")

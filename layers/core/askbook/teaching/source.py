"""One version of the material, as a publish reads it: a folder of files, with the choices as its askbook.toml."""

import json
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import PurePosixPath

from askbook.editions import stored
from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.models.config import CONFIG_FILE, BookConfig, ConfigFile, Release
from askbook.ports import Ports
from askbook.publishing.config_file import parse_config
from askbook.reading.sources.course import CourseExport
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import zip_files
from askbook.reading.sources.kinds import is_course_file
from askbook.reading.sources.selection import literal_pattern, matches
from askbook.settings.reading import ReadingSettings
from askbook.teaching.material import FILES, Choice, file_holding, is_archive, load_material


class MaterialFiles:
    """A file that was uploaded by itself replaces one of the same path in an archive."""

    def __init__(self, ports: Ports, source: str) -> None:
        material = load_material(ports.blobs, source)
        details = BookConfig.model_validate(material.details)
        self.sizes: dict[str, int] = {}
        self.skipped: tuple[Skipped, ...] = ()
        self._readers: dict[str, Callable[[], bytes]] = {}
        self._export = ""
        self._configs: list[BookConfig] = []
        for path, upload in sorted(material.files.items(), key=lambda item: not is_archive(item[0])):
            read = partial(stored.require, ports.blobs, FILES + upload.id)
            if is_archive(path):
                self._add_archive(path, read(), upload.deleted, ports.settings.with_config(details))
            else:
                self._add(path, upload.size, read)
        config = _merged([*self._configs, details])
        for path, choice in material.choices.items():
            if file_holding(path) in self.sizes:
                config = _with_choice(config, path, choice)
        # Such as docs/askbook.toml, or the askbook.toml.txt that Notepad saves. It may be meant to hide pages.
        for path in self.sizes:
            if PurePosixPath(path.lower()).name.startswith(CONFIG_FILE) and not matches(
                config.exclude, path, "exclude"
            ):
                raise SourceError(f"{path} is not used as the book's settings. Upload it as {CONFIG_FILE}, at the top.")
        self._put(CONFIG_FILE, as_toml(config))
        for path in filter(is_course_file, list(self.sizes)):
            self._put(path, _without_dates(self.read(path), material.choices))

    def read(self, path: str) -> bytes:
        return self._readers[path]()

    def _put(self, path: str, text: str) -> None:
        self.sizes[path], self._readers[path] = len(text.encode()), text.encode

    def _add(self, path: str, size: int, read: Callable[[], bytes]) -> None:
        if path.lower() == CONFIG_FILE:
            self._configs.append(parse_config(ConfigFile(name=path, text=decode_text(read()))).config)
        else:
            self.sizes[path], self._readers[path] = size, read

    def _add_archive(self, path: str, data: bytes, deleted: Collection[str], settings: ReadingSettings) -> None:
        try:
            files = zip_files(data, settings, path)
        except SourceError as error:
            raise SourceError(str(error) if path in str(error) else f"{path}: {error}") from None
        if any(map(is_course_file, files.sizes)):
            # The older export's pages and dates would otherwise outlast the newer one's.
            if self._export:
                raise SourceError(f"{self._export} and {path} are both LMS exports. Delete the older one.")
            self._export = path
        # week1.zip and week2.zip may each hold a notes.pdf, so each is a folder. But the patterns of an askbook.toml
        # start at the top, and so does an LMS export.
        rule_files = {name for name in files.sizes if name.lower() == CONFIG_FILE or is_course_file(name)}
        folder = "" if rule_files else f"{PurePosixPath(path).with_suffix('')}/"
        skipped = (file.model_copy(update={"path": folder + file.path}) for file in files.skipped)
        self.skipped += tuple(file for file in skipped if file.path not in deleted)
        for name, size in files.sizes.items():
            # Deleting an askbook.toml that was uploaded by itself must not take away the archive's own.
            if name in rule_files or folder + name not in deleted:
                self._add(folder + name, size, partial(files.read, name))


def as_toml(config: BookConfig) -> str:
    """TOML reads JSON's strings, booleans and lists as they are."""
    dumps = partial(json.dumps, ensure_ascii=False)
    values = config.model_dump(exclude={"release"})
    lines = [f"{key} = {dumps(value)}" for key, value in values.items() if value]
    for release in config.release:
        lines += ["", "[[release]]", f"pages = {dumps(release.pages)}", f"from = {release.opens_at.isoformat()}"]
    return "".join(f"{line}\n" for line in lines) or "# Every setting has its default.\n"


def _merged(configs: Iterable[BookConfig]) -> BookConfig:
    """A later value replaces an earlier one, but lists are joined, so that nothing which one of them hides is shown."""
    merged = dict(BookConfig())
    for config in configs:
        for key, value in config:
            merged[key] = tuple(dict.fromkeys((*merged[key], *value))) if type(value) is tuple else value or merged[key]
    return BookConfig(**merged)


def _without_dates(course_file: bytes, chosen: Collection[str]) -> str:
    """An export's unlock dates, but for the pages whose date the instructor has chosen here."""
    course = CourseExport.model_validate_json(course_file)
    undated = {
        path: item.model_copy(update={"opens_at": None}) for path, item in course.items.items() if path in chosen
    }
    return course.model_copy(update={"items": course.items | undated}).model_dump_json()


def _with_choice(config: BookConfig, path: str, choice: Choice) -> BookConfig:
    """The last pattern that matches a path decides, as in .gitignore, and `!` makes an exception."""
    pattern = literal_pattern(path)

    def ruled(patterns: tuple[str, ...], applies: bool) -> tuple[str, ...]:
        others = tuple(other for other in patterns if other != pattern)
        if applies:
            return (*others, pattern)
        # A rule may also name a page by its address, so the exception is made even if no pattern matches the path.
        return (*others, f"!{pattern}") if others else ()

    is_hidden = choice.state == "hidden"
    releases = [one.model_copy(update={"pages": ruled(one.pages, False)}) for one in config.release]
    if choice.opens_at and not is_hidden:
        releases.append(Release(pages=(pattern,), opens_at=choice.opens_at))
    changes = {
        "exclude": ruled(config.exclude, is_hidden),
        "hints_only": ruled(config.hints_only, choice.state == "hints"),
        "release": tuple(release for release in releases if release.pages),
    }
    if not is_hidden:
        # Naming a file lets it in even if it looks private. The publish still asks before it reveals one.
        changes["include"] = tuple(dict.fromkeys((*(config.include or ["*"]), literal_pattern(file_holding(path)))))
    if path != file_holding(path):
        # A new copy of the EPUB may lack this chapter, and a rule that matches nothing would stop every publish.
        changes["to_come"] = (*config.to_come, pattern)
    return config.model_copy(update=changes)

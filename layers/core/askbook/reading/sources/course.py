"""What an LMS export says of its pages: their order, their dates, and what students cannot see.

`cartridge.py` writes this as one more file of the source, so it survives being zipped for a stack or joined with
other uploads.
"""

import posixpath
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError

from askbook.errors import SourceError
from askbook.models.base import Frozen
from askbook.models.book import Block, Skipped
from askbook.reading.plan import CourseItem, MenuItem, ParsedPage
from askbook.reading.routes import key_of
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import is_course_file
from askbook.settings.reading import ReadingSettings

ALWAYS = datetime.min.replace(tzinfo=UTC)
_IN_UTC = 'Due dates are given in UTC. For local times, put a line such as timezone = "America/Denver" in askbook.toml.'


class CourseExport(Frozen):
    """`items` are by path, in the order of the modules."""

    title: str = ""
    items: dict[str, CourseItem] = Field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()

    @property
    def menu(self) -> tuple[MenuItem, ...]:
        return tuple(MenuItem(target=key_of(path), trail=item.trail) for path, item in self.items.items() if item.trail)

    def warnings(self, settings: ReadingSettings) -> list[str]:
        return [_IN_UTC] if not settings.timezone and any(item.due_at for item in self.items.values()) else []


def course_in(files: Files) -> CourseExport | None:
    """Where two exports have one path, it waits for the later date."""
    names = sorted(filter(is_course_file, files.sizes))
    title, skipped = "", []
    items: dict[str, CourseItem] = {}
    for name in names:
        try:
            course = CourseExport.model_validate_json(files.read(name))
        except ValidationError:
            raise SourceError(f"{name} is damaged. Remove it, and give the LMS export itself.") from None
        title, folder = title or course.title, posixpath.dirname(name)
        skipped += [skip.model_copy(update={"path": posixpath.join(folder, skip.path)}) for skip in course.skipped]
        for path, item in ((posixpath.join(folder, path), item) for path, item in course.items.items()):
            items[path] = max(item, items.get(path, item), key=lambda one: one.opens_at or ALWAYS)
    return CourseExport(title=title, items=items, skipped=tuple(skipped)) if names else None


def opening_date(page: str, items: Mapping[str, CourseItem]) -> datetime | None:
    """A file may make several pages, as `book.epub/one.html` and `book.Rmd#one`."""
    files = (page, *(page[: mark.start()] for mark in re.finditer("[/#]", page)))
    return next((items[file].opens_at for file in files if file in items), None)


def with_due_date(page: ParsedPage, item: CourseItem | None, settings: ReadingSettings) -> ParsedPage:
    if not (item and item.due_at):
        return page
    zone = ZoneInfo(settings.timezone) if settings.timezone else UTC
    text = f"{page.title} is due on {_written(item.due_at.astimezone(zone))}."
    if item.closes_at and item.closes_at > item.due_at:
        text += f" It closes on {_written(item.closes_at.astimezone(zone))}."
    return page.model_copy(update={"blocks": (page.blocks[0], Block(kind="paragraph", text=text), *page.blocks[1:])})


def _written(moment: datetime) -> str:
    return f"{moment:%A, %B} {moment.day}, {moment:%Y at %H:%M %Z}"

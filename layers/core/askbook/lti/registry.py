"""The LMSs that may launch askbook, the courses that have done so, and each course's book."""

import hashlib
import json

from askbook.editions.pointer import change_record
from askbook.errors import RequestError
from askbook.models.base import Frozen, Stored
from askbook.ports import State
from askbook.serving import tokens

# What a launch may write. Registrations and links are in `tokens.GROUP`, which it may only read.
GROUP = "lti"
_PLATFORMS = (tokens.GROUP, "platforms")


class Platform(Frozen):
    """One deployment of askbook in an LMS. The issuer alone does not name it: every hosted Canvas has the same one."""

    issuer: str
    client_id: str
    deployment: str
    auth_url: str
    keys_url: str

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.issuer, self.client_id, self.deployment


class _Platforms(Stored):
    platforms: tuple[Platform, ...] = ()


class Course(Stored):
    id: str
    title: str
    issuer: str


class Link(Stored):
    """A course's book. `teach` says whether the course's instructors may change it and read its questions."""

    book: str
    teach: bool


def find_platforms(
    state: State, issuer: str | None = None, client_id: str | None = None, deployment: str | None = None
) -> list[Platform]:
    """Those that match each value that is given."""
    record = state.get(_PLATFORMS)
    wanted = (issuer and issuer.rstrip("/"), client_id, deployment)
    return [
        platform
        for platform in _Platforms.model_validate(record.value if record else {}).platforms
        if all(value in (None, own) for value, own in zip(wanted, platform.identity, strict=True))
    ]


def add_platform(state: State, platform: Platform) -> None:
    """This replaces the addresses of one that is registered already."""
    # A launch needs the key, and on a stack has no right to make it.
    tokens.signing_key(state)
    _replace_platform(state, platform, platform)


def remove_platform(state: State, platform: Platform) -> None:
    _replace_platform(state, platform)


def _replace_platform(state: State, old: Platform, *new: Platform) -> None:
    def changed(kept: object) -> _Platforms:
        others = [each for each in _Platforms.model_validate(kept or {}).platforms if each.identity != old.identity]
        return _Platforms(platforms=(*others, *new))

    change_record(state, _PLATFORMS, changed)


def course_id(platform: Platform, context_id: str) -> str:
    """Also the id of the course's own book, so it must match `access.COURSE_BOOK`."""
    return "course-" + hashlib.sha256(json.dumps([*platform.identity, context_id]).encode()).hexdigest()[:20]


def note_course(state: State, course: Course) -> None:
    state.put((GROUP, course.id), course.model_dump())


def list_courses(state: State) -> list[Course]:
    return [Course.model_validate(value) for name, value in state.scan(GROUP) if name.startswith("course-")]


def link_of(state: State, course: str) -> Link:
    record = state.get((tokens.GROUP, course))
    return Link.model_validate(record.value) if record else Link(book=course, teach=True)


def set_link(state: State, course: str, link: Link | None) -> None:
    """With None, the course goes back to its own book."""
    if course not in [known.id for known in list_courses(state)]:
        raise RequestError(f"There is no course {course}. Open askbook from it once, then see `askbook lti list`.")
    if link:
        state.put((tokens.GROUP, course), link.model_dump())
    else:
        state.delete((tokens.GROUP, course))

"""Parses askbook.toml. Every fault is reported with its line."""

import re
import tomllib
from collections.abc import Collection
from datetime import UTC, date, datetime
from difflib import get_close_matches
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from pathspec import GitIgnoreSpec

from askbook.errors import SettingsError
from askbook.models.config import BookConfig, ConfigFile, LoadedConfig, Release
from askbook.models.language import language_code
from askbook.reading.sources.selection import check_selectors
from askbook.settings.reading import ReadingSettings

_PATTERN_LISTS = ("include", "exclude", "hints_only", "pages")
_LISTS = (*_PATTERN_LISTS, "versions", "locales", "starters", "to_come")
_RELEASE_KEYS = ("pages", "from")
_SWITCHES = ("multilingual", "speaker_notes")
_MAX_CHARACTERS = {"title": 200, "instructions": 2000, "starters": 300, "contact": 300}
_USUAL_MAX_CHARACTERS = 1000
_MOST_STARTERS = 20
# Matching a pattern takes time that grows as a power of this count.
_MOST_WILDCARDS = 6
# A date outside these could not be given in every time zone. Taking the nearer one changes nothing for any reader.
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 12, 29, tzinfo=UTC)
# Text copied from a web page or a word processor has no-break and zero-width spaces, which TOML allows only in quotes.
_STRING_OR_ODD_SPACE = re.compile(
    r'''("""(?s:\\.|[^\\])*?"""|\'\'\'(?s:.)*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\'|#.*)|[^\S\r\n]|[\u200b\u2060\ufeff]'''
)
_TOML_HINTS = {"“”‘’": "Use straight quotes, not curly ones.", "\\": "Write paths with /, not \\."}


def parse_config(file: ConfigFile) -> LoadedConfig:
    return _Parser(file).parse()


class _Parser:
    """tomllib gives no positions, so the line of a key or a value is found in the text."""

    def __init__(self, file: ConfigFile) -> None:
        self._file = file
        self._text_to_parse = _STRING_OR_ODD_SPACE.sub(lambda found: found[1] or " ", file.text)
        self._lines = self._text_to_parse.split("\n")
        self._zone: ZoneInfo | None = None
        self._origins: dict[str, dict[str, str]] = {}

    def parse(self) -> LoadedConfig:
        fields: dict[str, Any] = {}
        for key, value in sorted(self._table().items(), key=lambda item: item[0] == "release"):
            line = self._line_of_key(key, 1)
            self._require_known(key, BookConfig.model_fields, line)
            fields[key] = self._releases(value, line) if key == "release" else self._value(key, value, line)
        return LoadedConfig(config=BookConfig(**fields), origins=self._origins)

    def _table(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text_to_parse)
        except RecursionError:
            raise self._error(1, "it is nested too deeply.") from None
        except ValueError as error:  # Not only TOMLDecodeError: a number may be too long for Python.
            place = re.search(r"at line (\d+)", str(error))
            line = int(place[1]) if place else len(self._file.text.rstrip().split("\n"))
            hints = [hint for marks, hint in _TOML_HINTS.items() if set(marks) & set(self._lines[line - 1])]
            cause = str(error).partition(" (at ")[0]
            raise self._error(line, " ".join([f"this is not valid TOML. {cause}.", *hints])) from None

    def _value(self, key: str, value: Any, line: int) -> Any:
        if key in _SWITCHES:
            if not isinstance(value, bool):
                raise self._error(line, f"`{key}` must be true or false, with no quotes.")
            return value
        texts = value if isinstance(value, list) and key in _LISTS else [value]
        if not all(isinstance(text, str) for text in texts):
            shape = 'a list of texts in quotes, such as ["a", "b"]' if key in _LISTS else "text in quotes"
            raise self._error(line, f"`{key}` must be {shape}.")
        if key == "starters" and len(texts) > _MOST_STARTERS:
            raise self._error(line, f"there may be at most {_MOST_STARTERS} `starters`.")
        checked = []
        for text in texts:
            line = self._line_of_text(text, line)
            checked.append(self._text(key, text.strip(), line))
        return tuple(filter(None, checked)) if key in _LISTS else checked[0]

    def _text(self, key: str, text: str, line: int) -> str:
        if len(text) > (most := _MAX_CHARACTERS.get(key, _USUAL_MAX_CHARACTERS)):
            raise self._error(line, f"a text in `{key}` may have at most {most:,} characters.")
        if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", text):
            raise self._error(line, f"a text in `{key}` has a control character. Write paths with /, not \\.")
        if key == "timezone" and text:
            self._zone = self._named_zone(text, line)
            return self._zone.key
        if key == "contact" and re.match(r"(?!https?:|mailto:|tel:)[a-z]+:\S", text, re.IGNORECASE):
            raise self._error(line, "a link in `contact` must start with https:, mailto: or tel:.")
        if key == "language" and text and language_code(text) is None:
            raise self._error(line, f"{text!r} is not a language's code, such as en, es or zh-CN.")
        if key in _PATTERN_LISTS:
            if len(re.findall(r"\*+", text)) > _MOST_WILDCARDS:
                raise self._error(line, f"a pattern may have at most {_MOST_WILDCARDS} wildcards.")
            try:
                GitIgnoreSpec.from_lines([text])
            except (ValueError, re.error):
                raise self._error(line, f"{text!r} is not a valid pattern. Write it as in .gitignore.") from None
        if key.endswith("_selector"):
            try:
                check_selectors(ReadingSettings.model_construct(content_selector=text))
            except (SettingsError, RecursionError):
                raise self._error(line, f"{text!r} is not a CSS selector.") from None
        self._origins.setdefault("release" if key == "pages" else key, {})[text] = f"{self._file.name}, line {line}"
        return text

    def _releases(self, value: Any, line: int) -> tuple[Release, ...]:
        tables = value if isinstance(value, list) else [value]
        if not all(isinstance(table, dict) for table in tables):
            raise self._error(line, "write each release as [[release]], with `pages` and `from` on the lines below.")
        releases = []
        for table in tables:
            for key in table:
                key_line = self._line_of_key(key, line)
                if key in BookConfig.model_fields:
                    raise self._error(key_line, f"`{key}` must come before the first [[release]]. Move it up.")
                self._require_known(key, _RELEASE_KEYS, key_line)
            if missing := [key for key in _RELEASE_KEYS if not table.get(key)]:
                raise self._error(line, f"this release needs `{missing[0]}`.")
            pages = self._value("pages", table["pages"], self._line_of_key("pages", line))
            releases.append(Release(pages=pages, opens_at=self._moment(table["from"], self._line_of_key("from", line))))
            line = self._line_of_key("release", line + 1, default=line)
        return tuple(releases)

    def _moment(self, value: Any, line: int) -> datetime:
        """A date alone is its midnight. This machine's zone is never used, since a laptop's and AWS's differ."""
        text = value.isoformat() if isinstance(value, date) else str(value).strip()
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise self._error(line, "`from` must be a date or a time, such as 2027-02-01T09:00:00.") from None
        if moment.tzinfo is None and self._zone is None:
            advice = 'Put a line such as timezone = "America/Denver" at the top, or write 2027-02-01T09:00:00-07:00.'
            raise self._error(line, f"`from` has no time zone. {advice}")
        moment = moment.replace(tzinfo=moment.tzinfo or self._zone)
        return min(max(moment, _EARLIEST), _LATEST).astimezone(UTC)

    def _named_zone(self, name: str, line: int) -> ZoneInfo:
        # "localtime" is each machine's own zone.
        zones = {zone.lower(): zone for zone in available_timezones() - {"localtime"}}
        wanted = name.lower().replace(" ", "_")
        if wanted not in zones:
            close = [zone for zone in zones if zone.endswith(f"/{wanted}")] or get_close_matches(wanted, zones, n=1)
            advice = f"Did you mean {zones[close[0]]!r}?" if close else "Give a name such as 'America/Denver'."
            raise self._error(line, f"{name!r} is not a time zone. {advice}")
        return ZoneInfo(zones[wanted])

    def _require_known(self, key: str, known: Collection[str], line: int) -> None:
        if key not in known:
            close = get_close_matches(key.lower(), list(known), n=1)
            advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
            raise self._error(line, f"there is no key `{key}`. {advice}")

    def _line_of_key(self, key: str, start: int, default: int | None = None) -> int:
        return self._find(rf"""(?:^|[{{,\[])\s*["']?{re.escape(key)}["']?\s*[=.\]]""", start) or default or start

    def _line_of_text(self, text: str, start: int) -> int:
        return self._find(rf"""["']{re.escape(text)}["']""", start) or start

    def _find(self, pattern: str, start: int) -> int | None:
        lines = enumerate(self._lines[start - 1 :], start)
        return next((n for n, line in lines if not line.lstrip().startswith("#") and re.search(pattern, line)), None)

    def _error(self, line: int, message: str) -> SettingsError:
        return SettingsError(f"{self._file.name}, line {line}: {message}")

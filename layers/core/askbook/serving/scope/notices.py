"""Tells a refused reader when what they asked for is out of reach. It gives no title or text of that part."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from askbook.languages.notices import notice, reader_language
from askbook.retrieval.places import mentioned
from askbook.serving.scope.view import View

_LAST_DATE = datetime(9999, 12, 29, tzinfo=UTC)


def scope_notice(view: View, question: str, given: str | None = None, now: datetime | None = None) -> str | None:
    """`given` is the answer's own notice, which stands unless the question names a place that is out of view.

    A date is given only for a part that the reader names. One for a subject would tell them what the part holds.
    """
    if not (view.unopened or view.is_chosen):
        return given
    language, now = reader_language(question, view.lexicon), now or datetime.now(UTC)
    place = mentioned(question, view.whole, lexicon=view.lexicon).place
    if place and {page.path for page in place.pages}.isdisjoint(page.path for page in view.outline.pages):
        shared = [
            names[0] for names in zip(*(page.place for page in place.pages), strict=False) if len(set(names)) == 1
        ]
        dates = [page.opens_at for page in place.pages if page.opens_at and page.opens_at > now]
        if len(dates) == len(place.pages):
            date = _written(min(dates), view.timezone, language)
            return (
                notice("opens", language, place=shared[-1], date=date)
                if shared
                else notice("part_opens", language, date=date)
            )
        return notice("outside_scope", language, place=shared[-1]) if shared else notice("only_chosen", language)
    if not view.outline.pages and (dates := [page.opens_at for page in view.unopened if page.opens_at]):
        return notice("part_opens", language, date=_written(min(dates), view.timezone, language))
    return given or (notice("only_chosen", language) if view.is_chosen else None)


def _written(date: datetime, timezone: str | None, language: str) -> str:
    date = min(date, _LAST_DATE).astimezone(ZoneInfo(timezone) if timezone else UTC)
    return f"{date.day} {date:%B %Y at %H:%M %Z}" if language == "en" else f"{date:%Y-%m-%d %H:%M %Z}"

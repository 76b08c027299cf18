"""Puts together what the model is told about one question: the message, and as much of the book as fits."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from askbook.answering.exercises import Exercises, exercises_for
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor import prompts
from askbook.answering.tutor.gathering import fitted, read_place, search, sections_around, size_of
from askbook.answering.tutor.prompts import MOST_PLACES, MOST_SEARCHES, Writing, name_of, outline_of
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.outline import Outline, OutlinePage
from askbook.models.prompts import Json
from askbook.retrieval.places import Place, find_place, joined_places, mentioned, page_at
from askbook.retrieval.selections import locate

# Shares of the prompt, and then of the room that is left for the book.
_OUTLINE_SHARE = 0.08
_PAGE_SHARE, _PLACE_SHARE, _STUDIED_SHARE = 0.3, 0.55, 0.8
# Kept free for the reasons of a rewrite.
_SPARE = 700
_LEAST_ROOM = 2500
_CITED_BEFORE = 6
# The best hits come first, then the sections around the very best, then the other hits.
_BEST, _WITH_SECTIONS = 10, 4


@dataclass(frozen=True)
class Brief:
    """`chunks` are in the order shown, and `best` are those that match the question most closely."""

    outline: str
    message: Json
    chunks: Sequence[Chunk] = ()
    best: Sequence[Chunk] = ()
    here: OutlinePage | None = None
    exercises: Exercises = field(default_factory=Exercises)


def bare_brief(question: Question, toolkit: Toolkit) -> Brief:
    """The message and the outline, with none of the book's text yet."""
    here = page_at(question.page_url, toolkit.retriever.outline)
    exercises = exercises_for(question, toolkit.retriever)
    message = {
        # A summary is kept for later days.
        "today": question.task != "summary" and f"{question.today(toolkit.config.timezone):%A %Y-%m-%d}",
        "page": here and name_of(here),
        "set_exercises": exercises.statements,
        "earlier": prompts.earlier_turns(question),
        "selection": question.selected_text,
        "task": "hint" if exercises.is_asked else question.task,
        "question": question.text,
    }
    outline = outline_of(toolkit.retriever.outline.pages, int(toolkit.prompt_characters * _OUTLINE_SHARE))
    return Brief(outline, message, here=here, exercises=exercises)


def first_brief(question: Question, toolkit: Toolkit) -> Brief:
    brief, retriever = bare_brief(question, toolkit), toolkit.retriever
    room, is_study = room_in(brief, toolkit), question.task in ("summary", "quiz")
    named = mentioned(question.text, toolkit.retriever.outline, brief.here, retriever.lexicon).place
    place = named or (Place.of([brief.here]) if brief.here else None)
    selected = locate(question, retriever)
    context = question.selected_text or brief.exercises.topic or _last_topic(question)
    hits = brief.exercises.without_solutions(
        search([question.text], retriever, context, place.ranges if place else None)
    )
    cited = [chunk_id for turn in question.history[::-1][:2] for chunk_id in turn.chunk_ids]
    before = retriever.index.fetch(list(dict.fromkeys(cited))[:_CITED_BEFORE]) if cited and not is_study else []
    text: list[Chunk] = []
    share = _STUDIED_SHARE if is_study and not selected else _PLACE_SHARE if named else _PAGE_SHARE
    if place and (is_study or sum(map(len, place.ranges)) * 100 < room):
        text, is_whole = read_place(place.ranges, int(room * share), retriever, cited)
        text = text if is_whole or is_study else []
    anchors = [*selected[:1], *before[:1], *hits[:_WITH_SECTIONS]]
    # A page that the reader merely has open gives way to the best hits, but a place that they asked about does not.
    leading, trailing = (text, []) if named or is_study else ([], text)
    wanted = [*selected, *leading, *hits[:3], *before, *hits[:_BEST], *trailing, *sections_around(anchors, retriever)]
    chunks = fitted(brief.exercises.without_solutions([*wanted, *hits]), room)
    is_shown = bool(text) and set(text) <= set(chunks)
    message = {"shown": place and is_shown and _name(place), "named": named and _name(named), **brief.message}
    return replace(brief, message=message, chunks=chunks, best=[*selected, *leading[:3], *hits][:6])


def wider_brief(brief: Brief, writing: Writing, cited: Sequence[Chunk], toolkit: Toolkit) -> Brief | None:
    """The brief with the searches and places that the model asked for, and what its partial answer `cited`.

    None if they bring nothing new.
    """
    room, searches = room_in(brief, toolkit), list(filter(str.strip, writing.searches))[:MOST_SEARCHES]
    place = place_named(writing.places, brief.here, toolkit.retriever.outline)
    hits = search(searches, toolkit.retriever, within=place.ranges if place else None) if searches else []
    room_for_place = int(room * (_PLACE_SHARE if hits else 1)) - sum(map(size_of, cited))
    text = read_place(place.ranges, max(room_for_place, _LEAST_ROOM), toolkit.retriever)[0] if place else []
    found = [*text, *hits[:_BEST], *sections_around(hits[:_WITH_SECTIONS], toolkit.retriever)]
    chunks = fitted(brief.exercises.without_solutions([*cited, *found, *brief.best, *hits, *brief.chunks]), room)
    if set(found).intersection(chunks) <= set(brief.chunks):
        return None
    message = {"searched": [*searches, *writing.places[:MOST_PLACES]], **brief.message, "shown": place and _name(place)}
    return replace(brief, message=message, chunks=chunks, best=[*hits[:3], *text[:3], *brief.best][:6])


def summary_brief(place: Place, language: str, toolkit: Toolkit) -> Brief:
    """A brief with none of the reader's words, since the summary is kept for other readers."""
    asked = f'Summarise the spans, in the language whose code is "{language}".'
    message = {"searched": [_name(place)], "shown": _name(place), "task": "summary", "question": asked}
    brief = Brief(outline_of(place.pages, int(toolkit.prompt_characters * _OUTLINE_SHARE)), message)
    chunks, _ = read_place(place.ranges, room_in(brief, toolkit), toolkit.retriever)
    return replace(brief, chunks=chunks, best=chunks[:6])


def place_named(names: Sequence[str], here: OutlinePage | None, outline: Outline) -> Place | None:
    """The places of those names, joined. A name that is not in the outline is passed over."""
    places = []
    for name in dict.fromkeys(name.strip()[:200] for name in names[:MOST_PLACES]):
        listed = [page for page in outline.pages if name in ("*", name_of(page))]
        # The outline may show a chapter by its first page alone, and `find_place` then gives the whole chapter.
        place = find_place(name, outline, here) if len(listed) < 2 else None
        places.append(place if place and all(page in place.pages for page in listed) else Place.of(listed))
    joined = joined_places(places, outline)
    return joined if joined.pages else None


def room_in(brief: Brief, toolkit: Toolkit) -> int:
    """How many characters are left for the book's text."""
    taken = (
        len(prompts.system_prompt(toolkit.config))
        + len(brief.outline)
        + len(json.dumps(brief.message, ensure_ascii=False))
    )
    return max(toolkit.prompt_characters - taken - _SPARE, _LEAST_ROOM)


def _last_topic(question: Question) -> str:
    """The last two questions, since the last alone may be no more than "why?"."""
    return " ".join(f"{turn.selected_text or ''} {turn.question}" for turn in question.history[-2:]).strip()


def _name(place: Place) -> str:
    first, last = name_of(place.pages[0]), name_of(place.pages[-1])
    if place.is_section and len(place.pages) == 1:
        return f"The section asked about, of {first}"
    return first if len(place.pages) == 1 else f"{first} … {last}"

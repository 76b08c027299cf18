"""Sets a quiz on a place or a topic: a model's checked items, the book's own questions, or its terms as gaps."""

from collections.abc import Sequence
from dataclasses import replace

from askbook.answering.prompts import Sources
from askbook.answering.study.excerpts import excerpts, in_full
from askbook.answering.study.exercises import exercises_in
from askbook.answering.study.gaps import definitions_in, gap_item
from askbook.answering.study.items import Item, gives_away, quiz_draft
from askbook.answering.study.key_sentences import is_prose
from askbook.answering.study.lists import list_items
from askbook.answering.study.material import Material, at_positions, gather_material, read_place, spread, teaching
from askbook.answering.study.places import chapter_around
from askbook.answering.study.prompts import quiz_prompt, reader_language
from askbook.answering.study.replies import reply, with_checks
from askbook.answering.study.written_items import WrittenQuiz, check_items
from askbook.answering.toolkit import Toolkit
from askbook.answering.verifying.replies import parse_reply
from askbook.answering.verifying.step import Verified
from askbook.errors import BadReply, ServiceError
from askbook.languages.study import read_request
from askbook.models.answers import Question, Result
from askbook.ports import Generator

gather = gather_material

USUAL_ITEMS = 5
MOST_ITEMS = 50
# These bound the price of one request. A longer quiz is filled up from the book.
_MOST_WRITTEN = 6
_PROMPT_CHARACTERS = 7_000
# How many chunks on each side are read for terms to offer as wrong choices.
_NEIGHBOURS = 60


def compose(question: Question, material: Material, toolkit: Toolkit) -> Result:
    count = min(read_request(question.text).count or USUAL_ITEMS, MOST_ITEMS)
    earlier = [turn.answer for turn in question.history if turn.task == "quiz"]
    written: Sequence[Item] = ()
    verified, failure = Verified(), None
    if toolkit.generator and material.chunks:
        try:
            written, verified = _written(question, material, count, earlier, toolkit.generator, toolkit)
        except ServiceError as error:
            failure = error
    items = list(written)
    if len(items) < count and material.chunks:
        used = {quote for item in items for quote in item.quotes}
        answers = {item.answer.lower() for item in items}
        own = items_from_the_book(material, toolkit)
        ready = [item for item in own if used.isdisjoint(item.quotes) and item.answer.lower() not in answers]
        unseen = [item for item in ready if not any(item.question in quiz for quiz in earlier)]
        items += _chosen(unseen if unseen or items else ready, count - len(items), material)
    place = material.place if material.chunks else None
    if not items and place and (chapter := chapter_around(place, toolkit.outline)):
        notice = "That has nothing to ask about, so this quiz is on the chapter around it."
        material = Material(teaching(read_place(chapter, toolkit), toolkit), chapter, notice=notice)
        items = _chosen(items_from_the_book(material, toolkit), count, material)
        material = material if items else replace(material, notice=None)
    if not items:
        notice = "That text has no review questions or defined terms to ask about."
        return with_checks(reply("quiz", material, None, notice if material.chunks else None), verified, failure)
    draft = quiz_draft("answered" if written else "quoted", items)
    return with_checks(reply("quiz", material, draft), verified, failure)


def items_from_the_book(material: Material, toolkit: Toolkit) -> list[Item]:
    """The review questions that the text answers, then its definitions, then its labelled lists."""
    lexicon = toolkit.retriever.lexicon
    items = [
        Item(each.text, each.answer, each.choices if each.answer in each.choices else (), (each.solution,))
        for each in exercises_in(sorted(material.chunks, key=lambda chunk: chunk.position))
        if each.solution and (each.answer in each.choices or not each.choices)
        if not each.answer.endswith(":") and not gives_away(each.text, each.answer, lexicon.analyzer)
    ]
    definitions = choices = definitions_in(material.chunks, lexicon)
    if definitions and len(material.chunks) < 2 * _NEIGHBOURS:
        middle = definitions[len(definitions) // 2].quote.chunk.position
        near = at_positions(range(max(middle - _NEIGHBOURS, 0), middle + _NEIGHBOURS), toolkit)
        choices = definitions_in([*material.chunks, *teaching(near, toolkit)], lexicon)
    items += [gap_item(definition, choices, lexicon) for definition in definitions]
    used = {quote for item in items for quote in item.quotes}
    return items + [item for item in list_items(material.chunks, lexicon) if used.isdisjoint(item.quotes)]


def _chosen(items: Sequence[Item], count: int, material: Material) -> list[Item]:
    """The best kinds first. On a topic the best matches, and on a place some from all through it."""
    chosen: list[Item] = []
    for rank in sorted({item.rank for item in items}):
        kind = [item for item in items if item.rank == rank]
        chosen += kind[: count - len(chosen)] if material.topic else spread(kind, count - len(chosen))
    return chosen


def _written(
    question: Question, material: Material, count: int, earlier: Sequence[str], generator: Generator, toolkit: Toolkit
) -> tuple[list[Item], Verified]:
    lexicon = toolkit.retriever.lexicon
    wanted = min(count + 1, _MOST_WRITTEN)
    prose = sorted(filter(is_prose, material.chunks), key=lambda chunk: chunk.position)
    if not (shown := excerpts(prose, _PROMPT_CHARACTERS, toolkit)):
        return [], Verified()
    sources = Sources(lexicon.analyzer)
    asked_before = [line for quiz in earlier for line in quiz.split("\n") if line[:1].isdigit()][-2 * _MOST_WRITTEN :]
    context = {"language": reader_language(question, toolkit), "topic": material.topic, "asked_before": asked_before}
    quiz = parse_reply(generator.generate(quiz_prompt(shown, sources, wanted, toolkit, **context)).text, WrittenQuiz)
    if quiz is None:
        raise BadReply("The model's quiz was not the JSON asked for.")
    items, verified = check_items(quiz.items[:wanted], sources.quotes, toolkit)
    items = [item for item in items if not any(item.question in quiz for quiz in earlier)][:count]
    return [replace(item, quotes=in_full(item.quotes, prose)) for item in items], verified

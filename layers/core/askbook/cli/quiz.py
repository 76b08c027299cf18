"""`askbook quiz`"""

import html
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from askbook.cli import common
from askbook.cli.common import echo, json_text, warn, write_file
from askbook.cli.target import assistant_for, from_options
from askbook.errors import AskbookError
from askbook.models.answers import Answer, Citation, Draft, QuizItem
from askbook.serving.requests import AskRequest
from askbook.text.fragments import without_directive
from askbook.text.markup import inline_parts

_LETTERS = "abcdefgh"
_LEAVE = ("/quit", "/exit")
# A missed item comes back until it has been asked this often.
_TRIES = 2
_MARKS = {"text": "{}", "code": "<code>{}</code>", "math": r"\({}\)"}
# At the start of a line Anki takes "#" for a comment, and at the start of a cell a spreadsheet runs a formula.
_SPECIAL_START = re.compile(r"^[#=+\-@]")


@click.command
@click.argument("about", nargs=-1, metavar="[PLACE OR TOPIC]")
@click.option("--count", type=click.IntRange(1, 50), help="How many questions. Default: 5, or 50 cards.")
@click.option("--cards", type=common.FILE, help="Ask nothing, and write flashcards that Anki imports.")
@common.target_options
@common.json_option
def quiz_command(
    about: tuple[str, ...], count: int | None, cards: Path | None, stack: str | None, as_json: bool, **options: Any
) -> None:
    """Take a quiz on the book, a chapter or a topic.

    Type a choice's letter or your own answer; Enter alone shows the answer, and /quit or Ctrl-D ends the quiz.
    """
    wanted, assistant = count or (50 if cards else 5), assistant_for(stack)

    def ask(number: int, session_id: str | None) -> Answer:
        question = f"Ask me {number} questions on {' '.join(about) or 'the whole book'}"
        return assistant.ask(from_options(AskRequest, question=question, task="quiz", session_id=session_id, **options))

    # A language model writes only a dozen items a request, and other ones when asked again in the session.
    quiz, had = ask(wanted, None), 0
    while quiz.status == "answered" and had < len(quiz.quiz) < wanted:
        had = len(quiz.quiz)
        quiz = _extended(quiz, ask(wanted - had, quiz.session_id), wanted)
    if not quiz.quiz and (cards or not as_json):
        raise AskbookError(quiz.notice or quiz.answer)
    if quiz.notice:
        warn(quiz.notice)
    if cards:
        write_file(cards, as_cards(quiz))
        echo(f"Wrote {cards}, with {len(quiz.quiz)} cards. In Anki, choose File > Import.", err=as_json)
    if as_json:
        echo(json_text(quiz))
    elif not cards:
        play(quiz)


def _extended(quiz: Answer, more: Answer, most: int) -> Answer:
    """With the new items of `more`, whose citations are numbered after the quiz's own."""
    shift, asked = len(quiz.citations), {item.question for item in quiz.quiz}
    new = [item for item in more.quiz if item.question not in asked][: most - len(quiz.quiz)]
    items = [item.model_copy(update={"citations": tuple(n + shift for n in item.citations)}) for item in new]
    citations = [cited.model_copy(update={"n": cited.n + shift}) for cited in more.citations if new]
    return quiz.model_copy(update={"quiz": (*quiz.quiz, *items), "citations": (*quiz.citations, *citations)})


def play(quiz: Draft) -> None:
    """Asks one item at a time. Missed items come back, and at the end it names the sections to reread."""
    waiting = deque((number, item, 1) for number, item in enumerate(quiz.quiz, start=1))
    asked = right = 0
    reread: dict[str, str] = {}
    try:
        while waiting:
            number, item, attempt = waiting.popleft()
            citations = [quiz.citations[n - 1] for n in item.citations]
            echo(f"\n{number} of {len(quiz.quiz)}{', again' if attempt > 1 else ''}. {item.question}")
            is_right = _ask(item, citations)
            asked, right = asked + (attempt == 1), right + (attempt == 1 and is_right)
            if not is_right:
                reread |= {cited.label: without_directive(cited.url) for cited in citations}
                waiting.extend([(number, item, attempt + 1)] if attempt < _TRIES else [])
    except (EOFError, KeyboardInterrupt):
        echo()
    echo(f"\n{right} of {asked} right at the first try.{' Reread:' if reread else ''}")
    for label, url in reread.items():
        echo(f"  {label.removeprefix('Source: ')}\n    {url}")


def _ask(item: QuizItem, citations: list[Citation]) -> bool:
    """Asks one item, and returns whether the reader got it right. They mark a differently worded answer themselves."""
    choices = dict(zip(_LETTERS, item.choices, strict=False))
    for letter, choice in choices.items():
        echo(f"  {letter}) {choice}")
    while (typed := _typed("> ")) and choices and not (typed := _chosen(typed, choices)):
        echo(f"Type a letter from a to {max(choices)}, or Enter to see the answer.")
    is_right = typed == item.answer if choices else _plain(typed) == _plain(item.answer)
    echo("Right." if is_right else f"The answer is: {item.answer}")
    for cited in citations:
        echo(f'  "{cited.quote}"\n  {cited.label}\n  {cited.url}')
    if typed and not choices and not is_right:
        return _typed("Did your answer say the same? [y/N] ").lower() in ("y", "yes")
    return is_right


def _chosen(typed: str, choices: dict[str, str]) -> str:
    """The choice that was typed as its letter, its words or its number, or else nothing."""
    numbers = {str(number): choice for number, choice in enumerate(choices.values(), start=1)}
    words = {_plain(choice): choice for choice in choices.values()}
    return (numbers | words | choices).get(_plain(typed).removesuffix(")"), "")


def _typed(prompt: str) -> str:
    if (line := input(prompt).strip()) in _LEAVE:
        raise EOFError
    return line


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").casefold().split()).removesuffix(".")


def as_cards(quiz: Draft) -> Iterator[str]:
    """Flashcards, as the lines of tab-separated HTML that Anki imports."""
    yield "#separator:tab\n#html:true\n"
    for item in quiz.quiz:
        sources = (
            f"{_as_html(cited.quote)}<br><a href='{html.escape(cited.url)}'>{_as_html(cited.label)}</a>"
            for cited in (quiz.citations[n - 1] for n in item.citations)
        )
        front = "<br>".join(map(_as_html, [item.question, *item.choices]))
        back = "<br><br>".join([_as_html(item.answer), *sources])
        yield "\t".join(_SPECIAL_START.sub(lambda mark: f"&#{ord(mark[0])};", side) for side in (front, back)) + "\n"


def _as_html(markdown: str) -> str:
    marked = "".join(_MARKS[kind].format(html.escape(part)) for kind, part in inline_parts(markdown))
    return "<br>".join(marked.replace("\t", " ").splitlines())

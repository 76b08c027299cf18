"""Asks the live edition the questions that an earlier one refused, to see which gaps the author has filled."""

from collections.abc import Sequence
from functools import partial

from askbook.answering.pipeline import respond
from askbook.errors import AskbookError
from askbook.evaluation.bench import Bench
from askbook.insights.grouping import Group
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.serving.question_log import Place, place_of

_WORDINGS_ASKED = 3


def filled_gaps(ports: Ports, live: Edition, groups: Sequence[Group], limit: int, notes: list[str]) -> dict[int, Place]:
    """The section that now answers each filled gap, by the gap's index. At most `limit` gaps are tried."""
    stale = [index for index, group in enumerate(groups) if all(same.edition != live.id for same in group)]
    filled: dict[int, Place] = {}
    if len(stale) > limit:
        notes.append(f"{len(stale) - limit:,} gaps that may be filled were not asked again. Raise --recheck.")
    try:
        if stale[:limit]:
            bench = Bench(ports, live)
            for index in stale[:limit]:
                if places := _answers(bench, groups[index]):
                    filled[index] = places[0]
    except AskbookError as error:
        notes.append(f"Some gaps may be filled already, since the live edition could not be asked. {error}")
    return filled


def _answers(bench: Bench, group: Group) -> list[Place]:
    """Empty unless each of the commonest wordings is answered."""
    places = []
    for same in group[:_WORDINGS_ASKED]:
        outcome = bench.run(partial(respond, same.as_question()))
        # With a model down, a quote might pass for an answer that the model would have refused.
        if faults := [*outcome.faults.values(), *outcome.value.faults.values()]:
            raise AskbookError(str(faults[0]))
        if not (citations := outcome.value.draft.citations):
            return []
        places.append(place_of(citations[0]))
    return places

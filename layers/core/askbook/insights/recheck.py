"""Asks the live edition the questions that an earlier one refused, to see which gaps the author has filled."""

import re
from collections.abc import Sequence
from functools import partial

from askbook.answering.pipeline import respond
from askbook.errors import AskbookError
from askbook.evaluation.bench import Bench
from askbook.insights.grouping import MOST_VARIANTS, Group
from askbook.models.answers import Draft
from askbook.models.editions import Edition
from askbook.ports import Ports

# "X is not covered here" matches a question on X well, and answers nothing.
_DISCLAIMER = re.compile(
    r"(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:cover|discuss|address|treat|explain|teach|taught)"
    r"|\b(?:beyond|outside|out of) (?:\w+ )?scope",
    re.IGNORECASE,
)


def filled_gaps(ports: Ports, live: Edition, groups: Sequence[Group], limit: int, notes: list[str]) -> dict[int, Draft]:
    """The answer to each filled gap, by the gap's index. At most `limit` gaps are tried."""
    stale = [index for index, group in enumerate(groups) if all(same.edition != live.id for same in group)]
    filled: dict[int, Draft] = {}
    if len(stale) > limit:
        notes.append(f"{len(stale) - limit:,} gaps that may be filled were not asked again. Raise --recheck.")
    try:
        if stale[:limit]:
            bench = Bench(ports, live)
            for index in stale[:limit]:
                if answer := _sure_answer(bench, groups[index]):
                    filled[index] = answer
    except AskbookError as error:
        notes.append(f"Some gaps may be filled already, since the live edition could not be asked. {error}")
    return filled


def _sure_answer(bench: Bench, group: Group) -> Draft | None:
    """That of the commonest wording, if every wording that the report lists has one. A group may mix two subjects."""
    answers = []
    for same in group[: MOST_VARIANTS + 1]:
        outcome = bench.run(partial(respond, same.as_question()))
        # With a model down, a quote might pass for an answer that the model would have refused.
        if faults := [*outcome.faults.values(), *outcome.value.faults.values()]:
            raise AskbookError(str(faults[0]))
        draft = outcome.value.draft
        if not draft.citations or draft.closest or any(claim.uncertain for claim in draft.claims):
            return None
        if any(_DISCLAIMER.search(citation.quote) for citation in draft.citations):
            return None
        answers.append(draft)
    return answers[0]

"""Chooses the excerpt that answers a question, and the few that add something to it."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from askbook.answering.keyless.excerpts import Excerpt, excerpts_in, excerpts_of, within
from askbook.answering.keyless.scoring import Option, scored_excerpts
from askbook.languages import Lexicon
from askbook.languages.phrasing import WANTS_CODE, phrasing_for
from askbook.languages.textbook import FACT_HEADING, REMEDY, SYMPTOM
from askbook.models.book import Chunk
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.interpreting import Query
from askbook.retrieval.retriever import Retriever
from askbook.text.addresses import NAMED_PLACE
from askbook.text.spans import leads_in
from askbook.text.wording import share_found

# The most excerpts quoted. It is halved when the best one is likelier than all the others together.
_MOST_EXCERPTS, _SURE = 4, math.log(1 / 2)
# A further excerpt needs this chance of being the answer, or half of it if it only lengthens a quote.
_WORTH_READING = 0.03
# A less likely excerpt is added if it holds this share of the question that the chosen ones lack.
_NEW_GROUND = 0.3
_REPEATED = 0.6
_MOST_ANTECEDENTS, _LONGEST_ANTECEDENT = 2, 400
# How many chunks on a formula or a fix is looked for, and how much of its steps is quoted.
_REACH, _STEPS_CHARACTERS = 4, 1500
_WANTS_FORMULA = re.compile(r"(?i)\b(?:formula|equation|expression for)")
_WANTS_FIX = re.compile(r"(?i)\b(?:fix|troubleshoot|resolve)\b")
_FORMULA = re.compile(r"^\$\$$|\$[^$]{3,}=[^$]{3,}\$", re.MULTILINE)
_FIRST_STEP = re.compile(r"^1\. ", re.MULTILINE)


def choose_excerpts(evidence: Evidence, retriever: Retriever) -> list[Excerpt]:
    """The excerpts to quote, best first. Those of one passage stay together, and neighbours are in reading order."""
    if not (options := scored_excerpts(evidence, retriever)):
        return []
    best, query = options[0].excerpt, evidence.query
    if remedy := _remedy(best, query, retriever):
        return remedy
    chosen = _readable(best, retriever)
    chosen += [each for each in _rest_of_answer(chosen[-1], query, retriever) if each not in chosen]
    added, most = 1, _MOST_EXCERPTS // 2 if options[0].score > _SURE else _MOST_EXCERPTS
    for option in options[1:]:
        if added < most and _adds_something(option, chosen, query, retriever.lexicon):
            chosen += [excerpt for excerpt in _readable(option.excerpt, retriever) if excerpt not in chosen]
            added += 1
    runs = _runs(chosen)
    passages = [run[-1].chunk.chunk_id for run in runs]
    first, *rest = (
        each for run in sorted(runs, key=lambda run: passages.index(run[-1].chunk.chunk_id)) for each in run
    )
    # The date or weight asked for may stand only in the heading.
    heading = first.chunk.section[-1]
    if FACT_HEADING.search(heading) and heading not in first.quote and not first.lead:
        return [replace(first, lead=heading), *(each for each in rest if each.quote != heading)]
    return [first, *rest]


def _adds_something(option: Option, chosen: Sequence[Excerpt], query: Query, lexicon: Lexicon) -> bool:
    excerpt, chance, terms = option.excerpt, math.exp(option.score), lexicon.analyzer.terms
    said = "\n".join(earlier.quote for earlier in chosen)
    if excerpt in chosen or share_found(excerpt.quote, said) >= _REPEATED:
        return False
    if chance >= _WORTH_READING / (2 if any(_touch(excerpt, earlier) for earlier in chosen) else 1):
        return True
    new = set(terms(excerpt.quote)) - set(terms(" ".join([said, *chosen[0].chunk.section])))
    return lexicon.coverage(query.subject, new) >= _NEW_GROUND and chance >= _WORTH_READING / 3


def _readable(excerpt: Excerpt, retriever: Retriever) -> list[Excerpt]:
    """The excerpt with what it cannot be read without: what its opening "this" means, or what it leads in to."""
    analyzer, dangling = retriever.analyzer, phrasing_for(retriever.lexicon.language).dangling
    chunk = excerpt.chunk
    before = [other for other in excerpts_of(chunk, analyzer) if other.end <= excerpt.start]
    if not before and not chunk.opens and dangling.match(excerpt.quote):
        previous = retriever.index.at_positions((range(chunk.position - 1, chunk.position),), 1)
        before = [other for earlier in previous for other in excerpts_of(earlier, analyzer)]
    whole = [excerpt]
    while before and len(whole) <= _MOST_ANTECEDENTS and dangling.match(whole[0].quote):
        if len(before[-1].quote) > _LONGEST_ANTECEDENT:
            break
        whole.insert(0, before.pop())
    # A caption is no use without the listing above it.
    if before and before[-1].kind == "code" and whole == [excerpt] and NAMED_PLACE.match(excerpt.quote):
        whole.insert(0, before.pop())
    elif leads_in(excerpt.quote):
        whole += _following(excerpt, retriever)[:1]
    return whole


def _rest_of_answer(last: Excerpt, query: Query, retriever: Retriever) -> list[Excerpt]:
    """The formula that was asked for, or the steps after a first one."""
    if _WANTS_FORMULA.search(query.text):
        after = [last, *_following(last, retriever)]
        at = next((at for at, each in enumerate(after) if _FORMULA.search(each.quote)), len(after))
        return [*after[at : at + 1], *(each for each in after[at + 1 : at + 2] if each.quote[0].islower())]
    if WANTS_CODE.search(query.text) and _FIRST_STEP.search(last.quote):
        following = _following(last, retriever)
        steps = takewhile(lambda each: each.kind != "sentence" and each.chunk.section == last.chunk.section, following)
        return within(list(steps), _STEPS_CHARACTERS)
    return []


def _remedy(best: Excerpt, query: Query, retriever: Retriever) -> list[Excerpt]:
    """The fix that the book gives after a symptom, with all its steps. The reader already knows the symptom."""
    # If the best excerpt is a later step of a fix, the fix is quoted from its start.
    earlier = [each for each in excerpts_of(best.chunk, retriever.analyzer) if each.start <= best.start]
    labels = [each for each in earlier if REMEDY.match(each.quote)][-1:]
    is_in_fix = labels and all(_is_step(each, labels[0]) for each in earlier if each.start > labels[0].start)
    first = labels[0] if is_in_fix else best
    is_symptom = any(map(SYMPTOM.match, (best.quote, best.lead, best.chunk.section[-1])))
    is_trouble = query.error or _WANTS_FIX.search(query.text)
    if not (is_in_fix or is_symptom or is_trouble or share_found(query.text, best.quote) >= _REPEATED):
        return []
    after = [first, *takewhile(lambda each: not SYMPTOM.match(each.quote), _following(first, retriever))]
    for number, excerpt in enumerate(after):
        if (is_headed := REMEDY.match(excerpt.chunk.section[-1])) or REMEDY.match(excerpt.quote):
            rest = [each for each in after[number + 1 :] if each.chunk.section == excerpt.chunk.section]
            steps = rest if is_headed else takewhile(partial(_is_step, first=excerpt), rest)
            return [excerpt, *(replace(each, lead="") for each in within([excerpt, *steps], _STEPS_CHARACTERS)[1:])]
    return []


def _is_step(excerpt: Excerpt, first: Excerpt) -> bool:
    """Whether it goes on with the fix that `first` opens: in its paragraph, or as a list or listing."""
    return excerpt.kind != "sentence" or excerpt.shares_block(first)


def _following(excerpt: Excerpt, retriever: Retriever) -> list[Excerpt]:
    """The next excerpts in its section and subsections, or under the headings beside a "Symptom" heading."""
    chunk = excerpt.chunk
    section = chunk.section[:-1] if SYMPTOM.match(chunk.section[-1]) else chunk.section

    def belongs(other: Chunk) -> bool:
        is_next_problem = other.opens and SYMPTOM.match(other.section[-1]) and section != chunk.section
        return other.path == chunk.path and other.section[: len(section)] == section and not is_next_problem

    later = retriever.index.at_positions([range(chunk.position + 1, chunk.position + 1 + _REACH)])
    excerpts = excerpts_in([chunk, *takewhile(belongs, later)], retriever.analyzer)
    return [each for each in excerpts if each.chunk != chunk or each.start >= excerpt.end]


def _touch(one: Excerpt, other: Excerpt) -> bool:
    first, second = sorted((one, other), key=lambda excerpt: (excerpt.chunk.position, excerpt.start))
    if first.chunk.chunk_id == second.chunk.chunk_id:
        return not first.chunk.text[first.end : second.start].strip()
    is_next = first.chunk.position + 1 == second.chunk.position and not second.chunk.opens
    return is_next and first.end == len(first.chunk.text) and not second.start


def _runs(chosen: Sequence[Excerpt]) -> list[list[Excerpt]]:
    """Excerpts that touch, each run in reading order, and the runs in the order of their best."""
    runs: list[list[Excerpt]] = []
    for excerpt in sorted(chosen, key=lambda excerpt: (excerpt.chunk.position, excerpt.start)):
        last = runs[-1][-1] if runs else None
        # A lesser paragraph does not go before a better one, though the book has it first.
        if (
            last
            and _touch(last, excerpt)
            and (last.block == excerpt.block or chosen.index(last) < chosen.index(excerpt))
        ):
            runs[-1].append(excerpt)
        else:
            runs.append([excerpt])
    return sorted(runs, key=lambda run: min(map(chosen.index, run)))

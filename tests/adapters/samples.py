"""Points and prompts for the adapters' tests."""

import json
import random
import uuid
from dataclasses import replace

from askbook.answering.tutor.prompts import agent_prompt, writer_prompt
from askbook.models.book import Chunk
from askbook.models.config import BookConfig
from askbook.models.prompts import ToolResults
from askbook.models.vectors import Point, Sparse

FACT = "The wrist fuse is rated at 3 A."
QUESTION = {"question": "What is the wrist fuse rated at?"}
FOUND = {"passages": [{"text": f"[1] {FACT}", "source_url": "https://book.example/arm", "chunk_id": "1"}]}


def chunk(position, text=FACT, addresses=()):
    return Chunk(
        chunk_id=str(uuid.uuid5(uuid.NAMESPACE_URL, str(position))),
        text=text,
        path="arm.md",
        title="Arm",
        section=("Arm", "Fuses"),
        anchor=None,
        url="https://book.example/arm",
        label="Source: Arm - Fuses",
        position=position,
        addresses=addresses,
    )


def point(position, dense=(1, 0, 0), terms=None, **fields):
    terms = terms or {}
    return Point(chunk(position, **fields), dense, Sparse(tuple(terms), tuple(terms.values())))


def random_points(count, dimensions=8):
    dice = random.Random(count)
    return [
        point(
            position,
            [dice.gauss(0, 1) for _ in range(dimensions)],
            {term: dice.uniform(0.2, 2) for term in dice.sample(range(60), 5)},
            addresses=(f"page {position % 7}",),
        )
        for position in range(count)
    ]


def prompt():
    return writer_prompt("Arm", f"[1] {FACT}", QUESTION, BookConfig())


def first_round():
    return agent_prompt("Arm", QUESTION, BookConfig())


def after_search(reply, tool_use="auto"):
    """The agent's second prompt, once the reply's calls have found the fact."""
    results = ToolResults(tuple((call, FOUND) for call in reply.calls))
    return replace(first_round(), messages=(*first_round().messages, reply, results), tool_use=tool_use)


def cited(reply):
    return [claim["spans"] for claim in json.loads(reply.text)["claims"]]

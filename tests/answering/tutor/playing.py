"""A scripted writer and judge, and a small course for them to teach."""

import json

from askbook.answering.tutor.checking import Checker
from askbook.answering.tutor.prompts import Spans, WrittenClaim
from askbook.languages import analyzer_for
from askbook.models.book import Chunk
from tests.fakes.judge import is_for_judge
from tests.fakes.models import ScriptedGenerator, spans_shown

MEDIAN = "The median is the middle value of the sorted data, or the mean of the two middle values."
EXAMPLE = "For 10, 24 and 31, the median is 24."
Z_SCORE = "A z-score is the value minus the mean, divided by the standard deviation."
MYTH = "Many think that heavier carts roll faster."
CENSUS = "A census measures everybody there is."
TIMER = "timer = node.create_timer(1.0, tick)"
FILLER = "\n\n".join(
    f"## Topic {n}\n\n" + " ".join(f"Sampling plan {n} gives rule {m} for drawing a fair sample." for m in range(14))
    for n in range(30)
)
LESSONS = {
    "askbook.toml": 'timezone = "Pacific/Kiritimati"\nhints_only = ["homework/"]\n',
    "lectures/01-centre.md": f"""# Lecture 1: The centre

## The median

{MEDIAN} {EXAMPLE}

## Standard scores

{Z_SCORE} It says how unusual a value is.
""",
    "lectures/02-carts.md": f"""# Lecture 2: Carts

## Rolling

{MYTH} That is a misconception. All carts gain speed alike.

## Timers

A timer's period is one over its rate:

```python
{TIMER}
```

The simulator needs a GPU with 8 GB.
""",
    "lectures/03-sampling.md": f"# Lecture 3: Sampling\n\n{FILLER}\n\n## Last words\n\n{CENSUS}\n",
    "homework/hw1.md": """# Homework 1

Homework 1 is due on 4 March.

## Problem 1

A quiz has a mean of 61 and a standard deviation of 4. Find the z-score of a mark of 73.

Worked solution: SECRET, it is 3.
""",
}


def claim(text, *cited, **more):
    """A claim that cites the spans which hold those words."""
    return {"text": text, "spans": cited, **more}


def reply(*claims, items=(), **more):
    """A step of a script, which turns each claim's words into span numbers."""

    def numbered(prompt, written):
        shown = spans_shown(prompt, whole=True)
        spans = [
            next(n for n, text in shown.items() if cited in text) if isinstance(cited, str) else cited
            for cited in written["spans"]
        ]
        return written | {"spans": spans}

    return lambda prompt: {
        "answerable": bool(claims or items),
        "claims": [numbered(prompt, one) for one in claims],
        "items": [numbered(prompt, one) for one in items],
        **more,
    }


class Tutor(ScriptedGenerator):
    """A model whose judge passes every claim but those with one of the words in `wrong`, or in `doubted`."""

    def __init__(self, *script, wrong=(), doubted=()):
        super().__init__(*script)
        self.judge = lambda said: {"verdicts": [verdict(one["text"]) for one in json.loads(said)["claims"]]}

        def verdict(text):
            if any(words in text for words in wrong):
                return {"finding": "unsupported", "spans": [], "reason": "the book says otherwise"}
            return {"finding": "doubtful" if any(words in text for words in doubted) else "supported", "spans": []}

    @property
    def written(self):
        """The last message of each prompt to the writer."""
        return [text for prompt in self.prompts if not is_for_judge(text := prompt.messages[-1].text)]

    @property
    def told(self):
        return [json.loads(text.splitlines()[-1]) for text in self.written]

    @property
    def judged(self):
        return [json.loads(text) for prompt in self.prompts if is_for_judge(text := prompt.messages[-1].text)]


def check(passage, claims, judge=None, verifier=None, question="", heading="Notes", seconds=120):
    """The rulings on claims about one passage, whose spans count from 1, and the checker that gave them."""
    place = {"path": "a.md", "title": heading, "section": (heading,), "anchor": None, "url": "a", "label": heading}
    spans = Spans(analyzer_for("en"))
    spans.show([Chunk(chunk_id="a", text=passage, position=0, **place)])
    checker = Checker(spans, {"question": question}, "en", judge, verifier, lambda: seconds)
    return checker.check([WrittenClaim(**one) for one in claims]), checker

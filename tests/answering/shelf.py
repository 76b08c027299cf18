"""A small published book, and a way to ask it with any models."""

from askbook.publishing.pipeline import publish
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest, SearchRequest
from askbook.settings import Settings
from askbook.wiring import Wiring
from tests.fakes.models import HashEmbedder, OverlapReranker

ROWS = "\n".join(f"| spare{number} | {number} mm | kept in the drawer under the bench |" for number in range(8))
SETUP = "\n\n".join(f"stage_{number} = prepare(stage={number})\nstage_{number}.check()" for number in range(7))
PAGES = {
    "01-arm.md": f"""# Chapter 1: The Arm

The arm lifts parts onto the belt.

## Learning Objectives

- State the rating of the wrist fuse

## 1.1 Power

The supply gives 24 V. The wrist fuse has a rating of 3 A. It blows within 10 ms. Spares are blue.

## 1.2 Parts

These parts wear out:

| Part | Size | Note |
|---|---|---|
{ROWS}
| gasket | 40 mm | replace yearly |

## 1.3 Homing

Home the arm with this call:

```python
arm.home(speed=0.2)
```

Listing 1-1: Homing

## Quiz

What rating has the wrist fuse?
""",
    "02-belt.md": f"""# Chapter 2: The Belt

The belt carries parts to the oven.

## 2.1 Power

The supply gives 48 V. A breaker guards the motor.

## 2.2 Start-up

The start-up script:

```python
{SETUP}

if belt.is_slack():
    belt.tighten(newtons=90)
```

## 2.3 Tracking

Why does a belt wander? A belt wanders when its rollers are skewed.
""",
}


class Shelf:
    def __init__(self, folder, pages=PAGES):
        for name, text in pages.items():
            (folder / "book" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "book" / name).write_text(text)
        self.home = folder / "home"
        publish(folder / "book", self.ports(), base_url="https://book.example/")

    def ports(self, generator=None, **settings):
        ports = Wiring(Settings(home=self.home, **settings))
        generators = (generator,) if generator else ()
        return ports.replace(embedder=HashEmbedder(), reranker=OverlapReranker(), generators=generators)

    def ask(self, *questions, generator=None, settings=None, **fields):
        """The answer to the last of the questions, asked in one session and never from the answer cache."""
        assistant, session = Assistant(self.ports(generator, cache_hours=0, **(settings or {}))), None
        for question in questions:
            answer = assistant.ask(AskRequest(question=question, session_id=session, **fields))
            session = answer.session_id
        return answer

    def search(self, query, **fields):
        return Assistant(self.ports()).search(SearchRequest(query=query, **fields)).passages

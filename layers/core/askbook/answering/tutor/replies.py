"""The shape of the model's reply, as a schema to send and as classes to read it into."""

from collections.abc import Iterable
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, JsonValue, ValidationError

from askbook.errors import BadReply
from askbook.models.answers import TaskName
from askbook.models.prompts import Json

R = TypeVar("R", bound=BaseModel)

MOST_CLAIMS = 20
MOST_ITEMS = 12
MOST_SEARCHES = 3
MOST_PLACES = 40
MOST_SUMS = 8
WRONG_CHOICES = 3

STUDY_TASKS: tuple[TaskName, ...] = ("summary", "quiz", "hint")
SMALL_TALK = ("greeting", "thanks", "help")

TEXT: Json = {"type": "string"}
SPAN_NUMBERS: Json = {"type": "array", "items": {"type": "integer"}, "maxItems": 8}


def object_of(**properties: Json) -> Json:
    """Every property is required, since OpenAI's strict mode allows no others."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(item: Json, most: int) -> Json:
    return {"type": "array", "items": item, "maxItems": most}


def one_of(*choices: str) -> Json:
    return {"type": "string", "enum": list(choices)}


# A model writes the fields in this order. So it decides before it writes, and sets out a sum before it states a result.
_CLAIM = object_of(kind=one_of("book", "worked"), spans=SPAN_NUMBERS, calc=list_of(TEXT, MOST_SUMS), text=TEXT)
_ITEM = object_of(spans=SPAN_NUMBERS, answer=TEXT, question=TEXT, wrong=list_of(TEXT, WRONG_CHOICES))


def reply_schema(tasks: Iterable[str]) -> Json:
    return object_of(
        language=TEXT,
        task=one_of(*tasks),
        searches=list_of(TEXT, MOST_SEARCHES),
        places={"type": "array", "items": TEXT},
        answerable={"type": "boolean"},
        claims={"type": "array", "items": _CLAIM},
        items={"type": "array", "items": _ITEM},
    )


_NULL_IS_EMPTY = BeforeValidator(lambda given: given or [])
_Texts = Annotated[list[str], _NULL_IS_EMPTY]


class _Cites(BaseModel):
    """`spans` holds whatever the model gave as span numbers."""

    spans: Annotated[list[JsonValue], _NULL_IS_EMPTY] = []


class WrittenClaim(_Cites):
    text: str = ""
    kind: str | None = None
    calc: _Texts = []


class WrittenItem(_Cites):
    question: str = ""
    answer: str = ""
    wrong: _Texts = []


class Writing(BaseModel):
    """One reply of the writer. `searches` and `places` are what it would like to be shown."""

    answerable: bool | None = None
    claims: Annotated[list[WrittenClaim], _NULL_IS_EMPTY] = []
    items: Annotated[list[WrittenItem], _NULL_IS_EMPTY] = []
    searches: _Texts = []
    places: _Texts = []
    task: str | None = None
    language: str | None = None

    @property
    def has_answer(self) -> bool:
        return self.answerable is not False and bool(self.claims or self.items)


def parse_reply(text: str, shape: type[R]) -> R:
    """Some models put a code fence or a few words around their JSON."""
    try:
        reply = shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        reply = None
    if reply is None or not reply.model_fields_set:
        raise BadReply("The model's reply was not the JSON asked for.")
    return reply

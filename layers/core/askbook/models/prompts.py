"""A conversation with a language model, in no provider's format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from askbook.models.figures import Picture

Json = dict[str, Any]
OnText = Callable[[str], None]


@dataclass(frozen=True)
class Said:
    role: Literal["user", "model"]
    text: str


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any]
    id: str | None = None


@dataclass(frozen=True)
class Reply:
    """A model's turn: text, or tool calls.

    `native` is the provider's own form of the turn. It is replayed unchanged, since Gemini rejects a call that has
    lost its thought signature. `output_tokens` includes thinking.
    """

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    native: object = None


@dataclass(frozen=True)
class ToolResults:
    results: tuple[tuple[ToolCall, Json], ...]


Message = Said | Reply | ToolResults


@dataclass(frozen=True)
class Prompt:
    """`schema` is the JSON schema of a text reply, or None for plain text.

    `pictures` go with the first message. `tokens` is the least room that the reply needs.
    """

    system: str
    messages: tuple[Message, ...]
    schema: Json | None
    tools: tuple[Tool, ...] = ()
    tool_use: Literal["required", "auto", "none"] = "auto"
    pictures: tuple[Picture, ...] = ()
    tokens: int = 0

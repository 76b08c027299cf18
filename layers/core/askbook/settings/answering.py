from typing import Literal

from pydantic import Field

from askbook.settings.base import Group

PROMPT_CHARACTERS = 30_000


class AnsweringSettings(Group):
    """Chunks, answers and their checks"""

    chunk_tokens: int = Field(200, ge=32, description="The most tokens in a chunk; capped by the embedder's limit.")
    refusal_threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Refuse when relevance is below this. Absent: 0.4, but a language model decides for itself.",
    )
    prompt_characters: int = Field(
        PROMPT_CHARACTERS,
        ge=8000,
        description="About the most that the language model is sent. Lower it for a small one.",
    )
    verifier: Literal["auto", "judge", "local", "off"] = Field(
        "auto",
        description="What checks that a written claim follows from the book: `judge` (one more call to the language "
        "model), `local` (a small English model on this machine, for very small writers) or `off`. `auto` is `judge`.",
    )

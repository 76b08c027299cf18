"""The models, the keys and addresses of their providers, and how answers are written and checked."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from askbook.settings.base import Group

_ENDPOINT = re.compile(r"https?://([\w-]{1,63}(\.[\w-]{1,63})*|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?", re.ASCII)
PROMPT_CHARACTERS = 30_000


def clean_key(key: str) -> str:
    """A pasted key often ends in a newline, and an HTTP library would print the whole header in its complaint."""
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ValueError("a key is one line of ASCII characters")
    return key


def clean_endpoint(url: str) -> str:
    if not _ENDPOINT.fullmatch(url := url.strip()):
        raise ValueError("an address looks like https://host.example:6333/path, with no password or query")
    return url.rstrip("/")


ApiKey = Annotated[SecretStr, AfterValidator(lambda key: SecretStr(clean_key(key.get_secret_value())))]
Endpoint = Annotated[str, AfterValidator(clean_endpoint)]


class ProviderSettings(Group):
    """Models and keys"""

    cohere_api_key: ApiKey | None = Field(
        None, validation_alias="COHERE_API_KEY", description="Embed and rerank with Cohere. Absent: the local models."
    )
    cohere_url: Endpoint | None = Field(None, validation_alias="CO_API_URL", description="Another endpoint for Cohere.")
    gemini_api_key: ApiKey | None = Field(
        None, validation_alias="GEMINI_API_KEY", description="Write answers with Gemini. Absent: `quoted` answers."
    )
    gemini_url: Endpoint | None = Field(
        None, validation_alias="GOOGLE_GEMINI_BASE_URL", description="Another endpoint for Gemini."
    )
    openai_api_key: ApiKey | None = Field(
        None, validation_alias="OPENAI_API_KEY", description="The key of the OpenAI-compatible endpoint, if it has one."
    )
    openai_url: Endpoint | None = Field(
        None,
        validation_alias="OPENAI_BASE_URL",
        description="An OpenAI-compatible endpoint, such as `http://localhost:11434/v1`. Absent: OpenAI.",
    )
    secrets: str | None = Field(
        None,
        pattern=r"^(/\S+|arn:[\w-]+:secretsmanager:\S+)$",
        description="Where to read keys that the environment lacks: an SSM path, such as `/askbook/prod`, or the ARN "
        "of a Secrets Manager secret. Set by the stack.",
    )
    lambda_function: str | None = Field(
        None, validation_alias="AWS_LAMBDA_FUNCTION_NAME", description="Set by Lambda, where nothing local is used."
    )

    embedder: str = Field(
        "auto",
        description="`cohere`, `gemini`, `openai` or `local`. `auto` is Cohere when its key is set; otherwise "
        "Gemini on AWS, and local elsewhere.",
    )
    embed_model: str = Field("embed-english-v3.0", description="Cohere's embedding model.")
    gemini_embed_model: str = Field("gemini-embedding-2", description="The model for the `gemini` embedder.")
    openai_embed_model: str = Field("text-embedding-3-small", description="The model for the `openai` embedder.")
    openai_embed_tokens: int = Field(512, ge=64, description="The most tokens of a text that this model reads.")
    rerank: bool = Field(True, description="Whether to rerank.")
    rerank_model: str = Field("rerank-v5.0-fast", description="Cohere's rerank model.")

    gemini_model: str = Field("gemini-3.5-flash-lite", description="The Gemini model.")
    openai_model: str | None = Field(
        None, description="Write answers with this model of the OpenAI-compatible endpoint; after Gemini, if both."
    )
    model_timeout: float = Field(12, gt=0, description="Seconds to wait for one generation.")
    answer_tokens: int = Field(2048, ge=64, description="The most tokens in an answer; room for thinking is added.")
    temperature: float = Field(0.2, ge=0, le=2, description="Sampling temperature. Sent to Gemini only if you set it.")
    gemini_thinking: Literal["lowest", "minimal", "low", "medium", "high", "default"] = Field(
        "lowest", description="The thinking level. `lowest` is the lowest that the model takes; `default` sends none."
    )
    gemini_safety: Literal["OFF", "BLOCK_NONE", "BLOCK_ONLY_HIGH", "BLOCK_MEDIUM_AND_ABOVE", "BLOCK_LOW_AND_ABOVE"] = (
        Field("BLOCK_ONLY_HIGH", description="Gemini's safety threshold, for all four categories of harm.")
    )

    @property
    def deployed(self) -> bool:
        """Whether these are a stack's settings, which never fall back on a local model or store."""
        return bool(self.secrets or self.lambda_function)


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

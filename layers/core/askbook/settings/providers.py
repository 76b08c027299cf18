from dataclasses import dataclass
from typing import Literal

from pydantic import Field, SecretStr

from askbook.settings.base import Group

LOCAL_EMBED_MODEL = "Xenova/all-MiniLM-L6-v2"
LOCAL_RERANK_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


@dataclass(frozen=True)
class EmbedderSpec:
    """What is known of the embedder without loading it. `batch` is the most texts in a call."""

    provider: str
    name: str
    max_tokens: int
    batch: int


class ProviderSettings(Group):
    """Models and keys"""

    cohere_api_key: SecretStr | None = Field(
        None, validation_alias="COHERE_API_KEY", description="Embed and rerank with Cohere. Absent: the local models."
    )
    cohere_url: str | None = Field(None, validation_alias="CO_API_URL", description="Another endpoint for Cohere.")
    gemini_api_key: SecretStr | None = Field(
        None, validation_alias="GEMINI_API_KEY", description="Write answers with Gemini. Absent: `quoted` answers."
    )
    gemini_url: str | None = Field(
        None, validation_alias="GOOGLE_GEMINI_BASE_URL", description="Another endpoint for Gemini."
    )
    embedder: Literal["auto", "cohere", "openai", "local"] = Field(
        "auto", description="`auto` is Cohere when its key is set, and otherwise local."
    )
    embed_model: str = Field("embed-english-v3.0", description="Cohere's embedding model.")
    rerank: bool = Field(True, description="Whether to rerank.")
    rerank_model: str = Field("rerank-v5.0-fast", description="Cohere's rerank model.")
    gemini_model: str = Field("gemini-3.5-flash-lite", description="The Gemini model.")
    model_timeout: float = Field(8, gt=0, description="Seconds to wait for one generation.")

    @property
    def embedder_spec(self) -> EmbedderSpec:
        if self.embedder == "cohere" or (self.embedder == "auto" and self.cohere_api_key):
            return EmbedderSpec("cohere", self.embed_model, max_tokens=512, batch=96)
        return EmbedderSpec("local", LOCAL_EMBED_MODEL, max_tokens=256, batch=256)

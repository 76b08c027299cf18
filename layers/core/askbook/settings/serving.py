import ipaddress
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from askbook.settings.base import CommaList, Group

# For an API that strangers can reach: on AWS, or served on an address other than loopback.
PUBLIC_DAILY_ANSWERS = 500
PUBLIC_READER_PER_MINUTE = 60


class ServingSettings(Group):
    """Sessions, limits and origins"""

    daily_answers: int | None = Field(
        None,
        ge=0,
        description="The most questions and searches in a UTC day that may make paid calls. "
        f"Absent: {PUBLIC_DAILY_ANSWERS} on AWS or a public address, and otherwise no limit.",
    )
    reader_per_minute: int | None = Field(
        None,
        ge=0,
        description="The most requests a minute from one address, or one reader with a token; 0 is no limit. "
        f"Absent: {PUBLIC_READER_PER_MINUTE} on AWS or a public address, and otherwise no limit.",
    )
    embed_per_minute: int = Field(2000, ge=1, description="The most texts a minute sent to a paid embedder.")
    rerank_per_minute: int = Field(
        1000, ge=1, description="The most calls a minute to a paid reranker. A Cohere trial key allows 10."
    )
    generate_per_minute: int = Field(1000, ge=1, description="The most calls a minute to each language model provider.")
    reader_share: float = Field(
        0.2, ge=0, lt=1, description="The part of each provider's minute that publishing leaves for readers."
    )
    allowed_origins: CommaList = Field(
        (), description="Sites whose pages may call the API, with commas between, or `*`. On loopback, local pages may."
    )
    trusted_proxies: CommaList = Field(
        (), description="Addresses of proxies in front of `askbook serve` whose `X-Forwarded-For` names the reader."
    )
    request_deadline: float = Field(15, gt=0, description="Seconds within which every request is answered.")
    provider_rest: float = Field(30, ge=0, description="Seconds for which a provider that keeps failing is not called.")
    session_minutes: float = Field(30, gt=0, description="Idle minutes after which a conversation is forgotten.")
    session_turns: int = Field(5, ge=1, le=20, description="How many turns of a conversation are remembered.")
    cache_hours: float = Field(
        24, ge=0, description="Hours for which a paid answer to a first question is reused; 0 turns the cache off."
    )
    log_prompts: bool = Field(False, description="Log whole prompts and replies, which hold readers' words.")
    prices: dict[str, tuple[float, float]] = Field(
        {},
        description="US dollars for a million tokens in and out, for models whose price is not built in or has "
        'changed: `{"my-model": [0.3, 2.5]}`.',
    )

    @field_validator("allowed_origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(origin_of, origins))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def origin_of(address: str) -> str:
    """As a browser sends it."""
    if address == "*":
        return address
    parts = urlsplit(address.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or "*" in parts.netloc:
        raise ValueError("each origin must look like https://book.example, or be *")
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"

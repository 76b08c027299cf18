"""The settings of an installation: sessions, limits, sign-in, the question log, storage and the stack."""

import ipaddress
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from askbook.models.editions import BOOK_ID
from askbook.settings.base import CommaList, Group
from askbook.settings.providers import ApiKey, Endpoint

# The limits for any request that may come from someone other than the author.
PUBLIC_DAILY_ANSWERS = 500
PUBLIC_READER_PER_MINUTE = 60


class ServingSettings(Group):
    """Sessions, limits and origins"""

    daily_answers: int | None = Field(
        None,
        ge=0,
        description="The most questions and searches in a UTC day that may make paid calls. "
        f"Absent: {PUBLIC_DAILY_ANSWERS} for requests that may come from someone else, and otherwise no limit.",
    )
    reader_per_minute: int | None = Field(
        None,
        ge=0,
        description="The most requests a minute from one address, or one reader with a token; 0 is no limit. "
        f"Absent: {PUBLIC_READER_PER_MINUTE} for requests that may come from someone else, and otherwise no limit.",
    )
    embed_per_minute: int = Field(2000, ge=1, description="The most texts a minute sent to a paid embedder.")
    rerank_per_minute: int = Field(
        1000, ge=1, description="The most calls a minute to a paid reranker. A Cohere trial key allows 10."
    )
    generate_per_minute: int = Field(1000, ge=1, description="The most calls a minute to each language model provider.")
    allowed_origins: CommaList = Field(
        (), description="Sites whose pages may call the API, or `*`. A server on loopback also allows local pages."
    )
    trusted_proxies: CommaList = Field(
        (), description="Addresses of proxies in front of `askbook serve` whose `X-Forwarded-For` names the reader."
    )
    request_deadline: float = Field(25, gt=0, description="Seconds within which every request is answered.")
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


class AccessSettings(Group):
    """Sign-in"""

    access_code: ApiKey | None = Field(None, description="A class code that readers must give, in ASCII.")
    token_secret: ApiKey | None = Field(
        None, description="Accept HS256 tokens that your own site signs with this secret. Use 32 characters or more."
    )
    token_issuer: str | None = Field(
        None, description="Accept the tokens of this OpenID Connect provider, such as `https://accounts.google.com`."
    )
    token_audience: str | None = Field(None, description="The `aud` that the provider's tokens must have.")
    token_claims: CommaList = Field(
        (), description="Claims that the provider's tokens must have, such as `hd=example.edu,groups=cs101`."
    )
    jwks_url: str | None = Field(None, description="Where the provider's keys are. Absent: discovered from the issuer.")
    code_guesses: int = Field(20, ge=1, description="The most different wrong class codes from an address in a minute.")
    reader_daily_answers: int | None = Field(
        None,
        ge=0,
        description="The most paid answers in a UTC day for one token's reader, or one browser. 0 lifts this limit and "
        "that of an address. Absent: a tenth of the day's budget or 20, whichever is more, but under half of it.",
    )

    @property
    def required_claims(self) -> dict[str, list[str]]:
        """The values allowed for each claim. A token needs one of them for every claim."""
        allowed: dict[str, list[str]] = {}
        for name, _, value in (claim.partition("=") for claim in self.token_claims):
            allowed.setdefault(name.strip(), []).append(value.strip())
        return allowed

    @field_validator("token_issuer", "token_audience", "jwks_url")
    @classmethod
    def _stripped(cls, value: str | None) -> str | None:
        return value and value.strip()

    @model_validator(mode="after")
    def _whole_provider(self) -> Self:
        # Without an audience, a token that the provider made for any other site would be accepted.
        if (self.token_issuer or self.jwks_url or self.token_claims) and not (
            self.token_issuer and self.token_audience
        ):
            raise ValueError("sign-in by a provider needs both ASKBOOK_TOKEN_ISSUER and ASKBOOK_TOKEN_AUDIENCE")
        if not all(name and all(values) for name, values in self.required_claims.items()):
            raise ValueError("each of ASKBOOK_TOKEN_CLAIMS must look like hd=example.edu")
        if address := self.jwks_url or self.token_issuer:
            secure_url(address, "ASKBOOK_JWKS_URL" if self.jwks_url else "ASKBOOK_TOKEN_ISSUER")
        return self


class InsightSettings(Group):
    """Question log"""

    question_log: bool = Field(True, description="Keep readers' questions and feedback for `askbook insights`.")
    question_log_days: int = Field(90, ge=1, le=3650, description="Days until a logged question expires.")


def secure_url(url: str, name: str = "its address") -> str:
    """Raises ValueError unless it is HTTPS, or HTTP on this machine."""
    parts = urlsplit(url)
    if not parts.hostname or not (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))):
        raise ValueError(f"{name} must start with https://")
    return url


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def origin_of(address: str) -> str:
    """The address as a browser gives it in the Origin header."""
    if address == "*":
        return address
    parts = urlsplit(address.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or "*" in parts.netloc:
        raise ValueError("each origin must look like https://book.example, or be *")
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"


class StorageSettings(Group):
    """Storage"""

    home: Path = Field(Path(".askbook"), description="The folder for local editions, vectors and sessions.")
    book: str | None = Field(
        None, pattern=f"^{BOOK_ID}$", description="The book that commands work on. Absent: `default`, or the only book."
    )
    qdrant_url: Endpoint | None = Field(
        None, validation_alias="QDRANT_URL", description="Use a Qdrant server. Absent: Qdrant Edge, in this process."
    )
    qdrant_api_key: ApiKey | None = Field(None, validation_alias="QDRANT_API_KEY", description="That server's key.")
    qdrant_read_api_key: ApiKey | None = Field(
        None, validation_alias="QDRANT_READ_API_KEY", description="A read-only key of that server, used to answer."
    )
    table: str | None = Field(None, description="Keep state in this DynamoDB table. Absent: SQLite. Set by the stack.")
    work_bucket: str | None = Field(
        None, description="Keep blobs in this S3 bucket. Absent: a folder. Set by the stack."
    )


class StackSettings(Group):
    """AWS"""

    state_machine: str | None = Field(None, description="The ARN of the publishing flow. Set by the stack.")
    trigger_function: str | None = Field(None, description="The function that starts a publish. Set by the stack.")
    write_secrets: str | None = Field(
        None, description="The SSM path of `QDRANT_API_KEY`, if only publishing may read it. Set by the stack."
    )
    site_url: str | None = Field(None, description="The site that the schedule crawls. Set by the stack.")
    upload_base_url: str | None = Field(
        None, description="Where an uploaded book is read, for its links. Set by the stack."
    )
    max_upload_mb: int = Field(400, ge=1, description="The largest upload, in MiB. Set by the stack from `MemorySize`.")
    index_mib: int = Field(
        4096,
        ge=1,
        description="Without a Qdrant server, the largest index that may be published, and the most that a process "
        "keeps open of all its books' indexes, in MiB. Set by the stack from `MemorySize`.",
    )
    quiet_seconds: int = Field(
        600, ge=0, description="On AWS, how long synced files must stop arriving before they are published."
    )

"""Checks of the models and of what the author has set. Each returns what it found, or raises."""

import json
import os
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from urllib.parse import urlsplit

from askbook.errors import AskbookError, BadReply, SettingsError, Unavailable
from askbook.models.prompts import Prompt, Said
from askbook.models.verdicts import Hypothesis, Premise
from askbook.ports import Generator, Model
from askbook.serving.issuer import fetch_keys
from askbook.settings import Settings, variable_name
from askbook.settings.serving import origin_of
from askbook.text.reporting import counted
from askbook.wiring import Wiring

TIMEOUT = 30

_LEAST_SECRET_CHARS = 32
_OTHER_NAMES = {"GOOGLE_API_KEY": "GEMINI_API_KEY", "CO_API_KEY": "COHERE_API_KEY"}
_EXPIRY_NOTICE = timedelta(days=30)
# One boolean, so that even a model that rambles stops after a few tokens.
_SCHEMA = {
    "type": "object",
    "properties": {"answerable": {"type": "boolean"}},
    "required": ["answerable"],
    "additionalProperties": False,
}
_PROMPT = Prompt("Reply in JSON.", (Said("user", 'Set "answerable" to false.'),), _SCHEMA)


class CheckWarning(Exception):
    """The author should know this, though readers are served."""


class NotChecked(Exception):
    """The part is off, or needs a part that has failed."""


def named(model: Model) -> str:
    return f"{model.name} ({model.provider})"


def variables() -> str:
    """Warns of variables that are set but do nothing."""
    given = {name for name, value in os.environ.items() if value}
    known = {variable_name(field) for field in Settings.model_fields}
    unused = []
    # Settings are also read under their fields' names, as in ASKBOOK_QDRANT_URL.
    for name in sorted(given - known - {f"ASKBOOK_{field.upper()}" for field in Settings.model_fields}):
        if name.startswith("ASKBOOK_"):
            meant = get_close_matches(name, known, n=1, cutoff=0.8)
            unused.append(f"{name} is not a setting. " + (f"Did you mean {meant[0]}?" if meant else "Unset it."))
        elif name in _OTHER_NAMES and _OTHER_NAMES[name] not in given:
            unused.append(f"{name} is not read. To use that key, set {_OTHER_NAMES[name]}.")
    if "QDRANT_API_KEY" in given and not given & {"QDRANT_URL", "ASKBOOK_SECRETS"}:
        unused.append("QDRANT_API_KEY is not used without QDRANT_URL. Set both, or neither.")
    if unused:
        raise CheckWarning("\n".join(unused))
    return f"From the environment: {', '.join(sorted(given & known))}." if given & known else "All are defaults."


def stored_keys(ports: Wiring, store: str) -> str:
    """Lists the keys by name, never by value. A model that lacks its key says so in its own check."""
    if ports.settings.embedder == "auto" and not (ports.secret("cohere_api_key") or ports.secret("gemini_api_key")):
        command = f"aws ssm put-parameter --type SecureString --name {store.rstrip('/')}/GEMINI_API_KEY --value …"
        remedy = f"Add it to the JSON of the secret {store}." if store.startswith("arn:") else f"Run:\n{command}"
        raise SettingsError(f"Neither GEMINI_API_KEY nor COHERE_API_KEY is stored, and one is enough. {remedy}")
    return f"Found {', '.join(key.variable for key in ports.keys.values() if key.get()) or 'none'}."


def reranker(ports: Wiring) -> str:
    if (model := ports.reranker) is None:
        raise NotChecked("Off, so passages keep the order of the search.")
    model.rerank("book", ["book"], TIMEOUT)
    return f"{named(model)} answers."


def first_generator(ports: Wiring) -> str:
    if not ports.generators:
        raise NotChecked(f"None, so answers quote the book. For written ones, set {ports.keys['gemini_api_key']}.")
    return generator(ports.generators[0], ports.settings.model_timeout)


def generator(model: Generator, model_timeout: float) -> str:
    started = time.monotonic()
    reply = model.generate(_PROMPT, max(TIMEOUT, model_timeout))
    seconds = time.monotonic() - started
    try:
        json.loads(reply.text)["answerable"]
    except (ValueError, LookupError, TypeError):
        raise BadReply(
            f"{named(model)} did not reply in the JSON asked for. "
            f"Set ASKBOOK_{model.provider.upper()}_MODEL to a model that has structured output."
        ) from None
    if seconds > model_timeout:
        raise CheckWarning(
            f"{named(model)} took {seconds:.1f} s, and readers get quotes after {model_timeout:g} s. "
            "Raise ASKBOOK_MODEL_TIMEOUT and ASKBOOK_REQUEST_DEADLINE, or choose a faster model."
        )
    return f"{named(model)} answers in {seconds:.1f} s."


def verifier(ports: Wiring) -> str:
    if (model := ports.verifier) is None:
        raise NotChecked("Off.")
    model.check([Hypothesis("It is a book.", frozenset(), (Premise(1, "This is a book."),))], TIMEOUT)
    return f"{model.name} (local) answers."


def sign_in(ports: Wiring) -> str:
    settings, secret = ports.settings, ports.secret("token_secret")
    ways = {
        "a class code": ports.secret("access_code"),
        "a token from your site": secret,
        f"a token from {settings.token_issuer}": settings.token_issuer,
    }
    if not any(ways.values()):
        raise NotChecked("None, so anyone who can reach the API may ask.")
    if secret and len(secret) < _LEAST_SECRET_CHARS:
        raise SettingsError(
            f"{ports.keys['token_secret']} is short enough to guess. Use {_LEAST_SECRET_CHARS} characters or more."
        )
    found = f"Readers need {' or '.join(way for way, is_on in ways.items() if is_on)}."
    if not settings.token_issuer:
        return found
    found += f" Fetched {counted(len(fetch_keys(settings)), 'signing key')}."
    if not settings.token_claims:
        return f"{found} Every account there is let in; ASKBOOK_TOKEN_CLAIMS can require a domain or a group."
    return f"{found} Tokens must have {', '.join(settings.token_claims)}."


def origins(allowed: tuple[str, ...], page_url: str | None) -> str:
    """`page_url` is the link of any page of the live edition."""
    if not allowed:
        raise SettingsError("No site may call the API. Deploy again with the book's origin in AllowedOrigins.")
    if "*" in allowed:
        raise CheckWarning("Any site may embed the assistant at your cost. Set AllowedOrigins to the book's origin.")
    if page_url is None:
        raise NotChecked(f"{', '.join(allowed)} may call the API; there is no live edition to compare with.")
    if not urlsplit(page_url).netloc:
        raise CheckWarning("The book's links are relative, so its site is not known. Publish with --base-url.")
    origin = origin_of(page_url)
    if origin not in allowed:
        raise SettingsError(
            f"The book is at {origin}, but only {', '.join(allowed)} may call the API. "
            f"Deploy again with {origin} in AllowedOrigins."
        )
    return f"The book's site, {origin}, may call the API."


def api(url: str, call: Callable[[str, str], object]) -> str:
    """The only check made with the query function's own role, packages and network."""
    try:
        call("GET", "/health")
    except AskbookError as error:
        cause = str(error).partition(" `askbook doctor")[0]
        raise Unavailable(f"{cause} Mend any failure above; otherwise read the query function's log.") from None
    return f"{url}/health answers."


def index(ports: Wiring) -> str:
    ports.index.collections()
    url = ports.secret("qdrant_url")
    if url is None:
        return f"Qdrant Edge, with room for {ports.settings.index_mib:,} MiB."
    notes = [f"Qdrant answers at {url}."]
    for key in (ports.keys["qdrant_api_key"], ports.keys["qdrant_read_api_key"]):
        if expiry := key.expiry():
            notes.append(f"{key.variable} expires on {expiry:%Y-%m-%d}.")
            if expiry - datetime.now(UTC) < _EXPIRY_NOTICE:
                raise CheckWarning(f"{notes[-1]} Make a new one, and put it in {key}.")
    return " ".join(notes)


def qdrant_write_key(ports: Wiring) -> str:
    """The query function faces the internet, so it should not be able to read the key that can delete a book."""
    settings = ports.settings
    if not settings.write_secrets:
        raise CheckWarning(
            "The query function can read QDRANT_API_KEY, which can write. Store a read-only key as "
            "QDRANT_READ_API_KEY, and deploy with QdrantReadOnly=true."
        )
    as_query = Wiring(settings.model_copy(update={"write_secrets": None, "qdrant_api_key": None}))
    if settings.secrets != settings.write_secrets and as_query.secret("qdrant_api_key"):
        raise CheckWarning(
            "The query function can read QDRANT_API_KEY in the stack's secret. Take it out of there, set that "
            "variable, and run `make deploy`, which stores it apart."
        )
    return "Only publishing can read QDRANT_API_KEY."

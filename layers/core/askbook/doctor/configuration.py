"""Checks of what the author has set: variables, stored keys, the index, sign-in and allowed origins."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from urllib.parse import urlsplit

from askbook.doctor.findings import CheckWarning, NotChecked
from askbook.errors import SettingsError
from askbook.serving.issuer import fetch_keys
from askbook.settings import Settings, variable_name
from askbook.settings.serving import origin_of
from askbook.text.reporting import counted
from askbook.wiring import Wiring

_LEAST_SECRET_CHARS = 32
_OTHER_NAMES = {"GOOGLE_API_KEY": "GEMINI_API_KEY", "CO_API_KEY": "COHERE_API_KEY"}
_NOTICE = timedelta(days=30)


def check_variables(environment: Mapping[str, str]) -> str:
    """Warns of variables that are set but do nothing."""
    given = {name for name, value in environment.items() if value}
    known = {variable_name(field) for field in Settings.model_fields}
    if unused := list(_unused(given, known)):
        raise CheckWarning("\n".join(unused))
    return f"From the environment: {', '.join(sorted(given & known))}." if given & known else "All are defaults."


def _unused(given: set[str], known: set[str]) -> Iterator[str]:
    # Settings are also read under their fields' names, as in ASKBOOK_QDRANT_URL.
    read = known | {f"ASKBOOK_{field.upper()}" for field in Settings.model_fields}
    for name in sorted(given - read):
        if name.startswith("ASKBOOK_"):
            meant = get_close_matches(name, known, n=1, cutoff=0.8)
            yield f"{name} is not a setting. " + (f"Did you mean {meant[0]}?" if meant else "Unset it.")
    for name, ours in _OTHER_NAMES.items():
        if name in given and ours not in given:
            yield f"{name} is not read. To use that key, set {ours}."
    if "QDRANT_API_KEY" in given and not given & {"QDRANT_URL", "ASKBOOK_SECRETS"}:
        yield "QDRANT_API_KEY is not used without QDRANT_URL. Set both, or neither."


def check_secrets(ports: Wiring) -> str:
    """Lists the stored keys by name, never by value."""
    settings, keys = ports.settings, ports.keys
    embedder = ports.embedder_spec.provider
    if settings.embedder == "auto" and not (keys["cohere_api_key"].get() or keys["gemini_api_key"].get()):
        remedy = _how_to_store(settings.secrets or "", ["GEMINI_API_KEY"])
        raise SettingsError(f"Neither GEMINI_API_KEY nor COHERE_API_KEY is stored, and one is enough. {remedy}")
    needed = [f"{embedder}_api_key"] if embedder in ("cohere", "gemini") else []
    if (settings.openai_model or settings.embedder == "openai") and not settings.openai_url:
        needed.append("openai_api_key")
    if missing := [keys[field].variable for field in needed if not keys[field].get()]:
        raise SettingsError(f"Not stored: {', '.join(missing)}. {_how_to_store(settings.secrets or '', missing)}")
    return f"Found {', '.join(key.variable for key in keys.values() if key.get())}."


def check_sign_in(ports: Wiring) -> str:
    ways = {
        "a class code": ports.secret("access_code"),
        "a token from your site": ports.secret("token_secret"),
        f"a token from {ports.settings.token_issuer}": ports.settings.token_issuer,
    }
    if not any(ways.values()):
        raise NotChecked("None, so anyone who can reach the API may ask.")
    if 0 < len(ports.secret("token_secret") or "") < _LEAST_SECRET_CHARS:
        raise SettingsError(
            f"{ports.keys['token_secret']} is short enough to guess. Use {_LEAST_SECRET_CHARS} characters or more."
        )
    needed = f"Readers need {' or '.join(way for way, is_on in ways.items() if is_on)}."
    return f"{needed} {_check_provider(ports.settings)}" if ports.settings.token_issuer else needed


def _check_provider(settings: Settings) -> str:
    found = f"Fetched {counted(len(fetch_keys(settings)), 'signing key')}."
    if not settings.token_claims:
        return f"{found} Every account there is let in; ASKBOOK_TOKEN_CLAIMS can require a domain or a group."
    return f"{found} Tokens must have {', '.join(settings.token_claims)}."


def _how_to_store(store: str, variables: list[str]) -> str:
    if store.startswith("arn:"):
        return f"Add each to the JSON of the secret {store}."
    command = "aws ssm put-parameter --type SecureString --name {}/{} --value …"
    return "\n".join(["Run:", *(command.format(store.rstrip("/"), variable) for variable in variables)])


def check_origins(settings: Settings, page_url: str | None) -> str:
    """`page_url` is the link of any page of the live edition."""
    allowed = settings.allowed_origins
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


def check_index(ports: Wiring) -> str:
    ports.index.collections()
    url = ports.secret("qdrant_url")
    if url is None:
        return f"Qdrant Edge, with room for {ports.settings.index_mib:,} MiB."
    notes = [f"Qdrant answers at {url}."]
    for key in (ports.keys["qdrant_api_key"], ports.keys["qdrant_read_api_key"]):
        if expiry := key.expiry():
            notes.append(f"{key.variable} expires on {expiry:%Y-%m-%d}.")
            if expiry - datetime.now(UTC) < _NOTICE:
                raise CheckWarning(f"{notes[-1]} Make a new one, and put it in {key}.")
    return " ".join(notes)

"""What matters once readers can reach it: stored keys, sign-in and allowed origins."""

from urllib.parse import urlsplit

from askbook.doctor.findings import CheckWarning, NotChecked
from askbook.errors import SettingsError
from askbook.evaluation.figures import counted
from askbook.serving.issuer import fetch_keys
from askbook.settings import Settings
from askbook.settings.serving import origin_of
from askbook.wiring import Wiring

_LEAST_SECRET_CHARS = 32


def check_secrets(ports: Wiring) -> str:
    """Names them, and never shows them."""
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

"""JSON Web Tokens, signed by askbook, by the author's own site or by an OpenID Connect provider."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from urllib.parse import urlencode

import jwt
from jwt.types import Options

from askbook.editions.pointer import change_record
from askbook.errors import Unauthorized
from askbook.models.base import Stored
from askbook.models.prompts import Json
from askbook.ports import Ports, State
from askbook.serving.access import Reader
from askbook.serving.context import RequestContext
from askbook.serving.issuer import IssuerKeys

# On a stack only the command line may write this group of State. The functions may read it.
GROUP = "signin"
_OWN_KEY = (GROUP, "token key")
# In a token's header, this tells askbook's own from a site's.
_OWN_KEY_ID = "askbook"
# Each kind of key has its own algorithms, so a token cannot pass a public key off as a shared secret.
OWN_ALGORITHM = _SITE_ALGORITHM = "HS256"
_PROVIDER_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
# A site's ids may be numbers, which PyJWT would refuse. The audience is checked here.
_OPTIONS: Options = {"require": ["exp", "sub"], "verify_iat": False, "verify_sub": False, "verify_aud": False}
# Seconds by which the signer's clock may be ahead of ours.
_CLOCK_SKEW = 60


class _Key(Stored):
    secret: str


def find_key(state: State) -> str | None:
    record = state.get(_OWN_KEY)
    return _Key.model_validate(record.value).secret if record else None


def signing_key(state: State) -> str:
    """Made on first use. `state` is the installation's, not a book's."""
    return change_record(
        state, _OWN_KEY, lambda kept: _Key.model_validate(kept or {"secret": secrets.token_hex()})
    ).secret


def mint(key: str, subject: str, seconds: int, books: Iterable[str], teaches: Iterable[str] = (), **more: int) -> str:
    """A short-lived token of askbook's own, for a launch from an LMS or for the instructor's link."""
    claims = {"sub": subject, "exp": int(time.time()) + seconds, "books": list(books), "teaches": list(teaches)}
    return jwt.encode(claims | more, key, OWN_ALGORITHM, {"kid": _OWN_KEY_ID})


def signed_in_link(page: str, book: str, token: str) -> str:
    """The token goes in the fragment, which a browser sends to no server and puts in no referrer."""
    return f"{page}?{urlencode({'book': book})}#token={token}"


class TokenChecker:
    def __init__(self, ports: Ports) -> None:
        self._ports, self._settings = ports, ports.settings
        self._own_key: str | None = None
        self._provider_keys = IssuerKeys(ports.settings, ports.state)

    @staticmethod
    def is_token(credential: str) -> bool:
        return bool(_header(credential))

    @staticmethod
    def is_own(credential: str) -> bool:
        header = _header(credential)
        return (header.get("alg"), header.get("kid")) == (OWN_ALGORITHM, _OWN_KEY_ID)

    def reader(
        self, context: RequestContext, address: str, token: str, methods: tuple[str, ...] = ("token",)
    ) -> Reader:
        """The token's holder. `methods` go into the Unauthorized that this may raise."""
        try:
            return _holder(address, *self._verified(context, token))
        except jwt.ExpiredSignatureError:
            remedy = "Open this page again from your course, or a new link" if self.is_own(token) else "Sign in again"
            raise Unauthorized(f"The token has expired. {remedy}.", methods) from None
        except jwt.PyJWTError as error:
            raise Unauthorized(f"The token is not accepted: {error}.", methods) from None

    def _verified(self, context: RequestContext, token: str) -> tuple[str, Json]:
        """Who signed the token, and its claims."""
        if self.is_own(token):
            self._own_key = self._own_key or context.start("store of keys", partial(find_key, self._ports.state))()
            if self._own_key is None:
                raise jwt.InvalidKeyError("another installation signed it")
            return "askbook", verified_claims(token, self._own_key, OWN_ALGORITHM, _OPTIONS)
        algorithm = _header(token).get("alg")
        if algorithm == _SITE_ALGORITHM and (secret := self._ports.secret("token_secret")):
            return "site", verified_claims(token, secret, _SITE_ALGORITHM, _OPTIONS)
        if not self._settings.token_issuer or algorithm not in _PROVIDER_ALGORITHMS:
            raise jwt.InvalidAlgorithmError("its algorithm is not one that askbook is set to take")
        key = self._provider_keys.find(context, _header(token).get("kid"))
        if key is None or key.get("alg", algorithm) != algorithm:
            raise jwt.InvalidKeyError("the provider has no such key")
        claims = verified_claims(token, jwt.PyJWK(key, algorithm), algorithm, _OPTIONS, self._settings.token_issuer)
        # Cognito's access tokens have no `aud`, and name the application in `client_id`.
        if self._settings.token_audience not in _values(claims, "aud" if "aud" in claims else "client_id"):
            raise jwt.InvalidAudienceError("it was made for another application")
        for name, allowed in self._settings.required_claims.items():
            if not any(_has(claims, name, value) for value in allowed):
                raise jwt.InvalidTokenError(f"this account's `{name}` is not one that may use this book")
        return "provider", claims


def verified_claims(token: str, key: str | jwt.PyJWK, algorithm: str, options: Options, issuer: str = "") -> Json:
    """Raises a PyJWTError unless the key signed the token and it is valid now. `options` must require `exp`."""
    # Providers differ on the last slash, and so do the pages from which an author copies the issuer.
    issuers = [issuer.rstrip("/"), f"{issuer.rstrip('/')}/"] if issuer else None
    claims = jwt.decode(token, key, [algorithm], options, issuer=issuers, leeway=_CLOCK_SKEW)
    # PyJWT allows the skew at both ends, but a token must not outlive its `exp`.
    if float(claims["exp"]) <= time.time():
        raise jwt.ExpiredSignatureError
    return claims


def _header(token: str) -> Json:
    """Empty if it is no token."""
    try:
        return jwt.get_unverified_header(token)
    except jwt.PyJWTError:
        return {}


def _holder(address: str, signer: str, claims: Json) -> Reader:
    if type(claims["sub"]) not in (str, int) or claims["sub"] == "":
        raise jwt.InvalidTokenError("`sub` must name the reader")
    reader_id = hashlib.sha256(f"{signer} {claims['sub']}".encode(errors="surrogatepass")).hexdigest()
    as_of = datetime.fromtimestamp(claims["as_of"], UTC) if signer == "askbook" and "as_of" in claims else None
    teaches = _book_ids(claims, "teaches") or frozenset()
    return Reader(address, reader_id, _book_ids(claims, "books"), is_public=True, teaches=teaches, as_of=as_of)


def _book_ids(claims: Json, name: str) -> frozenset[str] | None:
    if (books := claims.get(name)) is None:
        return None
    if not (isinstance(books, list) and all(isinstance(book, str) for book in books)):
        raise jwt.InvalidTokenError(f"`{name}` must be a list of ids")
    return frozenset(books)


def _has(claims: Json, name: str, wanted: str) -> bool:
    """A `wanted` value such as "@example.edu" stands for any address in that domain."""
    # With some providers, anyone may put any address in their profile.
    if name == "email" and _values(claims, "email_verified") != ["true"]:
        return False
    if wanted.startswith("@"):
        return any(value.lower().endswith(wanted.lower()) for value in _values(claims, name))
    return wanted in _values(claims, name)


def _values(claims: Json, name: str) -> list[str]:
    """A claim is one value or a list of them. Each is given as it would be typed in a setting."""
    found = claims.get(name, [])
    values = found if isinstance(found, list) else [found]
    return [str(value).lower() if isinstance(value, bool) else str(value) for value in values]

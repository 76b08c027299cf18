"""JSON Web Tokens, signed by askbook, by the author's own site or by an OpenID Connect provider."""

import hashlib
import time
from datetime import UTC, datetime
from functools import partial

import jwt
from jwt.types import Options

from askbook.errors import Unauthorized
from askbook.models.prompts import Json
from askbook.ports import State
from askbook.serving import own_tokens
from askbook.serving.access import Reader
from askbook.serving.context import RequestContext
from askbook.serving.issuer import IssuerKeys
from askbook.settings import Settings

# Each kind of key has its own algorithms, so a token cannot pass a public key off as a shared secret.
_SITE_ALGORITHM = "HS256"
_PROVIDER_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
# A site's ids may be numbers, which PyJWT would refuse. The audience is checked here.
_OPTIONS: Options = {"require": ["exp", "sub"], "verify_iat": False, "verify_sub": False, "verify_aud": False}
# Seconds by which the signer's clock may be ahead of ours.
_CLOCK_SKEW = 60


class TokenChecker:
    def __init__(self, settings: Settings, state: State) -> None:
        self._settings = settings
        self._state = state
        self._own_key: str | None = None
        self._keys = IssuerKeys(settings, state) if settings.token_issuer else None

    def is_token(self, credential: str) -> bool:
        try:
            jwt.get_unverified_header(credential)
        except jwt.PyJWTError:
            return False
        return True

    def is_own(self, credential: str) -> bool:
        if not self.is_token(credential):
            return False
        header = jwt.get_unverified_header(credential)
        return (header.get("alg"), header.get("kid")) == (own_tokens.ALGORITHM, own_tokens.KEY_ID)

    def reader(
        self, context: RequestContext, address: str, token: str, secret: str | None, methods: tuple[str, ...]
    ) -> Reader:
        """The token's holder. `methods` go into the Unauthorized that this may raise."""
        try:
            signer, claims = self._verified(context, token, secret)
            # PyJWT allows the skew at both ends, but a token must not outlive its `exp`.
            if float(claims["exp"]) <= time.time():
                raise jwt.ExpiredSignatureError
        except jwt.ExpiredSignatureError:
            remedy = "Open this page again from your course, or a new link" if self.is_own(token) else "Sign in again"
            raise Unauthorized(f"The token has expired. {remedy}.", methods) from None
        except jwt.PyJWTError as error:
            raise Unauthorized(f"The token is not accepted: {error}.", methods) from None
        subject = claims["sub"]
        if type(subject) not in (str, int) or subject == "":
            raise Unauthorized("The token is not accepted: `sub` must name the reader.", methods)
        books, teaches = _book_ids(claims, "books", methods), _book_ids(claims, "teaches", methods)
        reader_id = hashlib.sha256(f"{signer} {subject}".encode(errors="surrogatepass")).hexdigest()
        as_of = datetime.fromtimestamp(claims["as_of"], UTC) if signer == "askbook" and "as_of" in claims else None
        return Reader(address, reader_id, books, is_public=True, teaches=teaches or frozenset(), as_of=as_of)

    def _verified(self, context: RequestContext, token: str, secret: str | None) -> tuple[str, Json]:
        if self.is_own(token):
            self._own_key = self._own_key or context.start("store of keys", partial(own_tokens.find_key, self._state))()
            if self._own_key is None:
                raise jwt.InvalidKeyError("another installation signed it")
            return "askbook", jwt.decode(token, self._own_key, [own_tokens.ALGORITHM], _OPTIONS)
        header = jwt.get_unverified_header(token)
        algorithm = header.get("alg")
        if secret and algorithm == _SITE_ALGORITHM:
            return "site", jwt.decode(token, secret, [_SITE_ALGORITHM], _OPTIONS, leeway=_CLOCK_SKEW)
        if self._keys is None or algorithm not in _PROVIDER_ALGORITHMS:
            raise jwt.InvalidAlgorithmError("its algorithm is not one that askbook is set to take")
        key = self._keys.find(context, header.get("kid"))
        if key is None or key.get("alg", algorithm) != algorithm:
            raise jwt.InvalidKeyError("the provider has no such key")
        # Providers differ on the last slash, and so do the pages from which an author copies the issuer.
        issuer = (self._settings.token_issuer or "").rstrip("/")
        public_key, issuers = jwt.PyJWK(key, algorithm), [issuer, f"{issuer}/"]
        claims = jwt.decode(token, public_key, _PROVIDER_ALGORITHMS, _OPTIONS, issuer=issuers, leeway=_CLOCK_SKEW)
        # Cognito's access tokens have no `aud`, and name the application in `client_id`.
        if self._settings.token_audience not in _values(claims, "aud" if "aud" in claims else "client_id"):
            raise jwt.InvalidAudienceError("it was made for another application")
        for name, allowed in self._settings.required_claims.items():
            if not any(_has(claims, name, value) for value in allowed):
                raise jwt.InvalidTokenError(f"this account's `{name}` is not one that may use this book")
        return "provider", claims


def _book_ids(claims: Json, name: str, methods: tuple[str, ...]) -> frozenset[str] | None:
    if (books := claims.get(name)) is None:
        return None
    if not (isinstance(books, list) and all(isinstance(book, str) for book in books)):
        raise Unauthorized(f"The token is not accepted: `{name}` must be a list of ids.", methods)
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

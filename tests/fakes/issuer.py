"""An OpenID Connect provider's discovery document and keys, on loopback."""

import json
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.fakes.loopback import FakeService, Response


class FakeIssuer(FakeService):
    """`keys` holds the private keys that it publishes, by id. Like Cloudflare, it turns away urllib's user agent."""

    def __init__(self):
        super().__init__()
        self.keys = {"first": rsa.generate_private_key(65537, 2048)}
        self.fetches = 0

    @property
    def settings(self):
        return {"token_issuer": self.url, "token_audience": "askbook"}

    def rotate(self):
        self.keys = {"second": ec.generate_private_key(ec.SECP256R1())}

    def token(self, key=None, kid="", algorithm=None, **claims):
        """A `kid` or a claim of None is left out."""
        header = {} if kid is None else {"kid": kid or next(iter(self.keys))}
        key = key or next(iter(self.keys.values()))
        claims = {"iss": self.url, "aud": "askbook", "sub": "ada", "exp": time.time() + 600} | claims
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, key, algorithm or _algorithm(key), header)

    def respond(self, request):
        if request.headers["User-Agent"].startswith("Python-urllib"):
            return Response(403, b"error code: 1010")
        if request.path.endswith("/.well-known/openid-configuration"):
            return Response(200, {"issuer": self.url, "jwks_uri": f"{self.url}/keys"})
        if request.path != "/keys":
            return Response(404, {})
        self.fetches += 1
        keys = [
            json.loads(jwt.get_algorithm_by_name(_algorithm(key)).to_jwk(key.public_key())) | {"kid": kid, "use": "sig"}
            for kid, key in self.keys.items()
        ]
        return Response(200, {"keys": keys})


def _algorithm(key):
    return "RS256" if isinstance(key, rsa.RSAPrivateKey) else "ES256"

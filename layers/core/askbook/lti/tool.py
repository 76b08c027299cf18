"""askbook as an LTI tool: the login that an LMS begins, and the launch that ends it in one of askbook's own tokens.

A login gives the browser a random proof, in a cookie and in the LMS's platform storage, and signs its hash into
`state`. A launch must bring that proof back, so nobody can finish it in another browser. A login stores nothing.
"""

import hashlib
import hmac
import secrets
import time
from collections.abc import Mapping
from functools import cached_property, lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from askbook import quotas
from askbook.editions.books import for_book
from askbook.editions.pointer import change_record, live_edition
from askbook.errors import AskbookError, Unavailable
from askbook.lti import messages, registry, replies
from askbook.lti.messages import AGAIN, ALGORITHM, EXPIRED, LTI, TELL, Launch, LaunchRefused
from askbook.lti.registry import Platform
from askbook.models.base import Frozen, Stored
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.serving import tokens
from askbook.serving.context import RequestContext
from askbook.serving.http import HttpReply, HttpRequest, json_content
from askbook.serving.issuer import IssuerKeys
from askbook.settings.serving import is_loopback

SIGNED_IN_SECONDS = 4 * 3600
_LOGIN_SECONDS = 600
_LOGIN_FIELDS = ("iss", "client_id", "lti_deployment_id", "login_hint", "lti_message_hint")
_FOR_AN_LMS = "This address is for an LMS. Open askbook from the link in your course."
_USED = f"This launch has been used already. {AGAIN}"


class _Login(Frozen):
    """What `state` carries from a login to its launch."""

    issuer: str
    client_id: str
    nonce: str
    proof_hash: str
    storage_target: str | None
    exp: int

    @property
    def proof_name(self) -> str:
        """Each login has its own, since one page may hold several frames."""
        return f"askbook-lti-{self.nonce}"

    def storage(self, platform: Platform) -> Json | None:
        if not self.storage_target:
            return None
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(platform.auth_url))
        return {"target": self.storage_target, "origin": origin, "key": self.proof_name}


class _ToolKey(Stored):
    jwk: Json


class LtiTool:
    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self._state = ports.state
        self._platform_keys: dict[str, IssuerKeys] = {}

    def reply(self, request: HttpRequest) -> HttpReply:
        form = dict(parse_qsl(request.body.decode(errors="replace"), keep_blank_values=True))
        match request.method, request.path:
            case _, "/lti/login":
                return self._login(request, {**request.query, **form})
            case "POST", "/lti/launch":
                return self._launch(request, form)
            case _, "/lti/keys":
                public = {name: self._key[name] for name in ("kty", "kid", "n", "e")}
                return json_content({"keys": [public | {"alg": ALGORITHM, "use": "sig"}]})
            case _, "/lti/config":
                return json_content(messages.canvas_config(_own_address(request)))
        raise LaunchRefused(_FOR_AN_LMS)  # A bookmark of a launch, or a reload.

    def _login(self, request: HttpRequest, fields: Mapping[str, str]) -> HttpReply:
        given = {name: value for name in _LOGIN_FIELDS if (value := fields.get(name))}
        if not given.keys() >= {"iss", "login_hint"}:
            raise LaunchRefused(_FOR_AN_LMS)
        platform, proof = self._platform_for_login(given), secrets.token_urlsafe()
        login = _Login(
            issuer=platform.issuer,
            client_id=platform.client_id,
            nonce=secrets.token_hex(16),
            proof_hash=_hash(proof),
            storage_target=fields.get("lti_storage_target"),
            exp=int(time.time()) + _LOGIN_SECONDS,
        )
        asked = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": platform.client_id,
            "redirect_uri": f"{_own_address(request)}/lti/launch",
            "state": jwt.encode(login.model_dump(), self._derived("state"), tokens.OWN_ALGORITHM),
            "nonce": login.nonce,
        } | {name: value for name, value in given.items() if name.endswith("_hint")}
        url = f"{platform.auth_url}{'&' if '?' in platform.auth_url else '?'}{urlencode(asked)}"
        reply = HttpReply(302, {"Location": url})
        if request.headers.get("sec-fetch-dest") in ("iframe", "frame") or login.storage_target:
            # Whether a new window is needed must be learnt now, since an LMS may take its hints only once.
            reply = replies.step({"login": url, "proof": proof, "storage": login.storage(platform)}, "login", given)
        cookie = f"{login.proof_name}={proof}; Max-Age={_LOGIN_SECONDS}; Path=/lti/"
        return reply.with_headers({"Set-Cookie": f"{cookie}; HttpOnly; Secure; SameSite=None; Partitioned"})

    def _launch(self, request: HttpRequest, fields: Mapping[str, str]) -> HttpReply:
        if error := fields.get("error"):
            raise LaunchRefused(
                f"The LMS did not sign you in ({error[:40]}). Sign in to it again, and open the link again."
            )
        login = self._login_of(fields.get("state", ""))
        platform, launch = self._verified(fields.get("id_token", ""), login)
        used = (quotas.GROUP, f"launch {login.nonce}")
        if self._state.get(used):
            raise LaunchRefused(_USED)
        # Only askbook's own page may post the proof. Another site could post its own, and sign a visitor in as itself.
        posted = fields.get("proof") if request.headers.get("origin") == _own_address(request) else None
        proof = request.cookies.get(login.proof_name, posted)
        if proof is None and login.storage_target:
            again = {"state": fields["state"], "id_token": fields["id_token"], "proof": ""}
            return replies.step({"storage": login.storage(platform)}, "launch", again)
        if _hash(proof or "") != login.proof_hash:
            raise LaunchRefused(
                f"This launch was begun in another browser, or this one blocks cookies. {AGAIN} "
                "If this page comes again, open the link in a new window."
            )
        if not self._state.replace(used, {}, None, login.exp + quotas.MINUTE):
            raise LaunchRefused(_USED)
        if launch.message_type == "LtiDeepLinkingRequest":
            return self._give_link(launch, platform, _own_address(request))
        return self._open_book(launch, platform)

    def _platform_for_login(self, given: Mapping[str, str]) -> Platform:
        found = registry.find_platforms(self._state, given["iss"], given.get("client_id"))
        # The deployment is only a hint here. The launch's signed one is checked.
        found = [each for each in found if each.deployment == given.get("lti_deployment_id")] or found
        if not found:
            raise _unregistered(given["iss"], given.get("client_id"), given.get("lti_deployment_id"))
        if len({each.client_id for each in found}) > 1:
            raise LaunchRefused(f"The LMS did not say which of its client ids this login is for. {TELL}")
        return found[0]

    def _login_of(self, state: str) -> _Login:
        try:
            return _Login.model_validate(jwt.decode(state, self._derived("state"), [tokens.OWN_ALGORITHM]))
        except jwt.ExpiredSignatureError:
            raise LaunchRefused(f"{EXPIRED} {AGAIN}") from None
        except jwt.PyJWTError:
            raise LaunchRefused(f"This launch did not begin here. {AGAIN}") from None

    def _verified(self, id_token: str, login: _Login) -> tuple[Platform, Launch]:
        try:
            unverified = jwt.decode_complete(id_token, options={"verify_signature": False})
        except jwt.PyJWTError:
            raise LaunchRefused(f"This launch holds no token from the LMS. {AGAIN}") from None
        identity = (login.issuer, login.client_id, str(unverified["payload"].get(f"{LTI}deployment_id", "")))
        if not (found := registry.find_platforms(self._state, *identity)):
            raise _unregistered(*identity)
        launch = messages.read_launch(id_token, self._key_of(found[0], unverified["header"].get("kid")), found[0])
        if launch.nonce != login.nonce:
            raise LaunchRefused(f"This launch belongs to another login. {AGAIN}")
        return found[0], launch

    def _key_of(self, platform: Platform, key_id: object) -> Json:
        url, settings = platform.keys_url, self._ports.settings
        keys = self._platform_keys.setdefault(
            url, IssuerKeys(settings.model_copy(update={"jwks_url": url}), self._state)
        )
        try:
            key = keys.find(RequestContext(settings), key_id)
        except AskbookError as error:
            raise Unavailable(f"The LMS's keys cannot be read at {url}. Check it in `askbook lti list`.") from error
        if key is None:
            raise LaunchRefused(f"This launch was signed with a key that the LMS does not list. {TELL}")
        return key

    def _open_book(self, launch: Launch, platform: Platform) -> HttpReply:
        course = registry.course_id(platform, launch.context.id)
        link = registry.link_of(self._state, course)
        teaches = [link.book] if launch.is_instructor and link.teach else []
        is_empty = live_edition(for_book(self._ports, link.book).state) is None
        if launch.is_instructor or is_empty:
            title = (launch.context.title or "")[:200]
            registry.note_course(self._state, registry.Course(id=course, title=title, issuer=platform.issuer))
        if is_empty and not teaches:
            advice = "Your instructor has not added any material. Try again later, or ask them."
            return replies.notice(200, "This course has no book yet", advice, f"Its id in askbook is {course}.")
        # Keyed, because some LMSs number their users, and a plain hash of a number is easily undone.
        pseudonym = self._derived(f"reader {course} {launch.sub}")
        token = tokens.mint(self._secret, pseudonym, SIGNED_IN_SECONDS, [link.book], teaches)
        page = "/teach" if teaches else "/chat"
        return HttpReply(303, {"Location": tokens.signed_in_link(page, link.book, token)})

    def _give_link(self, launch: Launch, platform: Platform, address: str) -> HttpReply:
        if not launch.is_instructor or not (asked := launch.deep_linking):
            raise LaunchRefused("Only an instructor can add askbook to a course. Ask yours to do so.")
        claims = messages.deep_linking_response(launch, asked, platform, address)
        signed = jwt.encode(claims, jwt.PyJWK(self._key).key, ALGORITHM, {"kid": self._key["kid"]})
        return replies.step({}, asked.deep_link_return_url, {"JWT": signed})

    def _derived(self, purpose: str) -> str:
        """A value for one purpose, so that a `state` can never pass for a token."""
        return hmac.new(self._secret.encode(), purpose.encode(errors="replace"), hashlib.sha256).hexdigest()

    @cached_property
    def _secret(self) -> str:
        if secret := tokens.find_key(self._state):
            return secret
        raise LaunchRefused(f"No LMS is registered with askbook. {TELL}")

    @cached_property
    def _key(self) -> Json:
        """Made on first use, since an LMS may ask for it before it gives out the ids that `lti add` needs."""

        def kept_or_new(kept: Json | None) -> _ToolKey:
            if kept:
                return _ToolKey.model_validate(kept)
            jwk = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048), as_dict=True)
            return _ToolKey(jwk=jwk | {"kid": secrets.token_hex(8)})

        return change_record(self._state, (registry.GROUP, "tool key"), kept_or_new).jwk


@lru_cache(maxsize=1)
def tool_for(ports: Ports) -> LtiTool:
    """One is kept, so that the keys are not read again for each launch."""
    return LtiTool(ports)


def _own_address(request: HttpRequest) -> str:
    """A false Host misleads only its sender, since an LMS posts a launch to no address but those registered with it."""
    host, scheme = request.headers.get("host", "localhost"), request.headers.get("x-forwarded-proto")
    is_plain = is_loopback(urlsplit(f"//{host}").hostname or "") and scheme != "https"
    return f"{'http' if is_plain else 'https'}://{host}"


def _hash(proof: str) -> str:
    return hashlib.sha256(proof.encode(errors="replace")).hexdigest()


def _unregistered(issuer: str, client_id: str | None, deployment: str | None) -> LaunchRefused:
    named = {"issuer": issuer, "client id": client_id, "deployment": deployment}
    values = ", ".join(f"{name} {value[:100]}" for name, value in named.items() if value)
    return LaunchRefused(
        f"This LMS is not registered with askbook. {TELL} They will need these for `askbook lti add`: {values}"
    )

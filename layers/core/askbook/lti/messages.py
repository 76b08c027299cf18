"""What an LMS and askbook say to each other: the launch, the reply to deep linking, and Canvas's configuration."""

import secrets
import time
from typing import Annotated, Literal
from urllib.parse import urlsplit

import jwt
from jwt.types import Options
from pydantic import AfterValidator, Field, ValidationError

from askbook.errors import RequestError
from askbook.lti.registry import Platform
from askbook.models.base import Frozen
from askbook.models.prompts import Json
from askbook.serving.tokens import verified_claims
from askbook.settings.serving import secure_url

ALGORITHM = "RS256"
LTI = "https://purl.imsglobal.org/spec/lti/claim/"
EXPIRED = "This launch has expired."
AGAIN = "Go back to your course and open the link again."
TELL = "Tell your instructor, or whoever set askbook up."

_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_OPTIONS: Options = {"require": ["exp", "iat", "aud"], "verify_aud": False}
_TITLE = "Ask the book"
# Only roles in this course count. A student here may be an instructor of the institution, or of another course.
_TEACHING_ROLES = {
    f"http://purl.imsglobal.org/vocab/lis/v2/membership#{role}"
    for role in ("Instructor", "ContentDeveloper", "Administrator")
}


class LaunchRefused(RequestError):
    """A login or launch that is not accepted. The message is for the student, and says what to do."""


class _Context(Frozen):
    id: str = Field(min_length=1)
    title: str | None = None


class DeepLinking(Frozen):
    deep_link_return_url: Annotated[str, AfterValidator(secure_url)]
    accept_types: tuple[str, ...]
    data: object = None


class Launch(Frozen):
    """The claims that askbook reads. A name or an e-mail address, if the LMS sends one, is dropped here."""

    iss: str
    sub: str = Field(min_length=1)
    nonce: str
    version: Literal["1.3.0"] = Field(alias=f"{LTI}version")
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(alias=f"{LTI}message_type")
    context: _Context = Field(alias=f"{LTI}context")
    roles: tuple[str, ...] = Field((), alias=f"{LTI}roles")
    deep_linking: DeepLinking | None = Field(None, alias=f"{_DEEP_LINKING}deep_linking_settings")

    @property
    def is_instructor(self) -> bool:
        return not _TEACHING_ROLES.isdisjoint(self.roles)


def read_launch(id_token: str, key: Json, platform: Platform) -> Launch:
    """Raises LaunchRefused unless the platform signed the token for askbook, and it is still valid."""
    try:
        claims = verified_claims(id_token, jwt.PyJWK(key, ALGORITHM), ALGORITHM, _OPTIONS, platform.issuer)
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        # A token with several audiences names the one that it is for in `azp`.
        meant = [claims["azp"]] if "azp" in claims else audiences
        if platform.client_id not in audiences or meant != [platform.client_id]:
            raise LaunchRefused(f"This launch was meant for another tool. {TELL}")
        return Launch.model_validate(claims)
    except jwt.ExpiredSignatureError:
        raise LaunchRefused(f"{EXPIRED} {AGAIN}") from None
    except jwt.PyJWTError as error:
        raise LaunchRefused(f"This launch could not be verified ({error}). {TELL}") from None
    except ValidationError as error:
        claim = str(error.errors()[0]["loc"][0]).rpartition("/")[2]
        raise LaunchRefused(
            f"This launch has no valid “{claim}”. Sign in to your LMS, and open askbook from inside a course. "
            f"If this page comes again: {TELL}"
        ) from None


def deep_linking_response(launch: Launch, asked: DeepLinking, platform: Platform, address: str) -> Json:
    """The claims that give the LMS a link to the course's book."""
    if "ltiResourceLink" not in asked.accept_types:
        raise LaunchRefused("The LMS takes no link to a tool here. Add askbook to a module instead.")
    now, link = int(time.time()), {"type": "ltiResourceLink", "title": _TITLE, "url": f"{address}/lti/launch"}
    return {
        "iss": platform.client_id,
        "aud": launch.iss,
        "iat": now,
        "exp": now + 600,
        "nonce": secrets.token_urlsafe(),
        f"{LTI}version": launch.version,
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{LTI}deployment_id": platform.deployment,
        f"{_DEEP_LINKING}content_items": [link],
    } | ({} if asked.data is None else {f"{_DEEP_LINKING}data": asked.data})


def canvas_config(address: str) -> Json:
    placements = [
        {"placement": "course_navigation", "message_type": "LtiResourceLinkRequest"},
        {"placement": "link_selection", "message_type": "LtiDeepLinkingRequest"},
    ]
    canvas = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(address).netloc,
        "privacy_level": "anonymous",
        "settings": {"text": _TITLE, "placements": placements},
    }
    return {
        "title": "askbook",
        "description": "Answers students' questions from the course's own material, with citations.",
        "oidc_initiation_url": f"{address}/lti/login",
        "target_link_uri": f"{address}/lti/launch",
        "public_jwk_url": f"{address}/lti/keys",
        "scopes": [],
        "extensions": [canvas],
    }

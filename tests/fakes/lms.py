"""An LMS as askbook's server meets it: keys on loopback, and the forms that it has a browser post."""

import time
from urllib.parse import parse_qsl, urlsplit

from tests.fakes.issuer import FakeIssuer

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
STUDENT = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"
INSTRUCTOR = "http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor"


class FakeLms(FakeIssuer):
    def registration(self, client_id="client-1", deployment="1"):
        """The arguments of `askbook`."""
        names = ["--issuer", self.url, "--client-id", client_id, "--deployment", deployment]
        return ["lti", "add", *names, "--auth-url", f"{self.url}/auth", "--keys-url", f"{self.url}/keys"]

    def login_form(self, **fields):
        return {"iss": self.url, "client_id": "client-1", "login_hint": "a b", "lti_message_hint": "{&}"} | fields

    def launch_form(self, auth_url, role=STUDENT, course="robots", **claims):
        """The reply to the request that a login redirected to. A claim of None is left out."""
        asked = dict(parse_qsl(urlsplit(auth_url).query))
        usual = {
            "aud": asked["client_id"],
            "nonce": asked["nonce"],
            "iat": int(time.time()),
            f"{LTI}version": "1.3.0",
            f"{LTI}message_type": "LtiResourceLinkRequest",
            f"{LTI}deployment_id": "1",
            f"{LTI}resource_link": {"id": "link-1"},
            f"{LTI}context": {"id": course, "title": f"<b>{course}</b>"},
            f"{LTI}roles": [role],
        }
        return {"state": asked["state"], "id_token": self.token(**usual | claims)}


def landing(location):
    """The page, book and token of the address at which a launch ends."""
    parts = urlsplit(location)
    return parts.path, dict(parse_qsl(parts.query))["book"], dict(parse_qsl(parts.fragment))["token"]

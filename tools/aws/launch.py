"""An LMS's launch, through a stack's query function."""

import base64
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from urllib.parse import urlencode

from tests.aws.books import book, zipped
from tests.fakes.lms import DEEP_LINKING, INSTRUCTOR, LTI, FakeLms, landing
from tools.aws.cloud import OWNER
from tools.aws.gateway import http_event
from tools.aws.stack import LocalStack
from tools.aws.template import REGION, Tree


def launches(stack: LocalStack) -> Iterator[tuple[bool, str]]:
    """Whether each step went as it should, and what the step is."""
    with FakeLms() as lms:
        command = [sys.executable, "-m", "askbook", *lms.registration(), "--stack", stack.template.stack]
        credentials = {"AWS_ACCESS_KEY_ID": OWNER, "AWS_SECRET_ACCESS_KEY": "secret"}
        endpoint = {
            "AWS_ENDPOINT_URL": stack.cloud.url,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        subprocess.run(command, env={"PATH": os.defpath} | credentials | endpoint, check=True, capture_output=True)

        def begin(**claims: object) -> tuple[Tree, str]:
            headers = _post(stack, "/lti/login", lms.login_form())["headers"]
            return lms.launch_form(headers["Location"], **claims), headers["Set-Cookie"].partition(";")[0]

        def launch(**claims: object) -> Tree:
            return _post(stack, "/lti/launch", *begin(**claims))

        page, course, _ = landing(launch(role=INSTRUCTOR)["headers"]["Location"])
        yield page == "/teach" and "no book yet" in launch()["body"], "An LMS's new course has an empty book"
        stack.upload(f"books/{course}.zip", zipped(book("4 A")))
        stack.settle()
        begun = begin()
        page, _, token = landing(_post(stack, "/lti/launch", *begun)["headers"]["Location"])
        asked, student = (
            {"question": "What is the wrist fuse rated?", "book": course},
            {"Authorization": f"Bearer {token}"},
        )
        answer = json.loads(stack.request("POST", "/ask", asked, student)["body"])
        yield page == "/chat" and bool(answer.get("citations")), "A student is launched, and gets a cited answer"
        pages = [f"/chat?book={course}", f"/read/wrist.md?book={course}"]
        opened = {stack.request("GET", path, None, student)["statusCode"] for path in pages}
        yield opened == {200}, "The student opens /chat and the cited page"
        others = [stack.request("POST", "/ask", asked), *(stack.request("GET", path) for path in pages)]
        yield {reply["statusCode"] for reply in others} == {401}, "The course's book is closed to others"
        yield "used already" in _post(stack, "/lti/launch", *begun)["body"], "A replayed launch is refused"
        settings = {"deep_link_return_url": lms.url, "accept_types": ["ltiResourceLink"]}
        claims = {f"{LTI}message_type": "LtiDeepLinkingRequest", f"{DEEP_LINKING}deep_linking_settings": settings}
        yield 'name="JWT"' in launch(role=INSTRUCTOR, **claims)["body"], "Deep linking gives a signed link"


def _post(stack: LocalStack, path: str, form: Mapping[str, str], *cookies: str) -> Tree:
    """API Gateway sends a form as base64, and cookies apart from the headers."""
    headers = {"content-type": "application/x-www-form-urlencoded", "host": "api.example"}
    body = {"body": base64.b64encode(urlencode(form).encode()).decode(), "isBase64Encoded": True, "cookies": cookies}
    return dict(stack.functions["QueryFunction"].invoke(http_event("POST", path, None, headers) | body).payload)

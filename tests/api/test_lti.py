"""Logins and launches, as HTTP. tests/widget/test_lms.py has the browser's part."""

import html
import json
import re
import time
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric import rsa

from askbook.cli.main import main
from askbook.editions.books import for_book
from askbook.lti import tool
from tests.api.stage import FUSE, at_once, keyless_ports, publish_book
from tests.api.test_sign_in import CODE, ask
from tests.fakes.lms import DEEP_LINKING, INSTRUCTOR, LTI, STUDENT, FakeLms, landing


def askbook(*arguments, status=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status, result.output
    return result.output


class Campus:
    """A server with a class code, an LMS that was registered after it started, and a browser."""

    def __init__(self, ports, api, lms):
        self.ports, self.api, self.lms = ports, api, lms

    def begin(self, **claims):
        """The form that the LMS would post, and the browser's cookie."""
        reply = self.api.post("/lti/login", data=self.lms.login_form(), headers={"Origin": self.lms.url})
        assert reply.status_code == 302, reply.text
        return self.lms.launch_form(reply.headers["Location"], **claims), reply.headers["Set-Cookie"].partition(";")[0]

    def finish(self, form, cookie="", origin=None):
        return self.api.post("/lti/launch", data=form, headers={"Origin": origin or self.lms.url, "Cookie": cookie})

    def launch(self, **claims):
        return self.finish(*self.begin(**claims))

    def enter(self, **claims):
        reply = self.launch(**claims)
        assert reply.status_code == 303, reply.text
        return landing(reply.headers["Location"])


@pytest.fixture
def campus(serve):
    with FakeLms() as lms:
        ports = keyless_ports(access_code=CODE)
        api = serve(ports, published=False)
        assert "not registered" in refusal(api.get("/lti/login", params=lms.login_form()))
        askbook(*lms.registration())
        yield Campus(ports, api, lms)


def refusal(reply):
    assert (reply.status_code, reply.headers["Content-Type"]) == (400, "text/html; charset=utf-8"), reply.text
    return html.unescape(reply.text)


def claims_of(token):
    return jwt.decode(token, options={"verify_signature": False})


def form_on(reply):
    fields = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', reply.text)}
    return fields, json.loads(html.unescape(re.search(r'data-task="([^"]*)"', reply.text)[1]))


def test_a_login_asks_the_lms_to_authenticate_as_the_standard_says(campus):
    form = campus.lms.login_form(target_link_uri="https://elsewhere.example/")
    reply = campus.api.get("/lti/login", params=form, headers={"Host": "ask.example.edu"})
    asked = dict(parse_qsl(urlsplit(reply.headers["Location"]).query))
    assert reply.headers["Location"].startswith(f"{campus.lms.url}/auth?")
    assert asked.pop("state") != asked.pop("nonce")
    assert asked == {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": "client-1",
        "redirect_uri": "https://ask.example.edu/lti/launch",
        "login_hint": "a b",
        "lti_message_hint": "{&}",
    }
    assert set(reply.headers["Set-Cookie"].split("; ")) > {"HttpOnly", "Secure", "SameSite=None", "Partitioned"}
    config = campus.api.get("/lti/config", headers={"Host": "ask.example.edu"}).json()
    assert config["target_link_uri"] == asked["redirect_uri"]
    assert (config["extensions"][0]["privacy_level"], config["scopes"]) == ("anonymous", [])


def test_each_course_gets_a_book_that_only_its_own_launches_reach(campus, home):
    assert "has no book yet" in campus.launch().text
    page, book, instructor = campus.enter(role=INSTRUCTOR, sub="grace")
    assert (page, claims_of(instructor)["teaches"]) == ("/teach", [book])
    publish_book(for_book(campus.ports, book))

    person = {"sub": "student-4711", "name": "Ada Quimby", "email": "quimby@example.edu"}
    page, opened, student = campus.enter(**person)
    assert (page, opened, claims_of(student)["teaches"]) == ("/chat", book, [])
    assert ask(campus.api, student, book=book).json()["status"] == "quoted"
    subjects = [claims_of(token)["sub"] for token in (student, campus.enter(**person)[2], campus.enter(sub="bo")[2])]
    assert subjects[0] == subjects[1] != subjects[2]
    stored = b"".join(file.read_bytes() for file in home.glob("*.*") if file.is_file()).decode("latin-1")
    assert FUSE in stored
    assert not [value for value in person.values() if value in stored + str(claims_of(student))]

    askbook(*campus.lms.registration(deployment="2"))
    for elsewhere in ({"course": "poetry"}, {f"{LTI}deployment_id": "2"}):
        _, other, outsider = campus.enter(role=INSTRUCTOR, sub="grace", **elsewhere)
        assert (other != book, ask(campus.api, outsider, book=book).status_code) == (True, 401)
    for role in ("institution/person#Instructor", "membership/Instructor#TeachingAssistant"):
        assert campus.enter(role=f"http://purl.imsglobal.org/vocab/lis/v2/{role}")[0] == "/chat"


def test_a_linked_book_is_only_read_unless_teaching_is_granted(campus):
    publish_book(for_book(campus.ports, "arms"))
    course = re.search(r"course-\w+", campus.launch().text)[0]
    assert f"{course}  <b>robots</b>: its own book" in askbook("lti", "list")
    assert "no book legs" in askbook("lti", "link", course, "--book", "legs", status=1)
    assert "no course robots" in askbook("lti", "link", "robots", "--book", "arms", status=1)

    assert "Sign-in is off" in askbook("lti", "link", course, "--book", "arms")
    page, book, token = campus.enter(role=INSTRUCTOR)
    assert (page, book, claims_of(token)["teaches"]) == ("/chat", "arms", [])
    assert ask(campus.api, token, book=book).status_code == 200
    askbook("lti", "link", course, "--book", "arms", "--teach")
    assert [campus.enter(role=role)[:2] for role in (INSTRUCTOR, STUDENT)] == [("/teach", "arms"), ("/chat", "arms")]
    askbook("lti", "unlink", course)
    assert campus.enter(role=INSTRUCTOR)[1] == course


def test_a_launch_that_is_not_right_is_refused_with_advice(campus):
    wrong = [
        ({"exp": time.time() - 5}, "has expired. Go back to your course"),
        ({"exp": None}, "could not be verified"),
        ({"aud": "client-2"}, "another tool. Tell your instructor"),
        ({"aud": ["client-1", "client-2"]}, "another tool"),
        ({"azp": "client-2"}, "another tool"),
        ({"iss": "https://elsewhere.example"}, "could not be verified"),
        ({"key": rsa.generate_private_key(65537, 2048)}, "could not be verified"),
        ({"key": "a shared secret is not the LMS's key", "algorithm": "HS256"}, "could not be verified"),
        ({"kid": "unlisted"}, "does not list"),
        ({"nonce": "another"}, "another login"),
        ({"sub": None}, "no valid “sub”"),
        ({f"{LTI}deployment_id": "2"}, "client id client-1, deployment 2"),
        ({f"{LTI}deployment_id": None}, "not registered"),
        ({f"{LTI}version": "1.1"}, "no valid “version”"),
        ({f"{LTI}message_type": "LtiSubmissionReviewRequest"}, "no valid “message_type”"),
        ({f"{LTI}context": None}, "from inside a course"),
    ]
    for claims, advice in wrong:
        assert advice in refusal(campus.launch(role=INSTRUCTOR, **claims)), claims
    assert campus.enter(role=INSTRUCTOR, aud=["client-1", "client-2"], azp="client-1")

    form, cookie = campus.begin()
    assert "did not begin here" in refusal(campus.finish(form | {"state": form["id_token"]}, cookie))
    assert "no token" in refusal(campus.finish({"state": form["state"]}, cookie))
    assert "from the link in your course" in refusal(campus.api.get("/lti/launch"))
    assert "<i>" not in campus.finish({"error": "<i>login_required"}).text
    assert ask(campus.api, form["state"]).status_code == 401


def test_a_launch_works_once_in_the_browser_that_began_it_and_not_for_long(campus, monkeypatch):
    form, cookie = campus.begin(role=INSTRUCTOR)
    for other_browser in ("", campus.begin()[1], cookie[:-1]):
        assert "another browser" in refusal(campus.finish(form, other_browser))
    assert sorted(at_once(4, lambda _: campus.finish(form, cookie).status_code)) == [303, 400, 400, 400]
    assert "used already" in refusal(campus.finish(form, cookie))
    monkeypatch.setattr(tool, "_LOGIN_SECONDS", -1)
    assert "expired" in refusal(campus.launch())


def test_a_proof_from_platform_storage_counts_only_from_askbooks_own_page(campus):
    _, task = form_on(campus.api.post("/lti/login", data=campus.lms.login_form(lti_storage_target="_parent")))
    again, _ = form_on(campus.finish(campus.lms.launch_form(task["login"], INSTRUCTOR)))
    own = str(campus.api.base_url)
    assert "another browser" in refusal(campus.finish(again, origin=own))
    assert form_on(campus.finish(again | {"proof": task["proof"]}, origin="https://elsewhere.example"))[0] == again
    assert campus.finish(again | {"proof": task["proof"]}, origin=own).status_code == 303


def test_deep_linking_gives_an_instructor_a_signed_link(campus):
    def request(role=INSTRUCTOR, **settings):
        usual = {"deep_link_return_url": f"{campus.lms.url}/back", "accept_types": ["ltiResourceLink"], "data": "d-1"}
        claims = {
            f"{LTI}message_type": "LtiDeepLinkingRequest",
            f"{DEEP_LINKING}deep_linking_settings": usual | settings,
        }
        return campus.launch(role=role, **claims)

    (key,) = campus.api.get("/lti/keys").json()["keys"]
    assert key.keys() == {"kty", "kid", "n", "e", "alg", "use"}
    signed = form_on(request())[0]["JWT"]
    reply = jwt.decode(signed, jwt.PyJWK(key), ["RS256"], audience=campus.lms.url, issuer="client-1")
    assert jwt.get_unverified_header(signed)["kid"] == key["kid"]
    assert (reply[f"{DEEP_LINKING}data"], reply[f"{LTI}deployment_id"]) == ("d-1", "1")
    assert "Only an instructor" in refusal(request(STUDENT))
    assert "takes no link" in refusal(request(accept_types=["file"]))
    assert "deep_linking_settings" in refusal(request(deep_link_return_url="javascript:alert(1)"))


def test_an_lms_whose_keys_cannot_be_read_gets_a_page_that_says_to_try_again(campus):
    campus.lms.inject("bad_gateway")
    reply = campus.launch()
    assert (reply.status_code, "Try again" in reply.text) == (503, True)


def test_registrations_are_checked_listed_and_removed(campus):
    usual = campus.lms.registration()
    assert "must start with https://" in askbook(*usual, "--keys-url", "http://lms.example/keys", status=2)
    askbook(*usual, "--issuer", f" {campus.lms.url}/ ")
    askbook(*campus.lms.registration(deployment="2"))
    assert [each["deployment"] for each in json.loads(askbook("lti", "list", "--json"))["platforms"]] == ["1", "2"]
    assert "matches 2" in askbook("lti", "remove", "--issuer", campus.lms.url, status=1)
    begun = campus.begin(role=INSTRUCTOR)
    askbook("lti", "remove", "--deployment", "1")
    assert "not registered" in refusal(campus.finish(*begun))

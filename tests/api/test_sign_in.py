"""Class codes and tokens, and what follows from knowing who asks."""

import base64
import hmac
import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from askbook.errors import SettingsError, Unavailable
from askbook.serving import issuer as issuer_keys
from askbook.serving.question_log import GROUP
from askbook.settings import load_settings
from tests.api.stage import FUSE, PID, Breakable, keyless_ports, paid_ports, publish_book
from tests.fakes.issuer import FakeIssuer

CODE = "robots-2027"
SECRET = "a secret of the author's own site".replace(" ", "-")
GUARDED = [
    ("POST", "/ask", {"question": FUSE}),
    ("POST", "/search", {"query": FUSE}),
    ("POST", "/feedback", {"answer_id": "a", "helpful": True}),
    ("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    ("GET", "/books", None),
    ("GET", "/outline", None),
    ("GET", "/sessions/a", None),
    ("DELETE", "/sessions/a", None),
]


def site_token(secret=SECRET, algorithm="HS256", **claims):
    claims = {"sub": "ada", "exp": time.time() + 600} | claims
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, secret, algorithm)


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


def ask(api, credential, question=FUSE, **fields):
    return api.post("/ask", json={"question": question, **fields}, headers=bearer(credential))


@pytest.fixture
def issuer():
    with FakeIssuer() as fake:
        yield fake


def test_every_route_with_text_needs_the_code_and_the_rest_stay_open(serve):
    api = serve(keyless_ports(access_code=CODE))
    for method, path, body in GUARDED:
        refused = api.request(method, path, json=body, headers={"Origin": "http://localhost:3000"})
        assert (refused.status_code, refused.json()["error"]["code"]) == (401, "unauthorized"), path
        assert refused.json()["error"]["sign_in"] == ["code"]
        assert refused.headers["Access-Control-Allow-Origin"]
        assert api.request(method, path, json=body, headers=bearer(CODE)).status_code != 401, path
    assert ask(api, CODE).json()["status"] == "quoted"
    assert [api.get(path).status_code for path in ("/health", "/widget.js", "/openapi.json")] == [200] * 3
    assert api.options("/ask").status_code == 204
    assert api.head("/outline").status_code == 401


def test_health_names_a_private_books_edition_only_to_its_readers(serve):
    api = serve(keyless_ports(access_code=CODE))
    for headers in ({}, bearer("wrong")):
        told = {name: value for name, value in api.get("/health", headers=headers).json().items() if value}
        assert told == {"status": "ok", "book": "default"}
    assert api.get("/health", headers=bearer(CODE)).json()["pages"] == 3


def test_health_names_a_private_book_only_to_those_who_know_its_id_or_address(serve):
    api = serve(keyless_ports(access_code=CODE), published=False)
    publish_book(keyless_ports(book="robots"))
    asked = [{}, {"page_url": "https://other.example/"}, {"page_url": "https://book.example/a"}, {"book": "robots"}]
    assert [api.get("/health", params=one).json()["book"] for one in asked] == [None, None, "robots", "robots"]


def test_wrong_codes_are_limited_and_then_even_the_right_one_must_wait(serve, windows, either_state):
    api = serve(keyless_ports(access_code=CODE, code_guesses=3))
    assert [api.get("/outline").status_code for _ in range(5)] == [401] * 5
    assert [ask(api, code).status_code for code in ("a", CODE, "b", CODE, "c", "d", CODE)] == [
        *(401, 200, 401, 200, 401),
        *(429, 429),
    ]
    windows.seconds += 60
    assert ask(api, CODE).status_code == 200


def test_one_outdated_code_from_a_whole_hall_is_one_guess(serve, windows):
    api = serve(keyless_ports(access_code=CODE, code_guesses=2))
    assert {ask(api, "last-term").status_code for _ in range(5)} == {401}
    assert [ask(api, code).status_code for code in (CODE, "b", CODE, "last-term")] == [200, 401, 429, 429]


def test_a_class_behind_one_address_is_not_one_reader(serve, windows):
    api = serve(keyless_ports(access_code=CODE, token_secret=SECRET, reader_per_minute=2))
    assert [ask(api, site_token()).status_code for _ in range(3)] == [200, 200, 429]
    assert ask(api, site_token(sub=7)).status_code == 200
    assert [ask(api, CODE).status_code for _ in range(4)] == [200] * 4


@pytest.mark.parametrize(
    "token",
    [
        site_token(exp=time.time() - 5),
        site_token(exp=None),
        site_token(sub=None),
        site_token(sub=""),
        site_token(nbf=time.time() + 36000),
        site_token(books="default"),
        site_token(books=["another"]),
        site_token(books=[]),
        site_token(secret=SECRET + "x"),
        site_token(secret=SECRET * 2, algorithm="HS512"),
        site_token(secret=None, algorithm="none"),
        "not.a.token",
        SECRET,
    ],
    ids=range(13),
)
def test_a_token_that_is_not_whole_and_the_site_s_own_is_refused(serve, token):
    reply = ask(serve(keyless_ports(token_secret=SECRET)), token)
    assert (reply.status_code, reply.json()["error"]["sign_in"]) == (401, ["token"])


def test_a_session_is_its_owner_s_and_the_log_names_nobody(serve):
    ports = keyless_ports(token_secret=SECRET)
    api, ada, bob = serve(ports), site_token(sub="ada@school.example"), site_token(sub="bob")
    session = ask(api, ada).json()["session_id"]
    assert api.get(f"/sessions/{session}", headers=bearer(bob)).status_code == 404
    assert ask(api, bob, session_id=session).json()["session_id"] != session
    api.delete(f"/sessions/{session}", headers=bearer(bob))
    assert len(api.get(f"/sessions/{session}", headers=bearer(ada)).json()["turns"]) == 1
    owner = ports.state.get(("sessions", session)).value["owner"]
    assert "ada@" not in str([list(ports.state.scan(group)) for group in (GROUP, "sessions", "limits")])
    assert owner not in str(list(ports.state.scan(GROUP)))


def test_one_reader_cannot_spend_the_class_s_budget(serve, windows):
    api = serve(paid_ports(token_secret=SECRET, daily_answers=3, reader_daily_answers=2, cache_hours=0))
    assert ["budget" in ask(api, site_token()).json()["degraded"] for _ in range(4)] == [False, False, True, True]
    assert ["budget" in ask(api, site_token(sub="bob"), PID).json()["degraded"] for _ in range(2)] == [False, True]


def test_a_provider_s_tokens_are_taken_across_a_rotation(serve, issuer, monkeypatch):
    monkeypatch.setattr(issuer_keys, "_SECONDS_BETWEEN_FETCHES", 0)
    api, old = serve(keyless_ports(**issuer.settings)), issuer.token()
    assert ([ask(api, old).status_code for _ in range(3)], issuer.fetches) == ([200] * 3, 1)
    issuer.rotate()
    assert [ask(api, token).status_code for token in (issuer.token(), old)] == [200, 401]


def test_a_provider_s_token_for_another_site_or_with_a_forged_key_is_refused(serve, issuer, monkeypatch):
    monkeypatch.setattr(issuer_keys, "_SECONDS_BETWEEN_FETCHES", 600)
    api = serve(keyless_ports(**issuer.settings))
    public = issuer.keys["first"].public_key()
    pem = public.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    header = base64.urlsafe_b64encode(json.dumps({"alg": "HS256", "kid": "first"}).encode()).rstrip(b"=")
    signed = header + b"." + issuer.token().split(".")[1].encode()
    confused = signed + b"." + base64.urlsafe_b64encode(hmac.digest(pem, signed, "sha256")).rstrip(b"=")
    wrong = [
        issuer.token(aud="another"),
        issuer.token(iss="https://another.example"),
        issuer.token(exp=time.time() - 5),
        issuer.token(key=rsa.generate_private_key(65537, 2048)),
        *(issuer.token(kid=f"unknown {number}") for number in range(3)),
        confused.decode(),
    ]
    assert ({ask(api, token).status_code for token in wrong}, issuer.fetches) == ({401}, 1)


def test_a_provider_s_tokens_are_taken_in_each_valid_form(serve, issuer):
    api = serve(keyless_ports(**issuer.settings))
    forms = [
        {"nbf": time.time() + 30},
        {"kid": None},
        {"algorithm": "PS256"},
        {"aud": ["other", "askbook"]},
        {"aud": None, "client_id": "askbook"},
    ]
    assert [ask(api, issuer.token(**form)).status_code for form in forms] == [200] * 5
    wrong = [{"aud": None}, {"aud": "other", "client_id": "askbook"}, {"iss": None}, {"iss": issuer.url[:-1]}]
    assert [ask(api, issuer.token(**form)).status_code for form in wrong] == [401] * 4


def test_keys_at_a_given_address_need_no_discovery(serve, issuer):
    api = serve(keyless_ports(token_issuer="urn:school", token_audience="askbook", jwks_url=f"{issuer.url}/keys"))
    assert ask(api, issuer.token(iss="urn:school")).status_code == 200


@pytest.mark.parametrize("fault", ["hang", "bad_gateway", "not_json", "wrong_shape"])
def test_known_keys_outlast_their_provider_even_in_a_new_process(serve, issuer, monkeypatch, fault):
    monkeypatch.setattr(issuer_keys, "_FRESH_SECONDS", 0)
    ports = keyless_ports(**issuer.settings)
    api = serve(ports)
    assert ask(api, issuer.token()).status_code == 200
    issuer.inject(fault)
    assert [ask(server, issuer.token()).status_code for server in (api, serve(ports, published=False))] == [200, 200]
    assert ask(api, issuer.token(kid="new")).status_code == 503


@pytest.mark.parametrize(
    ("required", "let_in", "kept_out"),
    [
        ("hd=school.example", {"hd": "school.example"}, [{}, {"hd": "old.school.example"}]),
        ("groups=a, groups=b,staff=true", {"groups": ["x", "b"], "staff": True}, [{"groups": ["a"]}, {"staff": True}]),
        (
            "email=@school.example",
            {"email": "Ada@School.example", "email_verified": True},
            [{"email": "ada@school.example"}, {"email": "ada@notschool.example", "email_verified": True}],
        ),
    ],
)
def test_the_author_can_require_a_claim(serve, issuer, required, let_in, kept_out):
    api = serve(keyless_ports(token_claims=required, **issuer.settings))
    assert [ask(api, issuer.token(**claims)).status_code for claims in (let_in, *kept_out)] == [200, 401, 401]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"token_issuer": "https://login.example"}, "ASKBOOK_TOKEN_AUDIENCE"),
        ({"token_claims": "hd=school.example"}, "ASKBOOK_TOKEN_ISSUER"),
        ({"token_issuer": "login.example", "token_audience": "a"}, "ASKBOOK_TOKEN_ISSUER must start with https://"),
        ({"token_issuer": "https://login.example", "token_audience": "a", "token_claims": "hd"}, "must look like"),
    ],
)
def test_half_a_provider_is_named_rather_than_leaving_the_book_open(settings, named):
    with pytest.raises(SettingsError, match=named):
        load_settings(**settings)


def test_if_the_check_cannot_be_made_the_request_is_refused(serve, issuer, monkeypatch):
    def down(*_):
        raise Unavailable("down")

    ports = keyless_ports(access_code=CODE, **issuer.settings)
    ports = ports.replace(state=Breakable(ports.state))
    api = serve(ports)
    issuer.inject("bad_gateway")
    assert ask(api, issuer.token()).status_code == 503
    ports.state.fault = lambda method, key: key[0] == "limits" and down()
    assert ask(api, CODE).status_code == 503
    ports.state.fault = None
    monkeypatch.setattr(ports, "secret", down)
    assert ask(api, CODE).status_code == api.get("/outline").status_code == 503


def test_with_no_sign_in_set_a_stray_credential_is_ignored(api):
    assert ask(api, "anything").status_code == 200

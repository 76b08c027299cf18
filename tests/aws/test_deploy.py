"""`make deploy` and `make undeploy` on a stack with only a Gemini key. A script stands in for the SAM CLI."""

import json
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from askbook.errors import AskbookError, RequestError
from askbook.wiring import open_stack
from tests.aws.books import book
from tests.aws.forking import forked_stack
from tests.aws.support import QUESTION, write
from tests.crawling.support import FakeSite
from tools.aws.bundles import ROOT
from tools.aws.gateway import ORIGIN
from tools.deploy.__main__ import main
from tools.deploy.formation import Formation
from tools.deploy.remedies import remedy_for

TOO_MUCH_MEMORY = "'MemorySize' value failed to satisfy constraint: Member must have value less than or equal to 512"


@pytest.fixture(scope="module")
def running_stack():
    with forked_stack(keys=(), DailyAnswers="77") as stack:
        yield stack


@pytest.fixture(autouse=True)
def no_keys(stack):
    """The stack is shared, so each test starts with no key stored."""
    if names := stored(stack):
        stack.cloud.client("ssm").delete_parameters(Names=sorted(names))


@pytest.fixture
def gemini_key(stack, no_keys):
    stack.store_keys(stack.gemini.env)


@pytest.fixture
def live_book(gemini_key, author, tmp_path):
    if not author.status()["live"]:
        assert author.command("publish", write(tmp_path / "live", book("3 A"))).exit_code == 0


@pytest.fixture
def sam(tmp_path):
    """Records its arguments. `fail(text)` makes the next deploy fail with that error."""
    program, log, error = (tmp_path / name for name in ("sam", "sam.log", "sam.error"))
    fails = f'[ "$1" = deploy ] && [ -e {error} ]'
    program.write_text(f'#!/bin/sh\necho "$@" >> {log}\nif {fails}; then cat {error}; rm {error}; exit 1; fi\n')
    program.chmod(0o755)
    log.touch()
    return SimpleNamespace(
        program=program,
        calls=lambda: log.read_text().splitlines(),
        fail=lambda text: error.write_text(f"Error: {text}"),
    )


@pytest.fixture
def make(stack, sam, monkeypatch):
    """Gives what was printed, with the error if it failed."""
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", stack.gemini.url)
    monkeypatch.setenv("LAMBDA_PYTHON", "python3.13")

    def run(target, typed="", name=stack.template.stack, environment=None, **variables):
        given = {f"DEPLOY_{key}": str(value) for key, value in variables.items()} | (environment or {})
        options = ["--sam", str(sam.program)] if target == "deploy" else []
        result = CliRunner().invoke(main, [target, "--stack", name, *options], input=typed, env=given)
        assert result.exception is None or isinstance(result.exception, AskbookError), result.exc_info
        assert stack.gemini.key not in result.output
        return result.output + (f"Error: {result.exception}" if result.exception else "")

    return run


@contextmanager
def identity_provider():
    key = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048).public_key(), as_dict=True)
    with FakeSite() as site:
        discovery = {"issuer": site.url, "jwks_uri": f"{site.url}/keys"}
        site.pages = {"/.well-known/openid-configuration": json.dumps(discovery), "/keys": json.dumps({"keys": [key]})}
        yield site.url


def stored(stack):
    return {each["Name"] for each in stack.cloud.client("ssm").describe_parameters()["Parameters"]}


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ({}, "Set GEMINI_API_KEY"),
        ({"typed": "\n\nnot-the-key\n"}, "To replace a key"),
        ({"BOOK": "no/such/book"}, "There is no no/such/book"),
        ({"BASE_URL": "me.github.io"}, "must be empty or start with http"),
        ({"PARAMETERS": "Memory=512"}, "There is no parameter Memory"),
        ({"PARAMETERS": "MemorySize=500"}, "must be one of 512,"),
        ({"PARAMETERS": "DailyAnswers"}, "PARAMETERS must be like"),
        ({"PARAMETERS": "JwksUrl=https://id.example/keys"}, "needs TokenIssuer"),
        ({"name": "my book"}, "cannot name a stack"),
        ({"environment": {"AWS_REGION": "us-east"}}, "not an AWS region"),
        ({"environment": {"AWS_ACCESS_KEY_ID": None, "AWS_SHARED_CREDENTIALS_FILE": "none"}}, "aws login"),
    ],
)
def test_a_mistake_is_named_before_anything_is_built_or_stored(make, stack, sam, given, remedy):
    assert remedy in make("deploy", **{"name": "new"} | given).partition("Error: ")[2]
    assert (sam.calls(), stored(stack)) == ([], set())


def test_a_book_too_large_for_a_free_keys_day_is_told_of_first_and_goes_on_where_it_stopped(
    make, stack, author, tmp_path, monkeypatch
):
    if author.status()["live"]:
        assert (removed := author.command("remove", "--book", "default", "--yes")).exit_code == 0, removed.output
    bolts = "".join(f"## Bolt {n}\n\nBolt {n} takes {n} newton metres.\n\n" for n in range(70))
    folder = write(tmp_path / "large", {"bolts.md": f"# Bolts\n\n{bolts}".encode()})
    monkeypatch.setattr("tools.deploy.keys.FREE_TEXTS_A_DAY", 60)
    monkeypatch.setattr(stack.gemini, "texts_left_today", 60)
    monkeypatch.setenv("ASKBOOK_BOOK", "bolts")

    before, _, after = make("deploy", f"{stack.gemini.key}\n", BOOK=folder).partition("== Building")
    assert "500 model calls a day" in before
    assert "at least 2 days" in before
    for words in ("midnight Pacific", "50 of 70 chunks are embedded and saved", 'data-book="bolts"', "askbook publish"):
        assert words in after
    assert "no answer to: The book's folder, file or URL." in make("deploy")

    stack.gemini.texts_left_today = 25
    assert make("deploy", BOOK=folder, QUESTION="What does bolt 7 take?").endswith("defer></script>\n")
    assert author.command("remove", "--book", "bolts", "--yes").exit_code == 0


def test_one_key_leads_to_a_written_answer_and_the_tag(make, stack, sam, tmp_path):
    stack.qdrant.requests.clear()
    printed = make("deploy", f"{stack.gemini.key}\n", BOOK=write(tmp_path / "book", book("3 A")), QUESTION=QUESTION)
    assert printed.splitlines()[-1] == stack.template.outputs["WidgetTag"], printed
    assert "3 A" in printed
    assert "only 10 functions at once" in printed
    assert [call.split()[0] for call in sam.calls()] == ["build", "deploy"]
    assert stored(stack) == {"/askbook/askbook-local/GEMINI_API_KEY"}
    assert (stack.cohere.requests, stack.qdrant.requests) == ([], [])


def test_an_update_keeps_the_key_the_book_and_the_other_parameters(make, stack, sam, author, live_book):
    live = author.status()["live"]
    printed = make("deploy", BASE_URL="https://Me.example/robots/", PARAMETERS="GitHubSubject=repo:me/book:ref:main")
    assert printed.endswith("defer></script>\n")
    assert author.status()["live"] == live
    for kept in ('DailyAnswers="77"', f'AllowedOrigins="{ORIGIN},https://me.example"', 'GitHubProviderExists="false"'):
        assert kept in sam.calls()[-1]


def test_an_account_that_caps_memory_gets_the_stack_that_fits(make, sam, live_book):
    sam.fail(TOO_MUCH_MEMORY)
    assert make("deploy").endswith("defer></script>\n")
    assert ['MemorySize="512"' in call for call in sam.calls()[1:]] == [False, True]


def test_the_second_try_uses_the_github_provider_that_the_first_left(make, sam, monkeypatch, live_book):
    monkeypatch.setattr("tools.deploy.account.has_github_provider", lambda: len(sam.calls()) > 1)
    sam.fail(TOO_MUCH_MEMORY)
    make("deploy", PARAMETERS="GitHubSubject=repo:me/book:ref:main")
    assert ['GitHubProviderExists="true"' in call for call in sam.calls()[1:]] == [False, True]


def test_a_stack_with_only_openid_connect_gives_its_tag(make, stack, monkeypatch, live_book):
    query = stack.functions["QueryFunction"]
    with identity_provider() as issuer:
        sign_in = {"ASKBOOK_TOKEN_ISSUER": issuer, "ASKBOOK_TOKEN_AUDIENCE": "book"}
        monkeypatch.setattr(query, "variables", query.variables | sign_in)
        query.stop()
        printed = make("deploy", PARAMETERS=f"TokenIssuer={issuer} TokenAudience=book")
        query.stop()
    assert printed.endswith("defer></script>\n"), printed
    assert f"a token from {issuer}" in printed


def test_a_failed_deploy_gives_its_cause_and_remedy(make, sam, live_book):
    sam.fail("not authorized to perform: iam:CreateRole")
    assert "iam:CreateRole\nYour credentials need the permissions" in make("deploy")


@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        (TOO_MUCH_MEMORY, "MemorySize=512"),
        ("not authorized to perform: iam:CreateOpenIDConnectProvider with an explicit deny", "GitHubSubject="),
        ("GitHubProvider: Provider with url https://token.actions.githubusercontent.com already exists", "Exists=true"),
        ("not authorized to perform: sqs:createqueue with an explicit deny in a service control policy", "AWS_REGION"),
        ("OptInRequired: The AWS Access Key Id needs a subscription for the service", "activating"),
        ("Something new", "Events tab"),
    ],
)
def test_each_known_failure_has_its_own_remedy(failure, remedy):
    assert remedy in remedy_for(failure)


@pytest.mark.parametrize("key", ["ASKBOOK_ACCESS_CODE", "ASKBOOK_TOKEN_SECRET"])
def test_the_author_signs_in_with_what_the_stack_has_stored(stack, author, key, monkeypatch, live_book):
    stack.store_keys({key: "s" * 32})
    stack.functions["QueryFunction"].stop()
    try:
        assert stack.request("POST", "/ask", {"question": QUESTION})["statusCode"] == 401
        assert "3 A" in author.command("ask", QUESTION).output
        monkeypatch.setenv("ASKBOOK_ACCESS_CODE", "wrong")
        with pytest.raises(RequestError, match="ASKBOOK_ACCESS_CODE"):
            open_stack(stack.template.stack).call("GET", "/outline")
    finally:
        stack.functions["QueryFunction"].stop()  # It would remember the key.


def create(stack, name, parameter):
    body = {"Parameters": {parameter: {"Type": "String"}}, "Resources": {"WorkBucket": {"Type": "AWS::S3::Bucket"}}}
    given = [{"ParameterKey": parameter, "ParameterValue": "1"}]
    stack.cloud.client("cloudformation").create_stack(StackName=name, TemplateBody=json.dumps(body), Parameters=given)
    return Formation(name)


def test_another_kind_of_stack_is_neither_replaced_nor_deleted(make, stack):
    shop = create(stack, "shop", "Currency")
    assert "not an askbook" in make("deploy", name="shop")
    assert "not an askbook" in make("undeploy", name="shop", CONFIRM="shop")
    assert shop.status() == "CREATE_COMPLETE"


def test_undeploy_asks_and_then_removes_the_stack_its_files_and_its_keys(make, stack):
    old, s3, others = create(stack, "askbook", "DailyAnswers"), stack.cloud.client("s3"), stored(stack)
    [bucket] = old.buckets()
    s3.put_object(Bucket=bucket, Key="vectors/a", Body=b"a")
    stack.cloud.client("ssm").put_parameter(Name="/askbook/askbook/GEMINI_API_KEY", Value="k", Type="SecureString")
    assert "nothing was deleted" in make("undeploy", "y\n", name="askbook")
    assert s3.list_objects_v2(Bucket=bucket)["KeyCount"] == 1
    assert "is gone" in make("undeploy", "askbook\n", name="askbook")
    assert (old.status(), stored(stack)) == (None, others)
    assert bucket not in [each["Name"] for each in s3.list_buckets()["Buckets"]]


def test_undeploy_drops_only_its_own_collections_on_a_server(make, stack, author, live_book, monkeypatch):
    monkeypatch.setattr(Formation, "delete", lambda self: True)  # The other tests share the stack.
    stack.store_keys(stack.qdrant.env)
    own = author.status()["live"]["collection"]
    stack.qdrant.collections.update({own: None, "anothers-1-abc": None})
    assert "is gone" in make("undeploy", CONFIRM=stack.template.stack)
    assert list(stack.qdrant.collections) == ["anothers-1-abc"]
    stack.qdrant.collections.clear()
    assert author.command("remove", "--book", "default", "--yes").exit_code == 0  # Its index is gone.


@pytest.mark.parametrize(("given", "expected"), [([], "|"), (["BOOK=my book", "Q=Is $x 'it'?"], "my book|Is $x 'it'?")])
def test_make_passes_on_a_book_and_a_question_only_if_they_are_given(given, expected):
    show = 'show: ; @printf "%s|%s" "$$DEPLOY_BOOK" "$$DEPLOY_QUESTION"'
    command = ["make", "--silent", "--no-print-directory", f"--eval={show}", "show", *given]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == expected


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure")
@pytest.mark.parametrize(
    ("read_key", "parameters", "outcome"),
    [
        (None, "", "set QDRANT_READ_API_KEY"),
        ("reads", "", 'QdrantReadOnly="true"'),
        (None, "QdrantReadOnly=false", 'QdrantReadOnly="false"'),
    ],
)
def test_the_query_function_gets_the_qdrant_key_that_writes_only_if_that_is_asked_for(
    make, stack, sam, gemini_key, read_key, parameters, outcome
):
    sam.fail("Stopped here.")
    keys = {"QDRANT_URL": stack.qdrant.url, "QDRANT_API_KEY": "writes", "QDRANT_READ_API_KEY": read_key}
    printed = make("deploy", environment=keys, BOOK="examples/book", PARAMETERS=parameters)
    assert outcome in (sam.calls()[-1] if sam.calls() else printed)


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure")
def test_a_secret_may_not_hold_the_qdrant_key_that_writes(make, stack, sam):
    secrets = stack.cloud.client("secretsmanager")
    keys = {"GEMINI_API_KEY": stack.gemini.key, "QDRANT_URL": stack.qdrant.url, "QDRANT_READ_API_KEY": "reads"}
    arn = secrets.create_secret(Name="keys", SecretString=json.dumps(keys | {"QDRANT_API_KEY": "writes"}))["ARN"]
    given = {"name": "new", "BOOK": "examples/book", "PARAMETERS": f"SecretArn={arn}"}
    assert "Take it out of there" in make("deploy", **given)

    secrets.put_secret_value(SecretId=arn, SecretString=json.dumps(keys))
    sam.fail("Stopped here.")
    assert "Stopped here." in make("deploy", environment={"QDRANT_API_KEY": "writes"}, **given)
    assert (stored(stack), 'QdrantReadOnly="true"' in sam.calls()[-1]) == ({"/askbook/new/QDRANT_API_KEY"}, True)

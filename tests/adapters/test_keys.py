"""Keys read at run time from SSM or Secrets Manager."""

import json
import time
import traceback
import uuid
from types import SimpleNamespace

import pytest

from askbook.adapters.keys import ServiceKey
from askbook.errors import Rejected, SettingsError, Unavailable
from askbook.settings import load_settings
from tests.adapters.samples import prompt
from tests.fakes.aws import FailingAws


class Parameters:
    def __init__(self, aws):
        self.client = aws.client("ssm")
        self.env = {**aws.env, "ASKBOOK_SECRETS": f"/askbook/{uuid.uuid4().hex}"}

    def put(self, variable, value):
        name = f"{self.env['ASKBOOK_SECRETS']}/{variable}"
        self.client.put_parameter(Name=name, Value=value, Type="SecureString", Overwrite=True)


class Secret:
    def __init__(self, aws):
        self.client, self.keys = aws.client("secretsmanager"), {}
        self.arn = self.client.create_secret(Name=uuid.uuid4().hex, SecretString="{}")["ARN"]
        self.env = {**aws.env, "ASKBOOK_SECRETS": self.arn}

    def put(self, variable, value):
        self.keys[variable] = value
        self.client.put_secret_value(SecretId=self.arn, SecretString=json.dumps(self.keys))


@pytest.fixture(params=[Parameters, Secret])
def store(request, aws):
    return request.param(aws)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on, and stops it there."""

    def skip(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return skip


def test_a_rotated_key_is_used_within_five_minutes(use, store, cohere, wait):
    store.put("COHERE_API_KEY", f"{cohere.key}\n")
    embedder = use(store, CO_API_URL=cohere.url).embedder
    embedder.embed(["a"], "search_query", 10)
    cohere.key = "the-new-key"
    store.put("COHERE_API_KEY", cohere.key)
    with pytest.raises(Rejected, match=f"COHERE_API_KEY in {store.env['ASKBOOK_SECRETS']}"):
        embedder.embed(["a"], "search_query", 10)
    wait(301)
    assert embedder.embed(["a"], "search_query", 10).vectors


def test_a_gemini_key_stored_after_the_start_turns_generation_on(use, store, gemini, wait):
    ports = use(store, GOOGLE_GEMINI_BASE_URL=gemini.url)
    assert ports.generators == ()
    store.put("GEMINI_API_KEY", gemini.key)
    wait(31)
    assert ports.generators[0].generate(prompt(), 10).text


def test_the_qdrant_url_may_be_stored_too(use, store, qdrant):
    store.put("QDRANT_URL", qdrant.url)
    use(store).index.create("book", 3)
    assert list(qdrant.collections) == ["book"]


def test_the_qdrant_key_that_writes_can_be_kept_apart_from_a_secret(use, aws):
    secret, apart = Secret(aws), Parameters(aws)
    secret.put("QDRANT_READ_API_KEY", "reads")
    apart.put("QDRANT_API_KEY", "writes")
    ports = use(secret, ASKBOOK_WRITE_SECRETS=apart.env["ASKBOOK_SECRETS"])
    assert (ports.secret("qdrant_read_api_key"), ports.secret("qdrant_api_key")) == ("reads", "writes")


def test_a_missing_key_says_where_to_store_it(use, store, cohere):
    with pytest.raises(SettingsError, match=f"COHERE_API_KEY in {store.env['ASKBOOK_SECRETS']} is not set"):
        use(store, CO_API_URL=cohere.url).embedder.embed(["a"], "search_query", 10)


def test_the_environment_wins(use, store):
    store.put("GEMINI_API_KEY", "stored")
    assert use(store, GEMINI_API_KEY="given").keys["gemini_api_key"].get() == "given"


@pytest.mark.parametrize("text", ["hush-hush", '["hush-hush"]', '{"COHERE_API_KEY": "hush-hush\\nmore"}'])
def test_a_secret_of_the_wrong_form_is_explained_but_not_shown(use, aws, text):
    secret = Secret(aws)
    secret.client.put_secret_value(SecretId=secret.arn, SecretString=text)
    with pytest.raises(SettingsError, match="Store") as raised:
        use(secret).keys["cohere_api_key"].get()
    assert "hush" not in "".join(traceback.format_exception(raised.value))


def test_an_unreadable_store_fails_the_call_rather_than_hiding_the_generator(use, gemini, wait):
    wait(0)
    with FailingAws() as ssm:
        [generator] = use(ssm, ASKBOOK_SECRETS="/askbook/prod", GOOGLE_GEMINI_BASE_URL=gemini.url).generators
        with pytest.raises(Unavailable, match="/askbook/prod/GEMINI_API_KEY"):
            generator.generate(prompt(), 10)
        assert len(ssm.requests) == 1


def test_warming_up_calls_no_provider_and_outlasts_an_unreadable_store(use, cohere, gemini, openai, wait):
    wait(0)
    with FailingAws() as ssm:
        ports = use(ssm, openai, ASKBOOK_SECRETS="/askbook", CO_API_URL=cohere.url, GOOGLE_GEMINI_BASE_URL=gemini.url)
        for model in (ports.embedder, ports.reranker, *ports.generators):
            model.load()
        assert len(ssm.requests) == 2
    assert cohere.requests == gemini.requests == openai.requests == []


@pytest.mark.parametrize(("first", "believed_for"), [("first", 300), (None, 30)])
def test_what_was_read_outlives_an_outage_of_its_store(wait, first, believed_for):
    readings = [first, Unavailable("down"), "second"]

    def read(variable):
        if isinstance(reading := readings.pop(0), Exception):
            raise reading
        return reading

    key = ServiceKey(load_settings(secrets="/askbook/prod"), "cohere_api_key", SimpleNamespace(read=read))
    seen = []
    for seconds in (0, believed_for - 10, 11, 20, 11):
        wait(seconds)
        seen.append(key.get())
    assert seen == [first] * 4 + ["second"]

"""What template.yaml promises, beyond what running it shows."""

import json
import re
from itertools import combinations

import pytest

from askbook.api.gateway import PREFLIGHT
from askbook.editions.vector_cache import VECTORS
from askbook.lambdas.sources import EXPLICIT_UPLOADS
from askbook.models.editions import POINTER_KEY, edition_prefix
from askbook.settings import Settings, variable_name
from tools.aws.iam import Call, allows, groups_of, listed
from tools.aws.template import Template, declared_parameters

PLAIN = Template("book", AllowedOrigins="https://a.example,http://localhost:3000")
FULL = Template(
    "book",
    AllowedOrigins="*",
    SiteUrl="https://a.example/",
    AlarmEmail="author@a.example",
    SnapStart="true",
    OpenAiModel="chat",
    OpenAiEmbedModel="embed",
    GitHubSubject="repo:me@1/book@2:ref:refs/heads/main",
)
FUNCTIONS = PLAIN.of_type("AWS::Serverless::Function")


def who_may(template, call):
    holders = [name for name, found in template.resources.items() if "Policies" in found.get("Properties", {})]
    return {holder.removesuffix("Function") for holder in holders if allows(template.statements(holder), call)}


@pytest.mark.parametrize("action", ["PutItem", "UpdateItem", "DeleteItem"])
@pytest.mark.parametrize("book", ["", "/robots"])
def test_only_the_trigger_and_the_last_stage_can_move_the_pointer(action, book):
    movers = who_may(FULL, Call(f"dynamodb:{action}", FULL.arn("Table"), POINTER_KEY[0] + book))
    assert movers == ({"Trigger", "Upsert"} if action == "PutItem" else set())


@pytest.mark.parametrize("action", ["s3:PutObject", "s3:DeleteObject"])
def test_the_query_function_cannot_write_the_book_and_no_function_can_write_the_source(action):
    assert who_may(FULL, Call(action, f"{FULL.arn('SourceBucket')}/book/a.md")) == set()
    for prefix in ("editions", "vectors", "runs", "crawl"):
        writers = who_may(FULL, Call(action, f"{FULL.arn('WorkBucket')}/{prefix}/a"))
        assert writers
        assert not writers & {"Query", "Trigger", "PublisherRole"}


@pytest.mark.parametrize(
    ("key", "readers"),
    [
        ("GEMINI_API_KEY", {"Query", "Teach", "Upsert", "Embed"}),
        ("ASKBOOK_ACCESS_CODE", {"Query"}),
        ("ASKBOOK_TOKEN_SECRET", {"Query", "Teach"}),
        ("QDRANT_READ_API_KEY", {"Query", "Upsert"}),
        ("QDRANT_API_KEY", {"Query", "Upsert"}),
        ("COHERE_API_KEY", {"Query", "Teach", "Upsert", "Embed"}),
    ],
)
def test_a_key_is_read_only_where_it_is_used(key, readers):
    parameter = f"arn:aws:ssm:us-east-1:123456789012:parameter{PLAIN.outputs['KeysPath']}/{key}"
    assert who_may(PLAIN, Call("ssm:GetParameter", parameter)) == readers


@pytest.mark.parametrize("secret", ["", "arn:aws:secretsmanager:us-east-1:123456789012:secret:keys-AbC123"])
def test_the_query_function_can_be_kept_from_the_qdrant_key_that_writes(secret):
    template = Template("book", AllowedOrigins="*", QdrantReadOnly="true", SecretArn=secret)
    assert template.properties("UpsertFunction")["Environment"]["Variables"]["ASKBOOK_WRITE_SECRETS"] == "/askbook/book"
    parameter = "arn:aws:ssm:us-east-1:123456789012:parameter/askbook/book/QDRANT_API_KEY"
    assert who_may(template, Call("ssm:GetParameter", parameter)) == {"Upsert"}


def test_a_secret_is_read_by_those_who_need_keys():
    arn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:keys-AbC123"
    template = Template("book", AllowedOrigins="*", SecretArn=arn)
    assert who_may(template, Call("secretsmanager:GetSecretValue", arn)) == {"Query", "Teach", "Upsert", "Embed"}
    assert template.properties("EmbedFunction")["Environment"]["Variables"]["ASKBOOK_SECRETS"] == arn


def choices():
    """Each parameter with each value that changes what is deployed."""
    free = {
        "AllowedOrigins": ["*", ",".join(f"https://course-{n}.university.example" for n in range(20))],
        "AlarmEmail": ["author@a.example"],
        "SecretArn": ["arn:aws:secretsmanager:us-east-1:123456789012:secret:keys-AbC123"],
        "OpenAiModel": ["chat"],
        "OpenAiEmbedModel": ["embed"],
        "GitHubSubject": ["repo:me/book:ref:refs/heads/main"],
    }
    listed_values = {
        name: entry["AllowedValues"] for name, entry in declared_parameters().items() if "AllowedValues" in entry
    }
    del listed_values["LogDays"]
    return [(name, value) for name, values in (listed_values | free).items() for value in values]


def refusals(template):
    """What AWS would refuse, though SAM and cfn-lint do not check it, and limits that would not fit a function."""
    functions = template.of_type("AWS::Serverless::Function")
    for name, function in functions.items():
        if len(function["Layers"]) > 5:
            yield f"{name} has over five layers"
        if len(json.dumps(function["Environment"]["Variables"])) > 4096:
            yield f"{name} has over 4 KB of variables"
        if function["MemorySize"] > int(template.parameters["MemorySize"]):
            yield f"{name} has more memory than the account allows"
    query = functions["QueryFunction"]
    disk, variables = query["EphemeralStorage"]["Size"], query["Environment"]["Variables"]
    if query["SnapStart"]["ApplyOn"] != "None" and disk > 512:
        yield "SnapStart allows 512 MB of /tmp"
    if 2 * int(variables["ASKBOOK_INDEX_MIB"]) + 64 > min(disk, query["MemorySize"] - 136):
        yield "two editions' indexes do not fit the query function"
    held = int(variables["ASKBOOK_MAX_UPLOAD_MB"]) + int(variables["ASKBOOK_MAX_PARSER_MB"])
    if held + 150 > functions["CleanFunction"]["MemorySize"]:
        yield "an upload and a parser do not fit the clean function"


def test_no_pair_of_parameters_makes_a_stack_that_aws_would_refuse():
    pairs = [dict(pair) for pair in combinations(choices(), 2) if pair[0][0] != pair[1][0]]
    found = [(pair, why) for pair in pairs for why in refusals(Template("book", **{"AllowedOrigins": "*"} | pair))]
    assert (len(pairs) > 200, found) == (True, [])


def test_readers_words_are_closed_to_publishing():
    for group in ("sessions", "questions", "sessions/robots", "questions/robots"):
        assert who_may(FULL, Call("dynamodb:GetItem", FULL.arn("Table"), group)) == {"Query"}


def test_no_function_can_register_an_lms_or_link_a_course():
    assert "Query" in who_may(FULL, Call("dynamodb:GetItem", FULL.arn("Table"), "signin"))
    for action in ("PutItem", "UpdateItem", "DeleteItem"):
        assert who_may(FULL, Call(f"dynamodb:{action}", FULL.arn("Table"), "signin")) == set()


def test_the_teach_function_writes_only_material_and_notes_and_the_query_function_reaches_neither():
    writes = [one for one in FULL.statements("TeachFunction") if re.search(":(Put|Update|Delete)", str(one["Action"]))]
    places = [place for one in writes for place in (groups_of(one) if "Condition" in one else listed(one["Resource"]))]
    assert places == [f"{FULL.arn('WorkBucket')}/material/*", "material", "material/*", "notes", "notes/*"]
    assert who_may(FULL, Call("dynamodb:Query", FULL.arn("Table"), "questions/robots")) == {"Teach"}
    assert who_may(FULL, Call("dynamodb:GetItem", FULL.arn("Table"), "notes/robots")) == {"Teach", "Chunk"}
    assert who_may(FULL, Call("s3:GetObject", f"{FULL.arn('WorkBucket')}/material/a")) == {"Teach", "Clean"}


def test_no_policy_has_a_wild_action_or_resource():
    for holder in (*FUNCTIONS, "PublishFlow", "PublisherRole"):
        for statement in FULL.statements(holder):
            assert not any("*" in action for action in listed(statement["Action"]))
            assert "*" not in listed(statement["Resource"])


def test_every_variable_is_a_setting_and_none_is_a_key():
    settings = set(map(variable_name, Settings.model_fields))
    for function in FUNCTIONS.values():
        names = {
            name for name in function["Environment"]["Variables"] if not name.startswith(("POWERTOOLS_", "PYDANTIC_"))
        }
        assert names <= {name for name in settings if not name.endswith("_KEY")}
    assert not [name for name in PLAIN.source["Parameters"] if "key" in name.lower()]


def test_uploads_of_askbook_publish_expire_and_editions_never_do():
    expiring = tuple(rule["Prefix"] for rule in PLAIN.properties("WorkBucket")["LifecycleConfiguration"]["Rules"])
    assert EXPLICIT_UPLOADS.startswith(expiring)
    assert not any(kept.startswith(expiring) for kept in (edition_prefix("1"), VECTORS))


def test_an_update_keeps_the_buckets_the_table_and_the_address():
    """CloudFormation replaces a resource whose logical id, name or key changes. These are the first release's."""
    assert {"SourceBucket", "WorkBucket", "Table", "Api"} <= PLAIN.resources.keys()
    assert not [
        key for name in ("SourceBucket", "WorkBucket", "Table") for key in PLAIN.properties(name) if "Name" in key
    ]
    assert [key["AttributeName"] for key in PLAIN.properties("Table")["KeySchema"]] == ["pk", "sk"]


def test_the_gateway_and_the_function_allow_the_same_origins():
    cors = PLAIN.properties("Api")["DefinitionBody"]["x-amazon-apigateway-cors"]
    variables = FUNCTIONS["QueryFunction"]["Environment"]["Variables"]
    assert cors["allowOrigins"] == list(Settings(allowed_origins=variables["ASKBOOK_ALLOWED_ORIGINS"]).allowed_origins)
    assert cors["allowMethods"] == [
        event["Properties"]["Method"] for event in FUNCTIONS["QueryFunction"]["Events"].values()
    ]
    assert cors["allowHeaders"] == PREFLIGHT["Access-Control-Allow-Headers"].lower().split(", ")


@pytest.mark.parametrize(
    "parameters",
    [
        {"AllowedOrigins": "https://me.github.io/book/"},
        {"AllowedOrigins": "me.github.io"},
        {"AllowedOrigins": "*", "RequestsPerSecond": "20000"},
        {"AllowedOrigins": "*", "TokenIssuer": "https://id.example"},
        {"AllowedOrigins": "*", "TokenClaims": "hd=example.edu"},
        {"AllowedOrigins": "*", "GitHubSubject": "repo:*"},
        {"AllowedOrigins": "*", "GitHubSubject": "repo:me/*:ref:refs/heads/main"},
    ],
)
def test_a_parameter_that_would_fail_silently_or_trust_strangers_is_refused(parameters):
    with pytest.raises(ValueError, match=r"may not be|needs Token"):
        Template("book", **parameters)


def test_deadlines_nest():
    window = PLAIN.properties("QueueToTrigger")["MaximumBatchingWindowInSeconds"]
    assert PLAIN.properties("Queue")["VisibilityTimeout"] >= 6 * FUNCTIONS["TriggerFunction"]["Timeout"] + window
    query = FUNCTIONS["QueryFunction"]
    deadline = float(query["Environment"]["Variables"]["ASKBOOK_REQUEST_DEADLINE"])
    assert 2 * Settings().model_timeout <= deadline < query["Timeout"] - 3 < 27


def test_every_rule_may_send_to_both_queues():
    rules = {PLAIN.arn(rule) for rule in PLAIN.of_type("AWS::Events::Rule")}
    for policy in PLAIN.of_type("AWS::SQS::QueuePolicy").values():
        assert set(policy["PolicyDocument"]["Statement"][0]["Condition"]["ArnEquals"]["aws:SourceArn"]) == rules

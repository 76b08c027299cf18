"""What template.yaml promises, beyond what running it shows."""

import json
import re
import tomllib

import pytest

from askbook.api.origins import PREFLIGHT
from askbook.lambdas.sources import EXPLICIT_UPLOADS
from askbook.models.editions import POINTER_KEY
from askbook.settings import Settings, variable_name
from tools.aws.bundles import ROOT
from tools.aws.iam import Call, allows, listed
from tools.aws.template import Template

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
        ("GEMINI_API_KEY", {"Query", "Upsert", "Embed"}),
        ("ASKBOOK_ACCESS_CODE", {"Query"}),
        ("ASKBOOK_TOKEN_SECRET", {"Query"}),
        ("QDRANT_READ_API_KEY", {"Query", "Upsert"}),
        ("QDRANT_API_KEY", {"Query", "Upsert"}),
        ("COHERE_API_KEY", {"Query", "Upsert", "Embed"}),
    ],
)
def test_a_key_is_read_only_where_it_is_used(key, readers):
    parameter = f"arn:aws:ssm:us-east-1:123456789012:parameter{PLAIN.outputs['KeysPath']}/{key}"
    assert who_may(PLAIN, Call("ssm:GetParameter", parameter)) == readers


def test_the_query_function_can_be_kept_from_the_qdrant_key_that_writes():
    template = Template("book", AllowedOrigins="*", QdrantReadOnly="true")
    parameter = "arn:aws:ssm:us-east-1:123456789012:parameter/askbook/book/QDRANT_API_KEY"
    assert who_may(template, Call("ssm:GetParameter", parameter)) == {"Upsert"}


def test_a_secret_is_read_by_those_who_need_keys():
    arn = "arn:aws:secretsmanager:us-east-1:123456789012:secret:keys-AbC123"
    template = Template("book", AllowedOrigins="*", SecretArn=arn)
    assert who_may(template, Call("secretsmanager:GetSecretValue", arn)) == {"Query", "Upsert", "Embed"}
    assert template.properties("EmbedFunction")["Environment"]["Variables"]["ASKBOOK_SECRETS"] == arn


@pytest.mark.parametrize("size", PLAIN.source["Parameters"]["MemorySize"]["AllowedValues"])
def test_every_function_and_limit_fits_the_memory_size(size, monkeypatch):
    functions = Template("book", AllowedOrigins="*", MemorySize=size).of_type("AWS::Serverless::Function")
    assert max(function["MemorySize"] for function in functions.values()) == int(size)
    query = functions["QueryFunction"]
    for name, value in query["Environment"]["Variables"].items():
        monkeypatch.setenv(name, value)
    settings = Settings()
    assert settings.max_upload_mb + settings.max_parser_mb + 150 <= functions["CleanFunction"]["MemorySize"]
    assert 2 * settings.index_mib <= min(query["EphemeralStorage"]["Size"], query["MemorySize"] - 200)
    assert settings.request_deadline + 3 < query["Timeout"] < 30


def test_nothing_is_used_that_language_extensions_rejects():
    assert {resource.get("DeletionPolicy") for resource in PLAIN.source["Resources"].values()} == {None, "Retain"}


def test_no_schedule_fires_as_the_stack_is_created():
    schedules = [rule.get("ScheduleExpression") for rule in FULL.of_type("AWS::Events::Rule").values()]
    assert [schedule[:5] for schedule in schedules if schedule] == ["cron("] * 2


def test_readers_words_are_closed_to_publishing():
    for group in ("sessions", "questions", "sessions/robots", "questions/robots"):
        assert who_may(FULL, Call("dynamodb:GetItem", FULL.arn("Table"), group)) == {"Query"}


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


def test_nothing_is_billed_by_the_hour_or_reserved():
    services = {resource["Type"].split("::")[1] for resource in FULL.resources.values()}
    assert services == {"S3", "DynamoDB", "Serverless", "Events", "SQS", "Lambda", "IAM", "Logs", "SNS", "CloudWatch"}
    assert not re.search("Reserved|Provisioned|Vpc|Kms", json.dumps(FULL.source))
    assert PLAIN.properties("Table")["BillingMode"] == "PAY_PER_REQUEST"


def test_buckets_are_private_and_only_passing_work_expires():
    for bucket in PLAIN.of_type("AWS::S3::Bucket").values():
        assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
        assert bucket["BucketEncryption"]
    work = PLAIN.properties("WorkBucket")
    expiring = tuple(rule["Prefix"] for rule in work["LifecycleConfiguration"]["Rules"])
    assert expiring == ("runs/", "crawl/")
    assert EXPLICIT_UPLOADS.startswith(expiring)
    assert "NotificationConfiguration" not in work


def test_options_are_off_until_they_are_asked_for():
    optional = {"OpenAiLayer", "AlarmSubscription", "GitHubProvider", "PublisherRole"}
    assert FULL.resources.keys() - PLAIN.resources.keys() == optional
    snap_start = [template.properties("QueryFunction")["SnapStart"]["ApplyOn"] for template in (PLAIN, FULL)]
    assert snap_start == ["None", "PublishedVersions"]
    assert len(FULL.properties("QueryFunction")["Layers"]) <= 5


def test_a_changed_layer_or_parameter_reaches_the_alias_that_the_api_calls():
    assert PLAIN.source["Transform"] == ["AWS::LanguageExtensions", "AWS::Serverless-2016-10-31"]
    assert FUNCTIONS["QueryFunction"]["AutoPublishAliasAllProperties"]
    assert all(layer["PublishLambdaVersion"] for layer in FULL.of_type("AWS::Serverless::LayerVersion").values())


def test_the_gateway_and_the_function_allow_the_same_origins():
    cors = PLAIN.properties("Api")["DefinitionBody"]["x-amazon-apigateway-cors"]
    variables = FUNCTIONS["QueryFunction"]["Environment"]["Variables"]
    assert cors["allowOrigins"] == list(Settings(allowed_origins=variables["ASKBOOK_ALLOWED_ORIGINS"]).allowed_origins)
    assert cors["allowMethods"] == [
        event["Properties"]["Method"] for event in FUNCTIONS["QueryFunction"]["Events"].values()
    ]
    assert "HEAD" in cors["allowMethods"]
    assert cors["allowHeaders"] == PREFLIGHT["Access-Control-Allow-Headers"].lower().split(", ")
    assert int(variables["ASKBOOK_DAILY_ANSWERS"]) > 0


@pytest.mark.parametrize(
    "parameters",
    [
        {"AllowedOrigins": "https://me.github.io/book/"},
        {"AllowedOrigins": "me.github.io"},
        {"AllowedOrigins": "*", "GitHubSubject": "repo:*"},
        {"AllowedOrigins": "*", "GitHubSubject": "repo:me/*:ref:refs/heads/main"},
    ],
)
def test_a_parameter_that_would_fail_silently_or_trust_strangers_is_refused(parameters):
    with pytest.raises(ValueError, match="may not be"):
        Template("book", **parameters)


def test_deadlines_nest():
    window = PLAIN.properties("QueueToTrigger")["MaximumBatchingWindowInSeconds"]
    assert PLAIN.properties("Queue")["VisibilityTimeout"] >= 6 * FUNCTIONS["TriggerFunction"]["Timeout"] + window
    assert Settings().quiet_seconds > 2 * window


def test_logs_expire_and_alarms_reach_the_address():
    groups = {
        PLAIN.name(name) for name, group in PLAIN.of_type("AWS::Logs::LogGroup").items() if group["RetentionInDays"]
    }
    assert {function["LoggingConfig"]["LogGroup"] for function in FUNCTIONS.values()} == groups
    topic = FULL.properties("AlarmSubscription")["TopicArn"]
    assert [alarm["AlarmActions"] for alarm in FULL.of_type("AWS::CloudWatch::Alarm").values()] == [[topic]] * 4


def test_every_rule_may_send_to_both_queues():
    rules = {PLAIN.arn(rule) for rule in PLAIN.of_type("AWS::Events::Rule")}
    for policy in PLAIN.of_type("AWS::SQS::QueuePolicy").values():
        assert set(policy["PolicyDocument"]["Statement"][0]["Condition"]["ArnEquals"]["aws:SourceArn"]) == rules


def test_dev_and_prod_are_separate_stacks():
    config = tomllib.loads((ROOT / "samconfig.toml").read_text())
    assert len({config[name]["global"]["parameters"]["stack_name"] for name in ("dev", "prod")}) == 2

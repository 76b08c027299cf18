"""State in a DynamoDB table: `pk` is the group, `sk` the name, and `expires_at` the TTL attribute.

TTL deletes days late, so every read and every replacement compares the expiry itself.
"""

import json
import math
import time
from collections.abc import Iterator
from contextlib import suppress

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.models.prompts import Json
from askbook.ports import Key, Record, new_revision

_ALIVE = "(attribute_not_exists(expires_at) OR expires_at > :now)"


class DynamoState:
    def __init__(self, table: str) -> None:
        self._table = table
        self._resource = f"the table {table}"
        self._client = aws_client("dynamodb", timeout=2)

    def get(self, key: Key) -> Record | None:
        with aws_errors(self._resource):
            item = self._client.get_item(TableName=self._table, Key=_key(key), ConsistentRead=True).get("Item")
        return Record(_value(item), int(item["revision"]["N"])) if item and not _expired(item) else None

    def put(self, key: Key, value: Json, expires_at: float | None = None) -> None:
        with aws_errors(self._resource):
            self._client.put_item(TableName=self._table, Item=_item(key, value, expires_at))

    def replace(self, key: Key, value: Json, revision: int | None, expires_at: float | None = None) -> bool:
        if revision is None:
            condition, values = "attribute_not_exists(pk) OR expires_at <= :now", _numbers(now=time.time())
        else:
            condition, values = f"revision = :seen AND {_ALIVE}", _numbers(now=time.time(), seen=revision)
        with aws_errors(self._resource), suppress(self._client.exceptions.ConditionalCheckFailedException):
            self._client.put_item(
                TableName=self._table,
                Item=_item(key, value, expires_at),
                ConditionExpression=condition,
                ExpressionAttributeValues=values,
            )
            return True
        return False

    def delete(self, key: Key) -> None:
        with aws_errors(self._resource):
            self._client.delete_item(TableName=self._table, Key=_key(key))

    def take(self, key: Key, amount: int, limit: int, expires_at: float) -> bool:
        if amount > limit:
            return False
        values = _numbers(amount=amount, room=limit - amount, expiry=math.ceil(expires_at), revision=new_revision())
        with aws_errors(self._resource), suppress(self._client.exceptions.ConditionalCheckFailedException):
            self._client.update_item(
                TableName=self._table,
                Key=_key(key),
                UpdateExpression="SET expires_at = :expiry, revision = :revision ADD tally :amount",
                ConditionExpression="attribute_not_exists(tally) OR tally <= :room",
                ExpressionAttributeValues=values,
            )
            return True
        return False

    def scan(self, group: str) -> Iterator[tuple[str, Json]]:
        pages = self._client.get_paginator("query").paginate(
            TableName=self._table,
            KeyConditionExpression="pk = :group",
            ExpressionAttributeValues={":group": {"S": group}},
            ConsistentRead=True,
        )
        with aws_errors(self._resource):
            for page in pages:
                yield from ((item["sk"]["S"], _value(item)) for item in page["Items"] if not _expired(item))


def _key(key: Key) -> Json:
    return {"pk": {"S": key[0]}, "sk": {"S": key[1]}}


def _numbers(**values: float) -> Json:
    return {f":{name}": {"N": str(value)} for name, value in values.items()}


def _item(key: Key, value: Json, expires_at: float | None) -> Json:
    """The value is JSON text, since DynamoDB's own numbers come back as decimals."""
    expiry = {} if expires_at is None else {"expires_at": {"N": str(math.ceil(expires_at))}}
    return {**_key(key), "value": {"S": json.dumps(value)}, "revision": {"N": str(new_revision())}, **expiry}


def _value(item: Json) -> Json:
    return {"count": int(item["tally"]["N"])} if "tally" in item else dict(json.loads(item["value"]["S"]))


def _expired(item: Json) -> bool:
    return "expires_at" in item and float(item["expires_at"]["N"]) <= time.time()

"""State in a DynamoDB table: `pk` is the group, `sk` the name, and `expires_at` the TTL attribute.

TTL deletes days late, so every read and every condition compares the expiry itself.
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
        add = f"tally <= :room AND {_ALIVE}"
        if amount <= limit:
            add = f"attribute_not_exists(pk) OR ({add})"
        refused_by = self._count(
            key, "if_not_exists(tally, :zero) + :amount", add, amount, expires_at, room=limit - amount, zero=0
        )
        if refused_by is None:
            return True
        if amount > limit or not _expired(refused_by):
            return False
        restarted = self._count(key, ":amount", "expires_at <= :now", amount, expires_at) is None
        return restarted or self.take(key, amount, limit, expires_at)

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

    def _count(self, key: Key, tally: str, condition: str, amount: int, expires_at: float, **more: int) -> Json | None:
        """Set a counter, and return None; or else return the item that failed the condition."""
        with aws_errors(self._resource):
            try:
                self._client.update_item(
                    TableName=self._table,
                    Key=_key(key),
                    UpdateExpression=f"SET tally = {tally}, expires_at = :expiry, revision = :revision",
                    ConditionExpression=condition,
                    ExpressionAttributeValues=_numbers(
                        now=time.time(), amount=amount, expiry=math.ceil(expires_at), revision=new_revision(), **more
                    ),
                    ReturnValuesOnConditionCheckFailure="ALL_OLD",
                )
            except self._client.exceptions.ConditionalCheckFailedException as refusal:
                return dict(refusal.response.get("Item", {}))
        return None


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

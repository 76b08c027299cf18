"""Puts a recorded installation back, with its expiring records moved forward as if it had been written just now."""

import base64
import gzip
import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import httpx

RECORDED = Path(__file__).parent / "recorded"
FORMAT_1, FORMAT_2 = RELEASES = ("7cf8673", "d2b9b51")


def recorded(release, name):
    return json.loads((RECORDED / release / f"{name}.json").read_text(encoding="utf-8"))


def restore_home(release, home):
    shutil.copytree(RECORDED / release / "home", home)
    with closing(sqlite3.connect(home / "state.sqlite")) as database, database:
        database.create_function("moved", 1, partial(_moved, release))
        database.execute("UPDATE records SET expires_at = expires_at + ?, value = moved(value)", (_age(release),))
    return home


def restore_stack(release, stack):
    """Returns the answer whose session and feedback are among the records."""
    records = json.loads(gzip.decompress((RECORDED / release / "stack.json.gz").read_bytes()))
    for item in records["table"]:
        if "expires_at" in item:
            item["expires_at"]["N"] = str(int(item["expires_at"]["N"]) + _age(release))
        if "value" in item:
            item["value"]["S"] = _moved(release, item["value"]["S"])
        stack.cloud.client("dynamodb").put_item(TableName=stack.template.name("Table"), Item=item)
    for key, data in records["work_bucket"].items():
        bucket = stack.template.name("WorkBucket")
        stack.cloud.client("s3").put_object(Bucket=bucket, Key=key, Body=base64.b64decode(data))
    with httpx.Client(base_url=stack.qdrant.url) as qdrant:
        for path, body in records["qdrant"]:
            qdrant.put(path, json=body).raise_for_status()
    return records["answer"]


def _age(release):
    return int(time.time()) - recorded(release, "clock")["recorded_at"]


def _moved(release, value):
    """An entry of the question log holds its own dates."""

    def later(found):
        return found[1] + (datetime.fromisoformat(found[2]) + timedelta(seconds=_age(release))).isoformat()

    return re.sub(r'("(?:asked_at|expires_at)": ")([^"]+)', later, value)

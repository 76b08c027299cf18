"""Writes `recorded/COMMIT/`: a small home, a small stack and the public interface, as a released commit made them.

Run it under that commit, with this project's environment:

    git worktree add ../released d2b9b51
    PYTHONPATH=../released/layers/core:../released .venv/bin/python tests/release/record.py

The home uses the real local models. The stack runs on moto with the fake Cohere and Gemini, and keeps its index in its
bucket. The stack of 7cf8673, which that commit's own copy of this script recorded, has the fake Qdrant server.
"""

import base64
import gzip
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import book
import interface

from askbook.serving.question_log import log_feedback
from askbook.settings import load_settings
from askbook.wiring import Wiring
from tools.aws.artifacts import from_source
from tools.aws.bundles import ROOT
from tools.aws.stack import local_stack

COMMIT = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True)[:7]
RECORDED = Path(__file__).resolve().parent / "recorded" / COMMIT


def record_home(folder):
    def run(*arguments):
        command = [sys.executable, "-m", "askbook", *arguments, "--json"]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "layers/core"), "ASKBOOK_HOME": "home"}
        return json.loads(subprocess.check_output(command, cwd=folder, env=environment))

    printed = {}
    for files in (book.FIRST, book.SECOND):
        book.write(folder / "book", files)
        printed["ingest"] = run("ingest", "book", "--base-url", book.BASE_URL)
    printed["ask"] = run("ask", book.FUSE_QUESTION)
    run("ask", book.GAP_QUESTION)
    ports = Wiring(load_settings(home=folder / "home"))
    assert log_feedback(ports.state, ports.settings, printed["ask"]["answer_id"], False, book.COMMENT)
    printed |= {"search": run("search", book.FUSE_QUESTION), "status": run("status"), "insights": run("insights")}
    run("ingest", book.write(folder / "course", book.COURSE).name, "--book", "course")
    with closing(sqlite3.connect(folder / "home/state.sqlite")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copytree(folder / "home", RECORDED / "home", ignore=shutil.ignore_patterns("*.lock", "*-wal", "*-shm"))
    return printed


def record_stack():
    def from_release(template, function):
        code = from_source(template, function)
        return replace(code, path=[*code.path, ROOT / "layers/core"])

    with local_stack(from_release, keys=("COHERE_API_KEY", "GEMINI_API_KEY"), BaseUrl=book.BASE_URL) as stack:
        for files in (book.FIRST, book.SECOND):
            stack.upload("uploads/book.zip", zipped(files))
            assert stack.settle()["status"] == "SUCCEEDED"
        answer = json.loads(stack.request("POST", "/ask", {"question": book.FUSE_QUESTION})["body"])
        stack.request("POST", "/ask", {"question": book.GAP_QUESTION})
        verdict = {"answer_id": answer["answer_id"], "helpful": False, "comment": book.COMMENT}
        assert stack.request("POST", "/feedback", verdict)["statusCode"] == 204
        stack.upload("books/course.zip", zipped(book.COURSE))
        assert stack.settle()["status"] == "SUCCEEDED"
        records = {
            "answer": answer,
            "table": stack.cloud.client("dynamodb").scan(TableName=stack.template.name("Table"))["Items"],
            "work_bucket": objects_in(stack, stack.template.name("WorkBucket")),
            "qdrant": [(call.path, call.body) for call in stack.qdrant.requests if call.method == "PUT"],
        }
        (RECORDED / "stack.json.gz").write_bytes(gzip.compress(json.dumps(records).encode(), mtime=0))
        return json.loads(stack.request("GET", "/openapi.json")["body"])


def objects_in(stack, bucket):
    s3 = stack.cloud.client("s3")
    keys = [entry["Key"] for entry in s3.list_objects_v2(Bucket=bucket)["Contents"]]
    return {key: base64.b64encode(s3.get_object(Bucket=bucket, Key=key)["Body"].read()).decode() for key in keys}


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def main():
    shutil.rmtree(RECORDED, ignore_errors=True)
    RECORDED.mkdir()
    started = time.time()
    with tempfile.TemporaryDirectory() as folder:
        printed = record_home(Path(folder))
    parts = interface.PARTS | {"routes": partial(interface.routes, record_stack())}
    for name, value in {
        "interface": {part: sorted(set(lines())) for part, lines in parts.items()},
        "printed": printed,
        "clock": {"recorded_at": int(started)},
    }.items():
        (RECORDED / f"{name}.json").write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

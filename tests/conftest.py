"""Keeps every test on this machine, and away from the developer's own keys and data."""

import gc
import os
import shutil
import ssl
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

_OWN_PREFIXES = ("ASKBOOK_", "AWS_", "COHERE_", "CO_API_", "GEMINI_", "GOOGLE_", "OPENAI_", "QDRANT_")
_OFFLINE = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "SAM_CLI_TELEMETRY": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "POWERTOOLS_TRACE_DISABLED": "true",
}
_given = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(_OWN_PREFIXES)}
os.environ.update(_OFFLINE)
# Every new HTTP client would read the machine's certificates again, which takes longer than most tests.
ssl.create_default_context = cache(ssl.create_default_context)

_UNTIMED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", derandomize=True, max_examples=60, database=None, **_UNTIMED)
settings.load_profile("seeded")


def pytest_configure():
    """Temporary files go in memory if there is room, since a small publish spends most of its time syncing them."""
    memory = "/dev/shm"
    if "TMPDIR" in os.environ or not os.access(memory, os.W_OK):
        return
    if shutil.disk_usage(memory).free > 4 * 2**30 and not os.statvfs(memory).f_flag & os.ST_NOEXEC:
        tempfile.tempdir = os.environ["TMPDIR"] = memory


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the tests import stays to the end, so the garbage collector need never go through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session")
def given_environment():
    """The keys and URLs that the test run was started with, for tests that opt in to real services."""
    return _given


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ASKBOOK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real books in ../shared are not here")
    return SHARED


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    from tests.answering.shelf import Shelf

    return Shelf(tmp_path_factory.mktemp("shelf"))


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    from tests.answering.shelf import Shelf
    from tests.retrieval.course import PAGES

    return Shelf(tmp_path_factory.mktemp("course"), PAGES)

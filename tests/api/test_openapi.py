import subprocess
import sys

from openapi_spec_validator import validate

from askbook.serving.scope import Contents
from tests.api.stage import paid_ports


def test_the_description_is_valid_and_has_every_route(api):
    document = api.get("/openapi.json").json()
    validate(document)
    described = {path: set(map(str.upper, operations)) for path, operations in document["paths"].items()}
    assert set(described) == {
        *("/ask", "/search", "/feedback", "/handoff"),
        *("/books", "/outline", "/health", "/sessions/{session_id}"),
    }
    assert described == {path: set(api.options(path).headers["Allow"].split(", ")) for path in described}


def test_schemathesis_finds_no_breach_of_the_description(serve, tmp_path, monkeypatch):
    # A schema cannot say which pages the book has, so here any name stands for all of them.
    place_named = Contents.place_named
    monkeypatch.setattr(Contents, "place_named", lambda contents, _: place_named(contents, "/"))
    url = serve(paid_ports()).base_url.join("/openapi.json")
    options = ["--checks=all", "--seed=7", "--max-examples=20", "--generation-database=none", "--no-color"]
    options += ["--phases=coverage,fuzzing", "--suppress-health-check=all", "--request-timeout=30"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(url), *options]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 10" in run.stdout

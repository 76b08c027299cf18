"""Imports point inwards, and each vendor's SDK stays behind its adapter."""

import ast
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "layers" / "core" / "askbook"

# Innermost first. A part may import only from earlier rings.
RINGS = [
    {"errors"},
    {"models"},
    {"settings", "text", "widget"},
    {"languages", "ports"},
    {"quotas", "reading"},
    {"crawling"},
    {"editions"},
    {"publishing"},
    {"retrieval"},
    {"answering"},
    {"serving"},
    {"evaluation", "lti", "pages"},
    {"insights"},
    {"teaching"},
    {"api"},
    {"preview", "adapters"},
    {"wiring"},
    {"doctor", "lambdas", "library"},
    {"cli"},
    {"__init__", "__main__"},
]
SDKS = {
    *("boto3", "botocore", "cohere", "google", "openai", "qdrant_client", "httpx", "httpx2"),
    *("qdrant_edge", "onnxruntime", "ctranslate2", "huggingface_hub", "safetensors", "sentencepiece"),
}


@pytest.fixture(scope="module")
def importers():
    """For each part of askbook and each outside package, the parts that import it, even inside a function."""
    found = defaultdict(set)
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for first, *rest in (f"{prefix}{alias.name}".split(".") for alias in node.names):
                    found[rest[0] if first == "askbook" else first].add(part)
    return found


def test_imports_point_inwards(importers):
    ring = {part: number for number, parts in enumerate(RINGS) for part in parts}
    assert {path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or (path / "__init__.py").exists()} == set(
        ring
    )
    outward = [(by, part) for part in ring for by in importers[part] - {part} if ring[by] <= ring[part]]
    assert outward == []


def test_only_wiring_builds_adapters_and_they_know_no_rules(importers):
    assert importers["adapters"] == {"adapters", "wiring"}
    assert [part for part in ("publishing", "answering", "api") if "adapters" in importers[part]] == []


def test_only_adapters_import_an_sdk(importers):
    assert set().union(*(importers[sdk] for sdk in SDKS)) == {"adapters"}


def test_only_the_handlers_and_the_api_import_powertools(importers):
    assert importers["aws_lambda_powertools"] == {"api", "lambdas"}


def test_a_type_name_means_one_thing():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", "")
            if name[:1].isupper() and not name.isupper():
                homes[name].append(file.relative_to(PACKAGE).as_posix())
    # A provider's classes are named after the ports that they implement, and `Element` is lxml's in HTML and XML alike.
    alike = {"Embedder", "Reranker", "Generator", "Element"}
    assert {name: files for name, files in homes.items() if len(files) > 1 and name not in alike} == {}


def test_help_imports_no_sdk_or_model():
    command = [sys.executable, "-X", "importtime", "-m", "askbook", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rsplit("|", 1)[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "click" in imported
    assert imported & {*SDKS, "aws_lambda_powertools", "mcp", "numpy", "pydantic", "tokenizers"} == set()

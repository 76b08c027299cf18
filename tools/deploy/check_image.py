"""Runs the Dockerfile's steps in a temporary folder, then publishes a book and asks a question with what they made.

This Python stands in for the base image, and the steps that need Docker itself (USER, VOLUME, EXPOSE) are passed over.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from tests.fakes.cohere import FakeCohere
from tools.aws.bundles import ROOT


def _copy_folder(source: Path, target: Path) -> None:
    """Without bytecode, as .dockerignore says."""
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))


@dataclass
class Image:
    folder: Path
    environment: dict[str, str]
    commands: dict[str, list[str]] = field(default_factory=dict)

    def apply(self, instruction: str, argument: str) -> None:
        match instruction:
            case "COPY":
                *sources, target = argument.split()
                for source in sources:
                    copy = _copy_folder if (ROOT / source).is_dir() else shutil.copy
                    copy(ROOT / source, self.folder / target)
            case "RUN":
                subprocess.run(argument, shell=True, check=True, cwd=self.folder, env=self.environment)
            case "ENV":
                self.environment |= dict(pair.split("=", 1) for pair in shlex.split(argument))
            case "ENTRYPOINT" | "CMD":
                self.commands[instruction] = json.loads(argument)
            case "FROM" | "WORKDIR" | "USER" | "VOLUME" | "EXPOSE":
                pass
            case _:
                sys.exit(f"This check does not know the instruction {instruction}.")


def build(folder: Path) -> Image:
    inherited = {name: value for name, value in os.environ.items() if not re.match("ASKBOOK_|QDRANT_|GEMINI_", name)}
    # Compiling every installed module would take most of this check's time.
    image = Image(
        folder, inherited | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PIP_COMPILE": "0"}
    )
    text = (ROOT / "Dockerfile").read_text(encoding="utf-8").replace("\\\n", "").replace("/app", str(folder))
    on_loopback = text.replace('"0.0.0.0"', '"127.0.0.1"').replace('"8000"', '"0"')
    for instruction, argument in re.findall(r"^([A-Z]+) (.*)", on_loopback, re.MULTILINE):
        image.apply(instruction, argument)
    return image


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, FakeCohere() as cohere:
        image = build(Path(folder))
        askbook, environment = image.commands["ENTRYPOINT"], image.environment | cohere.env
        subprocess.run([*askbook, "ingest", ROOT / "examples/book"], check=True, env=environment)
        with subprocess.Popen([*askbook, *image.commands["CMD"]], env=environment, stdout=subprocess.PIPE) as server:
            try:
                url = re.findall(r"http://[\d.:]+", server.stdout.readline().decode() if server.stdout else "")[0]
                answer = httpx.post(f"{url}/ask", json={"question": "What is integral windup?"}, timeout=60).json()
                widget = httpx.get(f"{url}/widget.js")
            finally:
                server.terminate()
    print(f"The image's steps ran. Its answer is {answer.get('status')}, and its widget {widget.status_code}.")
    return int(answer.get("status") != "quoted" or not widget.is_success)


if __name__ == "__main__":
    sys.exit(main())

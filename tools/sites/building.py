"""Installs a generator and builds the example book with it. Both are cached, under `SITES_CACHE` if that is set."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]

_NO_TELEMETRY = {
    "CI": "true",
    "DO_NOT_TRACK": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "DENO_NO_UPDATE_CHECK": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


class Unavailable(Exception):
    """The program that installs this generator is not on the machine."""


@dataclass(frozen=True)
class Generator:
    """Its configuration is in `projects/NAME`. `command` runs there, and leaves the site in `output`."""

    install: tuple[str, ...]
    command: str
    output: str


_NPM = ("npm install --no-package-lock --no-audit --no-fund --no-update-notifier --ignore-scripts",)
_PIP = ("python -m venv env", "env/bin/pip install --quiet --requirement requirements.txt")
_CONDA = "micromamba create --yes --quiet --prefix ./env --override-channels --channel conda-forge"
_IN_CONDA = "micromamba run --prefix ./env"
_SPHINX = Generator(_PIP, "env/bin/sphinx-build docs docs/_build/html", "docs/_build/html")

GENERATORS = {
    "docusaurus": Generator(_NPM, "node_modules/.bin/docusaurus build", "build"),
    "mkdocs": Generator(_PIP, "env/bin/mkdocs build", "site"),
    "sphinx": _SPHINX,
    "furo": _SPHINX,
    "read-the-docs": _SPHINX,
    "mdbook": Generator((f"{_CONDA} mdbook=0.5.2",), f"{_IN_CONDA} mdbook build", "book"),
    "quarto": Generator((f"{_CONDA} quarto=1.9.38",), f"{_IN_CONDA} quarto render docs", "docs/_book"),
    "vitepress": Generator(_NPM, "node_modules/.bin/vitepress build docs", "docs/.vitepress/dist"),
    "jupyter-book": Generator(_PIP, "env/bin/jupyter-book build docs", "docs/_build/html"),
}


def pages() -> list[Path]:
    """The example book, with a front page and a page of the things that it lacks, such as a footnote."""
    return sorted([*(REPOSITORY / "examples/book").glob("*.md"), *(HERE / "pages").glob("*.md")])


def build(name: str) -> Path:
    """The folder of the built site. It is built again only if a page or its configuration has changed."""
    generator, template = GENERATORS[name], HERE / "projects" / name
    cache = Path(os.environ.get("SITES_CACHE") or REPOSITORY / ".cache/sites").resolve()
    project = cache / name
    project.mkdir(parents=True, exist_ok=True)
    configuration = sorted(path for path in template.rglob("*") if path.is_file())
    pins = [path for path in configuration if path.name in ("package.json", "requirements.txt")]
    installed, built = _digest(generator.install, pins), _digest([repr(generator)], [*configuration, *pages()])
    with FileLock(cache / f"{name}.lock"):
        if _stamp(project / "built") != built:
            (project / "built").unlink(missing_ok=True)
            _write_sources(template, project)
            if _stamp(project / "installed") != installed:
                _run(generator.install, project)
                (project / "installed").write_text(installed)
            _run([generator.command], project)
            (project / "built").write_text(built)
    return project / generator.output


def _digest(commands: Iterable[str], files: Iterable[Path]) -> str:
    return hashlib.sha256(repr([*commands, *((file.name, file.read_bytes()) for file in files)]).encode()).hexdigest()


def _stamp(path: Path) -> str:
    return path.read_text() if path.exists() else ""


def _write_sources(template: Path, project: Path) -> None:
    docs = project / "docs"
    shutil.rmtree(docs, ignore_errors=True)
    shutil.copytree(template, project, dirs_exist_ok=True)
    docs.mkdir(exist_ok=True)
    for page in pages():
        # What a project has under a page's name goes at the end of that page, such as Sphinx's `toctree`.
        ending = template / "docs" / page.name
        (docs / page.name).write_bytes(page.read_bytes() + (ending.read_bytes() if ending.exists() else b""))


def _run(commands: Sequence[str], project: Path) -> None:
    for command in commands:
        program, *arguments = command.split()
        if program in ("npm", "micromamba") and not shutil.which(program):
            raise Unavailable(f"{project.name} needs {program}, which is not installed.")
        done = subprocess.run(
            [sys.executable if program == "python" else program, *arguments],
            cwd=project,
            env=os.environ | _NO_TELEMETRY,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"`{command}` failed in {project}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")

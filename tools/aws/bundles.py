"""Build one layer or function for `sam build`: install, prune, compile.

This runs under Lambda's Python with nothing installed, so it imports only the standard library.
"""

import compileall
import gzip
import json
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from importlib.util import cache_from_source
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = tomllib.loads((ROOT / "layers/packages.toml").read_text(encoding="utf-8"))
PYTHON_VERSION = "3.13"
LAMBDA_MACHINE = "aarch64"
# Amazon Linux 2023, under the python3.13 runtime, has glibc 2.34.
GLIBC_MINOR = 34


def folder_of(bundle: str) -> Path:
    return ROOT / str(PACKAGES["bundles"][bundle]["folder"])


def pins_of(bundle: str) -> list[str]:
    file = folder_of(bundle) / "requirements.txt"
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    return [line for line in lines if not line.startswith("#")]


def import_root(bundle: str, artifact: Path) -> Path:
    """The folder of an artifact that Lambda puts on the path."""
    return artifact / "python" if bundle.endswith("Layer") else artifact


def uv_platform(machine: str) -> str:
    return f"{machine}-manylinux_2_{GLIBC_MINOR}"


def install(pins: Sequence[str], target: Path, machine: str) -> None:
    """Install exactly these wheels, as Lambda needs them on that processor."""
    if not pins:
        return
    if uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--python", sys.executable, "--link-mode=copy"]
        platforms = [f"--python-platform={uv_platform(machine)}"]
    else:
        command = [sys.executable, "-m", "pip", "install", "--no-compile", "--upgrade"]
        # pip does not infer that a wheel for an older glibc fits.
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, GLIBC_MINOR + 1))]
        platforms = [f"--platform={tag}_{machine}" for tag in tags]
    options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--python-version={PYTHON_VERSION}"]
    subprocess.run([*command, *options, *platforms, "--target", target, *pins], check=True)


def prune(target: Path) -> None:
    unwanted = [path for pattern in PACKAGES["prune"] for path in target.glob(pattern)]
    unwanted += [path for path in target.glob("boto*/data/*/") if path.name not in PACKAGES["aws_services"]]
    for path in unwanted:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def shorten_aws_models(data: Path) -> None:
    """Cut from botocore's `data` what no call uses, since each cold start parses it all."""
    prefixes = set()
    for file in data.glob("*/*/service-2.json.gz"):
        model = json.loads(gzip.decompress(file.read_bytes()), object_hook=_undocumented)
        prefixes.add(model["metadata"]["endpointPrefix"])
        file.write_bytes(gzip.compress(json.dumps(model).encode(), mtime=0))
    for file in data.glob("endpoints.json"):
        endpoints = json.loads(file.read_bytes())
        for partition in endpoints["partitions"]:
            partition["services"] = {name: found for name, found in partition["services"].items() if name in prefixes}
        file.write_text(json.dumps(endpoints), encoding="utf-8")


def _undocumented(part: dict[str, Any]) -> dict[str, Any]:
    return part | {"documentation": ""} if isinstance(part.get("documentation"), str) else part


def drop_sources(target: Path) -> None:
    """Python imports bytecode that has no source only from where the source would be."""
    for source in [file for package in PACKAGES["sourceless"] for file in (target / package).rglob("*.py")]:
        Path(cache_from_source(str(source))).rename(source.with_suffix(".pyc"))
        source.unlink()


def build(bundle: str, artifact: Path) -> None:
    target = import_root(bundle, artifact)
    install(pins_of(bundle), target, LAMBDA_MACHINE)
    # Pruning would remove bytecode later, but a running Python may rename its files in the middle of the copy.
    left_out = shutil.ignore_patterns("requirements.txt", "__pycache__")
    shutil.copytree(folder_of(bundle), target, dirs_exist_ok=True, ignore=left_out)
    prune(target)
    shorten_aws_models(target / "botocore/data")
    # Lambda's disk is read-only, and zipping resets the times that ordinary bytecode is checked against.
    compiled = compileall.compile_dir(
        target,
        quiet=1,
        invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
        stripdir=str(artifact),
        prependdir="/opt" if target != artifact else "/var/task",
    )
    if not compiled:
        sys.exit(f"{bundle} holds a file that Python {PYTHON_VERSION} cannot compile.")
    drop_sources(target)


if __name__ == "__main__":
    if not sys.version.startswith(f"{PYTHON_VERSION}."):
        sys.exit(f"{sys.executable} is not Python {PYTHON_VERSION}. Set LAMBDA_PYTHON to one that is.")
    build(sys.argv[1], Path(sys.argv[2]))

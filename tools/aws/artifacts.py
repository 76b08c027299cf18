"""What the functions run from on this machine: the source tree, or the output of `sam build`."""

import json
import os
import platform
import shutil
import subprocess
import sys
from copy import deepcopy
from functools import cache
from importlib.metadata import version
from pathlib import Path

import yaml

from tools.aws.bundles import PACKAGES, ROOT, import_root, install
from tools.aws.functions import Code
from tools.aws.template import Template, Tree, read_yaml

BUILD = ROOT / ".aws-sam/build"
LOCAL = ROOT / ".aws-sam/local"
MACHINE = "aarch64" if platform.machine() in ("arm64", "aarch64") else "x86_64"
ENV_FILE: Tree = json.loads((ROOT / "env.json").read_text(encoding="utf-8"))

_RUNTIME_CLIENT = ("awslambdaric", "simplejson", "snapshot-restore-py")


def from_source(template: Template, function: str) -> Code:
    command = [sys.executable, "-P", str(Path(__file__).with_name("runtime_client.py"))]
    return Code(command, [ROOT / template.properties(function)["CodeUri"]])


def from_build(template: Template, function: str) -> Code:
    """Lambda's Python, with only the function, its layers and awslambdaric to import from."""
    path = [import_root(bundle, LOCAL / bundle) for bundle in bundles_of(template, function)]
    return Code([lambda_python(), "-S", "-B", "-m", "awslambdaric"], [*path, LOCAL / "runtime"])


def bundles_of(template: Template, function: str) -> list[str]:
    return [function, *template.properties(function)["Layers"]]


@cache
def lambda_python() -> str:
    return subprocess.check_output(["make", "--silent", "-f", ROOT / "layers/Makefile", "python"], text=True).strip()


def copy_build_for_this_machine() -> None:
    """The build is for arm64. The copy keeps its files and bytecode, and swaps only the compiled libraries."""
    shutil.rmtree(LOCAL, ignore_errors=True)
    shutil.copytree(BUILD, LOCAL, copy_function=os.link, ignore=shutil.ignore_patterns("template.yaml"))
    template = local_template(built_template())
    (LOCAL / "template.yaml").write_text(yaml.safe_dump(template, sort_keys=False), encoding="utf-8")
    for bundle in PACKAGES["bundles"]:
        _swap_libraries(import_root(bundle, LOCAL / bundle))
    install([f"{name}=={version(name)}" for name in _RUNTIME_CLIENT], LOCAL / "runtime", MACHINE)
    subprocess.run([lambda_python(), "-m", "compileall", "-q", LOCAL / "runtime"], check=True)


def built_template() -> Tree:
    """For this machine's processor."""
    architecture = "arm64" if MACHINE == "aarch64" else "x86_64"
    return read_yaml((BUILD / "template.yaml").read_text(encoding="utf-8").replace("arm64", architecture))


def local_template(built: Tree) -> Tree:
    """Declaring env.json's variables, without which SAM would ignore them."""
    template = deepcopy(built)
    template["Parameters"]["AllowedOrigins"]["Default"] = "*"
    variables = template["Globals"]["Function"]["Environment"]["Variables"]
    variables |= {name: "" for section in ENV_FILE.values() for name in section}
    # On AWS the gateway answers preflights; `sam local start-api` does not.
    events = template["Resources"]["QueryFunction"]["Properties"]["Events"]
    events["Options"] = {"Type": "HttpApi", "Properties": events["Get"]["Properties"] | {"Method": "OPTIONS"}}
    return template


def _swap_libraries(folder: Path) -> None:
    wheels = [file.parent.stem for file in folder.glob("*.dist-info/WHEEL") if "linux" in file.read_text()]
    fetched = LOCAL / "wheels"
    install([wheel.replace("-", "==") for wheel in wheels], fetched, MACHINE)
    kept = {library.parent for library in folder.rglob("*.so*")}
    for library in list(folder.rglob("*.so*")):
        library.unlink()
    for library in fetched.rglob("*.so*"):
        # A folder whose libraries were pruned stays without.
        if (place := folder / library.relative_to(fetched)).parent in kept:
            library.rename(place)
    shutil.rmtree(fetched, ignore_errors=True)

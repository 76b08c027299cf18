"""Write each bundle's requirements.txt from layers/packages.toml, at the versions that the tests here run with."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from tools.aws.bundles import LAMBDA_MACHINE, PACKAGES, PYTHON_VERSION, folder_of, uv_platform

HEADER = "# Written by `make lock` from layers/packages.toml. Installed with --no-deps."


def resolve(needs: Iterable[str], constraints: Path, excludes: Path) -> set[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate"]
    target = [f"--python-version={PYTHON_VERSION}", f"--python-platform={uv_platform(LAMBDA_MACHINE)}"]
    limits = ["--only-binary=:all:", f"--constraints={constraints}", f"--excludes={excludes}"]
    pins = subprocess.check_output([*command, *target, *limits], input="\n".join(needs), text=True)
    return set(pins.split())


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        constraints, excludes = Path(scratch, "constraints.txt"), Path(scratch, "excludes.txt")
        constraints.write_text("\n".join(f"{found.name}=={found.version}" for found in distributions()))
        excludes.write_text("\n".join(PACKAGES["omit"]))
        pins = {name: resolve(bundle["needs"], constraints, excludes) for name, bundle in PACKAGES["bundles"].items()}
    for name, bundle in PACKAGES["bundles"].items():
        beneath = [pins[layer] for layer in bundle.get("above", ())]
        file = folder_of(name) / "requirements.txt"
        if own := pins[name].difference(*beneath):
            file.write_text("\n".join([HEADER, *sorted(own), ""]))
        else:
            file.unlink(missing_ok=True)


if __name__ == "__main__":
    main()

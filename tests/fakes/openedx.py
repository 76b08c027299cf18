"""Open edX's LTI platform as a small site. Its library is AGPL, so it runs in an environment of its own."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_PACKAGE = "lti-consumer-xblock==11.4.4"
_ENVIRONMENT = Path(__file__).parents[2] / ".cache" / _PACKAGE.replace("==", "-")


@contextmanager
def open_edx(tool_url):
    """Yields the port on 127.0.0.1 of a platform that has the tool installed."""
    site = Path(__file__).with_name("openedx_site.py")
    with subprocess.Popen([_python(), "-I", site, tool_url], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


def _python():
    python, uv = _ENVIRONMENT / "bin/python", [sys.executable, "-m", "uv", "--quiet"]
    _ENVIRONMENT.parent.mkdir(exist_ok=True)
    with FileLock(f"{_ENVIRONMENT}.lock"):
        if not (_ENVIRONMENT / "installed").exists():
            subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, _ENVIRONMENT], check=True)
            subprocess.run([*uv, "pip", "install", "--python", python, _PACKAGE, "pyjwt[crypto]"], check=True)
            (_ENVIRONMENT / "installed").touch()
    return python

"""The files that browsers fetch."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

from askbook.widget.assets import asset
from tests.widget.stage import skip_unless_in_ci

BUILDER = Path(__file__).parents[2] / "tools/widget"


def test_the_committed_scripts_are_built_from_the_current_source(tmp_path):
    if not shutil.which("npm"):
        skip_unless_in_ci("building the widget needs npm")
    subprocess.run(["npm", "run", "build", "--", tmp_path], cwd=BUILDER, check=True)
    stale = [name for name in ("widget.js", "study.js") if asset(name).body != (tmp_path / name).read_bytes()]
    assert not stale, "Run `make widget`, and commit the result."


def test_the_first_load_is_under_35_kb_gzipped():
    assert len(gzip.compress(asset("widget.js").body)) < 35_000


def test_every_font_that_math_names_is_served_and_no_other_file():
    fonts = re.findall(r"src:url\(([^)]+)\)", asset("math.js").body.decode())
    assert {asset(font).body[:4] for font in fonts} == {b"wOF2"}
    for name in ("", "assets.py", "LICENSE", "src/main.js", f"../katex/{fonts[0]}", "*.woff2", "\0"):
        assert asset(name) is None

"""Joins the widget's modules into one script, so that nothing needs Node.

It knows the three forms that the source uses: `import { a, b } from "./file.js";`, `import name from "./file.css";`
(the sheet, as a string) and `export` before a `const` or a function. Each module keeps its own scope.
"""

import json
import re
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}|\w+) from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|(?:async )?function) (\w+))", re.MULTILINE)


def bundle(entry: Path) -> str:
    modules: dict[Path, str] = {}
    _add(entry.resolve(), modules)
    return '(() => {\n"use strict";\n' + "".join(modules.values()) + "})();\n"


def _add(path: Path, modules: dict[Path, str]) -> str:
    """Add a file after those that it imports, and return the variable that holds it."""
    variable = "$" + re.sub(r"\W", "_", path.name)
    if path not in modules:
        source = path.read_text("utf-8")
        value = json.dumps(_compact_css(source)) if path.suffix == ".css" else _module(source, path.parent, modules)
        modules[path] = f"const {variable} = {value};\n"
    return variable


def _module(source: str, folder: Path, modules: dict[Path, str]) -> str:
    source = _IMPORT.sub(lambda found: f"const {found[1]} = {_add((folder / found[2]).resolve(), modules)};\n", source)
    exported = ", ".join(name for _, name in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", source)
    return f"(() => {{\n{body}return {{ {exported} }};\n}})()"


def _compact_css(source: str) -> str:
    return " ".join(re.sub(r"/\*.*?\*/", "", source, flags=re.DOTALL).split())

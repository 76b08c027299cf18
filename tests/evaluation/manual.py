"""A tiny book with a question file, and ways to publish it and run commands on it."""

import json
from types import SimpleNamespace

from click.testing import CliRunner

from askbook.cli.common import json_text
from askbook.cli.main import main
from askbook.evaluation.gate import check_edition
from askbook.publishing.pipeline import publish

FUSE = "What is the rating of the wrist fuse?"
GREASE = "Which grease does the gearbox need?"
BREAD = "How do I bake sourdough bread?"

PAGES = {
    "1-power.md": "# Chapter 1: Power\n\n## 1.1 Fuses\n\nThe rating of the wrist fuse is 3 amperes.\n\n"
    "## 1.2 Battery\n\nThe battery charges in two hours.\n",
    "2-gears.md": "# Chapter 2: Gears\n\n## 2.1 Grease\n\nThe gearbox needs lithium grease.\n",
    "3-paint.md": "# Chapter 3: Paint\n\n## 3.1 Colour\n\nThe shell is painted orange.\n",
}
QUESTIONS = f"""\
- question: {FUSE}
  contains: 3 amperes
  pages: 1-power.md
  reference: The rating of the wrist fuse is 3 amperes.
- question: {GREASE}
  contains: lithium
- question: {BREAD}
  out_of_scope: true
"""


def write_manual(folder, questions=QUESTIONS):
    folder.mkdir(exist_ok=True)
    for name, text in {**PAGES, "askbook-questions.yaml": questions}.items():
        (folder / name).write_text(text)
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def publish_manual(folder, ports, **options):
    return publish(folder, ports, base_url="https://book.example/", gate=check_edition, **options)


def askbook(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def printed(printout):
    """What --json would print, with its fields as attributes."""
    return json.loads(json_text(printout.fields), object_hook=lambda fields: SimpleNamespace(**fields))

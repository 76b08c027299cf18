"""What an author and a reader do to a stack."""

import json
import threading
from contextlib import contextmanager
from unittest.mock import patch

from click.testing import CliRunner

from askbook.cli.main import main
from tests.aws.books import zipped

QUESTION = "What is the wrist fuse rated?"


class Author:
    def __init__(self, stack):
        self.stack = stack

    def command(self, *arguments):
        return CliRunner().invoke(main, [*map(str, arguments), "--stack", self.stack.template.stack])

    def status(self):
        result = self.command("status", "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def copy(self, files, key="uploads/book.zip"):
        """`aws s3 cp`, and the execution that it leads to."""
        self.stack.upload(key, zipped(files))
        return self.stack.settle()

    def ask(self, question=QUESTION, **fields):
        reply = self.stack.request("POST", "/ask", {"question": question, **fields})
        assert reply["statusCode"] == 200, reply
        return json.loads(reply["body"])

    def states(self, execution):
        history = self.stack.history(execution)
        return [event["stateEnteredEventDetails"]["name"] for event in history if "stateEnteredEventDetails" in event]


@contextmanager
def holding(function, when=lambda event: True):
    """Keep calls to the function waiting, or those that `when` picks. The yielded event is set when one arrives."""
    arrived, released, invoke = threading.Event(), threading.Event(), function.invoke

    def hold(event):
        if when(event):
            arrived.set()
            released.wait()
        return invoke(event)

    with patch.object(function, "invoke", hold):
        try:
            yield arrived
        finally:
            released.set()


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder

"""Figures and scans through the stack, under its roles."""

import base64

from tests.aws.books import book
from tests.figures.support import RED, colour_of, png, write
from tests.reading.formats.pdf.pdfs import pdf, picture


def test_an_uploaded_figure_is_served_and_a_scan_is_transcribed(stack, author, tmp_path):
    wrist = "# Wrist\n\n![The wrist fuse is rated 3 A.](fuse.png)"
    files = {"wrist.md": wrist, "fuse.png": png(RED), "reading.pdf": pdf([[picture(0, 0, 612, 792, "00ff", 2)]])}
    stack.gemini.script.append("A flyball governor closes the throttle.")
    result = author.command("publish", write(tmp_path / "book", book("3 A") | files))
    assert result.exit_code == 0, result.output
    path = author.ask()["citations"][0]["figure"]["url"].partition("?")[0]
    assert colour_of(base64.b64decode(stack.request("GET", path)["body"])) == RED
    [cited] = author.ask("What does a flyball governor close?")["citations"]
    assert (cited["quote"], cited["transcribed"]) == ("A flyball governor closes the throttle.", True)

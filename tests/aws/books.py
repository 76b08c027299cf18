"""Small books to publish."""

import io
import json
from contextlib import contextmanager
from zipfile import ZipFile

from docx import Document
from pptx import Presentation

from tests.crawling.support import FakeSite, html, sitemap


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return data.getvalue()


def book(fuse, pages=3):
    """Only the first page speaks of the fuse."""
    others = {
        f"{n}.md": f"# Joint {n}\n\nJoint {n} turns through {n + 90} degrees.\n".encode() for n in range(1, pages)
    }
    return {"wrist.md": f"# Wrist\n\nThe wrist fuse is rated {fuse}.\n".encode(), **others}


@contextmanager
def site(fuse="4 A", pages=3):
    """With the text of `book`, so that either may replace the other without --force."""
    with FakeSite() as served:
        served.pages = {
            f"/{n}/": html(f"Joint {n}", text=f"Joint {n} turns through {n + 90} degrees.") for n in range(1, pages)
        }
        served.pages["/"] = html("Wrist", text=f"The wrist fuse is rated {fuse}.")
        served.pages["/sitemap.xml"] = sitemap(*(served.url + path for path in served.pages))
        yield f"{served.url}/"


def pdf(sentence):
    text = f"BT /F1 12 Tf 72 700 Td ({sentence}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources <</Font <</F1 5 0 R>> >> >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def epub(sentence):
    container = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>'
    )
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
        '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="one"/></spine></package>'
    )
    chapter = html("Knee", text=sentence)
    return zipped({"META-INF/container.xml": container, "book.opf": package, "one.xhtml": chapter})


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def docx(sentence):
    document = Document()
    document.add_heading("Thumb", 1)
    document.add_paragraph(sentence)
    return saved(document)


def pptx(sentence):
    deck = Presentation()
    title, body = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
    title.text, body.text = "Heel", sentence
    return saved(deck)


_CELL = {"cell_type": "markdown", "metadata": {}, "source": "# Hip\n\nThe hip fuse is rated 9 A."}
_NECK = "The neck fuse, sold by Sécurité, is rated 2 A."

FORMATS = {
    "wrist.md": "---\ntitle: Wrist\n---\nThe wrist fuse is rated 3 A.\n",
    "elbow.mdx": "# Elbow\n\n<Tabs>\n\nThe elbow fuse is rated 5 A.\n\n</Tabs>\n",
    "neck.html": html("Neck", head='<meta charset="windows-1252">', text=_NECK).encode("cp1252"),
    "hip.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": [_CELL]}),
    "knee.epub": epub("The knee fuse is rated 8 A."),
    "ankle.pdf": pdf("The ankle fuse is rated 6 A, and it sits behind the cover of the left foot."),
    "thumb.docx": docx("The thumb fuse is rated 4 A."),
    "heel.pptx": pptx("The heel fuse is rated 7 A."),
    "jaw.vtt": "WEBVTT\n\n00:00:01.000 --> 00:00:04.000\nThe jaw fuse is rated 10 A.\n",
    "toe.txt": "The toe fuse is rated 1 A.\n",
}

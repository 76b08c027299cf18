"""Each format's pictures, and the words that they go with."""

import io
import json
import struct
import zlib

import docx
import pptx
import pytest
from PIL import Image, PngImagePlugin
from pptx.util import Inches

from askbook.errors import SourceError
from askbook.models.figures import Origin
from askbook.reading.figures.placing import without_logos
from askbook.reading.figures.reducing import MOST_PIXELS, reduce_picture
from tests.figures.support import BLACK, BLUE, GREEN, RED, WHITE, Read, colour_of, encoded, opened, png, saved
from tests.reading.books import zipped
from tests.reading.formats.office.files import saved as saved_office
from tests.reading.formats.pdf.pdfs import circle, line, lines, pdf, picture

BEFORE, AFTER, CAPTION = "A cam lifts the valve.", "The spring shuts it.", "Figure 2.1: A cam in section."
PICTURES = {"img/a.png": png(RED), "img/b.png": png(BLUE), "static/img/c.png": png(GREEN)}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 200">{}</svg>'
RED_BOX = '<rect width="300" height="200" fill="red"/>'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("![](../img/a.png)", [(BEFORE, RED)]),
        ("![An oval cam](../img/a.png)", [("An oval cam", RED)]),
        ('![An oval cam](../img/a.png "It turns.")', [("It turns.", RED)]),
        ('![](../img/a.png "It turns."){: data-title="The cam"}', [("The cam", RED)]),
        (f"![An oval cam](../img/a.png)\n\n{CAPTION}", [(CAPTION, RED)]),
        (
            "Fig. 1. Cam\n\n![](../img/a.png)\n\nFig. 2. Rod\n\n![](../img/b.png)",
            [("Fig. 1. Cam", RED), ("Fig. 2. Rod", BLUE)],
        ),
        (
            "![](../img/a.png)\n\nFig. 1. Cam\n\n![](../img/b.png)\n\nFig. 2. Rod",
            [("Fig. 1. Cam", RED), ("Fig. 2. Rod", BLUE)],
        ),
        ("![](../img/a.png)\n\nFigure 2.1 shows it.", [(BEFORE, RED)]),
        (
            '<figure><img src="../img/a.png" alt="Oval part"><figcaption>The cam</figcaption></figure>',
            [("The cam", RED)],
        ),
        ("## Springs\n\n![](/course/img/c.png)", [(AFTER, GREEN)]),
        ("- Fit it.\n\n  ![](../img/a.png)\n- Oil it.", [("- Fit it.\n- Oil it.", RED)]),
        (
            "| Part | View |\n|---|---|\n| Cam | ![](../img/a.png) |",
            [("| Part | View |\n| --- | --- |\n| Cam |  |", RED)],
        ),
        ("<details><summary>Solution</summary>\n\n![](../img/a.png)\n\n</details>", [(f"Solution\n{AFTER}", RED)]),
        ("```{figure} ../img/a.png\n:name: cam\n\nThe cam\n```", [("The cam", RED)]),
        (f"![](data:image/png;base64,{encoded(png(BLUE) + bytes(2000))})", [(BEFORE, BLUE)]),
        (SVG.format(f"\n{RED_BOX}" * 3), [(BEFORE, RED)]),
        ('<img src="../img/a.png" width="24"> ![Our logo](../img/b.png)', []),
        ('<div hidden><img src="../img/a.png"></div>\n\n<p class="askbook-ignore"><img src="../img/b.png"></p>', []),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_figure_goes_with_its_caption_or_the_text_beside_it(markup, expected):
    assert Read({"ch/cams.md": f"# Cams\n\n{BEFORE}\n\n{markup}\n\n{AFTER}", **PICTURES}).figures == expected


def test_mdx_may_import_a_picture():
    page = f"import cam from './img/b.png'\n\n# Cams\n\n{BEFORE}\n\n<img src={{require('./img/a.png').default}} />"
    read = Read({"cams.mdx": f"{page}\n\n{AFTER}\n\n<img src={{cam}} />", **PICTURES})
    assert read.figures == [(BEFORE, RED), (AFTER, BLUE)]


def test_a_notebook_keeps_its_plots_and_attachments_but_not_a_removed_output():
    def plot(colour, *tags):
        output = {"data": {"image/png": encoded(png(colour)) + "\n", "text/plain": "<Figure size 640x480>"}}
        return {"cell_type": "code", "source": "plot()", "outputs": [output], "metadata": {"tags": tags}}

    attached = {"a.png": {"image/png": encoded(png(GREEN))}}
    text = {"cell_type": "markdown", "source": f"# Cams\n\n{BEFORE}\n\n![](attachment:a.png)", "attachments": attached}
    read = Read({"cams.ipynb": json.dumps({"cells": [text, plot(RED), plot(BLUE, "remove-output")]}, indent=1)})
    assert read.figures == [(BEFORE, GREEN), ("```\nplot()\n```", RED)]


def test_an_epub_has_its_pictures_inside():
    package = '<package><item id="c" href="text/c.xhtml"/><itemref idref="c"/></package>'
    chapter = f'<h1>Cams</h1><p>{BEFORE}</p><img src="../img/a.png"/>'
    epub = zipped({"book/content.opf": package, "book/text/c.xhtml": chapter, "book/img/a.png": png(RED)})
    assert Read({"cams.epub": epub}).figures == [(BEFORE, RED)]


def test_word_keeps_pictures_in_text_and_tables_but_not_icons():
    document = docx.Document()
    document.add_paragraph(BEFORE).add_run().add_picture(io.BytesIO(png(GREEN)), width=Inches(0.2))
    document.add_picture(io.BytesIO(png(RED)))
    document.add_paragraph(CAPTION)
    table = document.add_table(2, 2)
    table.cell(0, 0).text = "Part"
    table.cell(1, 1).paragraphs[0].add_run().add_picture(io.BytesIO(png(BLUE)))
    figures = Read({"cams.docx": saved_office(document)}).figures
    assert [(text[:6], colour) for text, colour in figures] == [("Figure", RED), ("| Part", BLUE)]


def test_a_slide_gives_only_what_its_audience_sees_of_a_picture_and_no_logo():
    thirds = Image.new("RGB", (300, 200), RED)
    thirds.paste(GREEN, (100, 0, 200, 200))
    thirds.paste(BLUE, (200, 0, 300, 200))
    deck = pptx.Presentation()
    for title in ("Belts", "Gears", "Cams"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
        slide.shapes.add_picture(io.BytesIO(png(BLACK)), Inches(8), Inches(6), Inches(1))
    slide.shapes.add_picture(io.BytesIO(saved(thirds)), Inches(1), Inches(2), Inches(4), Inches(4)).crop_right = 0.34
    slide.shapes.add_shape(1, Inches(2.9), Inches(2), Inches(2.1), Inches(4))
    read = Read({"cams.pptx": saved_office(deck)})
    [figure] = [figure for block in without_logos(read.book.pages)[0].blocks for figure in block.figures]
    assert {colour for _, colour in opened(read.stored[figure.name]).getcolors()} == {RED, WHITE}


@pytest.mark.parametrize("keys", ["", "/CropBox [20 20 600 780]"])
def test_a_pdf_gives_its_pictures_and_drawn_diagrams(keys):
    prose = ["The follower rides on the cam and opens the valve once a turn."] * 2
    drawn = [circle(200, 420, 30), circle(250, 420, 30), line("The two wheels above turn at the same speed.", 490)]
    page = [
        *lines(prose, 100),
        picture(150, 150, 200, 100, "000000ff", 4),
        line(CAPTION, 270),
        *lines(prose, 340),
        *drawn,
    ]
    read = Read({"cams.pdf": pdf([page], page_keys=keys)})
    assert [text[:12] for text, _ in read.figures] == [CAPTION[:12], prose[0][:12]]
    assert read.figures[0][1] == BLACK
    # The picture is 200 by 100 points and the two wheels 110 by 78, each with a margin of 3.
    assert sorted(round(image.width / image.height, 1) for image in map(opened, read.stored.values())) == [1.4, 1.9]


def bomb(side):
    """A small PNG that claims to be `side` pixels each way."""
    data = png()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_pictures_that_cannot_be_kept_are_named_and_the_page_is_read():
    bad = {
        "cut.png": png()[:100],
        "big.png": bomb(9000),
        "bomb.png": bomb(60_000),
        "x.svg": "<svg <",
        "key/a.png": png(),
    }
    links = [*bad, "gone.png", "../../etc/a.png", "https://elsewhere.example/a.png"]
    page = f"# Cams\n\n{BEFORE}\n\n" + "\n\n".join(f"![]({link})" for link in links)
    read = Read({"cams.md": page, **bad}, exclude=("key/",))
    assert (read.stored, read.blocks[1].text) == ({}, BEFORE)
    assert {where: what.partition(" (")[0] for where, what in read.left_out.items()} == {
        "cut.png": "picture that is damaged or of an unknown format",
        "big.png, bomb.png": "picture too large to read",
        "x.svg": "SVG that cannot be drawn",
        "key/a.png": "picture that `exclude` names",
        "gone.png, ../../etc/a.png": "picture that is missing",
        "https://elsewhere.example/a.png": "picture on another site",
    }


@pytest.mark.parametrize(
    ("image", "kind", "colour"),
    [
        (Image.new("CMYK", (300, 200), (0, 255, 255, 0)), "JPEG", RED),
        (Image.new("RGBA", (300, 200), (0, 0, 0, 0)), "PNG", WHITE),
        (Image.new("I;16", (300, 200), 9000), "PNG", BLACK),
        (Image.new("RGB", (300, 200), BLUE), "GIF", BLUE),
        (Image.new("RGB", (300, 200), BLUE), "WEBP", BLUE),
    ],
)
def test_a_picture_keeps_its_colour_whatever_its_form(image, kind, colour):
    assert colour_of(reduce_picture(saved(image, kind), Origin(), 400)) == colour


def test_a_large_photo_is_shrunk_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "A. Student"})
    photo = saved(Image.new("RGB", (6000, 3000), RED), "JPEG", exif=exif, comment="A. Student")
    reduced = reduce_picture(photo, Origin(), 100)
    width, height = opened(reduced).size
    assert (height == 2 * width, width * height <= MOST_PIXELS, b"Student" in reduced) == (True, True, False)
    with pytest.raises(SourceError, match="too large"):
        reduce_picture(saved(Image.new("L", (6000, 3000)), "JPEG", progressive=True), Origin(), 100)


def test_a_small_png_loses_its_text_and_whatever_follows_its_end():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", "The answer is 4.")
    reduced = reduce_picture(saved(Image.new("RGB", (300, 200), BLUE), pnginfo=notes) + b"answer", Origin(), 400)
    assert (colour_of(reduced), b"answer" in reduced) == (BLUE, False)


def test_an_svg_becomes_a_png_with_its_lettering_and_no_other_file(tmp_path):
    (tmp_path / "private.png").write_bytes(png(BLUE))
    linked = f'<image href="{tmp_path}/private.png" width="300" height="200"/>'
    svg = SVG.format(f'<script>alert(1)</script>{linked}<text y="99" font-size="90" font-family="Odd">Cam</text>')
    reduced = reduce_picture(svg.encode(), Origin(), 400)
    colours = {colour for _, colour in opened(reduced).getcolors()}
    assert (reduced[1:4], BLACK in colours, BLUE in colours) == (b"PNG", True, False)

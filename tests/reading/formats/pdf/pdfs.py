"""Writes small PDFs."""

import tempfile

from askbook.reading.formats.pdf.extraction import extract
from askbook.reading.formats.pdf.page import page_of
from askbook.reading.plan import SourceFile

FONTS = {"serif": "Times-Roman", "mono": "Courier", "bold": "Times-Bold", "italic": "Times-Italic"}


def line(text, y, size=10, x=72, font="serif"):
    """`y` is from the top of a page 792 points high."""
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({escaped}) Tj ET"


def scripted(y, *pieces, x=72):
    """One line of pieces that follow each other. One that starts with ^ or _ is small, and raised or lowered."""
    styles = {"^": "/serif 7 Tf 4 Ts", "_": "/serif 7 Tf -2 Ts"}
    shown = (f"{styles.get(text[0], '/serif 10 Tf 0 Ts')} ({text.lstrip('^_')}) Tj" for text in pieces)
    return f"q BT {x} {792 - y} Td {' '.join(shown)} ET Q"


def rule(left, top, right, bottom):
    return f"0.4 w {left} {792 - top} m {right} {792 - bottom} l S"


def circle(x, y, radius=9):
    """Near enough: two curves."""
    left, right, middle, bulge = x - radius, x + radius, 792 - y, 1.3 * radius
    upper = f"{left} {middle + bulge} {right} {middle + bulge} {right} {middle} c"
    lower = f"{right} {middle - bulge} {left} {middle - bulge} {left} {middle} c"
    return f"0.4 w {left} {middle} m {upper} {lower} S"


def shade(left, top, width, height):
    return f"q 0.7 g {left} {792 - top - height} {width} {height} re f Q"


def lines(texts, y, **style):
    return [line(text, y + 12 * index, **style) for index, text in enumerate(texts)]


PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def picture(left, top, width, height, greys="80", across=1):
    """`greys` are the pixels in hexadecimal, in rows of `across`."""
    image = f"BI /W {across} /H {len(greys) // 2 // across} /BPC 8 /CS /G /F /AHx ID {greys}> EI"
    return f"q {width} 0 0 {height} {left} {792 - top - height} cm {image} Q"


def styled(operators, *drawn):
    return f"q {operators} {' '.join(drawn)} Q"


def foreign(glyphs, y, x=72):
    """Glyphs from left to right, each 6 points wide, in a font that maps them to `FOREIGN` but draws Latin letters."""
    codes = "".join(f"{65 + FOREIGN.index(glyph) if glyph in FOREIGN else ord(glyph):02x}" for glyph in glyphs)
    return f"BT /foreign 10 Tf {x} {792 - y} Td <{codes}> Tj ET"


FOREIGN = [*"שלוםעבריתسمكب水は流れる弁", "لا", "لم"]
_TO_UNICODE = " ".join(f"<{65 + n:02x}> <{glyph.encode('utf-16-be').hex()}>" for n, glyph in enumerate(FOREIGN))


def pdf(pages, outline=(), filters="", title="", page_keys=""):
    """`pages` are lists of lines, and `outline` pairs a title with a page number."""
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >>"
        for name, base in FONTS.items()
    )
    first_mark = 4 + 2 * len(pages)
    layer = first_mark + len(outline)
    widths = f"/FirstChar 32 /LastChar 126 /Widths [300 {'600 ' * 94}]"
    fonts += f" /foreign << /Type /Font /Subtype /Type1 /BaseFont /Helvetica {widths} /ToUnicode {layer + 1} 0 R >>"
    states = f"/Properties << /Off {layer} 0 R >> /ExtGState << /Clear << /ca 0 >> >>"
    layers = f"/OCProperties << /OCGs [{layer} 0 R] /D << /OFF [{layer} 0 R] >> >>"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R {layers} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(f'{4 + 2 * n} 0 R' for n in range(len(pages)))}] >>",
        f"<< /First {first_mark} 0 R >>" if outline else "<< >>",
    ]
    for stream in map("\n".join, pages):
        resources = f"/MediaBox [0 0 612 792] /Resources << /Font << {fonts} >> {states} >> {page_keys}"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} {filters} >>\nstream\n{stream}\nendstream")
    for index, (heading, page) in enumerate(outline, 1):
        following = f"/Next {first_mark + index} 0 R" if index < len(outline) else ""
        objects.append(f"<< /Title ({heading}) /Parent 3 0 R {following} /Dest [{2 + 2 * page} 0 R /Fit] >>")
    cmap = f"begincmap {len(FOREIGN)} beginbfchar {_TO_UNICODE} endbfchar endcmap"
    objects += ["<< /Type /OCG /Name (Key) >>", f"<< /Length {len(cmap)} >>\nstream\n{cmap}\nendstream"]
    objects.append(f"<< /Title ({title}) >>")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R /Info {size - 1} 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("cp1252")


def cells(rows, x=100, width=80):
    return [
        line(text, 100 + 16 * r, x=x + width * c) for r, row in enumerate(rows) for c, text in enumerate(row) if text
    ]


def grid(rows, columns, x=95, y=89, width=80):
    across = [rule(x, y + 16 * r, x + width * columns, y + 16 * r) for r in range(rows + 1)]
    return across + [rule(x + width * c, y, x + width * c, y + 16 * rows) for c in range(columns + 1)]


def parsed(pages, outline=(), **options):
    """The page that such a PDF gives, read in this process, since starting another is slow."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(pdf(pages, outline, **options))
        file.flush()
        return page_of(extract(file.name, max_pages=100), SourceFile(path="a.pdf", format="pdf", source="a.pdf"))


def texts_of(*drawn):
    """The blocks of one page."""
    return [block.text for block in parsed([drawn]).blocks[1:]]


def left_out(page):
    return {part.what: (part.count, part.where) for part in page.left_out}

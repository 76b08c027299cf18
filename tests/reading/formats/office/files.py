"""Writes small Word and PowerPoint files."""

import io
import tempfile
import zipfile

import docx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from tests.reading.books import zipped

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="{OFFICE}/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main"'
)


def elements(xml):
    return list(parse_xml(f"<root {NAMESPACES}>{xml}</root>"))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, style="", properties=""):
    """`content` is XML or plain text."""
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{named}{properties}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def field(code, result="", data=""):
    def mark(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    shown = mark("separate") + run(result) if result else ""
    return f"{mark('begin', data)}<w:r><w:instrText>{code}</w:instrText></w:r>{shown}{mark('end')}"


def rewritten(data, change):
    """The same zip, with `change` applied to the bytes of each part."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped({name: change(archive.read(name)) for name in archive.namelist()})


def counts(content):
    return {item.what: item.count for item in content.left_out}


def word(body, numbering="", footnotes="", diagram=""):
    document = docx.Document()
    document.element.body[:0] = elements(body)
    document.part.numbering_part.element.extend(elements(numbering))
    if footnotes:
        xml = f"<w:footnotes {NAMESPACES}>{footnotes}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), "application/xml", xml, document.part.package)
        document.part.relate_to(part, f"{OFFICE}/relationships/footnotes")
    if diagram:
        part = Part(PackURI("/word/diagrams/data1.xml"), "application/xml", diagram.encode(), document.part.package)
        document.part.rels.add_relationship(f"{OFFICE}/relationships/diagramData", part, "diagram")
    return saved(document)


def content_of(parse, data):
    """Parses in this process, since starting another is slow."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return parse(file.name)

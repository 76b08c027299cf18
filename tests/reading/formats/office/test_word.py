import re

import pytest

from askbook.reading.formats.office.word import word_content
from tests.reading.books import failures, read, texts, zipped
from tests.reading.formats.office.files import (
    NAMESPACES,
    content_of,
    counts,
    field,
    math,
    paragraph,
    rewritten,
    run,
    word,
)

RAISED, LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
MONO = '<w:rFonts w:ascii="Consolas"/>'
POWER = f"<m:oMath><m:sSup><m:e>{math('x')}</m:e><m:sup>{math('2')}</m:sup></m:sSup></m:oMath>"


def blocks(body, **parts):
    return content_of(word_content, word(body, **parts)).blocks


def texts_of(body, **parts):
    return [block.text for block in blocks(body, **parts)]


def numbered(list_id, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def definition(list_id, *levels):
    rules = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate(levels)
    )
    return (
        f'<w:abstractNum w:abstractNumId="{list_id}">{rules}</w:abstractNum>'
        f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{list_id}"/></w:num>'
    )


def table(*rows):
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"

    cells = ("".join(cell(*item) if isinstance(item, tuple) else cell(item) for item in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def test_a_word_file_is_a_page_with_its_headings_and_names_the_formulas_that_it_lost():
    old_formula = '<w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>'
    body = paragraph("Arms", "Title") + paragraph("Joints", "Heading1") + paragraph(run("Torque is ") + old_formula)
    book = read({"week 1.docx": word(body)}, "https://b.example")
    [page] = book.pages
    assert (page.title, page.url) == ("Arms", "https://b.example/week%201.docx")
    assert texts(page) == ["Joints", "Torque is [formula not readable]"]
    assert [block.level for block in page.blocks] == [1, 2, 0]
    assert counts(book) == {"unreadable formula": 1}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("Up to 2") + run("3", RAISED) + run("1", RAISED) + run(" values"), "Up to 2³¹ values"),
        (run("H") + run("2", LOWERED) + run("O"), "H₂O"),
        (run("Call ") + run("move()", MONO) + run(" once"), "Call `move()` once"),
        (run("The area is ") + POWER + run("."), "The area is $x^{2}$."),
        (f"<m:oMathPara>{POWER}</m:oMathPara>", "$$\nx^{2}\n$$"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (run("x ") + '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>' + run(" 1"), "x ≤ 1"),
        (run("Run $(CC) -o=$(OUT)"), r"Run \$(CC) -o=\$(OUT)"),
        (run("Shown") + run(" answer", "<w:vanish/>") + run(" wrong", "<w:strike/>"), "Shown"),
        (
            f"<w:del>{run('Old')}</w:del><w:ins>{run('New')}</w:ins><w:hyperlink>{run(' link')}</w:hyperlink>",
            "New link",
        ),
    ],
)
def test_what_a_line_shows_is_kept(content, expected):
    assert texts_of(paragraph(content)) == [expected]


def test_lists_keep_their_depth_and_count_on_after_a_paragraph():
    items = [("Lift", 0), ("Slowly", 1), ("Turn", 0)]
    body = "".join(paragraph(text, properties=numbered(70, depth)) for text, depth in items)
    body += paragraph("Then rest.") + paragraph("Drop", properties=numbered(70)) + paragraph("Oil", "ListBullet")
    numbering = definition(70, ("decimal", "%1."), ("lowerLetter", "(%2)"))
    assert texts_of(body, numbering=numbering) == ["1. Lift\n  - (a) Slowly\n2. Turn", "Then rest.", "3. Drop\n- Oil"]


def test_a_list_that_restarts_counts_from_its_own_start():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = definition(70, ("upperRoman", "%1."))
    numbering += f'<w:num w:numId="71"><w:abstractNumId w:val="70"/>{restart}</w:num>'
    body = "".join(paragraph("Go", properties=numbered(list_id)) for list_id in (70, 70, 71, 71))
    assert texts_of(body, numbering=numbering) == ["- I. Go\n- II. Go\n- I. Go\n- II. Go"]


def test_headings_have_the_numbers_that_word_prints():
    depths = {"Arms": 0, "Joints": 1, "Legs": 0, "Knees": 1}
    body = "".join(paragraph(text, f"Heading{depth + 1}", numbered(70, depth)) for text, depth in depths.items())
    found = blocks(body, numbering=definition(70, ("decimal", "Chapter %1"), ("decimal", "%1.%2")))
    assert [block.text for block in found] == ["Chapter 1 Arms", "1.1 Joints", "Chapter 2 Legs", "2.1 Knees"]
    assert [block.level for block in found] == [2, 3, 2, 3]


def test_bold_lines_are_headings_only_where_there_are_no_others():
    body = paragraph(run("Joints", "<w:b/>")) + paragraph("They turn.")
    assert [block.level for block in blocks(body)] == [2, 0]
    assert [block.level for block in blocks(paragraph("Arms", "Heading1") + body)] == [2, 0, 0]


def test_merged_and_empty_cells_keep_their_columns():
    merged, rest = ("Leg", '<w:vMerge w:val="restart"/>'), ("", "<w:vMerge/>")
    body = table(["Part", ("Limits", '<w:gridSpan w:val="2"/>')], [merged, "", "20"], [rest, "35", "40"])
    assert texts_of(body) == ["| Part | Limits |  |\n| --- | --- | --- |\n| Leg |  | 20 |\n| Leg | 35 | 40 |"]
    assert texts_of(table(["A box of text."])) == ["A box of text."]


def test_lines_in_a_code_font_are_one_listing():
    lines = paragraph(run("if a:", MONO)) + paragraph("<w:x/>", properties=f"<w:rPr>{MONO}</w:rPr>")
    assert texts_of(lines + paragraph(run("    b()", MONO))) == ["```\nif a:\n\n    b()\n```"]


def test_a_text_box_is_read_once_and_the_contents_not_at_all():
    box = f"<w:txbxContent>{paragraph('Mind the gap.')}</w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    kind = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj>'
    contents = f"<w:sdt><w:sdtPr>{kind}</w:sdtPr><w:sdtContent>{paragraph('Arms 3')}</w:sdtContent></w:sdt>"
    assert texts_of(contents + paragraph(f"{run('Walk.')}<w:r>{both}</w:r>")) == ["Walk.", "Mind the gap."]


def test_a_footnote_ends_its_section_and_its_mark_is_no_exponent():
    mark = f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="7"/></w:r>'
    body = paragraph(run("It lifts 10") + mark) + paragraph("It rests.") + paragraph("Legs", "Heading1")
    found = blocks(body, footnotes=f'<w:footnote w:id="7">{paragraph("In kilograms.")}</w:footnote>')
    assert [block.text for block in found] == ["It lifts 10 ¹", "It rests.", "[1] In kilograms.", "Legs"]
    assert found[2].footnote


@pytest.mark.parametrize(
    ("data", "limits", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(100), {}, "has a password"),
        (b"not a zip", {}, "damaged"),
        (zipped({"a.txt": "text"}), {}, "not a Word file"),
        (zipped({"word/document.xml": " " * (2 << 20)}), {"max_zip_mb": 1}, "over the limit of 1 MiB"),
        (zipped({"a.xml": "", "b.xml": ""}), {"max_zip_entries": 1}, "over the limit of 1."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_fails_by_name(data, limits, cause):
    assert cause in failures(read({"a.docx": data}, **limits))["a.docx"]


def test_a_small_file_that_needs_too_much_memory_fails_by_name():
    data = rewritten(word(""), lambda part: part.replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * 2_000_000))
    assert "over 100 MiB of memory" in failures(read({"a.docx": data}, max_parser_mb=100))["a.docx"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (field(r"EQ \f(a+1,\r(3,b))"), r"$\frac{a+1}{\sqrt[3]{b}}$"),
        (field(r"eq \f(1,5;2)"), r"$\frac{1,5}{2}$"),
        (field(r"EQ x\s\up4(2) + \i\su(1,n,k)"), r"$x^{2} + \sum_{1}^{n} k$"),
        (field(r"EQ \b\bc\[(\a\co2(1,2,3,4))"), r"$\left[\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}\right]$"),
        (field(r'EQ \* jc2 \* "Font:MS Mincho" \* hps10 \o\ad(\s\up 9(みず),水)'), "水"),
        (field(r"EQ \f(1)"), "[formula not readable]"),
        (field(r'SYMBOL 97 \f "Symbol" \s 12'), "α"),
        (r'<w:fldSimple w:instr="SYMBOL 0xFC \f Wingdings"/>', "✓"),
        (field("FORMCHECKBOX", data='<w:ffData><w:checkBox><w:default w:val="1"/></w:checkBox></w:ffData>'), "☒"),
        (
            field(
                "FORMDROPDOWN",
                data='<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="May"/>'
                '<w:listEntry w:val="June"/></w:ddList></w:ffData>',
            ),
            "June",
        ),
        (field("MACROBUTTON Go Press here"), "Press here"),
        (field("REF _Ref1", "Table 2") + field('XE "tables"'), "Table 2"),
        (run("R", '<w:rFonts w:ascii="Wingdings 2"/>') + run(" Done"), "☑ Done"),
    ],
)
def test_fields_and_symbols_read_as_word_draws_them(content, expected):
    assert texts_of(paragraph(content)) == [expected]


@pytest.mark.parametrize(
    ("style", "count", "label"),
    [
        ("russianUpper", 3, "В"),
        ("japaneseCounting", 21, "二十一"),
        ("decimalZero", 7, "07"),
        ("ordinal", 22, "22nd"),
        ("cardinalText", 2, "Two"),
        ("hebrew1", 15, "טו"),
        ("decimalEnclosedCircle", 4, "④"),
        ("thaiNumbers", 12, "๑๒"),
        ("lowerLetter", 28, "bb"),
    ],
)
def test_a_heading_is_numbered_in_its_own_style(style, count, label):
    numbering = definition(70, (style, "%1")).replace('start w:val="1"', f'start w:val="{count}"')
    assert texts_of(paragraph("Go", "Heading1", numbered(70)), numbering=numbering) == [f"{label} Go"]


def test_white_text_is_read_only_on_a_dark_ground():
    white, dark = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="102040"/>'
    body = paragraph(run("Solve it.") + run(" It is 9.", white)) + table([(run("Header", white), dark)])
    content = content_of(word_content, word(body))
    assert [block.text for block in content.blocks] == ["Solve it.", "Header"]
    assert counts(content) == {"invisible word": 3}


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    body = paragraph("The lab is ", properties="<w:rPr><w:del/></w:rPr>") + paragraph("on Friday.")
    assert texts_of(body) == ["The lab is on Friday."]


def test_a_table_in_a_cell_stays_in_its_row():
    body = table(["Day", "Rooms"], ["Monday", "INNER"]).replace(paragraph("INNER"), table(["A", "9"], ["B", "10"]))
    assert texts_of(body) == ["| Day | Rooms |\n| --- | --- |\n| Monday | A, 9; B, 10 |"]


def test_what_cannot_be_read_is_counted():
    unknown = '<w:r><w:sym w:font="Own Signs" w:char="F041"/><w:object><o:OLEObject ProgID="Visio"/></w:object></w:r>'
    body = paragraph(field("DATE") + unknown) + f"<w:novel>{run('two strays')}</w:novel>"
    expected = {"empty field": 1, "unreadable symbol": 1, "embedded object": 1, "unread word": 2}
    assert counts(content_of(word_content, word(body))) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"schemas.openxmlformats.org/wordprocessingml/2006", b"purl.oclc.org/ooxml/wordprocessingml"),
        (b'Target="fontTable.xml"', b'Target="../NULL"'),
    ],
)
def test_a_strict_file_and_one_with_a_broken_link_are_read(old, new):
    data = rewritten(word(paragraph("Walk.")), lambda part: part.replace(old, new))
    assert [block.text for block in content_of(word_content, data).blocks] == ["Walk."]


def test_smartart_is_an_outline_in_the_order_in_which_it_is_drawn():
    names = {"1": "Leaf", "2": "Animals", "3": "Plants"}
    points = "".join(f'<pt modelId="{key}"><a:p><a:r><a:t>{name}</a:t></a:r></a:p></pt>' for key, name in names.items())
    links = "".join(
        f'<cxn srcId="{one}" destId="{two}" srcOrd="{place}"/>' for one, two, place in ("021", "030", "310")
    )
    data = f'<dataModel {NAMESPACES}>{points}<pt modelId="0" type="doc"/>{links}</dataModel>'
    body = paragraph('<w:r><w:drawing><a:relIds w:dm="diagram"/></w:drawing></w:r>')
    assert texts_of(body, diagram=data) == ["- Plants\n  - Leaf\n- Animals"]


@pytest.mark.parametrize(("beside", "expected"), [("", []), ("<w:r><w:drawing><a:pic/></w:drawing></w:r>", ["Nine."])])
def test_white_text_in_an_unfilled_box_is_read_only_near_a_picture(beside, expected):
    inside = paragraph(run("Nine.", '<w:color w:val="FFFFFF"/>'))
    box = f"<a:wsp><a:spPr><a:noFill/></a:spPr><a:txbx><w:txbxContent>{inside}</w:txbxContent></a:txbx></a:wsp>"
    body = paragraph(run("Walk.") + beside) + paragraph(f"<w:r><w:drawing>{box}</w:drawing></w:r>")
    assert [text for text in texts_of(body) if "Nine" in text] == expected


@pytest.mark.parametrize(
    ("look", "expected"),
    [('w:val="04A0"', ["Head", "White1", "Pale2"]), ('w:val="04A0" w:firstRow="0" w:noHBand="1"', ["Pale1", "Pale2"])],
)
def test_text_in_the_colour_that_a_table_style_gives_its_cell_is_left_out(look, expected):
    white, pale = '<w:color w:val="FFFFFF"/>', '<w:color w:val="D3DFEE"/>'
    rows = ([run(f"White{row}", white), run(f"Pale{row}", pale)] for row in (1, 2))
    options = f'<w:tblPr><w:tblStyle w:val="MediumShading1-Accent1"/><w:tblLook {look}/></w:tblPr>'
    body = table([run("Head", white), ""], *rows).replace("<w:tbl>", f"<w:tbl>{options}")
    assert re.findall(r"\w+", texts_of(body)[0]) == expected


def rectangle(points_down, points_high, fill="<a:solidFill/>", wrap="<a:wrapNone/>", behind=0, points_wide=200):
    def at(axis, start, points):
        return (
            f'<a:position{axis} relativeFrom="{start}"><a:posOffset>{points * 12700}</a:posOffset></a:position{axis}>'
        )

    place = at("H", "column", -2) + at("V", "paragraph", points_down)
    place += f'<a:extent cx="{points_wide * 12700}" cy="{points_high * 12700}"/>{wrap}'
    shape = f'<a:wsp><a:spPr><a:prstGeom prst="rect"/>{fill}</a:spPr></a:wsp>'
    graphic = f"<a:graphic><a:graphicData>{shape}</a:graphicData></a:graphic>"
    return f'<w:r><w:drawing><a:anchor behindDoc="{behind}">{place}{graphic}</a:anchor></w:drawing></w:r>'


@pytest.mark.parametrize(
    ("shape", "hidden"),
    [
        (rectangle(-2, 20), ["Question one"]),
        (rectangle(20, 48), ["Answer one", "Answer two"]),
        (rectangle(20, 12), []),
        (rectangle(20, 48, points_wide=20), []),
        (rectangle(20, 48, fill="<a:noFill/>"), []),
        (rectangle(20, 48, wrap="<a:wrapSquare/>"), []),
        (rectangle(20, 48, behind=1), []),
    ],
    ids=["own line", "next lines", "too low", "too narrow", "a frame", "text flows around", "behind the text"],
)
def test_lines_under_a_filled_rectangle_are_left_out(shape, hidden):
    lines = ["Question one", "Answer one", "Answer two", "Question two"]
    content = content_of(word_content, word(paragraph(shape + run(lines[0])) + "".join(map(paragraph, lines[1:]))))
    assert [block.text for block in content.blocks] == [line for line in lines if line not in hidden]
    assert counts(content).get("covered word", 0) == 2 * len(hidden)


def test_a_chain_of_deleted_marks_joins_in_order_and_keeps_hidden_text_out():
    deleted = "<w:rPr><w:del/></w:rPr>"
    parts = [run("The lab "), run("(answer: 7) ", "<w:vanish/>"), run("is ")]
    body = "".join(paragraph(part, properties=deleted) for part in parts) + paragraph("on Friday.")
    assert texts_of(body) == ["The lab is on Friday."]

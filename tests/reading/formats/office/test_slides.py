import io
import re
from datetime import date
from itertools import product

import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Inches

from askbook.reading.formats.office.slides import slides_content
from tests.reading.books import read
from tests.reading.formats.office.files import content_of, counts, elements, math, rewritten, saved

TITLE, BULLETS, BLANK = 0, 1, 6
PLACE = (0, 0, 900_000, 900_000)


@pytest.fixture
def deck():
    return pptx.Presentation()


def add(deck, layout, title="", *lines):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    for placeholder, text in zip(slide.placeholders, (title, "\n".join(lines)), strict=False):
        placeholder.text = text
    return slide


def body_of(deck):
    return [block.text for block in content_of(slides_content, saved(deck)).blocks if not block.level]


def test_each_slide_is_a_section_with_its_notes_and_hidden_ones_are_named(deck):
    add(deck, TITLE, "Robot arms", "Week 1")
    add(deck, BULLETS, "Answers", "It is 42").element.set("show", "0")
    slide = add(deck, BULLETS, "Joints", "They turn", "About one axis")
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Oil them weekly."
    add(deck, BLANK)
    book = read({"arms.pptx": saved(deck)}, speaker_notes=True)
    [page] = book.pages
    assert [(block.text, block.anchor) for block in page.blocks] == [
        ("Robot arms", None),
        ("Slide 1", "slide=1"),
        ("Week 1", None),
        ("Slide 3: Joints", "slide=3"),
        ("- They turn\n  - About one axis", None),
        ("Speaker notes\nOil them weekly.", None),
    ]
    assert [(item.what, item.where) for item in book.left_out] == [
        ("hidden slide", "slide 2"),
        ("textless slide", "slide 4"),
    ]
    without = content_of(slides_content, saved(deck))
    assert "Oil" not in str(without.blocks)
    assert counts(without)["speaker note"] == 1


def test_raised_text_numbers_and_groups_are_kept(deck):
    box = add(deck, BLANK).shapes.add_group_shape().shapes.add_textbox(*PLACE)
    counted = '<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>'
    raised = '<a:r><a:t>Up to 2</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>31</a:t></a:r>'
    box.element.txBody.extend(elements(f"<a:p>{counted}{raised}</a:p><a:p>{counted}<a:r><a:t>Stop</a:t></a:r></a:p>"))
    assert body_of(deck) == ["3. Up to 2³¹\n4. Stop"]


def test_a_shape_with_a_formula_is_read_rather_than_its_picture(deck):
    shape = add(deck, BLANK).shapes.add_textbox(*PLACE).element
    fraction = f"<m:oMath><m:f><m:num>{math('𝑎')}</m:num><m:den>{math('2')}</m:den></m:f></m:oMath>"
    shape.txBody.extend(elements(f"<a:p><a:r><a:t>Half is </a:t></a:r><a14:m>{fraction}</a14:m></a:p>"))
    [both] = elements("<mc:AlternateContent><mc:Choice/><mc:Fallback/></mc:AlternateContent>")
    shape.addnext(both)
    both[0].append(shape)
    assert body_of(deck) == [r"Half is $\frac{a}{2}$"]


def test_tables_and_charts_keep_their_numbers_in_place(deck):
    shapes = add(deck, BLANK).shapes
    table = shapes.add_table(3, 2, *PLACE).table
    table.cell(1, 0).merge(table.cell(2, 0))
    for place, text in {(0, 0): "Part", (0, 1): "Load", (1, 0): "Leg", (2, 1): "40"}.items():
        table.cell(*place).text = text
    chart = CategoryChartData()
    chart.categories = ["Hip", "Knee"]
    chart.add_series("Torque", (20, 35))
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *PLACE, chart)
    assert body_of(deck) == [
        "| Part | Load |\n| --- | --- |\n| Leg |  |\n| Leg | 40 |",
        "|  | Torque |\n| --- | --- |\n| Hip | 20 |\n| Knee | 35 |",
    ]


def put(slide, text, left, top, width=3, height=1):
    box = slide.shapes.add_textbox(*map(Inches, (left, top, width, height)))
    box.text_frame.text = text
    return box


def panel(slide, *place):
    shape = put(slide, "", *place)
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor(0, 0, 90)
    return shape


def whiten(box):
    box.text_frame.paragraphs[0].runs[0].font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1


def test_text_that_the_audience_cannot_see_is_left_out_and_counted(deck):
    slide = add(deck, BLANK)
    put(slide, "Parked beside it", -4, 1)
    whiten(put(slide, "White answer", 0, 0))
    put(slide, "Under", 0, 2, 8, 2)
    panel(slide, 0, 2, 2, 0.5)
    panel(slide, 0, 5)
    whiten(put(slide, "White on blue", 0, 5))
    content = content_of(slides_content, saved(deck))
    assert [block.text for block in content.blocks[1:]] == ["White on blue"]
    assert counts(content) == {"off-slide word": 3, "invisible word": 2, "covered word": 1}


def test_text_under_a_cover_that_an_animation_removes_is_read(deck):
    slide = add(deck, BLANK)
    put(slide, "Revealed", 0, 0)
    slide.element.extend(elements(f'<a:timing><a:spTgt spid="{panel(slide, 0, 0).shape_id}"/></a:timing>'))
    assert body_of(deck) == ["Revealed"]


@pytest.mark.parametrize(
    "places",
    [
        [(0, 1), (0, 2), (5, 1), (5, 2)],
        [(0, 1), (3.1, 1), (0, 4), (3.1, 4)],
        [(0, 1), (0, 2), (0, 4), (0, 5)],
    ],
    ids=["columns", "rows", "stack"],
)
def test_text_follows_its_label_whatever_was_drawn_first(deck, places):
    slide, texts = add(deck, BLANK), ["Acid", "Gives a proton away", "Base", "Takes a proton up"]
    for index in (3, 0, 2, 1):
        put(slide, texts[index], *places[index])
    put(slide, "Two kinds of compound", 0, 0, 9)
    assert body_of(deck) == ["Two kinds of compound", *texts]


def test_a_chart_shows_dates_percentages_and_grouped_labels_as_drawn(deck):
    dated, grouped = CategoryChartData(number_format="0.0%"), CategoryChartData()
    dated.categories = [date(2027, 1, 4)]
    dated.add_series("Passed", [0.07])
    year = grouped.add_category("Year 1")
    for term in ("Fall", "Spring"):
        year.add_sub_category(term)
    grouped.add_series("Students", [None, 31])
    for chart in (dated, grouped):
        add(deck, BLANK).shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, chart)
    assert [table.partition("--- |\n")[2] for table in body_of(deck)] == [
        "| 2027-01-04 | 7.0% |",
        "| Year 1, Fall |  |\n| Year 1, Spring | 31 |",
    ]


def test_text_in_the_usual_colour_is_unseen_on_a_black_bar(deck):
    slide = add(deck, BLANK)
    bar = panel(slide, 0, 0)
    bar.fill.fore_color.rgb, bar.text_frame.text = RGBColor(0, 0, 0), "Redacted"
    put(slide, "Question", 0, 3)
    assert body_of(deck) == ["Question"]


@pytest.mark.parametrize("source", ["layout", "master"])
@pytest.mark.parametrize(("ground", "is_read"), [("FFFFFF", False), ("102040", True)])
def test_white_that_a_placeholder_inherits_is_read_only_on_a_dark_ground(deck, source, ground, is_read):
    slide = add(deck, BULLETS, "Joints", "It is 42")
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor.from_string(ground)
    white = '<a:lvl1pPr><a:defRPr><a:solidFill><a:schemeClr val="bg1"/></a:solidFill></a:defRPr></a:lvl1pPr>'
    styles = {
        "layout": slide.slide_layout.placeholders[1].element.find(".//{*}lstStyle"),
        "master": deck.slide_master.element.find(".//{*}bodyStyle"),
    }
    styles[source][:1] = elements(white)
    assert ("It is 42" in str(body_of(deck))) == is_read


@pytest.mark.parametrize("is_background", [False, True])
@pytest.mark.parametrize("blank", ["white", (0, 0, 0, 0)], ids=["white", "transparent"])
def test_white_text_on_a_picture_is_read_only_where_it_shows(deck, blank, is_background):
    image, slide = Image.new("RGBA", (400, 300), blank), add(deck, BLANK)
    image.paste("navy", (0, 150, 400, 300))
    image.save(png := io.BytesIO(), "PNG")
    picture = slide.shapes.add_picture(png, 0, 0, deck.slide_width, deck.slide_height).element
    if is_background:
        slide.background.fill.solid()
        slide.element.find(".//{*}bgPr")[0] = picture.find("{*}blipFill")
        picture.getparent().remove(picture)
    put(slide, "Black on white", 1, 0)
    for text, top in {"White on white": 2, "White on both": 3.6, "White on blue": 5}.items():
        whiten(put(slide, text, 1, top))
    assert body_of(deck) == ["Black on white", "White on both", "White on blue"]


@pytest.mark.parametrize(
    ("regions", "expected"),
    [({"firstRow": 100_000, "band1H": 40_000}, ["Head", "White1", "Pale2"]), ({}, ["Pale1", "Pale2"])],
)
def test_text_in_the_colour_that_a_table_style_gives_its_cell_is_left_out(deck, regions, expected):
    table = add(deck, BLANK).shapes.add_table(3, 2, *PLACE).table
    for (row, column), cell in zip(product(range(3), range(2)), table.iter_cells(), strict=True):
        text = cell.text_frame.paragraphs[0].add_run()
        text.text = f"{'Pale' if column else 'White'}{row}" if row else "Head" * (not column)
        text.font.color.rgb = RGBColor.from_string("D0D8E8" if column else "FFFFFF")
    fill = '<a:tcStyle><a:fill><a:solidFill><a:schemeClr val="accent1"><a:tint val="{}"/></a:schemeClr></a:solidFill>'
    parts = "".join(f"<a:{name}>{fill.format(tint)}</a:fill></a:tcStyle></a:{name}>" for name, tint in regions.items())
    style = f'<a:tblStyle styleId="{{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}}">{parts}</a:tblStyle></a:tblStyleLst>'
    data = rewritten(saved(deck), lambda part: re.sub(rb"(<a:tblStyleLst[^>]*)/>", rb"\1>" + style.encode(), part))
    assert re.findall(r"\w+", content_of(slides_content, data).blocks[1].text) == expected


@pytest.mark.parametrize(("alpha", "is_read"), [("87500", True), ("87.5%", True), ("0%", False)])
def test_a_strict_file_states_transparency_in_percent(deck, alpha, is_read):
    fill = f'<a:solidFill><a:srgbClr val="000000"><a:alpha val="{alpha}"/></a:srgbClr></a:solidFill>'
    box = put(add(deck, BLANK), "Walk", 0, 0)
    box.element.txBody.extend(elements(f"<a:p><a:r><a:rPr>{fill}</a:rPr><a:t>Faint</a:t></a:r></a:p>"))
    assert ("Faint" in body_of(deck)) == is_read

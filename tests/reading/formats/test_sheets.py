import io
from datetime import date

import pytest
import xlsxwriter

from askbook.reading.formats.sheets import MAX_ROWS, workbook_content
from tests.reading.books import failures, read, reasons, texts
from tests.reading.formats.office.files import content_of, counts

TABLE = "| Week | Topic |\n| --- | --- |\n| 1 | Gears, belts |\n| 2 | Cams |"


@pytest.mark.parametrize(
    "data",
    [
        'Week,Topic\n1,"Gears, belts"\n2,Cams',
        'Week, Topic,,\r\n\r\n1, "Gears,\nbelts",,\r\n,,,\r\n2, Cams,,\r\n'.encode("utf-8-sig"),
        "Week;Topic\n1;Gears, belts\n2;Cams\n",
        "```csv\nWeek;Topic\n1;Gears, belts\n2;Cams\n```\n",
        "sep=|\nWeek|Topic\n1|Gears, belts\n2|Cams\n",
        "Week\tTopic\n1\tGears, belts\n2\tCams\n".encode("utf-16"),
    ],
)
def test_a_schedule_is_one_table_however_it_was_saved(data):
    [page] = read({"schedule.csv": data}).pages
    assert (page.title, texts(page)) == ("Schedule", [TABLE])


def test_a_title_above_the_header_is_a_paragraph():
    [page] = read({"plan.tsv": "Spring term\t\nWeek\tTopic\n1\tGears, belts\n2\tCams"}).pages
    assert texts(page) == ["Spring term", TABLE]


def test_an_open_quotation_mark_fails_the_file_and_a_data_set_is_skipped():
    book = read({"a.csv": 'Week,Topic\n1,"Gears\n2,Cams\n', "b.csv": "1,2\n" * (MAX_ROWS + 1)})
    assert "never closed" in failures(book)["a.csv"]
    assert "data set" in reasons(book)["b.csv"]
    assert "b.csv" not in failures(book)


def test_a_workbook_reads_as_it_is_shown():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as workbook:
        sheet, style = workbook.add_worksheet("Term"), workbook.add_format
        sheet.write_row("A1", ["Unit", "Due", "Key", "Weight"], style({"color": "white", "bg_color": "navy"}))
        sheet.merge_range("A2:A3", "Gears")
        sheet.write_datetime("B2", date(2027, 2, 1), style({"num_format": 14}))
        sheet.write("C2", "secret")
        sheet.write("D2", 0.15, style({"num_format": "0%"}))
        sheet.write_rich_string("B3", style({"font_strikeout": True}), "Monday", " Friday")
        sheet.write("D3", "secret", style({"color": "white"}))
        sheet.write("A4", "secret")
        sheet.write_comment("A1", "secret")
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column("C:C", options={"hidden": True})
        hidden = workbook.add_worksheet("Key")
        hidden.write("A1", "secret")
        hidden.hide()
    content = content_of(workbook_content, data.getvalue())
    table = "| Unit | Due | Weight |\n| --- | --- | --- |\n| Gears | 1 Feb 2027 | 15% |\n| Gears | Friday |  |"
    assert [block.text for block in content.blocks] == ["Term", table]
    kinds = ("hidden sheet", "hidden row", "hidden column", "comment", "invisible word", "struck-out word")
    assert counts(content) == dict.fromkeys(kinds, 1)
    assert texts(read({"plan.xlsx": data.getvalue()}).pages[0]) == ["Term", table]


@pytest.mark.parametrize(("style", "is_read"), [("Table Style Medium 2", True), ("Table Style Light 1", False)])
def test_a_white_header_is_read_only_if_its_table_style_is_dark(style, is_read):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as workbook:
        columns = [{"header": "Twelve", "header_format": workbook.add_format({"color": "white"})}]
        workbook.add_worksheet().add_table("A1:B2", {"style": style, "columns": columns, "data": [["a", "b"]]})
    assert ("Twelve" in str(content_of(workbook_content, data.getvalue()).blocks)) == is_read

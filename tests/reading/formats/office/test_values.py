import pytest

from askbook.reading.formats.office.values import shown_number


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("0.28999999999999998", "General", "0.29"),
        ("1200", "", "1200"),
        ("0.125", "0%", "13%"),
        ("1234.5", '"$"#,##0.00', "$1,234.50"),
        ("-1234.5", "#,##0_);[Red](#,##0)", "(1,235)"),
        ("-3", "0.0 [$€-407]", "-3.0 €"),
        ("0", '0;-0;"none"', "none"),
        ("2500000", '[>=1000000]0.0,,"M";0', "2.5M"),
        ("0.00042", "0.0E+00", "4.2E-04"),
        ("2.75", "# ?/?", "2 3/4"),
        ("5550123", "000-0000", "555-0123"),
        ("46391", "[$-409]dddd, mmmm d, yyyy;@", "Monday, January 4, 2027"),
        ("46391.5625", "dd/mm/yy h:mm AM/PM", "04/01/27 1:30 PM"),
        ("1.5", "[h]:mm", "36:00"),
        ("1e300", "yyyy", "1e300"),
    ],
)
def test_a_number_reads_as_its_format_shows_it(stored, code, shown):
    assert shown_number(stored, code) == shown

import json
from pathlib import Path
from string import Formatter

from askbook import languages, widget
from askbook.languages.notices import notice


def test_every_notice_has_each_language_of_the_widget_with_the_same_fields():
    locales = {file.stem for file in (Path(widget.__file__).parent / "locales").glob("*.json")}
    notices = json.loads((Path(languages.__file__).parent / "notices.json").read_text(encoding="utf-8"))
    for key, lines in notices.items():
        fields = {frozenset(field for _, field, _, _ in Formatter().parse(line) if field) for line in lines.values()}
        assert (locales - set(lines), len(fields)) == (set(), 1), key


def test_another_language_gets_english():
    assert notice("opens", "sw", place="Lab 2", date="4 May") == "Lab 2 opens on 4 May."

"""An LMS export that is uploaded on the instructor's page."""

import pytest

from tests.reading.cartridges import Export


@pytest.mark.parametrize("name", ["course.imscc", "course.zip"])
def test_an_export_keeps_its_dates_and_what_is_hidden(course, name):
    export = Export()
    export.page("arms", "Arms reach for things on the table.")
    export.page("legs", "The legs of a robot walk like a zebra.", unlock_at="2999-01-01T00:00:00")
    export.page("wrists", "Wrists turn.", workflow_state="unpublished")
    overview = course.upload({name: export.zipped()})
    assert overview["live"]["pages"] == 2
    assert [file["path"] for file in overview["unread"]] == ["wiki_content/wrists.html"]
    assert "zebra" not in course.ask("How do the legs of a robot walk?")["answer"]


def test_a_moodle_backup_is_refused(course):
    assert "Moodle backup" in course.upload({"course.mbz": b"\x1f\x8b"})["run"]["error"]

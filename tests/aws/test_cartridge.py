"""An LMS export on a stack, copied to the bucket or published from a laptop."""

import json

import pytest

from tests.reading.cartridges import Export


@pytest.mark.parametrize("way", ["copied", "published"])
def test_an_export_goes_live_with_its_dates_and_without_what_is_hidden(stack, author, tmp_path, way):
    export = Export()
    export.page("arms", "Arms reach for things on the table.")
    export.page("legs", "Legs walk like a zebra.", unlock_at="2999-01-01T00:00:00")
    export.page("wrists", "Wrists turn like a zebra.", workflow_state="unpublished")
    if way == "copied":
        stack.upload("books/copied.imscc", export.zipped())
    else:
        result = author.command("publish", export.save(tmp_path / "course.imscc"), "--book", way)
        assert "wiki_content/wrists.html: in the LMS, it is unpublished" in result.output
    stack.settle()

    assert {row["id"]: row["pages"] for row in json.loads(author.command("books", "--json").stdout)["books"]}[way] == 2
    found = author.command("search", "How do arms and legs move?", "--book", way).output
    assert "Arms reach" in found
    assert "zebra" not in found

"""A cited figure, and the note on a transcribed quote."""

import pytest
from playwright.sync_api import expect

from askbook.models.answers import CitedFigure
from tests.figures.support import png
from tests.widget.stage import PHONE, answer, citation, violations

CAPTION = "Figure 3.1: An arm with two links."


def citing(name, n=1, **fields):
    figure = CitedFigure(url=f"/figures/{name}?book=robots", caption=CAPTION)
    return citation(n).model_copy(update={"figure": figure, **fields})


@pytest.mark.parametrize("device", [{"viewport": {"width": 1280, "height": 800}}, PHONE], ids=["desktop", "phone"])
def test_a_figure_is_fetched_with_the_sign_in_drawn_once_and_enlarged(reader, tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/arm.png").write_bytes(png(size=(1200, 700)))
    reader.api.folder = tmp_path
    reader.visit()
    reader.page.evaluate("askbook.setToken('a.b.c')")
    cited = [citing("arm.png"), citing("arm.png", 2, transcribed=True), citing("gone.png", 3)]
    turn = reader.ask(answer("The arm has two links.", citations=cited))
    figure = turn.locator(".figure:visible")
    expect(figure).to_have_text(CAPTION)
    expect(turn).to_contain_text("A model read this text from a scanned page.")
    [request] = reader.api.received("GET", "/figures/arm.png")
    assert (request.credential, request.query) == ("a.b.c", {"book": "robots"})
    small = figure.locator("img").bounding_box()["width"]
    figure.get_by_role("button").click()
    enlarged = reader.page.get_by_role("dialog", name=CAPTION)
    assert enlarged.locator("img").bounding_box()["width"] > 1.5 * small
    assert violations(reader.page) == []
    reader.page.keyboard.press("Escape")
    expect(enlarged).to_have_count(0)
    expect(figure.get_by_role("button")).to_be_focused()

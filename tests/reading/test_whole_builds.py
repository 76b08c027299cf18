"""`make sites` needs the real generators. This only shows that its comparison can pass and can fail."""

import pytest

from askbook.reading.formats.markdown.render import Renderer
from askbook.reading.plan import SiteLayout
from askbook.reading.sources.files import MemoryFiles
from askbook.settings.reading import ReadingSettings
from tools.sites.building import pages
from tools.sites.comparing import differences


@pytest.fixture
def site(tmp_path):
    menu = "".join(f"<a href={page.stem}.html>{page.stem}</a>" for page in pages())
    for page in pages():
        renderer = Renderer(MemoryFiles({}), SiteLayout(), None, ReadingSettings())
        body = (
            renderer.page_html(page.read_text(), page.name, {})
            .replace("<h2>", "<h2 id=s>")
            .replace("<h3>", "<h3 id=s>")
        )
        (tmp_path / f"{page.stem}.html").write_text(f"<html lang=en><nav>{menu}</nav><main>{body}</main>")
    return tmp_path


def test_a_faithful_site_has_no_differences(site):
    assert list(differences(site)) == []


def test_a_page_of_the_generators_own_is_a_difference(site):
    (site / "about.html").write_text("<h1>Theme</h1><p>Made with a theme.")
    assert "Theme" in next(differences(site))


def test_a_changed_word_is_a_difference(site):
    page = site / "07-exercises.html"
    page.write_text(page.read_text().replace("3.4 newton", "34 newton"))
    assert "34 newton" in next(differences(site))

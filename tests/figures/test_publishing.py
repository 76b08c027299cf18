"""Figures and scans through a publish."""

import io
import zipfile
from dataclasses import replace

import pytest

from askbook.cli.publish import _zipped
from askbook.editions.pointer import live_edition
from askbook.errors import BadReply, PublishRefused, Rejected, SourceError
from askbook.models.figures import figure_key
from askbook.models.prompts import Reply
from askbook.publishing.local_source import open_path
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import rollback
from askbook.publishing.removal import remove_book
from askbook.publishing.run import Job, Request
from askbook.publishing.stages.transcribe import transcribe
from askbook.reading.figures import reducing
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.fakes.gemini import FakeGemini
from tests.fakes.models import ScriptedGenerator
from tests.fakes.services import use
from tests.figures.support import BLUE, GREEN, RED, colour_of, png, write
from tests.publishing.support import chunks_of, make_ports, serving
from tests.reading.formats.pdf.pdfs import line, pdf, picture

PAGE = "# Cams\n\nA cam lifts the valve.\n\n![An oval cam](a.png)\n"
TYPED = [line("This reading is about the valves of steam engines.", 200)]


def colours(ports, edition=None):
    keys = ports.blobs.sizes(figure_key(edition or live_edition(ports.state).id))
    return {colour_of(ports.blobs.get(key)) for key in keys}


def test_a_picture_is_decoded_once_and_swept_with_its_edition(tmp_path, monkeypatch):
    ports, decoded, reduce = make_ports(), [], reducing.reduce_picture
    monkeypatch.setattr(reducing, "reduce_picture", lambda *given: decoded.append(1) or reduce(*given))
    held_back = {"solutions.md": "# Solutions\n\nIt is 4.\n\n![](key.png)", "key.png": png(GREEN)}
    first = publish(write(tmp_path / "book", {"cams.md": PAGE, "a.png": png(RED).ljust(999), **held_back}), ports)
    (tmp_path / "book/solutions.md").unlink()
    publish(write(tmp_path / "book", {"cams.md": f"{PAGE}\nIt needs oil."}), ports)
    assert (colours(ports, first.edition), colours(ports), len(decoded)) == ({RED}, {RED}, 2)
    publish(write(tmp_path / "book", {"a.png": png(BLUE).ljust(999)}), ports)
    assert (colours(ports, first.edition), colours(ports), len(decoded)) == (set(), {BLUE}, 3)


def test_a_crawl_takes_pictures_only_from_its_own_host(tmp_path):
    ports = make_ports()
    with serving(write(tmp_path / "other", {"b.png": png(BLUE)})) as other:
        images = f'<img src="/assets/a.png?v=2"><img src="{other}b.png"><img src="/private/c.png">'
        page = f"<main><h1>Cams</h1><p>A cam lifts the valve.</p>{images}</main>"
        pictures = {"assets/a.png": png(RED), "private/c.png": png(GREEN)}
        site = {"book/index.html": page, "robots.txt": "User-agent: *\nDisallow: /private/", **pictures}
        with serving(write(tmp_path / "site", site)) as url:
            report = publish(f"{url}book/", ports)
    assert colours(ports) == {RED}
    assert {part.where for part in report.left_out} == {f"{other}b.png", "/private/c.png"}


EXCLUDING = {"cams.md": PAGE, "a.png": png(RED), "askbook.toml": 'exclude = ["a.png"]'}


@pytest.mark.parametrize(
    "later",
    [
        {"cams.md": PAGE, "a.png": png(RED)},
        {"cams.md": PAGE, "a.png": png(BLUE)},
        EXCLUDING | {"cams.md": PAGE.replace("a.png", "b.png"), "b.png": png(RED)},
    ],
    ids=["its rule is dropped", "it is edited too", "it is copied"],
)
def test_showing_an_excluded_picture_needs_reveal(tmp_path, later):
    ports = make_ports()
    publish(write(tmp_path / "first", EXCLUDING), ports)
    publish(write(tmp_path / "without", {"cams.md": PAGE}), ports)
    with pytest.raises(PublishRefused, match=r"(?s)pictures were excluded.*[ab]\.png.*--reveal"):
        publish(write(tmp_path / "later", later), ports, force=True)
    assert colours(ports) == set()

    publish(tmp_path / "later", ports, reveal=True)
    publish(write(tmp_path / "later", {"belts.md": "# Belts\n\nA belt slips."}), ports)
    assert len(colours(ports)) == 1


@pytest.mark.parametrize("is_site", [False, True])
def test_neither_a_rollback_nor_a_crawl_brings_back_an_excluded_picture(tmp_path, is_site):
    page = '<main><h1>Cams</h1><p>A cam lifts the valve.</p><img src="a.png"></main>'
    folder = write(tmp_path / "book", {"index.html": page, "a.png": png(RED)})
    with serving(folder) as url:
        source, ports = url if is_site else folder, make_ports()
        publish(source, ports)
        publish(source, make_ports(exclude=["a.png"]))
        with pytest.raises(PublishRefused, match=r"a\.png"):
            publish(source, ports)
    with pytest.raises(PublishRefused, match=r"a\.png"):
        rollback(Job(ports))


def test_an_upload_has_the_pictures_and_reduces_them_if_they_would_not_fit(tmp_path):
    settings = make_ports(max_upload_mb=1).settings
    source = write(tmp_path / "book", {"cams.md": PAGE, "a.png": png(RED).ljust(2 << 20), "talk.mp4": b"film"})
    upload = _zipped(open_path(source, settings), Request(source=source), settings)
    with zipfile.ZipFile(io.BytesIO(upload)) as archive:
        assert (colour_of(archive.read("book/a.png")), archive.read("book/talk.mp4")) == (RED, b"")
    assert len(upload) < 1 << 20


def scan(number):
    return [picture(0, 0, 612, 792, f"00{number:02x}", 2)]


def reader(*script):
    return ScriptedGenerator(*(Reply(step) if isinstance(step, str) else step for step in script))


def test_gemini_transcribes_a_scan_once_and_its_quotes_are_marked(tmp_path, monkeypatch):
    with FakeGemini("# Governors\n\nA **flyball** governor closes the throttle at 90 rpm.") as gemini:
        use(monkeypatch, gemini)
        ports = make_ports()
        publish(write(tmp_path / "book", {"reading.pdf": pdf([scan(1)])}), ports)
        report = publish(write(tmp_path / "book", {"reading.pdf": pdf([TYPED, scan(1)])}), ports, force=True)
        [request] = [call.body for call in gemini.calls()]
    assert "inlineData" in request["contents"][0]["parts"][1]
    assert ("responseMimeType" in request["generationConfig"], report.left_out, report.warnings) == (False, (), ())
    assistant = Assistant(ports.replace(generators=()))
    [cited] = assistant.ask(AskRequest(question="When does the flyball governor close the throttle?")).citations
    assert (cited.quote, cited.transcribed) == ("A flyball governor closes the throttle at 90 rpm.", True)
    assert (cited.url.partition("#")[2][:6], cited.section[-1]) == ("page=2", "Governors")
    assert [chunk.transcribed for chunk in chunks_of(ports, live_edition(ports.state))] == [False, True]
    remove_book(ports)
    assert ports.blobs.sizes("editions/") == {}


@pytest.mark.parametrize(
    ("models", "remedy"),
    [
        ((), "Set GEMINI_API_KEY"),
        ((reader(BadReply("Stopped (RECITATION).")),), "RECITATION"),
        ((reader("I'm sorry, I can't copy this."),), "declined"),
        ((reader(Rejected("No images.")),), "choose a model that reads pictures"),
    ],
)
def test_a_scan_that_is_not_transcribed_is_named_and_a_later_publish_reads_it(tmp_path, models, remedy):
    source = write(tmp_path / "book", {"reading.pdf": pdf([TYPED, scan(1)])})
    [warning] = publish(source, make_ports().replace(generators=models)).warnings
    assert all(words in warning for words in ("reading.pdf", "page 2", remedy, "OCR"))
    ports = make_ports(**{} if models else {"gemini_api_key": "new"}).replace(generators=(reader("It hisses."),))
    assert (publish(source, ports).chunks, chunks_of(ports, live_edition(ports.state))[1].text) == (2, "It hisses.")


def test_the_cap_holds_across_calls_and_the_next_publish_goes_on(tmp_path, monkeypatch):
    def hurried(job, run):
        return transcribe(replace(job, out_of_time=lambda: True), run)

    monkeypatch.setattr("askbook.publishing.stages.transcribe.transcribe", hurried)
    model = reader(*(f"Valve {number} hisses." for number in range(7)))
    ports = make_ports(max_scan_pages=5).replace(generators=(model,))
    source = write(tmp_path / "book", {"reading.pdf": pdf([scan(number) for number in range(1, 8)])})
    [warning] = publish(source, ports).warnings
    assert (len(model.prompts), "pages 6-7" in warning, "ASKBOOK_MAX_SCAN_PAGES" in warning) == (5, True, True)
    assert (publish(source, ports).chunks, publish(source, ports).status, len(model.prompts)) == (7, "unchanged", 7)


def test_a_scan_that_looks_private_is_not_sent_to_the_model(tmp_path):
    model = reader()
    with pytest.raises(SourceError, match=r"solutions\.pdf"):
        publish(
            write(tmp_path / "book", {"solutions.pdf": pdf([scan(1)]), "a.txt": ""}),
            make_ports().replace(generators=(model,)),
        )
    assert model.prompts == []

import codecs
import os
import zipfile

import pytest

from askbook.errors import SourceError
from askbook.reading.book import read_book
from askbook.reading.sources.files import BlobFiles, is_needed, open_files, zip_files
from askbook.settings.reading import ReadingSettings
from tests.reading.books import failures, markdown_page, paths, read, reasons, texts, zipped

SETTINGS = ReadingSettings()
SENTENCE = "It’s a café – 5 °C, and the robot is waiting there for the rest of the class."
SOURCES = {
    "a.md": f"---\ntitle: T\n---\n{SENTENCE}\n\n```\na:\n  b\n```\n",
    "a.html": f'<meta charset="utf-8"><h1>T</h1>\n<p>{SENTENCE}</p>\n<pre>a:\n  b</pre>\n',
    "a.txt": f"T\n\n{SENTENCE}\n\n    a:\n      b\n",
}
SAVINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "declared Latin-1": lambda text: text.replace("utf-8", "iso-8859-1").encode("cp1252"),
    "stale declaration": lambda text: text.replace("utf-8", "windows-1252").encode(),
    "unknown declaration": lambda text: text.replace("utf-8", "rot13").encode("cp1252"),
    "NUL bytes": lambda text: text.replace("caf", "c\0af").encode() + b"\0" * 500,
    "decomposed accents": lambda text: text.replace("é", "e\u0301").encode(),
    "terminal colours": lambda text: text.replace("café", "\x1b[32mcafé\x1b[0m").encode(),
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_a_file_reads_the_same_however_it_was_saved(name, save):
    [page] = read({name.upper(): save(SOURCES[name])}).pages
    assert (page.title, texts(page)) == ("T", [SENTENCE, "```\na:\n  b\n```"])


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.txt"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Робот воспринимает мир и действует в нём."),
        ("shift_jis", "ロボットは世界を感知し、行動します。"),
        ("gbk", "机器人感知世界并采取行动。传感器测量距离。"),
        ("cp1250", "Robot vnímá svět a jedná v něm. Čidla měří vzdálenost."),
    ],
)
def test_an_undeclared_encoding_is_found(name, encoding, text):
    assert text in texts(read({name: f"{text}\n{text}.".encode(encoding)}).pages[0])[0]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.txt", "a.srt"])
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize(
    "text", ["Робот действует в мире.", "机器人感知世界。", "El robot actúa en él.", "A robot that moves can’t rest."]
)
def test_utf8_with_a_stray_byte_fails_by_name(name, mark, text):
    book = read({name: mark + f"{text}\n".encode() * 20 + b"It\x92s done."})
    assert "line 21 is not UTF-8" in failures(book)[name]


def test_text_that_opens_like_a_picture_is_text():
    assert texts(read({"a.txt": "BMI is mass over height squared."}).pages[0]) == ["BMI is mass over height squared."]


def test_a_declared_encoding_is_honoured():
    assert texts(read({"a.html": "<meta charset=koi8-r><h1>T</h1><p>Рука.".encode("koi8-r")}).pages[0]) == ["Рука."]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data"),
        ("a.html", b"", "empty"),
        ("a.pdf", b"Not one", "not a PDF"),
        ("a.epub", b"Not one", "not a zip"),
        ("a.ipynb", b'{"cells": [', "not valid JSON"),
        ("a.ipynb", b"[1]", "not a Jupyter notebook"),
        ("a.html", b"<div>x" * 300, "nested more than 200"),
        ("a.html", b"<div>x" * 5000, "nested more than 200"),
        ("a.md", b">" * 300 + b" x", "nested more than 200"),
        ("a.md", b"x " * 600_000, "ASKBOOK_MAX_PAGE_MB"),
        ("a.pdf", b"x " * 600_000, "ASKBOOK_MAX_FILE_MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_fails_by_name_and_the_rest_is_read(name, data, cause):
    book = read({name: data, "b.md": markdown_page("B")}, max_page_mb=1, max_file_mb=1)
    assert paths(book) == ["b.md"]
    assert cause in failures(book)[name]


def test_too_many_pages_are_refused():
    with pytest.raises(SourceError, match=r"3 pages, over the limit of 2.*ASKBOOK_MAX_PAGES"):
        read({f"{number}.md": "Text." for number in range(3)}, max_pages=2)


def test_a_zip_loses_its_wrapping_folder_and_what_the_system_added():
    junk = {"__MACOSX/My book/._a.md": "x", "My book/.DS_Store": "x", "My book/": ""}
    data = zipped({"My book/Café au lait.md": "Text.", "My book\\ch\\b.md": "More.", **junk})
    assert paths(read_book(zip_files(data, SETTINGS), SETTINGS)) == ["Café au lait.md", "ch/b.md"]


def test_a_zip_may_not_say_that_its_names_are_utf8():
    data = zipped({"cafXX.md": "Text."}).replace(b"cafXX", "café".encode())
    assert list(zip_files(data, SETTINGS).sizes) == ["café.md"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"../a.md": "x"}), "leads outside"),
        (zipped({"a\\..\\..\\a.md": "x"}), "leads outside"),
        (zipped({"/a.md": "x"}), "leads outside"),
        (zipped({"C:/a.md": "x"}), "leads outside"),
        (zipped({"a.md": "x" * 2_000_000}), "ASKBOOK_MAX_ZIP_MB"),
        (zipped(dict.fromkeys("abcd", "x")), "ASKBOOK_MAX_ZIP_ENTRIES"),
        (zipped({"a.md": "x"})[:-10], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsafe_zip_is_refused(data, cause):
    with pytest.raises(SourceError, match=cause):
        zip_files(data, ReadingSettings(max_zip_mb=1, max_zip_entries=3))


def test_an_entry_that_lies_about_its_size_fails_alone(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.md", "x" * 1_000_000)
        archive.writestr("b.md", "Text.")
        archive.getinfo("a.md").file_size = 10
    book = read_book(open_files(tmp_path / "book.ZIP", SETTINGS), SETTINGS)
    assert (paths(book), list(failures(book))) == (["b.md"], ["a.md"])


def test_a_folder_is_never_left_through_a_link(tmp_path):
    root = tmp_path / "book"
    (root / "node_modules").mkdir(parents=True)
    for path in (tmp_path / "secret.md", root / "a.md", root / "node_modules/b.md"):
        path.write_text(f"In {path.stem}.")
    for name, target in {"out.md": "../secret.md", "up": "..", "loop": ".", "broken.md": "x", "in.md": "a.md"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.md")
    book = read_book(open_files(root, SETTINGS), SETTINGS)
    assert paths(book) == ["a.md", "in.md"]
    assert set(failures(book)) == {"out.md", "up", "broken.md", "pipe.md"}
    assert reasons(book)["node_modules"] == "a tool's folder"


def test_a_single_file_is_a_book_whatever_its_name(tmp_path):
    (tmp_path / "_notes.md").write_text("Text.")
    assert paths(read_book(open_files(tmp_path / "_notes.md", SETTINGS), SETTINGS)) == ["_notes.md"]
    with pytest.raises(SourceError, match="no folder or file"):
        open_files(tmp_path / "absent", SETTINGS)


class Bucket(dict):
    def sizes(self, prefix):
        return {key: len(data) for key, data in self.items() if key.startswith(prefix)}


def test_blobs_are_read_under_their_prefix():
    bucket = Bucket(
        {"book/a.md": b"Text.", "book/ch/": b"", "book/../b.md": b"Out.", "book/gone.md": b"x", "c.md": b"x"}
    )
    files = BlobFiles(bucket, "book/")
    assert list(files.sizes) == ["a.md", "gone.md"]
    del bucket["book/gone.md"]
    book = read_book(files, SETTINGS)
    assert (paths(book), list(failures(book))) == (["a.md"], ["gone.md"])


def test_blobs_are_sorted_out_once_since_reading_asks_for_each_size():
    files = BlobFiles(Bucket({"book/a.md": b"Text."}), "book/")
    assert files.sizes is files.sizes


def test_an_upload_needs_configuration_and_included_code_but_no_media():
    names = ["docs/.vitepress/config.ts", "a.py", "a.md", "a.PNG", ".git/config", ".env", "node_modules/a.md"]
    assert list(filter(is_needed, names)) == names[:3]

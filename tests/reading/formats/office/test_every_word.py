"""Builds files from random parts. Each word that shows must be read, and each other word counted and never read."""

import random
import re

import pptx
import pytest
from pptx.util import Inches

from askbook.reading.formats.office.slides import slides_content
from askbook.reading.formats.office.word import word_content
from tests.reading.books import read
from tests.reading.formats.office.files import content_of, elements, field, math, paragraph, run, saved, word

SEEDS = range(12)


class Words(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.made = []

    def new(self, is_shown):
        self.made.append(f"{'shown' if is_shown else 'secret'}{len(self.made)}x")
        return f" {self.made[-1]} "

    def check(self, blocks, left_out):
        found = set(re.findall(r"(?:shown|secret)\d+x", " ".join(block.text for block in blocks)))
        assert found == {made for made in self.made if made.startswith("shown")}
        assert sum(item.count for item in left_out if item.what.endswith(" word")) == len(self.made) - len(found)


def word_runs(words, is_shown, depth):
    def inner(shows=True):
        return word_runs(words, is_shown and shows, depth + 1)

    hiding = ["<w:vanish/>", "<w:strike/>", '<w:color w:val="FEFEFE"/>', '<w:sz w:val="2"/>']
    showing = ["", "<w:b/>", '<w:vertAlign w:val="subscript"/>', '<w:rFonts w:ascii="Consolas"/>']
    leaves = [
        lambda: run(words.new(is_shown), words.choice(showing)),
        lambda: run(words.new(False), words.choice(hiding)),
        lambda: field("REF a", words.new(is_shown)),
        lambda: f"<m:oMath>{math(words.new(is_shown))}</m:oMath>",
    ]
    holders = [
        lambda: "<w:{0}>{1}</w:{0}>".format(words.choice(["ins", "moveTo", "hyperlink", "smartTag"]), inner()),
        lambda: "<w:{0}>{1}</w:{0}>".format(words.choice(["del", "moveFrom"]), inner(False)),
        lambda: f"<w:r><w:ruby><w:rt>{inner(False)}</w:rt><w:rubyBase>{inner()}</w:rubyBase></w:ruby></w:r>",
    ]
    return "".join(words.choice(leaves + holders * (depth < 3))() for _ in range(words.randint(1, 3)))


def word_blocks(words, is_shown=True, depth=0):
    def inner(shows=True):
        return word_blocks(words, is_shown and shows, depth + 1)

    def row():
        is_kept = words.random() < 0.8
        cells = "".join(f"<w:tc>{inner(is_kept)}</w:tc>" for _ in range(2))
        return f"<w:tr><w:trPr>{'' if is_kept else '<w:del/>'}</w:trPr>{cells}</w:tr>"

    def text():
        end = words.choice(["", "", "<w:rPr><w:del/></w:rPr>"])
        return paragraph(word_runs(words, is_shown, depth), words.choice(["", "Heading1", "ListNumber"]), end)

    holders = [
        lambda: f"<w:tbl>{row()}{row()}</w:tbl>",
        lambda: f"<w:sdt><w:sdtContent>{inner()}</w:sdtContent></w:sdt>",
        lambda: paragraph(
            f"<w:r><w:pict><w:x>{inner()}</w:x></w:pict></w:r>".replace("w:x>", "w:txbxContent>")
        ).replace('<w:color w:val="FEFEFE"/>', "<w:vanish/>"),
    ]
    return "".join(words.choice([text, text, *holders * (depth < 2)])() for _ in range(words.randint(1, 4)))


@pytest.mark.parametrize("seed", SEEDS)
def test_word(seed):
    words = Words(seed)
    words.check(*content_of(word_content, word(word_blocks(words)))[:2])


@pytest.mark.parametrize("seed", SEEDS)
def test_slides(seed):
    words, deck = Words(seed), pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    hiding = ['<a:rPr strike="sngStrike"/>', '<a:rPr><a:solidFill><a:prstClr val="white"/></a:solidFill></a:rPr>']
    for _ in range(15):
        shapes = slide.shapes.add_group_shape().shapes if words.random() < 0.3 else slide.shapes
        is_on_slide, is_hidden = words.random() < 0.8, words.random() < 0.2
        box = shapes.add_textbox(
            *map(Inches, (words.uniform(0, 8) + 20 * (not is_on_slide), words.uniform(0, 7), 2, 1))
        )
        box.element[0][0].set("hidden", str(int(is_hidden)))
        for style in words.choices(["", '<a:rPr baseline="30000"/>', *hiding], k=3):
            text = words.new(is_on_slide and not is_hidden and style not in hiding)
            box.element.txBody.extend(elements(f"<a:p><a:r>{style}<a:t>{text}</a:t></a:r></a:p>"))
    words.check(*content_of(slides_content, saved(deck))[:2])


@pytest.mark.parametrize("seed", SEEDS)
def test_captions(seed):
    words, text = Words(seed), "WEBVTT\n\n" * (seed % 2)
    forms = ["{}", "<b.a>{}</b>", "<v Ada>{}", "1 --> {}", "2 -> {}", "a<{}", "<00:00:01.000>{}", "{}\n", "NOTED {}"]
    for minute in range(10):
        lines = "\n".join(form.format(words.new(True)) for form in words.choices(forms, k=3))
        text += words.choice(["", f"{minute}\n"]) + f"00:0{minute}:00.000 --> 00:0{minute}:30.000\n{lines}\n\n"
    book = read({"a.vtt" if seed % 2 else "a.srt": text})
    words.check(book.pages[0].blocks, book.left_out)

import pytest

from tests.reading.books import failures, read, texts

VTT = """WEBVTT

NOTE not spoken

intro
00:05.000 --> 00:09.000 align:start
<v Ada>An arm has <i>six</i>
joints &amp; a hand.

01:02:03.500 --> 01:02:07.000
It stops if a<b and c>d.
"""
SRT = """1
00:00:05,000 --> 00:00:09,000
{\\an8}An arm has <font color="red">six</font>
joints & a hand.
\x20
2
01:02:03,500 --> 01:02:07,000
It stops if a<b and c>d.
"""


def cues(*timed):
    clocks = ((f"{start // 60:02}:{start % 60:02}.000", text) for start, text in timed)
    return "WEBVTT\n\n" + "".join(f"{clock} --> 59:00.000\n{text}\n\n" for clock, text in clocks)


def test_captions_are_cited_by_time():
    [page] = read({"arm-lecture.en.vtt": VTT}, "https://b.example").pages
    assert (page.title, page.url) == ("Arm lecture", "https://b.example/arm-lecture.en.vtt")
    assert [(block.text, block.anchor) for block in page.blocks[1:]] == [
        ("0:05", "t=5"),
        ("Ada: An arm has six joints & a hand.", None),
        ("1:02:03", "t=3723"),
        ("It stops if a<b and c>d.", None),
    ]


@pytest.mark.parametrize("data", [SRT.encode(), SRT.replace("\n", "\r\n").encode("utf-8-sig"), SRT.encode("utf-16")])
def test_subrip_is_read_however_it_was_saved(data):
    [page] = read({"a.srt": data}).pages
    assert texts(page) == ["0:05", "An arm has six joints & a hand.", "1:02:03", "It stops if a<b and c>d."]


def test_a_section_waits_for_the_end_of_its_sentence():
    [page] = read({"a.vtt": cues((0, "An arm"), (50, "lifts."), (55, "a leg"), (140, "walks"))}).pages
    assert texts(page) == ["0:00", "An arm lifts.", "0:55", "a leg", "2:20", "walks"]


def test_rolling_captions_say_each_line_once():
    rolling = cues((0, " \nan<00:00:00.500><c> arm</c>"), (2, "an arm\n "), (3, "an arm\nlifts things"))
    assert texts(read({"a.vtt": rolling}).pages[0]) == ["0:00", "an arm lifts things"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(SRT.replace("01:02:03,500", "01:02"), '"01:02 --> 01:02:07,000"'), ("Only a transcript.", "no timed captions")],
)
def test_no_caption_is_lost_in_silence(text, cause):
    assert cause in failures(read({"a.srt": text}))["a.srt"]


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ("So\nN2 + 3 H2 --> 2 NH3\n4 -> 5", ["So N2 + 3 H2 --> 2 NH3 4 -> 5"]),
        ("A <i.new.loud>valve</i>, <lang fr>oui</lang> &lt;b&gt;", ["A valve, oui <b>"]),
        ("<v Ada>Ready?</v>\n<v.loud\u00a0Bo Li>Yes.\nGo.", ["Ada: Ready?", "Bo Li: Yes. Go."]),
        ("<ruby>水<rt>みず</rt>車<rt>ぐるま</ruby>", ["水車"]),
        ("{\\pos(1,2)}<I>Open</I><br>it {x}", ["Open it {x}"]),
        ("Before a gap\n\nand after it", ["Before a gap and after it"]),
        ("Said\n \nNOTE cut this", ["Said"]),
        ("42", ["42"]),
    ],
)
def test_every_word_of_a_cue_is_kept_and_no_markup(payload, expected):
    assert texts(read({"a.vtt": cues((0, payload), (200, "End"))}).pages[0])[1:-2] == expected

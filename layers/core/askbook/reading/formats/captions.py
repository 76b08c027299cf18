"""Reads WebVTT and SubRip captions as sections of about a minute, each of which links to `#t=SECONDS`."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from askbook.errors import SourceError
from askbook.models.book import Block
from askbook.reading.assembling.titles import title_from_name
from askbook.reading.formats.dialect import escape_dollars
from askbook.reading.formats.glyphs import without_false_spaces
from askbook.reading.formats.office.omissions import Content, LeftOutTally
from askbook.reading.formats.office.package import page_of
from askbook.reading.plan import ParsedPage, SourceFile
from askbook.reading.sources.decoding import decode_text, tidy_text
from askbook.settings.reading import ReadingSettings

_SECTION_SECONDS = 45
# Captions made by a machine have no full stops to wait for.
_LONGEST_SECTION_SECONDS = 75
_CLOCK = r"(\d{1,4}(?::\d\d?){2}|\d{1,4}:\d\d(?=[.,]\d))(?:[.,:]\d+)?"
_TIMING = re.compile(rf"\s*{_CLOCK}\s*[-–—]+ ?>\s*{_CLOCK}(?=\s|$)")
_FAULTY_TIMING = re.compile(r"\s*-?\d{1,4}:[\w:., ]{1,20}[-–—]*>|.{0,30}-->\s*\d+:\d")
# Only the formats' own tags, so that "a<b and c>d" stays. SubRip files also carry SubStation's codes, in braces.
_TAGS = re.compile(
    r"(?i)</?(?:[bius]|c|v|em|strong|ruby|rb|rt)(?:\.[^\s<>]{0,200})?>|</?(?:lang|font|span)(?:[.\s][^<>]{0,200})?>"
    r"|<\d[\d:.]{4,15}>|\{\\[a-z\d][^{}]{0,200}\}|\{/?[biu]\}|&lrm;|&rlm;"
)
# A line of spaces belongs to its WebVTT cue, unless a comment or a named cue follows it.
_WEBVTT_GAP = r"\n{2,}|\n[ \t]+\n(?=NOTE\s|.+\n[\d:.]+ -->)"
_BREAKS = re.compile(r"<br ?/?>|\\[Nh](?![a-z])")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,200})?\s([^<>]{1,200})>|</v>")
_PRONUNCIATION = re.compile(r"<rt(?:\.[^\s<>]{0,200})?>.{0,200}?(?:</rt>|(?=</ruby>))")
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)\]]*$""")


class _Cue(NamedTuple):
    start: int
    speaker: str
    text: str


def read_captions(data: bytes, entry: SourceFile, _settings: ReadingSettings) -> ParsedPage:
    omissions = LeftOutTally()
    cues = _cues(decode_text(data).lstrip(), omissions)
    blocks = [block for section in _sections(cues) for block in _blocks(section)]
    # The language in a name such as "lecture.en.vtt" is no part of the title.
    name = re.sub(r"\.[a-z]{2}(-\w+)?(?=\.\w+$)", "", entry.path)
    return page_of(Content(blocks, omissions.listed()), entry, title_from_name(name))


def _timed_lines(text: str, omissions: LeftOutTally) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each cue's timing and lines. Text after a stray empty line stays with the cue before it."""
    is_webvtt = text.startswith("WEBVTT")
    timing, lines, rows = None, list[str](), list[str]()
    for block in re.split(_WEBVTT_GAP if is_webvtt else r"\n\s*\n", text.strip()):
        follows_lone_line, rows = len(rows) == 1, block.split("\n")
        has_timing = any(map(_TIMING.match, rows))
        if is_webvtt and not has_timing and (other := re.match(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)", block)):
            omissions.add("comment", int(other[1] == "NOTE"))
            continue
        for place, row in enumerate(rows):
            if found := _TIMING.match(row):
                # The line above a timing is the cue's number or, at the start of a WebVTT block, its name.
                if lines and (
                    (is_webvtt and place == 1) or (lines[-1].strip().isdigit() and (place or follows_lone_line))
                ):
                    lines.pop()
                if timing:
                    yield timing, lines
                else:
                    omissions.add("untimed word", len(" ".join(lines).removeprefix("WEBVTT").split()))
                timing, lines = found, []
            elif place < 2 and not has_timing and _FAULTY_TIMING.match(row):
                raise SourceError(f'a caption\'s time cannot be read: "{row.strip()[:60]}"; correct it')
            else:
                lines.append(row)
    if timing:
        yield timing, lines
    elif any(lines):
        raise SourceError("it has no timed captions; export it again as WebVTT or SubRip")


def _seconds(clock: str) -> int:
    return sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))


def _cues(text: str, omissions: LeftOutTally) -> Iterator[_Cue]:
    before, before_end = "", 0
    for timing, lines in _timed_lines(text, omissions):
        start, payload = _seconds(timing[1]), "\n".join(lines)
        payload, guides = _PRONUNCIATION.subn("", payload)
        omissions.add("pronunciation guide", guides)
        shown = [line for line in map(_plain, payload.split("\n")) if line]
        # Rolling captions show the last line again above each new one.
        if len(lines) > 1 and shown[:1] == [before] and start <= before_end:
            repeated, _, payload = payload.lstrip().partition("\n")
            payload = "".join(voice[0] for voice in _VOICE.finditer(repeated)) + payload
        pieces = ["", *_VOICE.split(payload)]
        for speaker, words in zip(pieces[::2], map(_plain, pieces[1::2]), strict=True):
            if words:
                yield _Cue(start, _plain(speaker or ""), words)
        before, before_end = "".join(shown[-1:]), _seconds(timing[2])


def _plain(text: str) -> str:
    return " ".join(tidy_text(html.unescape(_BREAKS.sub(" ", _TAGS.sub("", text)))).split())


def _sections(cues: Iterator[_Cue]) -> list[list[_Cue]]:
    sections: list[list[_Cue]] = []
    for cue in cues:
        is_after_sentence = bool(sections and _SENTENCE_END.search(sections[-1][-1].text))
        wait = _SECTION_SECONDS if is_after_sentence else _LONGEST_SECTION_SECONDS
        if not sections or abs(cue.start - sections[-1][0].start) >= wait:
            sections.append([])
        sections[-1].append(cue)
    return sections


def _blocks(section: list[_Cue]) -> Iterator[Block]:
    start = section[0].start
    hours, minutes, seconds = start // 3600, start // 60 % 60, start % 60
    clock = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
    yield Block(kind="heading", text=clock, level=2, anchor=f"t={start}")
    for speaker, cues in groupby(section, key=lambda cue: cue.speaker):
        text = without_false_spaces(" ".join(cue.text for cue in cues))
        yield Block(kind="paragraph", text=escape_dollars(f"{speaker}: {text}" if speaker else text))

"""Puts a model's transcripts in the place of a PDF's scanned pages, and names the pages that have none."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from askbook.errors import SourceError
from askbook.models.book import Block, LeftOut, Skipped
from askbook.reading.formats.glyphs import PICTURE
from askbook.reading.formats.markdown.render import blocks_of_markdown
from askbook.reading.plan import Batch, ParsedPage
from askbook.settings.reading import ReadingSettings

SCAN = "page that is a scan or a picture"
NO_MODEL = "Set GEMINI_API_KEY or ASKBOOK_OPENAI_MODEL and publish, so that a model transcribes it"
_LISTED_RANGES = 10


@dataclass(frozen=True)
class Untranscribed:
    """`remedy` is a sentence without its full stop."""

    remedy: str


def with_transcripts(
    batch: Batch, transcript_of: Callable[[str], str | Untranscribed], settings: ReadingSettings
) -> Batch:
    """`transcript_of` takes the name of a page's picture, which is empty if that was not stored."""
    found = [
        _transcribed(page, transcript_of, settings) if any(block.scan for block in page.blocks) else page
        for page in batch.pages
    ]
    pages = tuple(item for item in found if isinstance(item, ParsedPage))
    skipped = (*batch.skipped, *(item for item in found if isinstance(item, Skipped)))
    return batch.model_copy(update={"pages": pages, "skipped": skipped})


def _transcribed(
    page: ParsedPage, transcript_of: Callable[[str], str | Untranscribed], settings: ReadingSettings
) -> ParsedPage | Skipped:
    blocks: list[Block] = []
    unread = defaultdict(list)
    for block in page.blocks:
        if not block.scan:
            blocks.append(block)
            continue
        found = transcript_of(block.figures[0].name if block.figures else "")
        read = _blocks_of(found, block.anchor, settings) if isinstance(found, str) else found
        if isinstance(read, Untranscribed):
            unread[read.remedy].append(int(str(block.anchor).removeprefix("page=")))
        else:
            blocks += read
    causes = [f"{page_ranges(numbers)}. {remedy}, or run OCR on the file" for remedy, numbers in unread.items()]
    if all(block.text == PICTURE for block in blocks[1:]):
        reason = f"it is a scanned PDF, with no text on {'; '.join(causes) or 'any page'}"
        return Skipped(path=page.path, reason=reason, failed=True)
    numbers = [number for own in unread.values() for number in own]
    left_out = [LeftOut(what=SCAN, count=len(numbers), where=page_ranges(numbers))] if numbers else []
    warnings = [f"{page.path} has a scan that was not read, on {cause}." for cause in causes]
    return page.model_copy(
        update={
            "blocks": tuple(blocks),
            "left_out": (*page.left_out, *left_out),
            "warnings": (*page.warnings, *warnings),
        }
    )


def page_ranges(pages: Iterable[int]) -> str:
    """Such as "pages 2, 5-6"."""
    numbers = set(pages)
    starts, ends = (sorted(number for number in numbers if number + step not in numbers) for step in (-1, 1))
    ranges = [f"{start}-{end}" if start < end else str(start) for start, end in zip(starts, ends, strict=True)]
    others = " and others" * (len(ranges) > _LISTED_RANGES)
    return f"page{'s' * (len(numbers) > 1)} {', '.join(ranges[:_LISTED_RANGES])}{others}"


def _blocks_of(markdown: str, anchor: str | None, settings: ReadingSettings) -> list[Block] | Untranscribed:
    try:
        blocks = blocks_of_markdown(markdown, anchor, 2, settings)
    except SourceError as error:
        return Untranscribed(f"Its transcript cannot be read: {error}")
    return [block.model_copy(update={"transcribed": True}) for block in blocks]

"""What a plain page shows. A PDF or an EPUB has one URL, so its page holds all its chapters and shows one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise
from urllib.parse import quote

from askbook.models.book import Block, Page
from askbook.preview.markup import block_html
from askbook.preview.replies import FILES


@dataclass(frozen=True)
class Article:
    """One chapter as it is shown. `pictures` reads each picture that `html` shows, by its path."""

    title: str
    url: str
    html: str
    pictures: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)


def chapters_of(page: Page, kind: str) -> Iterator[Article]:
    starts = [at for at, block in enumerate(page.blocks) if block.level == 2] if kind == "pdf" else []
    seen: set[str | None] = set()
    for start, stop in pairwise([0, *starts, len(page.blocks)]):
        blocks = page.blocks[start:stop]
        html = _original_link(page, blocks) if kind == "pdf" else ""
        for block in blocks:
            # Every block of a PDF's page has that page as its anchor, and an id may be used once.
            html += block_html(block.model_copy(update={"anchor": None}) if block.anchor in seen else block)
            seen.add(block.anchor)
        yield Article(blocks[0].text if start else page.title, page.url, html)


def _original_link(page: Page, blocks: Sequence[Block]) -> str:
    anchor = next((block.anchor for block in blocks if block.anchor), "page=1")
    href = escape(f"{FILES}{quote(page.path)}#{anchor}")
    return f'<p class="original"><a href="{href}">See it as printed, with its figures</a></p>'

"""Gives each figure to its caption or the text beside it, and leaves out logos."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from askbook.models.book import Block, Page
from askbook.models.figures import Figure

# A lower-case word after the number, as in "Figure 9 shows", makes it a mention and not a caption.
CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|abb(?:ildung)?|exhibit|plate|diagram|chart|illustration|рис(?:унок)?|图|図|شكل|चित्र)"
    r"\.? ?[A-Z]?[.-]?\d++(?:[.\-–]\d+)*+(?! [a-z])"
)
# How many blocks away a figure's stated caption may be, since the descriptions of its parts come between them.
_REACH = 8
_NEARLY_ALL, _FEWEST = 0.6, 3
_SHEET = re.compile(r"(page|slide)=\d+")


def placeholder(figures: Iterable[Figure], anchor: str | None = None) -> Block:
    """What a reader puts where it met the pictures, after any description of them."""
    return Block(kind="paragraph", text="", anchor=anchor, figures=tuple(figures))


def with_figures_placed(blocks: Sequence[Block]) -> list[Block]:
    """The blocks without the placeholders."""
    texts: list[Block] = []
    waiting: list[tuple[int, Block]] = []
    for block in blocks:
        if block.text:
            texts.append(block)
        else:
            waiting.append((len(texts), block))
    given: defaultdict[int, list[Figure]] = defaultdict(list)
    for gap, block in waiting if texts else ():
        for figure in block.figures:
            at, is_caption = _holder(figure, gap, block.anchor, texts, given)
            if at < 0:  # A banner above the page's title.
                continue
            caption = texts[at].text if is_caption else ""
            given[at].append(figure.model_copy(update={"caption": caption, "follows": at < gap}))
    for at, figures in given.items():
        texts[at] = texts[at].model_copy(update={"figures": (*texts[at].figures, *figures)})
    return texts


def _holder(
    figure: Figure, gap: int, anchor: str | None, texts: Sequence[Block], given: dict[int, list[Figure]]
) -> tuple[int, bool]:
    """The index of the block for a figure that stands just before `texts[gap]`, and whether that is its caption."""

    def is_near(at: int) -> bool:
        return 0 <= at < len(texts) and texts[at].kind != "heading" and anchor in (None, texts[at].anchor)

    before = list(takewhile(is_near, range(gap - 1, gap - _REACH, -1)))
    after = list(takewhile(is_near, range(gap, gap + _REACH)))
    if stated := _opening(figure.caption):
        for at in (*after, *before):
            if _opening(texts[at].text).startswith(stated):
                return at, True
    has_own_block = bool(before) and _opening(texts[before[0]].text) == _opening(figure.description)
    # A caption above the picture is its own only if an earlier picture has not taken it.
    above = [at for at in before[has_own_block : has_own_block + 1] if at not in given]
    for at in (*above, *after[:1]):
        if CAPTION.match(texts[at].text):
            return at, True
    return next(iter([*before[has_own_block and not figure.is_described :], *after]), gap - 1), False


def _opening(text: str) -> str:
    return re.sub(r"[\W_]+", "", text[:200])[:16]


def without_logos(pages: Sequence[Page]) -> list[Page]:
    """Leaves out the pictures that a template puts on nearly every page or slide."""
    logos = set(_repeated([page.blocks for page in pages]))
    for page in pages:
        logos.update(_repeated(_sheets(page)))

    def cleared(block: Block) -> Block:
        kept = tuple(figure for figure in block.figures if figure.caption or figure.name not in logos)
        return block if kept == block.figures else block.model_copy(update={"figures": kept})

    return [page.model_copy(update={"blocks": tuple(map(cleared, page.blocks))}) if logos else page for page in pages]


def _sheets(page: Page) -> list[list[Block]]:
    """The blocks of each page of a PDF, or of each slide."""
    sheets, anchor = defaultdict(list), ""
    for block in page.blocks:
        anchor = block.anchor if block.anchor and _SHEET.fullmatch(block.anchor) else anchor
        sheets[anchor].append(block)
    return [blocks for anchor, blocks in sheets.items() if anchor]


def _repeated(sheets: Sequence[Sequence[Block]]) -> Iterator[str]:
    places = defaultdict(set)
    for number, blocks in enumerate(sheets):
        for figure in (figure for block in blocks for figure in block.figures):
            places[figure.name].add(number)
    return (name for name, found in places.items() if len(found) >= max(_FEWEST, _NEARLY_ALL * len(sheets)))

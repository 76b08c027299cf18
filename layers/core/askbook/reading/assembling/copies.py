"""Finds what a site repeats or adds to the book: copies of pages, stubs, downloads, and its template's text."""

import posixpath
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice, tee

from askbook.reading.plan import ParsedPage
from askbook.reading.routes import is_index, key_of
from askbook.reading.sources.kinds import FORMATS, TABLE_FORMATS
from askbook.reading.sources.selection import chosen_patterns, matches
from askbook.settings.reading import ReadingSettings

# A longer book is compared by a sample of its phrases, since all of them take ten times its size in memory.
_COMPARED_WHOLE = 3_000_000
_LONGEST_STUB = 500
_WORD = re.compile(r"[^\W\d_]+")
_ASSET_FOLDER = re.compile(r"(^|/)(assets|static|files|downloads|attachments|img|images|fonts?|webfonts|libs?|vendor)/")
_NEARLY_ALL = 0.7
_LEGAL = re.compile(r"©|copyright|all rights reserved|licensed under|(powered|built) (by|with)", re.IGNORECASE)


def downloads(pages: Sequence[ParsedPage], settings: ReadingSettings) -> dict[str, str]:
    """The reason to leave out each paper, data file or source that a generated site offers for download."""
    stems = {posixpath.splitext(page.path)[0] for page in pages if page.format == "html" and not page.root_guessed}
    reasons = {}
    for page in (page for page in pages if stems and page.format != "html"):
        is_source = posixpath.splitext(page.path)[0] in stems
        is_download = is_source or page.format in TABLE_FORMATS or _ASSET_FOLDER.search(page.path)
        if is_download and not matches(chosen_patterns(settings), page.path, "include"):
            reasons[page.path] = "a download of the site; ASKBOOK_INCLUDE can name it"
    return reasons


def noindex_stubs(pages: Sequence[ParsedPage]) -> dict[str, str]:
    """Short pages marked `noindex`. The mark is ignored on long pages, and when most of the site has it."""
    hidden = [page for page in pages if page.noindex]
    stubs = [page.path for page in hidden if sum(len(block.text) for block in page.blocks) < _LONGEST_STUB]
    return dict.fromkeys(stubs, "a stub marked noindex") if len(hidden) * 2 <= len(pages) else {}


def repeats(pages: Sequence[ParsedPage]) -> dict[str, str]:
    """The reason for leaving out each page whose text is elsewhere in the book."""
    reasons = _index_copies(pages) | _print_pages(pages)
    return reasons | _other_formats([page for page in pages if page.path not in reasons])


def _index_copies(pages: Sequence[ParsedPage]) -> dict[str, str]:
    """mdBook serves its first page a second time as `index.html`, and some hosts want both `x.html` and `x/`."""
    by_text = defaultdict(list)
    for page in pages:
        by_text[tuple(block.text for block in page.blocks)].append(page.path)
    reasons = {}
    for paths in by_text.values():
        original = min(paths, key=is_index)
        for path in paths:
            if path != original and (key_of(path) == key_of(original) or (is_index(path) and not is_index(original))):
                reasons[path] = f"it repeats {original}"
    return reasons


def _print_pages(pages: Sequence[ParsedPage]) -> dict[str, str]:
    texts = {page.path: {block.text for block in page.blocks if block.kind != "heading"} for page in pages}
    uses = Counter(text for own in texts.values() for text in own)
    reasons = {}
    for page in pages:
        own = texts[page.path]
        is_named = bool(re.search(r"(^|/)_?print(_page)?$", key_of(page.path)))
        if not is_named and (len(own) < len(uses) / 3 or sum(uses[text] > 1 for text in own) < 0.8 * len(own)):
            continue
        held = sum(len(other) < len(own) and len(other & own) >= 0.8 * len(other) for other in texts.values())
        if held >= 2 or (is_named and page.noindex and len(pages) > 1):
            reasons[page.path] = "it repeats the whole book on one page"
    return reasons


def _phrases(page: ParsedPage, one_in: int) -> set[int]:
    """Hashes of its runs of four words. Any two pages, in any process, keep the same `one_in` of them."""
    texts = (block.text.lower() for block in page.blocks)
    words = (zlib.crc32(word[0].encode()) for text in texts for word in _WORD.finditer(text))
    runs = zip(*(islice(copy, start, None) for start, copy in enumerate(tee(words, 4))), strict=False)
    return {phrase for phrase in map(hash, runs) if phrase % one_in == 0}


def _other_formats(pages: Sequence[ParsedPage]) -> dict[str, str]:
    """The pages that repeat text of another format, as when a site comes with its Markdown or a PDF of itself."""
    formats = sorted({page.format for page in pages}, key=list(FORMATS).index)
    one_in = 1 + sum(len(block.text) for page in pages for block in page.blocks) // _COMPARED_WHOLE
    known: set[int] = set()
    reasons = {}
    for kind in formats if len(formats) > 1 else ():
        phrases = {page.path: _phrases(page, one_in) for page in pages if page.format == kind}
        for path, own in phrases.items():
            if len(own) >= 20 and len(own & known) >= 0.8 * len(own):
                reasons[path] = "the book has its text in another format"
        known.update(*phrases.values())
    return reasons


def is_label_like(text: str) -> bool:
    """Whether text reads like a label, a menu or a footer, and not like sentences of the book."""
    is_labels = all(len(line) < 100 and not line.endswith((".", "?", "!")) for line in text.split("\n"))
    return is_labels or (len(text) < 300 and bool(_LEGAL.search(text)))


def without_boilerplate(pages: list[ParsedPage]) -> list[ParsedPage]:
    """Removes what a template puts on every page, where the page did not mark its own content."""
    guessed = [page for page in pages if page.root_guessed]
    uses = Counter(text for page in guessed for text in _edge_texts(page))
    common = {
        text for text, count in uses.items() if count >= max(3, _NEARLY_ALL * len(guessed)) and is_label_like(text)
    }
    titles = Counter(page.title for page in guessed)
    names = {title for title, count in titles.items() if count >= max(2, _NEARLY_ALL * len(guessed))}
    return [_retitled(_trimmed(page, common), names) if page.root_guessed else page for page in pages]


def _edge_texts(page: ParsedPage) -> set[str]:
    return {block.text for block in (*page.blocks[1:9], *page.blocks[-8:]) if block.kind in ("paragraph", "list")}


def _trimmed(page: ParsedPage, common: set[str]) -> ParsedPage:
    title, *body = page.blocks
    own = [index for index, block in enumerate(body) if block.kind == "heading" or block.text not in common]
    return page.model_copy(update={"blocks": (title, *body[own[0] : own[-1] + 1])}) if own else page


def _retitled(page: ParsedPage, book_names: set[str]) -> ParsedPage:
    """Where every h1 is the name of the book, the next heading is the page's title."""
    if page.title not in book_names or len(page.blocks) < 3 or page.blocks[1].kind != "heading":
        return page
    heading = page.blocks[1].model_copy(update={"level": 1})
    return page.model_copy(update={"title": heading.text.replace("`", ""), "blocks": (heading, *page.blocks[2:])})

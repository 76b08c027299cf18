"""The files of a built site, without what the live edition hides from readers."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from html import escape
from itertools import groupby

from lxml import etree

from askbook.editions.files import load_omissions
from askbook.editions.stored import chunks_of
from askbook.models.book import Page, Rules
from askbook.pages.content import open_pages
from askbook.preview.leaks import HiddenNames, HiddenText, has_words, linked_file, phrase, words_in, words_shown
from askbook.reading.formats.html.clutter import remove_opted_out
from askbook.reading.formats.html.generators import generator_of
from askbook.reading.formats.html.hidden import remove_hidden
from askbook.reading.formats.html.styles import load_style_sheets
from askbook.reading.formats.html.tree import Document, sweep
from askbook.reading.routes import file_of, is_external, key_of
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import format_of
from askbook.reading.sources.limits import Budget
from askbook.reading.sources.selection import excluded
from askbook.serving.live import OpenEdition
from askbook.settings.reading import ReadingSettings

_TEXT_FORMATS = ("html", "markdown", "notebook", "text", "captions")
_TITLE = re.compile(r"<h1\b[^>]*>(.*?)</h1", re.IGNORECASE | re.DOTALL)
# Not found with a parser, because a script may hold the HTML of a menu, as mdBook's does.
_LINK = re.compile(r"(<a\s[^<>]*>)(.{0,5000}?)</a\s*>|<link\s[^<>]*>", re.IGNORECASE | re.DOTALL)
_HREF = re.compile(r"""\shref=\\?["']?([^"'\\#>]*)""", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Hidden:
    """Readers may have nothing of a `withheld` file, and of one that is hidden `in_part` only its page of /read.

    Pages `with_unseen` hide some of their text in their own markup.
    """

    withheld: frozenset[str] = frozenset()
    in_part: frozenset[str] = frozenset()
    with_unseen: frozenset[str] = frozenset()
    rules: Rules = field(default_factory=Rules)


def hidden_by(live: OpenEdition, source: Sequence[Page]) -> Hidden:
    """`source` is given if it may differ from the edition, as after a rollback. What the edition lacks is hidden."""
    blobs, pages = live.ports.blobs, {page.path: page for page in source}
    omissions, opened = load_omissions(blobs, live.edition), open_pages(live, datetime.now(UTC))
    known = {*pages, *omissions.files, *(page.path for page in live.contents.unopened())}
    in_part = {*omissions.with_notes, *(page.path for page in opened if page.hints_only)}
    for path, chunks in groupby(chunks_of(blobs, live.edition.id) if source else (), key=lambda chunk: chunk.path):
        published = Counter(word for chunk in chunks for word in words_in(" ".join([*chunk.section, chunk.text])))
        if path in pages and not Counter(words_in(_text(pages[path]))) <= published:
            in_part.add(path)
    withheld = frozenset(known - {page.path for page in opened})
    rules = Rules.model_validate(live.config, from_attributes=True)
    return Hidden(withheld, frozenset(in_part), frozenset(omissions.with_unseen), rules)


class SiteFiles:
    """`formats` lists the files of the source's pages. `base` is the site's path."""

    def __init__(
        self,
        files: Files,
        formats: Mapping[str, str],
        read_pages: Callable[[], Sequence[Page]],
        hidden: Hidden,
        base: str,
        settings: ReadingSettings,
    ) -> None:
        self._files, self._formats, self._read_pages = files, formats, read_pages
        self._hidden, self._base, self._settings = hidden, base, settings
        # An EPUB is hidden with any of its chapters.
        self._hidden_files = files.sizes.keys() & map(file_of, hidden.withheld | hidden.in_part)
        self._unlinked = {key_of(path) for path in hidden.withheld & files.sizes.keys()} - {""}
        self._may_serve = cache(self._reveals_nothing)

    def read(self, path: str) -> bytes | None:
        return self._trimmed(path) if self._may_serve(path) else None

    def _reveals_nothing(self, path: str) -> bool:
        if path in self._hidden_files or excluded(path, self._hidden.rules):
            return False
        if not (self._hidden_files or self._with_ignored_parts):
            return True
        text = self._trimmed(path).decode(errors="replace") if has_words(path) else ""
        if path in self._shown_pages:
            return format_of(path) != "html" or not self._hidden_names.is_in(text)
        return not (self._hidden_text.is_in(path, text) or self._hidden_names.is_in(text))

    @cached_property
    def _with_ignored_parts(self) -> set[str]:
        html = (path for path, kind in self._formats.items() if kind == "html")
        selector, unseen = self._hidden.rules.ignore_selector, self._hidden.with_unseen
        return {path for path in html if selector or path in unseen or b"askbook-ignore" in self._files.read(path)}

    @cached_property
    def _shown_pages(self) -> dict[str, str]:
        """The words of each page that readers may have whole, by its path."""
        hidden = self._hidden.withheld | self._hidden.in_part
        return {page.path: phrase(words_in(_text(page))) for page in self._read_pages() if page.path not in hidden}

    @cached_property
    def _hidden_text(self) -> HiddenText:
        hidden = [(path, self._markup(path)) for path in self._hidden_files | self._with_ignored_parts]
        # A PDF or a Word file has no markup to read.
        hidden += [
            (page.path, escape(_text(page))) for page in self._read_pages() if page.path not in self._shown_pages
        ]
        shown = [(path, self._markup(path, self._trimmed)) for path in self._shown_pages]
        return HiddenText(hidden, [*shown, *self._shown_pages.items()], self._base)

    @cached_property
    def _hidden_names(self) -> HiddenNames:
        """A title or an address that an open page has too is no secret."""
        withheld, titles = self._hidden.withheld, {page.path: page.title for page in self._read_pages()}
        opened = titles.keys() - withheld
        hidden_titles = {title for path in withheld for title in self._titles_of(path, titles.get(path, ""))}
        shown = [title for path in opened for title in self._titles_of(path, titles[path])]
        shown += self._shown_pages.values()
        open_keys = [f"/{key_of(path)}" for path in opened]
        return HiddenNames(
            [title for title in hidden_titles if title.strip() and not any(title in text for text in shown)],
            [key for key in self._unlinked if not any(other.endswith(f"/{key}") for other in open_keys)],
        )

    def _titles_of(self, path: str, as_read: str) -> list[str]:
        """An excluded page is not read, so only its markup has its title."""
        return [phrase(words_in(as_read)), *(phrase(words_shown(h1)) for h1 in _TITLE.findall(self._markup(path)))]

    def _markup(self, path: str, read: Callable[[str], bytes] | None = None) -> str:
        is_text = path in self._files.sizes and format_of(path) in _TEXT_FORMATS
        return (read or self._files.read)(path).decode(errors="replace") if is_text else ""

    def _trimmed(self, path: str) -> bytes:
        """A page loses what the author hides or leaves out. A page or a script loses its links to withheld pages."""
        content = self._without_ignored_parts(path) if path in self._with_ignored_parts else self._files.read(path)
        if self._hidden.withheld and format_of(path) == "html":
            html = _LINK.sub(partial(self._unless_withheld, path), decode_text(content))
            return (self._hidden_names.without_captions(html) if path in self._shown_pages else html).encode()
        if self._unlinked and path.endswith(".js"):
            return _LINK.sub(partial(self._unless_withheld, path), content.decode(errors="replace")).encode()
        return content

    def _unless_withheld(self, path: str, link: re.Match[str]) -> str:
        address = href[1] if (href := _HREF.search(link[1] or link[0])) else ""
        if not address or is_external(address) or key_of(linked_file(path, address, self._base)) not in self._unlinked:
            return link[0]
        # A link in the page's own text leaves its words behind.
        words = words_shown(link[2] or "")
        return link[2] if words and phrase(words) in self._shown_pages.get(path, "") else ""

    def _without_ignored_parts(self, path: str) -> bytes:
        document = Document(decode_text(self._files.read(path)), Budget(self._settings))
        if path in self._hidden.with_unseen:
            load_style_sheets(document, path, self._files)
            body = document.first(generator_of(document).content)
            remove_hidden(document, document.root if body is None else body)
            sweep(document.root)
        remove_opted_out(document, self._hidden.rules.ignore_selector)
        return etree.tostring(document.root, method="html", encoding="utf-8", doctype="<!doctype html>")


def _text(page: Page) -> str:
    return "\n".join(block.text for block in page.blocks)

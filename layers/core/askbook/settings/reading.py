"""The settings of a publish: what is read, in which language, how a site is crawled, and the quality gate."""

from pydantic import Field, PrivateAttr

from askbook.models.book import Rules
from askbook.models.language import LanguageTag
from askbook.settings.base import CommaList, Group


class ReadingSettings(Group):
    """Reading"""

    include: CommaList = Field(
        default=(), description="Read only the files that match one of these `.gitignore`-style patterns."
    )
    exclude: CommaList = Field(default=(), description="Leave out the files that match one of these patterns.")
    content_selector: str | None = Field(
        default=None, description="CSS selector for the text of an HTML page. A page without a match is skipped."
    )
    ignore_selector: str | None = Field(
        default=None, description="CSS selector for elements to leave out of every page, such as `.solution`."
    )
    versions: CommaList = Field(default=(), description="Versions to read besides the current one, or `*` for all.")
    locales: CommaList = Field(default=(), description="Locales to read besides the default one, or `*` for all.")
    speaker_notes: bool | None = Field(default=None, description="Read the speaker notes of slides too.")
    max_file_mb: int = Field(
        default=200, ge=1, description="The largest PDF, EPUB, notebook, Word or PowerPoint file, in MiB."
    )
    max_page_mb: int = Field(
        default=8,
        ge=1,
        description="The largest HTML, Markdown or text file, in MiB. It also bounds a page's elements and lines.",
    )
    max_book_mb: int = Field(default=64, ge=1, description="The most text in a book, in MiB.")
    max_parser_mb: int = Field(
        default=400,
        ge=100,
        description="The most memory for reading one picture, PDF, Word or PowerPoint file, the file included, in MiB.",
    )
    max_pages: int = Field(default=20_000, ge=1, description="The most pages in a book, or in one PDF.")
    max_scan_pages: int = Field(
        default=200, ge=0, description="The most scanned pages that one publish has a model transcribe."
    )
    max_zip_mb: int = Field(default=2048, ge=1, description="The most that a zip or EPUB may unpack to, in MiB.")
    max_zip_entries: int = Field(default=100_000, ge=1, description="The most entries in a zip or EPUB.")
    # The patterns of `hints_only` and [[release]]. A file that one of them names is meant to be in the book.
    _page_patterns: tuple[str, ...] = PrivateAttr(default=())
    _timezone: str | None = PrivateAttr(default=None)

    @property
    def timezone(self) -> str | None:
        return self._timezone

    @property
    def page_patterns(self) -> tuple[str, ...]:
        return self._page_patterns

    @property
    def naming_patterns(self) -> tuple[str, ...]:
        return (*self.include, *self._page_patterns)

    @property
    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in Rules.model_fields})


class LanguageSettings(Group):
    """Languages"""

    language: LanguageTag | None = Field(
        None, description="The book's language, such as `es` or `zh-CN`. Absent: found from the book."
    )
    multilingual: bool | None = Field(
        None,
        description="Publish an English book with multilingual search models too, so that it can be asked in any "
        "language with no language model.",
    )


class CrawlingSettings(Group):
    """Crawling"""

    crawl_max_pages: int = Field(20_000, ge=1, description="The most addresses that one crawl may visit.")
    crawl_max_mb: int = Field(1024, ge=1, description="The most that one crawl's pages may add up to, in MiB.")
    crawl_max_seconds: float = Field(3600, gt=0, description="The most time that one crawl may spend downloading.")
    crawl_concurrency: int = Field(4, ge=1, le=16, description="How many pages are downloaded at once.")
    crawl_timeout: float = Field(30, gt=0, le=60, description="Seconds to wait for one page, with its redirects.")


class EvaluationSettings(Group):
    """Quality gate"""

    gate_allowed_losses: int = Field(
        0, ge=0, description="How many of the question file's answers a new edition may lose and still go live."
    )

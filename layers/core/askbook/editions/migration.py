"""Opens an edition of an earlier release: makes the files that it lacks, and keeps its text analysis.

The files are made as they are read, because a stack's query function may not write an edition. The index of a format 1
home is moved once, by its adapter.
"""

import re
import unicodedata
from functools import cache
from itertools import groupby

from askbook.editions import stored
from askbook.errors import EditionError
from askbook.languages import ANALYSIS, Analyzer, Lexicon, analyzer_for
from askbook.languages.language import language_for
from askbook.models.base import Frozen
from askbook.models.book import Rules, Skipped
from askbook.models.config import BookConfig
from askbook.models.editions import Edition, Omissions
from askbook.models.outline import Outline, OutlinePage, build_outline
from askbook.ports import Blobs
from askbook.text.addresses import leading_divisions


class _RunNotes(Frozen):
    skipped: tuple[Skipped, ...] = ()


def outline_from_chunks(blobs: Blobs, edition: Edition) -> Outline:
    chunks = list(stored.chunks_of(blobs, edition.id))
    pages = []
    for path, (first, *_) in groupby(chunks, key=lambda chunk: chunk.path):
        numbers = first.label.removeprefix("Source: ").partition(" - ")[0]
        url = first.url.removesuffix(f"#{first.anchor}")
        pages.append(OutlinePage(path=path, url=url, title=first.title, place=tuple(leading_divisions(numbers))))
    return build_outline(chunks, pages)


def omissions_from_notes(blobs: Blobs, config: BookConfig) -> Omissions:
    """Neither earlier release kept this record, but the notes of its last runs name the files that they left out."""
    keys = [key for key in blobs.sizes("runs/") if key.split("/")[2:] == ["notes.json.gz"]]
    skipped = [file for key in keys for file in stored.load(blobs, key, _RunNotes).skipped]
    return Omissions(
        rules=Rules.model_validate(config, from_attributes=True),
        files={file.path: "" for file in skipped if re.search("ASKBOOK_(IN|EX)CLUDE", file.reason)},
        reads_notes=True,
    )


def analyzer_of(language: str, analysis: int) -> Analyzer:
    """The text analysis that an edition's keyword vectors were made with, and so must be searched with."""
    if analysis > ANALYSIS:
        raise EditionError(f"This edition was indexed by a newer askbook (text analysis {analysis}). Upgrade askbook.")
    return _format_1_analyzer() if analysis == 1 else analyzer_for(language)


def read_lexicon(data: bytes, edition: Edition) -> Lexicon:
    """Format 1 called every book English. If its commonest words say otherwise, its language is undetermined."""
    analyzer = analyzer_of(edition.language, edition.analysis)
    if analyzer.version == ANALYSIS:
        return Lexicon.model_validate_json(data)
    lexicon = _Format1Lexicon.model_validate_json(data)
    is_english = len(analyzer.stop_words.intersection(lexicon.words[:50])) > 1
    return lexicon if is_english else lexicon.model_copy(update={"language": "und"})


class _Format1Analyzer(Analyzer):
    """Reads every book as English, and knows no operators."""

    version = 1

    _IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"
    _WORD = rf"[{_IDEOGRAPH}]|[^\W_{_IDEOGRAPH}]+(?:(?:[_./:-]+|['’])[^\W_{_IDEOGRAPH}]+)*"

    def words(self, text: str) -> list[str]:
        return re.findall(self._WORD, re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))

    def is_common(self, word: str) -> bool:
        return super().is_common(word.encode("ascii", "ignore").decode())

    def _terms_of_word(self, word: str) -> tuple[str, ...]:
        return self._stems(word)


@cache
def _format_1_analyzer() -> Analyzer:
    return _Format1Analyzer(language_for("en"))


class _Format1Lexicon(Lexicon):
    @property
    def analyzer(self) -> Analyzer:
        return _format_1_analyzer()

"""How many citation links Chromium matches in their page: `python -m benchmarks.links [BOOK...]`.

Spans, which a model cites, and excerpts, which a quoted answer does, are drawn at random from each book and linked as
an answer would link them. Chromium's own search then runs on the page that `askbook serve` shows, and makes what it
matched the `:target`. A quote that gets no directive at all counts as a miss. A match may lie before the cited
section, where the page has the same words twice.
"""

import argparse
import random
import re
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from urllib.parse import urldefrag

from playwright.sync_api import Browser, Page

from askbook.answering.keyless.excerpts import excerpts_of
from askbook.api.server import make_app
from askbook.languages import analyzer_for
from askbook.languages.detection import book_language
from askbook.models.book import Chunk
from askbook.preview.book import Preview
from askbook.publishing.chunking.chunker import chunk_book
from askbook.reading.book import read_book
from askbook.reading.sources.files import open_files
from askbook.settings import Settings
from askbook.text.fragments import link_to_quote
from askbook.wiring import Wiring
from benchmarks.serving_rig import EXAMPLE
from tests.api.serving import serving
from tests.widget.chromium import chromium

TARGET = 0.98

# A search that fails leaves the last target in place, so each begins from a target of its own.
_FOLLOW = """async ([directive, anchor]) => {
  location.replace("#");
  location.replace("#unmatched");
  location.replace(`#:~:${directive}`);
  const isMatched = () => document.querySelector(":target:not(#unmatched)");
  for (let frame = 0; frame < 60 && !isMatched(); frame++) await new Promise(requestAnimationFrame);
  if (!isMatched()) return "unmatched";
  const place = document.getElementById(anchor)?.compareDocumentPosition(isMatched());
  return place & Node.DOCUMENT_POSITION_PRECEDING ? "earlier" : "in place";
}"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="*", type=Path, default=[EXAMPLE], help="by default the example book")
    parser.add_argument("--quotes", type=int, default=150, help="how many to draw from each source")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each link that missed")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with chromium() as browser:
        for source in options.books:
            verdicts = check_source(browser, source, options)
            print(_line("/".join(source.resolve().parts[-2:]), verdicts), flush=True)
            total += verdicts
    print(_line(f"all (target {TARGET:.0%})", total))
    return 0 if _found(total) >= TARGET * total.total() else 1


def check_source(browser: Browser, source: Path, options: argparse.Namespace) -> Counter[str]:
    settings = Settings()
    files = open_files(source, settings)
    preview = Preview(files, settings)
    pages = read_book(files, settings, preview.base_url).pages
    language = book_language(pages).code
    chunks, analyzer = chunk_book(pages, settings, Wiring(settings).chunking_spec, language), analyzer_for(language)
    quotes = [(chunk, span.text) for chunk in chunks for span in analyzer.spans(chunk.text)]
    quotes += [(chunk, excerpt.quote) for chunk in chunks for excerpt in excerpts_of(chunk, analyzer)]
    drawn = random.Random(options.seed).sample(quotes, min(options.quotes, len(quotes)))
    drawn.sort(key=lambda quote: quote[0].position)
    verdicts: Counter[str] = Counter()
    with (
        serving(make_app(Wiring(settings), site=lambda request, _: preview.reply(request.path))) as origin,
        browser.new_page() as page,
    ):
        _keep_on(origin, page)
        for url, on_page in groupby(drawn, lambda quote: urldefrag(quote[0].url).url):
            page.goto(origin + url)
            page.evaluate("document.body.append(Object.assign(document.createElement('i'), {id: 'unmatched'}))")
            for chunk, quote in on_page:
                verdict = _follow(page, chunk, quote)
                verdicts[verdict] += 1
                if options.misses and verdict != "in place":
                    print(f"  {verdict}: {link_to_quote(chunk.url, quote, chunk.text)} {quote[:200]!r}")
    return verdicts


def _follow(page: Page, chunk: Chunk, quote: str) -> str:
    _, _, directive = link_to_quote(chunk.url, quote, chunk.text).partition(":~:")
    return str(page.evaluate(_FOLLOW, [directive, chunk.anchor])) if directive else "no words"


def _keep_on(origin: str, page: Page) -> None:
    """The books name scripts and images on other hosts."""
    page.route(re.compile(f"^(?!{re.escape(origin)}/)"), lambda route: route.abort())


def _found(verdicts: Counter[str]) -> int:
    return verdicts["in place"] + verdicts["earlier"]


def _line(name: str, verdicts: Counter[str]) -> str:
    total = max(verdicts.total(), 1)
    shares = f"{_found(verdicts) / total:6.1%} match, {verdicts['in place'] / total:6.1%} in the cited section"
    return f"{name:34} {total:5,} links: {shares}, {verdicts['no words']} with no words to match"


if __name__ == "__main__":
    sys.exit(main())

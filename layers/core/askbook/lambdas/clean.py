"""The Clean function: crawl or list the book, or read one batch of its pages."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook import wiring
from askbook.crawling.urls import is_url
from askbook.editions.books import for_book
from askbook.errors import SourceError, Superseded
from askbook.lambdas.runtime import observed, ports
from askbook.lambdas.sources import require_small_enough, split_source
from askbook.lambdas.stage import as_state, job_for, run_in
from askbook.models.prompts import Json
from askbook.publishing.runs.history import record_end
from askbook.publishing.runs.job import Job
from askbook.publishing.runs.run import Run
from askbook.publishing.stages import clean
from askbook.reading.sources.files import BlobFiles, Files, MemoryFiles, for_students, zip_files
from askbook.reading.sources.kinds import ARCHIVES, suffix_of
from askbook.teaching.material import is_material
from askbook.teaching.source import MaterialFiles


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    job, run = job_for(event, context), run_in(event)
    if run.request.notes_only:
        return as_state(run) | {"batches": []}
    run = run.but(source_version=run.source_version or _version_of(run.request.source))
    open_source = partial(_open_source, run.request.book, run.id, run.source_version)
    with _one_version(job, run):
        if "batch" in event:
            clean.read(job, run, event["batch"], open_source)
            return {}
        run = clean.plan(job, run, open_source)
        return as_state(run) | {"batches": list(range(run.batches))}


@contextmanager
def _one_version(job: Job, run: Run) -> Iterator[None]:
    """Stop the run if its source has changed since it began. The event of that change starts another."""
    try:
        yield
    finally:
        version = _version_of(run.request.source)
        if version != run.source_version:
            if not version:
                raise _gone(run.request.source)
            record_end(job.ports, run, "superseded", None)
            raise Superseded(f"{run.request.source} changed while it was being read, so this run stopped.")


def _version_of(source: str) -> str:
    """Empty for a site, whose pages are copied as they are crawled, for material, which never changes, and for a
    source that is not there.
    """
    if is_url(source) or is_material(source):
        return ""
    bucket, key = split_source(source)
    listings = {name: wiring.bucket(bucket).versions(name) for name in _spellings(key)}
    found = listings[key] if key.endswith("/") else {name: own[name] for name, own in listings.items() if name in own}
    return hashlib.sha256(json.dumps(found).encode()).hexdigest() if found else ""


@lru_cache(maxsize=1)
def _open_source(book: str, run_id: str, version: str, source: str) -> Files:
    """Cached for the run's later batches. The id and version are in the cache key, since the file may be replaced."""
    if is_material(source):
        return MaterialFiles(for_book(ports(), book), source)
    bucket, key = split_source(source)
    blobs = wiring.bucket(bucket)
    if key.endswith("/"):
        return for_students(BlobFiles(blobs, key), ports().settings)
    for name in _spellings(key):
        require_small_enough(name, blobs.sizes(name).get(name, 0), ports().settings)
        if (data := blobs.get(name)) is not None:
            file = name.rpartition("/")[2]
            return zip_files(data, ports().settings, file) if suffix_of(file) in ARCHIVES else MemoryFiles({file: data})
    raise _gone(source)


def _spellings(key: str) -> list[str]:
    """The key as given and URL-decoded: AWS does not document which of the two EventBridge sends."""
    return list(dict.fromkeys([key, unquote_plus(key)]))


def _gone(source: str) -> SourceError:
    return SourceError(f"{source} is no longer there. Upload it again.")

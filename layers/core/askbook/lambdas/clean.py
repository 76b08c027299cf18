"""The Clean function: crawl or list the book, or read one batch of its pages."""

import hashlib
import json
from functools import lru_cache, partial
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook import wiring
from askbook.editions.books import for_book
from askbook.errors import SourceError, Superseded
from askbook.lambdas.runtime import observed, ports
from askbook.lambdas.sources import is_upload, require_small_enough, split_source
from askbook.lambdas.stage import advance
from askbook.models.prompts import Json
from askbook.publishing.history import record_end
from askbook.publishing.run import Job, Run
from askbook.publishing.stages import clean
from askbook.reading.sources.files import BlobFiles, Files, MemoryFiles, for_students, zip_files
from askbook.reading.sources.kinds import ARCHIVES, suffix_of
from askbook.teaching.source import MaterialFiles


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    state = advance(partial(_clean, event.get("batch")), event, context)
    return {} if "batch" in event else state | {"batches": list(range(state["run"]["batches"]))}


def _clean(batch: int | None, job: Job, run: Run) -> Run:
    if run.request.notes_only:
        return run
    source = run.request.source
    run = run.but(source_version=run.source_version or _version_of(source))
    open_source = partial(_open_source, run.request.book, run.id, run.source_version)
    try:
        if batch is None:
            return clean.plan(job, run, open_source)
        clean.read(job, run, batch, open_source)
        return run
    finally:
        # An edition is of one version of its source. The event of the change starts another run.
        if _version_of(source) != run.source_version:
            record_end(job.ports, run, "superseded", None)
            raise Superseded(f"{source} changed while it was being read, so this run stopped.")


def _version_of(source: str) -> str:
    """Empty for a site, whose pages are copied as they are crawled, and for material, which never changes."""
    return hashlib.sha256(json.dumps(_objects(source)).encode()).hexdigest() if is_upload(source) else ""


def _objects(source: str) -> dict[str, tuple[float, str]]:
    """The time and ETag of each object of an upload, by its key."""
    bucket, key = split_source(source)
    # AWS does not document whether EventBridge sends a key as it is or URL-encoded.
    for name in (key, unquote_plus(key)):
        found = wiring.bucket(bucket).versions(name)
        if name in found and not name.endswith("/"):
            return {name: found[name]}
        if found and name.endswith("/"):
            return found
    raise SourceError(f"{source} is no longer there. Upload it again.")


@lru_cache(maxsize=1)
def _open_source(book: str, run_id: str, version: str, source: str) -> Files:
    """Cached for the run's later batches. Its id and the version are in the key, since the file may be replaced."""
    settings = ports().settings
    if not is_upload(source):
        return MaterialFiles(for_book(ports(), book), source)
    bucket, key = split_source(source)
    blobs = wiring.bucket(bucket)
    if key.endswith("/"):
        return for_students(BlobFiles(blobs, key), settings)
    (key,) = _objects(source)
    require_small_enough(key, blobs.sizes(key).get(key, 0), settings)
    name, data = key.rpartition("/")[2], blobs.get(key) or b""
    return zip_files(data, settings, name) if suffix_of(name) in ARCHIVES else MemoryFiles({name: data})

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
from askbook.lambdas.sources import FILE_LIST, is_upload, require_small_enough, split_source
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
    open_source = partial(_open_source, run.request.book, run.id, run.source_version, run.request.explicit)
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
def _open_source(book: str, run_id: str, version: str, is_explicit: bool, source: str) -> Files:
    """Cached for the run's later batches. Its id and the version are in the key, since the file may be replaced."""
    settings = ports().settings
    if not is_upload(source):
        return MaterialFiles(for_book(ports(), book), source)
    if source.endswith("/"):
        return for_students(_synced_files(source, not is_explicit and settings.quiet_seconds is None), settings)
    blobs, (key,) = wiring.bucket(split_source(source)[0]), _objects(source)
    require_small_enough(key, blobs.sizes(key).get(key, 0), settings)
    name, data = key.rpartition("/")[2], blobs.get(key) or b""
    return zip_files(data, settings, name) if suffix_of(name) in ARCHIVES else MemoryFiles({name: data})


def _synced_files(source: str, needs_list: bool) -> Files:
    """The files that the folder's list names.

    S3 reports each file that arrives, and never that the last one has, so a sync ends by sending a list of its files.
    A listed file that is missing, or any file that is newer than the list, means that a sync has not finished.
    """
    bucket, folder = split_source(source)
    files = BlobFiles(wiring.bucket(bucket), folder)
    times = {key.removeprefix(folder): time for key, (time, _) in _objects(source).items()}
    if FILE_LIST not in times and not needs_list:
        return files
    remedy = f"When the sync has ended, run in the book's folder: find -L . -type f | aws s3 cp - {source}{FILE_LIST}"
    if FILE_LIST not in times:
        raise SourceError(f"{source} has no {FILE_LIST}, so its sync may be unfinished. {remedy}")
    lines = files.read(FILE_LIST).decode("utf-8-sig", "replace").splitlines()
    listed = {line.removeprefix("./") for line in lines} - {"", FILE_LIST}
    if missing := listed - times.keys():
        raise SourceError(f"{source} lacks {min(missing)}, which its {FILE_LIST} names. Sync again. {remedy}")
    if newer := [path for path, time in times.items() if time > times[FILE_LIST]]:
        raise SourceError(f"{source}{newer[0]} is newer than {FILE_LIST}, so its sync may be unfinished. {remedy}")
    files.sizes = {path: size for path, size in files.sizes.items() if path in listed}
    return files

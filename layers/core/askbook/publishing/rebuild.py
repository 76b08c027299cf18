"""Restores an edition with no source: rebuilds its collection from its chunks and the vector cache, or rolls back."""

from contextlib import suppress
from dataclasses import replace

from askbook.editions.files import is_intact, require_files
from askbook.editions.pointer import change_pointer, commit_rebuilt, kept_editions, read_pointer
from askbook.errors import EditionError, PublishRefused, ServiceError, Superseded
from askbook.models.editions import Edition, Pointer
from askbook.ports import Ports
from askbook.publishing.history import record_start
from askbook.publishing.reveals import Exposure, check_reveals
from askbook.publishing.run import Job, Request, Run
from askbook.publishing.stages.upsert import fill_collection, finish_collection
from askbook.publishing.start import new_run
from askbook.publishing.steps import at_stage, end_run, recording_failure, run_stage


def begin_rebuild(ports: Ports) -> Run | None:
    """A run that rebuilds the live edition, or None if there is no need."""
    pointer = read_pointer(ports.state)
    if pointer is None or pointer.live is None or is_intact(ports, pointer.live):
        return None
    return _begin(ports, pointer, pointer.live)


def rebuild(job: Job, run: Run) -> Run:
    """A stage that fills a new collection for the edition, and puts it in the place of the old one."""
    with at_stage(job, run, "upsert"):
        pointer = read_pointer(job.ports.state)
        edition = next((edition for edition in kept_editions(pointer) if edition.id == run.rebuilds), None)
        if edition is None:
            raise Superseded("A newer edition took the place of the one that was being rebuilt.")
        if edition.collection != run.collection:
            job = replace(job, ports=job.ports.for_edition(edition))
            if not run.indexed:
                require_files(job.ports.blobs, edition)
            if run.indexed < run.chunks:
                return fill_collection(job, run)
            commit_rebuilt(job.ports.state, run.ticket, edition.model_copy(update=finish_collection(job, run)))
        return end_run(job.ports, run, "rebuilt", run.edition)


def rollback(job: Job, reveal: bool = False) -> Pointer:
    """Swap the live and previous editions, stop any run under way, and pause automatic publishing."""
    ports = job.ports
    before = read_pointer(ports.state)
    if before is None or before.live is None or before.previous is None:
        raise EditionError("There is no previous edition to go back to. Publish the text that you want instead.")
    wanted, intact = before.previous, True
    if wanted.embedder != before.live.embedder and wanted.embedder != ports.for_edition(wanted).embedder_spec.name:
        raise EditionError(
            f"The previous edition was embedded with {wanted.embedder}, but the settings choose "
            f"{ports.embedder_spec.name}, so it could not answer. Change the settings back, then roll back."
        )
    with suppress(ServiceError):  # An author must be able to take bad text down even while the index is unreachable.
        intact = is_intact(ports, wanted)
    if not intact:
        run = _begin(ports, before, wanted)
        with recording_failure(ports, run):
            run_stage(rebuild, job, run)
    if not reveal and (reasons := check_reveals(ports.blobs, before, Exposure.of(ports.blobs, wanted), None)[0]):
        raise PublishRefused("\n".join([*reasons, "Nothing was rolled back. If you mean it, add --reveal."]))

    def swap(pointer: Pointer) -> Pointer:
        if pointer.previous is None or pointer.previous.id != wanted.id:
            raise Superseded("The live edition changed just now, so nothing was rolled back. See `askbook status`.")
        swapped = {"live": pointer.previous, "previous": pointer.live}
        return pointer.model_copy(update=swapped | {"ticket": pointer.ticket + 1, "paused": True})

    return change_pointer(ports.state, swap)


def _begin(ports: Ports, pointer: Pointer, edition: Edition) -> Run:
    """A rebuild shares the newest ticket: it must not stop a publish under way, nor end a pause."""
    run = new_run(ports, pointer, Request(source=edition.source), str(pointer.ticket))
    same = edition.model_dump(include={"embedder", "pages", "chunks", "language", "analysis"})
    return record_start(ports, run.but(rebuilds=edition.id, **same), "last-rebuild")

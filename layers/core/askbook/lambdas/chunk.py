"""The Chunk function."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.lambdas.runtime import observed
from askbook.lambdas.sources import is_synced
from askbook.lambdas.stage import advance
from askbook.lambdas.syncs import require_whole_sync
from askbook.models.prompts import Json
from askbook.publishing.run import Job, Run
from askbook.publishing.stages.chunk import chunk
from askbook.publishing.steps import at_stage


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return advance(_chunk, event, context)


def _chunk(job: Job, run: Run) -> Run:
    run, request = chunk(job, run), run.request
    if is_synced(request.source) and not (request.explicit or request.force or request.notes_only):
        with at_stage(job, run):
            require_whole_sync(job.ports, run)
    return run

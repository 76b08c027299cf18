"""The Chunk function."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.lambdas.runtime import observed
from askbook.lambdas.sources import is_synced
from askbook.lambdas.stage import advance, as_state, job_for, run_in
from askbook.lambdas.syncs import require_whole_sync
from askbook.models.prompts import Json
from askbook.publishing.stages.chunk import chunk
from askbook.publishing.stages.steps import at_stage


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    job, run = job_for(event, context), run_in(event)
    if is_synced(run.request.source) and not run.request.explicit:
        with at_stage(job, run, "chunk"):
            require_whole_sync(job.ports, run)
    return as_state(advance(chunk, job, event))

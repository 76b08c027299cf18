"""The Chunk function."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.lambdas.runtime import observed
from askbook.lambdas.stage import advance
from askbook.models.prompts import Json
from askbook.publishing.stages.chunk import chunk


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return advance(chunk, event, context)

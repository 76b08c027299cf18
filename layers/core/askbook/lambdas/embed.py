"""The Embed function. It also has scans transcribed, so that the functions that parse files need no keys."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.lambdas.runtime import observed
from askbook.lambdas.stage import advance
from askbook.models.prompts import Json
from askbook.publishing.stages.embed import embed
from askbook.publishing.stages.transcribe import transcribe


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return advance(transcribe if event.get("transcribe") else embed, event, context)

"""The Teach function: the instructor's page. It stores material and notes, and asks the trigger to publish them."""

from functools import cache

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook import wiring
from askbook.api.teach import TeachApi
from askbook.editions.books import stored_key
from askbook.lambdas.runtime import ports, traced
from askbook.models.prompts import Json
from askbook.publishing.run import Request
from askbook.teaching.material import FILES, Upload

_control, _bucket = cache(wiring.aws_control), cache(wiring.bucket)


def _start(request: Request) -> None:
    _control().invoke(ports().settings.trigger_function or "", {"publish": request.model_dump()})


def _upload_url(book: str, upload: Upload) -> str:
    return _bucket(ports().settings.work_bucket or "").upload_url(stored_key(book, FILES + upload.id), upload.size)


_api = TeachApi(ports, _start, _upload_url)


@traced
def handler(event: Json, context: LambdaContext) -> Json:
    return _api(event)

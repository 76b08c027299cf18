"""What every forked function starts with. Nothing here may read the environment, which is each function's own."""

import gc
import os
import pkgutil
from importlib import import_module
from unittest.mock import patch

os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
gc.disable()

# The handlers read the environment as they are imported, and the others never run on AWS.
_LEFT_OUT = {"lambdas", "__main__", "cli", "doctor", "library", "preview", "local", "stack", "openai"}


def _import_all(name):
    for module in pkgutil.iter_modules(getattr(import_module(name), "__path__", [])):
        if module.name not in _LEFT_OUT:
            _import_all(f"{name}.{module.name}")


_import_all("askbook")
import_module("askbook.languages.detection")._identifier()
import_module("askbook.text.tokens")._tokenizer()
_models = import_module("askbook.adapters.aws.clients")._session().get_component("data_loader")
_models.load_data_with_path("endpoints")
for service in ("dynamodb", "s3", "ssm", "stepfunctions"):
    for kind in ("service-2", "endpoint-rule-set-1"):
        _models.load_service_model(service, kind, api_version=None)
# So a question sees the publish before it, with no wait. tests/api covers the second for which a pointer is trusted.
patch("askbook.serving.live.POINTER_SECONDS", 0).start()
gc.freeze()

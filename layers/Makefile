# `sam build` calls build-<LogicalId> here for each layer and function, from the project's root.
# Bytecode fits only the Python that made it, so the build runs under Lambda's. PYENV_VERSION selects it for pyenv.
LAMBDA_PYTHON ?= $(shell PYENV_VERSION=3.13 python3.13 -c 'import sys; print(sys.executable)' 2>/dev/null \
	|| uv python find 3.13 2>/dev/null)
FOUND = $(or $(LAMBDA_PYTHON),$(error Python 3.13 was not found. Run `uv python install 3.13`, or set LAMBDA_PYTHON))

build-%:
	@"$(FOUND)" -m tools.aws.bundles $* "$(ARTIFACTS_DIR)"

.PHONY: python
python:
	@echo "$(FOUND)"

# Building the stack, and running it without an AWS account.

# SAM needs older libraries than the tests do, so it has an environment of its own.
SAM_VENV ?= .venv-sam
SAM_VERSION := 1.170.0
# The build uses uv when it is on the path, and pip otherwise.
WITH_TOOLS := PATH="$(abspath $(BIN)):$$PATH" SAM_CLI_TELEMETRY=0 AWS_EC2_METADATA_DISABLED=true
SAM := $(WITH_TOOLS) $(SAM_VENV)/bin/sam

.PHONY: build invoke local lock check-aws

$(SAM_VENV)/installed-$(SAM_VERSION): | install-dev
	$(BIN)/python -m venv --without-pip --clear $(SAM_VENV)
	$(BIN)/uv pip install --quiet --python $(SAM_VENV) aws-sam-cli==$(SAM_VERSION)
	@touch $@

build: $(SAM_VENV)/installed-$(SAM_VERSION)
	@$(SAM) build >&2

invoke: build
	@$(WITH_TOOLS) $(BIN)/python -m tools.aws.invoke --function "$(FUNCTION)" "$(or $(EVENT),$(error Set EVENT to a file in events/))"

local: build
	@$(WITH_TOOLS) $(BIN)/python -m tools.aws.local --bridge "$(BRIDGE)"

lock: install-dev
	$(BIN)/python -m tools.aws.lock

check-aws: build
	@$(SAM) validate --lint --region us-east-1
	@$(WITH_TOOLS) $(BIN)/python -m tools.aws.check

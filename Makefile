PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BOOK ?= examples/book
Q ?= What is integral windup, and how do I prevent it?
BENCH ?= handler whole_request cost keyless publishing load reading reading_growth insights reading_limits index
# The parts that are tested with no browser or stack, and in seconds.
QUICK := answering languages reading retrieval serving text visibility/test_exercises.py \
	publishing/test_pipeline.py api/test_routes.py test_architecture.py test_docs.py
# A file's tests share fixtures, so they stay on one worker. xdist would leave files with few tests, the slowest, to the end.
PYTEST := $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# Passed through the environment, unexpanded, so that a question may hold quotes and dollars.
export RUN_QUESTION := $(value Q)
export RUN_BOOK := $(patsubst ~/%,$(HOME)/%,$(value BOOK))
unexport Q BOOK
# The tests start hundreds of processes, and without bytecode each would compile what it imports again.
unexport PYTHONDONTWRITEBYTECODE
MAKEOVERRIDES =

.DEFAULT_GOAL := run
.PHONY: run serve install install-dev test test-quick pytest lint test-live test-sites widget references bench sites pins

# Each source is a book of its own, so yours and the example stay apart.
CHOOSE_BOOK = ASKBOOK_BOOK="$$($(BIN)/python tools/book_id.py "$$RUN_BOOK")" && export ASKBOOK_BOOK

run: install
	@$(CHOOSE_BOOK) && $(BIN)/askbook ingest -- "$$RUN_BOOK"
	@printf '\n> %s\n\n' "$$RUN_QUESTION"
	@$(CHOOSE_BOOK) && $(BIN)/askbook ask -- "$$RUN_QUESTION"
	@printf '\nNext:\n'
	@$(CHOOSE_BOOK) && printf '  %-46s %s\n' "$(BIN)/askbook chat --book $$ASKBOOK_BOOK" 'ask more' \
		'make serve' 'read the book with the widget on it' \
		'make run BOOK=path/to/book Q="Your question?"' 'use your own book'

serve: install
	@$(CHOOSE_BOOK) && $(BIN)/askbook serve -- "$$RUN_BOOK"

install: $(VENV)/installed
install-dev: $(VENV)/installed-dev

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "askbook needs Python 3.11 or later: make PYTHON=python3.13")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing askbook into $(VENV); the first time takes a minute or two."
	@$(PIP) --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[openai,dev]'
	@touch $@ $(VENV)/installed

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint pytest

pytest: install-dev
	$(PYTEST)

test-quick: install-dev
	$(BIN)/ruff check .
	$(PYTEST) -m 'not models' --ignore tests/reading/test_real_books.py --ignore tests/reading/test_fuzz.py $(addprefix tests/,$(QUICK))

test-live: install-dev
	$(BIN)/pytest -rs -m live tests/adapters

widget:
	npm --prefix tools/widget run build

test-sites: install-dev
	$(BIN)/pytest -rs -m 'sites or not sites' tests/widget/test_site*.py

# The libraries that askbook is compared with bring PyTorch, so they get an environment of their own.
$(VENV)-bench/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)-bench
	$(VENV)-bench/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[openai,dev,bench]'
	@touch $@

bench: $(VENV)-bench/installed
	@missed=0; for name in $(BENCH); do \
		printf '\n== %s\n' $$name; $(VENV)-bench/bin/python -m benchmarks.$$name || missed=1; \
	done; exit $$missed

sites: install-dev
	$(BIN)/python -m tools.sites $(SITES)

references: install-dev
	$(BIN)/python -m tools.references

pins: install-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra openai --extra dev pyproject.toml --output-file constraints.txt

-include aws.mk

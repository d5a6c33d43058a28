PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint format schemas lock stack bench drill

run: .venv/runtime.installed  ## Start the demo in one process
	$(BIN)/deskhand up --demo

test: lint  ## Lint, then run every test whose services can be installed
	-$(BIN)/python -m deploy.native install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev.installed
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

schemas: .venv/runtime.installed  ## Regenerate schemas/ from the contracts
	$(BIN)/deskhand schemas schemas

stack: .venv/dev.installed  ## Run the Compose system as native processes
	$(BIN)/python -m deploy.native install
	$(BIN)/python -m deploy.native up

bench: .venv/dev.installed  ## Measure Deskhand beside LangGraph and DBOS
	$(BIN)/python -m deploy.native install
	$(BIN)/python -m benchmarks $(ARGS)

drill: .venv/dev.installed  ## Run 10,000 tickets through faults, and check every one
	$(BIN)/python -m deploy.native install
	$(BIN)/python -m drills $(ARGS)

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.14 --no-header --no-annotate

lock:  ## Pin the dependencies that pyproject.toml names
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/runtime.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Deskhand needs Python 3.11 or newer: make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv

.venv/%.installed: requirements/%.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --requirement $< --editable .
	@touch $@

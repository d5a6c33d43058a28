PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin

.PHONY: install run test test-quick lint format schemas reference docs lock stack bench drill

install: .venv/runtime.installed  ## Put the deskhand command into .venv/bin

run: .venv/runtime.installed  ## Start the demo in one process
	$(BIN)/deskhand up --demo

test: lint  ## Lint, then run every test whose services can be installed
	-$(BIN)/python -m deploy.native install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# No model can be loaded here, so a test that forgets the `embedder` fixture fails at once.
test-quick: .venv/dev.installed  ## Run the fast tests that need no services and no model
	HF_HUB_OFFLINE=1 HF_HUB_CACHE=.venv/no-models \
		$(BIN)/pytest -m "not external and not slow" --numprocesses 2 --dist loadfile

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

reference: .venv/dev.installed  ## Regenerate the manual's settings, commands and stages from the code
	$(BIN)/python -m docgen

docs: .venv/dev.installed  ## Build the manual into site/. A broken link or anchor fails
	$(BIN)/zensical build --strict --clean
	@echo "To read it: $(BIN)/zensical serve --dev-addr 127.0.0.1:8080"

stack: .venv/dev.installed  ## Run the Compose system as native processes
	$(BIN)/python -m deploy.native install
	$(BIN)/python -m deploy.native up

bench: .venv/dev.installed  ## Measure Deskhand beside LangGraph and DBOS
	$(BIN)/python -m deploy.native install
	$(BIN)/python -m benchmarks $(ARGS)

drill: .venv/dev.installed  ## Run 10,000 tickets through faults, and check every one
	$(BIN)/python -m deploy.native install
	$(BIN)/python -m drills $(ARGS)

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version $(PYTHON_VERSION) --no-header --no-annotate

lock:  ## Pin the dependencies that pyproject.toml names
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/runtime.txt

# A .venv of another Python, or one whose Python is gone, is made anew.
ifeq ($(filter $(PYTHON_VERSION).%,$(shell $(BIN)/python --version 2>/dev/null)),)
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg:
	@sh deploy/make_venv.sh

.venv/%.installed: requirements/%.txt pyproject.toml .venv/pyvenv.cfg
	@test -e $(BIN)/pip3 || $(BIN)/python -m ensurepip >/dev/null
	$(BIN)/python -m pip install --quiet --no-compile --requirement $< --editable .
	@touch $@

PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

MARKS ?= not slow

.PHONY: run test test-all lint

run: $(VENV)/.runs
	@$(BIN)/urlrift fuzz $(ARGS)

test: $(VENV)/.tests
	$(BIN)/python -m compileall -q harness # hundreds of tests start the command
	$(BIN)/pytest -n auto -m "$(MARKS)" $(ARGS)

test-all:
	$(MAKE) test MARKS=

lint: $(VENV)/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runs: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	@touch $@

$(VENV)/.tests: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@ $(VENV)/.runs

.PHONY: bench-triage
bench-triage: $(VENV)/.runs
	$(BIN)/python benchmarks/triage.py $(ARGS)

.PHONY: bench
bench: $(VENV)/.tests
	$(BIN)/python benchmarks/search.py $(ARGS)

# constraints.txt pins these, and none leaves its splitting or IDNA to the standard library.
GATED = -p ada -p ref-rfc -p ref-whatwg -p rfc3986 -p uritools

.PHONY: gate baseline
gate: $(VENV)/.tests
	$(BIN)/urlrift check --baseline reports/baseline.jsonl --fail-on cosmetic $(GATED) $(ARGS)

baseline: $(VENV)/.tests
	$(BIN)/urlrift check --baseline reports/baseline.jsonl --update $(GATED)

.PHONY: atlas
atlas: $(VENV)/.tests
	$(BIN)/urlrift atlas $(ARGS)

.PHONY: example
example: $(VENV)/.runs
	rm -rf reports/example
	$(BIN)/urlrift scan examples/urls.txt --out reports/example

.PHONY: bench-scale
bench-scale: $(VENV)/.runs
	$(BIN)/python benchmarks/scale.py $(or $(URLS),../shared/ordinary-urls.txt)

.PHONY: bench-clients
bench-clients: $(VENV)/.tests
	$(BIN)/python benchmarks/clients.py

.PHONY: bench-homes
bench-homes: $(VENV)/.runs
	$(BIN)/python benchmarks/homes.py $(ARGS)

.PHONY: bench-audit
bench-audit: $(VENV)/.tests
	$(BIN)/python benchmarks/audits.py $(ARGS)

.PHONY: bench-guard
bench-guard: $(VENV)/.tests
	$(BIN)/python benchmarks/guards.py $(or $(URLS),../shared/ordinary-urls.txt) $(ARGS)

.PHONY: bench-bugs
bench-bugs: $(VENV)/.tests
	$(BIN)/python benchmarks/bugs.py $(or $(BUGS),../shared/cases/real-bugs) $(ARGS)

.PHONY: bench-chain
bench-chain: $(VENV)/.tests
	$(BIN)/python benchmarks/chain.py $(ARGS)

.PHONY: snapshots
snapshots: $(VENV)/.tests
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest tests/snapshots

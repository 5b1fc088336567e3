PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint

run: $(VENV)/.runs
	@$(BIN)/urlrift fuzz $(ARGS)

test: $(VENV)/.tests
	$(BIN)/pytest -n auto $(ARGS)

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

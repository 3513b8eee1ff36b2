PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .venv/.runtime
DEVELOP := .venv/.develop

.PHONY: demo test check wheel coverage bench samples docs screenshots

demo: $(RUNTIME)
	$(BIN)/pairsight demo

test: $(DEVELOP)
	$(BIN)/pytest -q -n auto

check: $(DEVELOP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel: $(RUNTIME)
	.ci/wheel

coverage: $(DEVELOP)
	$(BIN)/python -m tests.bench.coverage

bench: $(DEVELOP)
	$(BIN)/python -m tests.bench.speed

samples: $(RUNTIME)
	$(BIN)/python -m pairsight.sample_runs.generate

docs: $(DEVELOP)
	$(BIN)/python -m tests.command_reference

screenshots: $(DEVELOP)
	$(BIN)/python -m tests.tui.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(RUNTIME): pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

$(DEVELOP): pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ $(RUNTIME)

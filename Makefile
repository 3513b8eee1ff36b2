PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .venv/.runtime
DEVELOP := .venv/.develop
# An editable install leaves out the bytecode that any other install has, and starts slower without it.
COMPILE := $(BIN)/python -m compileall -q core tui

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
	$(COMPILE)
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
	$(COMPILE)
	touch $@

$(DEVELOP): pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	$(COMPILE)
	touch $@ $(RUNTIME)

# Each target first makes .venv, with the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: example test lint benchmark

example: .venv/product
	$(BIN)/sqlgen run
	$(BIN)/sqlgen query "SELECT * FROM marts.revenue_by_country"

test: .venv/tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/tools
	$(BIN)/python -m benchmarks $(ARGS)

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/tools: .venv/product
	$(PIP) --editable '.[test,lint]'
	touch $@

PYTHON ?= python3
BIN := .venv/bin
PYTEST_FLAGS ?=

.PHONY: scenarios test lint lint-other bench tools all-tools

scenarios: tools
	$(BIN)/pytest -k scenario $(PYTEST_FLAGS)

test: tools
	$(BIN)/pytest -n 2 $(PYTEST_FLAGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src/proofforge
	$(BIN)/lint-imports

lint-other:
	.ci/lint-other

bench: tools
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/proofforge tools install solc
	$(BIN)/python -m benchmarks

tools: .venv/installed
	$(BIN)/proofforge tools install

all-tools: .venv/installed
	$(BIN)/proofforge tools install --all

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev,nodes]'
	touch $@

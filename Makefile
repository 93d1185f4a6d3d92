PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint prolog

demo: .venv/installed prolog
	$(BIN)/twoears demo

test: .venv/installed prolog
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml setup.py $(wildcard kernels/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

prolog:
	@sh tools/install_prolog.sh

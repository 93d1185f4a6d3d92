PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel models bench prolog

demo: .venv/installed prolog
	$(BIN)/twoears demo

test: .venv/installed prolog
	@sh tools/install_chromium.sh
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the wheel, and runs the demo from it alone.
wheel: .venv/installed prolog
	rm -rf build dist
	$(BIN)/pip wheel -q --no-deps -w dist .
	$(BIN)/pip install -q --no-deps --target build/installed dist/*.whl
	cd build/installed && ../../$(BIN)/python -c 'from twoears_expert.commands.app import main; main()' demo

# Retrains the shipped models: make models DATA=folder
models: .venv/installed
	for kind in head sound voice mask; do $(BIN)/python tools/train_$${kind}_model.py "$(DATA)" || exit; done

# Measures everything in docs/accuracy.md and docs/performance.md again: make bench DATA=folder [ONLY="page or script"]
bench: .venv/installed prolog
	$(BIN)/pip install -q -e '.[bench]'
	$(BIN)/python tools/refill_docs.py "$(DATA)" $(ONLY)

.venv/installed: pyproject.toml setup.py $(wildcard kernels/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

prolog:
	@sh tools/install_prolog.sh

# Each target sets up .venv first, if it is missing or the requirements have changed.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: book handouts quick test lint lab bench refresh clean

book: $(READY)
	$(BIN)/jupyter-book build .

handouts: $(READY)
	$(BIN)/python -m tools.handouts $(ARGS)

quick: $(READY)
	$(BIN)/pytest tests -q -m "not slow" -n auto --maxprocesses 4 --dist loadfile

test: $(READY)
	$(BIN)/pytest --nbval

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy mcsupport tools $(wildcard instructor)

lab: $(READY)
	$(BIN)/jupyter lab chapters

# The peers get an environment of their own, so that they never change the book's.
bench: .venv-bench/ready
	.venv-bench/bin/python -m benchmarks $(ARGS)

.venv-bench/ready: benchmarks/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -e . -r benchmarks/requirements.txt
	touch $@

refresh: $(READY)
	$(BIN)/python -m tools.refresh $(ARGS)

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

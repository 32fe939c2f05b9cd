# Each target sets up .venv for itself. It needs only Python 3.10 or later, git and make.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: demo test lint docs bench

demo: .venv/product
	PATH="$(BIN):$$PATH" sh examples/demo.sh

test: .venv/dev
	"$(BIN)/python" -m pytest -n auto --dist loadgroup

lint: .venv/dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/ptorefactor" check --strict

docs: .venv/product
	"$(BIN)/ptorefactor" explain --all > docs/rules.md

bench: .venv/bench
	"$(BIN)/python" -m compileall -q ptorefactor
	PATH="$(BIN):$$PATH" python benchmarks/run.py "$(UPSTREAM)" --also $(ALSO)

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/dev .venv/bench: .venv/product
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable '.[$(@F)]'
	touch $@

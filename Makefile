# PADDLE picks the wheel: 3.3.1 or 2.6.2. Each has a virtual environment of its own.
PADDLE ?= 3.3.1
PYTHON ?= python3
ARGS ?=
PATHS ?= all
GATE ?= --whole
RESULTS ?= .optest/results.jsonl

EXTRA_3.3.1 := paddle
EXTRA_2.6.2 := paddle2
EXTRA := $(or $(EXTRA_$(PADDLE)),$(error PADDLE must be 3.3.1 or 2.6.2))
VENV := .venv-$(PADDLE)
BIN := $(VENV)/bin

.PHONY: cases gate proof reproducers test lint install

cases: install
	$(BIN)/pytest cases/ --optest-pir=all --optest-paths=$(PATHS) --optest-timeout=120 --optest-results=$(RESULTS) $(ARGS)

gate: install
	$(BIN)/optest gate $(GATE) $(RESULTS)

proof: install
	$(BIN)/python white_lists/prove.py $(RESULTS)

reproducers: install
	$(BIN)/optest repro --defect=all -o reproducers $(RESULTS)

test: install
	$(BIN)/pytest tests/ $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[$(EXTRA),dev]"
	touch $@

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt

.PHONY: demo test lint

demo: .venv/installed
	@echo "English:"; cat examples/sentences.en
	@echo; echo "German:"; $(BIN)/levt translate examples/sentences.en
	@echo; echo "German, with examples/glossary.tsv:"
	@$(BIN)/levt translate examples/sentences.en --glossary examples/glossary.tsv

test: .venv/installed-all
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/installed-all: pyproject.toml requirements.txt | $(BIN)/python
	$(PIP) --editable ".[fairseq,hub,lemmas,dev]"
	@touch $@ .venv/installed

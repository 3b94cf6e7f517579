PYTHON ?= python3
# Only pyenv reads the variable: it lets pyenv run a version that is installed but not selected.
STOCK_PYTHON ?= PYENV_VERSION=3.12 python3.12
STOCK_INSTALLER ?= .venv-stock/bin/python -m pip install --no-compile --disable-pip-version-check
STOCK_TESTS ?= tests/system/test_stock_image.py tests/models tests/search/edit/test_refine.py tests/storage/test_release.py
BIN := .venv/bin
INSTALLER ?= $(BIN)/python -m pip install --no-compile --disable-pip-version-check
PIP := $(INSTALLER) --quiet --constraint requirements.txt
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
VERSE_PACKAGES := espeak-ng dict-freedict-eng-fra dict-freedict-eng-deu libhunspell-1.7-0 hunspell-fr

# Packages are installed without bytecode, so their first import must be allowed to write it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo pnat poetry verse-packages test test-stock lint

demo: .venv/installed
	@echo "The glossary:"; cat examples/terms.csv
	@echo; $(BIN)/levt translate examples/messages.po --glossary examples/terms.csv

# Trains PNAT and its teacher on the folder MULTI30K, and scores them. See docs/research/pnat.md.
pnat: .venv/installed-all
	$(BIN)/python -m benchmarks.pnat $(or $(MULTI30K),$(error Name the corpus: make pnat MULTI30K=FOLDER)) runs/multi30k

# What `levt poem` needs. Elsewhere than on Debian or Ubuntu, see docs/poetry.md.
poetry: .venv/installed-all verse-packages

verse-packages:
	@if command -v apt-get >/dev/null && ! dpkg -s $(VERSE_PACKAGES) >/dev/null 2>&1; then \
		$(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq $(VERSE_PACKAGES); \
	fi

test: poetry
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# A few tests on a CPU, with the Python, the jax and only the packages of a stock GPU image.
test-stock: .venv-stock/installed
	.venv-stock/bin/python -m pytest --numprocesses auto --maxprocesses 2 --dist loadfile $(STOCK_TESTS)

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
	$(PIP) --editable ".[fairseq,poetry,ray,dev]"
	@touch $@ .venv/installed

.venv-stock/installed: requirements-stock.txt
	$(STOCK_PYTHON) -m venv --clear .venv-stock
	$(STOCK_INSTALLER) --quiet --no-deps --requirement requirements-stock.txt
	@touch $@

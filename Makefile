PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CONSTRAINTS ?= constraints.txt
INSTALL := $(BIN)/uv pip install --python $(BIN)/python -c $(CONSTRAINTS)

# Bytecode is compiled on first use, which is far less than compiling it all on installation.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-oldest lint install-dev

demo: $(VENV)/.installed
	$(BIN)/spacy-nested predict en_general assets/sentences/demo.txt --to brackets
	$(BIN)/python -m spacy project run all

test: install-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

test-oldest:
	$(MAKE) test VENV=.venv-oldest CONSTRAINTS=constraints-oldest.txt

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

install-dev: $(VENV)/.installed-dev

# pip installs PyTorch, so that its settings can choose the CPU build; uv is quicker for the rest.
$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --no-compile -c $(CONSTRAINTS) torch uv

$(VENV)/.installed: pyproject.toml setup.py $(CONSTRAINTS) | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml setup.py $(CONSTRAINTS) | $(BIN)/uv
	$(INSTALL) -e ".[dev,serve,spark,tables,xml]"
	touch $@

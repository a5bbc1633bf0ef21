# make start [PORT=8080] [DATA=var] [FEED=https://...] [DISTRIBUTION=volto] [ADMIN_PASSWORD=...]
# make start-volto [PORT=8080] [VOLTO_PORT=3000] [VOLTO=folder]
# make test [ARGS=tests/site]
# make test-faults
# make test-volto [VOLTO=folder]
# make install-training
# make check-wheel
# make lint
# make docs
# make bench CORPUS=folder
# make locales [NEW=fr]

PYTHON ?= python3
CORPUS ?= ../shared/corpus
VOLTO ?= $(HOME)/.cache/collective.feedfiller/volto
BIN := .venv/bin

# As typed: make would take a $ in an address or a password for one of its own variables.
override FEED := $(value FEED)
override ADMIN_PASSWORD := $(value ADMIN_PASSWORD)
export PORT DATA DISTRIBUTION FEED ADMIN_PASSWORD

.PHONY: start start-volto test test-faults test-volto install-training check-wheel lint docs bench locales

start: .venv/has-demo $(if $(filter volto,$(DISTRIBUTION)),.venv/has-volto)
	@exec $(BIN)/python demo/start.py

start-volto:
	@demo/build-volto "$(VOLTO)"
	@exec demo/start-volto "$(VOLTO)" "http://localhost:$(or $(PORT),8080)/Plone" "$(or $(VOLTO_PORT),3000)"

test: .venv/has-test
	$(BIN)/pytest $(ARGS)

test-faults: .venv/has-test
	$(BIN)/pytest -m faults $(ARGS)

test-volto: .venv/has-test
	demo/build-volto "$(VOLTO)"
	VOLTO="$(VOLTO)" $(BIN)/pytest -m volto tests/site/volto $(ARGS)

install-training: .venv/has-training

# The wheel is built from the sdist, so this proves both.
check-wheel: .venv/has-test
	rm -rf dist build/installed
	$(BIN)/python -m build --quiet
	$(BIN)/python -m venv build/installed
	build/installed/bin/pip install --quiet --constraint constraints.txt "$$(ls dist/*.whl)[demo]"
	INSTALLED=build/installed $(BIN)/pytest -m wheel tests/installation

lint: .venv/has-lint .venv/has-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache
	$(BIN)/python scripts/locales.py --check

docs: .venv/has-lint
	$(BIN)/sphinx-build --quiet --fail-on-warning docs docs/_build

bench: .venv/has-benchmarks .venv/has-training
	$(BIN)/python benchmarks/extraction.py --corpus "$(CORPUS)"

locales: .venv/has-lint
	$(BIN)/python scripts/locales.py $(NEW)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

# Installs one extra of setup.py.
.venv/has-%: setup.py constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@

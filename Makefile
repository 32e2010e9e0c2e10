# Each target makes the environment it needs, from Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
WHEEL_PYTHON := .venv-wheel/bin/python
NEXT_PLOTNINE := plotnine==0.16.0a15
FIGURES := $(patsubst gallery/%.py,build/gallery/%.png,$(wildcard gallery/*.py))

.PHONY: gallery test test-next test-wheel lint bench FORCE

gallery: $(FIGURES)

build/gallery/%.png: gallery/%.py .venv/installed FORCE
	$(BIN)/python docs/render.py $< $@

test: .venv/installed
	$(BIN)/python -m pytest -n auto --maxprocesses 4

test-next: .venv-next/installed
	.venv-next/bin/python -m pytest -n auto --maxprocesses 4 tests/layers tests/plugins tests/host/test_displays.py tests/test_docs.py

# As an outsider has it: our wheel and the example plugin, in a new environment, with no sources.
test-wheel:
	rm -rf .venv-wheel
	$(PYTHON) -m venv .venv-wheel
	$(WHEEL_PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps -w .venv-wheel .
	$(WHEEL_PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile \
		.venv-wheel/agreeplot-*.whl ./docs/example pytest
	cp -r docs/example/pyproject.toml docs/example/tests .venv-wheel
	cd .venv-wheel && MPLBACKEND=Agg bin/python -I -m pytest tests

lint: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	cd tests && ../$(BIN)/python -m benchmarks.interval_coverage
	cd tests && ../$(BIN)/python -m benchmarks.association_coverage

.venv-next/installed: PIN := $(NEXT_PLOTNINE)

.venv/installed .venv-next/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[test]' $(PIN)
	touch $@

PYTHON ?= python3
SOURCES := framework plugins conf tests benchmarks examples

.PHONY: run test lint test-pflacco ratios

run: .venv/installed
	.venv/bin/python -m framework +experiment=quick

test: .venv/installed-dev
	OMP_NUM_THREADS=1 .venv/bin/python -m pytest -n 2

lint: .venv/installed-dev
	.venv/bin/ruff check $(SOURCES)
	.venv/bin/ruff format --check $(SOURCES)
	.venv/bin/mypy

# pflacco needs Python 3.11 and old numeric libraries, so it gets an environment of its own.
test-pflacco: .venv-pflacco/installed
	.venv-pflacco/bin/python -c "import pflacco.classical_ela_features"
	OMP_NUM_THREADS=1 .venv-pflacco/bin/python -m pytest -n 2 -m "not slow"

# Rewrites the table in docs/speed.md. Leave the machine idle meanwhile.
ratios: .venv/installed-dev .venv-pflacco/installed
	.venv/bin/pip install -q -c constraints.txt opentsne orivex
	.venv/bin/python -m benchmarks.table .venv-pflacco/bin/python

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	.venv/bin/pip install -q -c constraints.txt -e ".[dask,dev,launchers,ripser]"
	touch $@

.venv-pflacco/installed: pyproject.toml constraints-pflacco.txt
	$(PYTHON) -m venv .venv-pflacco
	.venv-pflacco/bin/pip install -q -c constraints-pflacco.txt -e ".[pflacco]" pytest pytest-xdist
	touch $@

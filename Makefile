PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: report test test-all lint bench lock

report: $(READY)
	$(BIN)/exceedance run config.yaml

test: $(READY)
	$(BIN)/pytest -n auto -m "not slow"

test-all: test
	$(BIN)/pytest -n auto -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: $(READY)
	$(BIN)/python -m benchmarks $(ROWS)

# Needs uv, which nothing else here does.
lock:
	uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@# Snakemake's immutables has no wheel after Python 3.13. That wheel also holds it in pure Python, so no compiler is needed.
	@$(BIN)/python -c 'import sys; sys.exit(sys.version_info >= (3, 14))' || $(BIN)/pip install --quiet --disable-pip-version-check \
		--no-deps --only-binary :all: --python-version 3.13 --upgrade "$$(grep ^immutables== requirements.lock)" \
		--target "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --requirement requirements.lock --editable .
	$(BIN)/python -m compileall -q src
	touch $@

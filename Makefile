PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
# Each worker starts servers of its own.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: bytecode demo test test-engines bench lint proto

demo: $(VENV)/.installed
	@$(BIN)/didyoumean demo

# The first run fetches OpenSearch and Redis from conda-forge: see tests/servers.py.
test: bytecode
	$(PYTEST) $(ARGS)

# Elasticsearch, OpenSearch 2 and the language analyzers: see tests/other_engines.py. It takes Maven.
ANY_ENGINE := tests/engines/test_commands.py tests/serve/proxy/test_proxy.py tests/serve/proxy/test_checks.py
test-engines: bytecode
	TEST_ENGINE=elasticsearch $(PYTEST) $(ANY_ENGINE) tests/serve/proxy/test_cases.py \
		tests/client/test_wrap.py tests/engines/test_elasticsearch.py
	TEST_ENGINE=opensearch-2 $(PYTEST) $(ANY_ENGINE)
	$(BIN)/pytest tests/engines/test_analyzers.py

# The tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE each would compile the package again.
bytecode: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q sidecar

# ARGS names a folder of suites: see docs/benchmarks.md.
bench: $(VENV)/.installed-dev
	PYTHONPATH=tests:tools $(BIN)/python benchmarks/run.py $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The -I mapping gives the generated modules their import path inside the package.
proto: $(VENV)/.installed-dev
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python -m grpc_tools.protoc -Isidecar/serve/v1=proto/didyoumean/v1 \
		--python_out=. --grpc_python_out=. --mypy_out=. --mypy_grpc_out=. proto/didyoumean/v1/*.proto

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev,models]' torch==2.16.0
	@touch $@ $(VENV)/.installed

# Needs only Python 3.11 or later. Everything is installed under $(VENV) and build/.
PYTHON ?= python3
VENV ?= .venv
STUBS_OUT ?= client

BIN := $(VENV)/bin
PROTOC_VENV := build/protoc
# Later releases write stubs that demand a protobuf which OR-Tools cannot be installed beside.
GRPCIO_TOOLS := grpcio-tools==1.74.0
# Python compiles just the modules that it uses, and keeps them for the tests' many processes.
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint stubs check-stubs

demo: $(VENV)/.installed
	@$(BIN)/python examples/demo.py

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(PYTEST_ARGS)

lint: $(VENV)/.installed-test $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

stubs: $(PROTOC_VENV)/.installed
	$(PROTOC_VENV)/bin/python -m grpc_tools.protoc --proto_path=protos --python_out=$(STUBS_OUT) \
		--pyi_out=$(STUBS_OUT) --grpc_python_out=$(STUBS_OUT) protos/ltga/v1/*.proto

check-stubs:
	rm -rf build/stubs && mkdir -p build/stubs
	$(MAKE) stubs STUBS_OUT=build/stubs
	diff -r -x __init__.py -x __pycache__ build/stubs/ltga/v1 client/ltga/v1

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing ltga into $(VENV)"
	@$(BIN)/python $(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	@echo "Installing ltga[$*] into $(VENV)"
	@$(BIN)/python $(PIP_INSTALL) --editable ".[$*]"
	@touch $@ $(VENV)/.installed

$(PROTOC_VENV)/.installed:
	$(PYTHON) -m venv $(PROTOC_VENV)
	$(PROTOC_VENV)/bin/python $(PIP_INSTALL) $(GRPCIO_TOOLS)
	@touch $@

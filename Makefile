PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
PINS ?= requirements/core.txt
BIN = $(VENV)/bin

.PHONY: demo test test-windows test-webkit lint install

demo: install
	$(BIN)/soundalike demo $(ARGS)

test: install
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

# These two need programs from Debian, and name them if they are missing.
test-windows: install
	bash tests/platforms/wine.sh $(BIN)/python

test-webkit: install
	$(BIN)/pytest tests/platforms/webkit_walk.py $(ARGS)

# mypy needs the three folders under their installed name.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p $(VENV)/typed/soundalike
	ln -sf $(addprefix "$(CURDIR)"/,app analysis stimuli) $(VENV)/typed/soundalike/
	cd $(VENV)/typed && ../bin/mypy --config-file "$(CURDIR)/pyproject.toml" soundalike

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml $(PINS)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint $(PINS) --editable '.[$(EXTRAS)]'
	touch $@

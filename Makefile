PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint parity bench readme

demo: $(VENV)/.has-core
	$(BIN)/chamfer-eval data/samples/pred.ply data/samples/gt.ply --profile dtu

test: $(VENV)/.has-test
	$(BIN)/pytest -q

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Tests against live peers, and of the report in Chromium. On Debian, Open3D needs libusb-1.0-0, libgl1, libegl1 and libgomp1.
parity: $(VENV)/.has-test $(VENV)/.has-peers
	$(BIN)/pytest -q tests/parity

# For example: make bench DTUEVAL=../DTUeval-python/eval.py JOBS="dtu nearest"
bench: $(VENV)/.has-test $(VENV)/.has-peers
	$(BIN)/python -m benchmarks $(JOBS) $(if $(DATA),--data "$(DATA)") $(if $(DTUEVAL),--dtueval "$(DTUEVAL)") \
	  $(if $(TNT),--tnt "$(TNT)") $(if $(REFERENCES),--references "$(REFERENCES)")

readme: $(VENV)/.has-plots
	$(BIN)/python -m benchmarks.make_readme

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	@touch $@

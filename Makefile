PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint parity wheel oldest bench readme

demo: $(VENV)/.has-plots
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

# The wheel, installed without extras, must do the main job from outside the checkout.
wheel:
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(PYTHON) -m venv "$$scratch"; \
	"$$scratch/bin/pip" wheel --quiet --no-deps --wheel-dir "$$scratch" .; \
	cd "$$scratch"; bin/pip install --quiet ./*.whl; \
	bin/chamfer-eval "$(CURDIR)/data/samples/pred.ply" "$(CURDIR)/data/samples/gt.ply" --profile dtu --require 'chamfer_l1<0.33'

# The tests, on the least version of each dependency that pyproject.toml allows.
oldest:
	mkdir -p build
	grep -oE '[A-Za-z0-9-]+>=[0-9.]+"' pyproject.toml | grep -v hatchling | sed 's/>=/==/; s/"//' > build/oldest.txt
	PIP_CONSTRAINT=build/oldest.txt $(MAKE) test VENV=build/oldest

# For example: make bench DTUEVAL=../DTUeval-python/eval.py JOBS="dtu nearest"
bench: $(VENV)/.has-test $(VENV)/.has-peers
	$(BIN)/python -m benchmarks $(JOBS) $(if $(DATA),--data "$(DATA)") $(if $(DTUEVAL),--dtueval "$(DTUEVAL)") \
	  $(if $(TNT),--tnt "$(TNT)") $(if $(REFERENCES),--references "$(REFERENCES)")

readme: $(VENV)/.has-plots
	$(BIN)/python -m benchmarks.make_readme

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@

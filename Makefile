PYTHON ?= $(firstword $(foreach name,python3.12 python3.11 python3,$(shell $(name) -c '' 2>/dev/null && echo $(name))))
BIN := .venv/bin
COMMA := ,

.PHONY: run test lint litert

run: .venv/app+explain.installed
	$(BIN)/slr serve $(ARGS)

# One thread a worker: torch crawls when its threads have to share cores.
test: .venv/litert.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

litert: .venv/litert.installed

# LiteRT's converter pins typing-extensions below what the rest needs. It runs without that pin, which uv can lift.
.venv/litert.installed: .venv/dev.installed
	echo typing-extensions | $(BIN)/uv pip install --python $(BIN)/python --override - 'litert-torch==0.10.*'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[$(subst +,$(COMMA),$*)]'
	touch $@

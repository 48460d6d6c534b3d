PYTHON ?= $(firstword $(foreach name,python3.12 python3.11 python3,$(shell $(name) -c '' 2>/dev/null && echo $(name))))
BIN := .venv/bin
COMMA := ,

.PHONY: run test lint

run: .venv/app+explain.installed
	$(BIN)/slr serve $(ARGS)

test: .venv/dev.installed
	$(BIN)/pytest $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[$(subst +,$(COMMA),$*)]'
	touch $@

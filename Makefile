# The version in .python-version comes first, since Ray and LiteRT have no build for a later one.
PYTHON ?= $(firstword $(foreach name,python$(shell cat .python-version) python3 python python3.15,\
	$(shell $(name) -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null && echo $(name))))
# Which build of torch, as uv's --torch-backend names it. `auto` suits this machine's GPU.
TORCH ?= cpu

BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
COMMA := ,
# uv does not read pip's settings, so it is told of a mirror there.
MIRROR = $(or $(UV_DEFAULT_INDEX),$(UV_INDEX_URL),$(PIP_INDEX_URL),\
	$(shell $(BIN)/python -m pip config get global.index-url 2>/dev/null))
UV = $(if $(MIRROR),UV_DEFAULT_INDEX='$(MIRROR)') $(BIN)/uv
INSTALL = $(UV) pip install --python .venv --constraints constraints.txt
# LiteRT's converter pins typing-extensions and torch below the rest. It runs without those pins, which uv can lift.
LIFTED = printf 'typing-extensions\ntorch\n' | $(1) --overrides -
COMPILE = $(UV) pip compile pyproject.toml --quiet --no-header --no-annotate
# torch names its own CUDA packages, and its CPU build needs none.
NO_CUDA := grep -vE '^(nvidia-|cuda-|triton=)'
WRITTEN := echo '\# Written by `make pins`.'
# The pinned torch has no build for Intel Macs, where the app runs without its Attention tab.
APP := $(shell $(or $(wildcard $(BIN)/python),$(PYTHON),false) -c 'import platform as p; print("app" if (p.system(), p.machine()) == ("Darwin", "x86_64") else "app+explain")')

.PHONY: run test lint litert pins

run: .venv/$(APP).installed
	$(BIN)/slr serve $(ARGS)

# One thread a worker: torch crawls when its threads have to share cores.
test: .venv/dev.installed
	@$(MAKE) --silent litert || echo "LiteRT's converter did not install, so its test will be skipped."
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

litert: .venv/litert.installed

# Keeps each pin that still fits pyproject.toml, unless ARGS is --upgrade or --upgrade-package NAME.
pins: .venv/uv.installed
	cp constraints.txt .venv/pins.txt
	@$(call LIFTED,$(COMPILE)) --universal --python-version 3.14 --fork-strategy fewest --all-extras \
		--group converter --group pins --output-file .venv/pins.txt $(ARGS)
	($(WRITTEN); $(NO_CUDA) .venv/pins.txt) > constraints.txt
	@$(COMPILE) --universal --python-version 3.14 --extra app --extra explain --constraints constraints.txt > .venv/pins.txt
	($(WRITTEN); $(NO_CUDA) .venv/pins.txt) > requirements.txt

.venv/uv.installed:
	$(if $(PYTHON),,$(error slr needs Python 3.14 or newer; name one with PYTHON=path))
	test -f .venv/pyvenv.cfg && $(BIN)/python -m pip --version || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	touch $@

# Without retries, so that a network which hides PyTorch's index costs no wait.
.venv/torch.installed: constraints.txt | .venv/uv.installed
	@UV_HTTP_RETRIES=0 $(INSTALL) --no-deps --torch-backend $(TORCH) torch torchvision 2>.venv/torch.log \
		|| echo "torch's $(TORCH) build could not be had (see .venv/torch.log), so the default build is used."
	@touch $@

.venv/app+explain.installed .venv/dev.installed: .venv/torch.installed

.venv/litert.installed: .venv/dev.installed
	@$(call LIFTED,$(INSTALL)) --group converter
	@touch $@

.venv/%.installed: pyproject.toml constraints.txt | .venv/uv.installed
	@$(INSTALL) --editable '.[$(subst +,$(COMMA),$*)]'
	@touch $@

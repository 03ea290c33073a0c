# Every target sets up what it needs. TARGET and KERNEL take lists; ARGS goes to pytest.
PYTHON ?= python3
OUT ?= build/results
BIN := .venv/bin
# A test that hangs fails after so many seconds, and shows where it stood.
WATCHDOG := -o faulthandler_timeout=400 -o faulthandler_exit_on_timeout=true

# Through the environment, so that the shell never reads a user's text as code.
export PYTHON TARGET KERNEL CMSIS_NN HARDWARE_MAP OUT

.PHONY: test-qemu test-board test bench lint format setup

test-qemu: setup
	@ci/conformance.sh $(ARGS)

test-board: setup
	@[ -n "$$HARDWARE_MAP" ] || { echo "Name the boards: make test-board HARDWARE_MAP=FILE" >&2; exit 2; }
	@ci/conformance.sh "--hardware-map=$$HARDWARE_MAP" $(ARGS)

test: setup
	@ci/test-tools.sh
	$(BIN)/pytest -q -n auto --dist loadfile --ignore tests/conformance $(WATCHDOG) $(ARGS)

bench: setup
	$(BIN)/kernproof bench
	$(BIN)/python ci/bench/bench.py $(ARGS)

C_FILES = $(shell find ci firmware tests $(wildcard examples) -name '*.[ch]')

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/mkdocs build --strict

format: setup
	$(BIN)/python ci/schemas.py
	$(BIN)/python ci/defects_page.py
	$(BIN)/python ci/reference_pages.py
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	@$(BIN)/clang-format -i $(C_FILES)

setup:
	@ci/setup.sh

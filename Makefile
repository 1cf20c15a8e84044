VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
LUIGI := $(BIN)/luigi --module tasks

# `flag,facts,FACTS` is --facts "$(FACTS)" if FACTS is set.
flag = $(if $($(2)),--$(1) "$($(2))")
INPUTS = $(call flag,facts,FACTS) $(call flag,entities,ENTITIES) $(call flag,relations,RELATIONS) $(call flag,corpus,CORPUS) $(call flag,workdir,WORKDIR)

.PHONY: install run test evaluate benchmark review lint lock

install: .venv/.compiled

.venv/.installed: pyproject.toml requirements.lock .python-version
	@$(PYTHON) --version 2>/dev/null | grep -qF "Python $(VERSION)." || \
		{ echo "irmie needs Python $(VERSION). Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	test -x $(BIN)/pip$(VERSION) || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps -r requirements.lock -e .
	@touch $@

# One run of the example compiles the inner loops and fetches the two models. If that fails, the next run says why.
.venv/.compiled: .venv/.installed
	@echo "Fetching the models and compiling the inner loops. This takes a minute or two, once."
	@scratch=$$(mktemp -d); $(LUIGI) FullIRMIE --workdir "$$scratch" >/dev/null 2>&1; rm -rf "$$scratch"
	@touch $@

# Not echoed: an input may be a database's URL with a password.
run: install
	@$(LUIGI) FullIRMIE $(INPUTS) $(ARGS)

evaluate: install
	@$(LUIGI) Evaluate $(INPUTS) $(call flag,gold,GOLD) $(ARGS)

review: install
	$(BIN)/irmie-review $(call flag,workdir,WORKDIR) $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

benchmark: install
	$(BIN)/python -m benchmarks "$(or $(DATA),$(error Name the data folder: make benchmark DATA=FOLDER))" $(PARTS) $(ARGS)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# For maintainers, after a change to the dependencies. Needs uv.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version $(VERSION) --upgrade --no-header --no-annotate -q -o requirements.lock

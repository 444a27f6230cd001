# ONNX Runtime has no build for Python 3.15, so the release in .python-version comes first.
PYTHON ?= $(firstword $(shell command -v python$$(cat .python-version)) python3)
OLDEST_PYTHON ?= python3.11
DATASETS ?= data/raw
PROCESSES ?= 2
PROFILE ?= quick
# These stop glibc from handing every large tensor back to the system.
MALLOC = MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000
# Some hosts set this to years, to mean "never", and the hub's HTTP client then overflows.
export HF_HUB_ETAG_TIMEOUT = 600

.DEFAULT_GOAL := help
.PHONY: help demo test test-oldest test-browser lint lab reproduce badges benchmark benchmark-robot test-pi accuracy learning weights

help: ## List these commands
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "  make %-15s %s\n", $$1, $$2}' Makefile

# PHOTOS and DATASETS reach the commands through the environment, so any folder name is safe.
export PHOTOS DATASETS REPO
NOTEBOOKS ?= *

demo: .venv-base/ready ## Draw the balls found in rendered scenes, or in PHOTOS=folder
ifdef PHOTOS
	.venv-base/bin/ballvision detect --model "$${MODEL:-all}" --save out/demo -- "$$PHOTOS"
else
	.venv-base/bin/ballvision demo --out out/demo.png
endif

test: .venv/backbones-quick ## Run the tests
	.venv/bin/pytest

test-oldest: .venv-oldest/ready ## Test the wheel without extras, on Python 3.11 and NumPy 1.24
	.venv-oldest/bin/pip install --quiet --no-deps --force-reinstall .
	.venv-oldest/bin/pytest tests/base

test-browser: .venv/ready ## Drive the labelling notebook and the preview in Chromium
	.venv/bin/pytest tests/browser

test-pi: ## Try the Pi's install on Debian 12, and its aarch64 wheels under QEMU
	scripts/check_pi_install.sh data/processed/pi

lint: .venv/ready ## Check style, types and import order
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

lab: .venv/catalyst ## Open the notebooks in JupyterLab
	.venv/bin/jupyter lab notebooks

# The study's notebooks keep their pages in reports/ and take the profile as a parameter.
EXECUTED = $(if $(filter quick,$(PROFILE)),reports/quick,data/processed/notebooks-$(PROFILE))
reproduce: .venv/backbones-$(PROFILE) ## Run every notebook headlessly: PROFILE=quick, cpu or paper; NOTEBOOKS="03 04"
	mkdir -p $(EXECUTED)
	data=$$(.venv/bin/python -c 'import os; print(os.path.abspath(os.environ["DATASETS"]))'); \
	for notebook in $(NOTEBOOKS:%=notebooks/%*.ipynb); do \
		set --; \
		if grep -q '"profile = ' "$$notebook"; then \
			set -- -r profile $(PROFILE) -r root "$$PWD" -r datasets "$$data"; \
		fi; \
		PATH="$$PWD/.venv/bin:$$PATH" HF_HUB_OFFLINE=1 $(MALLOC) papermill --no-progress-bar \
			--cwd $(EXECUTED) "$$@" "$$notebook" "$(EXECUTED)/$${notebook##*/}" || exit 1; \
	done

badges: ## Point the notebooks' Colab links at REPO=owner/name
	$(PYTHON) scripts/badges.py notebooks "$$REPO"

benchmark: .venv/ready data/processed/yolo/ready ## Time every feature, and the presets against YOLO26n: reports/speed.md
	.venv/bin/python -m benchmarks.speed data/processed/yolo .venv-yolo/bin/python "$$DATASETS" reports

benchmark-robot: .venv/ready ## Time and score the robot's loop in simulation: reports/robot.md
	.venv/bin/python -m benchmarks.robot reports

accuracy: .venv/ready ## Score the presets on the photos in DATASETS: reports/accuracy.md
	.venv/bin/python -m benchmarks.accuracy "$$DATASETS" reports

learning: .venv/ready data/processed/yolo/ready ## Train on a few photos, against YOLO26n: reports/learning.md
	.venv/bin/python -m benchmarks.learning "$$DATASETS" reports --only "$${ONLY:-*}"

weights: .venv/ready ## Retrain the shipped weights with DATASETS; run it again to resume
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(MALLOC) \
	.venv/bin/torchrun --nproc-per-node $(PROCESSES) --master-addr 127.0.0.1 \
		-m ballvision.training.shipped "$$DATASETS"

.venv-base/ready: PACKAGES = --editable .
.venv/ready: PACKAGES = --editable ".[train,data,notebooks,ncnn,pi,dev]"
.venv-oldest/ready: override PYTHON = $(OLDEST_PYTHON)
.venv-oldest/ready: PACKAGES = . "numpy==1.24.*" pytest hypothesis
.venv-base/ready .venv/ready .venv-oldest/ready: pyproject.toml .python-version
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet $(PACKAGES)
	touch $@

.venv/catalyst: .venv/ready
	.venv/bin/python scripts/install_catalyst.py
	touch $@

.venv/backbones-%: .venv/catalyst
	.venv/bin/python -m ballvision.study.backbones $*
	touch $@

# Ultralytics is AGPL, so it lives in an environment of its own and only serves as a peer.
data/processed/yolo/ready: benchmarks/export_yolo.py
	$(PYTHON) -m venv .venv-yolo
	.venv-yolo/bin/pip install --quiet "ultralytics>=8.4" onnx onnxruntime onnxslim
	YOLO_OFFLINE=true YOLO_AUTOINSTALL=false .venv-yolo/bin/python benchmarks/export_yolo.py $(@D)
	touch $@

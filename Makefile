# A front for CMake, which describes the build. Pass it options like this:
#   make CMAKE_FLAGS=-DLEHMER_CUDA=OFF
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PYTHON ?= python3

PACKAGES = cmake dpkg-dev file g++ help2man libcli11-dev libfmt-dev libgmp-dev libgtest-dev \
           libspdlog-dev libssl-dev libutf8proc-dev nlohmann-json3-dev pkg-config python3 zlib1g-dev
WINE_PACKAGES = automake g++-mingw-w64-x86-64-posix libtool wine wine64
TOOL_PACKAGES = chromium iproute2 munge prometheus slurm-wlm systemd
PYTHON_PACKAGES = python3-dev python3-pip python3-venv
OCTAVE_PACKAGES = fonts-freefont-otf gnuplot-nox octave octave-dev
LINT_PACKAGES = clang-format clang-tidy-22 python3-venv
LINT_TOOLS = $(BUILD)/lint-tools
SOURCES = $(shell find src kernels fft_sizes tests include examples python octave \
                  -regex '.*\.\(c\|cpp\|hpp\|h\|cu\|cuh\)')

# Installs those of the Debian packages $(1) that are missing.
define install_missing
@missing=; for package in $(1); do \
  dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' \
    || missing="$$missing $$package"; \
done; \
if [ -n "$$missing" ]; then \
  sudo=; [ "$$(id -u)" = 0 ] || sudo=sudo; \
  $$sudo apt-get update && \
  $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; \
fi
endef

.PHONY: all configure deps run test check-all check-tools package wine-deps lint-deps lint format clean
.PHONY: python-deps octave-deps wheel check-bindings
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target lehmer

configure:
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)

deps:
	$(call install_missing,$(PACKAGES))

# Proves a known prime, in a folder of its own.
run: all
	mkdir -p $(BUILD)/run
	cd $(BUILD)/run && ../lehmer 86243

# Two tests a core, since those of the command line mostly wait.
test: configure
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $$((2 * $(JOBS))) --output-on-failure

# What is too slow for .ci/run. First the tests of a build for every card, which needs a CUDA
# Toolkit. Then every file compiled by itself, and the host's tests under ThreadSanitizer.
check-all:
	cmake --preset release -B $(BUILD)/every-card -DLEHMER_TESTS=ON -DLEHMER_FOR_DOWNLOAD=OFF \
	  $(CMAKE_FLAGS)
	$(MAKE) test BUILD=$(BUILD)/every-card
	cmake -S . -B $(BUILD)/apart -DLEHMER_CUDA=OFF -DLEHMER_UNITY=OFF -DLEHMER_SANITIZERS=thread \
	  -DCMAKE_CXX_FLAGS_RELEASE=-O1 $(CMAKE_FLAGS)
	cmake --build $(BUILD)/apart --parallel $(JOBS)
	$(BUILD)/apart/host_tests --gtest_brief=1
	$(MAKE) check-bindings

# Real Octave, and both ways to install the Python package. It builds three times, without CUDA.
check-bindings: python-deps octave-deps
	$(MAKE) all BUILD=$(BUILD)/bindings CMAKE_FLAGS="-DLEHMER_CUDA=OFF -DLEHMER_OCTAVE=ON $(CMAKE_FLAGS)"
	ctest --test-dir $(BUILD)/bindings --tests-regex library:octave --no-tests=error --output-on-failure
	$(MAKE) wheel BUILD=$(BUILD)/bindings CMAKE_FLAGS="-DLEHMER_CUDA=OFF $(CMAKE_FLAGS)"
	LEHMER_BUILD=$(BUILD)/bindings CMAKE_ARGS="-DLEHMER_CUDA=OFF $(CMAKE_FLAGS)" \
	  CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PYTHON) -B tests/library/test_wheel.py

# The Python package with the program, for the cards that `make` builds for.
wheel:
	CMAKE_ARGS="$(CMAKE_FLAGS)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PYTHON) -m pip wheel --verbose \
	  --wheel-dir $(BUILD)/dist --config-settings build-dir=$(BUILD)/wheel/{wheel_tag} .

# The status page, the metrics and the files of deploy/, with the programs that they are for.
check-tools: configure
	$(call install_missing,$(TOOL_PACKAGES))
	cmake --build $(BUILD) --parallel $(JOBS) --target lehmer_emulated emulated_nvml
	LEHMER_BUILD=$(BUILD) python3 -B tests/tools/test_tools.py --verbose

# The .deb and the tarball, for every card, in $(BUILD)/release.
package:
	cmake --preset release -B $(BUILD)/release $(CMAKE_FLAGS)
	cmake --build $(BUILD)/release --parallel $(JOBS) --target lehmer
	cd $(BUILD)/release && cpack

# nanobind is for a build with -DLEHMER_PYTHON=ON. pip fetches its own for a wheel.
python-deps:
	$(call install_missing,$(PYTHON_PACKAGES))
	$(PYTHON) -m pip install --quiet --upgrade --target $(BUILD)/python-packages nanobind==3.1.0

octave-deps:
	$(call install_missing,$(OCTAVE_PACKAGES))

wine-deps:
	$(call install_missing,$(WINE_PACKAGES))

RELEASE_PACKAGES = debootstrap git lintian python3-dev python3-pip python3-venv shellcheck
.PHONY: release-deps
release-deps:
	$(call install_missing,$(RELEASE_PACKAGES))

lint-deps:
	$(call install_missing,$(LINT_PACKAGES))
	python3 -m venv $(LINT_TOOLS)
	$(LINT_TOOLS)/bin/pip install --quiet --requirement cmake/lint-requirements.txt

lint: configure
	@clang-format --dry-run --Werror $(SOURCES)
	$(LINT_TOOLS)/bin/ruff check --no-cache
	$(LINT_TOOLS)/bin/mypy --cache-dir $(BUILD)/mypy
	python3 cmake/tidy.py $(BUILD) $(JOBS)

format:
	@clang-format -i $(SOURCES)

clean:
	rm -rf $(BUILD)

# make           installs what is missing and builds .venv/bin/tumult and .venv/bin/tumult-solve
# make run       runs a shock through a helium cylinder and draws it
# make docs      builds the manual as a site in build/site
# make check     tests that build
# make test      all that CI runs: the linters and those tests. It ends with the time of each phase
# make test-all  also the full-size checks, and the other builds

# raw, cuda or kokkos, and any further arguments for CMake.
BACKEND ?= raw
CMAKE_ARGS ?=

# Make this `true` where you may not install packages.
INSTALL_PACKAGES ?= scripts/install-packages
BUILD_PACKAGES = g++ cmake ninja-build ccache python3-dev python3-venv libhdf5-dev zlib1g-dev \
                 libfmt-dev libcli11-dev libopenmpi-dev openmpi-bin libgtest-dev \
                 hdf5-filter-plugin-blosc-serial
KOKKOS_PACKAGES = libtrilinos-kokkos-dev
# Version 22 skips the system's headers, and so takes a third of the time of Debian 12's default.
CLANG_TIDY ?= $(or $(shell apt-cache pkgnames clang-tidy-22 2>/dev/null),clang-tidy)
LINT_PACKAGES = clang-format $(CLANG_TIDY)

BIN = .venv/bin
TIMED = scripts/timed
PYTEST = TUMULT_CACHE=$(CURDIR)/build/tables TUMULT_BUILD=build/$(BACKEND) OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 8 \
         --dist worksteal
CONFIGURE = cmake --preset $(BACKEND) --log-level=WARNING -DTUMULT_PYTHON=ON \
            -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python" $(CMAKE_ARGS)
CPP_FILES = $(shell find src tests benchmarks samples -name '*.[ch]pp')

.PHONY: all run docs check test test-all test-slurm lint format other-builds sanitize fuzz clean
.NOTPARALLEL:

all: .venv/installed
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(if $(filter kokkos,$(BACKEND)),$(KOKKOS_PACKAGES))
	$(CONFIGURE)
	cmake --build build/$(BACKEND) --target tumult-solve _core
	CMAKE_INSTALL_ALWAYS=1 cmake --install build/$(BACKEND) --component python --prefix python
	CMAKE_INSTALL_ALWAYS=1 cmake --install build/$(BACKEND) --component solver --prefix .venv

.venv/installed: pyproject.toml
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES)
	python3 -m venv .venv
	$(BIN)/pip install -q --upgrade 'pip>=23.1'
	$(BIN)/pip install -q nanobind -e . -C wheel.cmake=false
	touch $@

.venv/tools: .venv/installed
	@$(INSTALL_PACKAGES) libgl1  # for Open CASCADE
	$(BIN)/pip install -q -e '.[dev]' -C wheel.cmake=false
	touch $@

.venv/docs: .venv/installed
	$(BIN)/pip install -q -e '.[docs]' -C wheel.cmake=false
	touch $@

# A broken link or equation, or a page that mkdocs.yml does not list, fails the build.
docs: .venv/docs
	$(BIN)/mkdocs build

run: all
	$(BIN)/tumult run examples/haas_sturtevant.rin -d runs/haas_sturtevant
	$(BIN)/tumult plot runs/haas_sturtevant --schlieren -o runs/haas_sturtevant.png

check: all .venv/tools
	$(TIMED) "building the C++ tests" cmake --build build/$(BACKEND)
	$(TIMED) "C++ tests" ctest --test-dir build/$(BACKEND) --output-on-failure
	$(TIMED) "Python tests" env $(PYTEST) tests/python -m "not exhaustive"
	$(TIMED) "system tests" env $(PYTEST) tests/system -m "not exhaustive"

test:
	@rm -f build/phases.txt
	$(TIMED) "installing and building" $(MAKE) all .venv/tools
	$(TIMED) "linters" $(MAKE) lint
	$(MAKE) check
	@cat build/phases.txt

test-all: test
	$(TIMED) "other builds" $(MAKE) other-builds
	$(TIMED) "full-size checks and other builds' tests" env $(PYTEST) -m exhaustive
	@cat build/phases.txt

# As root. It starts a Slurm of one node, which nothing else can reach.
test-slurm: all .venv/tools
	@$(INSTALL_PACKAGES) slurm-wlm munge iproute2
	tests/system/with-slurm env TUMULT_BUILD=build/$(BACKEND) $(BIN)/pytest tests/system/test_slurm.py

lint: all .venv/tools docs
	@$(INSTALL_PACKAGES) $(LINT_PACKAGES)
	clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python scripts/manual_figures.py --check
	$(CONFIGURE) -B build/tidy -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON  # Clang cannot read GCC's
	scripts/tidy $(CLANG_TIDY) build/tidy

format: .venv/tools
	clang-format -i $(CPP_FILES)
	$(BIN)/ruff format

# tests/system/test_builds.py compares these with the main build. They are less optimised, which
# saves time and must change no bit.
QUICK = --log-level=WARNING -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG"
other-builds:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(KOKKOS_PACKAGES)
	cmake --preset float $(QUICK)
	cmake --build build/float
	cmake --preset kokkos $(QUICK)
	cmake --build build/kokkos --target tumult-solve test_exec
	ctest --test-dir build/kokkos --output-on-failure -R exec
ifneq ($(shell command -v nvcc),)
	cmake --preset cuda $(QUICK) $(if $(shell command -v nvidia-smi),,-DCMAKE_CUDA_ARCHITECTURES=90)
	cmake --build build/cuda --target tumult-solve
endif

sanitize:
	cmake --preset sanitize --log-level=WARNING
	cmake --build build/sanitize
	ctest --test-dir build/sanitize --output-on-failure

FUZZ_SECONDS ?= 300
FUZZERS ?= deck table stl
fuzz: export TUMULT_CACHE = $(CURDIR)/build/tables
fuzz: all
	@$(INSTALL_PACKAGES) clang libclang-rt-dev libomp-dev
	cmake --preset fuzz --log-level=WARNING
	cmake --build build/fuzz --target $(addprefix fuzz_,$(FUZZERS))
	$(BIN)/python tests/fuzz/seeds.py build/fuzz/corpus
	cd build/fuzz && for name in $(FUZZERS); do \
	  ./fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 corpus/$$name || exit; done

clean:
	rm -rf build .venv python/tumult/_core.*.so

# Shortcuts over CMake's presets. Each installs the packages that it needs, if they are missing.
#   make demo    sort on the GPU if there is one, else on the CPU, and print the speed
#   make test    build everything and run the tests
#   make bench   build lanewise-bench and run it with ARGS
#   make lint    check formatting and run the linters
# PRESET=cpu leaves CUDA out.
PRESET ?= default
BUILD := build/$(PRESET)

# Lets ccache serve one checkout from another's results.
export CCACHE_BASEDIR ?= $(CURDIR)

.PHONY: demo test bench lint configure clean
.NOTPARALLEL:

demo:
	@scripts/setup.sh build
	cmake --preset $(PRESET) -DLANEWISE_TESTS=OFF -DLANEWISE_BENCH=OFF
	cmake --build $(BUILD) --target lanewise-demo
	$(BUILD)/examples/lanewise-demo

configure:
	@scripts/setup.sh build test
	cmake --preset $(PRESET) -DLANEWISE_TESTS=ON -DLANEWISE_BENCH=ON

test: configure
	cmake --build $(BUILD)
	ctest --preset $(PRESET) --parallel $(shell nproc) $(ARGS)

bench: configure
	cmake --build $(BUILD) --target lanewise-bench
	$(BUILD)/bench/lanewise-bench $(ARGS)

lint: configure
	@scripts/setup.sh lint
	scripts/lint.sh $(BUILD)

clean:
	rm -rf build

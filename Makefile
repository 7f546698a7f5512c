# Each target installs what it lacks (see scripts/). CMake does the building.
export CMAKE_GENERATOR ?= Ninja
BENCH_OPTIONS ?=
CMAKE_OPTIONS ?=
FUZZ_OPTIONS ?=
PYTEST_OPTIONS ?=
PREFIX ?= /usr/local

SANITIZED := build/sanitized
TWICE := 'mldsa|secret_pool'
PYTEST := SELVAGE_BIN=$(SANITIZED)/selvage build/venv/bin/pytest $(PYTEST_OPTIONS)

.PHONY: all demo demo-fabric test test-fabric test-slow lint format clean sanitized test-tools lint-tools
.PHONY: assurance bench bench-quick bench-crypto bench-signer bench-size bench-guard bench-audit
.PHONY: bench-proxy bench-endorser bench-gate bench-size-endorsed
.PHONY: install uninstall package reference
.PHONY: test-soak test-threads fuzz
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@$(AS_OWNER) cmake -S . -B build --log-level=WARNING $(CMAKE_OPTIONS) >/dev/null
	@$(AS_OWNER) cmake --build build --target selvage

install: AS_OWNER := packaging/as-owner
install: all
	@packaging/install "$(PREFIX)"

uninstall:
	@packaging/install --remove "$(PREFIX)"

package: all
	@scripts/install-packages package
	@cd build && umask 022 && cpack

reference: all
	build/selvage reference >docs/commands.md

demo: all
	@build/selvage demo

demo-fabric: all
	@scripts/install-packages network
	@scripts/demo-fabric

# Some run twice: the sanitizers change the code that ML-DSA compiles to, and ignore mlock.
test: assurance sanitized
	ctest --test-dir $(SANITIZED) --output-on-failure --no-tests=error --parallel $$(nproc)
	cmake --build build --target $(OPTIMISED_TESTS) bench_audit
	ctest --test-dir build --output-on-failure --no-tests=error --parallel $$(nproc) -R $(TWICE)
	cd examples/asset-chaincode/asset && go test ./...
	cd clients/go && go test ./...
	@if [ -d clients/node/node_modules ]; then cd clients/node && npm test --silent; fi
	$(PYTEST) -m "not slow" --numprocesses $$(($$(nproc) + 2)) --dist loadgroup

test-fabric: sanitized test-tools
	$(PYTEST) -m "fabric and not slow" --require-fabric

# On the optimised build, as some of these measure memory.
test-slow: all test-tools
	@scripts/install-packages slow
	@scripts/install-python-tools tests/requirements-slow.txt
	@scripts/install-node-modules tests/node-slow
	@scripts/install-vault
	cmake --build build --target accumulate field_ops
	build/venv/bin/pytest $(PYTEST_OPTIONS) -m slow

test-soak: all test-tools
	build/venv/bin/pytest $(PYTEST_OPTIONS) --require-fabric --capture=no --basetemp build/soak \
	    tests/soak/on_fabric.py

test-threads: test-tools
	@scripts/install-packages build
	scripts/test-threads

fuzz:
	@scripts/install-packages build fuzz
	@scripts/install-packages libfuzzer
	CC=clang cmake -S . -B build/fuzz --log-level=WARNING -DSELVAGE_FUZZ=ON
	cmake --build build/fuzz --target fuzzer replay
	@tests/fuzz/run $(FUZZ_OPTIONS)

bench:
	@bench/paper/run $(BENCH_OPTIONS)

bench-quick:
	@bench/paper/run --quick $(BENCH_OPTIONS)

bench-crypto:
	@bench/crypto/run $(BENCH_OPTIONS)

bench-signer:
	@bench/signer/run $(BENCH_OPTIONS)

bench-guard:
	@bench/guard/run $(BENCH_OPTIONS)

bench-proxy:
	@bench/proxy/run $(BENCH_OPTIONS)

bench-gate:
	@bench/gate/run $(BENCH_OPTIONS)

bench-endorser:
	@bench/endorser/run $(BENCH_OPTIONS)

bench-size-endorsed:
	@bench/size/run --only endorsed $(BENCH_OPTIONS)

bench-size:
	@bench/size/run $(BENCH_OPTIONS)

bench-audit:
	@bench/audit/run $(BENCH_OPTIONS)

# clang-tidy needs the build's compile commands and generated headers.
lint: lint-tools all
	scripts/lint

format: lint-tools
	scripts/lint --format

clean:
	@if [ -d build/network ]; then network/net down --dir build/network; fi
	rm -rf build tests/node*/node_modules clients/node/node_modules clients/node/dist

OPTIMISED_TESTS = $$(ctest --test-dir build -N -R $(TWICE) | sed -n 's/^ *Test *\#[0-9]*: /test_/p')

assurance: test-tools all
	cmake --build build --target assurance

sanitized:
	@scripts/install-packages build test
	cmake -S . -B $(SANITIZED) --log-level=WARNING -DSELVAGE_WERROR=ON \
	    -DSELVAGE_SANITIZE=address,undefined $(CMAKE_OPTIONS)
	cmake --build $(SANITIZED)

test-tools:
	@scripts/install-packages test
	@scripts/install-openssl
	@scripts/install-python-tools
	@scripts/install-node-modules

lint-tools: test-tools
	@scripts/install-packages lint

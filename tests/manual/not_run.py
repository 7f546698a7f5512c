"""The blocks of shell that test_walks.py leaves out, each with its reason or the test that runs it.

A block is named by its page and by how it starts.
"""

BENCHMARK = "a benchmark, which takes minutes of an idle machine"
ON_FABRIC = "needs Fabric: tests/network/test_on_fabric.py"
SYSTEMD = "needs root and systemd; tests/install/test_units.py runs the units' command lines"
ENGINE = "needs a container engine"
LIFECYCLE = "needs Fabric's `peer` and a channel"

NOT_RUN = {
    "README.md": {
        "make demo": "`make test` is this run; tests/e2e/test_demo.py runs the demo",
    },
    "CONTRIBUTING.md": {
        "make test": "is this run",
        "git clone": "needs the internet; tests/scripts/test_import_acvp.py runs the script",
    },
    "docs/adoption.md": {
        "peer lifecycle": f"{LIFECYCLE}: tests/e2e/test_becoming_a_service.py",
    },
    "docs/benchmarks.md": {
        "make bench": BENCHMARK,
        "cmake --build": "builds, and writes 400 MB; tests/bench/test_audit_run.py does it small",
    },
    "docs/c-api.md": {
        "cc examples": "tests/cli/test_library.py runs it",
        "cc seal.c": "needs an installation: tests/install/test_installed.py",
    },
    "docs/configuration.md": {
        "selvage config sign": f"{LIFECYCLE}: tests/e2e/test_configuration.py",
    },
    "docs/fuzzing.md": {
        "make fuzz": "a build with Clang, and 100 minutes of CPU time; `make test` runs the replay",
    },
    "docs/install.md": {
        "make package": "needs root; tests/install/test_installed.py unpacks the package",
        "make\nsudo": "needs root; tests/install/test_installed.py installs into a folder",
        "install -d": SYSTEMD,
    },
    "docs/network.md": {
        "make\nnetwork/net up": ON_FABRIC,
        "id=$(network/net deploy": ON_FABRIC,
        "network/net guard": ON_FABRIC,
        "network/net endorsers": "needs Fabric: tests/e2e/test_migration.py",
    },
    "docs/deploy.md": {
        "docker build": ENGINE,
        "./network.sh": ENGINE,
        "deploy/compose/prepare": f"{ENGINE}; tests/deploy/test_compose.py runs `prepare`",
        "selvage signer create-key": f"{ENGINE}; tests/deploy/test_compose.py does without",
        "kubectl apply": "needs a cluster; tests/deploy/test_kubernetes.py does without",
    },
    "docs/ml-dsa.md": {
        "scripts/install-openssl": "a second build; tests/assurance/test_openssl.py makes one",
    },
    "docs/registry.md": {
        "peer lifecycle": f"{LIFECYCLE}: `network/net up` in tests/network/test_on_fabric.py",
    },
}


def excuse_for(page, block):
    listed = NOT_RUN.get(page.name, {})
    return next((why for start, why in listed.items() if block.text.startswith(start)), None)

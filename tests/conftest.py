"""Fixtures for the tests of whole programs."""

import os
from pathlib import Path

import pytest

from support import paths
from support.network import Network, fabric_absence
from support.program import Program, fail_on_sanitizer_report
from support.service import Services
from support.sites import FabricSite, SandboxSite
from support.toolbox import Toolbox


def pytest_addoption(parser):
    parser.addoption(
        "--require-fabric", action="store_true", help="fail, not skip, when Fabric is not on PATH"
    )


def pytest_configure(config):
    if config.getoption("--require-fabric") and (absence := fabric_absence()):
        raise pytest.UsageError(f"{absence}; docs/network.md says where to get it")


@pytest.hookimpl(tryfirst=True)  # before -m selects by these marks
def pytest_collection_modifyitems(items):
    absence = fabric_absence()
    for item in items:
        if "fabric_network" in item.fixturenames:
            item.add_marker(pytest.mark.fabric)
        if absence and item.get_closest_marker("fabric"):
            item.add_marker(pytest.mark.skip(reason=absence))
        # One worker has all of real Fabric, and one each file, so no fixture is built twice.
        group = "fabric" if item.get_closest_marker("fabric") else item.path.stem
        if item.path.parent.name == "install":  # every install writes build/install_manifest.txt
            group = "install"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Commands keep their view of the keys in the user's cache folder."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with pytest.MonkeyPatch.context() as patch:
        if "GOCACHE" not in os.environ:  # or each worker would compile Go's standard library anew
            patch.setenv("GOCACHE", str(usual / "go-build"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def selvage():
    """Runs the binary: `selvage("key", "public", path)`, or `selvage.ok(...)` to insist on 0."""
    if not paths.SELVAGE_BIN.is_file():
        pytest.fail(f"{paths.SELVAGE_BIN} is missing: run make, or set SELVAGE_BIN")
    return Program(paths.SELVAGE_BIN)


@pytest.fixture
def serve(selvage):
    """Starts a service until the test ends: `serve("signer", "--listen", "127.0.0.1:0").address`.

    A fixture with a wider scope opens its own `with Services() as serve:`.
    """
    with Services() as services:
        yield services


@pytest.fixture
def toolbox(tmp_path):
    return Toolbox(tmp_path / "bin")


@pytest.fixture(scope="session")
def outside_data():
    """`outside_data("vectors/seal.jsonl")` gives that path, or skips the test and says why."""
    return paths.outside_data


@pytest.fixture(scope="session")
def fabric_network(selvage, tmp_path_factory):
    """One real network for the whole run, with `asset` and `selvage-registry` deployed.

    A test that asks for it by `request.getfixturevalue` must carry the mark `fabric` itself.
    """
    with Network(tmp_path_factory.mktemp("fabric") / "network") as network:
        network.up()
        yield network
        network.net.ok("stop", "selvage-registry")  # leaks are reported on the way out
        fail_on_sanitizer_report(["selvage", "registry"], network.log("selvage-registry"))


@pytest.fixture(scope="session")
def site_on_sandbox(selvage, tmp_path_factory):
    with Services() as serve:
        yield SandboxSite(serve, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def site_on_fabric(fabric_network):
    return FabricSite(fabric_network)


@pytest.fixture(
    scope="session", params=["sandbox", pytest.param("fabric", marks=pytest.mark.fabric)]
)
def full_site(request):
    """A network whose blocks take several transactions, with a second channel on demand."""
    return request.getfixturevalue(f"site_on_{request.param}")

"""The set-up scripts. Scripts stand in for apt-get, sudo and node, so nothing is installed."""

import pytest

from support.paths import ROOT
from support.program import Program

install_packages = Program(ROOT / "scripts/install-packages")
install_node_modules = Program(ROOT / "scripts/install-node-modules")


@pytest.fixture
def apt_calls(toolbox):
    """A machine that lacks only shellcheck for linting. The file lists the calls of apt-get."""
    calls = toolbox.folder / "calls"
    for name in ("clang-format", "clang-tidy", "git"):
        toolbox.script(name, "exit 0")
    toolbox.script("sudo", 'exec "$@"')
    toolbox.script("apt-get", f'echo "$@" >>"{calls}"')
    return calls


def test_installs_only_what_is_missing(toolbox, apt_calls):
    install_packages.ok("lint", env=toolbox.env)
    update, install = apt_calls.read_text().splitlines()
    assert update.endswith(" update")
    assert install.endswith(" install -y --no-install-recommends shellcheck")


def test_leaves_apt_alone_when_nothing_is_missing(toolbox, apt_calls):
    toolbox.script("shellcheck", "exit 0")
    install_packages.ok("lint", env=toolbox.env)
    assert not apt_calls.exists()


def test_names_what_it_could_not_install(toolbox, apt_calls):
    toolbox.script("apt-get", "exit 100")
    result = install_packages("lint", env=toolbox.env)
    assert result.returncode == 3
    assert "missing: shellcheck" in result.stderr


def test_lists_the_packages_on_a_system_without_apt(toolbox):
    result = install_packages("lint", env=toolbox.env)
    assert result.returncode == 3
    assert "missing: clang-format clang-tidy git shellcheck" in result.stderr
    assert "install your system's own" in result.stderr


@pytest.mark.parametrize(
    ("system", "wanted"), [("ID=debian", True), ("ID=ubuntu\nID_LIKE=debian", False)]
)
def test_installs_the_browser_only_where_it_is_no_snap(toolbox, apt_calls, system, wanted):
    release = toolbox.folder / "os-release"
    release.write_text(f"{system}\n")
    install_packages.ok("test", "slow", env=toolbox.env | {"OS_RELEASE": release})
    installed = apt_calls.read_text().split()
    assert "valgrind" in installed
    assert ("chromium" in installed, "chromium-driver" in installed) == (wanted, wanted)


def test_says_that_node_is_too_old(toolbox):
    toolbox.script("node", "echo 12.22.9")
    assert "Node.js 12.22.9 is too old" in install_node_modules.ok(env=toolbox.env).stderr

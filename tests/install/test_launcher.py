"""selvage-net finds its parts with no checkout."""

import pytest

from support.network import LAUNCH_TIMEOUT_S, PORT_COUNT
from support.ports import free_port
from support.program import Program


@pytest.fixture
def net(installed, tmp_path):
    home = {"HOME": tmp_path}
    return Program(installed.prefix / "bin/selvage-net", env=home, timeout=LAUNCH_TIMEOUT_S)


def test_its_folder_is_with_the_users_state(net, tmp_path):
    assert net("status").stderr == (
        f"selvage-net: error: no network in {tmp_path}/.local/state/selvage/network\n"
        "selvage-net: hint: start one with: selvage-net up\n"
    )
    assert " /state/selvage/network\n" in net("status", env={"XDG_STATE_HOME": "/state"}).stderr
    assert "selvage submit --profile ~/.local/state/selvage/network/" in net.ok("--help").stdout


def test_it_finds_the_program_and_the_chaincodes_source(net, toolbox):
    toolbox.mock_fabric()
    toolbox.script("go", "ls go.mod main.go asset/go.mod; exit 1")
    result = net("up", "--leveldb", "--port-base", free_port(PORT_COUNT), env=toolbox.env)
    assert result.returncode == 3
    assert "    asset/go.mod\n    go.mod\n    main.go\n" in result.stderr


@pytest.mark.fabric
def test_it_runs_a_network_with_the_installed_program(installed, net, tmp_path):
    ports = ("--port-base", free_port(PORT_COUNT))
    profile = tmp_path / ".local/state/selvage/network/org1-user1.yaml"
    try:
        net.ok("up", "--leveldb", "--chaincodes", "selvage-registry", *ports)
        installed.selvage.ok("query", "--profile", profile, "selvage-registry", "head")
    finally:
        net.ok("down")
    assert not profile.exists()

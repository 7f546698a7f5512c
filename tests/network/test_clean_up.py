"""A start that fails or is interrupted leaves nothing. Scripts stand in for Fabric here."""

import signal

import pytest

from support.guard import eventually
from support.network import NET
from support.processes import running

NODE_COUNT = 7


@pytest.fixture
def up(network, toolbox):
    toolbox.mock_fabric()
    return ["up", "--leveldb", "--chaincodes", "none", "--port-base", network.port_base]


@pytest.fixture
def stalled_start(network, toolbox, serve, up):
    """The launcher, waiting for nodes that it has started."""
    # A shell cannot catch a signal that its parent ignored, as nohup and `&` arrange.
    launcher = serve.other(
        "env", "--default-signal", NET, *up, "--dir", network.dir, env=toolbox.env
    )

    def all_started():
        assert launcher.process.poll() is None, launcher.stderr
        return (
            len(toolbox.started()) == NODE_COUNT and "stopped" not in network.net("status").stdout
        )

    eventually(all_started, timeout=120)
    return launcher


def survivors(toolbox):
    return [pid for pid in toolbox.started() if running(pid)]


def test_a_failing_tool_is_quoted(network, toolbox, up):
    toolbox.script("configtxgen", "echo the disk is full; exit 1")
    result = network.net(*up, env=toolbox.env)
    assert result.returncode == 3
    assert "the disk is full" in result.stderr
    assert "cannot make the genesis block" in result.stderr
    assert not network.dir.exists()


def test_a_node_that_ends_takes_the_others_down(network, toolbox, up):
    toolbox.script("orderer", 'echo " Version: 2.5.16"; [ "$1" = version ] || sleep 2')
    result = network.net(*up, env=toolbox.env)
    assert result.returncode == 3
    assert "orderer0 ended before it could start serving" in result.stderr
    assert toolbox.started() != []
    assert survivors(toolbox) == []
    assert not network.dir.exists()


def test_a_chaincode_that_cannot_be_built_is_explained(network, toolbox, up, tmp_path):
    toolbox.link("go")
    offline = {"GOPROXY": "off", "GOMODCACHE": tmp_path / "modules", "GOFLAGS": None}
    result = network.net(*up, "--chaincodes", "asset", env=toolbox.env | offline)
    assert result.returncode == 3
    # Go's own reason is shown. Debian 12's Go is too old to get as far as the modules.
    assert "GOPROXY=off" in result.stderr or "invalid go version" in result.stderr
    assert "it needs Go 1.22 or later" in result.stderr
    assert "cannot build the asset chaincode" in result.stderr
    assert "put selvage-asset-chaincode on PATH" in result.stderr
    assert not network.dir.exists()


def test_a_folder_that_was_there_is_emptied_and_kept(network, toolbox, up):
    network.dir.mkdir()
    toolbox.script("configtxgen", "exit 1")
    assert network.net(*up, env=toolbox.env).returncode == 3
    assert list(network.dir.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_start_leaves_nothing(network, toolbox, stalled_start, number):
    assert stalled_start.stop(number) == 128 + number
    assert survivors(toolbox) == []
    assert not network.dir.exists()


def test_down_clears_up_after_a_killed_start(network, toolbox, stalled_start):
    stalled_start.kill()
    assert len(survivors(toolbox)) == NODE_COUNT
    network.net.ok("down")
    assert survivors(toolbox) == []
    assert not network.dir.exists()


def test_a_second_start_does_not_harm_the_first(network, toolbox, stalled_start, up):
    result = network.net(*up, env=toolbox.env)
    assert result.returncode == 3
    assert "already holds a network" in result.stderr
    assert len(survivors(toolbox)) == NODE_COUNT


def test_down_keeps_a_file_that_the_user_added(network, stalled_start):
    stalled_start.kill()
    (network.dir / "notes.txt").write_text("mine")
    assert "holds files that are not the network's" in network.net.ok("down").stderr
    assert [path.name for path in network.dir.iterdir()] == ["notes.txt"]


def test_down_spares_a_process_that_was_given_an_old_pid(network, serve, stalled_start):
    stalled_start.kill()
    record = network.dir / "pids/orderer0"
    _, *stamp = record.read_text().split()
    network.net.ok("stop", "orderer0")
    bystander = serve.other("sleep", 300)
    record.write_text(f"{bystander.process.pid} {' '.join(stamp)}\n")
    assert network.nodes()["orderer0"]["state"] == "stopped"
    network.net.ok("down")
    assert bystander.process.poll() is None

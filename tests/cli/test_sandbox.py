"""What only the sandbox does. tests/e2e checks what it has in common with Fabric."""

import shutil
import stat
from dataclasses import replace

import pytest

from support.node import PROBE, Client, GatewayError, NodeProcess, start_probe
from support.ports import free_port
from support.service import Services

ANYWHERE = ("--listen", "127.0.0.1:0")
ABORTED = 10


@pytest.fixture(scope="module")
def node():
    with NodeProcess() as process:
        yield process


@pytest.fixture(scope="module")
def probe_address():
    address = f"127.0.0.1:{free_port()}"
    with Services() as serve:
        start_probe(serve, address)
        yield address


@pytest.fixture
def sdk(node, tmp_path):
    return Client(node, tmp_path / "org1-user1.yaml")


@pytest.fixture
def start(serve, tmp_path, probe_address):
    def start_sandbox(*options, chaincode=probe_address):
        named = f"--chaincode={PROBE}={chaincode}"
        return serve("sandbox", "--dir", tmp_path, *ANYWHERE, named, *options)

    return start_sandbox


@pytest.fixture
def block_file(tmp_path):
    return tmp_path / "ledger/blockfile_000000"


def test_fills_a_new_folder(serve, tmp_path):
    folder = tmp_path / "new: folder" / "ü"
    sandbox = serve("sandbox", "--dir", folder, *ANYWHERE)
    profiles = sorted(folder.glob("*.yaml"))
    assert [path.stem for path in profiles] == [
        "org1-admin",
        "org1-user1",
        "org2-admin",
        "org2-user1",
    ]
    assert all(sandbox.address in path.read_text() for path in profiles)
    assert {stat.S_IMODE(key.stat().st_mode) for key in folder.rglob("priv_sk")} == {0o600}


def test_carries_on_after_a_crash(start, sdk, tmp_path):
    sandbox = start()
    genesis = (tmp_path / "genesis.block").read_bytes()
    first, conflicting = sdk.endorse("increment", "n"), sdk.endorse("putThenGet", "n", "lost")
    in_flight = sdk.endorse("put", "other", "x")
    assert [sdk.submit(first)["code"], sdk.submit(conflicting)["code"]] == [0, 11]
    sandbox.kill()

    start()
    assert (tmp_path / "genesis.block").read_bytes() == genesis
    assert sdk.evaluate("get", "n") == "1"
    assert sdk.submit(in_flight) == {"txId": in_flight["txId"], "code": 0, "block": 3}
    with pytest.raises(GatewayError, match="duplicate transaction found"):
        sdk.evaluate(proposal=conflicting["proposal"])


def test_drops_a_block_that_was_only_partly_written(start, sdk, block_file):
    sandbox = start()
    sdk.transact("increment", "n")
    sdk.transact("increment", "n")
    sandbox.stop()
    block_file.write_bytes(block_file.read_bytes()[:-100])

    sandbox = start()
    assert "dropping block 2" in sandbox.stderr
    assert sdk.transact("increment", "n")["block"] == 2
    sandbox.stop()
    start()
    assert sdk.evaluate("get", "n") == "2"


def test_refuses_a_damaged_ledger_and_leaves_it(selvage, start, sdk, block_file, tmp_path):
    sandbox = start()
    sdk.transact("put", "n", "pay 100")
    sandbox.stop()
    damaged = block_file.read_bytes().replace(b"pay 100", b"pay 999")
    block_file.write_bytes(damaged)

    result = selvage("sandbox", "--dir", tmp_path, *ANYWHERE)
    assert result.returncode == 3
    assert "blockfile_000000, block 1: the hash chain is broken" in result.stderr
    assert block_file.read_bytes() == damaged


def test_keeps_its_keys_when_the_ledger_is_lost(selvage, serve, tmp_path):
    serve("sandbox", "--dir", tmp_path, *ANYWHERE).stop()
    keys = {path: path.read_bytes() for path in tmp_path.rglob("priv_sk")}
    shutil.rmtree(tmp_path / "ledger")
    result = selvage("sandbox", "--dir", tmp_path, *ANYWHERE)
    assert result.returncode == 3
    assert "has lost its blocks" in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("priv_sk")} == keys


def test_refuses_a_second_sandbox(selvage, serve, tmp_path):
    first = serve("sandbox", "--dir", tmp_path, *ANYWHERE)
    result = selvage("sandbox", "--dir", tmp_path, *ANYWHERE)
    assert result.returncode == 3
    assert "another sandbox is running" in result.stderr
    assert first.address in (tmp_path / "org1-user1.yaml").read_text()


def test_leaves_another_networks_folder_alone(selvage, tmp_path):
    (tmp_path / "genesis.block").write_text("precious")
    result = selvage("sandbox", "--dir", tmp_path, *ANYWHERE)
    assert result.returncode == 3
    assert "genesis.block exists, and no sandbox made it" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--listen=0.0.0.0:0"], "not a loopback address"),
        (["--chaincode=a=0.0.0.0:1"], "not a loopback address"),
        (["--orderer=0.0.0.0:1"], "not a loopback address"),
        (["--execute-timeout=0s"], "--execute-timeout cannot be zero"),
        (["--chaincode=asset"], "'asset' is not NAME=ADDRESS"),
        (["--chaincode==127.0.0.1:1"], "Fabric does not allow this name"),
        (["--chaincode=a--b=127.0.0.1:1"], "Fabric does not allow this name"),
        (["--chaincode=a=127.0.0.1:1"] * 2, "chaincode 'a': it is given twice"),
        ([f"--chaincode=c{n}=127.0.0.1:1" for n in range(65)], "the limit is 64"),
    ],
)
def test_refuses_bad_options_before_it_writes(selvage, tmp_path, options, message):
    result = selvage("sandbox", "--dir", tmp_path / "new", *options)
    assert result.returncode == 2
    assert message in result.stderr
    assert not (tmp_path / "new").exists()


def test_refuses_another_sandboxs_user(start, serve, sdk, tmp_path):
    start()
    serve("sandbox", "--dir", tmp_path / "other", *ANYWHERE)
    [msp] = (tmp_path / "other").rglob("User1@org1.example.com/msp")
    with pytest.raises(GatewayError, match="the CA does not vouch for it"):
        sdk.evaluate("caller", mspDir=msp)


@pytest.mark.parametrize(
    ("function", "feature"),
    [
        ("richQuery", "rich queries"),
        ("history", "key history"),
        ("privateData", "private data"),
        ("callAnother", "calls between chaincodes"),
    ],
)
def test_says_what_it_does_not_have(start, sdk, function, feature):
    start()
    with pytest.raises(GatewayError, match=f"the sandbox does not have {feature}"):
        sdk.evaluate(function)


@pytest.mark.parametrize(
    "method", ["/gateway.Gateway/ChaincodeEvents", "/protos.Deliver/DeliverWithPrivateData"]
)
def test_says_which_services_it_does_not_have(start, sdk, method):
    start()
    with pytest.raises(GatewayError, match="UNIMPLEMENTED: the sandbox does not have this"):
        sdk.ask("raw", method=method, hex="")


def test_an_empty_page_has_no_metadata_as_with_leveldb(start, sdk):
    start()
    assert sdk.evaluate("page", "a", "b", 2, "") == '{"keys":[]}'


def test_the_audit_reads_its_ledger(selvage, start, sdk, tmp_path):
    start()
    for endorsed in [sdk.endorse("increment", "n") for _ in range(2)]:
        sdk.submit(endorsed)
    report = selvage.ok("audit", "--json", tmp_path / "ledger").json()
    assert (report["channel"], report["height"]) == ("mychannel", 3)
    assert report["transactions"]["invalid"] == 1


def test_gives_up_on_a_slow_chaincode_and_carries_on(start, sdk):
    start("--execute-timeout=3s")
    with pytest.raises(GatewayError, match="timeout expired while executing") as raised:
        sdk.endorse("stall", 600_000)
    assert raised.value.code == ABORTED
    assert sdk.transact("increment", "n")["result"] == "1"


def test_dials_when_needed_and_again_after_a_break(start, serve, sdk):
    address = f"127.0.0.1:{free_port()}"
    start(chaincode=address)
    with pytest.raises(GatewayError, match=f"could not launch chaincode.*{address}"):
        sdk.evaluate("caller")

    chaincode = start_probe(serve, address)
    sdk.transact("increment", "n")
    sdk.send("endorse", args=["stall", "600000"])
    chaincode.wait_for("stalling")
    chaincode.kill()
    with pytest.raises(GatewayError, match="chaincode stream terminated"):
        sdk.node.receive()

    start_probe(serve, address)
    assert sdk.transact("increment", "n")["result"] == "2"


def test_orders_nothing_while_its_orderer_is_down(start, sdk, block_file):
    start("--orderer", f"127.0.0.1:{free_port()}")
    before = block_file.read_bytes()
    with pytest.raises(GatewayError, match="no orderers could successfully process"):
        sdk.transact("increment", "n")
    assert block_file.read_bytes() == before


def test_stops_cleanly_with_calls_in_flight(start, serve, sdk):
    address = f"127.0.0.1:{free_port()}"
    chaincode = start_probe(serve, address)
    sandbox = start(chaincode=address)
    with NodeProcess() as other:
        listener = replace(sdk, node=other)
        listener.evaluate("caller")
        listener.send("blocks", start=1, count=1)
        sdk.send("endorse", args=["stall", "600000"])
        chaincode.wait_for("stalling")
        assert sandbox.stop() == 0
        for process in (other, sdk.node):
            with pytest.raises(GatewayError):
                process.receive()


@pytest.mark.parametrize("name", ["", "Trade", "../up", "a/b", "a" * 250])
def test_refuses_a_channel_name_that_fabric_would(selvage, tmp_path, name):
    result = selvage("sandbox", "--dir", tmp_path / "new", *ANYWHERE, "--channel", name)
    assert (result.returncode, (tmp_path / "new").exists()) == (2, False)


def test_a_further_channel_has_a_ledger_of_its_own_across_a_restart(selvage, start, tmp_path):
    call = ("--profile", tmp_path / "org1-user1.yaml", PROBE)
    sandbox = start("--channel", "trade")
    selvage.ok("submit", "--channel", "trade", *call, "put", "a", "1")
    sandbox.stop()
    start("--channel", "trade")
    assert selvage.ok("query", "--channel", "trade", *call, "get", "a").stdout == "1"
    assert selvage.ok("query", *call, "get", "a").stdout == ""

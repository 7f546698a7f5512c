"""The launcher and the asset chaincode on real Fabric."""

import base64
import json
import re
import shutil

import pytest

from support.guard import eventually, refusal_in
from support.ports import free_port
from support.processes import listening_addresses, running, with_descendants
from support.program import Program

pytestmark = pytest.mark.fabric


def query(network, chaincode, *args, org="org1"):
    """Through Fabric's own CLI, which also tries the env file."""
    call = json.dumps({"Args": args})
    peer = Program("peer", env=network.env(org))
    return peer("chaincode", "query", "-C", network.channel, "-n", chaincode, "-c", call)


def processes_of(network):
    return with_descendants(node["pid"] for node in network.nodes().values())


def test_has_the_papers_nodes(fabric_network):
    assert fabric_network.net("status").returncode == 0
    kinds = [re.match("[a-z]+", name)[0] for name in fabric_network.nodes()]
    couchdbs = 4 if fabric_network.database == "CouchDB" else 0
    assert [kinds.count(kind) for kind in ("peer", "orderer", "couchdb")] == [4, 3, couchdbs]


def test_listens_only_on_its_own_loopback_ports(fabric_network):
    base = fabric_network.port_base
    expected = {f"127.0.0.1:{port}" for port in range(base, base + 27)}
    if fabric_network.database == "LevelDB":
        expected -= {f"127.0.0.1:{port}" for port in range(base + 9, base + 13)}
    assert listening_addresses(processes_of(fabric_network)) == expected


@pytest.mark.parametrize("name", ["org1-user1", "org1-admin", "org2-user1", "org2-admin"])
def test_each_profile_can_submit(selvage, fabric_network, name):
    profile = fabric_network.profile(*name.split("-"))
    selvage.ok("submit", "--profile", profile, "asset", "CreateAsset", name, "zoë", "cloth")
    stored = selvage.ok("query", "--profile", profile, "asset", "ReadAsset", name).json()
    assert stored == {"id": name, "owner": "zoë", "data": base64.b64encode(b"cloth").decode()}


def test_rich_query_finds_a_signed_asset(selvage, fabric_network):
    if fabric_network.database != "CouchDB":
        pytest.skip("couchdb is not on PATH")
    owner = 'the "weaver"'
    arguments = "signed-bolt", owner, "", "ML-DSA-65", "c2ln", "a2V5"
    profile = fabric_network.profile()
    selvage.ok("submit", "--profile", profile, "asset", "CreateSignedAsset", *arguments)
    found = selvage.ok("query", "--profile", profile, "asset", "QueryAssetsByOwner", owner).json()
    evidence = {"algorithm": "ML-DSA-65", "signature": "c2ln", "public_key": "a2V5"}
    assert found == [{"id": "signed-bolt", "owner": owner, "data": "", "evidence": evidence}]


def test_deploy_repeats_and_moves_a_service_to_tls(fabric_network, serve):
    if not shutil.which("selvage-asset-chaincode"):
        pytest.skip("selvage-asset-chaincode is not on PATH")
    tls = fabric_network.dir / "nodes/peer0.org1/tls"
    address = f"127.0.0.1:{free_port()}"
    plain_id = fabric_network.deploy("moved", address)
    assert fabric_network.deploy("moved", address) == plain_id

    tls_id = fabric_network.deploy("moved", address, "--tls-ca", tls / "ca.crt")
    assert tls_id != plain_id
    key_pair = "--tls-cert", tls / "server.crt", "--tls-key", tls / "server.key"
    service = serve.other("selvage-asset-chaincode", "--listen", address, "--id", tls_id, *key_pair)
    eventually(lambda: listening_addresses({service.process.pid}))
    answer = query(fabric_network, "moved", "ReadAsset", "x", org="org2")
    assert "does not exist" in answer.stderr


def test_a_second_network_runs_beside_the_first_and_leaves_nothing(fabric_network, network):
    elsewhere = {"CORE_PEER_LOCALMSPID": "Other", "ORDERER_GENERAL_LOCALMSPID": "Other"}
    batches = "--batch-size", 7, "--batch-timeout", "90ms"
    network.up("--chaincodes", "selvage-registry", *batches, env=elsewhere)
    assert b"90ms" in network.genesis.read_bytes()
    assert (network.ledger / "blockfile_000000").stat().st_size > network.genesis.stat().st_size

    network.net.ok("stop", "peer0.org2", "orderer1")
    assert network.net("status").returncode == 1
    stopped = {name for name, node in network.nodes().items() if node["state"] == "stopped"}
    assert stopped == {"peer0.org2", "orderer1"}
    assert "peer0.org2 is not running" in network.net("deploy", "cars", "127.0.0.1:1").stderr
    assert "no node 'peer9'" in network.net("start", "peer9").stderr
    network.net.ok("start", "peer0.org2", "orderer1")
    assert query(network, "selvage-registry", "head", org="org2").returncode == 0

    processes = processes_of(network)
    network.net.ok("down")
    eventually(lambda: not any(map(running, processes)))
    assert not network.dir.exists()
    assert fabric_network.net("status").returncode == 0


def test_a_guard_takes_assets_address_and_gives_it_back(selvage, fabric_network, tmp_path):
    net, root, trust = fabric_network.net, tmp_path / "root.key", tmp_path / "trust.yaml"
    profile = ("--profile", fabric_network.profile())
    write = ("submit", *profile, "asset", "CreateAsset", tmp_path.name, "buyer", "linen")
    selvage.ok("root", "create", "--out", root)
    pin = f"--root=Org1MSP={root.with_suffix('.pub')}"
    selvage.ok("trust", "create", *profile, pin, "--require", "asset", "--out", trust)
    address = fabric_network.nodes()["asset"]["address"]
    try:
        net.ok("guard", "enforce", trust)
        guard = fabric_network.nodes()["guard"]
        assert (guard["state"], guard["address"]) == ("running", address)
        mistake = net("guard", "observe", root.with_suffix(".pub"))
        assert (mistake.returncode, "nothing has changed" in mistake.stderr) == (3, True)
        assert fabric_network.nodes()["guard"] == guard
        eventually(lambda: refusal_in(selvage(*write).stderr) == ("missing_seal", "no"), timeout=60)
    finally:
        net.ok("unguard")
    assert {"asset", "asset-upstream", "guard"} & set(fabric_network.nodes()) == {"asset"}
    selvage.ok(*write)

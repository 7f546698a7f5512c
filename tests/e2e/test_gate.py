"""A gate before a running orderer, with a real proxy, endorsers and signer behind the client."""

import pytest
import yaml

from support.block_files import read_blocks
from support.consortium import Consortium
from support.endorser import Endorser
from support.gate import Gate, cover_whole_channel, outcomes
from support.guard import eventually
from support.program import Program
from support.proxy import ANYWHERE, Caller, Proxy
from support.rollups import start_rolling
from support.sealed_calls import ROLLED
from support.wire import every, one


class Site:
    def __init__(self, serve, consortium, network, mode="inline"):
        cover_whole_channel(consortium)
        self.client = consortium.new_client("user1")
        peers = ["peer0.org1"] if network.kind == "sandbox" else ["peer0.org1", "peer0.org2"]
        self.endorsers = [
            Endorser(serve, consortium, peer, mode=mode).enrol().start() for peer in peers
        ]
        self.gate = Gate(serve, consortium, mode="enforce").start()
        listener = {"listen": ANYWHERE, "orderer": self.gate.as_orderer}
        self.proxy = Proxy(serve, consortium, listeners=[listener], mode=mode).start()
        self.user = self.proxy.caller()

    def commit(self, asset):
        proposal = self.user.write(asset)
        assert outcomes(self.user.broadcast(self.user.envelope(proposal))) == [200]
        return self.user.committed(proposal)


@pytest.fixture
def site(serve, consortium, network):
    return Site(serve, consortium, network)


def test_goes_by_a_trust_file_that_changes(serve, consortium, key):
    rules = yaml.safe_load(consortium.trust.read_text())["rules"]
    consortium.change_trust(rules=[])
    gate = Gate(serve, consortium, mode="enforce").start()
    user = serve.enter_context(Caller(consortium.network.profile()))
    first, second = (user.envelope(user.write(f"{key}-{n}")) for n in range(2))
    assert outcomes(gate.caller().broadcast(first)) == [200]

    consortium.change_trust(rules=rules)
    gate.await_trust(consortium.trust)
    assert outcomes(gate.caller().broadcast(second)) == [(403, "missing_seal")]

    consortium.change_trust(version=1, rules=[])
    gate.service.wait_for("keeping the old trust file: .* a gate needs version 2")
    assert outcomes(gate.caller().broadcast(second)) == [(403, "missing_seal")]


def test_orders_what_is_sealed_and_nothing_else(consortium, site, key):
    proposal = site.user.write(f"{key}-bare")
    bare = site.user.envelope(proposal)
    assert outcomes(site.gate.caller().broadcast(bare)) == [(403, "missing_seal")]

    report = consortium.audit(site.commit(key))
    assert (report["findings"], report["transactions"]["verified"]) == ([], 1)

    assert outcomes(site.gate.start(mode="observe").caller().broadcast(bare)) == [200]
    site.user.committed(proposal)
    (row,) = site.gate.refused()
    assert (row["msp_id"], row["chaincode"], row["code"]) == ("Org1MSP", "asset", "missing_seal")
    assert "user1@org1" in row["identity"].lower()


def test_a_signers_lost_disk_loses_no_proof(serve, consortium, network, key):
    signer = start_rolling(serve, consortium, profile=network.profile())
    site = Site(serve, consortium, network, mode="rollup")
    rolled = site.commit(f"{key}-rolled")
    assert site.gate.metric("kept_signatures") == 1 + len(site.endorsers)
    consortium.run.ok("signer", "drain")
    eventually(lambda: site.gate.metric("kept_signatures") == 0)

    lost = site.commit(f"{key}-lost")
    signer.service.kill()
    assert consortium.audit(lost)["transactions"]["pending"] == 1
    site.gate.start(post_after="1s")
    eventually(lambda: site.gate.metric("kept_signatures") == 0)
    report = consortium.audit({"block": site.gate.metric("view_height") - 1})
    assert (report["findings"], report["transactions"]["verified"]) == ([], 2)

    for block in read_blocks(network.ledger):
        if block.number in (rolled["block"], lost["block"]):
            (envelope,) = block.envelopes
            seals = [one(envelope, 1001), *every(envelope, 1002)]
            assert [one(seal, 3) for seal in seals] == [ROLLED] * (1 + len(site.endorsers))
            assert not any(one(seal, 5) for seal in seals)


def test_a_proxy_sends_no_roll_up_signature_until_every_orderer_has_a_gate(
    serve, consortium, network, key
):
    start_rolling(serve, consortium, profile=network.profile())
    site = Site(serve, consortium, network, mode="rollup")
    consortium.change_trust(gates={"from_block": 1_000_000})
    user = site.proxy.start().caller()
    assert outcomes(user.broadcast(user.envelope(user.write(key)))) == [(403, "pending_seal")]


def test_reads_the_records_that_commands_post_and_then_refuses_them_and_a_revoked_key(
    consortium, network, site, key
):
    sealed = site.commit(key)
    revoked = consortium.revoke("--key-id", site.client["key_id"])
    assert consortium.audit(revoked)["ok"]
    blocks = list(read_blocks(network.ledger))
    enrolment, revocation = blocks[site.client["block"]], blocks[revoked["block"]]
    caller = site.gate.caller()
    eventually(lambda: site.gate.metric("view_height") > revocation.number)
    for block in (enrolment, revocation):
        assert outcomes(caller.broadcast(*block.envelopes)) == [(403, "old_record")]
    assert outcomes(caller.broadcast(*blocks[sealed["block"]].envelopes)) == [(403, "revoked_key")]


@pytest.mark.fabric
def test_fabrics_own_client_fetches_a_block_over_mutual_tls(
    selvage, serve, fabric_network, tmp_path
):
    consortium = Consortium(selvage, serve, fabric_network, tmp_path)
    (tls,) = fabric_network.dir.glob("identities/**/users/User1@org1*/tls")
    gate = Gate(serve, consortium, mode="enforce", tls_client_ca=str(tls / "ca.crt")).start()
    peer = Program("peer", env=fabric_network.env("org1"))
    fetch = ("channel", "fetch", "0", tmp_path / "first.block", "-c", fabric_network.channel)
    fetch += ("-o", gate.address, "--tls", "--cafile", gate.tls_ca)
    assert peer(*fetch).returncode
    peer.ok(
        *fetch, "--clientauth", "--certfile", tls / "client.crt", "--keyfile", tls / "client.key"
    )
    genesis = (fabric_network.dir / "genesis.block").read_bytes()
    assert one((tmp_path / "first.block").read_bytes(), 1) == one(genesis, 1)

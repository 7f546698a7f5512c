"""Fabric's `peer` command, with the proxy's listeners for its peers and its orderer."""

import json
import re

from support.guard import eventually
from support.lifecycle import archive
from support.ports import free_port
from support.program import Program
from support.proxied import CHAINCODE, ORGS
from support.proxy import CONFIG_UPDATE, code_in
from support.wire import field

CHANNEL = ("--channelID", "mychannel")


class Peer(Program):
    """As that user. It has the network's own settings, but for addresses and TLS."""

    def __init__(self, proxied, org="org1", user="user1"):
        own, tls_ca = proxied.peers[org], proxied.orderer.tls_ca
        env = proxied.network.env(org) | {
            "CORE_PEER_MSPCONFIGPATH": proxied.credentials(org, user)[0].parents[1],
            "CORE_PEER_ADDRESS": own.address,
            "CORE_PEER_TLS_ENABLED": bool(tls_ca),
            "CORE_PEER_TLS_ROOTCERT_FILE": tls_ca,
        }
        super().__init__("peer", env=env)
        self.orderer = ["--orderer", proxied.orderer.address]
        self.orderer += ["--tls", "--cafile", tls_ca] if tls_ca else []
        self.endorsers = []
        for listener in proxied.peers.values():
            self.endorsers += ["--peerAddresses", listener.address]
            self.endorsers += ["--tlsRootCertFiles", tls_ca] if tls_ca else []

    def invoke(self, *args, options=(), name=CHAINCODE):
        nodes = (*self.orderer, *self.endorsers, "--waitForEvent")
        return self("chaincode", "invoke", *call(name, args), *nodes, *options)

    def query(self, *args, name=CHAINCODE):
        return self("chaincode", "query", *call(name, args))


def call(name, args):
    return (*CHANNEL, "--name", name, "--ctor", json.dumps({"Args": args}))


def package(label, address):
    code = archive({"connection.json": json.dumps({"address": address}).encode()})
    metadata = json.dumps({"type": "ccaas", "label": label}).encode()
    return archive({"metadata.json": metadata, "code.tar.gz": code})


def test_invokes_with_private_data_and_waits_for_the_commit(proxied, key):
    peer, secret = Peer(proxied), ("--transient", '{"secret": "bGluZW4="}')
    result = peer.invoke("run", json.dumps([["putPrivate", key]]), options=secret)
    assert result.returncode == 0, result.stderr
    assert list(proxied.outcomes().values()) == ["verified"]
    assert peer.query("run", json.dumps([["getPrivate", key]])).stdout == '["linen"]\n'


def test_installs_approves_and_commits_a_chaincode(proxied, serve, key, tmp_path):
    name, address, path = f"cc{key}", f"127.0.0.1:{free_port()}", tmp_path / "package.tgz"
    path.write_bytes(package(name, address))
    admins = [Peer(proxied, org, "admin") for org in ORGS]
    first, lifecycle = admins[0], ("lifecycle", "chaincode")
    definition = (*CHANNEL, "--name", name, "--version", 1, "--sequence", 1)
    package_id = first.ok(*lifecycle, "calculatepackageid", path).stdout.strip()
    for admin in admins:
        admin.ok(*lifecycle, "install", path)
        approval = (*definition, "--package-id", package_id, *admin.orderer)
        admin.ok(*lifecycle, "approveformyorg", *approval)

    def sees_both_approvals(admin):
        readiness = admin.ok(*lifecycle, "checkcommitreadiness", *definition, "--output", "json")
        return all(readiness.json()["approvals"].values())

    eventually(lambda: sees_both_approvals(first))
    first.ok(*lifecycle, "commit", *definition, *first.orderer, *first.endorsers)
    assert list(proxied.outcomes().values()) == ["verified"] * 3

    serve("demo", "chaincode", "--listen", address, "--id", package_id)
    assert "does not exist" in first.query("ReadAsset", key, name=name).stderr


def test_shows_a_chaincodes_error_and_a_mismatch(proxied, key):
    peer = Peer(proxied)
    assert re.search(r'status:500 +message:"sold out"', peer.invoke("refuse", "sold out").stderr)
    assert "ProposalResponsePayloads do not match" in peer.invoke("putRandom", key).stderr
    assert proxied.outcomes() == {}


def test_shows_fabrics_verdict_on_too_few_endorsements(proxied, key):
    peer = Peer(proxied)
    peer.endorsers = []
    assert "(ENDORSEMENT_POLICY_FAILURE)" in peer.invoke("put", key, "linen").stderr
    assert list(proxied.outcomes().values()) == ["ENDORSEMENT_POLICY_FAILURE"]


def test_fetches_a_block_and_shows_an_orderers_refusal(proxied, tmp_path):
    admin, block, update = Peer(proxied, "org1", "admin"), tmp_path / "block", tmp_path / "update"
    admin.ok("channel", "fetch", 0, block, *CHANNEL, *admin.orderer)
    assert b"mychannel" in block.read_bytes()

    header = field(1, field(1, CONFIG_UPDATE) + field(4, "mychannel"))
    no_change = field(1, "mychannel") + field(2, "") + field(3, "")
    update.write_bytes(field(1, field(1, header) + field(2, field(1, no_change))))
    result = admin("channel", "update", "--file", update, *CHANNEL, *admin.orderer)
    assert re.search("BAD_REQUEST -- .*update would have no effect", result.stderr), result.stderr


def test_shows_the_proxys_refusal(proxied, key):
    result = Peer(proxied, "org2").invoke("put", key, "linen")
    assert code_in(result.stderr.partition("FORBIDDEN -- ")[2]) == ("no_key", "no"), result.stderr
    assert proxied.outcomes() == {}

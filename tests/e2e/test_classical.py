"""Fabric's own signatures, on a ledger that is being written."""

import base64
import json
from dataclasses import replace

import yaml

from support.block_files import read_blocks, write_mended
from support.classical import Party, audit
from support.guard import eventually
from support.msp import write_msp
from support.program import Program
from support.wire import field, one

CONFIG_UPDATE = 2


def write(selvage, profile, key):
    return selvage("submit", "--json", "--profile", profile, "asset", "CreateAsset", key, "a", "b")


def audit_through(selvage, ledger, commit):
    def caught_up():
        report = audit(selvage, ledger)
        return report["height"] > commit["block"] and report

    return eventually(caught_up)


def test_every_signature_on_an_honest_ledger_is_good(selvage, network, key):
    commit = write(selvage, network.profile("org2"), key).json()
    report = audit_through(selvage, network.ledger, commit)
    assert (report["exit"], report["found"]) == (0, [])
    assert report["signatures"]["orderers"] == report["height"] - 1
    assert report["signatures"]["creators"] == report["transactions"]["valid"] - 1


class Org2:
    """Changes its own MSP with Fabric's tools, and enrols users."""

    def __init__(self, network, folder):
        self.network, self.folder = network, folder
        self.env = network.env("org2")

    def _peer(self, *args):
        orderer = ("-o", self.env["ORDERER_ADDRESS"], "--tls", "--cafile", self.env["ORDERER_CA"])
        Program("peer", env=self.env).ok("channel", *args, "-c", self.network.channel, *orderer)

    def change_msp(self, change):
        block, old, new, update = (self.folder / name for name in ("block", "old", "new", "update"))
        translate = Program("configtxlator").ok
        self._peer("fetch", "config", block)
        old.write_bytes(one(block.read_bytes(), 2, 1, 1, 2, 1))
        config = translate("proto_decode", "--type=common.Config", "--input", old).json()
        org = config["channel_group"]["groups"]["Application"]["groups"]["Org2MSP"]
        change(org["values"]["MSP"]["value"]["config"])
        translate("proto_encode", "--type=common.Config", "--output", new, stdin=json.dumps(config))
        files = ("--original", old, "--updated", new)
        delta = translate("compute_update", "--channel_id", self.network.channel, *files)
        header = field(1, field(1, CONFIG_UPDATE) + field(4, self.network.channel))
        update.write_bytes(field(1, field(1, header) + field(2, field(1, delta.stdout_bytes))))
        self._peer("update", "-f", update)

    def profile_of(self, user):
        settings = yaml.safe_load(self.network.profile("org2").read_text())
        settings["tls_ca"] = str(self.network.dir / settings["tls_ca"])
        settings["msp_dir"] = str(write_msp(self.folder / "msp", user.credential))
        path = self.folder / "profile.yaml"
        path.write_text(yaml.safe_dump(settings))
        return path


def test_follows_fabric_through_a_new_ca_and_a_revocation(selvage, fabric_network, key, tmp_path):
    org2 = Org2(fabric_network, tmp_path)
    root = Party.root("Org2MSP", "second root")
    ca = root.issue("intermediate", ca=True)
    alice = ca.issue("alice", unit="client")
    profile = org2.profile_of(alice)

    def add(definition, name, pem):
        definition[name].append(base64.b64encode(pem).decode())

    def add_ca(definition):
        add(definition, "root_certs", root.pem)
        add(definition, "intermediate_certs", ca.pem)
        definition["fabric_node_ous"]["client_ou_identifier"]["certificate"] = None

    org2.change_msp(add_ca)
    by_alice = eventually(lambda: (done := write(selvage, profile, key).json())["ok"] and done)
    org2.change_msp(lambda definition: add(definition, "revocation_list", ca.revoke(alice)))
    eventually(
        lambda: selvage("query", "--profile", profile, "asset", "ReadAsset", key).returncode != 0
    )
    last = write(selvage, fabric_network.profile("org2"), f"{key}-later").json()
    report = audit_through(selvage, fabric_network.ledger, last)
    assert (report["exit"], report["found"]) == (0, [])

    # The same transaction again, where Fabric would no longer have taken it.
    blocks = list(read_blocks(fabric_network.ledger))
    blocks.append(replace(blocks[by_alice["block"]], number=len(blocks)))
    forged = audit(selvage, write_mended(blocks, tmp_path / "blockfile_000000"))
    assert forged["found"] == [
        (kind, len(blocks) - 1)
        for kind in ("duplicate_tx_id", "bad_orderer_signature", "revoked_creator")
    ]

"""docs/configuration.md on real Fabric, behind a gate that enforces, with Fabric's own commands.

The tests share one network, and run in this order: the last changes who is a majority.
"""

import shutil

import pytest
import yaml

from support.gate import code_in
from support.guard import eventually
from support.lifecycle import Administrator
from support.network import Network
from support.program import Program
from support.sealed_channel import ORGS, SealedChannel
from support.service import Services

pytestmark = [
    pytest.mark.fabric,
    pytest.mark.skipif(not shutil.which("configtxlator"), reason="configtxlator is not on PATH"),
]


@pytest.fixture(scope="module")
def channel(selvage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("configuration")
    with Network(folder / "network") as network, Services() as serve:
        network.up("--leveldb", "--batch-timeout", "50ms")
        yield SealedChannel(selvage, serve, network, folder)


def new_policy(name):
    """An edit that takes a majority of the administrators."""

    def edit(channel):
        policies = channel["groups"]["Application"]["policies"]
        policies[name] = policies["Readers"]

    return edit


def sealed_update(channel, edit, org):
    update = channel.prepare(edit)
    channel.sign(update, org)
    result = channel.seal(update, org)
    assert result.returncode == 0, result.stderr
    return update


def commit(channel, update, org):
    result = channel.submit(update, org)
    assert result.returncode == 0, result.stderr


def test_a_seal_survives_the_next_signer_and_none_may_be_missing(channel):
    update = sealed_update(channel, new_policy("First"), "org2")
    channel.sign(update, "org1")
    shown = channel.seal(update, "org1", "--show", "--fetch", "--json").json()
    assert [(it["action"], it["path"], it["now"][0]) for it in shown["changes"]] == [
        ("adds", "/Channel/Application/First", "rule ANY Readers")
    ]
    signers = [(it["msp_id"], it["signature_is_good"], it["seal"]) for it in shown["signatures"]]
    assert signers[0][2]["key_id"] == channel.key_ids["org2"]
    assert (signers[0][:2], signers[1]) == (("Org2MSP", True), ("Org1MSP", True, None))

    assert "proxy refused (code=missing_seal" in channel.submit(update, "org2").stderr
    assert channel.seal(update, "org1").returncode == 0
    assert code_in(channel.submit(update, "org2", *channel.to_gate).stderr)[0] == "missing_seal"
    commit(channel, update, "org2")

    block = channel.configurations()[-1].number
    described = channel.consortium.run.ok(
        "inspect", "--json", "--block", block, channel.network.ledger
    ).json()
    last_update = described["block"]["transactions"][0]["last_update"]
    sealers = [it["seal"] and it["seal"]["key_id"] for it in last_update["signatures"]]
    assert sealers == [channel.key_ids["org2"], channel.key_ids["org1"], None]
    assert last_update["transaction_seal"]["key_id"] == channel.key_ids["org2"]

    report = channel.audit()
    assert "1 of 1 required seals are good, counting 1 configuration update" in report["verdict"]
    assert "seals are due on the whole channel from block" in report["verdict"]
    stale = channel.seal(update, "org1", "--show", "--fetch")
    assert (stale.returncode, "not made from this configuration" in stale.stderr) == (1, True)


def test_a_chaincode_is_upgraded(channel):
    query = Program("peer", "lifecycle", "chaincode", env=channel.envs["org1"])
    asset = ("-C", channel.network.channel, "-n", "asset", "--output", "json")
    source = query.ok("queryapproved", *asset).json()["source"]
    package_id = source["Type"]["LocalPackage"]["package_id"]
    first, second = (
        Administrator(channel.network, org, "asset", "-v", 2, "--sequence", 2, through=address)
        for org, address in zip(ORGS, channel.proxy.addresses, strict=True)
    )
    before = channel.audit()["coverage"]["required_good"]
    for administrator in (first, second):
        administrator.approve(package_id)
    channel.await_peers()
    first.commit(second)
    assert query.ok("querycommitted", *asset).json()["sequence"] == 2
    assert channel.audit()["coverage"]["required_good"] == before + 3


def test_there_is_a_way_back_in_when_no_administrator_has_a_good_key(channel):
    """Org1's key has expired, and Org2 has lost its key and its root."""
    consortium, admitted = channel.consortium, channel.gate.metric("envelopes_total")
    update = sealed_update(channel, new_policy("Second"), "org2")
    for org in ORGS:
        profile = ("--profile", channel.network.profile(org, "admin"))
        consortium.revoke("--key", org, "--grace", "1s", *profile, authority=consortium.roots[org])
    consortium.roots["org2"].unlink()
    consortium.run.ok("signer", "create-key", "brief")
    brief = ("enrol", "--key", "brief", "--profile", channel.network.profile("org1", "admin"))
    lives = ("3s", "9s", "27s")  # a busy machine may take longer than the first to enrol it
    assert any(consortium.record(*brief, "--expires", life).returncode == 0 for life in lives)
    channel.sign(update, "org1")
    eventually(lambda: "expired" in channel.seal(update, "org1", "--seal", "brief").stderr)
    assert channel.seal(update, "org2").returncode != 0
    assert "proxy refused" in channel.submit(update, "org1").stderr

    channel.put_in_force(channel.with_root("org2"))
    for org in ORGS:
        channel.key_ids[org] = channel.new_key(f"{org}-again", org)
    assert channel.gate.metric("envelopes_total") >= admitted + 5  # all those records came by it
    assert channel.seal(update, "org1").returncode == 0
    assert "code=revoked_key" in channel.submit(update, "org1").stderr  # Org2's old seal
    assert channel.seal(update, "org2").returncode == 0
    commit(channel, update, "org1")
    channel.audit()


def test_a_key_is_rotated_whether_or_not_the_trust_file_has_the_gates(channel):
    """Rotation waits for what is in flight, and a gate orders no empty call for that."""
    consortium, profile = channel.consortium, channel.network.profile("org1", "admin")
    trust = yaml.safe_load(consortium.trust.read_text())
    (channel.dir / "ungated.yaml").write_text(yaml.safe_dump(trust | {"gates": None}))
    for path in (consortium.trust, channel.dir / "ungated.yaml"):
        rotate = ("rotate", "--key", "org1-again", "--profile", profile, "--trust", path)
        rotate += ("--announce", "1ms", "--drain", "1ms")
        consortium.run.ok(*rotate, "--authority", consortium.roots["org1"])
    channel.audit()


def make_org3(channel):
    """Gives its definition, and sets up its administrator, who dials Org1's peer."""
    folder = channel.dir / "org3"
    folder.mkdir()
    spec = {"Name": "Org3", "Domain": "org3.example.com", "EnableNodeOUs": True}
    (folder / "crypto.yaml").write_text(yaml.safe_dump({"PeerOrgs": [spec]}))
    Program("cryptogen").ok("generate", "--config", folder / "crypto.yaml", "--output", folder)
    home = folder / "peerOrganizations/org3.example.com"
    roles = {"Readers": "member", "Writers": "member", "Admins": "admin", "Endorsement": "peer"}
    policies = {n: {"Type": "Signature", "Rule": f"OR('Org3MSP.{r}')"} for n, r in roles.items()}
    org = {"Name": "Org3MSP", "ID": "Org3MSP", "MSPDir": str(home / "msp"), "Policies": policies}
    (folder / "configtx.yaml").write_text(yaml.safe_dump({"Organizations": [org]}))

    msp = str(home / "users/Admin@org3.example.com/msp")
    profile = yaml.safe_load(channel.network.profile().read_text())
    profile |= {"msp_id": "Org3MSP", "msp_dir": msp}
    channel.network.profile("org3", "admin").write_text(yaml.safe_dump(profile))
    admin = {"CORE_PEER_LOCALMSPID": "Org3MSP", "CORE_PEER_MSPCONFIGPATH": msp}
    channel.envs["org3"] = channel.envs["org1"] | admin
    return Program("configtxgen").ok("-configPath", folder, "-printOrg", "Org3MSP").json()


def test_an_organisation_is_added_and_enrols_its_first_key(channel):
    definition, consortium = make_org3(channel), channel.consortium

    def edit(group):
        group["groups"]["Application"]["groups"]["Org3MSP"] = definition

    update = sealed_update(channel, edit, "org2")
    shown = channel.seal(update, "org1", "--show", "--fetch").stdout
    assert "It adds the organisation Org3MSP, at /Channel/Application/Org3MSP\n" in shown
    assert '  + root CA "CN=ca.org3.example.com,' in shown
    assert "  + signed by 1 of (Org3MSP.admin)\n" in shown
    assert not any(words in shown for words in ("UNREADABLE", "other field", "It removes"))
    commit(channel, update, "org1")

    early = channel.dir / "early.yaml"
    early.write_text(channel.with_root("org3"))
    consortium.run.ok("signer", "create-key", "org3")
    enrol = ("enrol", "--key", "org3", "--profile", channel.network.profile("org3", "admin"))
    enrol += ("--authority", consortium.roots["org3"], "--trust", early)
    assert "code=untrusted_record" in consortium.run(*enrol).stderr
    channel.put_in_force(early.read_text())
    eventually(lambda: consortium.run(*enrol).returncode == 0)  # once the gate has read again

    commit(channel, sealed_update(channel, new_policy("Third"), "org3"), "org1")
    channel.audit()

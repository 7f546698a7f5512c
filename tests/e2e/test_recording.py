"""Plays the stories of tests/recorded. With SELVAGE_RECORD=DIR, a run on Fabric is saved there."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.block_files import read_blocks
from support.channel_update import CONFIG_UPDATE, policy_update
from support.consortium import NO_SIGNER, finding, findings
from support.endorser import Endorser
from support.gate import Gate, cover_whole_channel, outcomes
from support.guard import eventually
from support.msp import credential
from support.program import Program
from support.proxy import ANYWHERE, Proxy
from support.rollups import new_rolling_client, start_rolling
from support.wire import field


def save(consortium, commits, *files):
    if consortium.network.kind == "fabric" and (target := os.environ.get("SELVAGE_RECORD")):
        shutil.copytree(consortium.network.ledger, Path(target, "ledger"))
        for file in (consortium.trust, *files):
            shutil.copy(file, target)
        told = {name: {"block": c["block"], "tx_id": c["tx_id"]} for name, c in commits.items()}
        Path(target, "commits.json").write_text(json.dumps(told, indent=2) + "\n")


def test_plays_the_recorded_story(consortium, key):
    issuer = consortium.new_issuer("issuer")
    key_id = consortium.new_client("user1", authority=issuer)["key_id"]
    commits = {
        "sealed": consortium.write(f"{key}-1", "--seal", "user1"),
        "transient": consortium.write(f"{key}-2", "--seal", "user1", "--transient", "price=7"),
        "unsealed": consortium.write(f"{key}-3"),
        "revocation": consortium.revoke("--key-id", key_id, authority=issuer, env=NO_SIGNER),
        "revoked": consortium.write(f"{key}-4", "--seal", "user1"),
    }
    assert findings(consortium.audit(commits["revoked"])) == [
        finding("missing_seal", commits["unsealed"]),
        finding("revoked_key", commits["revoked"]),
    ]
    save(consortium, commits)


def test_plays_the_recorded_rollups(serve, consortium, key):
    signer = start_rolling(serve, consortium)
    new_rolling_client(consortium, "user1")
    commits = {}
    for names in (("first", "second", "third"), ("fourth",)):
        commits |= {name: consortium.write(f"{key}-{name}", "--seal", "user1") for name in names}
        consortium.run.ok("signer", "drain")
    commits["pending"] = consortium.write(f"{key}-pending", "--seal", "user1")
    signer.service.kill()
    counts = consortium.audit(commits["pending"])["transactions"]
    assert (counts["verified"], counts["pending"]) == (4, 1)
    save(consortium, commits)


def test_plays_the_recorded_checkpoint(serve, consortium, key):
    """Every enrolment is brief, so that whoever reads the recording reads it after they expired."""
    brief = ("--expires", "5m")
    run, trust = consortium.run, ("--trust", consortium.trust)
    issuer, witness, checkpoint = (
        consortium.dir / name for name in ("issuer.key", "witness.key", "checkpoint")
    )
    start_rolling(serve, consortium)
    run.ok("key", "generate", "--out", issuer)
    consortium.enrol("--public", issuer, "--role", "issuer", *brief)
    commits = {}
    for mode in ("inline", "rollup"):
        run.ok("signer", "create-key", mode, "--seal-mode", mode)
        consortium.enrol("--key", mode, *brief, authority=issuer)
        commits[mode] = consortium.write(f"{key}-{mode}", "--seal", mode)
    consortium.write(f"{key}-sibling", "--seal", "rollup")
    run.ok("signer", "drain")
    commits["revocation"] = consortium.revoke("--key", "inline", authority=issuer)
    assert consortium.audit(commits["revocation"])["ok"]

    ledger, root = consortium.network.ledger, consortium.roots["org2"]
    run.ok("witness", "create", *trust, *brief, "--authority", root, "--out", witness)
    run.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, ledger)
    receipts = {mode: consortium.dir / f"{mode}.receipt" for mode in ("inline", "rollup")}
    for mode, receipt in receipts.items():
        tx_id = commits[mode]["tx_id"]
        run.ok("prove", *trust, "--checkpoint", checkpoint, "--out", receipt, tx_id, ledger)
        assert run.ok("verify-receipt", "--json", *trust, receipt).json()["mode"] == mode
    save(consortium, commits, checkpoint, *receipts.values())


@pytest.mark.parametrize("trust_version", [1])
def test_plays_the_recorded_upgrade(consortium, network, key):
    lasting = ("--expires", "2099-01-01")
    anna = consortium.dir / "anna.pem"
    attributes = b'{"attrs":{"role":"clerk"}}'
    anna.write_bytes(
        credential("anna", issuer=credential("ca"), attributes=attributes).certificate_pem
    )
    (user1,) = network.dir.glob("**/users/[Uu]ser1@org1.*/msp/signcerts/*")
    (peer,) = network.dir.glob("**/peers/peer0.org1.*/msp/signcerts/*")
    consortium.run.ok("signer", "create-key", "issuer", "--role", "issuer")
    consortium.enrol("--key", "issuer", *lasting)
    consortium.new_client("user1", *lasting, issuer="issuer")
    consortium.new_client("anna", "--cert", anna, *lasting, issuer="issuer")
    commits = {"before": consortium.write(f"{key}-1", "--seal", "user1")}

    consortium.run.ok("trust", "upgrade", consortium.trust)
    consortium.run.ok(*consortium.words("upgrade-keys", "--cert", anna, "--cert", user1))
    consortium.run.ok("signer", "create-key", "peer0", "--role", "endorser")
    address = ("--address", "peer0.org1.example.com:7151")
    commits["endorser"] = consortium.enrol(
        "--key", "peer0", "--cert", peer, *address, *lasting, issuer="issuer"
    )
    commits["after"] = consortium.write(f"{key}-2", "--seal", "user1")
    rule = "  - chaincode: {}\n    from_block: 1000\n    seals: {}\n"
    rules = rule.format("orders", "transactions") + rule.format("asset", "everything")
    text = consortium.trust.read_text()
    consortium.trust.write_text(
        text.replace("\nrules:\n", f"\nrules:\n{rules}    endorser_msp_ids: [Org1MSP]\n")
    )
    report = consortium.audit(commits["after"])
    assert (report["findings"], report["transactions"]["verified"]) == ([], 2)
    save(consortium, commits)


def test_plays_the_recorded_endorsements(serve, consortium, network, key):
    run, trust = consortium.run, ("--trust", consortium.trust)
    consortium.change_rule(seals="everything")
    start_rolling(serve, consortium)
    consortium.new_client("user1")
    peers = ["peer0.org1"] if network.kind == "sandbox" else ["peer0.org1", "peer0.org2"]
    endorsers = [Endorser(serve, consortium, peer).enrol() for peer in peers]
    proxy, commits = Proxy(serve, consortium), {}
    for mode in ("inline", "rollup"):
        for endorser in endorsers:
            endorser.start(mode=mode)
        caller = proxy.start(mode=mode).caller()
        asked = caller.propose(
            "asset", "CreateAsset", f"{key}-{mode}", "buyer", "linen", secret=b"7"
        )
        commits[mode] = caller.commit(asked)
    run.ok("signer", "drain")
    commits["revocation"] = consortium.revoke("--key", "user1")
    report = consortium.audit(commits["revocation"])
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)

    witness, checkpoint = consortium.dir / "witness.key", consortium.dir / "checkpoint"
    run.ok("witness", "create", *trust, "--authority", consortium.roots["org2"], "--out", witness)
    run.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, network.ledger)
    receipts = {mode: consortium.dir / f"{mode}.receipt" for mode in ("inline", "rollup")}
    for mode, receipt in receipts.items():
        given = ("--checkpoint", checkpoint, "--out", receipt, commits[mode]["tx_id"])
        run.ok("prove", *trust, *given, network.ledger)
        assert run.ok("verify-receipt", "--json", *trust, receipt).json()["mode"] == mode
    save(consortium, commits, checkpoint, *receipts.values())


@pytest.mark.parametrize(
    "network", [pytest.param("fabric", marks=pytest.mark.fabric)], indirect=True
)
def test_plays_the_recorded_whole_channel(serve, consortium, network, fabric_network, key):
    cover_whole_channel(consortium)
    signer = start_rolling(serve, consortium, profile=network.profile())
    consortium.new_client("user1")
    for org, root in consortium.roots.items():
        consortium.new_client(org, "--profile", network.profile(org, "admin"), authority=root)
        Endorser(serve, consortium, f"peer0.{org}").enrol().start()
    gate = Gate(serve, consortium, mode="enforce").start()
    listener = {"listen": ANYWHERE, "orderer": gate.as_orderer}
    proxy = Proxy(serve, consortium, listeners=[listener]).start()

    update, org2 = consortium.dir / "update.pb", fabric_network.env("org2")
    header = field(1, field(1, CONFIG_UPDATE) + field(4, fabric_network.channel))
    changes = policy_update(fabric_network, f"Recorded{key}", consortium.dir, "Org2")
    update.write_bytes(field(1, field(1, header) + field(2, field(1, changes))))
    Program("peer", env=org2).ok("channel", "signconfigtx", "-f", update)
    as_admin = ("--profile", network.profile("org2", "admin"))
    consortium.run.ok("config", "sign", update, "--trust", consortium.trust, *as_admin)
    words = ("-f", update, "-c", fabric_network.channel, "-o", proxy.addresses[0])
    height = len(list(read_blocks(network.ledger)))
    Program("peer", env=fabric_network.env("org1")).ok("channel", "update", *words)
    eventually(lambda: len(list(read_blocks(network.ledger))) > height)

    user = proxy.start(mode="rollup").caller()
    proposal = user.write(key)
    assert outcomes(user.broadcast(user.envelope(proposal))) == [200]
    commit = user.committed(proposal)
    signer.service.kill()
    gate.start(post_after="1s")
    eventually(lambda: gate.metric("kept_signatures") == 0)
    report = consortium.audit({"block": gate.metric("view_height") - 1})
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)
    save(consortium, {"posted": commit})

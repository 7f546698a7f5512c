"""Checkpoints from live peers and their files, and witnesses that are enrolled on the ledger."""

import shutil

import pytest
import yaml

from support.consortium import Consortium
from support.guard import eventually
from support.program import Program
from support.rollups import new_rolling_client, start_rolling


def checkpoint(consortium, witness, out, *source):
    options = ("--trust", consortium.trust, "--witness", witness, "--out", consortium.dir / out)
    return consortium.run("checkpoint", "--json", *options, *source)


def test_two_peers_and_a_block_file_give_the_same_checkpoint(consortium, network, key):
    consortium.new_client("user1")
    commit = consortium.write(key, "--seal", "user1")
    consortium.audit(commit)
    made = []
    for org, root in consortium.roots.items():
        witness = consortium.dir / f"{org}-witness.key"
        consortium.run.ok(
            "witness", "create", "--trust", consortium.trust, "--authority", root, "--out", witness
        )

        def caught_up(org=org, witness=witness):
            signed = checkpoint(consortium, witness, org, "--profile", network.profile(org)).json()[
                "checkpoint"
            ]
            return signed["height"] > commit["block"] and signed

        made.append(eventually(caught_up))
    made.append(checkpoint(consortium, witness, "files", network.ledger).json()["checkpoint"])
    assert len({(item["height"], item["tip_hash"], item["root"]) for item in made}) == 1

    given = [f"--checkpoint={consortium.dir / name}" for name in ("org1", "org2")]
    report = consortium.run.ok(
        "audit", "--json", "--trust", consortium.trust, *given, network.ledger
    ).json()
    assert [(item["msp_id"], item["holds"]) for item in report["checkpoints"]] == [
        ("Org1MSP", True),
        ("Org2MSP", True),
    ]


def test_an_issuers_witness_vouches_for_a_receipt_until_it_is_revoked(consortium, network, key):
    issuer = consortium.new_issuer("issuer")
    witness = consortium.dir / "witness.key"
    consortium.run.ok("key", "generate", "--out", witness)
    assert (
        "not enrolled as a witness"
        in checkpoint(consortium, witness, "first", network.ledger).stderr
    )
    enrolled = consortium.enrol("--public", witness, "--role", "witness", authority=issuer)
    consortium.new_client("user1", authority=issuer)
    commit = consortium.write(key, "--seal", "user1")
    consortium.audit(commit)
    assert checkpoint(consortium, witness, "first", network.ledger).returncode == 0
    consortium.write(f"{key}-later", "--seal", "user1")

    trust, first, receipt = (
        ("--trust", consortium.trust),
        consortium.dir / "first",
        consortium.dir / "receipt",
    )
    consortium.run.ok(
        "prove",
        *trust,
        "--checkpoint",
        first,
        "--out",
        receipt,
        "--profile",
        network.profile(),
        commit["tx_id"],
    )
    assert (
        consortium.run.ok("verify-receipt", "--json", *trust, receipt).json()["block"]
        == commit["block"]
    )

    consortium.audit(consortium.revoke("--public", witness, "--from-block", enrolled["block"]))
    assert (
        "is revoked from block" in checkpoint(consortium, witness, "second", network.ledger).stderr
    )
    report = consortium.run("audit", "--json", *trust, "--checkpoint", first, network.ledger).json()
    assert [item["kind"] for item in report["findings"]] == ["untrusted_checkpoint"]


def verdict(consortium, name, *source):
    """Whether that checkpoint holds, and the kinds of the findings."""
    options = ("--json", "--trust", consortium.trust, "--checkpoint", consortium.dir / name)
    report = consortium.run("audit", *options, *(source or [consortium.network.ledger])).json()
    return report["checkpoints"][0]["holds"], [item["kind"] for item in report["findings"]]


def prove(consortium, name, commit):
    files = ("--checkpoint", consortium.dir / name, "--out", consortium.dir / f"{name}.receipt")
    where = (commit["tx_id"], consortium.network.ledger)
    return consortium.run("prove", "--trust", consortium.trust, *files, *where)


@pytest.fixture
def sandboxed(selvage, serve, on_sandbox, tmp_path):
    return Consortium(selvage, serve, on_sandbox, tmp_path)


def test_a_witness_outlives_its_issuer_unless_that_had_leaked(sandboxed):
    issuer, ledger = sandboxed.new_issuer("issuer"), sandboxed.network.ledger
    witness = sandboxed.new_key_file("witness", "witness", authority=issuer)
    sandboxed.revoke("--public", issuer)
    sandboxed.new_issuer("successor")
    assert checkpoint(sandboxed, witness, "after", ledger).returncode == 0
    assert verdict(sandboxed, "after") == (True, [])

    sandboxed.revoke("--public", issuer, "--from-block", 0)
    assert verdict(sandboxed, "after") == (False, ["untrusted_checkpoint"])
    assert "would not be trusted" in checkpoint(sandboxed, witness, "void", ledger).stderr


def replace_root(consortium):
    """Org1's, from the next block."""
    last, root = consortium.audit({"block": 0})["height"] - 1, consortium.dir / "new-root.key"
    consortium.run.ok("root", "create", "--out", root)
    old, *others = yaml.safe_load(consortium.trust.read_text())["roots"]
    new = old | {"from_block": last + 1, "public_key": root.with_suffix(".pub").read_text()}
    consortium.change_trust(roots=[old | {"to_block": last}, new, *others])
    return root


def test_a_witness_that_lacked_a_root_cannot_say_that_a_key_is_unrevoked(sandboxed, key):
    sandboxed.new_client("user1")
    witness, ledger = sandboxed.dir / "org2-witness.key", sandboxed.network.ledger
    by_org2 = ("--trust", sandboxed.trust, "--authority", sandboxed.roots["org2"])
    sandboxed.run.ok("witness", "create", *by_org2, "--out", witness)
    commit, outdated = sandboxed.write(key, "--seal", "user1"), sandboxed.trust.read_text()
    assert checkpoint(sandboxed, witness, "before", ledger).returncode == 0
    root = replace_root(sandboxed)
    sandboxed.revoke("--key", "user1", "--from-block", commit["block"], authority=root)
    current = shutil.copy(sandboxed.trust, sandboxed.dir / "current.yaml")

    sandboxed.trust.write_text(outdated)
    assert checkpoint(sandboxed, witness, "after", ledger).returncode == 0
    verdicts = []
    for name in ("before", "after"):
        assert prove(sandboxed, name, commit).returncode == 0
        result = sandboxed.run(
            "verify-receipt", "--trust", current, sandboxed.dir / f"{name}.receipt"
        )
        verdicts.append((result.returncode, "did not have root" in result.stderr))
    assert verdicts == [(0, False), (1, True)]


def test_a_new_root_keeps_a_witness_by_renewing_its_issuer(sandboxed):
    issuer = sandboxed.new_issuer("issuer")
    witness = sandboxed.new_key_file("witness", "witness", authority=issuer)
    root = replace_root(sandboxed)
    sandboxed.enrol("--public", issuer, "--role", "issuer", "--expires", "730d", authority=root)
    assert checkpoint(sandboxed, witness, "after", sandboxed.network.ledger).returncode == 0
    assert verdict(sandboxed, "after") == (True, [])


def test_no_receipt_rests_on_a_roll_up_from_after_the_leak(serve, sandboxed, key):
    start_rolling(serve, sandboxed)
    new_rolling_client(sandboxed, "user1")
    witness, ledger = sandboxed.new_key_file("witness", "witness"), sandboxed.network.ledger
    commit = sandboxed.write(key, "--seal", "user1")
    sandboxed.run.ok("signer", "drain")
    sandboxed.revoke("--key", "user1", "--from-block", commit["block"] + 1)
    assert checkpoint(sandboxed, witness, "after", ledger).returncode == 0
    assert f"is revoked in block {commit['block'] + 1}" in prove(sandboxed, "after", commit).stderr


def test_reads_what_each_node_of_a_running_network_has(selvage, serve, fabric_network, tmp_path):
    consortium = Consortium(selvage, serve, fabric_network, tmp_path)
    witness = consortium.new_key_file("witness", "witness")
    consortium.new_client("user1")
    consortium.audit(consortium.write(tmp_path.name, "--seal", "user1"))
    made = checkpoint(consortium, witness, "first", fabric_network.ledger).json()["checkpoint"]

    peers = sorted(fabric_network.dir.glob("nodes/peer*/data"))
    assert len(peers) == 4
    for data in peers:
        eventually(lambda data=data: verdict(consortium, "first", data) == (True, []))
    copy = shutil.copytree(peers[-1] / "ledgersData", tmp_path / "copy of a peer")
    assert verdict(consortium, "first", copy) == (True, [])
    assert verdict(consortium, "first", "--profile", fabric_network.profile("org2")) == (True, [])

    orderer, trust = fabric_network.dir / "nodes/orderer0/data", ("--trust", consortium.trust)
    result = consortium.run("audit", "--json", *trust, "--checkpoint", tmp_path / "first", orderer)
    assert (result.returncode, result.json()["findings"]) == (3, [])
    assert "validation codes" in result.json()["partial"]
    assert verdict(consortium, "first", orderer, copy) == (True, [])

    fetch = Program("peer", "channel", "fetch", env=fabric_network.env("org2"))
    fetched = [tmp_path / "newest.pb", tmp_path / "oldest.pb"]
    for path in fetched:
        fetch.ok(path.stem, path, "-c", fabric_network.channel)
    both = selvage.ok("audit", "--json", "--channel", fabric_network.channel, *fetched, orderer)
    assert both.json()["tip_hash"] == made["tip_hash"]

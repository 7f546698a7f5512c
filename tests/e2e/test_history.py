"""Checkpoints from live peers, and witnesses that are enrolled on the ledger."""

from support.guard import eventually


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
        "its witness is revoked" in checkpoint(consortium, witness, "second", network.ledger).stderr
    )
    report = consortium.run("audit", "--json", *trust, "--checkpoint", first, network.ledger).json()
    assert [item["kind"] for item in report["findings"]] == ["untrusted_checkpoint"]

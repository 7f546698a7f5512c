"""`selvage inspect` on the seals that ride in an envelope."""

import pytest

from support.msp import credential, write_msp
from support.scripted_deliver import ScriptedDeliver
from support.sealed_calls import INLINE, ROLLED, Identity
from support.sealed_case import SealedCase


@pytest.fixture
def case(selvage, tmp_path):
    """Its last block has `sealed`: endorsed inline, without a seal and in roll-up mode."""
    case = SealedCase(selvage, tmp_path)
    call = case.call(case.alice).endorse(case.peers[0], transient=bytes(range(48)))
    case.sealed = call.endorse(Identity("bare")).endorse(case.peers[2], mode=ROLLED).seal()
    case.add(call.envelope)
    return case


def described(seal, holder, kind, transient=None):
    signature = {"size": len(seal.signature), "hex": seal.signature.hex()}
    return {
        "version": 1,
        "kind": kind,
        "mode": "inline" if seal.mode == INLINE else "rollup",
        "key_id": holder.key.id.hex(),
        "digest": seal.digest.hex(),
        "transient_mac": transient,
        "signature": signature if seal.mode == INLINE else None,
    }


def expected(case):
    first, _, third = case.sealed.endorsement_seals
    return [
        described(case.sealed.transaction_seal, case.alice, "transaction"),
        described(first, case.peers[0], "endorsement", bytes(range(48)).hex()),
        None,
        described(third, case.peers[2], "endorsement"),
    ]


def seals_of(transaction):
    return [transaction["transaction_seal"], *(each["seal"] for each in transaction["endorsers"])]


def test_a_ledger_gives_the_genesis_for_the_digests(selvage, case):
    ledger, last = case.save()[-1], len(case.blocks) - 1
    block = selvage.ok("inspect", "--json", "--block", last, ledger).json()["block"]
    (shown,) = block["transactions"]
    assert (seals_of(shown), shown["seal"], block["sealed_count"]) == (expected(case), None, 1)
    row = selvage.ok("inspect", "--block", last, ledger).stdout.splitlines()[-1]
    assert row.split()[2:5] == ["VALID", "inline", "transaction"]


def test_so_does_a_peer(selvage, case, tmp_path):
    profile = tmp_path / "profile.yaml"
    with ScriptedDeliver() as peer:
        peer.write_profile(profile, write_msp(tmp_path / "msp", credential()))
        peer.have(case.blocks)
        words = ("--json", "--block", len(case.blocks) - 1, "--profile", profile)
        (shown,) = selvage.ok("inspect", *words).json()["block"]["transactions"]
    assert seals_of(shown) == expected(case)


def test_a_lone_envelope_has_digests_only_by_its_own_channels_trust_file(selvage, case, tmp_path):
    (tmp_path / "envelope").write_bytes(case.sealed.envelope)

    def shown(*options):
        result = selvage.ok("inspect", "--json", *options, tmp_path / "envelope")
        return seals_of(result.json()["envelope"])

    without = [seal and seal | {"digest": None} for seal in expected(case)]
    assert shown() == without
    assert shown(*case.save()[:2]) == expected(case)
    case.trust["channel"] = "another"
    assert shown(*case.save()[:2]) == without


def test_a_receipt_names_its_genesis_and_has_the_endorsers_records(selvage, case):
    case.require("everything", endorser_msp_ids=["Org3MSP"])
    case.put([case.roll_up(case.peers[2], case.sealed.endorsement_seals[2:])])
    assert case.prove(case.sealed).returncode == 0
    shown = selvage.ok("inspect", "--json", case.receipt).json()["receipt"]
    assert (shown["version"], seals_of(shown["transaction"])) == (2, expected(case))
    assert [each.get("role", each["kind"]) for each in shown["records"]] == [
        "client",
        "endorser",
        "rollup",
    ]
    endorser = shown["records"][1]
    assert (endorser["version"], endorser["address"]) == (2, "peer:7051")
    assert endorser["cert_subject"] == "CN=peer3"


def test_an_enrolment_shows_the_attributes_that_it_binds(selvage, case):
    attributes = '{"attrs":{"role":"buyer"}}'
    case.client("bob", attributes=attributes.encode())
    words = ("--json", "--block", len(case.blocks) - 1, case.save()[-1])
    (put,) = selvage.ok("inspect", *words).json()["block"]["transactions"]
    assert put["records"][0]["cert_attributes"] == attributes


def test_a_damaged_seal_shows_as_an_error_beside_the_rest(selvage, case, tmp_path):
    case.sealed.transaction_seal = b"junk"
    del case.sealed.endorsement_seals[-1]
    (tmp_path / "envelope").write_bytes(case.sealed.envelope)
    shown = selvage.ok("inspect", "--json", tmp_path / "envelope").json()["envelope"]
    own, *others = seals_of(shown)
    assert own["error"].startswith("malformed seal")
    assert others == [{"error": "the transaction has 3 endorsements, and places for 2 seals"}] * 3
    assert shown["endorsers"][0]["cert_subject"] == "CN=peer1"

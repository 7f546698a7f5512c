"""libselvage makes and checks transaction seals."""

from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.api import api_driver, compile_against_library
from support.paths import ROOT
from support.sealed_calls import ROLLED, Identity, SealKey, message, pem_of
from support.sealed_case import SealedCase
from support.signer import public_der
from support.verifier import CLIENT
from support.wire import field


@pytest.fixture
def case(selvage, tmp_path):
    return SealedCase(selvage, tmp_path)


def test_the_audit_verifies_what_the_example_seals(selvage, case, tmp_path):
    key = tmp_path / "bob.key"
    selvage.ok("key", "generate", "--out", key)
    public = load_pem_public_key(selvage.ok("key", "public", key).stdout_bytes)
    bob = Identity("bob", key=SimpleNamespace(der=public_der(public)))
    case.put([case.enrolment_of(bob, CLIENT)])
    case.require("transactions")
    case.save()

    seal = compile_against_library(ROOT / "examples/c/seal.c", tmp_path / "seal")
    unsealed = case.call(bob).envelope
    sealed = seal.ok(key, case.path, stdin=unsealed).stdout_bytes
    assert sealed.startswith(unsealed)
    case.add(sealed)
    counts = case.audit()["transactions"]
    assert (counts["verified"], counts["transaction_seals"]) == (1, 1)

    for envelope, said in (
        (sealed, "malformed: the envelope already has a seal's field"),
        (message(case.call(bob).payload), "malformed: the envelope has no ECDSA signature"),
    ):
        refused = seal(key, case.path, stdin=envelope)
        assert (refused.returncode, refused.stdout, refused.stderr) == (1, "", said + "\n")


def test_only_that_keys_seal_on_that_payload_and_channel_passes(case, tmp_path):
    (tmp_path / "key").write_text(pem_of("PUBLIC KEY", case.alice.key.der))

    def check(call, genesis=None):
        (tmp_path / "envelope").write_bytes(call.envelope)
        words = (tmp_path / "key", (genesis or call.genesis).hex(), tmp_path / "envelope")
        return api_driver()("check-envelope", *words).json()

    def call():
        return case.call(case.alice).endorse(*case.peers)

    assert check(call().seal()) == {
        "key_id": case.alice.key.id.hex(),
        "request_key_id": "not_found",
        "request": "verification_failed",
        "status": "ok",
    }
    requested = check(call().seal_request())
    assert (requested["request"], requested["key_id"]) == ("ok", "not_found")
    assert requested["error"] == "the transaction has no transaction seal"

    changed, junk = call().seal(), call().seal_request()
    changed.effects += field(3, field(1, 200))
    junk.transaction_seal = b"junk"
    assert check(junk)["request"] == "ok"
    for refused, said in (
        (check(changed), "the transaction is not what key"),
        (check(call().seal(), bytes(32)), "the transaction is not what key"),
        (check(call().seal(key=SealKey())), "is not among those given"),
        (check(call().seal(ROLLED)), "the seal is in roll-up mode"),
        (check(junk), "malformed seal"),
    ):
        assert (refused["status"], said in refused["error"]) == ("verification_failed", True)
    assert check(call().seal(), bytes(64))["error"] == "the genesis is 64 bytes, and must be 32"


def test_an_auditor_has_the_counts(case):
    case.require("everything", endorser_msp_ids=["Org1MSP", "Org2MSP"])
    stranger = Identity("peer", "Org4MSP")
    case.add(case.call(case.alice).endorse(*case.peers, stranger, stranger).seal().envelope)
    counts = api_driver().ok("audit", *case.save()).json()["transactions"]
    names = ("transaction_seals", "endorsement_seals", "excused_endorsements")
    assert [counts[name] for name in names] == [1, 2, 3]

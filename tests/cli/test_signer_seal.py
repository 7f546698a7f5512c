"""POST /v1/seal/{key}: what comes back, and for whom."""

import base64
import hashlib
import hmac
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.msp import credential
from support.service import Services
from support.signer import KEYS, Keystore, b64, dev_signer, enrolment, proposal, public_der
from support.verifier import prefixed
from support.wire import field, one

CA = credential("ca")
ALICE = credential("alice", issuer=CA)


@pytest.fixture(scope="module")
def signer(selvage, tmp_path_factory):
    with Services() as serve:
        signer = Keystore(selvage, tmp_path_factory.mktemp("signer")).start(serve)
        signer.enrol("alice", enrolment(signer.create_key("alice"), ALICE))
        yield signer


def verify(answer, proposed, key):
    """Checks a seal with none of Selvage's code, and gives the sealed Proposal."""
    sealed = one(base64.b64decode(answer.data["proposal"]), 2, 1)
    before, after = one(proposed, 2, 1, 2, 1), one(sealed, 2, 1)
    seal, signature = one(after, 1001), one(after, 1002)
    covered = before + field(1001, seal)
    assert after == covered + field(1002, signature)
    assert one(sealed, 1) == one(proposed, 2, 1, 1)
    assert answer.data["tx_id"] == one(proposed, 1).decode()
    assert one(seal, 2) == hashlib.sha384(public_der(key)).digest()[:16]
    parts = one(sealed, 1, 1), one(sealed, 1, 2), covered
    digest = hashlib.sha384(b"".join(map(prefixed, parts))).digest()
    key.verify(signature, digest, b"selvage seal v1")
    return sealed


@pytest.mark.parametrize("algorithm", ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"])
def test_a_seal_verifies_with_another_library(signer, algorithm):
    key = signer.create_key(algorithm, type=algorithm)
    signer.enrol(algorithm, enrolment(key, ALICE))
    proposed = proposal(ALICE)
    verify(signer.seal(algorithm, proposed), proposed, key)


def test_every_seal_is_hedged(signer):
    proposed = proposal(ALICE)
    assert signer.seal("alice", proposed).data != signer.seal("alice", proposed).data


def test_transient_data_gets_a_fresh_salt(signer):
    proposed, key, salts = proposal(ALICE, transient=b"100"), signer.public_key("alice"), set()
    for _ in range(2):
        sealed = verify(signer.seal("alice", proposed), proposed, key)
        salt = one(sealed, 3, 2)
        entry = prefixed(b"price") + prefixed(b"100")
        assert one(sealed, 2, 1, 1001, 4) == hmac.digest(salt, entry, "sha384")
        salts.add(salt)
    assert len(salts) == 2


def test_seals_a_large_proposal(signer):
    proposed = proposal(ALICE, argument=bytes(10 << 20))
    verify(signer.seal("alice", proposed), proposed, signer.public_key("alice"))


def test_seals_for_many_callers_while_keys_are_created(signer):
    key = signer.public_key("alice")

    def work(number):
        if number % 8 == 0:
            signer.create_key(f"busy-{number}")
        proposed = proposal(ALICE)
        verify(signer.seal("alice", proposed), proposed, key)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(96)))


def test_a_renewed_certificate_keeps_its_key(signer):
    assert signer.seal("alice", proposal(credential("alice", issuer=CA))).status == 200


@pytest.mark.parametrize(
    ("user", "msp_id", "named"),
    [
        (credential("bob", issuer=CA), "Org1MSP", "bob"),
        (credential("alice", issuer=credential("other-ca")), "Org1MSP", "other-ca"),
        (ALICE, "Org2MSP", "Org2MSP"),
    ],
)
def test_refuses_another_identity(signer, user, msp_id, named):
    answer = signer.seal("alice", proposal(user, msp_id))
    assert answer.refusal == (403, "wrong_identity")
    assert named in answer.cause


@pytest.mark.parametrize(
    ("role", "code", "seals_in_dev"),
    [
        ("client", "not_enrolled", True),
        (None, "wrong_role", True),
        ("issuer", "wrong_role", False),
        ("witness", "wrong_role", False),
    ],
)
def test_a_key_without_an_enrolment(signer, serve, role, code, seals_in_dev):
    dev = dev_signer(serve)
    for each in (signer, dev):
        each.create_key(f"bare-{role}", role)
    assert signer.seal(f"bare-{role}", proposal(ALICE)).refusal == (403, code)
    assert dev.seal(f"bare-{role}", proposal(ALICE)).status == (200 if seals_in_dev else 403)


def test_an_enrolment_binds_in_dev_too(serve):
    dev = dev_signer(serve)
    dev.enrol("k", enrolment(dev.create_key("k"), ALICE))
    assert dev.seal("k", proposal(credential("bob"))).refusal == (403, "wrong_identity")


def test_a_new_enrolment_replaces_an_expired_one(signer):
    key = signer.create_key("renewed")
    signer.enrol("renewed", enrolment(key, ALICE, days=-1))
    assert signer.seal("renewed", proposal(ALICE)).refusal == (403, "enrolment_expired")
    record = enrolment(key, ALICE)
    shown = signer.enrol("renewed", record).data["keys"]["1"]["enrolment"]
    assert (shown["cert_subject"], shown["record"]) == ("CN=alice", b64(record))
    assert signer.seal("renewed", proposal(ALICE)).status == 200

    signer.enrol("renewed", enrolment(key, ALICE, days=-1))  # the old request, submitted again
    assert signer.seal("renewed", proposal(ALICE)).status == 200


def test_stores_only_an_enrolment_of_that_key_and_role(signer):
    key = signer.create_key("picky")
    for record, code in [
        (enrolment(signer.public_key("alice"), ALICE), "enrolment_mismatch"),
        (enrolment(key, ALICE, role="issuer"), "enrolment_mismatch"),
        (enrolment(key, ALICE)[:-1], "invalid_enrolment"),
    ]:
        assert signer.enrol("picky", record).refusal == (400, code)
    assert signer.call("GET", f"{KEYS}/picky").data["keys"]["1"]["enrolment"] is None


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"proposal": None}, "invalid_field", "'proposal' is missing"),
        ({"proposal": 7}, "invalid_field", "must be a string"),
        ({"proposal": "not*base64"}, "invalid_field", "base64"),
        ({"proposal": b64(b"junk")}, "invalid_proposal", "ProposedTransaction"),
        ({"proposal": b64(proposal(ALICE)[:-9])}, "invalid_proposal", "ProposedTransaction"),
        ({"proposal": b64(proposal(ALICE, signature=b"s"))}, "invalid_proposal", "already signed"),
        ({"mode": "rollup"}, "unsupported_mode", "posts no roll-ups"),
        ({"mode": "quick"}, "invalid_field", "unknown mode"),
        ({"salt": b64(bytes(32))}, "invalid_field", "unknown field 'salt'"),
        ({"deterministic": True}, "invalid_field", "unknown field 'deterministic'"),
    ],
    ids=range(10),
)
def test_refuses_a_bad_request(signer, fields, code, cause):
    answer = signer.call("POST", "/v1/seal/alice", {"proposal": b64(proposal(ALICE)), **fields})
    assert answer.refusal == (400, code)
    assert cause in answer.cause
    assert answer.body["hint"]


def test_refuses_to_seal_twice(signer):
    sealed = base64.b64decode(signer.seal("alice", proposal(ALICE), mode="auto").data["proposal"])
    assert "already sealed" in signer.seal("alice", sealed).cause


def test_refuses_a_wrong_token_an_unknown_key_and_broken_json(signer):
    assert signer.seal("alice", proposal(ALICE), "wrong").refusal == (403, "invalid_token")
    assert signer.seal("nobody", proposal(ALICE)).refusal == (404, "key_not_found")
    assert signer.call("POST", "/v1/seal/alice", '{"proposal').refusal == (400, "invalid_json")


def test_a_rotated_key_seals_with_its_newest_enrolled_version(signer):
    first = signer.create_key("turning")
    signer.enrol("turning", enrolment(first, ALICE))
    pem = signer.call("POST", f"{KEYS}/turning/rotate").data["keys"]["2"]["public_key"]
    second = load_pem_public_key(pem.encode())
    proposed = proposal(ALICE)
    verify(signer.seal("turning", proposed), proposed, first)
    for enrolled in (second, first):  # renewing the old version does not bring it back
        assert signer.enrol("turning", enrolment(enrolled, ALICE)).data["sealing_version"] == 2
        verify(signer.seal("turning", proposed), proposed, second)

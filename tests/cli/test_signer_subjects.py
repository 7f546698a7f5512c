"""POST /v1/seal-transaction and /v1/seal-endorsement: what comes back, and from which key."""

import base64
import hashlib
import os

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.x509.name import _ASN1Type

from support.msp import Credential, credential
from support.service import Services
from support.signer import (
    Keystore,
    b64,
    dev_signer,
    endorsement_subject,
    enrolment,
    proposal,
    public_der,
    revocation,
    transaction_subject,
)
from support.verifier import prefixed
from support.wire import field, one

CA = credential("ca")
ALICE = credential("alice", issuer=CA)
PEER = credential("peer0", issuer=CA)
ELSEWHERE = bytes([7]) * 32
FABRIC_CA_ATTRIBUTES = x509.ObjectIdentifier("1.2.3.4.5.6.7.8.1")


@pytest.fixture(scope="module")
def keystore(selvage, tmp_path_factory):
    return Keystore(selvage, tmp_path_factory.mktemp("signer"))


@pytest.fixture(scope="module")
def signer(keystore):
    with Services() as serve:
        signer = keystore.start(serve)
        add_key(signer, "alice", ALICE)
        add_key(signer, "peer", PEER, role="endorser", version=2, channel="mychannel")
        yield signer


def add_key(signer, name, user, role="client", channel=None, **more):
    key = signer.create_key(name, role)
    assert signer.enrol(name, enrolment(key, user, role, **more), channel=channel).status == 200


def token(signer, keys=("*",), **scopes):
    policy = {"operations": ["seal"], "keys": keys, **scopes}
    return signer.call("POST", f"/v1/tokens/t{os.urandom(4).hex()}", policy).data["token"]


def sealer(signer, subject, **more):
    """The key that seals it, or the code of the refusal."""
    answer = signer.seal_subject(subject, **more)
    return answer.body["key" if answer.status == 200 else "code"]


def certified(*subject, attributes=None):
    builder = x509.CertificateBuilder(
        CA.certificate.subject,
        x509.Name(subject),
        ALICE.key.public_key(),
        x509.random_serial_number(),
        CA.certificate.not_valid_before_utc.replace(tzinfo=None),
        CA.certificate.not_valid_after_utc.replace(tzinfo=None),
    )
    if attributes:
        extension = x509.UnrecognizedExtension(FABRIC_CA_ATTRIBUTES, attributes)
        builder = builder.add_extension(extension, critical=False)
    return Credential(ALICE.key, builder.sign(CA.key, hashes.SHA256()))


def verify(answer, subject, key):
    """Checks a seal with none of Selvage's code, and gives its digest."""
    seal = base64.b64decode(answer.data["seal"])
    covered = seal.removesuffix(field(5, one(seal, 5)))
    assert one(covered, 2) == hashlib.sha384(public_der(key)).digest()[:16]
    if "endorser" in subject:
        context, rest = b"selvage endorsement seal v1", [subject["endorser"]]
    else:
        context = b"selvage transaction seal v1"
        rest = [subject[name] for name in ("channel_header", "signature_header", "function")]
        rest += [b"init"] if subject["is_init"] else []
    parts = context, subject["genesis"], covered, subject["hash"], *rest
    digest = hashlib.sha384(b"".join(map(prefixed, parts))).digest()
    key.verify(one(seal, 5), digest, context)
    return digest


@pytest.mark.parametrize("name", [None, "alice"])
@pytest.mark.parametrize("is_init", [False, True])
def test_a_transaction_seal_verifies_and_is_logged(signer, keystore, name, is_init):
    subject = transaction_subject(ALICE, is_init=is_init)
    digest = verify(signer.seal_subject(subject, name), subject, signer.public_key("alice"))
    tx_id = one(subject["channel_header"], 5).decode()
    logged = f"event=seal-transaction token=admin key=alice version=1 digest={digest.hex()}"
    assert f"{logged} tx_id={tx_id} " in keystore.log.read_text()


@pytest.mark.parametrize("name", [None, "peer"])
def test_an_endorsement_seal_verifies_and_is_logged(selvage, signer, keystore, name):
    subject = endorsement_subject(PEER) | {"transient": os.urandom(48)}
    answer = signer.seal_subject(subject, name)
    digest = verify(answer, subject, signer.public_key("peer"))
    assert subject["transient"] in base64.b64decode(answer.data["seal"])
    logged = f"event=seal-endorsement token=admin key=peer version=1 digest={digest.hex()} chain="
    assert logged in keystore.log.read_text()
    selvage.ok("signer", "check-log", keystore.log)


def test_each_kind_takes_its_own_role(signer):
    assert sealer(signer, endorsement_subject(ALICE), name="alice") == "wrong_role"
    assert sealer(signer, transaction_subject(PEER), name="peer") == "wrong_role"
    assert signer.sealer("peer", proposal(PEER)) == "wrong_role"
    assert sealer(signer, endorsement_subject(ALICE)) == "no_key_for_identity"
    assert sealer(signer, transaction_subject(PEER)) == "no_key_for_identity"
    for route in ("sign", "verify"):
        answer = signer.call("POST", f"/v1/transit/{route}/peer", {"input": b64(bytes(48))})
        assert answer.refusal == (403, "wrong_role")


def test_a_key_seals_only_for_its_identity_on_its_channel(signer):
    bob = credential("bob", issuer=CA)
    namesake = credential("alice", issuer=credential("another ca"))
    cases = [
        (transaction_subject(bob), "wrong_identity"),
        (transaction_subject(namesake), "wrong_identity"),
        (transaction_subject(ALICE, msp_id="Org2MSP"), "wrong_identity"),
        (transaction_subject(ALICE, genesis=ELSEWHERE), "not_enrolled"),
    ]
    for subject, code in cases:
        assert sealer(signer, subject, name="alice") == code
        assert sealer(signer, subject) == "no_key_for_identity"
    answer = signer.seal_subject(transaction_subject(bob))
    assert answer.status == 404
    assert "CN=bob of Org1MSP" in answer.cause
    assert "selvage enrol" in answer.body["hint"]


def test_finds_a_name_that_a_renewal_wrote_another_way(signer):
    def name(oid, text, kind):
        return x509.NameAttribute(oid, text, kind)

    cn, ou = x509.NameOID.COMMON_NAME, x509.NameOID.ORGANIZATIONAL_UNIT_NAME
    utf8, printable = _ASN1Type.UTF8String, _ASN1Type.PrintableString
    old = certified(name(ou, "a", utf8), name(ou, "b", utf8), name(cn, "zoë", utf8))
    new = certified(
        name(cn, "zoë", _ASN1Type.BMPString), name(ou, "b", printable), name(ou, "a", printable)
    )
    add_key(signer, "zoe", old)
    assert sealer(signer, transaction_subject(new)) == "zoe"


def test_version_2_binds_the_attributes(signer):
    name = x509.NameAttribute(x509.NameOID.COMMON_NAME, "clerk")
    clerk, boss = b'{"attrs":{"rank":"clerk"}}', b'{"attrs":{"rank":"boss"}}'
    add_key(signer, "clerk", certified(name), version=2, attributes=clerk)
    assert sealer(signer, transaction_subject(certified(name, attributes=clerk))) == "clerk"
    for attributes in (boss, None):
        answer = signer.seal_subject(transaction_subject(certified(name, attributes=attributes)))
        assert answer.refusal == (403, "wrong_identity")
        assert "attributes" in answer.cause
    add_key(signer, "boss", certified(name), version=2, attributes=boss)
    assert sealer(signer, transaction_subject(certified(name, attributes=clerk))) == "clerk"
    assert sealer(signer, transaction_subject(certified(name, attributes=boss))) == "boss"


def test_of_several_keys_takes_a_good_one_and_prefers_version_2(signer):
    carol = credential("carol", issuer=CA)
    subject = transaction_subject(carol)
    add_key(signer, "carol-2", carol, version=2)
    add_key(signer, "carol-old", carol)
    add_key(signer, "carol-new", carol)
    add_key(signer, "carol-expired", carol, version=2, days=-1)
    assert sealer(signer, subject) == "carol-2"
    assert sealer(signer, subject, token=token(signer, ["carol-old"])) == "carol-old"
    assert sealer(signer, subject, token=token(signer, ["carol-expired"])) == "enrolment_expired"
    assert sealer(signer, subject, token=token(signer, ["alice"])) == "no_key_for_identity"
    signer.revoke(revocation(signer.key_id("carol-2")))
    assert sealer(signer, subject) == "carol-new"
    signer.stop_key(signer.key_id("carol-new"))
    assert sealer(signer, subject) == "carol-old"


def test_a_rotation_takes_effect_with_its_enrolment(signer):
    peer = credential("peer1", issuer=CA)
    subject = endorsement_subject(peer)
    add_key(signer, "peer1", peer, role="endorser", version=2)
    second = signer.rotate("peer1")
    verify(signer.seal_subject(subject), subject, signer.public_key("peer1"))
    signer.enrol("peer1", enrolment(second, peer, "endorser", version=2))
    verify(signer.seal_subject(subject), subject, second)


def test_a_token_needs_the_operation_and_the_named_key(signer):
    subject = transaction_subject(ALICE)
    reader = signer.call("POST", "/v1/tokens/reader", {"operations": ["read"], "keys": ["*"]})
    assert sealer(signer, subject, token=reader.data["token"]) == "permission_denied"
    other = token(signer, ["peer"])
    assert sealer(signer, subject, name="alice", token=other) == "permission_denied"


def test_scopes_hold_a_transaction_seal(signer):
    scoped = token(signer, channels=["mychannel"], chaincodes=["asset"], functions=["Create"])
    assert sealer(signer, transaction_subject(ALICE), token=scoped) == "alice"
    outside = [{"channel": "x"}, {"chaincode": "x"}, {"function": "x"}, {"function": ""}]
    for target in [*outside, {"is_init": True}]:
        assert sealer(signer, transaction_subject(ALICE, **target), token=scoped) == "out_of_scope"


def test_an_endorsement_is_scoped_by_its_genesis_and_not_by_its_headers(signer):
    claimed = transaction_subject(ALICE, channel="other")
    subject = endorsement_subject(PEER)
    subject |= {name: claimed[name] for name in ("channel_header", "signature_header")}
    assert sealer(signer, subject, token=token(signer, channels=["mychannel"])) == "peer"
    for scope in ({"channels": ["other"]}, {"chaincodes": ["asset"]}, {"functions": ["Create"]}):
        assert sealer(signer, subject, token=token(signer, **scope)) == "out_of_scope"


def test_a_stop_tells_of_every_seal_that_may_be_on_its_way(signer):
    peer = credential("peer2", issuer=CA)
    add_key(signer, "peer2", peer, role="endorser", version=2)
    call = transaction_subject(ALICE)
    headers = {name: call[name] for name in ("channel_header", "signature_header")}
    assert sealer(signer, endorsement_subject(peer) | headers) == "peer2"
    assert sealer(signer, endorsement_subject(peer)) == "peer2"
    stopped = signer.stop_key(signer.key_id("peer2")).data
    listed = [(seal["channel"], seal["tx_id"]) for seal in stopped["recent_seals"]]
    assert listed == [("mychannel", one(call["channel_header"], 5).decode())]
    assert stopped["unlisted_age_ms"] is not None
    assert sealer(signer, endorsement_subject(peer)) == "key_revoked"


def test_a_configuration_update_is_sealed_though_it_has_no_id(signer):
    subject = transaction_subject(ALICE, function="")
    subject["channel_header"] = field(1, 2) + field(4, "mychannel")
    verify(signer.seal_subject(subject), subject, signer.public_key("alice"))
    assert sealer(signer, subject, token=token(signer, chaincodes=["asset"])) == "out_of_scope"


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        ({"hash": bytes(32)}, "invalid_field", "'hash' is 32 bytes, and must be 48"),
        ({"genesis": "00" * 32}, "invalid_field", "'genesis' is 48 bytes, and must be 32"),
        ({"genesis": None}, "invalid_field", "'genesis' is missing"),
        ({"signature_header": None}, "invalid_field", "'signature_header' is missing"),
        ({"function": bytes(1025)}, "invalid_field", "the limit is 1024"),
        ({"channel_header": bytes((128 << 10) + 1)}, "invalid_field", "the limit is 131072"),
        ({"transient": bytes(48)}, "invalid_field", "unknown field 'transient'"),
        ({"mode": "rollup"}, "unsupported_mode", "posts no roll-ups"),
        ({"channel_header": b"\xff"}, "invalid_proposal", "ChannelHeader"),
        ({"channel_header": field(1, 3) + field(5, "a\nb")}, "invalid_proposal", "transaction id"),
    ],
)
def test_refuses_a_bad_subject(signer, change, code, cause):
    answer = signer.seal_subject(transaction_subject(ALICE) | change)
    assert answer.refusal == (400, code)
    assert cause in answer.cause


def test_counts_each_route(signer):
    signer.seal_subject(endorsement_subject(PEER))
    assert signer.metrics()['requests_total{route="/v1/seal-endorsement",outcome="ok"}'] >= 1


def test_in_dev_a_named_key_seals_for_anyone_until_it_is_enrolled(serve):
    signer = dev_signer(serve)
    key = signer.create_key("any", "none")
    for subject in (transaction_subject(ALICE), endorsement_subject(PEER)):
        verify(signer.seal_subject(subject, "any"), subject, key)
        assert sealer(signer, subject) == "no_key_for_identity"

"""A key on several channels, and its issuer's expiry, on a signer that has no peer."""

import base64
import uuid

import pytest

from support.msp import credential
from support.service import Services
from support.signer import Keystore, b64, enrolment, origin, proposal, public_der, revocation
from support.wire import field

ALICE, BOB = credential("alice"), credential("bob")
GENESIS = {"north": b"n" * 32, "south": b"s" * 32}
PAST, FUTURE = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"


@pytest.fixture(scope="module")
def signer(selvage, tmp_path_factory):
    with Services() as serve:
        yield Keystore(selvage, tmp_path_factory.mktemp("signer")).start(serve)


@pytest.fixture
def name():
    return uuid.uuid4().hex


def enrol(signer, name, key, channel, user=ALICE, named=True, **more):
    record = enrolment(key, user, genesis=GENESIS[channel], **more)
    return signer.enrol(name, record, **({"channel": channel} if named else {})).data


def sealers(signer, name, user=ALICE):
    return [signer.sealer(name, proposal(user, channel=channel)) for channel in GENESIS]


def test_each_channel_has_its_own_identity_and_expiry(signer, name):
    key = signer.create_key(name)
    enrol(signer, name, key, "north")
    enrol(signer, name, key, "south", BOB)
    assert sealers(signer, name) == [1, "wrong_identity"]
    assert sealers(signer, name, BOB) == ["wrong_identity", 1]
    enrol(signer, name, key, "south", days=-1)
    assert sealers(signer, name) == [1, "enrolment_expired"]


def test_a_rotation_switches_one_channel_at_a_time(signer, name):
    key = signer.create_key(name)
    for channel in GENESIS:
        enrol(signer, name, key, channel)
    successor = signer.rotate(name)
    described = enrol(signer, name, successor, "north")
    assert sealers(signer, name) == [2, 1]
    assert described["sealing_version"] == 2
    assert described["channels"] == [
        {"genesis": GENESIS["north"].hex(), "channel": "north", "sealing_version": 2},
        {"genesis": GENESIS["south"].hex(), "channel": "south", "sealing_version": 1},
    ]
    enrol(signer, name, successor, "south")
    enrol(signer, name, key, "south")
    assert sealers(signer, name) == [2, 2]


def test_without_names_a_rotation_waits_for_every_channel(signer, name):
    key = signer.create_key(name)
    enrol(signer, name, key, "north", named=False)
    enrol(signer, name, key, "south", BOB, named=False)
    assert sealers(signer, name) == sealers(signer, name, BOB) == [1, 1]
    successor = signer.rotate(name)
    enrol(signer, name, successor, "north", named=False)
    assert sealers(signer, name) == [1, 1]
    enrol(signer, name, successor, "south", named=False)
    assert sealers(signer, name) == [2, 2]


def test_a_revocation_from_any_channel_ends_the_version(signer, name):
    enrol(signer, name, signer.create_key(name), "north")
    key_id = signer.key_id(name)
    foreign = revocation(key_id, genesis=GENESIS["south"], msp_id="Org2MSP")
    assert signer.revoke(foreign).refusal == (400, "enrolment_mismatch")
    assert sealers(signer, name) == [1, 1]

    assert signer.revoke(revocation(key_id, genesis=GENESIS["south"])).data == {"name": name}
    assert sealers(signer, name) == ["key_revoked"] * 2
    version = signer.key(name)["keys"]["1"]
    assert version["revoked"]
    assert [
        (on["genesis"], on["revoked"], bool(on["enrolment"])) for on in version["channels"]
    ] == [
        (GENESIS["north"].hex(), False, True),
        (GENESIS["south"].hex(), True, False),
    ]


def test_an_issuer_signs_for_each_of_its_channels_with_the_version_in_use_there(signer, name):
    key = signer.create_key(name, "issuer")
    for channel in GENESIS:
        enrol(signer, name, key, channel, role="issuer")
    enrol(signer, name, signer.rotate(name), "north", role="issuer")

    def draft(genesis, version):
        body = origin(genesis, by=signer.key_id(name, version)) + field(4, public_der(key))
        return field(1, 1) + field(2, 1) + field(3, body + field(5, 3) + field(6, 2**32))

    def issue(*drafts):
        return signer.call("POST", f"/v1/issue/{name}", {"drafts": list(map(b64, drafts))})

    drafts = (draft(GENESIS["north"], 2), draft(GENESIS["south"], 1))
    records = map(base64.b64decode, issue(*drafts).data["records"])
    assert all(map(bytes.startswith, records, drafts))
    for wrong in (draft(GENESIS["north"], 1), draft(GENESIS["south"], 2), draft(bytes(32), 2)):
        assert issue(wrong).refusal == (403, "not_issuable")


def test_a_key_ends_at_the_time_that_it_is_told(signer, name):
    record = enrolment(signer.create_key(name), ALICE)
    signer.enrol(name, record, valid_until=PAST)
    answer = signer.seal(name, proposal(ALICE))
    assert answer.refusal == (403, "enrolment_expired")
    assert answer.cause == f"the issuer of key '{name}' expired, or was revoked, at {PAST}"
    signer.enrol(name, record)
    assert signer.sealer(name, proposal(ALICE)) == "enrolment_expired"

    told = signer.enrol(name, record, valid_until=FUTURE).data["keys"]["1"]["enrolment"]
    assert told["valid_until"] == told["expires"]
    assert signer.sealer(name, proposal(ALICE)) == 1
    for bad in ({"valid_until": "soon"}, {"channel": "c" * 250}):
        assert signer.enrol(name, record, **bad).refusal == (400, "invalid_field")


@pytest.mark.parametrize("told", [{}, {"valid_until": PAST}], ids=["not told", "told"])
def test_a_key_ends_and_is_renewed_with_an_issuer_in_the_same_keystore(signer, name, told):
    issuer = f"issuer-{name}"
    issuer_key = signer.create_key(issuer, "issuer")
    signer.enrol(issuer, enrolment(issuer_key, None, "issuer", days=-1))
    record = enrolment(signer.create_key(name), ALICE, days=9, by=signer.key_id(issuer))
    signer.enrol(name, record, **told)
    assert signer.sealer(name, proposal(ALICE)) == "enrolment_expired"
    signer.enrol(issuer, enrolment(issuer_key, None, "issuer"))
    assert signer.sealer(name, proposal(ALICE)) == 1

    signer.revoke(revocation(signer.key_id(issuer)))
    signer.enrol(name, record, valid_until=PAST)
    assert signer.sealer(name, proposal(ALICE)) == "enrolment_expired"

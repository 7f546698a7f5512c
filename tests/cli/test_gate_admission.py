"""Which envelopes a gate lets through to a scripted orderer."""

import time
from dataclasses import replace

import pytest

from support.gate_stage import REGISTRY, GateStage, stranger
from support.sealed_calls import ROLLED, Identity, SealKey, effects_of, message
from support.sealed_case import effects, namespace
from support.sealed_ledger import record_by
from support.service import Services
from support.verifier.records import CLIENT, ISSUER, REVOCATION
from support.wire import field, one

OK = [200]


def refused(code, status=403):
    return [(status, code)]


@pytest.fixture
def stage(serve, tmp_path):
    with GateStage(serve, tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def running(selvage, tmp_path_factory):
    with Services() as serve, GateStage(serve, tmp_path_factory.mktemp("gate")) as made:
        made.admin = made.client("admin", "Org2MSP")
        made.expired = made.client("expired", expires=int(time.time()) - 5)
        made.revoked = made.client("revoked")
        made.put([made.revocation_of(made.revoked, 1_000_000)])
        yield made.start()


def changed(call, **changes):
    vars(call).update(changes)
    return call


def of_type(stage, kind):
    call = stage.call(stage.alice)
    call.channel_header = field(1, kind) + call.channel_header[2:]
    return call.endorse(*stage.peers).seal()


def long_signature(stage):
    call = stage.sealed()
    call.endorsement_seals[0].signature = bytes(4628)
    return call


def twin_of(identity):
    return replace(identity, serial=2)


def unkeyed(identity):
    return replace(identity, key=None)


FORGERIES = {
    "no seal": ("missing_seal", lambda s: s.call(s.alice).endorse(*s.peers)),
    "no seal, and no write": ("missing_seal", lambda s: s.call(s.alice, effects=b"")),
    "a request seal alone": ("missing_seal", lambda s: s.call(s.alice).seal_request()),
    "no endorsement": ("missing_seal", lambda s: s.call(s.alice).seal()),
    "one endorsement unsealed": (
        "missing_seal",
        lambda s: s.call(s.alice).endorse(s.peers[0], unkeyed(s.peers[1])).seal(),
    ),
    "a chaincode's definition": ("missing_seal", lambda s: s.call(s.forger, "_lifecycle")),
    "a query of the registry": (
        "missing_seal",
        lambda s: s.call(s.forger, REGISTRY, ("head",), effects=b""),
    ),
    "other results": ("bad_signature", lambda s: changed(s.sealed(), effects=effects_of("x"))),
    "a key that is not enrolled": ("unknown_key", lambda s: s.sealed(stranger())),
    "another's key": ("wrong_identity", lambda s: s.sealed(Identity("bob", key=s.alice.key))),
    "a key that is revoked from a far block": ("revoked_key", lambda s: s.sealed(s.revoked)),
    "dated before its key expired": (
        "expired_key",
        lambda s: s.sealed(s.expired, seconds=int(time.time()) - 600),
    ),
    "one endorser twice": (
        "duplicate_signer",
        lambda s: s.call(s.alice).endorse(s.peers[0], twin_of(s.peers[0])).seal(),
    ),
    "a bare claim of roll-up mode": ("pending_seal", lambda s: s.sealed(mode=ROLLED)),
    "an endorser's bare claim": (
        "pending_seal",
        lambda s: s.call(s.alice).endorse(*s.peers, mode=ROLLED).seal(),
    ),
    "old": ("stale_envelope", lambda s: s.sealed(seconds=int(time.time()) - 1000)),
    "from the future": ("stale_envelope", lambda s: s.sealed(seconds=int(time.time()) + 1000)),
    "another channel": ("unknown_channel", lambda s: s.sealed(channel="other")),
    "a deleted revocation": (
        "bad_registry_write",
        lambda s: s.posting(
            s.revocation_of(stranger(), 1),
            effects=effects(namespace(REGISTRY, [message("record/00", 1)])),
        ),
    ),
    "a seal too many": ("invalid_seal", lambda s: changed(s.sealed(), tail=field(1002, b""))),
    "two transaction seals": (
        "invalid_seal",
        lambda s: changed(c := s.sealed(), tail=field(1001, bytes(c.transaction_seal))),
    ),
    "a signature longer than any": ("invalid_seal", long_signature),
    "an update with no seal": ("missing_seal", lambda s: s.update(unkeyed(s.alice))),
    "an update with an unsealed signer": (
        "missing_seal",
        lambda s: s.update(s.alice, unkeyed(s.admin)),
    ),
    "two certificates under one administrator's key": (
        "duplicate_signer",
        lambda s: s.update(s.alice, s.admin, twin_of(s.admin)),
    ),
    "an update by a revoked signer": ("revoked_key", lambda s: s.update(s.alice, s.revoked)),
    "a put of nothing": ("untrusted_record", lambda s: s.posting()),
    "a put of junk": ("untrusted_record", lambda s: s.posting(b"junk")),
    "junk beside a good record": (
        "untrusted_record",
        lambda s: s.posting(s.revocation_of(stranger(), 1), s.junk_revocation()),
    ),
    "a client's enrolment of another": (
        "untrusted_record",
        lambda s: s.posting(s.enrolment_of(stranger(), CLIENT, by=s.alice)),
    ),
    "a roll-up by a key that is not enrolled": (
        "untrusted_record",
        lambda s: s.posting(s.roll_up(stranger(), [s.sealed().transaction_seal])),
    ),
    "a roll-up with another digest": (
        "untrusted_record",
        lambda s: s.posting(s.roll_up(s.alice, [s.sealed().transaction_seal])[:-48] + bytes(48)),
    ),
    "a good record in a padded envelope": (
        "untrusted_record",
        lambda s: s.posting(s.revocation_of(stranger(), 1), effects=field(3, bytes(600_000))),
    ),
    "an inline seal posed as a posted signature": ("old_record", lambda s: posed(s)),
}
MALFORMED = {
    "junk": ("malformed_envelope", lambda s: b"\x0a\x7f"),
    "nothing": ("malformed_envelope", lambda s: b""),
    "an unknown type": ("malformed_envelope", lambda s: of_type(s, 6)),
    "a configuration": ("malformed_envelope", lambda s: of_type(s, 1)),
    "an aliased namespace": ("malformed_envelope", lambda s: s.sealed(chaincode="asset\0")),
    "another proposal's response": (
        "malformed_envelope",
        lambda s: changed(s.call(s.alice), proposal_hash=bytes(32)).endorse(*s.peers).seal(),
    ),
    "a second payload": ("malformed_envelope", lambda s: changed(s.sealed(), tail=field(1, "x"))),
    "a padded signature": (
        "malformed_envelope",
        lambda s: s.sealed().envelope.replace(
            field(2, "not a signature") + b"\xca", field(2, bytes(4628)) + b"\xca"
        ),
    ),
    "field 3": ("unknown_field", lambda s: changed(s.sealed(), tail=field(3, "x"))),
    "field 1003": ("unknown_field", lambda s: changed(s.sealed(), tail=field(1003, "x"))),
    "an update with endorsement seals": (
        "unknown_field",
        lambda s: s.update(s.alice) + field(1002, b""),
    ),
}


def posed(stage):
    seal, genesis = stage.sealed().transaction_seal, bytes.fromhex(stage.trust["genesis"])
    body = message(genesis, "Org1MSP", stage.alice.key.id, seal.digest, 1)
    return stage.posting(message(1, 66, body, seal.signature))


@pytest.mark.parametrize("name", [*FORGERIES, *MALFORMED])
def test_refuses(running, name):
    code, make = (FORGERIES | MALFORMED)[name]
    before = len(running.orderer.envelopes)
    assert running.send(make(running)) == refused(code, 400 if name in MALFORMED else 403)
    assert len(running.orderer.envelopes) == before


def test_forwards_a_sealed_call_and_a_sealed_update_byte_for_byte(running):
    envelopes = [running.sealed().envelope, running.update(running.alice, running.admin)]
    assert running.send(*envelopes) == OK * 2
    assert running.orderer.envelopes[-2:] == envelopes


def test_takes_a_new_organisations_issuer_and_its_first_client_in_one_put(running):
    issuer, client = stranger("issuer", "Org3MSP"), stranger("carol", "Org3MSP")
    records = running.enrolment_of(issuer, ISSUER), running.enrolment_of(client, CLIENT, by=issuer)
    assert running.send(running.posting(*records)) == OK
    assert running.send(running.posting(records[1])) == refused("untrusted_record")


def test_a_key_may_roll_up_until_its_revocation_begins(running):
    rollup = running.roll_up(running.revoked, [running.sealed().transaction_seal])
    assert running.send(running.posting(rollup)) == OK


def test_a_sealed_put_needs_no_trusted_record(running):
    call = running.call(running.alice, REGISTRY, ("put", "junk"), effects=b"")
    assert running.send(call.seal()) == OK


def test_a_rule_holds_before_its_first_block_and_not_after_its_last(stage):
    height = len(stage.blocks)
    stage.trust["rules"] = [
        {"chaincode": "coming", "seals": "transactions", "from_block": 1_000_000},
        {"chaincode": "ending", "seals": "transactions", "to_block": height},
    ]
    stage.start()
    assert stage.send(stage.call(stage.forger, "coming")) == refused("missing_seal")
    assert stage.send(stage.call(stage.forger, "ending")) == refused("missing_seal")
    stage.order(stage.call(stage.forger, "free").envelope)
    assert stage.send(stage.call(stage.forger, "ending"), stage.call(stage.forger, "x")) == OK * 2
    assert stage.send(stage.call(stranger(), "free").seal()) == refused("unknown_key")
    assert "no rule on the whole channel" in stage.gate.service.stderr


def test_a_revocation_holds_from_when_its_block_is_read(stage):
    assert stage.start().send(stage.sealed()) == OK
    stage.order(stage.posting(stage.revocation_of(stage.peers[1], 1_000_000)).envelope)
    assert stage.send(stage.sealed()) == refused("revoked_key")
    assert stage.start().send(stage.sealed()) == refused("revoked_key")


def test_an_issuer_posts_nothing_once_its_revocation_is_known(stage):
    issuer = stage.holder(ISSUER, "issuer")
    enrolment = stage.posting(stage.enrolment_of(stranger(), CLIENT, by=issuer))
    assert stage.start().send(enrolment) == OK
    stage.order(stage.posting(stage.revocation_of(issuer, 1_000_000)).envelope)
    assert stage.send(enrolment) == refused("untrusted_record")


def test_version_1_serves_an_issuer_but_no_key_that_seals(stage):
    stage.trust["rules"] = [{"chaincode": "asset"}]
    issuer, old = stage.holder(ISSUER, "issuer", version=1), stage.client("old", version=1)
    stage.put([stage.revocation_of(stage.alice, 0, by=issuer)])
    stage.start()
    assert stage.send(stage.call(stage.alice).seal_request()) == refused("revoked_key")
    ((status, text),) = stage.caller.broadcast(stage.call(old).seal_request().envelope)
    assert (status, "selvage upgrade-keys" in text) == (403, True)
    stage.order(stage.posting(stage.enrolment_of(old, CLIENT)).envelope)
    assert stage.send(stage.call(old).seal_request()) == OK


def test_a_record_of_a_later_release_passes_and_then_stops_its_organisation(stage):
    later = record_by(stage.roots["Org2MSP"], REVOCATION, SealKey().id, version=9)
    assert stage.start().send(stage.posting(later)) == OK
    stage.order(stage.posting(later).envelope)
    assert stage.send(stage.sealed()) == refused("newer_record")


def test_a_record_may_be_tried_without_end_but_lands_once(stage):
    record, other = (stage.revocation_of(stranger(), 1) for _ in range(2))
    assert stage.start().send(*(stage.posting(record) for _ in range(20))) == OK * 20

    stage.order(endorsed_posting(stage, record).envelope, stage.posting(record).envelope)
    assert stage.send(stage.posting(record)) == refused("old_record")
    assert stage.send(endorsed_posting(stage, record)) == refused("old_record")
    assert stage.start().send(endorsed_posting(stage, record)) == refused("old_record")
    assert stage.send(stage.posting(record, other)) == OK


def test_a_record_that_landed_unendorsed_may_come_once_more_with_endorsements(stage):
    record = stage.revocation_of(stranger(), 1)
    stage.start().order(stage.posting(record).envelope)
    assert stage.send(stage.posting(record)) == refused("old_record")
    again, third = (endorsed_posting(stage, record) for _ in range(2))
    assert stage.send(again, third) == OK + refused("record_under_way", 503)
    stage.order(again.envelope)
    assert stage.send(third) == refused("old_record")


def test_an_old_record_passes_in_a_sealed_envelope(stage):
    record = stage.revocation_of(stranger(), 1)
    stage.start().order(endorsed_posting(stage, record).envelope)
    call = stage.call(stage.alice, REGISTRY, ("put", record), effects=b"")
    assert stage.send(call.endorse(*stage.peers).seal()) == OK


def endorsed_posting(stage, record):
    return stage.posting(record).endorse(replace(stage.peers[0], key=None))


def test_a_forger_can_neither_renew_a_composite_record_nor_use_one_up_in_advance(stage):
    issuer = stage.holder(ISSUER, "issuer", algorithm="ml-dsa-65-ecdsa-p256")
    used, coming = (stage.revocation_of(stranger(), 1, by=issuer) for _ in range(2))
    guessed = message(1, REVOCATION, one(coming, 3), bytes(3380))
    stage.add(stage.posting(used, guessed).envelope)
    classical_half = issuer.key.sign(one(used, 3), b"selvage revocation v1")[3309:]
    renewed = message(1, REVOCATION, one(used, 3), one(used, 4)[:3309] + classical_half)
    assert stage.start().send(stage.posting(renewed)) == refused("old_record")
    assert stage.send(stage.posting(coming)) == OK


def test_a_classical_key_posts_no_roll_up_unless_a_rule_allows_it(stage):
    classical = stage.client("classical", algorithm="ecdsa-p256")
    posting = stage.posting(stage.roll_up(classical, [stage.sealed().transaction_seal]))
    assert stage.start().send(posting) == refused("untrusted_record")
    stage.trust["rules"][0]["algorithms"] = ["ecdsa-p256", "ml-dsa-44"]
    assert stage.start().send(posting) == OK

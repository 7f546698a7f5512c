"""What the proxy seals, what it passes and what it refuses, between scripted nodes."""

import hashlib
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, utils

from support.guard import eventually
from support.made_up_ledger import GENESIS, Member
from support.msp import credential
from support.proxy import BROADCAST, CONFIG_UPDATE, code_in, failure, refusal
from support.proxy_stage import ProxyStage, made_up
from support.scripted_peer import P256_ORDER
from support.signer import Keystore
from support.user import CHANNEL_OPTIONS, Response, transaction_of
from support.verifier import key_id as id_of
from support.wire import field, one

UPDATE = field(1, field(1, "mychannel"))


@pytest.fixture
def stage(selvage, serve, tmp_path):
    with ProxyStage(selvage, serve, tmp_path) as made:
        yield made


def test_adds_one_field_to_the_envelope_and_changes_nothing(stage):
    key_id = stage.enrol()
    user = stage.start()
    envelope = made_up(user) + field(7, "a field of Fabric's future")
    user.send(envelope)
    assert user.broadcast(envelope) == [(200, "")]
    assert stage.sealed_by() == [key_id, key_id]
    for sent in stage.node.envelopes:
        assert sent == envelope + field(1001, one(sent, 1001))
    assert stage.proxy.metric("envelopes_total", channel="mychannel", outcome="sealed") == 2
    assert stage.proxy.metric("seal_seconds_count") == 2
    assert stage.proxy.metric("calls_total", method="Gateway/Submit", status="OK") == 1


def test_refuses_bad_envelopes_by_both_ways_and_sends_none(stage):
    stage.enrol()
    user, admin = stage.start(), stage.proxy.caller("org1", "admin")
    elsewhere = stage.proxy.caller(channel="other")
    good = made_up(user)
    payload = one(good, 1)
    unanswered = transaction_of(user.write("a"), [Response(200, "", b"", b"", b"")])
    malformed = ("INVALID_ARGUMENT", 400, "malformed_request")
    cases = [
        (good + field(1001, "seal"), "INVALID_ARGUMENT", 400, "already_sealed"),
        (good + field(5000, 1), "INVALID_ARGUMENT", 400, "already_sealed"),
        (admin.signed(payload), "PERMISSION_DENIED", 403, "bad_creator_signature"),
        (field(1, payload), "PERMISSION_DENIED", 403, "bad_creator_signature"),
        (made_up(admin), "FAILED_PRECONDITION", 403, "no_key"),
        (made_up(elsewhere), "FAILED_PRECONDITION", 403, "unknown_channel"),
        (b"\xff\xff", *malformed),
        (good + field(1, payload), *malformed),
        (user.signed(unanswered), *malformed),
        (user.signed_as(77, b"anything"), *malformed),
        (made_up(user, writes_to="asset\0"), *malformed),
    ]
    for envelope, status, number, code in cases:
        assert refusal(user.send, envelope) == (status, code)
        ((answered, text),) = user.broadcast(envelope, good)
        assert (answered, code_in(text)) == (number, (code, "no"))
    assert refusal(user.send, b"") == ("INVALID_ARGUMENT", "malformed_request")
    assert stage.node.envelopes == []
    assert stage.proxy.metric("refusals_total", code="already_sealed") == 4


def test_takes_the_signatures_that_fabric_takes(stage):
    key = ed25519.Ed25519PrivateKey.generate()
    stage.users["edward"] = credential("edward", key=key)
    key_ids = [stage.enrol(), stage.enrol("edward")]
    user, edward = stage.start(), stage.proxy.caller()
    edward.creator = field(1, "Org1MSP") + field(2, stage.users["edward"].certificate_pem)
    edward.signed = lambda message: field(1, message) + field(2, key.sign(message))
    for caller in (user, edward, user, edward):
        caller.send(made_up(caller))
    assert stage.sealed_by() == key_ids * 2

    good = made_up(user)
    r, s = utils.decode_dss_signature(one(good, 2))
    high = field(1, one(good, 1)) + field(2, utils.encode_dss_signature(r, P256_ORDER - s))
    swapped = field(1, one(made_up(edward), 1)) + field(2, one(made_up(edward), 2))
    for envelope in (high, swapped):
        assert refusal(user.send, envelope) == ("PERMISSION_DENIED", "bad_creator_signature")


def test_takes_sha3_as_an_msp_may_ask_for_and_no_other_hash(stage):
    key_id = stage.enrol()
    user = stage.start()
    payload = one(made_up(user), 1)

    def signed_with(digest):
        r, s = utils.decode_dss_signature(stage.users["user1"].key.sign(payload, ec.ECDSA(digest)))
        return field(1, payload) + field(2, utils.encode_dss_signature(r, min(s, P256_ORDER - s)))

    user.send(signed_with(hashes.SHA3_256()))
    assert refusal(user.send, signed_with(hashes.SHA384()))[1] == "bad_creator_signature"
    assert stage.sealed_by() == [key_id]


def test_a_second_request_does_not_slip_through_submit(stage):
    key_id = stage.enrol()
    user = stage.start()
    requests = [field(3, made_up(user)) for _ in range(2)]
    twice = user.stream("gateway.Gateway/Submit", requests)
    assert refusal(list, twice) == ("INVALID_ARGUMENT", "malformed_request")
    assert stage.sealed_by() in ([], [key_id])


def test_a_refusal_on_broadcast_waits_for_the_replies_before_it(stage):
    stage.enrol()
    user = stage.start()
    stage.node.flowing.clear()
    with ThreadPoolExecutor() as pool:
        envelopes = (made_up(user), made_up(user), b"junk", made_up(user))
        replies = pool.submit(user.broadcast, *envelopes)
        eventually(lambda: stage.proxy.metric("refusals_total"))
        stage.node.flowing.set()
        assert [status for status, _ in replies.result()] == [200, 200, 400]
    assert [one(each, 1) for each in stage.node.envelopes] == [one(e, 1) for e in envelopes[:2]]


def test_a_refusal_on_broadcast_is_a_status_that_fabric_network_shows(stage, monkeypatch):
    agent = ("grpc.primary_user_agent", "grpc-node-js/1.9.16")
    monkeypatch.setattr("support.user.CHANNEL_OPTIONS", [*CHANNEL_OPTIONS, agent])
    stage.enrol()
    user = stage.start()
    replies = user.stream(BROADCAST, [made_up(user), b"junk"])
    assert one(next(replies), 1) == 200
    assert refusal(next, replies) == ("INVALID_ARGUMENT", "malformed_request")

    stage.signer.service.kill()
    error = failure(user.broadcast, made_up(user))
    assert error.code().name == "ABORTED"
    assert code_in(error.details()) == ("signer_unavailable", "yes")


def test_an_orderers_refusal_passes_and_ends_the_stream(stage):
    stage.enrol()
    user = stage.start()
    stage.node.replies[1] = field(1, 403) + field(2, "not a writer")
    replies = user.broadcast(made_up(user), made_up(user), b"junk")
    assert replies == [(200, ""), (403, "not a writer")]


def test_only_a_put_that_stays_in_the_registry_goes_without_a_seal(stage):
    user = stage.start()
    put = made_up(user, "selvage-registry", "put")
    user.send(put)
    for other in (
        made_up(user, "selvage-registry", "put", writes_to="asset"),
        made_up(user, "selvage-registry", "head"),
        made_up(user, "asset", "put", writes_to="selvage-registry"),
    ):
        assert refusal(user.send, other)[1] == "no_key"
    assert stage.node.envelopes == [put]


def test_a_configuration_update_is_sealed_if_its_creator_has_a_good_key(stage):
    key_id = stage.enrol()
    user, admin = stage.start(), stage.proxy.caller("org1", "admin")
    updates = [each.signed_as(CONFIG_UPDATE, UPDATE) for each in (user, admin)]
    assert user.broadcast(*updates) == [(200, "")] * 2
    stage.signer.stop_key(key_id)
    assert user.broadcast(updates[0]) == [(200, "")]
    assert stage.sealed_by() == [key_id, b"", b""]

    stage.signer.service.stop()
    assert [status for status, _ in user.broadcast(updates[1])] == [503]


def configuration_seal(key, signature_header):
    seal = field(1, 1) + field(2, id_of(key.public_key())) + field(3, 1)
    context = b"selvage configuration seal v1"
    parts = (context, GENESIS, seal, hashlib.sha384(one(UPDATE, 1)).digest(), signature_header)
    framed = b"".join(len(part).to_bytes(4, "big") + part for part in parts)
    return seal + field(5, key.sign(hashlib.sha384(framed).digest(), context))


def test_an_update_that_a_rule_covers_needs_every_seal(stage):
    stage.ledger.trust["rules"] = [{"whole_channel": True, "from_block": 0, "seals": "everything"}]
    key = mldsa.MLDSA44PrivateKey.generate()
    holder = SimpleNamespace(subject=stage.users["admin"].certificate.subject.public_bytes())
    stage.ledger.put([stage.ledger.enrolment(key, holder, version=2)])
    key_id = stage.enrol()
    user, admin = stage.start(), stage.proxy.caller("org1", "admin")
    header = field(1, admin.creator) + field(2, "nonce")
    unsealed = field(1, header) + field(2, "signed")
    sealed = unsealed + field(1001, configuration_seal(key, header))

    def answer(caller, update):
        ((status, text),) = caller.broadcast(caller.signed_as(CONFIG_UPDATE, update))
        return status if status == 200 else code_in(text)[0]

    assert answer(admin, UPDATE) == "no_key"
    assert answer(user, UPDATE + field(2, unsealed)) == "missing_seal"
    assert answer(user, UPDATE + field(2, sealed)) == 200
    assert stage.sealed_by() == [key_id]


def test_sends_nothing_that_the_audit_would_fault(stage):
    stage.rule["algorithms"] = ["ml-dsa-87"]
    stage.ledger.trust["rules"].append({"chaincode": "open", "from_block": 0})
    stage.ledger.trust["rules"].append(stage.rule | {"chaincode": "later", "from_block": 1000})
    key_id, admins = stage.enrol(), stage.enrol("admin", version=1, type="ml-dsa-87")
    user, admin = stage.start(), stage.proxy.caller("org1", "admin")
    assert refusal(user.send, made_up(user)) == ("FAILED_PRECONDITION", "forbidden_algorithm")
    assert "version 1" in failure(admin.send, made_up(admin)).details()
    admin.send(made_up(admin, "open"))
    user.send(made_up(user, "later"))
    assert refusal(user.send, made_up(user, "open", age_s=-2 * 86400))[1] == "expired_key"

    stage.ledger.revoke(key_id, 0)  # and nobody tells the signer
    stage.publish()
    stage.await_view()
    assert refusal(user.send, made_up(user, "open")) == ("FAILED_PRECONDITION", "revoked_key")
    assert stage.sealed_by() == [admins, key_id]


def test_waits_for_an_enrolment_that_its_view_has_yet_to_read(stage):
    user = stage.start()
    stage.registry.withheld = range(1, 2)
    key_id = stage.enrol()
    put = made_up(user, "selvage-registry", "put")
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(stage.send_patiently, user, made_up(user))
        eventually(lambda: "seal-transaction" in stage.signer.service.stderr)
        user.send(put)
        assert stage.node.envelopes == [put]
        stage.registry.withheld = range(0)
        sent.result()
    assert stage.sealed_by() == [b"", key_id]
    assert stage.proxy.metric("envelopes_total", outcome="sealed") == 1


def test_refuses_a_key_that_is_not_on_the_ledger_and_says_when_it_cannot_tell(stage):
    stage.enrol(posted=False)
    user = stage.start()
    envelope = made_up(user)
    assert refusal(stage.send_patiently, user, envelope) == ("FAILED_PRECONDITION", "unknown_key")
    stage.registry.down = True
    eventually(lambda: not stage.proxy.ready())
    assert refusal(user.send, envelope) == ("UNAVAILABLE", "keys_unavailable")
    assert stage.node.envelopes == []


def test_serves_by_the_signers_word_while_it_reads_a_long_ledger(stage):
    registry, filler = stage.registry, Member().call("other")
    for _ in range(100):
        stage.ledger.add(filler)
    stage.rule["from_block"] = 99
    stage.ledger.trust["rules"].append(stage.rule | {"chaincode": "strict"})
    stage.ledger.trust["rules"][1]["algorithms"] = ["ml-dsa-87"]
    stage.ledger.trust["rules"].append(stage.rule | {"chaincode": "all", "seals": "everything"})
    key_id = stage.enrol()
    stage.enrol("admin", version=1)
    registry.withheld = range(1, 1000)
    done = threading.Event()

    def trickle():
        while not done.wait(0.3) and registry.withheld.start < 98:
            registry.withheld = registry.withheld[1:]

    with ThreadPoolExecutor() as pool:
        user, admin = stage.start(informed=False), stage.proxy.caller("org1", "admin")
        pool.submit(trickle)
        try:
            stage.send_patiently(user, made_up(user))
        finally:
            done.set()
    user.send(made_up(user))
    assert refusal(user.send, made_up(user, "strict"))[1] == "forbidden_algorithm"
    assert "version 1" in failure(admin.send, made_up(admin)).details()
    assert refusal(admin.send, made_up(admin))[1] == "unknown_key"
    unsealed = made_up(user, "all", endorser=admin.creator)
    assert refusal(user.send, unsealed) == ("UNAVAILABLE", "keys_unavailable")
    assert stage.proxy.metric("envelopes_total", outcome="sealed_unchecked") == 2

    registry.withheld = range(0)
    stage.await_view()
    assert refusal(admin.send, made_up(admin))[1] == "unknown_key"
    assert refusal(user.send, unsealed)[1] == "endorse_again"
    user.send(made_up(user))
    assert stage.proxy.metric("envelopes_total", outcome="sealed") == 1
    assert stage.sealed_by() == [key_id] * 3


def test_goes_on_with_another_signer_and_sends_nothing_when_all_are_down(stage):
    key_id = stage.enrol()
    first, second = (
        stage.signer,
        stage.keystore.start(stage.serve, "--signing-log", stage.dir / "2"),
    )
    user = stage.start(signers=[stage.entry_for(each) for each in (first, second)])
    user.send(made_up(user))
    first.service.kill()
    user.send(made_up(user))
    assert stage.proxy.ready()
    assert stage.proxy.metric("signer_up", signer=first.service.address) == 0

    second.service.kill()
    assert refusal(user.send, made_up(user)) == ("UNAVAILABLE", "signer_unavailable")
    ((status, text),) = user.broadcast(made_up(user))
    assert (status, code_in(text)) == (503, ("signer_unavailable", "yes"))
    assert not stage.proxy.ready()

    options = (*stage.keystore.options, "--listen", first.service.address)
    stage.serve("signer", *options)
    eventually(stage.proxy.ready)
    user.send(made_up(user))
    assert stage.sealed_by() == [key_id] * 3


def test_passes_over_a_signer_that_hangs_with_many_calls_at_once(stage):
    key_id = stage.enrol()
    first, second = (
        stage.signer,
        stage.keystore.start(stage.serve, "--signing-log", stage.dir / "2"),
    )
    user = stage.start(
        signers=[stage.entry_for(each) for each in (first, second)], signer_timeout="1s"
    )
    first.service.process.send_signal(signal.SIGSTOP)
    stage.callback(first.service.process.send_signal, signal.SIGCONT)
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda _: stage.send_patiently(user, made_up(user)), range(40)))
    assert stage.sealed_by() == [key_id] * 40


def test_signers_may_hold_different_keys_and_one_that_is_down_is_not_taken_for_no_key(
    selvage, stage
):
    other = Keystore(selvage, stage.dir / "other").start(stage.serve)
    key_ids = [stage.enrol(), stage.enrol("admin", signer=other)]
    user = stage.start(signers=[stage.entry_for(each) for each in (stage.signer, other)])
    admin = stage.proxy.caller("org1", "admin")
    for caller in (user, admin):
        caller.send(made_up(caller))
    assert stage.sealed_by() == key_ids
    other.service.stop()
    assert refusal(admin.send, made_up(admin)) == ("UNAVAILABLE", "signer_unavailable")


def test_says_when_the_signer_refuses_its_token(stage):
    stage.enrol()
    stage.signer.token = "not-the-token"
    user = stage.start()
    assert refusal(user.send, made_up(user)) == ("FAILED_PRECONDITION", "signer_refused")


def test_warns_once_of_a_trust_file_of_version_1_and_seals(stage):
    stage.ledger.trust["version"] = 1
    del stage.rule["seals"]
    key_id = stage.enrol(version=1)
    user = stage.start()
    for _ in range(2):
        user.send(made_up(user))
    assert stage.sealed_by() == [key_id] * 2
    assert stage.proxy.service.stderr.count("selvage trust upgrade") == 1

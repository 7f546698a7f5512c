"""What a gate does with the signatures of seals in roll-up mode."""

import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.gate_stage import GateStage, seals_of, stranger, with_signatures
from support.guard import eventually
from support.sealed_calls import ROLLED
from support.wire import every, one

OK = [200]
INVALID = 10


@pytest.fixture
def stage(serve, tmp_path):
    with GateStage(serve, tmp_path) as made:
        yield made


def admit(stage):
    call = stage.sealed(mode=ROLLED)
    assert stage.send(with_signatures(call)) == OK
    return call


def rollups_of(stage, call):
    pairs = zip([stage.alice, *stage.peers], seals_of(call), strict=True)
    return [stage.roll_up(holder, [seal]) for holder, seal in pairs]


def kept(stage):
    return stage.gate.metric("kept_signatures")


def digests_in(post):
    _, *records = every(one(post, 1, 2, 1, 2, 1, 1, 1, 3), 1)
    return [one(record, 3, 4) for record in records]


def await_post(stage):
    """The gate's own envelope, and the digests whose signatures it has."""
    (post,) = eventually(lambda: [e for e in stage.orderer.envelopes if b"OrdererMSP" in e])
    return post, set(digests_in(post))


def audit(selvage, stage):
    report = selvage("audit", "--json", *stage.save()).json()
    return report["findings"], report["transactions"]["verified"]


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_strips_signatures_and_keeps_them_until_their_roll_ups_land(stage, mode):
    call = admit(stage.start(mode=mode))
    assert stage.send(with_signatures(call)) == OK
    assert stage.orderer.envelopes == [call.envelope] * 2
    assert kept(stage) == 3

    first, *others = rollups_of(stage, call)
    stage.order(stage.posting(first).envelope)
    assert kept(stage) == 2
    stage.order(stage.posting(*others).envelope)
    assert kept(stage) == 0


def test_a_roll_up_that_a_gate_takes_for_proof_is_one_for_the_audit(selvage, stage):
    """A key's holder could otherwise post it in an invalid call, and later deny the seal."""
    call = admit(stage.start())
    stage.add(call.envelope)
    stage.add(stage.posting(*rollups_of(stage, call)).envelope, code=INVALID)
    stage.publish()
    assert kept(stage) == 0
    assert audit(selvage, stage) == ([], 1)


def test_keeps_them_despite_roll_ups_that_prove_nothing(selvage, stage):
    stage.trust["gates"] = {"from_block": len(stage.blocks) + 2}
    call = admit(stage.start())
    stage.add(call.envelope)
    stage.add(stage.posting(*rollups_of(stage, call)).envelope, code=INVALID)  # before `gates`
    assert audit(selvage, stage) == ([], 0)
    by_another_key = stage.roll_up(stage.peers[0], [call.transaction_seal])
    other = stage.roll_up(stage.alice, [stage.sealed().transaction_seal])
    stage.order(stage.posting(by_another_key, other[:-48] + call.transaction_seal.digest).envelope)
    assert kept(stage) == 3


def test_keeps_none_whose_roll_up_came_first(stage):
    call = stage.sealed(mode=ROLLED)
    stage.start().order(stage.posting(*rollups_of(stage, call)).envelope)
    assert (stage.send(with_signatures(call)), kept(stage)) == (OK, 0)


def test_posts_at_half_the_deadline_what_it_kept_before_a_crash(selvage, stage):
    stage.trust["rollup_deadline_blocks"] = 6
    call = admit(stage.start())
    stage.gate.service.kill()
    stage.add(call.envelope)
    stage.add(stage.posting(rollups_of(stage, call)[0]).envelope)
    assert kept(stage.start()) == 2
    assert stage.gate.metric("posted_signatures_total") == 0

    stage.order(stage.sealed().envelope)
    post, digests = await_post(stage)
    assert digests == {seal.digest for seal in call.endorsement_seals}
    assert kept(stage) == 2
    stage.add(post, code=INVALID)
    stage.publish()
    assert kept(stage) == 0
    assert audit(selvage, stage) == ([], 2)


def test_posts_on_an_idle_channel_too_and_again_if_the_orderer_refuses(stage):
    stage.orderer.replies[1] = 503
    admit(stage.start(post_after="1s"))
    eventually(lambda: stage.gate.metric("posted_signatures_total") == 3)
    assert len(stage.orderer.envelopes) == 3
    eventually(lambda: stage.gate.metric("overdue_signatures") == 3)


def test_posts_at_once_for_a_key_that_is_about_to_be_revoked(stage):
    call = admit(stage.start())
    stage.order(stage.posting(stage.revocation_of(stage.alice, 1000)).envelope)
    assert await_post(stage)[1] == {call.transaction_seal.digest}


def test_one_that_is_too_late_waits_for_a_successors_roll_up(stage):
    successor = stage.client("alice")
    call = admit(stage.start())
    stage.order(stage.posting(stage.revocation_of(stage.alice, len(stage.blocks))).envelope)
    eventually(lambda: stage.gate.metric("overdue_signatures") == 1)
    assert len(stage.orderer.envelopes) == 1
    proof = stage.roll_up(successor, [call.transaction_seal], predecessor=stage.alice)
    stage.order(stage.posting(proof).envelope)
    assert kept(stage) == 2


def test_refuses_a_bad_signature_and_keeps_nothing(stage):
    call = stage.sealed(mode=ROLLED)
    call.endorsement_seals[1].signature = call.endorsement_seals[0].signature
    assert stage.start().send(with_signatures(call)) == [(403, "bad_signature")]
    assert kept(stage) == 0


def test_observing_strips_what_it_cannot_verify_and_posts_only_what_is_good(stage):
    call = stage.sealed(stranger(), mode=ROLLED)
    good, call.endorsement_seals[0].signature = call.endorsement_seals[0].signature, bytes(2420)
    junk_first = with_signatures(call)
    call.endorsement_seals[0].signature = good
    assert stage.start(mode="observe").send(junk_first, with_signatures(call)) == OK * 2
    assert stage.orderer.envelopes == [call.envelope] * 2
    assert kept(stage) == 4

    stage.trust["rollup_deadline_blocks"] = 1
    assert await_post(stage.start())[1] == {seal.digest for seal in call.endorsement_seals}
    eventually(lambda: kept(stage) == 2)


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_a_full_disk_stops_only_envelopes_with_signatures_to_keep(stage, mode):
    pid = stage.start(mode=mode).gate.service.process.pid
    admit(stage)
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    full = (stage.gate.state / "signatures.db-wal").stat().st_size
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (full, usual[1]))
    call = stage.sealed(mode=ROLLED)
    assert stage.send(with_signatures(call)) == [(503, "state_unavailable")]
    assert call.envelope not in stage.orderer.envelopes
    assert stage.send(stage.sealed()) == OK

    resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
    assert (stage.send(with_signatures(call)), kept(stage)) == (OK, 6)


def test_on_a_full_disk_it_posts_each_signature_once_and_none_that_is_proven(stage):
    stage.trust["rollup_deadline_blocks"] = 4
    proven, *calls = (
        stage.sealed(mode=ROLLED) for _ in range(36)
    )  # more than a batch has room for
    assert stage.start().send(*map(with_signatures, [proven, *calls])) == OK * 36
    pid = stage.gate.service.process.pid
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    full = (stage.gate.state / "signatures.db-wal").stat().st_size
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (full, usual[1]))
    stage.order(stage.posting(*rollups_of(stage, proven)).envelope)
    stage.order(stage.sealed().envelope)

    eventually(lambda: stage.gate.metric("posted_signatures_total") >= 105)
    posted = [digest for post in stage.orderer.envelopes[36:] for digest in digests_in(post)]
    assert sorted(posted) == sorted(seal.digest for call in calls for seal in seals_of(call))
    assert kept(stage) == 108


def test_streams_at_once_lose_no_signature_and_keep_their_own_order(stage):
    stage.start()
    streams = [[stage.sealed(mode=ROLLED) for _ in range(5)] for _ in range(8)]
    with ThreadPoolExecutor(len(streams)) as pool:
        replies = pool.map(lambda calls: stage.send(*map(with_signatures, calls)), streams)
        assert list(replies) == [OK * 5] * 8
    for calls in streams:
        envelopes = [call.envelope for call in calls]
        assert [each for each in stage.orderer.envelopes if each in envelopes] == envelopes
    assert kept(stage) == 120


def test_keeps_a_verified_signature_while_its_root_is_missing_from_the_trust_file(stage):
    call = admit(stage.start())
    stage.trust["roots"] = [root for root in stage.trust["roots"] if root["msp_id"] != "Org2MSP"]
    stage.trust["rollup_deadline_blocks"] = 1
    assert await_post(stage.start())[1] == {seal.digest for seal in seals_of(call)[:2]}
    eventually(lambda: stage.gate.metric("overdue_signatures") == 3)


def test_still_counts_what_it_keeps_for_a_channel_that_has_left_its_configuration(stage):
    call, genesis = admit(stage.start()), stage.trust["genesis"]
    stage.trust["genesis"] = "ab" * 32
    gate = stage.start(informed=False).gate
    assert (kept(stage), gate.metric("overdue_signatures", channel="")) == (3, 3)
    assert "cannot post 3 kept signatures" in gate.service.stderr

    stage.trust |= {"genesis": genesis, "rollup_deadline_blocks": 1}
    assert await_post(stage.start())[1] == {seal.digest for seal in seals_of(call)}
    assert 'channel=""' not in gate.get("/metrics")

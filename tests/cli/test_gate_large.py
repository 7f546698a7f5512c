"""Envelopes that a gate judges on its worker's thread."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.gate_stage import GateStage, stranger, with_signatures
from support.guard import eventually
from support.proxy import BROADCAST
from support.sealed_calls import ROLLED, effects_of

OK = [200]
LARGE = effects_of(value="x" * (300 << 10))


@pytest.fixture
def stage(serve, tmp_path):
    with GateStage(serve, tmp_path) as made:
        yield made


def costly_put(stage):
    """It takes a thousand signatures to find the junk at its end."""
    return stage.posting(*[stage.revocation_of(stranger(), 1)] * 999, stage.junk_revocation())


def cpu_ns(pid):
    """What each thread has used, by its id."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return {int(task.name): int((task / "schedstat").read_text().split()[0]) for task in tasks}


def test_the_thread_that_serves_every_caller_does_not_check_one(stage):
    pid = stage.start().gate.service.process.pid
    before = cpu_ns(pid)
    assert stage.send(costly_put(stage)) == [(403, "untrusted_record")]
    used = {thread: ns - before.get(thread, 0) for thread, ns in cpu_ns(pid).items()}
    assert max(used, key=used.get) != pid


def test_it_gets_the_verdict_of_a_small_one_and_keeps_its_turn(stage):
    calls = [stage.sealed(effects=LARGE), stage.sealed(), stage.sealed(mode=ROLLED, effects=LARGE)]
    assert stage.start().send(*calls[:2], with_signatures(calls[2])) == OK * 3
    assert stage.orderer.envelopes == [call.envelope for call in calls]
    assert stage.gate.metric("kept_signatures") == 3

    assert stage.send(stage.call(stage.forger, effects=LARGE)) == [(403, "missing_seal")]
    assert stage.send(stage.sealed(stranger(), effects=LARGE)) == [(403, "unknown_key")]
    assert stage.send(stage.sealed(effects=LARGE, channel="other")) == [(403, "unknown_channel")]
    assert stage.send(bytes(300 << 10)) == [(400, "malformed_envelope")]
    record = stage.revocation_of(stage.peers[1], 1_000_000)
    stage.order(stage.posting(record).envelope)
    assert stage.send(stage.sealed(effects=LARGE)) == [(403, "revoked_key")]
    assert stage.send(stage.posting(*[record] * 150)) == [(403, "old_record")]


def test_it_waits_for_a_key_that_the_orderer_has(stage):
    stage.start().orderer.frozen = True
    call = stage.sealed(stage.client("bob"), effects=LARGE)
    stage.orderer.have(stage.blocks)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(stage.send, call)
        eventually(lambda: stage.gate.metric("check_seconds_count"))
        stage.orderer.frozen = False
        assert reply.result() == OK


def test_it_is_judged_by_the_trust_file_in_force(stage):
    stage.start().trust["roots"] = [r for r in stage.trust["roots"] if r["msp_id"] != "Org2MSP"]
    stage.save()
    eventually(lambda: stage.send(stage.sealed(effects=LARGE)) == [(403, "unknown_key")])


@pytest.mark.parametrize("ending", ["cancel", "stop"])
def test_its_call_may_end_meanwhile(stage, ending):
    put = costly_put(stage).envelope
    stage.start(mode="observe")
    calls = [stage.caller.stream(BROADCAST, [put]) for _ in range(3)]
    eventually(lambda: stage.orderer.envelopes)
    for call in calls:
        call.cancel()
    if ending == "cancel":
        assert stage.send(large := stage.sealed(effects=LARGE)) == OK
        assert large.envelope in stage.orderer.envelopes
    assert stage.gate.service.stop() == 0

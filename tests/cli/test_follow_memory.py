"""With a state file, a following audit's memory does not grow with the ledger."""

from soak.gauge import Gauge
from soak.judge import KIB
from support.follower import Follower
from support.guard import eventually
from support.made_up_ledger import MadeUpLedger, Member
from support.msp import credential, write_msp
from support.paths import OPTIMISED, SELVAGE_BIN
from support.program import Program
from support.scripted_deliver import ScriptedDeliver

# On the heap each of the audit's tables would pass this alone, and so would a burst of blocks.
MOST_GROWTH_BYTES = 1000 * KIB


def held_bytes(sample):
    """The heap in use and mapped files, without the pages that malloc keeps for later."""
    return sample.heap_bytes + sample.resident_bytes - sample.anonymous_bytes


def long_ledger(folder):
    """20,000 each of transactions, junk revocations and digests, and then the first id again."""
    ledger, member = MadeUpLedger(folder), Member()
    (key,) = ledger.enrol(member)
    for _ in range(80):
        ledger.add(*(member.call("other") for _ in range(250)))
    for _ in range(50):
        ledger.put([ledger.junk_revocation() for _ in range(400)])
        ledger.put([ledger.rollup(key, 4) for _ in range(100)])
    ledger.add(ledger.blocks[2].envelopes[0])
    return ledger


def test_memory_is_flat_and_a_full_disk_loses_no_id(serve, tmp_path):
    ledger = long_ledger(tmp_path)
    peer = serve.enter_context(ScriptedDeliver())
    profile = tmp_path / "profile.yaml"
    peer.write_profile(profile, write_msp(tmp_path / "msp", credential()))
    options = (*ledger.save()[:2], "--profile", profile, "--state", tmp_path / "state")
    gauge = Gauge(tmp_path, "follower")

    def start():
        return Follower(serve, *options, env=gauge.env, program=OPTIMISED / "selvage")

    def held_by(follower):
        return held_bytes(gauge.measure(follower.service.process.pid))

    def stays_flat_up_to(follower, height):
        peer.have(ledger.blocks[:height])
        follower.await_height(height)
        eventually(lambda: held_by(follower) - at_first < MOST_GROWTH_BYTES)

    peer.have(ledger.blocks[:2])
    follower = start().await_height(2)
    at_first = held_by(follower)
    stays_flat_up_to(follower, len(ledger.blocks) - 1)
    assert follower.service.stop() == 0

    cramped = Program("prlimit", f"--fsize={1500 * KIB}", SELVAGE_BIN)(
        "audit", "--follow", *options
    )
    assert cramped.returncode == 3
    assert "cannot grow a temporary file beside" in cramped.stderr

    resumed = start()
    stays_flat_up_to(resumed, len(ledger.blocks))
    (found,) = resumed.events("finding")
    assert found["kind"] == "duplicate_tx_id"
    assert "in block 2 has the same id" in found["message"]

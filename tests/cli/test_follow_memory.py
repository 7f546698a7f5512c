"""With a state file, a following audit's memory does not grow with the ledger."""

import yaml

from soak.gauge import Gauge
from soak.judge import KIB
from support.follower import Follower
from support.guard import eventually
from support.made_up_ledger import MadeUpLedger, Member
from support.msp import credential, write_msp
from support.paths import OPTIMISED, SELVAGE_BIN
from support.program import Program
from support.scripted_deliver import ScriptedDeliver

BLOCKS, BLOCK_TRANSACTIONS = 200, 250
# Their index has 4,600 KiB, and a burst of their blocks takes as much again.
MOST_GROWTH_BYTES = 1000 * KIB


def held_bytes(sample):
    """The heap in use and mapped files, without the pages that malloc keeps for later."""
    return sample.heap_bytes + sample.resident_bytes - sample.anonymous_bytes


def test_memory_is_flat_and_a_full_disk_loses_no_id(serve, tmp_path):
    ledger, member = MadeUpLedger(tmp_path), Member()
    for _ in range(BLOCKS):
        ledger.add(*(member.call("other") for _ in range(BLOCK_TRANSACTIONS)))
    ledger.add(ledger.blocks[1].envelopes[0])
    peer = serve.enter_context(ScriptedDeliver())
    profile = tmp_path / "profile.yaml"
    msp = write_msp(tmp_path / "msp", credential())
    settings = {"peer": peer.address, "channel": "mychannel", "msp_id": "Org1MSP"}
    profile.write_text(yaml.safe_dump(settings | {"msp_dir": str(msp)}))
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

    cramped = Program("prlimit", f"--fsize={2000 * KIB}", SELVAGE_BIN)(
        "audit", "--follow", *options
    )
    assert cramped.returncode == 3
    assert "cannot grow a temporary file beside" in cramped.stderr

    resumed = start()
    stays_flat_up_to(resumed, len(ledger.blocks))
    (found,) = resumed.events("finding")
    assert found["kind"] == "duplicate_tx_id"
    assert "in block 1 has the same id" in found["message"]

"""The soak, as docs/soak.md describes it. pytest takes this file only when it is named."""

import csv
import os
import signal
import time
from dataclasses import dataclass
from functools import partial

import pytest

from soak import judge
from soak.parts import PEER
from soak.stories import MODES, GateStory, GuardStory
from soak.traffic import Sampler, SteadyLoad, Visitors, fill_row_cache, new_asset
from support.chores import Chores
from support.guard import eventually
from support.network import Network

LENGTH_S = round(60 * float(os.environ.get("SELVAGE_SOAK_MINUTES", "20")))
OUTAGE_S = 5
RESUME_WITHIN_S = 300
LEAST_CALM_S = 8  # after each upset, even when the schedule is behind

# Shares of the length. The services' first life lasts to the end of the second stage.
WARMING, JUDGED, RESTARTING = 0.2, 0.55, 0.25

# What the load may meet while something is down. Any other failure is a fault.
PASSING = {
    "wait.timeout",
    "sign.unavailable",
    "sign.timeout",
    "endorse.unavailable",
    "endorse.timeout",
    "endorse.stale_view",
    "endorse.chaincode_unavailable",
    "commit.unavailable",
    "commit.unknown",
}


@dataclass
class Upset:
    name: str
    began: float
    mended: float  # everything runs again
    resumed: float  # traffic has gone the whole way since


class Soak:
    def __init__(self, serve, story):
        self.story, self.signer, self.follower = story, story.signer, story.follower
        self.consortium = consortium = story.consortium
        consortium.run.timeout = RESUME_WITHIN_S
        fill_row_cache(consortium.api)
        self.parts = (self.signer, *story.relays, self.follower)
        self.visitors = Visitors(story)
        self.chores = Chores()
        self.upsets = []
        self.acknowledged = []
        self.await_traffic()
        longest_s = LENGTH_S + 20 * RESUME_WITHIN_S
        self.loads = [
            SteadyLoad(serve, consortium, *each, longest_s) for each in story.writes.items()
        ]

    def run(self, file):
        self.sampler = Sampler(file, self.parts, self.follower)
        self.started = self._due = time.monotonic()
        with self.chores:
            self.chores.every(1, self.sampler.take)
            self.chores.every(0.5, self.visitors.call)
            self.chores.every(2, self.visitors.write_unsealed)
            self.go_through("warming", WARMING, self.neighbours(0))
            rotation = [("rotation", self.rotate)]
            self.go_through("judged", JUDGED, self.neighbours(1) + rotation + self.neighbours(2))
            self.long_life_s = time.monotonic() - self.started
            self.go_through("restarting", RESTARTING, self.restarts())
            self.ended = time.monotonic()
        for load in self.loads:
            load.finish()

    def neighbours(self, turn):
        """Each turn has another orderer, so one of the three stops the Raft leader."""
        nodes = (PEER, f"orderer{turn}", self.story.chaincode_node)
        return [(node, partial(self.bounce, node)) for node in nodes]

    def restarts(self):
        return [
            (f"{part.name}, {number.name}", partial(part.restart, number))
            for number in (signal.SIGTERM, signal.SIGKILL)
            for part in self.parts
        ]

    def bounce(self, node):
        self.consortium.network.net.ok("stop", node)
        time.sleep(OUTAGE_S)
        self.consortium.network.net.ok("start", node)

    def rotate(self):
        rotated = self.consortium.rotate("--key", "rollup", "--announce", "10s", "--drain", "30s")
        assert (rotated["version"], len(rotated["revoked"])) == (2, 1)

    def go_through(self, stage, share, upsets):
        """Spreads the upsets evenly, with a calm before the first and after the last."""
        pause_s = LENGTH_S * share / (len(upsets) + 1)
        self.rest(stage, pause_s)
        for name, cause in upsets:
            self.sampler.stage = "upset"
            began = time.monotonic()
            cause()
            mended = time.monotonic()
            self.await_traffic()
            self.upsets.append(upset := Upset(name, began, mended, time.monotonic()))
            print(
                f"{began - self.started:5.0f} s  {name:18} took {mended - began:4.1f} s, "
                f"and traffic had gone the whole way {upset.resumed - mended:4.1f} s later"
            )
            self.rest(stage, pause_s)

    def rest(self, stage, pause_s):
        self.sampler.stage = stage
        self._due += pause_s
        until = max(self._due, time.monotonic() + LEAST_CALM_S)
        while time.monotonic() < until:
            self.chores.raise_failures()
            time.sleep(0.5)

    def await_traffic(self):
        """Until a seal of each mode is committed and proven, and the follower is past them."""
        for mode in MODES:
            commit = eventually(partial(self.try_write, mode), RESUME_WITHIN_S)
            self.acknowledged.append(commit["tx_id"])
        eventually(lambda: self.consortium.run("signer", "drain").returncode == 0, RESUME_WITHIN_S)
        commit = eventually(partial(self.try_write, "inline"), RESUME_WITHIN_S)
        self.acknowledged.append(commit["tx_id"])
        eventually(lambda: self.follower.counts()["height"] > commit["block"], RESUME_WITHIN_S)

    def try_write(self, mode):
        words = ("submit", "--json", "--timeout", "45s", *self.story.writes[mode])
        words += (*new_asset(), "linen")
        answer = self.consortium.run(*words).json()
        if not answer["ok"]:
            time.sleep(0.5)
        return answer["ok"] and answer

    def audit(self):
        """The report and the list of Org1's block files, once the follower has the same blocks."""
        self.await_traffic()
        listing = self.consortium.dir / "audit.csv"
        given = ("--trust", self.consortium.trust, "--checkpoint", self.follower.checkpoint)

        def at_one_height():
            height = self.follower.counts()["height"]
            if self.follower.operations.metric("checkpoint_height") != height:
                return None
            words = ("audit", "--json", *given, "--list", listing, self.consortium.network.ledger)
            report = self.consortium.run(*words, timeout=600).json()
            return report["height"] == height and report

        report = eventually(at_one_height, RESUME_WITHIN_S)
        with listing.open() as rows:
            return report, list(csv.DictReader(rows))


def print_figures(soak, report):
    transactions = soak.sampler.transactions
    print(
        f"\n{soak.ended - soak.started:.0f} s, of which the first life had {soak.long_life_s:.0f}"
    )
    print(f"judged: {len(transactions)} samples; transactions:", judge.levels(transactions))
    for part in soak.parts:
        samples = soak.sampler.judged[part.name]
        whole, usual = judge.memory_growth(samples) // judge.KIB, judge.usual_heap_step(samples)
        print(f"{part.name}: grew by {whole} KiB; usual step {usual} bytes")
        print("  heap in use, KiB:", [floor // judge.KIB for floor in judge.heap_floors(samples)])
        for name in ("resident_bytes", "anonymous_bytes"):
            print(f"  {name}, KiB:", judge.levels([getattr(s, name) // judge.KIB for s in samples]))
        print("  its own descriptors:", judge.own_descriptors(samples, part.callers))
        print("  threads:", judge.levels([sample.threads for sample in samples]))
    for load in soak.loads:
        print(f"load, {load.mode}:", dict(load.outcomes))
    print("visitors:", dict(soak.visitors.done))
    print(f"audit: {report['height']} blocks,", report["transactions"])


def check_traffic(soak):
    calm_until = [upset.began for upset in soak.upsets[1:]] + [soak.ended]
    for load in soak.loads:
        assert set(load.outcomes) - PASSING - {*soak.story.during_upsets} == {"valid"}, (
            load.outcomes
        )
        for outcome in soak.story.during_upsets:
            for when in load.times_of(outcome):
                assert any(u.began - 5 <= when <= u.resumed for u in soak.upsets), outcome
        for upset, until in zip(soak.upsets, calm_until, strict=True):
            assert load.commits(upset.mended, until), f"no {load.mode} commit after {upset.name}"
    assert soak.visitors.done["unsealed writes refused"] > 0


def check_audit(soak, report, rows):
    counts = report["transactions"]
    assert (report["ok"], report["findings"], counts["pending"]) == (True, [], 0), report
    (checkpoint,) = report["checkpoints"]
    assert (checkpoint["holds"], checkpoint["tip_hash"]) == (True, report["tip_hash"])

    verified = {row["tx_id"].lstrip("'"): row["mode"] for row in rows if row["class"] == "verified"}
    assert set(soak.acknowledged) <= set(verified)
    for load in soak.loads:
        assert {verified.get(tx_id) for tx_id in load.commits()} == {load.mode}

    followed = soak.follower.counts()
    assert followed.pop("height") == report["height"]
    assert followed == {name: counts[name] for name in followed}
    assert sum(followed.values()) == counts["total"]
    assert soak.follower.operations.metric("findings") == 0


def check_signing_log(soak, report):
    """One chain through the signer's three lives, with a line for each seal at least."""
    log = soak.consortium.run.ok("signer", "check-log", "--json", soak.signer.signing_log).json()
    assert log["signatures"] >= report["transactions"]["verified"], log


@pytest.mark.parametrize("story", [GuardStory, GateStory], ids=["guard", "gate"])
def test_soak(selvage, serve, tmp_path, story):
    print(f"\nsamples and logs go to {tmp_path}")
    network = serve.enter_context(Network(tmp_path / "network"))
    network.up("--leveldb", "--batch-timeout", "1s")
    soak = Soak(serve, story(selvage, serve, network, tmp_path))
    try:
        with (tmp_path / "samples.csv").open("w", buffering=1) as file:
            soak.run(file)
        report, rows = soak.audit()
    finally:
        for part in soak.parts:
            part.keep_log()
    print_figures(soak, report)

    check_audit(soak, report, rows)
    check_traffic(soak)
    check_signing_log(soak, report)
    leaks = {
        part.name: judge.leaks(soak.sampler.judged[part.name], part.callers) for part in soak.parts
    }
    assert not any(leaks.values()), leaks
    for part in soak.parts:
        part.stop()

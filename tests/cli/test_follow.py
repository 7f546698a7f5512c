"""`audit --follow`, on the ledgers that Fabric wrote in tests/recorded, released block by block."""

import json
import re
import shutil
import signal
import sqlite3
from contextlib import closing
from copy import deepcopy
from pathlib import Path

import pytest
import yaml

from support.block_files import VALIDATION_CODES, read_blocks, write_mended
from support.consortium import finding, findings
from support.follower import Follower
from support.guard import eventually
from support.msp import credential, write_msp
from support.paths import RECORDED
from support.ports import free_port
from support.scripted_deliver import FORBIDDEN, ScriptedDeliver

BLOCKS = list(read_blocks(RECORDED / "ledger"))
COMMITS = json.loads((RECORDED / "commits.json").read_text())
ROLLED = list(read_blocks(RECORDED / "rollups/ledger"))
ROLLED_COMMITS = json.loads((RECORDED / "rollups/commits.json").read_text())
UNSEALED = finding("missing_seal", COMMITS["unsealed"])
REVOKED = finding("revoked_key", COMMITS["revoked"])
CLASSES = ("verified", "pending", "unsealed", "classical", "rejected", "unchecked", "invalid")


class Stage:
    def __init__(self, selvage, serve, peer, folder):
        self.selvage, self.serve, self.peer, self.dir = selvage, serve, peer, folder
        self.trust, self.state = folder / "trust.yaml", folder / "state"
        self.profile = folder / "profile.yaml"
        self.msp = write_msp(folder / "msp", credential())
        self.set_profile()
        self.set_trust(RECORDED)

    def set_profile(self, **changes):
        self.peer.write_profile(self.profile, self.msp, **changes)

    def set_trust(self, recording, **changes):
        trust = yaml.safe_load((recording / "trust.yaml").read_text())
        self.trust.write_text(yaml.safe_dump(trust | changes))

    def add_witness(self):
        root, key = self.dir / "root.key", self.dir / "witness.key"
        self.selvage.ok("root", "create", "--out", root)
        pin = {"msp_id": "Auditor", "public_key": root.with_suffix(".pub").read_text()}
        self.set_trust(self.dir, roots=[*yaml.safe_load(self.trust.read_text())["roots"], pin])
        self.selvage.ok(
            "witness", "create", "--trust", self.trust, "--authority", root, "--out", key
        )
        return key

    @property
    def options(self):
        return ("--trust", self.trust, "--profile", self.profile, "--state", self.state)

    def follow(self, blocks, *options):
        self.peer.have(blocks)
        return Follower(self.serve, *self.options, *options).await_height(len(blocks))

    def refusal(self, *options):
        result = self.selvage("audit", "--follow", "--json", *self.options, *options)
        return result.returncode, json.loads(result.stdout.splitlines()[-1])["error"]["message"]

    def audit(self, blocks, *options):
        ledger = write_mended(blocks, self.dir / "blockfile_000000")
        return self.selvage("audit", "--json", "--trust", self.trust, *options, ledger).json()


@pytest.fixture
def stage(selvage, serve, tmp_path):
    with ScriptedDeliver() as peer:
        yield Stage(selvage, serve, peer, tmp_path)


def classes(follower):
    return {name: follower.metric("transactions", **{"class": name}) for name in CLASSES}


def counted(report):
    return {name: report["transactions"][name] for name in CLASSES}


@pytest.mark.parametrize("has_state", [True, False])
def test_audits_again_when_the_trust_file_changes(stage, has_state):
    stage.peer.have(BLOCKS)
    options = stage.options if has_state else stage.options[:-2]
    follower = Follower(stage.serve, *options, "--classical").await_height(len(BLOCKS))
    for turn, changes in enumerate(({"rules": []}, {}), 2):
        stage.set_trust(RECORDED, **changes)
        follower.await_event("caught_up", turn)
        report = stage.audit(BLOCKS)
        assert follower.has_in_force(stage.trust)
        assert classes(follower) == counted(report)
        assert follower.metric("findings") == len(report["findings"])
        assert follower.metric("findings_by_kind", kind="missing_seal") == (not changes)
    assert follower.service.stop() == 1


def test_reports_each_finding_with_its_block(stage):
    follower = stage.follow(BLOCKS[:1])
    for height in range(2, len(BLOCKS) + 1):
        stage.peer.have(BLOCKS[:height])
        follower.await_height(height)
        due = [found for found in (UNSEALED, REVOKED) if found[0] < height]
        assert findings(follower.report()) == due
    assert classes(follower) == counted(stage.audit(BLOCKS))
    assert follower.metric("findings") == 2
    assert follower.metric("findings_by_kind", kind="revoked_key") == 1
    assert follower.service.stop(signal.SIGINT) == 1


@pytest.mark.parametrize(
    ("recording", "blocks"),
    [(RECORDED, BLOCKS), (RECORDED / "rollups", ROLLED)],
    ids=["inline", "rollup"],
)
def test_killed_after_every_block_it_ends_where_one_audit_does(stage, recording, blocks):
    stage.set_trust(recording)
    reported = []
    for height in range(4, len(blocks) + 1):
        stage.peer.sent.clear()
        follower = stage.follow(blocks[:height], "--classical")
        report = stage.audit(blocks[:height], "--classical")
        reported += findings(follower.report())
        assert sorted(reported) == findings(report)
        assert follower.metric("findings") == report["finding_count"]
        assert classes(follower) == counted(report)
        assert min(stage.peer.sent) == (0 if height == 4 else height - 2)
        follower.service.kill()


def test_a_seal_becomes_overdue_while_it_watches(stage):
    stage.set_trust(RECORDED / "rollups", rollup_deadline_blocks=1)
    first = ROLLED_COMMITS["first"]
    follower = stage.follow(ROLLED[: first["block"] + 2])
    assert findings(follower.report()) == []
    stage.peer.have(ROLLED[: first["block"] + 3])
    follower.await_height(first["block"] + 3)
    assert findings(follower.report()) == [finding("overdue_seal", first)]


def test_its_start_finds_no_seal_overdue_that_was_proven_later(stage):
    stage.set_trust(RECORDED / "rollups", rollup_deadline_blocks=1)
    follower = stage.follow(ROLLED)
    assert follower.await_event("caught_up")["finding_count"] == 0
    assert [notice["kind"] for notice in follower.events("notice")] == ["pending_seal"]
    assert (follower.service.stop(), stage.audit(ROLLED)["ok"]) == (1, False)
    assert "the audit leaves 1 seal pending" in follower.service.stderr


def test_checks_the_hash_chain_alone_without_a_trust_file(stage, selvage):
    options = ("--profile", stage.profile, "--state", stage.state)
    for height in (9, len(BLOCKS)):
        stage.peer.have(BLOCKS[:height])
        follower = Follower(stage.serve, *options).await_height(height)
        counts = classes(follower)
        assert follower.service.stop() == 0
    assert counts == counted(selvage.ok("audit", "--json", RECORDED / "ledger").json())


def test_prints_text_without_json(stage, selvage):
    stage.peer.have(BLOCKS)
    service = stage.serve.other(*selvage.prefix, "audit", "--follow", *stage.options)
    service.wait_for(r"^caught up +at block 12: 2 verified, 0 pending, 2 findings$")
    assert f"missing_seal in block 10, transaction {UNSEALED[2]}" in service.stdout


def test_a_changed_trust_file_starts_it_again_from_block_0(stage):
    assert stage.follow(BLOCKS).service.stop() == 1
    stage.set_trust(RECORDED, rules=[{"chaincode": "asset", "from_block": 11}])
    follower = stage.follow(BLOCKS)
    assert "auditing again from block 0" in follower.service.stderr
    assert findings(follower.report()) == [REVOKED]
    assert follower.metric("findings") == 1


def test_a_trust_file_that_comes_back_has_its_findings_reported_anew(stage):
    for changes, due in (({}, [UNSEALED, REVOKED]), ({"rules": []}, [REVOKED])) * 2:
        stage.set_trust(RECORDED, **changes)
        follower = stage.follow(BLOCKS)
        assert (findings(follower.report()), follower.metric("findings")) == (due, len(due))
        follower.service.stop()


def rewritten(blocks):
    copy = deepcopy(blocks)
    copy[8].envelopes[0] = copy[8].envelopes[0].replace(b"buyer", b"thief")
    return copy


class TestThePeer:
    def test_may_go_away_and_come_back(self, stage):
        follower = stage.follow(BLOCKS[:9])
        stage.peer.refusal = FORBIDDEN
        stage.peer.hang_up()
        follower.service.wait_for("the peer refuses this identity; trying again")
        assert (follower.ready(), follower.metric("following")) == (False, 0)
        stage.peer.have(BLOCKS)
        stage.peer.refusal = None
        assert follower.await_event("caught_up", 2)["height"] == len(BLOCKS)
        assert findings(follower.report()) == [UNSEALED, REVOKED]

    def test_that_hangs_is_told_from_an_idle_channel(self, stage):
        follower = stage.follow(BLOCKS[:9], "--timeout", "1s")
        stage.peer.frozen = True
        follower.service.wait_for("sent nothing within 1000 ms; trying again")
        assert not follower.ready()
        stage.peer.have(BLOCKS)
        stage.peer.frozen = False
        assert findings(follower.await_height(len(BLOCKS)).report()) == [UNSEALED, REVOKED]

    def test_that_strips_the_codes_of_a_block_is_reported_at_once(self, stage):
        stripped = deepcopy(BLOCKS[:11])
        stripped[10].metadata[VALIDATION_CODES] = b""
        follower = stage.follow(stripped[:10])
        assert follower.metric("partial") == 0
        for _ in range(2):  # as it comes, and then from the state
            stage.peer.have(stripped)
            follower.await_height(11)
            kinds = [notice["kind"] for notice in follower.events("notice")]
            assert (kinds.count("no_validation_codes"), follower.metric("partial")) == (1, 1)
            assert follower.service.stop() == 3
            follower = stage.follow(stripped)

    def test_that_streams_another_history_than_it_showed_is_found_out(self, stage):
        stage.follow(BLOCKS[:10]).service.stop()
        stage.set_trust(RECORDED, rules=[])
        stage.peer.streamed = rewritten(BLOCKS[:10])
        assert (9, "rewritten_history", None) in findings(stage.follow(BLOCKS[:10]).report())

    def test_that_was_found_out_stays_so_under_the_next_trust_file(self, stage):
        stage.follow(BLOCKS[:10]).service.stop()
        stage.set_trust(RECORDED, rules=[])
        stage.peer.streamed = rewritten(BLOCKS[:10])
        stage.follow(BLOCKS[:10]).service.stop()
        stage.set_trust(RECORDED)
        stage.peer.streamed = BLOCKS[:10]
        follower = stage.follow(BLOCKS[:10])
        assert "rewritten_history" not in follower.service.stdout
        assert follower.metric("findings_by_kind", kind="rewritten_history") == 1

    def test_is_waited_for_at_the_start(self, stage):
        stage.set_profile(peer=f"127.0.0.1:{free_port()}")
        follower = Follower(stage.serve, *stage.options)
        follower.service.wait_for("trying again")
        assert not follower.ready()
        assert follower.service.stop() == 3

    def test_that_refuses_the_first_request_ends_it(self, stage):
        stage.peer.have(BLOCKS)
        stage.peer.refusal = FORBIDDEN
        code, message = stage.refusal()
        assert (code, message.endswith("the peer refuses this identity")) == (3, True)

    def test_that_has_lost_its_tail_is_named_and_waited_for(self, stage):
        stage.follow(BLOCKS).service.stop()
        stage.peer.have(BLOCKS[:9])
        follower = Follower(stage.serve, *stage.options)
        follower.service.wait_for("the peer has 9 of the 13 blocks that were audited")
        assert not follower.ready()
        stage.peer.have(BLOCKS)
        assert follower.await_event("caught_up")["finding_count"] == 2

    @pytest.mark.parametrize("new_trust_file", [False, True])
    def test_with_a_rewritten_history_ends_it(self, stage, new_trust_file):
        stage.follow(BLOCKS[:10]).service.stop()
        if new_trust_file:
            stage.set_trust(RECORDED, rules=[])
        stage.peer.have(rewritten(BLOCKS[:10]))
        follower = Follower(stage.serve, *stage.options)
        assert follower.service.process.wait(60) == 1
        assert findings(follower.report()) == [(9, "rewritten_history", None)]


class TestCheckpoints:
    def schedule(self, stage):
        out = stage.dir / "checkpoint"
        return out, ("--witness", stage.add_witness(), "--checkpoint-out", out)

    def test_are_written_on_schedule_and_serve_a_receipt_after_a_restart(self, stage, selvage):
        stage.set_trust(RECORDED / "rollups")
        out, schedule = self.schedule(stage)
        follower = stage.follow(ROLLED[:8], *schedule, "--checkpoint-every", "1s")
        assert follower.await_event("checkpoint")["height"] == 8
        stage.peer.have(ROLLED[:10])
        eventually(lambda: follower.metric("checkpoint_height") == 10)
        assert follower.service.stop() == 0

        signed = stage.follow(ROLLED, *schedule).await_event("checkpoint")
        (held,) = stage.audit(ROLLED, "--checkpoint", out)["checkpoints"]
        assert (held["holds"], held["height"], held["root"]) == (True, len(ROLLED), signed["root"])
        given = ("--trust", stage.trust, "--checkpoint", out, "--out", stage.dir / "receipt")
        tx_id = ROLLED_COMMITS["fourth"]["tx_id"]
        selvage.ok("prove", *given, tx_id, RECORDED / "rollups/ledger")

    def test_do_not_replace_one_that_the_history_contradicts(self, stage):
        out, schedule = self.schedule(stage)
        follower = stage.follow(BLOCKS[:10], *schedule)
        follower.await_event("checkpoint")
        follower.service.stop()
        evidence = out.read_bytes()
        stage.state.unlink()
        flipped = deepcopy(BLOCKS[:10])
        flipped[8].metadata[VALIDATION_CODES] = b"\x0b"
        for _ in range(2):  # from the blocks, and then from the state
            follower = stage.follow(flipped, *schedule)
            eventually(lambda f=follower: f.metric("checkpoint_failures_total") == 1)
            assert findings(follower.report()) == [(None, "altered_history", None)]
            assert follower.service.stop() == 1
        assert out.read_bytes() == evidence

    @pytest.mark.parametrize("options", [(), ("--classical",)])
    @pytest.mark.parametrize("start", ["fresh", "running", "resumed"])
    def test_never_cover_a_block_that_no_orderer_signed(self, stage, start, options):
        out, schedule = self.schedule(stage)
        options = (*schedule, "--checkpoint-every", "1s", *options)
        forged = rewritten(BLOCKS[:9])
        follower = stage.follow(forged if start == "fresh" else BLOCKS[:8], *options)
        if start == "running":
            follower.await_event("checkpoint")
            stage.peer.have(forged)
        elif start == "resumed":
            follower.await_event("checkpoint")
            follower.service.stop()
            follower = stage.follow(forged, *options)
        assert (8, "bad_orderer_signature", None) in findings(follower.await_height(9).report())
        for _ in range(2):  # from the blocks, and then from the state
            follower.service.wait_for(r"not sound \(bad_orderer_signature\)")
            assert follower.service.stop() == 1
            follower = stage.follow(forged, *options)
        if start == "fresh":
            assert not out.exists()
        else:
            assert stage.audit(BLOCKS, "--checkpoint", out)["checkpoints"][0]["height"] == 8

    def test_that_cannot_be_written_do_not_stop_the_audit(self, stage):
        witness = ("--witness", stage.add_witness())
        follower = stage.follow(BLOCKS[:9], *witness, "--checkpoint-out", stage.dir / "no/such")
        follower.service.wait_for("cannot write a checkpoint: .*no/such")
        stage.peer.have(BLOCKS)
        assert findings(follower.await_height(len(BLOCKS)).report()) == [UNSEALED, REVOKED]


class TestTheState:
    def test_of_version_1_is_audited_again_and_then_resumed(self, stage):
        shutil.copy(RECORDED / "rollups/trust.yaml", stage.trust)
        shutil.copy(RECORDED / "rollups/audit-state.db", stage.state)
        follower = stage.follow(ROLLED, "--classical")
        assert "an earlier release wrote this state" in follower.service.stderr
        assert classes(follower) == counted(stage.audit(ROLLED))
        assert follower.service.stop() == 1  # its last seal is pending
        again = stage.follow(ROLLED, "--classical")
        assert f"resuming at block {len(ROLLED)}" in again.service.stderr

    def test_of_version_1_still_says_which_transactions_were_valid(self, stage):
        shutil.copy(RECORDED / "rollups/trust.yaml", stage.trust)
        shutil.copy(RECORDED / "rollups/audit-state.db", stage.state)
        flipped = deepcopy(ROLLED[:9])
        flipped[8].metadata[VALIDATION_CODES] = b"\x0b" * len(flipped[8].envelopes)
        assert findings(stage.follow(flipped).report()) == [(8, "altered_history", None)]

    def test_of_version_1_keeps_only_the_findings_that_a_peer_could_hide(self, stage):
        shutil.copy(RECORDED / "rollups/trust.yaml", stage.trust)
        shutil.copy(RECORDED / "rollups/audit-state.db", stage.state)
        kinds = ("malformed_transaction", "header_mismatch", "forged_rollup", "rewritten_history")
        with closing(sqlite3.connect(stage.state)) as state, state:
            insert = "INSERT INTO findings SELECT basis, ?, 1, x'61', x'61', '' FROM place"
            state.executemany(insert, [(kind,) for kind in kinds])
        follower = stage.follow(ROLLED, "--classical")
        assert follower.metric("findings") == 1
        assert follower.metric("findings_by_kind", kind="rewritten_history") == 1

    def test_of_version_2_is_resumed(self, stage):
        shutil.copy(RECORDED / "rollups/trust.yaml", stage.trust)
        shutil.copy(RECORDED / "rollups/audit-state-v2.db", stage.state)
        follower = stage.follow(ROLLED, "--classical")
        assert "resuming at block 9, with 0 earlier findings" in follower.service.stderr
        assert classes(follower) == counted(stage.audit(ROLLED))

    def test_is_resumed_past_a_configuration_that_cannot_be_read(self, stage):
        blocks = deepcopy(BLOCKS[:2])
        blocks[0].envelopes[0] = blocks[0].envelopes[0].replace(b"-----\nMII", b"-----\nAAA")
        stage.peer.have(blocks)
        options = ("--profile", stage.profile, "--state", stage.state, "--classical")
        for reported in (["malformed_configuration"], []):
            follower = Follower(stage.serve, *options)
            assert follower.await_event("caught_up")["finding_count"] == 1
            assert [found["kind"] for found in follower.events("finding")] == reported
            assert follower.service.stop() == 1

    def test_has_its_tables_beside_the_file_that_a_link_names(self, stage):
        disk = stage.dir / "disk"
        disk.mkdir()
        (disk / "state").touch()
        stage.state.symlink_to(disk / "state")
        held = Path(f"/proc/{stage.follow(BLOCKS).service.process.pid}/maps").read_text()
        assert set(re.findall(r" (/.*)/\.selvage-\w+ \(deleted\)", held)) == {str(disk.resolve())}

    def test_serves_one_audit_and_one_channel(self, stage):
        follower = stage.follow(BLOCKS)
        assert stage.refusal() == (3, f"{stage.state}: another audit is writing to it")
        follower.service.stop()
        message = f"{stage.state}: it is of channel 'mychannel', not of 'other'"
        assert stage.refusal("--channel", "other") == (2, message)

    def test_is_never_another_file(self, stage):
        stage.state.write_bytes(stage.trust.read_bytes())
        assert stage.refusal() == (3, f"{stage.state}: file is not a database")
        assert stage.state.read_bytes() == stage.trust.read_bytes()

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (
                "PRAGMA user_version = 3",
                "the file is of version 3, and this Selvage reads up to version 2",
            ),
            ("DELETE FROM blocks WHERE number = 5", "it lacks block 5"),
            ("DELETE FROM blocks WHERE number = 12", "it lacks block 12"),
            (
                "UPDATE blocks SET summary = x'' WHERE number = 3",
                "block 3: a block's hash is damaged",
            ),
            (
                "UPDATE blocks SET summary = (SELECT summary FROM blocks WHERE number = 10)"
                " WHERE number = 11",
                "block 11: a transaction is damaged",
            ),
        ],
    )
    def test_is_refused_when_newer_or_damaged(self, stage, change, message):
        stage.follow(BLOCKS).service.stop()
        with closing(sqlite3.connect(stage.state)) as database, database:
            database.execute(change)
        assert stage.refusal() == (3, f"{stage.state}: {message}")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--follow ledger", "--follow needs --profile"),
        ("--state s ledger", "--state needs --follow"),
        ("--follow --profile p --trust t --witness w", "--witness needs --checkpoint-out"),
        ("--follow --profile p --checkpoint-every 1h", "--checkpoint-every needs --witness"),
        ("--follow --profile p --public k", "--public does not go with --follow"),
    ],
)
def test_options_that_would_do_nothing_are_refused(selvage, words, message):
    result = selvage("audit", *words.split())
    assert (result.returncode, result.stderr.splitlines()[0]) == (2, f"selvage: error: {message}")

"""The signer's journal, on the sandbox: what is posted and when, and what happens in trouble."""

import base64
import hashlib
import re
import resource
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
import yaml

from support.consortium import Consortium
from support.guard import eventually
from support.ports import free_port
from support.signer import KEYS, Signer, b64, proposal
from support.verifier import prefixed
from support.wire import field, one


class Stage:
    """A consortium whose signer is started anew with roll-ups, and the key `alice` in that mode."""

    def __init__(self, consortium, serve):
        self.consortium, self.serve, self.run = consortium, serve, consortium.run
        self.journal = consortium.dir / "signer.db.journal"
        self.command = consortium.signer.command[1:]
        self.profile = consortium.network.profile()
        self.settings = yaml.safe_load(self.profile.read_text())
        self.msp = self.profile.parent / self.settings["msp_dir"]
        (certificate,) = (self.msp / "signcerts").iterdir()
        self.user = SimpleNamespace(certificate_pem=certificate.read_bytes())
        consortium.new_client("alice")
        consortium.signer.stop()

    def start(self, *options, peer=None, trust=None):
        profile = self.profile
        if peer:
            profile = self.consortium.dir / "elsewhere.yaml"
            changes = {"peer": peer, "msp_dir": str(self.msp), "tls_ca": None}
            profile.write_text(
                yaml.safe_dump({k: v for k, v in (self.settings | changes).items() if v})
            )
        rollups = ("--rollup-trust", trust or self.consortium.trust, "--rollup-profile", profile)
        self.service = self.serve(*self.command, *rollups, *options)
        self.run.env["SELVAGE_SIGNER"] = self.service.address
        self.api = Signer(self.service, self.consortium.token)
        self.run.ok("signer", "set-mode", "alice", "rollup")

    def start_without_peer(self, *options):
        self.start(*options, "--rollup-drain-timeout", "50ms", peer=f"127.0.0.1:{free_port()}")

    def other_trust(self, **changes):
        path = self.consortium.dir / "other.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(self.consortium.trust.read_text()) | changes))
        return path

    def seal(self, key="alice", mode=None, **target):
        return self.api.seal(key, proposal(self.user, **target), mode=mode).data

    def digests(self, count, key="alice"):
        return [digest_of(self.seal(key)) for _ in range(count)]

    def metric(self, name):
        return self.api.metrics()[name]

    def await_metric(self, name, least):
        deadline = time.monotonic() + 30
        while self.metric(name) < least:
            assert time.monotonic() < deadline, self.service.stderr
            time.sleep(0.02)

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.journal)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def ledger(self):
        return (self.consortium.network.ledger / "blockfile_000000").read_bytes()

    def landed(self, digests):
        """Whether a record on the ledger has exactly these digests."""
        return field(5, b"".join(digests)) in self.ledger()

    def audit(self):
        trust, ledger = self.consortium.trust, self.consortium.network.ledger
        return self.run("audit", "--json", "--trust", trust, ledger).json()


def digest_of(answer):
    assert answer["mode"] == "rollup"
    sealed = one(base64.b64decode(answer["proposal"]), 2, 1)
    parts = one(sealed, 1, 1), one(sealed, 1, 2), one(sealed, 2, 1)
    return hashlib.sha384(b"".join(map(prefixed, parts))).digest()


def assert_fell_back(stage, reason, **target):
    for _ in range(2):
        answer = stage.seal(**target)
        assert (answer["mode"], answer["fallback"]) == ("inline", reason)
        assert len(one(base64.b64decode(answer["proposal"]), 2, 1, 2, 1, 1002)) == 3309
    assert stage.metric(f'rollup_fallbacks_total{{reason="{reason}"}}') == 2
    assert stage.service.stderr.count(f"falls back to inline seals ({reason})") == 1


@pytest.fixture
def stage(selvage, serve, on_sandbox, tmp_path):
    return Stage(Consortium(selvage, serve, on_sandbox, tmp_path), serve)


def test_posts_by_count_then_on_request_and_at_the_end(stage, key):
    stage.start("--rollup-count", 3)
    digests = stage.digests(4)
    stage.await_metric("rollups_posted_total", 1)
    assert stage.landed(digests[:3])
    assert stage.metric("rollup_backlog_seals") == 1

    block = stage.run.ok("signer", "drain", "alice", "--json").json()["block"]
    assert stage.landed(digests[3:])
    assert block == stage.audit()["height"] - 1

    stage.consortium.write(key, "--seal", "alice")
    assert stage.audit()["transactions"]["pending"] == 1
    assert stage.service.stop() == 0
    report = stage.audit()
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)
    assert stage.sql("SELECT stamp FROM digests UNION SELECT stamp FROM rollups") == []
    assert stage.consortium.signing_log.read_text().count("event=rollup token=- key=alice") == 3
    stage.run.ok("signer", "check-log", stage.consortium.signing_log)


def test_posts_by_time_and_loses_no_digest_of_many_callers(stage):
    stage.start("--rollup-interval", "100ms", "--rollup-count", 64)
    with ThreadPoolExecutor(16) as pool:
        digests = [d for some in pool.map(stage.digests, [20] * 16) for d in some]
    last = stage.digests(1)
    deadline = time.monotonic() + 30
    while stage.metric("rollup_backlog_seals"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    ledger = stage.ledger()
    assert {ledger.count(digest) for digest in digests + last} == {1}
    assert stage.audit()["findings"] == []


def test_after_a_crash_posts_the_very_record_and_the_rest_in_a_new_series(stage):
    stage.start_without_peer("--rollup-count", 2)
    digests = stage.digests(3)
    stage.await_metric("rollup_failures_total", 1)
    stage.service.kill()
    ((record,),) = stage.sql("SELECT record FROM rollups")
    assert one(record, 5) == b"".join(digests[:2])

    stage.start()
    stage.await_metric("rollups_posted_total", 2)
    assert stage.ledger().count(record) == 1
    assert stage.ledger().count(one(record, 3, 4)) == 1
    assert stage.landed(digests[2:])
    assert stage.audit()["findings"] == []


def test_a_full_backlog_falls_back_and_the_stop_says_what_is_left(stage):
    stage.start_without_peer("--rollup-backlog", 2)
    stage.digests(2)
    assert_fell_back(stage, "backlog_full")
    stage.await_metric("rollup_backlog_age_seconds", 1)
    assert stage.service.stop() == 0
    assert "'alice' that stay in the journal until the next start: 2" in stage.service.stderr


def test_falls_back_on_a_channel_that_it_has_no_trust_for(stage):
    stage.start(trust=stage.other_trust(genesis="ab" * 32))
    assert_fell_back(stage, "unknown_channel", channel="another")
    assert_fell_back(stage, "other_genesis")


def test_falls_back_while_the_journal_cannot_grow(stage):
    stage.start()
    digests = stage.digests(10)
    pid, wal = stage.service.process.pid, stage.journal.with_suffix(".journal-wal")
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (wal.stat().st_size, before[1]))
    assert_fell_back(stage, "journal_unavailable")
    resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
    deadline = time.monotonic() + 30
    while (answer := stage.seal())["mode"] == "inline":
        assert time.monotonic() < deadline
        time.sleep(0.1)
    stage.run.ok("signer", "drain")
    assert stage.landed([*digests, digest_of(answer)])


def test_auto_rolls_up_from_the_third_seal_of_a_burst(stage):
    stage.start()
    answers = [stage.seal(mode="auto") for _ in range(4)]
    assert [answer["mode"] for answer in answers] == ["inline", "inline", "rollup", "rollup"]
    assert not any("fallback" in answer for answer in answers)


def test_keeps_the_seals_of_a_version_that_it_is_told_is_revoked_and_goes_on_with_other_keys(stage):
    stage.start()
    stage.consortium.new_client("bob")
    stage.run.ok("signer", "set-mode", "bob", "rollup")
    waiting, posted = stage.digests(2), stage.digests(2, "bob")
    version = stage.api.call("GET", f"{KEYS}/alice").data["keys"]["1"]
    body = one(base64.b64decode(version["enrolment"]["record"]), 3)
    origin = b"".join(field(number, one(body, number)) for number in (1, 2, 3))
    body = origin + field(4, bytes.fromhex(version["key_id"])) + field(5, 1)
    record = field(1, 1) + field(2, 2) + field(3, body) + field(4, b"taken on trust")
    assert stage.api.call("POST", "/v1/revocations", {"record": b64(record)}).status == 200

    stage.run.ok("signer", "drain", "bob")
    assert stage.landed(posted)
    assert stage.service.stop() == 0
    assert waiting[0] not in stage.ledger()
    assert [row[0] for row in stage.sql("SELECT digest FROM digests ORDER BY stamp")] == waiting
    assert "until the next start: 2 (version 1 is revoked" in stage.service.stderr


def assert_reports_loss(stage, count):
    for _ in ("at first", "after a restart"):
        stage.start()
        result = stage.run("signer", "drain", "alice", "--json")
        assert (result.returncode, result.json()["ok"], result.json()["lost"]) == (1, False, count)
        result = stage.run("signer", "drain")
        assert (result.returncode, f"stay unproven: {count}" in result.stderr) == (1, True)
        assert "no seal was waiting" not in result.stdout
        assert stage.metric("rollup_abandoned_seals_total") == count
        assert stage.service.stop() == 0
        assert f"lost, as they were altered in the journal: {count}" in stage.service.stderr
    result = stage.run(*stage.command)
    assert (result.returncode, f"'alice' are lost: {count}" in result.stderr) == (2, True)


def test_signs_no_digest_that_another_program_put_into_the_journal(stage):
    stage.start()
    digests = stage.digests(3)
    stage.service.kill()
    stage.sql("UPDATE digests SET digest = ? WHERE digest = ?", b"x" * 48, digests[1])
    assert_reports_loss(stage, 1)
    assert stage.landed(digests[::2])


def test_posts_no_altered_rollup_and_leaves_no_gap_after_it(stage):
    stage.start_without_peer("--rollup-count", 2)
    digests = stage.digests(4)
    eventually(lambda: len(stage.sql("SELECT stamp FROM rollups")) == 2)
    stage.service.kill()
    stamp, record = stage.sql("SELECT stamp, record FROM rollups ORDER BY stamp")[0]
    altered = record.replace(digests[0], b"x" * 48)
    stage.sql("UPDATE rollups SET record = ? WHERE stamp = ?", altered, stamp)
    assert_reports_loss(stage, 2)
    assert stage.landed(digests[2:])
    assert digests[1] not in stage.ledger()
    assert stage.audit()["findings"] == []


def test_a_channel_in_trouble_holds_up_no_other(stage):
    absent = stage.other_trust(channel="absent", genesis="ab" * 32)
    stage.start("--rollup-trust", absent, "--rollup-count", 1, "--rollup-drain-timeout", "50ms")
    stage.run.ok("signer", "create-key", "bob", "--seal-mode", "rollup")
    alice, bob = (stage.api.call("GET", f"{KEYS}/{n}").data["keys"]["1"] for n in ("alice", "bob"))
    body = one(base64.b64decode(alice["enrolment"]["record"]), 3)
    fields = {number: one(body, number) for number in range(1, 9)}
    fields |= {1: b"\xab" * 32, 4: base64.b64decode(bob["public_key"].split("-----")[2])}
    body = b"".join(field(*item) for item in fields.items())
    stage.api.enrol("bob", field(1, 1) + field(2, 1) + field(3, body) + field(4, b"filler"))
    assert stage.seal("bob", channel="absent")["mode"] == "rollup"
    stage.await_metric("rollup_failures_total", 1)

    digests = stage.digests(1)
    stage.run.ok("signer", "drain", "alice")
    assert stage.landed(digests)
    assert stage.metric("rollup_backlog_seals") == 1


@pytest.mark.slow
def test_a_drain_that_cannot_finish_holds_no_worker_and_says_why(stage):
    stage.start_without_peer("--workers", 1)
    stage.digests(1)
    with socket.create_connection(("127.0.0.1", stage.service.port)) as impatient:
        head = f"POST /v1/drain HTTP/1.1\r\nHost: x\r\nX-Vault-Token: {stage.api.token}\r\n\r\n"
        impatient.sendall(head.encode())
    with ThreadPoolExecutor() as pool:
        drain = pool.submit(stage.api.call, "POST", "/v1/drain/alice")
        stage.await_metric("rollup_failures_total", 3)
        stage.digests(1)
        assert not drain.done()
        assert stage.service.stop() == 0
    assert drain.result().refusal == (503, "not_drained")
    assert re.match(r"seals of key 'alice' still wait \(2\): .*127\.0\.0\.1", drain.result().cause)


def test_does_not_start_without_roll_ups_while_seals_wait(stage):
    stage.start_without_peer()
    stage.digests(1)
    stage.service.stop()
    result = stage.run(*stage.command)
    assert (result.returncode, "seals of key 'alice' wait in" in result.stderr) == (2, True)

    stage.start()
    stage.service.stop()
    assert stage.serve(*stage.command).stop() == 0


def test_a_revocation_from_a_later_block_drains_first(stage):
    stage.start()
    digests = stage.digests(2)
    stage.consortium.revoke("--key", "alice", "--from-block", 10**9)
    assert stage.landed(digests)


def test_refuses_a_journal_that_is_in_use_or_not_its_own(stage):
    stage.start()
    folder = stage.consortium.dir
    words = [*stage.service.command[1:]]
    words[words.index("--signing-log") + 1] = folder / "second.log"
    assert "another signer is writing to it" in stage.run(*words).stderr
    stage.service.stop()
    result = stage.run(*words, "--rollup-journal", folder / "signer.db")
    assert "it is not a Selvage journal" in result.stderr
    stage.sql("PRAGMA user_version = 3")
    assert "is of version 3" in stage.run(*words).stderr

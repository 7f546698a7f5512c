"""SIGKILL and a full disk: nothing that was acknowledged is lost, and nothing is damaged."""

import base64
import contextlib
import hashlib
import http.client
import itertools
import random
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.msp import write_private
from support.paths import SELVAGE_BIN
from support.program import TIMEOUT_S, Program
from support.service import LISTENING
from support.signer import KEYS, Keystore, Signer, b64
from support.small_disk import SizeLimit, Tmpfs

WRITERS = 3


def sign(signer, name, message, **more):
    return signer.call("POST", f"/v1/transit/sign/{name}", {"input": b64(message), **more})


def assert_signs_as(signer, name, version, public_pem):
    signature = sign(signer, name, b"again", key_version=int(version)).data["signature"]
    key = load_pem_public_key(public_pem.encode())
    key.verify(base64.b64decode(signature.split(":")[2]), b"again")


class Acknowledged:
    """What callers were told before the signer died."""

    def __init__(self):
        self.versions = {}
        self.digests = set()
        self.progress = threading.Event()

    def note(self, name, answer):
        for version, described in answer.data["keys"].items():
            public_pem = described["public_key"]
            assert self.versions.setdefault((name, version), public_pem) == public_pem
        self.progress.set()

    def work_until_killed(self, signer, prefix):
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            for name in (f"{prefix}-{i}" for i in itertools.count()):
                self.note(name, signer.call("POST", f"{KEYS}/{name}", {}))
                for _ in range(2):
                    self.note(name, signer.call("POST", f"{KEYS}/{name}/rotate", {}))
                assert sign(signer, name, name.encode()).status == 200
                self.digests.add(hashlib.sha384(name.encode()).hexdigest())


@pytest.mark.parametrize("kills", [2, pytest.param(200, marks=pytest.mark.slow)])
def test_sigkill_loses_no_acknowledged_key_and_no_line(selvage, serve, tmp_path, kills):
    keystore, told, delays = Keystore(selvage, tmp_path), Acknowledged(), random.Random(kills)
    for life in range(kills):
        signer = keystore.start(serve)
        told.progress.clear()
        with ThreadPoolExecutor(WRITERS) as pool:
            work = [
                pool.submit(told.work_until_killed, signer, f"k{life}-{w}") for w in range(WRITERS)
            ]
            busy = told.progress.wait(TIMEOUT_S)
            time.sleep(delays.uniform(0, 0.04))
            signer.service.kill()
        assert (busy, [job.result() for job in work]) == (True, [None] * WRITERS)

    logged = {field[7:] for field in keystore.log.read_text().split() if field[:7] == "digest="}
    assert told.digests <= logged
    signer = keystore.start(serve)
    for (name, version), public_pem in told.versions.items():
        assert_signs_as(signer, name, version, public_pem)
    selvage.ok("signer", "check-log", keystore.log)
    selvage.ok("signer", "backup", tmp_path / "backup", *keystore.options)
    print(f"{kills} kills: {len(told.versions)} key versions, {len(told.digests)} signatures")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_change_of_passphrase_killed_at_any_write_leaves_one_that_opens(selvage, serve, tmp_path):
    keystore, outcomes = Keystore(selvage, tmp_path), set()
    old = ("--passphrase-file", keystore.passphrase)
    new = ("--key-file", write_private(tmp_path / "key", b"ab" * 32))
    for write in itertools.count(1):
        copy = ("--keystore", write_private(tmp_path / f"{write}.db", keystore.path.read_bytes()))
        strace = ("strace", "-e", "pwrite64", "-e", f"inject=pwrite64:signal=KILL:when={write}")
        change = (SELVAGE_BIN, "signer", "change-passphrase", *copy, *old, "--new-key-file", new[1])
        # LeakSanitizer cannot run under a tracer.
        changing = serve.other(*strace, *change, env={"ASAN_OPTIONS": "detect_leaks=0"})
        code = changing.process.wait(TIMEOUT_S)
        if code == 0:
            break
        assert code == -signal.SIGKILL, changing.stderr
        backup = ("signer", "backup", tmp_path / f"{write}.backup", *copy)
        causes = [selvage(*backup, *secret).stderr for secret in (old, new)]
        assert sorted("wrong passphrase" in cause for cause in causes) == [False, True]
        outcomes.add(causes.index(""))
    assert outcomes == {0, 1}


def until_refused(attempt):
    """What already has its room on the disk may still succeed. Gives the count, and the refusal."""
    answers = ((count, attempt(count)) for count in range(100))
    return next((count, answer) for count, answer in answers if answer.status != 200)


@pytest.mark.parametrize("kind", ["ulimit", pytest.param("tmpfs", marks=pytest.mark.slow)])
def test_a_full_disk_gives_errors_and_then_recovers(serve, tmp_path, kind):
    (tmp_path / "disk").mkdir()
    disk = SizeLimit(tmp_path / "disk") if kind == "ulimit" else Tmpfs(serve, tmp_path / "disk")
    key_file = write_private(tmp_path / "key", b"ab" * 32)
    options = ("--keystore", disk.folder / "signer.db", "--key-file", key_file)

    def command(*args):
        return Program(*disk.prefix, SELVAGE_BIN, "signer")(*args)

    token = command("init", *options).stdout.strip()
    service = serve.other(*disk.prefix, SELVAGE_BIN, "signer", *options, "--listen", "127.0.0.1:0")
    service.address = service.wait_for(LISTENING)[1]
    signer = Signer(service, token)
    public_pem = signer.call("POST", f"{KEYS}/k", {}).data["keys"]["1"]["public_key"]
    assert [sign(signer, "k", b"").status for _ in range(8)] == [200] * 8

    with disk.full(service.process.pid):
        created, answer = until_refused(lambda i: signer.call("POST", f"{KEYS}/k{i}", {}))
        assert answer.refusal == (503, "keystore_unavailable")
        assert signer.call("POST", f"{KEYS}/k/rotate", {}).refusal == (503, "keystore_unavailable")
        signed, answer = until_refused(lambda _: sign(signer, "k", b""))
        assert answer.refusal == (503, "log_unavailable")
        assert signer.call("GET", "/readyz").refusal == (503, "not_ready")
        assert signer.metrics()["ready"] == 0
        batch = signer.call("POST", "/v1/transit/sign/k", {"batch_input": [{"input": ""}] * 2})
        assert batch.refusal == (503, "log_unavailable")
        assert signer.call("GET", f"{KEYS}/k").data["latest_version"] == 1
        assert (disk.seen_from_here / "signer.db.log").read_bytes().endswith(b"\n")
        backup = command("backup", disk.folder / "backup", *options)
        assert (backup.returncode, "cannot write" in backup.stderr) == (3, True), backup.stderr
        other_key = write_private(tmp_path / "other", b"cd" * 32)
        change = command("change-passphrase", *options, "--new-key-file", other_key)
        assert (change.returncode, "cannot change" in change.stderr) == (3, True), change.stderr
        left = {path.name for path in disk.seen_from_here.iterdir()}
        assert {name for name in left if not name.startswith("signer.db")} <= {"filler"}

    assert_signs_as(signer, "k", 1, public_pem)
    assert signer.call("POST", f"{KEYS}/k/rotate", {}).data["latest_version"] == 2
    assert signer.call("GET", "/readyz").status == 200
    assert signer.metrics()["ready"] == 1
    assert service.stop() == 0
    held = command("backup", disk.folder / "backup", *options, "--json").json()
    assert (held["keys"], held["versions"]) == (1 + created, 2 + created)
    checked = command("check-log", disk.folder / "signer.db.log", "--json").json()
    assert (checked["signatures"], checked["torn_lines"]) == (8 + signed + 1, 0)

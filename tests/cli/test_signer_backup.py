"""Changing the passphrase, backup and restore, and replicas."""

import contextlib
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.msp import credential, write_private
from support.program import TIMEOUT_S
from support.service import Services
from support.signer import KEYS, Keystore, Signer, enrolment, proposal, public_der

ALICE = credential("alice")
SEAL = {"operations": ["seal"], "keys": ["alice"]}


@pytest.fixture
def keystore(selvage, tmp_path):
    return Keystore(selvage, tmp_path)


@pytest.fixture(scope="module")
def saved(selvage, tmp_path_factory):
    """A stopped keystore with one key, and its backup."""
    keystore = Keystore(selvage, tmp_path_factory.mktemp("saved"))
    with Services() as serve:
        keystore.start(serve).create_key("alice")
    backup = keystore.path.with_name("backup")
    selvage.ok("signer", "backup", backup, *keystore.options)
    return keystore, backup


def at(path, keystore):
    return ("--keystore", path, "--passphrase-file", keystore.passphrase)


def test_a_new_secret_replaces_the_old_one_but_not_in_backups(selvage, serve, keystore, tmp_path):
    signer = keystore.start(serve)
    key = signer.create_key("alice")
    selvage.ok("signer", "backup", tmp_path / "backup", *keystore.options)
    with contextlib.closing(sqlite3.connect(keystore.path)) as database:
        (old_wrapping,) = database.execute("SELECT data_key FROM wrapping").fetchone()
    key_file = write_private(tmp_path / "key", b"ab" * 32)
    selvage.ok("signer", "change-passphrase", *keystore.options, "--new-key-file", key_file)

    assert not any(old_wrapping in path.read_bytes() for path in tmp_path.glob("signer.db*"))
    signer.create_key("bob")
    signer.service.kill()
    assert "wrong passphrase" in selvage(*keystore.command).stderr
    options = ("--keystore", keystore.path, "--key-file", key_file, "--listen", "127.0.0.1:0")
    signer = Signer(serve("signer", *options), keystore.token)
    assert signer.call("GET", KEYS).data["keys"] == ["alice", "bob"]
    signer.enrol("alice", enrolment(key, ALICE))
    assert signer.seal("alice", proposal(ALICE)).status == 200

    restore = ("signer", "restore", tmp_path / "backup", "--keystore", tmp_path / "new.db")
    assert "when the backup was made" in selvage(*restore, "--key-file", key_file).stderr
    selvage.ok(*restore, "--passphrase-file", keystore.passphrase)


def test_a_bad_new_secret_changes_nothing(selvage, saved, tmp_path):
    keystore, _ = saved
    before = keystore.path.read_bytes()
    change = ("signer", "change-passphrase", *keystore.options)
    empty = write_private(tmp_path / "empty", b"\n")
    assert "give either --new-passphrase-file or --new-key-file" in selvage(*change).stderr
    assert "is empty" in selvage(*change, "--new-passphrase-file", empty).stderr
    assert keystore.path.read_bytes() == before


def test_a_backup_amid_writes_restores_to_a_working_replica(selvage, serve, keystore, tmp_path):
    first = keystore.start(serve)
    first.enrol("alice", enrolment(first.create_key("alice"), ALICE))
    token = first.call("POST", "/v1/tokens/shop", SEAL).data["token"]
    begun, done = threading.Event(), threading.Event()

    def keep_rotating():
        while not done.wait(0.002):
            assert first.call("POST", f"{KEYS}/alice/rotate", {}).status == 200
            begun.set()

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(keep_rotating)
        try:
            assert begun.wait(TIMEOUT_S)
            made = selvage("signer", "backup", tmp_path / "backup", *keystore.options, "--json")
        finally:
            done.set()
        writing.result()
    assert (made.json()["keys"], made.json()["tokens"]) == (1, 2)
    copy = at(tmp_path / "copy.db", keystore)
    selvage.ok("signer", "restore", tmp_path / "backup", *copy)
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ["backup", "copy.db"]} == {0o600}

    second = Signer(serve("signer", *copy, "--listen", "127.0.0.1:0"), keystore.token)
    original, restored = (s.call("GET", f"{KEYS}/alice").data["keys"] for s in (first, second))
    assert 1 < len(restored) == made.json()["versions"]
    assert restored.items() <= original.items()
    assert [s.seal("alice", proposal(ALICE), token).status for s in (first, second)] == [200, 200]
    first.call("DELETE", "/v1/tokens/shop")
    assert [s.seal("alice", proposal(ALICE), token).status for s in (first, second)] == [403, 200]


def test_replicas_on_one_file_see_each_change_at_once(serve, keystore, tmp_path):
    first = keystore.start(serve)
    second = keystore.start(serve, "--signing-log", tmp_path / "second.log")
    key = first.create_key("alice")
    assert public_der(second.public_key("alice")) == public_der(key)
    assert first.seal("alice", proposal(ALICE)).refusal == (403, "not_enrolled")
    second.enrol("alice", enrolment(key, ALICE))
    for one, other in [(first, second), (second, first)] * 5:
        token = one.call("POST", "/v1/tokens/shop", SEAL).data["token"]
        assert other.seal("alice", proposal(ALICE), token).status == 200
        one.call("DELETE", "/v1/tokens/shop")
        assert other.seal("alice", proposal(ALICE), token).refusal == (403, "invalid_token")

    with ThreadPoolExecutor(4) as pool:
        rotated = pool.map(
            lambda s: s.call("POST", f"{KEYS}/alice/rotate", {}), [first, second] * 10
        )
    assert sorted(answer.data["latest_version"] for answer in rotated) == list(range(2, 22))
    first.service.kill()
    assert second.seal("alice", proposal(ALICE)).status == 200


def flip(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


@pytest.mark.parametrize(
    ("damage", "code", "cause"),
    [
        (lambda b: flip(b, len(b) - 2000), 1, "damaged or was altered"),
        (lambda b: b[: len(b) // 2], 1, "damaged or cut short"),
        (lambda b: b[:28], 1, "cut short"),
        (lambda b: b[27:], 3, "not a backup"),
        (lambda b: b.replace(b"backup v2", b"backup v3"), 3, "newer Selvage"),
    ],
)
def test_restore_refuses_a_damaged_backup(selvage, saved, tmp_path, damage, code, cause):
    keystore, backup = saved
    options = at(tmp_path / "new.db", keystore)
    result = selvage("signer", "restore", "-", *options, stdin=damage(backup.read_bytes()))
    assert (result.returncode, cause in result.stderr) == (code, True), result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("UPDATE versions SET created_s = 1", "the row for 'alice' in the keystore's versions"),
        ("DELETE FROM versions", "key 'alice' lacks a version"),
        ("CREATE TABLE notes (text)", "a table 'notes'"),
    ],
)
def test_a_damaged_keystore_is_not_passed_off_as_a_backup(selvage, saved, tmp_path, script, cause):
    keystore, _ = saved
    copy = write_private(tmp_path / "copy.db", keystore.path.read_bytes())
    with contextlib.closing(sqlite3.connect(copy)) as database:
        database.executescript(script)
    result = selvage("signer", "backup", tmp_path / "backup", *at(copy, keystore))
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert not (tmp_path / "backup").exists()


def test_neither_overwrites(selvage, saved, tmp_path):
    keystore, backup = saved
    taken = write_private(tmp_path / "taken", b"precious")
    assert "exists" in selvage("signer", "backup", taken, *keystore.options).stderr
    assert "exists" in selvage("signer", "restore", backup, *at(taken, keystore)).stderr
    assert taken.read_bytes() == b"precious"
    taken.rename(f"{taken}-wal")
    stray = selvage("signer", "restore", backup, *at(taken, keystore))
    assert "left from another keystore" in stray.stderr

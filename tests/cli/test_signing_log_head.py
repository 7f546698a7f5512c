"""The signing log's head in the keystore: rotation while stopped, cuts, crashes and replicas."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from support.guard import eventually
from support.signer import Keystore, b64
from support.signing_log import entries, head_of, rechain


@pytest.fixture
def keystore(selvage, tmp_path):
    (tmp_path / "home").mkdir()
    return Keystore(selvage, tmp_path / "home")


@pytest.fixture
def run(keystore, serve):
    """Starts a signer, has it sign, and stops it. Gives what it said."""

    def run(times, *options, on=keystore):
        signer = on.start(serve, *options)
        signer.call("POST", "/v1/transit/keys/plain", {"type": "ml-dsa-65"})
        for _ in range(times):
            assert signer.call("POST", "/v1/transit/sign/plain", {"input": b64(b"x")}).status == 200
        signer.service.stop()
        return signer.service.stderr

    return run


@pytest.fixture
def check(selvage):
    return lambda *words: selvage("signer", "check-log", *words)


def lines_of(log):
    return log.read_text().splitlines(keepends=True)


def query(keystore, sql, *values):
    with closing(sqlite3.connect(keystore.path)) as database, database:
        return database.execute(sql, values).fetchall()


@pytest.fixture
def crashed(keystore, serve, run):
    """A log of five entries, and a keystore as a kill leaves it that knows only of the first."""
    signer = keystore.start(serve)
    (row,) = query(keystore, "SELECT * FROM log_heads")
    signer.service.kill()
    run(3)
    query(keystore, "REPLACE INTO log_heads VALUES (?, ?, ?, ?)", *row)
    assert (row[1][:2], len(entries(keystore.log))) == ("1:", 5)
    return keystore


def test_a_log_renamed_while_stopped_goes_on_in_one_chain(keystore, run, check, tmp_path):
    run(2)
    older = keystore.log.rename(tmp_path / "signer.db.log-20260131")
    unrelated = rechain([f"v1 n={n} event=start" for n in range(1, 9)])
    keystore.log.with_suffix(".log.1").write_text("".join(unrelated))
    assert "goes on after entry 3" in run(1)
    result = check(older, keystore.log, "--json").json()
    assert (result["last"], result["keystore_entry"], result["unvouched_lines"]) == (5, 5, 0)
    assert entries(keystore.log)[0]["event"] == "start"
    assert "those before it are missing" in check(keystore.log).stderr


def test_a_log_rotated_while_stopped_is_checked_before_the_next_start(keystore, run, check):
    run(2)
    older = keystore.log.rename(keystore.log.with_suffix(".log.1"))
    assert check(older, keystore.log, "--json").json()["keystore_entry"] == 3
    older.write_text("".join(lines_of(older)[:-1]))
    result = check(older, keystore.log)
    assert (result.returncode, "was cut" in result.stderr) == (1, True)
    assert "cannot open" in check(older, keystore.log.with_name("mistyped.log")).stderr


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (lambda t: t[:-1], "was cut"),
        (lambda t: rechain([t[0], t[1].replace("admin", "shop"), *t[2:]]), "was rewritten"),
        (lambda t: rechain([*t[:3], "v1 n=4 a=b", "v1 n=5 a=b"]), "was rewritten"),
    ],
    ids=["cut", "rewritten", "rewritten and longer"],
)
def test_tampering_is_found_and_a_restart_does_not_hide_it(keystore, run, check, tamper, cause):
    run(3)
    assert "entry 4 is the keystore's head" in check(keystore.log).stdout
    keystore.log.write_text("".join(tamper(lines_of(keystore.log))))
    for options in (), keystore.options:
        result = check(keystore.log, *options)
        assert (result.returncode, cause in result.stderr) == (1, True)
    assert cause in run(1)
    assert check(keystore.log).returncode == 1


def test_the_secret_shows_a_head_that_was_altered_with_the_log(selvage, keystore, run, check):
    run(2)
    kept = lines_of(keystore.log)[:-1]
    keystore.log.write_text("".join(kept))
    query(keystore, "UPDATE log_heads SET head = ?", head_of(kept[-1]))
    for result in check(keystore.log, *keystore.options), selvage(*keystore.command):
        assert (result.returncode, "damaged or was altered" in result.stderr) == (1, True)
    query(keystore, "DELETE FROM log_heads")
    result = check(keystore.log, *keystore.options)
    assert (result.returncode, "has no head for" in result.stderr) == (3, True)
    assert "a log that was cut short passes" in check(keystore.log).stderr


@pytest.mark.parametrize("rotated", [False, True])
def test_a_log_that_a_crash_left_ahead_goes_on_from_its_end(crashed, run, check, rotated):
    assert check(crashed.log, "--json").json()["keystore_entry"] == 1
    older = [crashed.log.rename(f"{crashed.log}.1")] if rotated else []
    assert "error" not in run(1)
    result = check(*older, crashed.log, "--json").json()
    assert (result["last"], result["signatures"], result["unvouched_lines"]) == (7, 4, 0)


def test_a_crash_and_then_a_move_is_no_alarm_and_hides_no_rewrite(crashed, run, check, tmp_path):
    older = crashed.log.rename(tmp_path / "archived")
    run(1)
    assert [(e["n"], e["event"]) for e in entries(crashed.log)] == [("2", "recover"), ("3", "sign")]
    result = check(older, crashed.log, "--json").json()
    assert (result["last"], result["signatures"], result["unvouched_lines"]) == (3, 4, 4)
    for line in lines_of(older)[2], lines_of(crashed.log)[1]:
        assert check(older, crashed.log, "--head", head_of(line)).returncode == 0

    first, *rest = lines_of(older)
    older.write_text("".join(rechain([first.replace("time=", "time=1"), *rest])))
    result = check(older, crashed.log)
    assert (result.returncode, "entry 1 that is not in this chain" in result.stderr) == (1, True)


def test_replicas_on_one_keystore_each_have_their_head(keystore, run, check, tmp_path):
    second = tmp_path / keystore.log.name
    run(2)
    run(4, "--signing-log", second)
    assert check(keystore.log, "--json").json()["keystore_entry"] == 3
    assert check(second, "--keystore", keystore.path, "--json").json()["keystore_entry"] == 5


def test_the_head_moves_with_the_folder(keystore, run, check, tmp_path):
    run(2)
    moved = keystore.path.parent.rename(tmp_path / "moved")
    assert check(moved / keystore.log.name, "--json").json()["keystore_entry"] == 3


@pytest.mark.parametrize(("in_place", "last"), [(False, 2), (True, 7)])
def test_a_restored_backup_takes_the_log_that_it_finds(
    selvage, keystore, run, check, tmp_path, in_place, last
):
    run(2)
    selvage.ok("signer", "backup", tmp_path / "backup", *keystore.options)
    run(1)
    (tmp_path / "copy").mkdir()
    restored = Keystore(selvage, tmp_path / "copy")
    restored.path.unlink()
    selvage.ok("signer", "restore", tmp_path / "backup", *restored.options)
    if in_place:
        shutil.copy(keystore.log, restored.log)
    assert "error" not in run(1, on=restored)
    result = check(restored.log, "--json").json()
    assert (result["first"], result["keystore_entry"]) == (1, last)


def test_a_running_signer_keeps_its_head_by_itself(keystore, serve, check):
    signer = keystore.start(serve)
    signer.create_key("plain", role=None)
    assert signer.call("POST", "/v1/transit/sign/plain", {"input": b64(b"x")}).status == 200
    eventually(lambda: check(keystore.log, "--json").json()["keystore_entry"] == 2)

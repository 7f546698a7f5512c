"""Enrolments and revocations in recorded keystores, of version 1 and of version 2."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from support.msp import credential
from support.paths import RECORDED
from support.signer import Signer, enrolment, proposal, transaction_subject

SAMPLES = RECORDED / "keystores"
ALICE = credential("alice")
NORTH, SOUTH = b"n" * 32, b"s" * 32
OPTIONS = ("--keystore", "signer.db", "--passphrase-file", "passphrase")


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    return tmp_path


def start(selvage, serve, folder, sample):
    if sample.endswith(".backup"):
        selvage.ok("signer", "restore", sample, *OPTIONS, cwd=folder)
    else:
        shutil.copy(folder / sample, folder / "signer.db")
    service = serve("signer", *OPTIONS, "--listen", "127.0.0.1:0", cwd=folder)
    return Signer(service, (folder / "token").read_text().strip())


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


@pytest.mark.parametrize("sample", ["v1.db", "v1.backup", "v2.db", "v2.backup"])
def test_each_key_keeps_its_standing(selvage, serve, folder, sample):
    signer = start(selvage, serve, folder, sample)
    sealers = {
        "plain": 1,
        "orphan": "enrolment_expired",
        "rotated": 2,
        "moved": 2,
        "revoked": "key_revoked",
        "unused": "key_revoked",
        "new": "not_enrolled",
    }
    assert {name: signer.sealer(name, proposal(ALICE)) for name in sealers} == sealers
    by_identity = signer.seal_subject(transaction_subject(ALICE, NORTH))
    assert by_identity.data["key"] in {"plain", "rotated", "moved", "shared"}

    rows = query(folder / "v1.db", "SELECT name, version, record, revocation FROM enrolments")
    assert len(rows) == 9
    now = query(folder / "signer.db", "SELECT name, version, record, revocation FROM enrolments")
    assert set(rows) <= set(now)
    assert [signer.key("rotated")["keys"][number]["revoked"] for number in "12"] == [True, False]
    assert signer.key("moved")["channels"] == [
        {"genesis": SOUTH.hex(), "channel": None, "sealing_version": 2},
        {"genesis": NORTH.hex(), "channel": None, "sealing_version": 1},
    ]
    selvage.ok("signer", "backup", "again.backup", *OPTIONS, cwd=folder)
    assert (folder / "again.backup").read_bytes().startswith(b"selvage keystore backup v2\n")


@pytest.mark.parametrize("sample", ["v2.db", "v2.backup"])
def test_version_2_keeps_channels_expiries_and_stops(selvage, serve, folder, sample):
    signer = start(selvage, serve, folder, sample)
    channels = ("north", "south")
    sealers = [signer.sealer("shared", proposal(ALICE, channel=name)) for name in channels]
    assert sealers == [2, "enrolment_expired"]
    assert signer.sealer("stopped", proposal(ALICE)) == "key_revoked"
    assert signer.key("stopped")["stopped_versions"] == [1]


def test_an_enrolment_of_version_1_outlives_one_on_a_second_channel(selvage, serve, folder):
    signer = start(selvage, serve, folder, "v1.db")
    signer.enrol("plain", enrolment(signer.rotate("plain"), ALICE, genesis=SOUTH), channel="south")
    channels = ("north", "south")
    assert [signer.sealer("plain", proposal(ALICE, channel=name)) for name in channels] == [1, 2]


def test_a_backup_leaves_version_1_to_the_release_that_runs_on_it(selvage, folder):
    shutil.copy(folder / "v1.db", folder / "signer.db")
    selvage.ok("signer", "backup", "new.backup", *OPTIONS, cwd=folder)
    assert query(folder / "signer.db", "PRAGMA user_version") == [(1,)]
    assert (folder / "new.backup").read_bytes().startswith(b"selvage keystore backup v1\n")


def test_an_altered_row_is_not_upgraded_and_nothing_changes(selvage, folder):
    path = shutil.copy(folder / "v1.db", folder / "signer.db")
    query(path, "UPDATE enrolments SET revocation = x'' WHERE name = 'revoked'")
    before = query(path, "SELECT * FROM enrolments")
    result = selvage("signer", *OPTIONS, "--listen", "127.0.0.1:0", cwd=folder)
    assert "cannot upgrade the keystore signer.db: the row for 'revoked'" in result.stderr
    assert query(path, "PRAGMA user_version") == [(1,)]
    assert query(path, "SELECT * FROM enrolments") == before

"""A keystore, backup, signing log and journal of version 1, which every later Selvage must read."""

import base64
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.msp import credential, write_msp
from support.paths import RECORDED
from support.ports import free_port
from support.signer import KEYS, Signer, b64
from support.wire import one

SAMPLE = RECORDED / "signer"
HELD = json.loads((SAMPLE / "held.json").read_text())


@pytest.mark.parametrize("source", ["keystore", "backup"])
def test_the_sample_still_holds_its_keys_tokens_and_log(selvage, serve, tmp_path, source):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    options = ("--keystore", tmp_path / "signer.db", "--passphrase-file", tmp_path / "passphrase")
    if source == "backup":
        (tmp_path / "signer.db").unlink()
        selvage.ok("signer", "restore", tmp_path / "signer.backup", *options)
    signer = Signer(serve("signer", *options, "--listen", "127.0.0.1:0"), HELD["admin_token"])

    assert signer.call("GET", KEYS).data["keys"] == sorted(HELD["public_keys"])
    for name, pems in HELD["public_keys"].items():
        versions = signer.call("GET", f"{KEYS}/{name}").data["keys"]
        assert {number: key["public_key"] for number, key in versions.items()} == pems
    for name, earlier in HELD["signatures"].items():
        message = {"input": b64(b"sample")}
        fresh = signer.call("POST", f"/v1/transit/sign/{name}", message).data["signature"]
        for signature in (earlier, fresh):
            body = message | {"signature": signature}
            assert signer.call("POST", f"/v1/transit/verify/{name}", body).data["valid"] is True

    allowed, other = (base64.b64decode(HELD[f"{kind}_proposal"]) for kind in ("allowed", "other"))
    assert signer.seal("alice", other, HELD["shop_token"]).refusal == (403, "out_of_scope")
    sealed = base64.b64decode(signer.seal("alice", allowed, HELD["shop_token"]).data["proposal"])
    log = tmp_path / "signer.db.log"
    digest = bytes.fromhex(log.read_text().rpartition("digest=")[2].split()[0])
    alice = load_pem_public_key(HELD["public_keys"]["alice"]["1"].encode())
    alice.verify(one(sealed, 2, 1, 2, 1, 1002), digest, b"selvage seal v1")
    selvage.ok("signer", "check-log", log, "--head", HELD["head"])


def start_without_peer(serve, folder, *more):
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text()) | {"genesis": "00" * 32}
    (folder / "trust.yaml").write_text(yaml.safe_dump(trust))
    write_msp(folder / "msp", credential())
    profile = {"peer": f"127.0.0.1:{free_port()}", "msp_id": "Org1MSP", "msp_dir": "msp"}
    (folder / "profile.yaml").write_text(yaml.safe_dump(profile))
    return serve(
        *("signer", "--keystore", "signer.db", "--passphrase-file", "passphrase"),
        *("--rollup-trust", "trust.yaml", "--rollup-profile", "profile.yaml"),
        *("--rollup-drain-timeout", "1ms", "--listen", "127.0.0.1:0", *more),
        cwd=folder,
    )


def stored_rollups(journal):
    with closing(sqlite3.connect(journal)) as database:
        return [row[0] for row in database.execute("SELECT record FROM rollups ORDER BY stamp")]


def test_the_sample_journal_keeps_its_roll_up_and_gets_its_last_digest_signed(serve, tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    journal = shutil.copy(SAMPLE / "waiting.journal", tmp_path / "signer.db.journal")
    (before,) = stored_rollups(journal)
    service = start_without_peer(serve, tmp_path)
    service.wait_for("cannot post roll-ups on mychannel")
    assert service.stop() == 0
    assert "'alice' that stay in the journal until the next start: 3" in service.stderr

    old, new = stored_rollups(journal)
    assert old == before
    assert [len(one(record, 5)) for record in (old, new)] == [2 * 48, 48]
    assert one(new, 3, 4) != one(old, 3, 4)
    alice = load_pem_public_key(HELD["public_keys"]["alice"]["1"].encode())
    for record in (old, new):
        alice.verify(one(record, 4), one(record, 3), b"selvage rollup v1")


def test_the_sample_roll_up_gets_its_tag_at_the_first_start_and_never_again(serve, tmp_path):
    """Else whoever can write the journal could pass a forged one off as old."""
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    journal = tmp_path / "signer.db.journal"
    for is_tagged in (True, False):
        shutil.copy(SAMPLE / "waiting.journal", journal)
        (old,) = stored_rollups(journal)
        assert start_without_peer(serve, tmp_path).stop() == 0
        with closing(sqlite3.connect(journal)) as database:
            query = "SELECT record FROM rollups JOIN rollup_tags USING (lane, stamp)"
            assert ((old,) in database.execute(query).fetchall()) == is_tagged


@pytest.mark.parametrize("sample", ["waiting.journal", "waiting-v2.journal"])
def test_a_journal_of_either_version_ends_at_version_2_with_each_seal(serve, tmp_path, sample):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    journal = shutil.copy(SAMPLE / sample, tmp_path / "signer.db.journal")
    before = stored_rollups(journal)
    service = start_without_peer(serve, tmp_path)
    assert service.stop() == 0
    assert "'alice' that stay in the journal until the next start: 3" in service.stderr
    assert stored_rollups(journal)[: len(before)] == before
    with closing(sqlite3.connect(journal)) as database:
        assert database.execute("PRAGMA user_version").fetchall() == [(2,)]
        assert database.execute("SELECT count(*) FROM rollup_tags").fetchall() == [(2,)]

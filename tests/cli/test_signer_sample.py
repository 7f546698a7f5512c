"""A keystore, a backup and a signing log of version 1, which every later Selvage must read."""

import base64
import json
import shutil

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.paths import RECORDED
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

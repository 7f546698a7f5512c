"""A receipt for a transaction that real Fabric endorsed and committed, under a transaction seal."""

import hashlib
import json

from support.consortium import Consortium
from support.guard import eventually
from support.node import start_probe
from support.ports import free_port
from support.twins import SHARED_COLLECTION, policy_of

COMPOSITE = "\0price\0bolt\0blue\0"
STEPS = [
    ["put", "bolt", "silk"],
    ["delete", "old"],
    ["setPolicy", "bolt", policy_of("Org1MSP")],
    ["putPrivate", COMPOSITE],
    ["purgePrivate", "spent"],
    ["emit", "Sold", "bolt"],
]


def test_a_receipt_shows_the_writes_and_proves_a_private_value(
    selvage, serve, on_fabric, fabric_network, tmp_path
):
    consortium = Consortium(selvage, serve, on_fabric, tmp_path)
    consortium.change_rule(chaincode="deals", seals="transactions")
    consortium.new_client("user1")
    run, trust = consortium.run, ("--trust", consortium.trust)
    address, collections = f"127.0.0.1:{free_port()}", tmp_path / "collections.json"
    collections.write_text(json.dumps([SHARED_COLLECTION]))
    package_id = fabric_network.deploy("deals", address, "--collections", collections).strip()
    start_probe(serve, address, package_id)
    eventually(lambda: run("query", "deals", "run", "[]").returncode == 0)

    call = ("--transient", "secret=7 a metre", "deals", "run", json.dumps(STEPS))
    commit = run.ok("submit", "--json", *trust, "--seal", "user1", *call).json()
    consortium.audit(commit)
    witness, checkpoint, receipt = (tmp_path / name for name in ("w.key", "checkpoint", "receipt"))
    run.ok("witness", "create", *trust, "--authority", consortium.roots["org1"], "--out", witness)
    run.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, on_fabric.ledger)
    files = ("--checkpoint", checkpoint, "--out", receipt, commit["tx_id"], on_fabric.ledger)
    shown = run.ok("prove", "--json", *trust, *files).json()

    def hashed(key):
        return hashlib.sha256(key.encode()).hexdigest()

    writes = shown["results"]["writes"]
    assert {(each["kind"], each.get("key") or each["key_hash"]) for each in writes} == {
        ("value", "bolt"),
        ("delete", "old"),
        ("metadata", "bolt"),
        ("value", hashed(COMPOSITE)),
        ("purge", hashed("spent")),
    }
    assert (shown["level"], shown["results"]["event"]["name"]) == ("transactions", "Sold")
    assert sorted(each["msp_id"] for each in shown["endorsers"]) == ["Org1MSP", "Org2MSP"]

    key = ("--object-type", "price", "--attribute", "bolt", "--attribute", "blue")
    claim = ("verify-receipt", *trust, receipt, "--collection", "shared", *key, "--value")
    assert (run(*claim, "7 a metre").returncode, run(*claim, "8 a metre").returncode) == (0, 1)

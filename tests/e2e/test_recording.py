"""Plays the story of tests/recorded. With SELVAGE_RECORD=DIR, the run on Fabric is saved there."""

import json
import os
import shutil
from pathlib import Path

from support.consortium import NO_SIGNER, finding, findings


def test_plays_the_recorded_story(consortium, network, key):
    issuer = consortium.new_issuer("issuer")
    key_id = consortium.new_client("user1", authority=issuer)["key_id"]
    commits = {
        "sealed": consortium.write(f"{key}-1", "--seal", "user1"),
        "transient": consortium.write(f"{key}-2", "--seal", "user1", "--transient", "price=7"),
        "unsealed": consortium.write(f"{key}-3"),
        "revocation": consortium.revoke("--key-id", key_id, authority=issuer, env=NO_SIGNER),
        "revoked": consortium.write(f"{key}-4", "--seal", "user1"),
    }
    assert findings(consortium.audit(commits["revoked"])) == [
        finding("missing_seal", commits["unsealed"]),
        finding("revoked_key", commits["revoked"]),
    ]
    if network.kind == "fabric" and (target := os.environ.get("SELVAGE_RECORD")):
        shutil.copytree(network.ledger, Path(target, "ledger"))
        shutil.copy(consortium.trust, target)
        told = {name: {"block": c["block"], "tx_id": c["tx_id"]} for name, c in commits.items()}
        Path(target, "commits.json").write_text(json.dumps(told, indent=2) + "\n")

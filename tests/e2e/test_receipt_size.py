"""The sizes that docs/checkpoints.md gives for receipts. `pytest -s` prints them."""

import pytest

from support.consortium import Consortium
from support.rollups import start_rolling
from support.wire import every, one

HASH_BYTES = 48
MILLION_LEAF_PATH = 20 * HASH_BYTES
FULL_ROLLUP_PATH = 15 * HASH_BYTES  # 20,000 digests
PATH_FRAMING = 8  # the most by which a position and the lengths around a path can grow


def overhead(receipt, mode):
    """Its bytes besides the transaction: as they are, and with each path at its longest."""
    message = receipt.removeprefix(b"selvage receipt\n")
    size = len(receipt) - len(one(message, 4))
    inclusions = [one(message, 7), *(one(vouched, 4) for vouched in every(message, 8))]
    growth = sum(MILLION_LEAF_PATH + PATH_FRAMING - len(one(item, 2)) for item in inclusions)
    if mode == "rollup":
        growth += FULL_ROLLUP_PATH + PATH_FRAMING - len(one(message, 9, 2))
    return size, size + growth


@pytest.mark.parametrize(
    ("algorithm", "limit"),
    [
        ("ml-dsa-65", 40_000),
        pytest.param("ml-dsa-65-ecdsa-p256", 41_000, marks=pytest.mark.slow),
        pytest.param("ml-dsa-87", 53_000, marks=pytest.mark.slow),
    ],
)
def test_the_longest_chains_and_paths_fit(selvage, serve, on_sandbox, tmp_path, algorithm, limit):
    consortium = Consortium(selvage, serve, on_sandbox, tmp_path, algorithm)
    start_rolling(serve, consortium)
    issuer = consortium.new_key_file("issuer", "issuer", algorithm)
    witness = consortium.new_key_file("witness", "witness", algorithm, authority=issuer)
    for mode in ("inline", "rollup"):
        consortium.run.ok(
            "signer", "create-key", mode, "--algorithm", algorithm, "--seal-mode", mode
        )
        consortium.enrol("--key", mode, authority=issuer)
    consortium.enrol("--public", issuer, "--role", "issuer", "--expires", "730d")
    commits = {
        mode: consortium.write(f"{tmp_path.name}-{mode}", "--seal", mode)
        for mode in ("inline", "rollup")
    }
    consortium.run.ok("signer", "drain")

    trust, checkpoint = ("--trust", consortium.trust), tmp_path / "checkpoint"
    ledger = on_sandbox.ledger
    consortium.run.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, ledger)
    for mode, commit in commits.items():
        options = ("--checkpoint", checkpoint, "--out", tmp_path / mode, commit["tx_id"], ledger)
        consortium.run.ok("prove", *trust, *options)
        proven = consortium.run.ok("verify-receipt", "--json", *trust, tmp_path / mode).json()
        assert (proven["mode"], proven["algorithm"]) == (mode, algorithm)
        size, at_most = overhead((tmp_path / mode).read_bytes(), mode)
        print(f"{algorithm}, {mode}: {size} bytes, and {at_most} with the longest paths")
        assert at_most < limit

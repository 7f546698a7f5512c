"""What it costs to have each digest on the disk before its seal is returned."""

import dataclasses
import json
import statistics
import subprocess
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bench.signer.load import wrk_turn
from bench.signer.servers import SELVAGE, BenchError, Keystore, free_address
from bench.signer.workload import MSP_ID, certificate, sealing

CALLERS = 64


def write_profile(folder: Path) -> Path:
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    for name, content in {"signcerts/cert.pem": certificate(key), "keystore/key": pem}.items():
        path = folder / "msp" / name
        path.parent.mkdir(parents=True)
        path.touch(0o600)
        path.write_bytes(content)
    profile = folder / "profile.yaml"
    settings = {"peer": free_address(), "msp_id": MSP_ID.decode(), "msp_dir": "msp"}
    profile.write_text(json.dumps(settings))
    return profile


def write_trust(folder: Path) -> Path:
    """For the channel and the genesis that the workload uses."""
    create = [SELVAGE, "root", "create", "--out", str(folder / "root.key")]
    subprocess.run(create, check=True, capture_output=True)
    root = {"msp_id": MSP_ID.decode(), "public_key": (folder / "root.pub").read_text()}
    settings = {"version": 1, "channel": "mychannel", "genesis": "00" * 32, "roots": [root]}
    trust = folder / "trust.yaml"
    trust.write_text(json.dumps(settings))
    return trust


def share_of_inline(folder: Path, cores: list[int], rounds: int) -> float:
    options = ["--rollup-trust", str(write_trust(folder))]
    options += ["--rollup-profile", str(write_profile(folder))]
    options += ["--rollup-backlog", "100000000", "--rollup-drain-timeout", "1ms"]
    with Keystore(folder).serve(cores[:1], *options) as signer:
        inline = sealing(signer)
        rolled = dataclasses.replace(inline, body=inline.body | {"mode": "rollup"})
        shares = []
        for _ in range(rounds):
            base, turn = (wrk_turn(work, cores[-1], CALLERS) for work in (inline, rolled))
            shares.append(turn.count / turn.wall_s / (base.count / base.wall_s))
    if "falls back" in (folder / f"{signer.address}.log").read_text():
        raise BenchError("some roll-up seals fell back to inline")
    return statistics.median(shares)

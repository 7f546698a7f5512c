"""Runs `selvage load` as one of the arms."""

import csv
import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.paper.results import ECDSA, MLDSA, PAPER_ECDSA, PAPER_MLDSA, ROLLUP, SEAL
from bench.paper.testbed import GUARDED, OPEN, SEALING_KEY, Testbed
from bench.signer.servers import SELVAGE, BenchError

ASSET = ("{key}", "buyer", "{payload}")
SEAL_MODES = {SEAL: "inline", ROLLUP: "rollup"}
PAPER_KEYS = {PAPER_ECDSA: ECDSA, PAPER_MLDSA: MLDSA}


def chaincode_of(arm: str) -> str:
    return GUARDED if arm in SEAL_MODES else OPEN


def call_of(arm: str, sign_delay_us: int) -> list[str]:
    if arm in PAPER_KEYS:
        delay = sign_delay_us if arm == PAPER_ECDSA else 0
        signing = [f"--sign={PAPER_KEYS[arm]}", f"--sign-delay={delay}us"]
        evidence = (PAPER_KEYS[arm], "{signature}", "{public_key}")
        return [*signing, OPEN, "CreateSignedAsset", *ASSET, *evidence]
    sealing = [f"--seal={SEALING_KEY}", f"--mode={SEAL_MODES[arm]}"] if arm in SEAL_MODES else []
    return [*sealing, chaincode_of(arm), "CreateAsset", *ASSET]


@dataclass
class Outcome:
    report: Any  # of --json
    rows: list[dict[str, str]]  # of --samples

    @property
    def valid(self) -> list[dict[str, str]]:
        return [row for row in self.rows if row["outcome"] == "valid"]


def generate(
    bed: Testbed, call: list[str], rates: Sequence[float], step_s: int, *options: str
) -> Outcome:
    """Transactions that fail are a result. A load that cannot run is an error."""
    samples = bed.folder / "samples.csv"
    samples.unlink(missing_ok=True)
    schedule = [f"--rate={','.join(f'{rate:g}' for rate in rates)}", f"--duration={step_s}s"]
    command = [SELVAGE, "load", "--json", f"--samples={samples}", *schedule, *options, *call]
    done = subprocess.run(command, env=bed.env, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not samples.exists():
        raise BenchError(f"selvage load failed: {done.stderr.strip()}")
    with samples.open(newline="") as file:
        return Outcome(json.loads(done.stdout), list(csv.DictReader(file)))

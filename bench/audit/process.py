"""Runs a program to its end, and says what that cost."""

import json
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.signer.servers import BenchError

METER = "build/bench/audit/bench_audit_meter"


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_bytes: int
    disk_bytes: int  # read from the disk, and not from the page cache


def run(*words: str | int | Path, exit_code: int = 0) -> tuple[str, Cost]:
    """Gives its stdout. Any other exit code is a BenchError."""
    command = [str(word) for word in words]
    with tempfile.NamedTemporaryFile("r") as cost:
        done = subprocess.run([METER, cost.name, *command], capture_output=True, text=True)
        if done.returncode != exit_code:
            raise BenchError(
                f"`{shlex.join(command)[:200]}` exited with {done.returncode}, not {exit_code}\n"
                f"{done.stdout[:2000]}{done.stderr[:2000]}"
            )
        return done.stdout, Cost(**json.load(cost))

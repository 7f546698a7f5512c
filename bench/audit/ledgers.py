"""Generated ledgers, and audits of them whose results are checked."""

import contextlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.audit.process import Cost, run
from bench.signer.servers import SELVAGE, BenchError

GENERATE = "build/bench/audit/bench_audit_generate"
# For each transaction: its share of the block files, and of ledgerutil's index, rounded up.
DISK_BYTES = {"plain": 5000, "inline": 8200, "rollup": 5000}


@dataclass(frozen=True)
class Ledger:
    """The first block files of a peer's data folder."""

    folder: Path
    mode: str
    assets: int  # the transactions that were asked for
    transactions: int  # with the configuration, the enrolments and the roll-ups
    height: int
    files: int
    bytes: int
    tip_hash: str

    @property
    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("ledgersData/chains/chains/*/blockfile_*"))[: self.files]

    def warm(self) -> None:
        """Reads it into the page cache, which some machines trim even when memory is free."""
        with open(os.devnull, "wb") as sink:
            for path in self.paths:
                with path.open("rb") as file:
                    while os.sendfile(sink.fileno(), file.fileno(), None, 1 << 30):
                        pass


def check_space(mode: str, assets: int) -> None:
    folder = tempfile.gettempdir()
    needed, free = DISK_BYTES[mode] * assets, shutil.disk_usage(folder).free
    if free < needed:
        raise BenchError(
            f"{assets:,} {mode} transactions need {needed / 1e9:.1f} GB, and {folder} has "
            f"{free / 1e9:.1f} GB free: set TMPDIR, or pass smaller --sizes"
        )


@contextlib.contextmanager
def generated(mode: str, sizes: list[int]) -> Iterator[list[Ledger]]:
    """A ledger for each size. Each is the start of the next, so they share their files."""
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        lines, _ = run(GENERATE, mode, folder, *sizes)
        ledgers = [Ledger(Path(folder), mode, **json.loads(line)) for line in lines.splitlines()]
        for path in ledgers[-1].paths:  # or the kernel would write them out while the clock runs
            with path.open("rb") as file:
                os.fsync(file)
        yield ledgers


def check_result(result: dict[str, Any], ledger: Ledger) -> None:
    """Exit code 0 alone would also fit an audit that left out blocks or seals."""
    sealed = 0 if ledger.mode == "plain" else ledger.assets
    counts = result["transactions"]
    for name, got, expected in [
        ("blocks", result["blocks"], ledger.height),
        ("tip_hash", result["tip_hash"], ledger.tip_hash),
        ("valid", counts["valid"], ledger.transactions),
        ("verified", counts["verified"], sealed),
    ]:
        if got != expected:
            raise BenchError(f"the audit gave {name} {got}, and the ledger has {expected}")


def audit(ledger: Ledger, threads: int, trust: bool = True) -> Cost:
    options = ["--trust", str(ledger.folder / "trust.yaml")] if trust else []
    ledger.warm()
    text, cost = run(SELVAGE, "audit", "--json", "--threads", threads, *options, *ledger.paths)
    check_result(json.loads(text), ledger)
    return cost

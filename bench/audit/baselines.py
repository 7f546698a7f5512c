"""What the audit is measured against: Fabric's `ledgerutil verify`, and the library alone."""

import contextlib
import json
import mmap
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.audit.ledgers import Ledger
from bench.audit.process import Cost, run
from bench.signer.servers import BenchError

LEDGERUTIL = "ledgerutil"
VERIFY_RATE = "build/bench/audit/bench_audit_verify_rate"


def library_rate(threads: int, each: int) -> float:
    """Verifications a second, of all the threads together."""
    return float(run(VERIFY_RATE, threads, each)[0])


def ledgerutil(ledger: Ledger, bad_blocks: tuple[int, ...] = ()) -> Cost:
    """It reads the whole folder, and must name exactly `bad_blocks`."""
    ledger.warm()
    with tempfile.TemporaryDirectory(dir=ledger.folder) as output:
        command = [LEDGERUTIL, "verify", str(ledger.folder), "--outputDir", output]
        _, cost = run(*command, exit_code=1 if bad_blocks else 0)
        lists = [json.loads(path.read_text()) for path in Path(output).glob("*/blocks.json")]
    named = [tuple(block["blockNum"] for block in blocks) for blocks in lists]
    if named != [bad_blocks]:
        raise BenchError(f"ledgerutil named the bad blocks {named}, not {[bad_blocks]}")
    return cost


@contextlib.contextmanager
def last_block_altered(ledger: Ledger) -> Iterator[None]:
    with ledger.paths[-1].open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        at = content.rfind(b"CreateAsset")
        content[at] ^= 1
        try:
            yield
        finally:
            content[at] ^= 1
            content.flush()


def prepare_ledgerutil(ledger: Ledger) -> None:
    """Has it build its index, which a peer's folder comes with, and show that it reads to the end.

    It prints no count, but it takes the blocks in order and stops at a gap.
    """
    ledgerutil(ledger)
    with last_block_altered(ledger):
        ledgerutil(ledger, bad_blocks=(ledger.height - 1,))

"""Measures the signer beside its library and Vault's Transit, and prints Markdown."""

import argparse
import contextlib
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.command import count, print_report
from bench.crypto.report import cpu_name, table_row
from bench.signer.load import Turn, library_turn, wrk_turn
from bench.signer.rollups import CALLERS, share_of_inline
from bench.signer.servers import Keystore, vault
from bench.signer.workload import KEYS, sealing, signing

CONNECTIONS = 16
LIBRARY = "Library, ML-DSA-65"
SIGN = "Signer, sign, ML-DSA-65"
SEAL = "Signer, seal, ML-DSA-65"
VAULT = "Vault, sign, ECDSA P-256"
Turns = dict[str, list[Turn]]


def measure_speed(folder: Path, cores: list[int], rounds: int) -> tuple[Turns, Turns]:
    """Turns at full load, and with one request at a time. All servers have the same one core."""
    with contextlib.ExitStack() as stack:
        signer = stack.enter_context(Keystore(folder).serve(cores[:1]))
        works = {SIGN: signing(signer, "ml-dsa-65"), SEAL: sealing(signer)}
        if shutil.which("vault"):
            works[VAULT] = signing(stack.enter_context(vault(cores[:1], folder)), "ecdsa-p256")
        busy: Turns = {name: [] for name in [LIBRARY, *works]}
        single: Turns = {name: [] for name in works} | {LIBRARY: busy[LIBRARY]}
        for _ in range(rounds):
            busy[LIBRARY].append(library_turn(cores[0]))
            for name, work in works.items():
                busy[name].append(wrk_turn(work, cores[-1], CONNECTIONS))
                single[name].append(wrk_turn(work, cores[-1], 1))
        return busy, single


def target_row(what: str, figure: str, target: str, met: bool) -> str:
    return table_row(what, figure, target, "met" if met else "**missed**")


def speed(folder: Path, cores: list[int], rounds: int) -> Iterator[str]:
    busy, single = measure_speed(folder, cores, rounds)
    wall = {name: statistics.median(t.count / t.wall_s for t in busy[name]) for name in busy}
    rate = {name: statistics.median(t.count / t.cpu_s for t in busy[name]) for name in busy}
    p99 = {name: statistics.median(t.p99_us for t in single[name]) for name in busy}
    yield table_row("On one core", "A second", "A second of its CPU time", "p99 alone, µs")
    yield table_row("---", "---:", "---:", "---:")
    for name in busy:
        yield table_row(name, f"{wall[name]:,.0f}", f"{rate[name]:,.0f}", f"{p99[name]:,.0f}")
    yield ""
    yield table_row("", "Measured", "Target", "")
    yield table_row("---", "---:", "---", "---")
    for name, verb in [(SIGN, "Signs"), (SEAL, "Seals")]:
        share, tail = rate[name] / rate[LIBRARY], p99[name] / p99[LIBRARY]
        what = f"{verb}, of the library's"
        yield table_row(f"{what} rate", f"{share:.0%}", "", "")
        yield target_row(f"{what} p99", f"{tail:.2f}", "under 2", tail < 2)
    if VAULT in busy:
        lead = wall[SIGN] / wall[VAULT]
        yield target_row("Signs, of Vault's requests a second", f"{lead:.2f}", "over 1", lead > 1)
    else:
        yield table_row("Signs, of Vault's requests a second", "", "over 1", "no `vault` here")


def rollups(folder: Path, cores: list[int], rounds: int) -> str:
    share = share_of_inline(folder, cores, rounds)
    what = f"Roll-up seals, of the inline rate, {CALLERS} callers"
    return table_row(what, f"{share:.0%}", "", "")


def scale(folder: Path, cores: list[int], keys: int, requests: int) -> Iterator[str]:
    keystore = Keystore(folder)
    with keystore.serve(cores) as signer, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: signer.call("POST", f"{KEYS}/plain{n}", {}), range(keys)))
    with keystore.serve(cores) as signer:
        work, seconds = signing(signer, "ml-dsa-65"), 1
        while wrk_turn(work, cores[-1], CONNECTIONS, seconds, keys).count < keys + CONNECTIONS:
            seconds *= 2
        before_mb, sent = signer.memory_mb("VmRSS"), 0
        while sent < requests:
            sent += wrk_turn(work, cores[-1], CONNECTIONS, 4, keys, stride=50).count
        after_mb, peak_mb = signer.memory_mb("VmRSS"), signer.memory_mb("VmHWM")
    ready_s = signer.ready_s
    yield target_row(f"Ready with {keys:,} keys", f"{ready_s:.2f} s", "under 1 s", ready_s < 1)
    yield target_row("Peak memory, all used", f"{peak_mb:.0f} MB", "under 128 MB", peak_mb < 128)
    yield target_row(
        f"Memory over {sent:,} more requests",
        f"{before_mb:.1f} to {after_mb:.1f} MB",
        "grows under 2 MB",
        after_mb - before_mb < 2,
    )


def report(options: argparse.Namespace) -> Iterator[str]:
    cores = sorted(os.sched_getaffinity(0))
    yield f"{cpu_name()}, {len(cores)} cores; medians of {options.rounds} rounds.\n"
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        yield from speed(Path(folder), cores, options.rounds)
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        yield rollups(Path(folder), cores, options.rounds)
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        yield from scale(Path(folder), cores, options.keys, options.requests)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-signer", description=__doc__)
    parser.add_argument("--rounds", type=count, default=5)
    parser.add_argument("--keys", type=count, default=10_000)
    parser.add_argument("--requests", type=count, default=1_000_000)
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

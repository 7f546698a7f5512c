"""Measures what the guard costs, and how soon a revocation bites. Prints Markdown."""

import argparse
import contextlib
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.command import count, print_report
from bench.crypto.report import cpu_name, table_row
from bench.guard.sites import ANYWHERE, Network, Site, reference_network, sandbox, service
from bench.paper.usage import usage_of
from bench.signer.report import target_row
from bench.signer.servers import Server

IN_FLIGHT = 500
FLOODS = 10
CLIENTS = 4
REVOCATIONS = 4
PROBES_MAX = 1000
POLL_INTERVAL_S = 0.75
NEEDED = ("peer", "orderer", "configtxgen", "cryptogen", "osnadmin", "couchdb")


def alone(folder: Path, calls: int) -> Iterator[str]:
    with contextlib.ExitStack() as stack:
        site = stack.enter_context(sandbox(folder))
        key = site.new_key()
        chaincode = stack.enter_context(service(folder, "demo", "chaincode", *ANYWHERE, "--id=cc"))
        guard = stack.enter_context(site.guard(ANYWHERE[1], chaincode.address, "cc"))
        cpu_s = -guard.cpu_s()
        pairs = site.drive("compare", key, calls, chaincode.address, guard.address)["pairs_ns"]
        cpu_s += guard.cpu_s()
        without, guarded = (statistics.median(side) / 1e6 for side in zip(*pairs, strict=True))
        added = guarded - without
        figure = f"{added:.3f} ms ({without:.3f} to {guarded:.3f})"
        yield target_row("Added to a transaction, median", figure, "under 0.3 ms", added < 0.3)
        yield table_row("Its CPU time for one", f"{1e3 * cpu_s / calls:.3f} ms", "", "")
        for _ in range(FLOODS):
            site.drive("flood", key, IN_FLIGHT, guard.address)
        peak_mb = guard.memory_mb("VmHWM")
        what = f"Peak memory, {IN_FLIGHT} in flight"
        yield target_row(what, f"{peak_mb:.1f} MB", "under 32 MB", peak_mb < 32)


def sessions_cpu_s(sessions: set[int]) -> float:
    return sum(usage.cpu_s for usage in usage_of(sessions).values())


def cpu_share(site: Site, network: Network, guard: Server, key: Path, commits: int) -> str:
    def load(each: int) -> None:
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(lambda _: site.drive("load", key, each), range(CLIENTS)))

    sessions, each = network.sessions(), -(-commits // CLIENTS)
    load(10)
    guard_s, others_s = -guard.cpu_s(), -sessions_cpu_s(sessions)
    load(each)
    guard_s += guard.cpu_s()
    others_s += sessions_cpu_s(sessions)
    guard_ms, all_ms = (1e3 * s / (each * CLIENTS) for s in (guard_s, guard_s + others_s))
    figure = f"{guard_ms / all_ms:.2%} ({guard_ms:.2f} of {all_ms:.1f} ms)"
    return target_row("Share of a transaction's CPU", figure, "under 3%", guard_ms / all_ms < 0.03)


def revocation_delay(site: Site, keys: list[Path], registry: str) -> str:
    delays = []
    for key in keys:
        site.drive("load", key, 1)  # the key works until it is revoked
        time.sleep(random.uniform(0, POLL_INTERVAL_S))
        site.record("revoke", key, "--unchecked")
        committed_ns = time.monotonic_ns()
        delays.append((site.drive("probe", key, PROBES_MAX)["refused_ns"] - committed_ns) / 1e9)
    figure = f"{max(delays):.2f} s (median {statistics.median(delays):.2f})"
    what = f"Revocation to refusal, {registry}, worst of {len(keys)}"
    return target_row(what, figure, "under 2 s", max(delays) < 2)


def on_fabric(folder: Path, options: argparse.Namespace) -> Iterator[str]:
    with reference_network(folder, options.port_base) as network:
        site = Site(folder, network.dir / "org1-user1.yaml")
        with ThreadPoolExecutor(2 * REVOCATIONS) as pool:
            keys = list(pool.map(lambda _: site.new_key(), range(2 * REVOCATIONS)))
        with site.guard(*network.net("vacate").split()) as guard:
            yield cpu_share(site, network, guard, keys[0], options.commits)
            yield revocation_delay(site, keys[:REVOCATIONS], f"{len(keys)} keys")
            site.drive("crowd", site.root, options.keys, site.trust)
            yield revocation_delay(site, keys[REVOCATIONS:], f"{options.keys:,} more keys")
            yield table_row("Peak memory by then", f"{guard.memory_mb('VmHWM'):.1f} MB", "", "")


def report(options: argparse.Namespace) -> Iterator[str]:
    yield f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores.\n"
    yield table_row("The guard", "Measured", "Target", "")
    yield table_row("---", "---:", "---", "---")
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        yield from alone(Path(folder), options.calls)
    missing = [program for program in NEEDED if not shutil.which(program)]
    if options.no_fabric or missing:
        cause = f"{', '.join(missing)} not on PATH" if missing else "--no-fabric"
        yield f"\nSkipped ({cause}): the share of CPU time, and the delay of a revocation."
        return
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        yield from on_fabric(Path(folder), options)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-guard", description=__doc__)
    parser.add_argument("--calls", type=count, default=5000)
    parser.add_argument("--commits", type=count, default=500)
    parser.add_argument("--keys", type=count, default=2000)
    parser.add_argument("--port-base", type=count, default=27051)
    parser.add_argument("--no-fabric", action="store_true")
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

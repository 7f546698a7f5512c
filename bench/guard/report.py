"""Measures what the guard costs, and how it fares with many keys and much junk. Prints Markdown."""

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
from bench.guard.crowded import crowded
from bench.guard.sites import ANYWHERE, Network, Site, reference_network, sandbox, service
from bench.paper.usage import usage_of
from bench.signer.report import target_row
from bench.signer.servers import Server

IN_FLIGHT = 500
FLOODS = 10
CLIENTS = 4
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


def on_fabric(folder: Path, options: argparse.Namespace) -> Iterator[str]:
    with reference_network(folder, options.port_base) as network:
        site = Site(folder, network.dir / "org1-user1.yaml")
        key = site.new_key()
        with site.guard(*network.net("vacate").split()) as guard:
            yield cpu_share(site, network, guard, key, options.commits)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """The commands keep their view there too."""
    with tempfile.TemporaryDirectory(prefix="selvage-bench-") as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        yield Path(folder)


def report(options: argparse.Namespace) -> Iterator[str]:
    yield f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores.\n"
    yield table_row("The guard", "Measured", "Target", "")
    yield table_row("---", "---:", "---", "---")
    with scratch() as folder:
        yield from alone(folder, options.calls)
    missing = [program for program in NEEDED if not shutil.which(program)]
    if options.no_fabric or missing:
        cause = f"{', '.join(missing)} not on PATH" if missing else "--no-fabric"
        yield f"\nSkipped ({cause}): the share of CPU time, and the crowded channel."
        return
    for part in (on_fabric, crowded):
        with scratch() as folder:
            yield from part(folder, options)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-guard", description=__doc__)
    parser.add_argument("--calls", type=count, default=5000)
    parser.add_argument("--commits", type=count, default=500)
    parser.add_argument("--keys", type=count, default=20_000)
    parser.add_argument("--junk", type=count, default=100_000)
    parser.add_argument("--idle", type=count, default=120, help="seconds")
    parser.add_argument("--port-base", type=count, default=27051)
    parser.add_argument("--no-fabric", action="store_true")
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

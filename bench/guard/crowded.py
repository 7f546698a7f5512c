"""A guard, an audit and the commands on a channel with many keys and much junk."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.audit import process
from bench.crypto.report import table_row
from bench.guard.sites import Network, Site, reference_network
from bench.signer.report import target_row
from bench.signer.servers import SELVAGE, BenchError, Server

CLIENTS = 4
FEW_KEYS = 10
RUNS = 5
PROBES_MAX = 1000
START_MAX_S = 600
SETTLE_S = 10  # for the lines about the last block
DAY_S = 86400


def timed(work: Callable[..., object], *args: object) -> float:
    start = time.monotonic()
    work(*args)
    return time.monotonic() - start


def command_times(site: Site) -> dict[str, float]:
    """The median of each command, after a first run."""
    keys = [site.generate_key() for _ in range(RUNS + 1)]
    return {
        command: statistics.median([timed(site.record, command, key) for key in keys][1:])
        for command in ("enrol", "revoke")
    }


def fill(site: Site, job: str, key: Path, count: int) -> None:
    shares = [len(range(client, count, CLIENTS)) for client in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda n: site.drive(job, key, n, site.trust, site.root), shares))


def revocation_delay(site: Site) -> str:
    delays_ms = []
    for key in [site.new_key() for _ in range(RUNS)]:
        site.drive("load", key, 1)  # the key works until it is revoked
        answer = site.drive("revoke", key, PROBES_MAX, site.trust, site.root)
        delays_ms.append(answer["delay_ns"] / 1e6)
    figure = f"{max(delays_ms):.0f} ms (median {statistics.median(delays_ms):.0f})"
    what = f"A revocation's block to a refusal, worst of {RUNS}"
    return target_row(what, figure, "under 200 ms", max(delays_ms) < 200)


def idle_log(network: Network, seconds: int) -> str:
    """Less what a peer that no guard reads from logs meanwhile."""
    logs = [network.dir / f"logs/{peer}.log" for peer in ("peer0.org1", "peer0.org2")]

    def excess() -> int:
        return logs[0].stat().st_size - logs[1].stat().st_size

    time.sleep(SETTLE_S)
    before = excess()
    time.sleep(seconds)
    added = excess() - before
    per_day_mb = added * DAY_S / seconds / 1e6
    figure = f"{per_day_mb:.2f} MB ({added} bytes in {seconds} s)"
    return target_row("Its peer's log in an idle day", figure, "under 2 MB", per_day_mb < 2)


def start_time(site: Site, settings: list[str]) -> tuple[float, float]:
    """The seconds until a new guard is ready, and its peak memory by then."""
    start = time.monotonic()
    with site.guard(*settings) as guard:
        while "the view of the keys is fresh" not in (site.folder / "guard.log").read_text():
            if time.monotonic() - start > START_MAX_S:
                raise BenchError("the guard never became ready")
            time.sleep(0.005)
        return time.monotonic() - start, guard.memory_mb("VmHWM")


def guard_memory(guard: Server) -> str:
    peak_mb = guard.memory_mb("VmHWM")
    return target_row("The guard's peak memory", f"{peak_mb:.0f} MB", "under 128 MB", peak_mb < 128)


def audit_memory(site: Site, network: Network, seals: int) -> str:
    words = ("audit", "--json", "--trust", site.trust, network.dir / "ledger")
    report, cost = process.run(SELVAGE, *words)
    if (verified := json.loads(report)["transactions"]["verified"]) < seals:
        raise BenchError(f"the audit verified {verified} seals, and not {seals}")
    peak_mb = cost.peak_bytes / 1e6
    return target_row("The audit's peak memory", f"{peak_mb:.0f} MB", "under 256 MB", peak_mb < 256)


def crowded(folder: Path, options: argparse.Namespace) -> Iterator[str]:
    yield ""
    yield table_row(
        f"{options.keys:,} keys, {options.junk:,} junk records", "Measured", "Target", ""
    )
    yield table_row("---", "---:", "---", "---")
    with reference_network(folder, options.port_base, "--leveldb") as network:
        site = Site(folder, network.dir / "org1-user1.yaml")
        settings = network.net("vacate").split()
        with site.guard(*settings) as guard:
            key, *_ = [site.new_key() for _ in range(FEW_KEYS - RUNS)]
            with_few = command_times(site)
            fill(site, "junk", key, options.junk)
            fill(site, "crowd", key, options.keys)
            yield revocation_delay(site)
            yield guard_memory(guard)
            yield idle_log(network, options.idle)
        yield audit_memory(site, network, 2 * options.keys)

        worst_s = max(start_time(site, settings)[0] for _ in range(RUNS))
        what = f"A restart with its state, worst of {RUNS}"
        yield target_row(what, f"{worst_s:.2f} s", "under 2 s", worst_s < 2)
        (folder / "guard.db").unlink()
        cold_s, cold_mb = start_time(site, settings)
        yield table_row("A start without it", f"{cold_s:.1f} s, {cold_mb:.0f} MB", "", "")

        for command, many_s in command_times(site).items():
            ratio = many_s / with_few[command]
            figure = f"{ratio:.2f} ({many_s:.3f} s over {with_few[command]:.3f})"
            what = f"`{command}`, over its time with {FEW_KEYS} keys"
            yield target_row(what, figure, "at most 2", ratio <= 2)

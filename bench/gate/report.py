"""Measures a gate's added time and CPU time, and how soon it knows a revocation, as Markdown."""

import argparse
import contextlib
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.command import count, print_report
from bench.crypto.report import cpu_name, table_row
from bench.endorser.report import WARM_UP, added
from bench.guard.report import scratch
from bench.guard.sites import ANYWHERE, run, service
from bench.proxy.report import Monitored
from bench.signer.report import target_row
from bench.signer.servers import SELVAGE, BenchError, Server, free_address

DRIVER = "build/bench/gate/bench_gate_driver"
ADDED_MAX_MS, RATE_MIN, REVOKED_MAX_MS = 0.3, 5000, 200
REVOCATIONS = 5
LAST_BLOCK_S = 1  # for it to be cut, and read
SIGNERS = ("org1-user1", "org1-admin", "org2-user1")  # the client, and two that stand for peers


@dataclass
class Stage:
    folder: Path
    gate: Server
    metrics: Monitored

    def drive(self, job: str, mode: str, number: int) -> list[list[float]]:
        """Each line's milliseconds."""
        lines = run(DRIVER, job, self.folder, mode, number, self.gate.address).splitlines()
        return [[int(ns) / 1e6 for ns in line.split()] for line in lines]


def enrol_signers(folder: Path, trust: Path, root: Path) -> None:
    for index, name in enumerate(SIGNERS):
        profile, original = folder / f"signer{index}.yaml", folder / f"{name}.yaml"
        profile.write_text(original.read_text())
        options: list[object] = ["--trust", trust, "--authority", root, "--profile", profile]
        if index:
            msp = folder / re.findall(r"^msp_dir: (.+)$", original.read_text(), re.M)[0]
            options += ["--role", "endorser", "--address", "127.0.0.1:1"]
            options += ["--cert", next(msp.glob("signcerts/*"))]
        for number in range(1 if index else 1 + REVOCATIONS):
            key = folder / f"signer{index}-{number}.key"
            run(SELVAGE, "key", "generate", "--out", key)
            run(SELVAGE, "enrol", *options, "--public", key)


@contextlib.contextmanager
def staged(scratch_folder: Path) -> Iterator[Stage]:
    with contextlib.ExitStack() as stack:

        def serve(*args: object) -> Server:
            return stack.enter_context(service(scratch_folder, *args))

        folder = scratch_folder / "net"
        registry = f"--chaincode=selvage-registry={serve('registry', *ANYWHERE, '--id=r').address}"
        sandbox = serve("sandbox", "--dir", folder, *ANYWHERE, registry, "--batch-timeout=250ms")
        root, trust = folder / "root.key", folder / "trust.yaml"
        run(SELVAGE, "root", "create", "--out", root)
        options: list[object] = [f"--root=Org{n}MSP={root.with_suffix('.pub')}" for n in (1, 2)]
        options += ["--whole-channel", "--profile", folder / f"{SIGNERS[0]}.yaml"]
        run(SELVAGE, "trust", "create", *options, "--out", trust)
        enrol_signers(folder, trust, root)

        operations, config = free_address(), folder / "gate.yaml"
        settings = {
            "mode": "enforce",
            "listen": ANYWHERE[1],
            "orderer": sandbox.address,
            "msp_id": "Org1MSP",
            "msp_dir": str(next(folder.glob("*/*/org1*/peers/*/msp"))),
            "trust": str(trust),
            "state": "gate",
            "operations": operations,
        }
        config.write_text(json.dumps(settings))  # also YAML
        yield Stage(folder, serve("gate", "--config", config), Monitored("gate", operations))


def added_time(stage: Stage, mode: str, pairs: int) -> tuple[float, str]:
    lines = stage.drive("compare", mode, WARM_UP + pairs)[WARM_UP:]
    return added([(direct, gated) for direct, gated in lines])


def rate(stage: Stage, mode: str, transactions: int) -> float:
    """For each second of the gate's CPU time."""
    admitted = 'envelopes_total{channel="mychannel",outcome="admitted"}'
    before, cpu_s = stage.metrics.value(re.escape(admitted)), stage.gate.cpu_s()
    stage.drive("flood", mode, transactions)
    time.sleep(LAST_BLOCK_S)
    cpu_s = stage.gate.cpu_s() - cpu_s
    counted = stage.metrics.value(re.escape(admitted)) - before
    if counted != transactions or not cpu_s:
        raise BenchError(f"the gate admitted {counted:.0f} of {transactions}, in {cpu_s} s of CPU")
    return transactions / cpu_s


def report(options: argparse.Namespace) -> Iterator[str]:
    yield f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores.\n"
    yield table_row("The gate", "Measured", "Target", "")
    yield table_row("---", "---:", "---", "---")
    with scratch() as folder, staged(folder) as stage:
        median, figure = added_time(stage, "inline", options.pairs)
        target = f"under {ADDED_MAX_MS} ms"
        yield target_row("Added to a Broadcast, median", figure, target, median < ADDED_MAX_MS)
        yield table_row("In roll-up mode", added_time(stage, "rollup", options.pairs)[1], "", "")

        whole = rate(stage, "inline", options.transactions)
        what = "Transactions a second on a core"
        yield target_row(what, f"{whole:,.0f}", f"{RATE_MIN:,}", whole >= RATE_MIN)
        whole = rate(stage, "rollup", options.transactions)
        yield table_row("In roll-up mode", f"{whole:,.0f}", "", "")

        slowest = max(stage.drive("revoke", "inline", n + 1)[0][0] for n in range(REVOCATIONS))
        what, target = "From a revocation's block to its refusal", f"under {REVOKED_MAX_MS} ms"
        yield target_row(what, f"{slowest:.1f} ms", target, slowest < REVOKED_MAX_MS)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-gate", description=__doc__)
    parser.add_argument("--pairs", type=count, default=2000)
    parser.add_argument("--transactions", type=count, default=10000)
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

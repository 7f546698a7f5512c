"""Measures the time that the proxy adds to a transaction, and its memory. Prints Markdown."""

import argparse
import contextlib
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.command import count, print_report
from bench.crypto.report import cpu_name, table_row
from bench.guard.report import scratch
from bench.guard.sites import ANYWHERE, Site, run, service
from bench.signer.report import target_row
from bench.signer.servers import SELVAGE, BenchError, Keystore, Server, free_address

DRIVER = "build/bench/proxy/bench_proxy_driver"
STEPS = ("Endorse", "Submit", "CommitStatus")
IN_FLIGHT = 2000
FLOODS = 3
PATIENCE_S = 25  # less than a call's deadline


@dataclass
class Monitored:
    service: str
    operations: str

    def value(self, series: str) -> float:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.operations}/metrics") as answer:
            text = answer.read().decode()
        found = re.search(rf"^selvage_{self.service}_{series} (\S+)$", text, re.M)
        return float(found[1]) if found else 0


@dataclass
class Stage:
    site: Site
    sandbox: Server
    signer: Server
    proxy: Server
    operations: str
    through: Path  # the profile that leads to the proxy

    def metric(self, series: str) -> float:
        return Monitored("proxy", self.operations).value(series)

    def await_metric(self, series: str, value: float) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self.metric(series) != value:
            if time.monotonic() > deadline:
                raise BenchError(f"the proxy's {series} never reached {value}")
            time.sleep(0.02)


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Stage]:
    with contextlib.ExitStack() as stack:

        def serve(*args: object) -> Server:
            return stack.enter_context(service(folder, *args))

        chaincodes = (
            f"--chaincode=selvage-registry={serve('registry', *ANYWHERE, '--id=r').address}",
            f"--chaincode=asset={serve('demo', 'chaincode', *ANYWHERE).address}",
        )
        sandbox = serve("sandbox", "--dir", folder / "net", *ANYWHERE, *chaincodes)
        site = Site(folder, folder / "net/org1-user1.yaml")
        keystore = Keystore(folder)
        signer = serve("signer", *keystore.options, *ANYWHERE)
        os.environ.update(SELVAGE_SIGNER=signer.address, SELVAGE_TOKEN=keystore.token)
        run(SELVAGE, "signer", "create-key", "shop", "--seal-mode", "inline")
        signing = ("--trust", site.trust, "--authority", site.root, "--profile", site.profile)
        run(SELVAGE, "enrol", *signing, "--key", "shop")

        operations, config = free_address(), folder / "proxy.yaml"
        settings = {
            "listeners": [{"listen": ANYWHERE[1]}],
            "channels": [{"trust": str(site.trust), "profile": str(site.profile)}],
            "operations": operations,
            "signer_timeout": "1m",
        }
        config.write_text(json.dumps(settings))  # also YAML
        proxy = serve("proxy", "--config", config)
        through = site.profile.with_name("through.yaml")
        through.write_text(site.profile.read_text().replace(sandbox.address, proxy.address))
        yield Stage(site, sandbox, signer, proxy, operations, through)


def added_time(stage: Stage, transactions: int) -> Iterator[str]:
    cpu_s = [-stage.proxy.cpu_s(), -stage.signer.cpu_s()]
    lines = run(DRIVER, "compare", transactions, stage.site.profile, stage.through).splitlines()
    cpu_s = [cpu_s[0] + stage.proxy.cpu_s(), cpu_s[1] + stage.signer.cpu_s()]
    pairs = [[int(ns) / 1e6 for ns in line.split()] for line in lines]

    def medians(steps: range) -> tuple[float, str]:
        direct = [sum(pair[step] for step in steps) for pair in pairs]
        proxied = [sum(pair[len(STEPS) + step] for step in steps) for pair in pairs]
        added = statistics.median(b - a for a, b in zip(direct, proxied, strict=True))
        sides = f"{statistics.median(direct):.3f} to {statistics.median(proxied):.3f}"
        return added, f"{added:.3f} ms ({sides})"

    added, figure = medians(range(len(STEPS)))
    yield target_row("Added to a transaction, median", figure, "under 0.5 ms", added < 0.5)
    for step, name in enumerate(STEPS):
        yield table_row(f"Of that, to `{name}`", medians(range(step, step + 1))[1], "", "")
    for name, spent_s in zip(("Its", "The signer's"), cpu_s, strict=True):
        yield table_row(
            f"{name} CPU time for one", f"{1e3 * spent_s / transactions:.3f} ms", "", ""
        )


@contextlib.contextmanager
def held(server: Server) -> Iterator[None]:
    os.kill(server.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server.pid, signal.SIGCONT)


def flood(stage: Stage) -> None:
    """All wait in the proxy at once: first for the signer, and then, sealed, for the peer."""
    sealed = stage.metric("seal_seconds_count")
    command = [DRIVER, "flood", str(IN_FLIGHT), str(stage.through)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as driver:
        if driver.stdin and driver.stdout and driver.stdout.readline():
            with held(stage.sandbox):
                with held(stage.signer):
                    driver.stdin.close()
                    stage.await_metric("open_calls", IN_FLIGHT)
                stage.await_metric("seal_seconds_count", sealed + IN_FLIGHT)
    if driver.returncode != 0:
        raise BenchError("a transaction of the flood failed")


def check_ledger(stage: Stage, sealed: int) -> None:
    """Those that went straight to the peer are findings, so the audit's exit code says nothing."""
    ledger = stage.site.folder / "net/ledger"
    command = [SELVAGE, "audit", "--json", "--trust", str(stage.site.trust), str(ledger)]
    audit = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if (verified := audit["transactions"]["verified"]) != sealed:
        raise BenchError(f"the audit verified {verified} transactions, not {sealed}")


def report(options: argparse.Namespace) -> Iterator[str]:
    yield f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores.\n"
    yield table_row("The proxy", "Measured", "Target", "")
    yield table_row("---", "---:", "---", "---")
    with scratch() as folder, staged(folder) as stage:
        yield from added_time(stage, options.transactions)
        for _ in range(FLOODS):
            flood(stage)
        peak_mb = stage.proxy.memory_mb("VmHWM")
        check_ledger(stage, options.transactions + FLOODS * IN_FLIGHT)
        what = f"Peak memory, {IN_FLIGHT:,} in flight"
        yield target_row(what, f"{peak_mb:.1f} MB", "under 64 MB", peak_mb < 64)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-proxy", description=__doc__)
    parser.add_argument("--transactions", type=count, default=2000)
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

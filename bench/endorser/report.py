"""Measures the time that an endorser adds to a real peer's answer. Prints Markdown."""

import argparse
import os
import statistics
import sys
from collections.abc import Iterator

from bench.command import count, print_report
from bench.crypto.report import cpu_name, table_row
from bench.endorser.site import ORGS, Stage, profile_of, staged, two_peers
from bench.guard.sites import run
from bench.proxy.report import DRIVER, STEPS
from bench.signer.report import target_row

ADDED_MAX_MS = 0.4
WARM_UP = 50


def drive(job: str, times: int, *profiles: object) -> list[list[float]]:
    """Each pair's milliseconds."""
    lines = run(DRIVER, job, WARM_UP + times, *profiles).splitlines()[WARM_UP:]
    return [[int(ns) / 1e6 for ns in line.split()] for line in lines]


def added(pairs: list[tuple[float, float]]) -> tuple[float, str]:
    direct, sealed = (statistics.median(side) for side in zip(*pairs, strict=True))
    median = statistics.median(second - first for first, second in pairs)
    return median, f"{median:.3f} ms ({direct:.3f} to {sealed:.3f})"


def one_endorser(stage: Stage, proposals: int) -> Iterator[str]:
    def cpu_s() -> tuple[float, float]:
        return sum(each.cpu_s() for each in stage.endorsers.values()), stage.signer.cpu_s()

    before, pairs = cpu_s(), []
    for org in ORGS:
        profiles = (profile_of(stage.network, org), stage.through_endorser(org))
        pairs += [(first, second) for first, second in drive("process", proposals, *profiles)]
    median, figure = added(pairs)
    target = f"under {ADDED_MAX_MS} ms"
    yield target_row("Added to a proposal, median", figure, target, median < ADDED_MAX_MS)
    for name, start_s, end_s in zip(("Its", "The signer's"), before, cpu_s(), strict=True):
        each_ms = 1e3 * (end_s - start_s) / (len(ORGS) * (WARM_UP + proposals))
        yield table_row(f"{name} CPU time for one", f"{each_ms:.3f} ms", "", "")


def whole_path(stage: Stage, transactions: int) -> Iterator[str]:
    lines = drive("compare", transactions, profile_of(stage.network, "org1"), stage.through_proxy)
    stage.check_audit(WARM_UP + transactions, others_are_unsealed=True)
    for step, name in enumerate(STEPS[:2]):
        _, figure = added([(line[step], line[len(STEPS) + step]) for line in lines])
        yield table_row(f"The proxy with both endorsers adds to `{name}`", figure, "", "")


def report(options: argparse.Namespace) -> Iterator[str]:
    yield f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores.\n"
    yield table_row("The endorser", "Measured", "Target", "")
    yield table_row("---", "---:", "---", "---")
    with (
        two_peers(options.port_base, "--batch-size=1") as network,
        staged(network, "inline") as stage,
    ):
        yield from one_endorser(stage, options.proposals)
        yield from whole_path(stage, options.transactions)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-endorser", description=__doc__)
    parser.add_argument("--proposals", type=count, default=2000, help="for each peer")
    parser.add_argument("--transactions", type=count, default=300)
    parser.add_argument("--port-base", type=count, default=27151)
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

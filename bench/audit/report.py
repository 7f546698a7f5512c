"""Measures the audit beside ledgerutil and the library, and as a ledger grows. Prints Markdown."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeVar

from bench.audit import tables
from bench.audit.baselines import LEDGERUTIL, ledgerutil, library_rate, prepare_ledgerutil
from bench.audit.latency import finding_delays_s
from bench.audit.ledgers import DISK_BYTES, Ledger, audit, check_space, generated
from bench.audit.process import Cost
from bench.command import count, print_report
from bench.crypto.report import cpu_name, table_row

CORES = len(os.sched_getaffinity(0))
SIZES = [100_000, 300_000, 600_000, 1_000_000]
THEIRS = "`ledgerutil verify`"

Name = TypeVar("Name")
Figure = TypeVar("Figure")


def interleave(turns: Mapping[Name, Callable[[], Figure]], rounds: int) -> dict[Name, list[Figure]]:
    """In a round each takes one turn, and the one that goes first rotates."""
    names = list(turns)
    figures: dict[Name, list[Figure]] = {name: [] for name in names}
    for first in range(rounds):
        for place in range(len(names)):
            name = names[(first + place) % len(names)]
            figures[name].append(turns[name]())
    return figures


def beside_ledgerutil(ledger: Ledger, rounds: int, targets: list[str]) -> Iterator[str]:
    judged: dict[str, Callable[[], Cost]] = {
        "`audit`": partial(audit, ledger, CORES, trust=False),
        "`audit --trust`": partial(audit, ledger, CORES),
    }
    turns = judged | {"`audit --threads 1`": partial(audit, ledger, 1, trust=False)}
    if shutil.which(LEDGERUTIL):
        prepare_ledgerutil(ledger)
        turns[THEIRS] = partial(ledgerutil, ledger)
    costs = interleave(turns, rounds)
    yield from tables.times(ledger, costs)
    if THEIRS in costs:
        targets += [tables.lead_target(name, costs[name], costs[THEIRS]) for name in judged]
    else:
        yield f"\nSkipped ({LEDGERUTIL} not on PATH): the comparison with it."


def audit_rate(ledger: Ledger, threads: int) -> float:
    return ledger.assets / audit(ledger, threads).wall_s


def beside_library(ledger: Ledger, rounds: int, targets: list[str]) -> Iterator[str]:
    title = f"Inline ML-DSA-65, {ledger.assets:,} transactions"
    yield tables.heading(title, "Audited a second", "The library's verifications a second")
    for threads in sorted({1, CORES}):
        turns = {
            "audit": partial(audit_rate, ledger, threads),
            "library": partial(library_rate, threads, ledger.assets),
        }
        audited, library = interleave(turns, rounds).values()
        name = "1 thread" if threads == 1 else f"{threads} threads"
        yield table_row(name, tables.spread(audited, ",.0f"), tables.spread(library, ",.0f"))
        targets.append(tables.share_row(name, audited, library))


def growth(name: str, ledgers: list[Ledger], rounds: int, targets: list[str]) -> Iterator[str]:
    costs = interleave({ledger: partial(audit, ledger, CORES) for ledger in ledgers}, rounds)
    yield from tables.growth(name, costs)
    targets += tables.growth_targets(name, costs)


def report(options: argparse.Namespace) -> Iterator[str]:
    sizes = sorted(set(options.sizes))
    plans = {"plain": sizes[:1], "inline": sizes, "rollup": sizes}
    modes = [mode for mode in plans if options.only in (None, mode)]
    for mode in modes:
        check_space(mode, plans[mode][-1])
    yield (
        f"{cpu_name()}, {CORES} cores; medians (least to most) of {options.rounds} rounds, "
        f"and of {options.growth_rounds} for growth."
    )
    targets: list[str] = []
    for mode in modes:
        with generated(mode, plans[mode]) as ledgers:
            if mode == "plain":
                yield from beside_ledgerutil(ledgers[0], options.rounds, targets)
            elif mode == "inline":
                yield from beside_library(ledgers[0], options.rounds, targets)
                yield from growth("Inline", ledgers, options.growth_rounds, targets)
            else:
                yield from growth("Roll-up", ledgers, options.growth_rounds, targets)
    if options.only in (None, "follow"):
        if shutil.which("peer"):
            targets.append(tables.delay_target(finding_delays_s()))
        else:
            yield "\nSkipped (Fabric not on PATH): the delay of `audit --follow`."
    if targets:
        yield tables.heading("The audit", "Measured", "Target", "")
        yield from targets


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-audit", description=__doc__)
    parser.add_argument("--sizes", type=count, nargs="+", default=SIZES, metavar="N")
    parser.add_argument("--rounds", type=count, default=5)
    parser.add_argument("--growth-rounds", type=count, default=3)
    parser.add_argument("--only", choices=[*DISK_BYTES, "follow"])
    return print_report(parser, report)


if __name__ == "__main__":
    sys.exit(main())

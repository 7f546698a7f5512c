"""Compares Selvage's ML-DSA with its peers, and prints Markdown tables or JSON."""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median, quantiles
from typing import Any

OURS = "Selvage"
PEERS = ("pqcrypto-mldsa", "aws-lc-sys")
# How many times as fast as the faster peer Selvage must be. Everywhere else it must be no slower.
TARGETS = {("sign", "expanded"): 1.7, ("verify", "expanded"): 4.5}
KEY_LABELS = {"expanded": "expanded", "freed": "new, freed", "kept": "new, kept"}


@dataclass(frozen=True)
class Result:
    set: str
    operation: str
    key: str
    us: dict[str, float]
    operations: dict[str, int]
    faster_peer: str
    ratio: float
    ratio_quartiles: tuple[float, float]
    target: float
    met: bool


def compare(turns: list[dict[str, Any]]) -> Result:
    """Sums up the turns of one task, which come in the order of their rounds."""
    times: dict[str, list[float]] = defaultdict(list)
    operations: dict[str, int] = defaultdict(int)
    for turn in turns:
        times[turn["library"]].append(turn["us"])
        operations[turn["library"]] += turn["count"]
    us = {library: median(rounds) for library, rounds in times.items()}
    # One peer for the whole run: the faster of each round would be the luckier one.
    peer = min(PEERS, key=us.__getitem__)
    ratios = [theirs / ours for theirs, ours in zip(times[peer], times[OURS], strict=True)]
    low, ratio, high = quantiles(ratios, n=4, method="inclusive")
    task = turns[0]
    target = TARGETS.get((task["operation"], task["key"]), 1.0)
    return Result(
        set=task["set"],
        operation=task["operation"],
        key=task["key"],
        us=us,
        operations=dict(operations),
        faster_peer=peer,
        ratio=ratio,
        ratio_quartiles=(low, high),
        target=target,
        met=ratio >= target,
    )


def summarise(turns: list[dict[str, Any]]) -> list[Result]:
    tasks = defaultdict(list)
    for turn in turns:
        tasks[turn["set"], turn["operation"], turn["key"]].append(turn)
    return [compare(task) for task in tasks.values()]


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table(name: str, results: list[Result], libraries: list[str]) -> Iterator[str]:
    yield table_row(name, "Key", *libraries, "Ratio (quartiles)", "Target")
    yield "|---|---|" + "--:|" * (len(libraries) + 1) + "---|"
    for result in results:
        low, high = result.ratio_quartiles
        yield table_row(
            result.operation,
            KEY_LABELS[result.key],
            *(f"{result.us[library]:.1f}" for library in libraries),
            f"**{result.ratio:.2f}** ({low:.2f} to {high:.2f})",
            f"{result.target:.1f}: {'met' if result.met else '**not met**'}",
        )


def markdown(run: dict[str, Any], results: list[Result]) -> Iterator[str]:
    versions = ", ".join(f"{name} {version}" for name, version in run["versions"].items())
    yield "Microseconds for one operation. The ratio is the faster peer's time over Selvage's."
    for name in dict.fromkeys(result.set for result in results):
        yield ""
        yield from table(name, [r for r in results if r.set == name], list(run["versions"]))
    yield ""
    yield f"- Targets met: {sum(result.met for result in results)} of {len(results)}."
    yield f"- Processor: {run['cpu']}. Compiler: {run['compiler']}."
    yield f"- Versions: {versions}."
    yield f"- {run['rounds']} rounds; {run['cross_checks']:,} checks of one library by another."


def cpu_name() -> str:
    """With the family and model, because a virtual machine often gives a vague name."""
    fields = dict(re.findall(r"^(.+?)\t+: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name, family, model = fields["model name"], fields["cpu family"], fields["model"]
    return f"{name.strip()} (family {family}, model {model})"


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-crypto", description=__doc__)
    parser.add_argument("harness", help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=48, help="2 to 1000 (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of Markdown")
    args = parser.parse_args()

    harness = subprocess.run([args.harness, str(args.rounds)], stdout=subprocess.PIPE, check=False)
    if harness.returncode < 0:
        sys.exit(f"bench-crypto: error: the harness died of signal {-harness.returncode}")
    if harness.returncode > 0:
        return harness.returncode
    run = json.loads(harness.stdout) | {"cpu": cpu_name()}
    results = summarise(run.pop("turns"))
    if args.json:
        print(json.dumps(run | {"results": [asdict(result) for result in results]}, indent=2))
    else:
        print(*markdown(run, results), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

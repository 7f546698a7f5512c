"""The load scenario's tests: one family, fixed before any run."""

import itertools
from dataclasses import dataclass

from bench.paper import stats
from bench.paper.data import CPU, P50, P95, RATE, Data
from bench.paper.results import CONTROL, PAPER_ECDSA, PAPER_MLDSA, PLAIN, ROLLUP, SEAL

PAIRS = (
    (CONTROL, PLAIN),
    (PAPER_MLDSA, PAPER_ECDSA),
    (SEAL, PLAIN),
    (ROLLUP, PLAIN),
    (ROLLUP, PAPER_MLDSA),
)
FIGURES = {"throughput": RATE, "p50": P50, "p95": P95, "CPU time": CPU}


@dataclass
class Comparison:
    arm: str
    baseline: str
    rate: float
    figure: str
    ratio: stats.Estimate
    tests: stats.Tests  # after Holm's correction


def comparisons(data: Data) -> list[Comparison]:
    cases = list(itertools.product(PAIRS, FIGURES, data.levels("load", "asked_rate")))
    sides = [
        [data.values(FIGURES[figure], "load", arm, asked_rate=rate) for arm in pair]
        for pair, figure, rate in cases
    ]
    family = stats.corrected([stats.test(*both) for both in sides])
    return [
        Comparison(pair[0], pair[1], rate, figure, stats.ratio(*both), tests)
        for (pair, figure, rate), both, tests in zip(cases, sides, family, strict=True)
    ]

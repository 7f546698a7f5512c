"""Intervals and tests. Every value is one run: transactions of a run are not independent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
ALPHA = 0.05
MARGIN = 0.05  # of equivalence, as a share of the baseline
RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """Without an interval when there was only one run."""

    value: float
    low: float | None = None
    high: float | None = None


def mean(values: Sequence[float]) -> Estimate:
    """With Student's interval."""
    centre = float(np.mean(values))
    if len(values) < 2:
        return Estimate(centre)
    half = float(stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * stats.sem(values))
    return Estimate(centre, centre - half, centre + half)


def pooled_percentile(runs: Sequence[Sequence[float]], percent: float) -> Estimate:
    """Of all the runs' samples together. The bootstrap draws whole runs."""

    def of(chosen: Sequence[int]) -> float:
        return float(np.percentile(np.concatenate([arrays[i] for i in chosen]), percent))

    arrays = [np.array(run) for run in runs]
    value = of(range(len(runs)))
    if len(runs) < 2:
        return Estimate(value)
    draws = np.random.default_rng(0).integers(len(runs), size=(RESAMPLES, len(runs)))
    low, high = np.quantile(
        [of(draw) for draw in draws], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    )
    return Estimate(value, float(low), float(high))


def _varies(ours: Sequence[float], baseline: Sequence[float]) -> bool:
    return min(len(ours), len(baseline)) > 1 and (len(set(ours)) > 1 or len(set(baseline)) > 1)


def _welch(ours: Sequence[float], baseline: Sequence[float]) -> tuple[float, float, float]:
    """On logarithms: the difference, its standard error, and its degrees of freedom."""
    logs = [np.log(ours), np.log(baseline)]
    shares = [float(np.var(side, ddof=1)) / len(side) for side in logs]
    freedom = sum(shares) ** 2 / sum(
        share**2 / (len(side) - 1) for share, side in zip(shares, logs, strict=True)
    )
    return float(np.mean(logs[0]) - np.mean(logs[1])), math.sqrt(sum(shares)), freedom


def ratio(ours: Sequence[float], baseline: Sequence[float]) -> Estimate:
    """Of the geometric means, with Welch's interval."""
    value = float(stats.gmean(ours) / stats.gmean(baseline))
    if not _varies(ours, baseline):
        return Estimate(value)
    _, error, freedom = _welch(ours, baseline)
    factor = math.exp(float(stats.t.ppf((1 + CONFIDENCE) / 2, freedom)) * error)
    return Estimate(value, value / factor, value * factor)


@dataclass(frozen=True)
class Tests:
    """Their p-values. A small `equivalence` shows that the ratio is within the margin."""

    welch: float
    mann_whitney: float
    equivalence: float

    @property
    def verdict(self) -> str:
        differs = max(self.welch, self.mann_whitney) < ALPHA
        if self.equivalence < ALPHA:
            return "differs, within ±5%" if differs else "within ±5%"
        return "differs" if differs else "undecided"


def test(ours: Sequence[float], baseline: Sequence[float]) -> Tests:
    """Equivalence is two one-sided Welch tests. Runs that never vary show nothing."""
    if not _varies(ours, baseline):
        return Tests(1, 1, 1)
    difference, error, freedom = _welch(ours, baseline)
    room = min(difference - math.log(1 - MARGIN), math.log(1 + MARGIN) - difference)
    return Tests(
        welch=float(2 * stats.t.sf(abs(difference) / error, freedom)),
        mann_whitney=float(stats.mannwhitneyu(ours, baseline).pvalue),
        equivalence=float(stats.t.sf(room / error, freedom)),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def corrected(family: Sequence[Tests]) -> list[Tests]:
    """Each of the three kinds of test is corrected over the whole family."""
    columns = [
        holm([getattr(tests, name) for tests in family])
        for name in ("welch", "mann_whitney", "equivalence")
    ]
    return [Tests(*row) for row in zip(*columns, strict=True)]


def judge(estimate: Estimate, *, at_least: float = -math.inf, at_most: float = math.inf) -> str:
    """A target is met or missed only if the whole interval says so."""
    if estimate.low is None or estimate.high is None:
        return "undecided"
    if at_least <= estimate.low and estimate.high <= at_most:
        return "met"
    return "missed" if estimate.high < at_least or estimate.low > at_most else "undecided"

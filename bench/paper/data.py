"""Picks runs and their figures out of the results."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from bench.paper import stats
from bench.paper.results import Results, Run, Sample

Figure = Callable[[Run], float | None]


def column(name: str, key: str = "", scale: float = 1) -> Figure:
    def figure(run: Run) -> float | None:
        value = getattr(run, name).get(key) if key else getattr(run, name)
        return None if value is None else scale * float(value)

    return figure


RATE = column("achieved_rate")
P50, P95 = column("p50_ms", "total"), column("p95_ms", "total")
CPU = column("cpu_ms_per_tx")
PEAK = column("peak_rate")
BYTES = column("ledger_bytes_per_tx")
ACTIVE_BLOCK = column("active_block_bytes")


class Data:
    def __init__(self, results: Results) -> None:
        self.setting, self.all_runs = results.setting, results.runs
        self.samples: dict[int, list[Sample]] = defaultdict(list)
        for sample in results.samples:
            self.samples[sample.order].append(sample)

    def runs(self, scenario: str, arm: str = "", **levels: Any) -> list[Run]:
        return [
            run
            for run in self.all_runs
            if run.scenario == scenario
            and arm in ("", run.arm)
            and all(getattr(run, name) == level for name, level in levels.items())
        ]

    def levels(self, scenario: str, name: str) -> list[Any]:
        return sorted({getattr(run, name) for run in self.runs(scenario)} - {None})

    def values(self, figure: Figure, scenario: str, arm: str, **levels: Any) -> list[float]:
        found = map(figure, self.runs(scenario, arm, **levels))
        return [value for value in found if value is not None]

    def mean(self, figure: Figure, scenario: str, arm: str, **levels: Any) -> stats.Estimate:
        return stats.mean(self.values(figure, scenario, arm, **levels))

    def ratio(
        self, figure: Figure, scenario: str, arm: str, baseline: str, **levels: Any
    ) -> stats.Estimate:
        return stats.ratio(
            *(self.values(figure, scenario, each, **levels) for each in (arm, baseline))
        )

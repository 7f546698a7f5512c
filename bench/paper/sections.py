"""One section of the report for each scenario."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from bench.paper import plots, stats
from bench.paper.claims import PAPER_SIGN_MS
from bench.paper.comparisons import Comparison
from bench.paper.data import ACTIVE_BLOCK, BYTES, CPU, P50, PEAK, RATE, Data, Figure, column
from bench.paper.document import Heading, Part, Table, show, size_text
from bench.paper.results import ALGORITHMS, ARMS, CONTROL, IDLE_ARMS, PHASES, PROCESS_KINDS, Run
from bench.paper.sizes import PAPER_RATIO
from bench.paper.stress import overload_end_ms


def cell(data: Data, figure: Figure, style: str, scenario: str, arm: str, **levels: Any) -> str:
    values = data.values(figure, scenario, arm, **levels)
    return show(stats.mean(values), style) if values else ""


def failures(runs: list[Run]) -> str:
    counts = sum((Counter(run.failures) for run in runs), Counter[str]())
    return ", ".join(f"{count:.0f} `{cause}`" for cause, count in counts.most_common()) or "none"


def latency_rows(data: Data, rate: float) -> Iterator[list[str]]:
    for phase in PHASES:
        style = ".2f" if phase in ("wait", "sign") else ".1f"
        for arm in (*ARMS, CONTROL):
            valid = (
                [s for s in data.samples[run.order] if s.outcome == "valid"]
                for run in data.runs("load", arm, asked_rate=rate)
            )
            p99 = stats.pooled_percentile(
                [[getattr(s, f"{phase}_ms") for s in run] for run in valid], 99
            )
            means = (
                cell(data, column(name, phase), style, "load", arm, asked_rate=rate)
                for name in ("p50_ms", "p95_ms")
            )
            if p99.value:
                yield [phase, f"`{arm}`", *means, show(p99, style)]


def load(data: Data, tested: list[Comparison]) -> Iterator[Part]:
    plan = data.setting.plan
    yield Heading("1. Load")
    yield (
        f"Each arm ran {plan['load_repeats']} times for {plan['load_s']} s at each rate, with 256 "
        "B payloads. Latency runs from the scheduled moment to the peer's commit. p50 and p95 "
        "are means over runs; p99 is of the pooled transactions. The achieved rate includes the "
        "wait for the last block, so it is a little under the asked one."
    )
    yield (
        "CPU time is that of every node, idle work included, which is why it falls as the rate "
        "rises. The guards verify each seal; the paper's chaincode only stores its signature. A "
        "run of `rollup` is charged the share of one roll-up that a steady signer would pay."
    )
    yield plots.load(data)
    for rate in data.levels("load", "asked_rate"):
        yield Table(
            (f"Asked: {rate:g} a second", "Achieved", "CPU ms a transaction", "Failures"),
            [
                (
                    f"`{arm}`",
                    cell(data, RATE, ".2f", "load", arm, asked_rate=rate),
                    cell(data, CPU, ".1f", "load", arm, asked_rate=rate),
                    failures(data.runs("load", arm, asked_rate=rate)),
                )
                for arm in (*ARMS, CONTROL)
            ],
        )
        yield Table(
            (f"Latency at {rate:g} a second", "Arm", "p50, ms", "p95, ms", "p99, ms"),
            list(latency_rows(data, rate)),
        )
    yield (
        f"The p-values below have Holm's correction over all {len(tested)} rows. Two arms differ "
        "when both Welch's and Mann-Whitney's are under 0.05. They are within ±5% when the "
        "equivalence test's is. Otherwise the data cannot decide. The intervals are not corrected."
    )
    yield Table(
        (
            "Arm",
            "Over",
            "Figure",
            "Rate",
            "Ratio",
            "Welch",
            "Mann-Whitney",
            "Equivalence",
            "Verdict",
        ),
        [
            (
                f"`{c.arm}`",
                f"`{c.baseline}`",
                c.figure,
                f"{c.rate:g}",
                show(c.ratio, ".3f"),
                *(
                    "<0.001" if p < 0.001 else f"{p:.3f}"
                    for p in (c.tests.welch, c.tests.mann_whitney, c.tests.equivalence)
                ),
                c.tests.verdict,
            )
            for c in tested
        ],
    )


def stress(data: Data) -> Iterator[Part]:
    def cleared_s(run: Run) -> float:
        step_ms, steps = 1000 * float(plan["stress_step_s"]), len(plan["stress_steps"])
        return (overload_end_ms(data.samples[run.order], step_ms, steps) - steps * step_ms) / 1000

    def recovery(arm: str) -> str:
        never = sum(run.recovery_s is None for run in data.runs("stress", arm))
        within = cell(data, column("recovery_s"), ".1f", "stress", arm)
        return "; ".join(filter(None, (within, f"not within the run, in {never}" if never else "")))

    plan = data.setting.plan
    rates = ", ".join(f"{share * data.setting.saturation_rate:g}" for share in plan["stress_steps"])
    yield Heading("2. Stress")
    yield (
        f"The rate rises through {rates} a second, {plan['stress_step_s']} s each, and then stays "
        f"at {plan['load_rates'][0]:g} for {plan['recovery_steps'] * plan['stress_step_s']} s. "
        "The peak is the best rate from the start of a step to the overload's last commit. It "
        "has recovered once five transactions in a row take under twice the first step's median."
    )
    yield "Both times count from the end of the rising steps."
    yield plots.stress(data)
    yield Table(
        (
            "Arm",
            "Peak, a second",
            "CPU ms a transaction",
            "Backlog cleared, s",
            "Recovered, s",
            "Sent",
            "Failures",
        ),
        [
            (
                f"`{arm}`",
                cell(data, PEAK, ".1f", "stress", arm),
                cell(data, CPU, ".1f", "stress", arm),
                cell(data, cleared_s, ".1f", "stress", arm),
                recovery(arm),
                f"{sum(run.scheduled or 0 for run in data.runs('stress', arm)):,}",
                failures(data.runs("stress", arm)),
            )
            for arm in ARMS
        ],
    )


def by_payload(data: Data, title: str, figure: Figure, style: str, scenario: str) -> Table:
    sizes = data.levels(scenario, "payload_bytes")
    return Table(
        (title, *map(size_text, sizes)),
        [
            (
                f"`{arm}`",
                *(cell(data, figure, style, scenario, arm, payload_bytes=size) for size in sizes),
            )
            for arm in ARMS
        ],
    )


def payload(data: Data) -> Iterator[Part]:
    def read_back(kind: str, size: int) -> str:
        runs = data.runs("payload", payload_kind=kind, payload_bytes=size)
        whole, sent = sum(r.read_back or 0 for r in runs), sum(r.scheduled or 0 for r in runs)
        return f"{whole} of {sent}"

    sizes = data.levels("payload", "payload_bytes")
    yield Heading("3. Payload")
    yield (
        f"At {data.setting.plan['payload_rate']:g} a second, with binary and with non-ASCII "
        "payloads. Each is read back through the chaincode, and its SHA-256 compared. Failures: "
        f"{failures(data.runs('payload'))}."
    )
    each = data.setting.plan["payload_rate"] * data.setting.plan["payload_s"]
    yield f"The times count runs of both kinds as repeats. A run has only {each:.0f} transactions."
    yield plots.payload(data)
    yield Table(
        ("Read back whole", *map(size_text, sizes)),
        [
            (kind, *(read_back(kind, size) for size in sizes))
            for kind in data.levels("payload", "payload_kind")
        ],
    )
    yield by_payload(data, "Latency, p50, ms", P50, ",.0f", "payload")
    yield by_payload(data, "CPU ms a transaction", CPU, ",.0f", "payload")


def resources(data: Data) -> Iterator[Part]:
    def each(name: str, kind: str, scale: float) -> Figure:
        return lambda run: scale * getattr(run, name)[kind] / (run.valid or run.span_s)

    def table(title: str, figures: list[Figure], style: str) -> Table:
        rows = [
            (
                f"`{arm}`",
                *(cell(data, figure, style, "resources", arm) for figure in figures),
            )
            for arm in (*ARMS, *IDLE_ARMS)
        ]
        return Table((title, *PROCESS_KINDS), rows)

    plan = data.setting.plan
    yield Heading("4. Resources")
    yield (
        f"At {plan['load_rates'][-1]:g} a second for {plan['resources_s']} s. CPU time and bytes "
        "written are summed over a kind's processes. The idle rows are for a second, not for a "
        "transaction, and differ by the guards' polling of the registry. Memory is resident size, "
        "the mean of a kind's processes, and mostly shows what ran before."
    )
    yield table("CPU ms a transaction", [each("cpu_s", kind, 1e3) for kind in PROCESS_KINDS], ".2f")
    yield table("Memory, MB", [column("memory_mb", kind) for kind in PROCESS_KINDS], ".0f")
    yield table(
        "Written, KB a transaction",
        [each("disk_bytes", kind, 1e-3) for kind in PROCESS_KINDS],
        ".1f",
    )


def primitives(data: Data) -> Iterator[Part]:
    operations = ("keygen", "sign", "verify")
    places = {"in process": "in_process_us", "through the service": "service_us"}
    rows = [
        (
            f"`{algorithm}`, {place}",
            *(
                cell(data, column(name, each, 1e-3), ".3f", "primitives", algorithm)
                for each in operations
            ),
        )
        for algorithm in ALGORITHMS
        for place, name in places.items()
    ]
    yield Heading("5. Primitives")
    yield (
        "Mean times, one call at a time on an idle network. Through the service they include "
        "HTTP on loopback and the signer's logs, and a new key is also written to its disk. "
        "`make bench-crypto` times ECDSA in process."
    )
    yield Table(
        ("Milliseconds", *operations),
        [*(row for row in rows if row[1]), ("The paper's ML-DSA-65", "", f"{PAPER_SIGN_MS}", "")],
    )


def blocks(data: Data) -> Iterator[Part]:
    plan = data.setting.plan
    yield Heading("6. Blocks")
    yield (
        f"From a peer's block files, at {plan['block_rate']:g} a second for {plan['block_s']} s. "
        "An active block holds the workload's transactions. Bytes a transaction count every "
        "block, so a run of `rollup` pays for a whole roll-up, which "
        f"{plan['block_rate'] * plan['block_s']:.0f} transactions share. The payload of "
        f"{data.setting.matching_payload_bytes:,} B was predicted from the others to give the "
        f"paper's {PAPER_RATIO}, and then run."
    )
    yield plots.ledger_size(data)
    yield by_payload(data, "Bytes a transaction", BYTES, ",.0f", "blocks")
    yield by_payload(data, "Bytes an active block", ACTIVE_BLOCK, ",.0f", "blocks")

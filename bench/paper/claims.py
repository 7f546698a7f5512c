"""The paper's claims beside our results, Selvage's targets, and the checks on the method."""

import statistics
from collections import Counter
from collections.abc import Iterator

from bench.paper import stats
from bench.paper.comparisons import Comparison
from bench.paper.data import ACTIVE_BLOCK, BYTES, CPU, PEAK, Data, Figure, column
from bench.paper.document import Table, show, size_text
from bench.paper.results import CONTROL, MLDSA, PAPER_ECDSA, PAPER_MLDSA, PLAIN, ROLLUP
from bench.paper.sizes import PAPER_RATIO

PAPER_SIGN_MS = 0.226
PEAK_SHARE = 0.95
GENERATOR_SHARE = 0.05


def setting_text(data: Data) -> str:
    setting = data.setting
    resumed = f", and was resumed {setting.resumed} times" if setting.resumed else ""
    warning = (
        " This is the quick preset, which has too few runs to decide much."
        if setting.preset == "quick"
        else ""
    )
    return (
        f"Fabric {setting.fabric_version}: {setting.network}. All nodes, and the load generator, "
        f"shared one machine: {setting.machine}. So the figures show cost, not Fabric's capacity. "
        f"It took {len(data.all_runs)} runs and {setting.elapsed_s / 60:.0f} minutes, with seed "
        f"{setting.seed}{resumed}. Brackets hold 95% intervals over runs.{warning}"
    )


def paper(data: Data, tested: list[Comparison]) -> Table:
    def sign_ms(place: str, where: str) -> str:
        took = data.mean(column(place, "sign", 1e-3), "primitives", MLDSA)
        return f"{show(took, '.3f')} ms {where}"

    def blocks(size: int) -> str:
        ratio = data.ratio(ACTIVE_BLOCK, "blocks", PAPER_MLDSA, PAPER_ECDSA, payload_bytes=size)
        return f"{show(ratio, '.2f')} at {size_text(size)}"

    def under_load(figure: str) -> str:
        mine = (c for c in tested if (c.arm, c.figure) == (PAPER_MLDSA, figure))
        return "; ".join(
            f"{show(c.ratio, '.3f')} at {c.rate:g} a second: {c.tests.verdict}" for c in mine
        )

    sizes, read = data.levels("blocks", "payload_bytes"), data.runs("payload")
    whole, sent = sum(r.read_back or 0 for r in read), sum(r.scheduled or 0 for r in read)
    peak = data.ratio(PEAK, "stress", PAPER_MLDSA, PAPER_ECDSA)
    return Table(
        ("The paper", "Here; a ratio is `paper-mldsa` over `paper-ecdsa`"),
        [
            (
                f"ML-DSA-65 signs in {PAPER_SIGN_MS} ms",
                f"{sign_ms('in_process_us', 'in process')}; "
                f"{sign_ms('service_us', 'through the service')}",
            ),
            ("No significant loss of throughput: the peak", show(peak, ".2f")),
            (
                "The same below saturation, where it shows only that both keep up",
                under_load("throughput"),
            ),
            ("No significant loss in latency: p50, mostly the batch timeout", under_load("p50")),
            ("The same: p95", under_load("p95")),
            ("Resource use (no figure given): CPU time", under_load("CPU time")),
            (
                "Payload robustness (no figure given)",
                f"{whole} of {sent} read back whole, in all arms",
            ),
            (
                f"Active blocks are {PAPER_RATIO} times as large",
                "; ".join(map(blocks, (sizes[0], data.setting.matching_payload_bytes, sizes[-1]))),
            ),
        ],
    )


def targets(data: Data) -> Table:
    def row(
        what: str, figure: Figure, scenario: str, baseline: str, bound: float, **levels: float
    ) -> tuple[str, ...]:
        ratio, more = data.ratio(figure, scenario, ROLLUP, baseline, **levels), figure is PEAK
        verdict = stats.judge(ratio, at_least=bound) if more else stats.judge(ratio, at_most=bound)
        wanted = f"{bound:.3g} or {'more' if more else 'less'}"
        return what, f"`{baseline}`", show(ratio, ".3f"), wanted, verdict

    def rows() -> Iterator[tuple[str, ...]]:
        for baseline, share in ((PLAIN, PEAK_SHARE), (PAPER_MLDSA, 1)):
            yield row("Peak throughput", PEAK, "stress", baseline, share)
            yield row(
                "CPU time a transaction, over a whole stress run",
                CPU,
                "stress",
                baseline,
                1 / share,
            )
            yield row(
                f"The same, at {rate:g} a second", CPU, "load", baseline, 1 / share, asked_rate=rate
            )
        for size in (sizes[0], sizes[-1]):
            yield row(
                f"Ledger bytes, at {size_text(size)}",
                BYTES,
                "blocks",
                PAPER_MLDSA,
                1,
                payload_bytes=size,
            )

    rate, sizes = data.levels("load", "asked_rate")[-1], data.levels("blocks", "payload_bytes")
    return Table(("`rollup`", "Over", "Ratio", "Target", "Verdict"), list(rows()))


def checks(data: Data, tested: list[Comparison]) -> Table:
    def match(rate: float) -> str:
        signing = column("p50_ms", "sign")
        ratio = data.ratio(signing, "load", PAPER_ECDSA, PAPER_MLDSA, asked_rate=rate)
        mldsa_ms = data.mean(signing, "load", PAPER_MLDSA, asked_rate=rate).value
        return f"{show(ratio, '.2f')} of its {mldsa_ms:.2f} ms at {rate:g} a second"

    verdicts = Counter(c.tests.verdict for c in tested if c.arm == CONTROL)
    shares = [share for run in data.all_runs if (share := run.generator_cpu_share) is not None]
    audited = [run.audit_verified for run in data.all_runs if run.audit_verified is not None]
    calm = [run for run in data.all_runs if run.scenario != "stress"]
    over = sum(share >= GENERATOR_SHARE for share in shares)
    return Table(
        ("Check", "Result"),
        [
            (
                f"ECDSA's signing call, with {data.setting.sign_delay_us} µs added, over ML-DSA's",
                "; ".join(map(match, data.levels("load", "asked_rate"))),
            ),
            (
                "`plain` against itself",
                "; ".join(
                    f"{verdict}: {count} of {verdicts.total()}"
                    for verdict, count in verdicts.most_common()
                ),
            ),
            (
                "The generator's CPU time, of the network's",
                f"median {statistics.median(shares):.1%}; at most {max(shares):.1%}; "
                f"{GENERATOR_SHARE:.0%} or more in {over} of {len(shares)} runs",
            ),
            (
                "Valid commits outside `stress`",
                f"{sum(run.valid or 0 for run in calm):,} of "
                f"{sum(run.scheduled or 0 for run in calm):,}",
            ),
            ("Seals that the audit proved", f"{sum(audited):,}, in {len(audited)} runs"),
        ],
    )

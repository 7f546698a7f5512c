"""The report's plots, as SVG. Every bar of error is a 95% interval over runs."""

import io
from collections import defaultdict
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from bench.paper.data import ACTIVE_BLOCK, BYTES, CPU, P50, P95, PEAK, Data, Figure
from bench.paper.document import Plot, size_text
from bench.paper.results import ARMS, CONTROL, PAPER_ECDSA, PAPER_MLDSA, PLAIN, ROLLUP, SEAL
from bench.paper.sizes import PAPER_RATIO
from bench.paper.stats import Estimate

# Okabe and Ito's colours, and a marker each, for readers who cannot tell colours apart.
LOOKS = {
    PLAIN: ("#555555", "o"),
    PAPER_ECDSA: ("#e69f00", "s"),
    PAPER_MLDSA: ("#d55e00", "^"),
    SEAL: ("#0072b2", "D"),
    ROLLUP: ("#009e73", "v"),
    CONTROL: ("#999999", "o"),
}


def new_sheet(*titles: str) -> tuple[Sheet, list[Axes]]:
    sheet = Sheet(figsize=(10, 3.7), layout="constrained")
    panels = [sheet.add_subplot(1, len(titles), place + 1) for place in range(len(titles))]
    for panel, title in zip(panels, titles, strict=True):
        panel.set_title(title, loc="left", fontsize=11)
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(axis="y", color="#e6e6e6")
        panel.set_axisbelow(True)
    return sheet, panels


def finish(sheet: Sheet, description: str) -> Plot:
    """The same data gives the same bytes. The salt keeps ids apart among the plots of one page."""
    handles, labels = sheet.axes[0].get_legend_handles_labels()
    sheet.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    text = io.StringIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": description}):
        sheet.savefig(
            text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return Plot(description, text.getvalue())


def draw(
    panel: Axes, arm: str, xs: Sequence[float], ys: Sequence[Estimate], line: str = "-"
) -> None:
    below = [0 if y.low is None else y.value - y.low for y in ys]
    above = [0 if y.high is None else y.high - y.value for y in ys]
    colour, marker = LOOKS[arm]
    panel.errorbar(
        xs,
        [y.value for y in ys],
        [below, above],
        fmt=marker + line,
        color=colour,
        label=arm,
        capsize=3,
        markersize=5,
    )


def label_payloads(panel: Axes, sizes: Sequence[int]) -> None:
    panel.set_xscale("log")
    panel.set_xticks(sizes, [size_text(size) for size in sizes])
    panel.minorticks_off()
    panel.set_xlabel("payload")


def load(data: Data) -> Plot:
    figures = {
        "Latency, p50 (ms)": P50,
        "Latency, p95 (ms)": P95,
        "CPU time a transaction (ms)": CPU,
    }
    sheet, panels = new_sheet(*figures)
    rates = data.levels("load", "asked_rate")
    for panel, figure in zip(panels, figures.values(), strict=True):
        for place, arm in enumerate(LOOKS):
            means = [data.mean(figure, "load", arm, asked_rate=rate) for rate in rates]
            draw(panel, arm, [at + (place - 2.5) / 8 for at in range(len(rates))], means, line="")
        panel.set_xticks(range(len(rates)), [f"{rate:g} a second" for rate in rates])
        panel.set_ylim(0, 1.1 * panel.get_ylim()[1])
    return finish(sheet, "Latency and CPU time of each arm, at each fixed rate")


def stress(data: Data) -> Plot:
    sheet, (course, peaks) = new_sheet(
        "Median latency (s), by scheduled second", "Peak (valid a second)"
    )
    for place, arm in enumerate(ARMS):
        seconds: dict[int, list[float]] = defaultdict(list)
        for sample in (s for run in data.runs("stress", arm) for s in data.samples[run.order]):
            if sample.outcome == "valid" and sample.total_ms:
                seconds[int(sample.scheduled_ms / 1000)].append(sample.total_ms / 1000)
        medians = [float(np.median(seconds[second])) for second in sorted(seconds)]
        colour, marker = LOOKS[arm]
        course.plot(sorted(seconds), medians, color=colour, marker=marker, markersize=3, label=arm)
        draw(peaks, arm, [place], [data.mean(PEAK, "stress", arm)])
    plan = data.setting.plan
    course.axvspan(0, len(plan["stress_steps"]) * plan["stress_step_s"], color="#f3f3f3", zorder=0)
    course.set_xlabel("seconds; the rate rises in the shaded part")
    peaks.set_xticks(range(len(ARMS)), ARMS)
    peaks.set_ylim(bottom=0)
    return finish(sheet, "Latency through overload and recovery, and each arm's peak")


def payload(data: Data) -> Plot:
    figures = {"Latency, p50 (ms)": P50, "CPU time a transaction (ms)": CPU}
    sheet, panels = new_sheet(*figures)
    sizes = data.levels("payload", "payload_bytes")
    for panel, figure in zip(panels, figures.values(), strict=True):
        for arm in ARMS:
            draw(
                panel,
                arm,
                sizes,
                [data.mean(figure, "payload", arm, payload_bytes=size) for size in sizes],
            )
        label_payloads(panel, sizes)
        panel.set_ylim(bottom=0)
    return finish(sheet, "Latency and CPU time of each arm, by payload")


def ledger_size(data: Data) -> Plot:
    def draw_ratios(panel: Axes, figure: Figure) -> None:
        for arm in ARMS:
            ratios = [
                data.ratio(figure, "blocks", arm, PAPER_ECDSA, payload_bytes=size) for size in sizes
            ]
            draw(
                panel, arm, sizes, [Estimate(1) if arm == PAPER_ECDSA else each for each in ratios]
            )
        label_payloads(panel, data.setting.plan["block_payloads"])
        panel.axhline(PAPER_RATIO, color="#d55e00", linestyle=":", linewidth=1)
        matching = data.setting.matching_payload_bytes
        panel.annotate(
            f"the paper's {PAPER_RATIO},\nat {size_text(matching)}",
            (matching, PAPER_RATIO),
            (6, 10),
            textcoords="offset points",
        )
        panel.set_ylim(bottom=0)

    sheet, panels = new_sheet(
        "Ledger bytes a transaction, against paper-ecdsa",
        "Bytes an active block, against paper-ecdsa",
    )
    sizes = data.levels("blocks", "payload_bytes")
    draw_ratios(panels[0], BYTES)
    draw_ratios(panels[1], ACTIVE_BLOCK)
    return finish(sheet, "Ledger size of each arm against the ECDSA baseline, by payload")

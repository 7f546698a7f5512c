"""Measures the ledger's growth on real Fabric, and prints Markdown."""

import argparse
import signal
import sys
from collections.abc import Callable, Iterable

from bench.signer.servers import BenchError
from bench.size import endorsed, layouts, rates
from bench.size.layouts import BARE, INLINE_ECDSA, PAYLOADS, ROLLUP, STORED_ECDSA, Growth, Layout

EVIDENCE_BYTES_MAX = 110
THREE_SEALS_BYTES_MAX = 330
OVER_INLINE_ECDSA_MAX = 1.01
OVER_BETTER_MODE_MAX = 1.05


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:], ""])


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def target(
    name: str, goal: str, figures: list[float], form: str, holds: Callable[[float], bool]
) -> list[str]:
    shown = [format(figure, form) for figure in figures]
    return [name, *shown, goal, verdict(all(map(holds, figures)))]


def layout_tables(results: dict[Layout, list[Growth]]) -> str:
    sizes = {layout: [growth.bytes_each for growth in row] for layout, row in results.items()}

    def against(other: Layout) -> list[tuple[float, float]]:
        return list(zip(sizes[ROLLUP], sizes[other], strict=True))

    rows = [[layout.name, *(f"{size:,.0f}" for size in row)] for layout, row in sizes.items()]
    targets = [
        target(
            "Evidence bytes a transaction",
            f"at most {EVIDENCE_BYTES_MAX}",
            [ours - bare for ours, bare in against(BARE)],
            ".1f",
            lambda extra: extra <= EVIDENCE_BYTES_MAX,
        ),
        target(
            "Ledger, against inline ECDSA seals",
            f"at most {OVER_INLINE_ECDSA_MAX}",
            [ours / theirs for ours, theirs in against(INLINE_ECDSA)],
            ".4f",
            lambda ratio: ratio <= OVER_INLINE_ECDSA_MAX,
        ),
        target(
            "Ledger, against ECDSA in arguments and state",
            "below 1",
            [ours / theirs for ours, theirs in against(STORED_ECDSA)],
            ".4f",
            lambda ratio: ratio < 1,
        ),
        target(
            "Writes to state by the roll-up",
            "none",
            [growth.rollup_writes for growth in results[ROLLUP]],
            "d",
            lambda writes: writes == 0,
        ),
    ]
    blocks = [f"{growth.rollup_bytes:,}" for growth in results[ROLLUP]]
    targets.append(["Bytes of the roll-up's block", *blocks, "", ""])
    return "\n".join(
        [
            table(["Bytes of block file a transaction", *PAYLOADS], rows),
            table([f"A roll-up of {layouts.SEALS} seals", *PAYLOADS, "Target", ""], targets),
        ]
    )


def rate_row(rate: str, costs: dict[str, rates.Cost]) -> list[str]:
    auto = costs["auto"]
    ratio = auto.bytes_each / min(costs["inline"].bytes_each, costs["rollup"].bytes_each)
    sizes = [f"{costs[mode].bytes_each:,.0f}" for mode in rates.MODES]
    met = verdict(ratio <= OVER_BETTER_MODE_MAX)
    return [rate, *sizes, f"{auto.rolled_up:.0%}", f"{ratio:.3f}", met]


def rate_table(results: dict[str, dict[str, rates.Cost]]) -> str:
    heading = ["Seals an interval", *(f"`{mode}`, bytes" for mode in rates.MODES)]
    heading += ["`auto` rolled up", "`auto` against the better", f"At most {OVER_BETTER_MODE_MAX}"]
    return table(heading, (rate_row(rate, costs) for rate, costs in results.items()))


def endorsed_table(sizes: dict[str, float]) -> str:
    def row(name: str, mode: str) -> list[str]:
        return [name, f"{sizes[mode]:,.0f}", f"{sizes[mode] - sizes['none']:,.1f}"]

    met = verdict(sizes["rollup"] - sizes["none"] <= THREE_SEALS_BYTES_MAX)
    rolled = row(f"**Roll-ups of {layouts.SEALS}, ML-DSA-65**", "rollup")
    return table(
        ["All three seals, at 256 B", "Bytes a transaction", "Of evidence", "Target", ""],
        [
            ["No evidence", f"{sizes['none']:,.0f}", "", "", ""],
            [*rolled, f"at most {THREE_SEALS_BYTES_MAX}", met],
            [*row("Inline, ML-DSA-65", "inline"), "", ""],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench-size", description=__doc__)
    parser.add_argument("--only", choices=("layouts", "rates", "endorsed"), help="one part")
    parser.add_argument("--port-base", type=int, default=17051, help="the network's first port")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the network comes down
    try:
        if options.only in (None, "layouts"):
            print(layout_tables(layouts.measure(options.port_base)), flush=True)
        if options.only in (None, "rates"):
            print(rate_table(rates.measure(options.port_base)), flush=True)
        if options.only in (None, "endorsed"):
            print(endorsed_table(endorsed.measure(options.port_base)))
    except BenchError as error:
        sys.exit(f"bench-size: error: {error}")


if __name__ == "__main__":
    main()

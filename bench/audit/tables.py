"""From the turns of each round to Markdown, with each target met or missed."""

import statistics
from collections.abc import Iterable, Iterator

from bench.audit.ledgers import Ledger
from bench.audit.process import Cost
from bench.crypto.report import table_row
from bench.signer.report import target_row

LEAD_MIN = 4
SLOWDOWN_MAX = 1.2  # what counts as linear
MEMORY_BASE_BYTES = 64_000_000
MEMORY_EACH_BYTES = 100
DELAY_MAX_S = 2
COLD_SHARE = 0.01  # of a ledger, read from the disk


def spread(values: Iterable[float], style: str) -> str:
    rising = sorted(values)
    return f"{statistics.median(rising):{style}} ({rising[0]:{style}} to {rising[-1]:{style}})"


def ratios(above: Iterable[float], below: Iterable[float]) -> list[float]:
    """Round by round, so that a slow spell of the machine falls on both sides."""
    return [a / b for a, b in zip(above, below, strict=True)]


def walls(costs: list[Cost]) -> list[float]:
    return [cost.wall_s for cost in costs]


def heading(*cells: str) -> str:
    return f"\n{table_row(*cells)}\n{table_row('---', *['---:'] * (len(cells) - 1))}"


def times(ledger: Ledger, turns: dict[str, list[Cost]]) -> Iterator[str]:
    title = f"No seals, {ledger.assets:,} transactions, {ledger.bytes / 1e6:,.0f} MB"
    yield heading(title, "Seconds", "CPU seconds", "MB a second")
    for name, costs in turns.items():
        cpu_s = statistics.median(cost.cpu_s for cost in costs)
        mb_s = ledger.bytes / 1e6 / statistics.median(walls(costs))
        yield table_row(name, spread(walls(costs), ".2f"), f"{cpu_s:.2f}", f"{mb_s:,.0f}")


def lead_target(name: str, ours: list[Cost], theirs: list[Cost]) -> str:
    leads = ratios(walls(theirs), walls(ours))
    what, met = f"{name}, times as fast as `ledgerutil`", statistics.median(leads) >= LEAD_MIN
    return target_row(what, spread(leads, ".2f"), f"{LEAD_MIN} or more", met)


def share_row(name: str, audited: list[float], library: list[float]) -> str:
    shares = spread(ratios(audited, library), ".0%")
    return table_row(f"Inline, of the library's rate, {name}", shares, "", "")


def delay_target(delays_s: list[float]) -> str:
    what = "`--follow`, seconds from starting a write to its finding"
    return target_row(
        what, spread(delays_s, ".2f"), f"at most {DELAY_MAX_S}", max(delays_s) <= DELAY_MAX_S
    )


def each_us(ledger: Ledger, costs: list[Cost]) -> list[float]:
    return [1e6 * cost.wall_s / ledger.assets for cost in costs]


def peak_bytes(costs: list[Cost]) -> int:
    return max(cost.peak_bytes for cost in costs)


def allowed_bytes(ledger: Ledger) -> int:
    return MEMORY_BASE_BYTES + MEMORY_EACH_BYTES * ledger.assets


def growth(name: str, turns: dict[Ledger, list[Cost]]) -> Iterator[str]:
    yield heading(f"{name}, transactions", "GB", "Seconds", "µs each", "Peak MB", "Allowed MB")
    for ledger, costs in turns.items():
        yield table_row(
            f"{ledger.assets:,}",
            f"{ledger.bytes / 1e9:.2f}",
            spread(walls(costs), ".2f"),
            f"{statistics.median(each_us(ledger, costs)):.2f}",
            f"{peak_bytes(costs) / 1e6:.1f}",
            f"{allowed_bytes(ledger) / 1e6:.1f}",
        )
    for ledger, costs in turns.items():
        if any(cost.disk_bytes > COLD_SHARE * ledger.bytes for cost in costs):
            yield f"\nAt {ledger.assets:,}, the page cache did not hold it: times include the disk."


def growth_targets(name: str, turns: dict[Ledger, list[Cost]]) -> Iterator[str]:
    """Each is judged at the size where it does worst."""
    first, *larger = turns
    base_us = each_us(first, turns[first])
    slowdowns = {ledger: ratios(each_us(ledger, turns[ledger]), base_us) for ledger in larger}
    if slowdowns:
        slowest = max(slowdowns, key=lambda ledger: statistics.median(slowdowns[ledger]))
        yield target_row(
            f"{name}, time for each at {slowest.assets:,} over that at {first.assets:,}",
            spread(slowdowns[slowest], ".2f"),
            f"at most {SLOWDOWN_MAX}",
            statistics.median(slowdowns[slowest]) <= SLOWDOWN_MAX,
        )
    fullest = max(turns, key=lambda ledger: peak_bytes(turns[ledger]) / allowed_bytes(ledger))
    peak, allowed = peak_bytes(turns[fullest]), allowed_bytes(fullest)
    yield target_row(
        f"{name}, peak memory at {fullest.assets:,}",
        f"{peak / 1e6:.1f} MB",
        f"at most {allowed / 1e6:.1f} MB",
        peak <= allowed,
    )

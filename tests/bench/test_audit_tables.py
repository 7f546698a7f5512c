"""The arithmetic of bench-audit's report, on made-up turns."""

from pathlib import Path

import pytest

from bench.audit import tables
from bench.audit.ledgers import Ledger
from bench.audit.process import Cost
from bench.audit.report import interleave


def ledger(assets):
    return Ledger(Path(), "inline", assets, assets, 1, 1, 8000 * assets, "")


def turns(*walls_s, peak_bytes=1, disk_bytes=0):
    return [Cost(wall_s, wall_s, peak_bytes, disk_bytes) for wall_s in walls_s]


def test_first_turn_rotates():
    clock = iter(range(6))
    figures = interleave(dict.fromkeys("abc", lambda: next(clock)), rounds=2)
    assert figures == {"a": [0, 5], "b": [1, 3], "c": [2, 4]}


def test_lead_pairs_the_turns_of_each_round():
    row = tables.lead_target("audit", turns(1, 2, 4), turns(3, 12, 4))
    assert row.endswith("| 3.00 (1.00 to 6.00) | 4 or more | **missed** |")


@pytest.mark.parametrize(("short_by", "verdict"), [(0, "| met |"), (0.001, "| **missed** |")])
def test_rates_are_judged_before_rounding(short_by, verdict):
    assert tables.lead_target("", turns(1), turns(4 - short_by)).endswith(verdict)


def test_growth_is_judged_at_its_worst_size():
    time, memory = tables.growth_targets(
        "Inline",
        {
            ledger(100_000): turns(1, 1, peak_bytes=74_000_000),
            ledger(600_000): turns(7.5) + turns(7.5, peak_bytes=124_000_001),
            ledger(1_000_000): turns(10, 10, peak_bytes=160_000_000),
        },
    )
    assert time.endswith(
        "at 600,000 over that at 100,000 | 1.25 (1.25 to 1.25) | at most 1.2 | **missed** |"
    )
    assert memory.endswith("at 600,000 | 124.0 MB | at most 124.0 MB | **missed** |")


def test_linear_growth_within_the_allowance_is_met():
    sizes = {ledger(100_000): turns(1), ledger(1_000_000): turns(11, peak_bytes=164_000_000)}
    assert [row.endswith("| met |") for row in tables.growth_targets("", sizes)] == [True, True]


def test_ledger_that_came_from_the_disk_is_marked():
    sizes = {ledger(100): turns(1), ledger(1000): turns(1, disk_bytes=4_000_000)}
    notes = [line.strip() for line in tables.growth("", sizes) if "page cache" in line]
    assert notes == ["At 1,000, the page cache did not hold it: times include the disk."]
